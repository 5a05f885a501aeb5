//! The flags of `audit`.

use std::path::PathBuf;

use clap::{Args, ValueEnum};

use super::shared::{DenyArgs, ScopeArgs};

#[derive(Debug, Args)]
pub(crate) struct AuditArgs {
    /// Skills, or folders to search for any [default: what agents load in this repository]
    #[arg(value_name = "PATH", conflicts_with = "global")]
    pub(crate) paths: Vec<PathBuf>,
    #[command(flatten)]
    pub(crate) scope: ScopeArgs,
    #[command(flatten)]
    pub(crate) deny: DenyArgs,
    /// How to print the result
    #[arg(long, default_value = "text", conflicts_with = "json")]
    pub(crate) format: AuditFormat,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(crate) enum AuditFormat {
    Text,
    Github,
    Sarif,
    Markdown,
    Cyclonedx,
}
