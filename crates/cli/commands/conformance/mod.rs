//! The commands of the conformance suite.

mod adapter;
mod relay;
mod run;
mod selection;

use std::path::Path;

use serde_json::json;
use skillfetch_conformance::ErrorKind as SuiteErrorKind;
use skillfetch_lib::{Error, ErrorKind, Result};

use crate::args::conformance::{ConformanceCommand, SelectionArgs, SuiteCommand};
use crate::context::Context;
use crate::line::{DIM, Line, count};
use crate::render;
use crate::report::Report;

pub(super) async fn run(command: ConformanceCommand, context: &Context) -> Result<Report> {
    let ConformanceCommand::Conformance(command) = command;
    match command {
        SuiteCommand::Run(args) => run::run(args, context).await,
        SuiteCommand::List(args) => list(&args, context),
        SuiteCommand::Export { dir } => export(&dir, context),
        SuiteCommand::Adapter => adapter::answer(),
    }
}

fn list(args: &SelectionArgs, context: &Context) -> Result<Report> {
    let suite = selection::suite(args.suite.as_deref())?;
    let cases = selection::cases(&suite, args)?;
    let rows: Vec<_> = (cases.iter())
        .map(|case| {
            let level = Line::of(DIM, case.rule().level());
            [Line::new().plain(case.id()), level, Line::new().plain(case.point())]
        })
        .collect();
    context.printer.out(render::table(["Case", "Level", "Point"], &rows));
    Ok(Report::new(json!({"cases": cases})))
}

fn export(folder: &Path, context: &Context) -> Result<Report> {
    let suite = selection::suite(None)?;
    suite.export(folder).map_err(explain)?;
    let cases = count(suite.cases().len(), "case");
    context.printer.status("Exported", format_args!("{cases} to {}", folder.display()));
    Ok(Report::new(json!({"path": folder.to_string_lossy()})))
}

#[expect(clippy::needless_pass_by_value, reason = "it is made for `map_err`")]
fn explain(error: skillfetch_conformance::Error) -> Error {
    let with_kind = |kind| Error::new(kind, error.to_string());
    match error.kind() {
        SuiteErrorKind::InvalidSuite => with_kind(ErrorKind::InvalidContent),
        SuiteErrorKind::Adapter => with_kind(ErrorKind::InvalidContent).with_hint(
            r#"an adapter reads {"protocol": 1, "action": "describe"} and prints its "protocol", "name" and "capabilities""#,
        ),
        _ => with_kind(ErrorKind::Io),
    }
}
