//! The commands and flags of the crawl.

use clap::Subcommand;
use serde_json::Value;

#[derive(Debug, Subcommand)]
pub(crate) enum CrawlCommand {}

impl CrawlCommand {
    /// The fields that the command's JSON has even when it fails.
    pub(crate) fn empty_json(&self) -> Value {
        match *self {}
    }
}
