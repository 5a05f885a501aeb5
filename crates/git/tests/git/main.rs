//! The crate through its public API: against scripted servers, and against git itself.

#![allow(clippy::unwrap_used, reason = "a test's helper reports by panicking")]

#[cfg(unix)]
mod credentials;
mod limits;
mod pack_builder;
mod packs;
mod properties;
mod protocol;
#[cfg(unix)]
mod sandbox;
mod server;
#[cfg(unix)]
mod ssh;
mod trees;
#[cfg(unix)]
mod upload_pack;

use skillfetch_format::{ErrorKind, Result};

/// Asserts the kind and a part of the message, and that there is a next step.
#[track_caller]
fn assert_fails<T>(outcome: Result<T>, kind: ErrorKind, words: &str) {
    let error = outcome.map(drop).unwrap_err();
    assert_eq!(error.kind(), kind, "{error:?}");
    assert!(error.to_string().contains(words) && error.hint().is_some(), "{error:?}");
}
