//! The `registry` of the user's configuration.

use serde::Deserialize;
use skillfetch_format::{Error, Origin, Url};

const PUBLIC: &str = "https://skills.sh";

/// The base URL of the registry that a search asks.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Registry(pub(crate) Url);

impl Default for Registry {
    fn default() -> Self {
        Self(Url::parse(PUBLIC).expect("this is a URL"))
    }
}

impl TryFrom<String> for Registry {
    type Error = Error;

    fn try_from(text: String) -> Result<Self, Error> {
        Origin::parse_typed_url(&text).map(Self)
    }
}
