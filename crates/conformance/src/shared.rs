//! The part of the suite that every case can use.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::rule::Source;
use crate::script::{Site, Tree};
use crate::template::Files;

/// What `suite.toml` gives to all cases.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Shared {
    #[serde(rename = "version")]
    _version: u32,
    pub(crate) sources: BTreeMap<String, Source>,
    #[serde(default)]
    pub(crate) files: Files,
    #[serde(default)]
    pub(crate) sites: BTreeMap<String, Site>,
    #[serde(default)]
    pub(crate) trees: BTreeMap<String, Tree>,
}
