//! What it takes to ask whether a document has changed, without keeping the document.

use http::{HeaderMap, HeaderValue, header};
use serde::{Deserialize, Serialize};
use url::Url;

use crate::answer::Answer;

/// Longer values are not worth storing for each of a million sites.
const MAX_BYTES: usize = 512;

/// The `ETag` and `Last-Modified` of an answer.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Validators {
    url: Url,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    etag: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    last_modified: Option<String>,
}

impl Validators {
    pub(crate) fn of(url: &Url, answer: &Answer) -> Option<Self> {
        let value = |name: &str| {
            answer.header(name).filter(|value| value.len() <= MAX_BYTES).map(Into::into)
        };
        let (etag, last_modified) = (value("etag"), value("last-modified"));
        let is_useful = etag.is_some() || last_modified.is_some();
        (is_useful && answer.status.is_success() && url.as_str().len() <= MAX_BYTES).then(|| Self {
            url: url.clone(),
            etag,
            last_modified,
        })
    }

    /// The URL that answered, after redirects.
    pub fn url(&self) -> &Url {
        &self.url
    }

    pub(crate) fn into_conditions(self) -> HeaderMap {
        [(header::IF_NONE_MATCH, self.etag), (header::IF_MODIFIED_SINCE, self.last_modified)]
            .into_iter()
            .filter_map(|(name, value)| {
                Some((name, HeaderValue::from_bytes(value?.as_bytes()).ok()?))
            })
            .collect()
    }
}
