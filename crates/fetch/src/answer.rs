//! One answer of a server, fresh or from the cache.

use bytes::Bytes;
use http::{HeaderMap, StatusCode};
use skillfetch_format::looks_like_html;

/// What a server answered. Only a success has a body.
#[derive(Clone, Debug)]
pub(crate) struct Answer {
    pub(crate) status: StatusCode,
    pub(crate) headers: HeaderMap,
    pub(crate) body: Bytes,
    pub(crate) is_from_private_host: bool,
}

impl Answer {
    /// Whether the body is a web page, by its content or, for a mere fragment, its Content-Type.
    pub(crate) fn is_html(&self) -> bool {
        let is_labelled = self.header("content-type").is_some_and(|kind| kind.contains("html"));
        let start = self.body.trim_ascii_start();
        looks_like_html(&self.body)
            || is_labelled && start.starts_with(b"<") && !start.starts_with(b"<!--")
    }

    /// Such as `HTTP 404 Not Found`.
    pub(crate) fn status_line(&self) -> String {
        let reason = self.status.canonical_reason().unwrap_or_default();
        format!("HTTP {} {reason}", self.status.as_u16()).trim_end().to_owned()
    }

    pub(crate) fn is_redirect(&self) -> bool {
        matches!(self.status.as_u16(), 301..=303 | 307 | 308)
    }

    pub(crate) fn header(&self, name: &str) -> Option<&str> {
        str::from_utf8(self.headers.get(name)?.as_bytes()).ok()
    }
}
