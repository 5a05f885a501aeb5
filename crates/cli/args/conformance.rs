//! The commands and flags of the conformance suite.

use clap::Subcommand;
use serde_json::Value;

#[derive(Debug, Subcommand)]
pub(crate) enum ConformanceCommand {}

impl ConformanceCommand {
    /// The fields that the command's JSON has even when it fails.
    pub(crate) fn empty_json(&self) -> Value {
        match *self {}
    }
}
