//! The commands and flags of the publisher's tools.

use clap::Subcommand;
use serde_json::Value;

#[derive(Debug, Subcommand)]
pub(crate) enum PublisherCommand {}

impl PublisherCommand {
    /// The fields that the command's JSON has even when it fails.
    pub(crate) fn empty_json(&self) -> Value {
        match *self {}
    }
}
