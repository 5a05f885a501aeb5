//! `deny-origins` and `only-origins`.

use std::collections::BTreeSet;
use std::fmt;

use crate::{Error, ErrorKind, Origin, Result};

/// The origins that the configuration rules out. Every request and every skill is held to them.
#[derive(Clone, Debug, Default)]
pub struct OriginLists {
    /// These are ruled out, over https and http alike.
    pub denied: BTreeSet<Origin>,
    /// If set, all others are ruled out.
    pub only: Option<BTreeSet<Origin>>,
}

impl OriginLists {
    /// Fails if `origin` is ruled out. The message calls what is on it `subject`.
    pub fn check(&self, origin: &Origin, subject: impl fmt::Display) -> Result<()> {
        fn authority(origin: &Origin) -> Option<&str> {
            origin.as_str().split_once("://").map(|(_, rest)| rest)
        }
        let key = if self.only.as_ref().is_some_and(|only| !only.contains(origin)) {
            "only-origins"
        } else if self.denied.iter().any(|denied| authority(denied) == authority(origin)) {
            "deny-origins"
        } else {
            return Ok(());
        };
        Err(Error::new(
            ErrorKind::OriginDenied,
            format!("{subject} is on an origin that the configuration rules out"),
        )
        .with_hint(format!("see `{key}` in your config.toml and the project's skillfetch.toml")))
    }
}
