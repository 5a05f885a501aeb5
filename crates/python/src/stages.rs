//! What Python holds between the steps of an install.

use std::sync::{Arc, Mutex};

use pyo3::prelude::*;
use serde_json::json;
use skillfetch_lib::{self as lib, Error, ErrorKind, Options};
use skillfetch_mcp::embedded;

use crate::asker::{Files, review_json};
use crate::call::lock;
use crate::error::exception;

/// A value that the library consumes, so that Python can pass it on only once.
pub(crate) struct Once<T>(Mutex<Option<T>>);

impl<T> Once<T> {
    fn new(value: T) -> Self {
        Self(Mutex::new(Some(value)))
    }

    pub(crate) fn take(&self, what: &str) -> PyResult<T> {
        let value = lock(&self.0).take();
        value.ok_or_else(|| {
            let message = format!("{what} can be used only once");
            exception(Error::new(ErrorKind::Usage, message).with_hint("download or plan again"))
        })
    }
}

#[pyclass(frozen, module = "skillfetch._native")]
pub(crate) struct Offer {
    #[pyo3(get)]
    json: String,
    pub(crate) inner: Arc<lib::Offer>,
    /// The skill after `@` in the source.
    #[pyo3(get)]
    named: Option<String>,
}

impl Offer {
    pub(crate) fn new(offer: lib::Offer, named: Option<String>) -> Self {
        let mut json = json!(offer.listing());
        json["publisher"] = json!(offer.publisher());
        Self { json: json.to_string(), inner: offer.into(), named }
    }
}

#[pyclass(frozen, module = "skillfetch._native")]
pub(crate) struct Downloads {
    #[pyo3(get)]
    json: String,
    /// With the options of the download, which the plan must share.
    pub(crate) inner: Once<(lib::Downloads, Options)>,
}

impl Downloads {
    pub(crate) fn new(downloads: lib::Downloads, options: Options) -> Self {
        let names: Vec<_> = downloads.bundles().map(lib::Bundle::name).collect();
        let json = json!({"names": names, "failures": downloads.failures()}).to_string();
        Self { json, inner: Once::new((downloads, options)) }
    }
}

#[pyclass(frozen, module = "skillfetch._native")]
pub(crate) struct Proposal {
    /// Its review.
    #[pyo3(get)]
    json: String,
    #[pyo3(get)]
    files: Files,
    pub(crate) inner: Once<lib::Proposal>,
}

impl From<lib::Proposal> for Proposal {
    fn from(proposal: lib::Proposal) -> Self {
        let review = proposal.review();
        Self {
            json: review_json(&review, &embedded::review_text(&review)),
            files: Files(embedded::bundles(proposal.plan()).into()),
            inner: Once::new(proposal),
        }
    }
}
