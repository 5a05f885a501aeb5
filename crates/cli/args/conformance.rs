//! The commands and flags of the conformance suite.

use std::num::{NonZeroU64, NonZeroUsize};
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Subcommand, ValueEnum};
use serde_json::{Value, json};
use skillfetch_conformance::Level;

#[derive(Debug, Subcommand)]
pub(crate) enum ConformanceCommand {
    /// Test this or any other client against the specifications
    #[command(subcommand)]
    Conformance(SuiteCommand),
}

#[derive(Debug, Subcommand)]
pub(crate) enum SuiteCommand {
    /// Run the cases against this program, or another through its adapter
    Run(RunArgs),
    /// List the cases
    List(SelectionArgs),
    /// Write the cases into a folder
    Export {
        /// A new or empty folder
        dir: PathBuf,
    },
    /// Answer one request of the adapter protocol, from standard input
    Adapter,
}

#[derive(Debug, Args)]
pub(crate) struct SelectionArgs {
    /// Only the cases whose id contains one of these
    pub(crate) filter: Vec<String>,
    /// Leave out the cases whose id contains this
    #[arg(long, value_name = "FILTER")]
    pub(crate) skip: Vec<String>,
    /// Only the cases of these levels
    #[arg(long, value_delimiter = ',', value_parser = level_parser())]
    pub(crate) level: Vec<Level>,
    /// Only the cases of this kind
    #[arg(long)]
    pub(crate) kind: Option<CaseKind>,
    /// Read the cases from this folder, in place of the built-in ones
    #[arg(long, value_name = "DIR")]
    pub(crate) suite: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(crate) enum CaseKind {
    Parser,
    Client,
}

#[derive(Debug, Args)]
pub(crate) struct RunArgs {
    /// The command that speaks the adapter protocol, split as a shell would
    #[arg(long, value_name = "COMMAND")]
    pub(crate) adapter: Option<String>,
    #[command(flatten)]
    pub(crate) selection: SelectionArgs,
    /// Exit 1 if a case of this level, or a more binding one, fails
    #[arg(long, value_name = "LEVEL", default_value = "must", value_parser = level_parser())]
    pub(crate) fail_on: Level,
    #[arg(long, value_name = "FILE", help = "Also write the results as JUnit XML")]
    pub(crate) junit: Option<PathBuf>,
    /// How long the adapter may take for one request [default: 120]
    #[arg(long, value_name = "SECONDS")]
    pub(crate) timeout: Option<NonZeroU64>,
    /// How many cases run at once [default: one for each processor]
    #[arg(short, long, value_name = "N")]
    pub(crate) jobs: Option<NonZeroUsize>,
}

fn level_parser() -> impl TypedValueParser<Value = Level> {
    PossibleValuesParser::new(Level::ALL.map(Level::as_str))
        .try_map(|name| serde_json::from_value::<Level>(name.into()))
}

impl ConformanceCommand {
    pub(crate) fn always_prints_json(&self) -> bool {
        matches!(self, Self::Conformance(SuiteCommand::Adapter))
    }

    /// The fields that the command's JSON has even when it fails.
    pub(crate) fn empty_json(&self) -> Value {
        let Self::Conformance(command) = self;
        match command {
            SuiteCommand::Run(_) => json!({"client": null, "summary": null, "cases": []}),
            SuiteCommand::List(_) => json!({"cases": []}),
            SuiteCommand::Export { .. } | SuiteCommand::Adapter => json!({}),
        }
    }
}
