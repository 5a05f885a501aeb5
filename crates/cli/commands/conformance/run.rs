//! `skillfetch conformance run`.

use std::ffi::OsString;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use serde_json::{Value, json};
use skillfetch_conformance::{Level, Outcome, Results, Runner, Verdict};
use skillfetch_lib::{Error, ErrorKind, Result};

use super::{explain, selection};
use crate::args::conformance::RunArgs;
use crate::context::Context;
use crate::line::{BOLD, DIM, GREEN, Line, RED, YELLOW, count, truncate};
use crate::platform;
use crate::printer::Printer;
use crate::render;
use crate::report::Report;

pub(super) async fn run(args: RunArgs, context: &Context) -> Result<Report> {
    let stop = Arc::new(AtomicBool::new(false));
    let runner = runner(&args, context.environment.current_dir())?.stop_on(stop.clone());
    // Adapters have process groups of their own, which a signal to ours does not reach.
    tokio::spawn(async move {
        platform::interrupted().await;
        stop.store(true, Ordering::SeqCst);
    });
    let printer = context.printer.clone();
    tokio::task::spawn_blocking(move || run_cases(&runner, &args, &printer))
        .await
        .map_err(std::io::Error::other)?
}

fn runner(args: &RunArgs, current_dir: &Path) -> Result<Runner> {
    let mut runner = if let Some(command) = &args.adapter {
        let words = shlex::split(command).unwrap_or_default();
        let (program, arguments) = words.split_first().ok_or_else(|| {
            Error::new(ErrorKind::Usage, "--adapter is empty, or has a quote that is not closed")
        })?;
        // The adapter starts in another folder, where a relative path would lead nowhere.
        let anchor = |word: &String, may_be_bare: bool| -> OsString {
            let (path, has_folder) =
                (current_dir.join(word), word.contains(std::path::is_separator));
            let is_path = if has_folder { path.exists() } else { may_be_bare && path.is_file() };
            if is_path { path.into() } else { word.into() }
        };
        Runner::new(anchor(program, false)).arguments(arguments.iter().map(|it| anchor(it, true)))
    } else {
        Runner::new(std::env::current_exe()?).arguments(["conformance", "adapter"])
    };
    if let Some(seconds) = args.timeout {
        runner = runner.timeout(Duration::from_secs(seconds.get()));
    }
    if let Some(jobs) = args.jobs {
        runner = runner.jobs(jobs);
    }
    Ok(runner)
}

fn run_cases(runner: &Runner, args: &RunArgs, printer: &Printer) -> Result<Report> {
    let suite = selection::suite(args.selection.suite.as_deref())?;
    let cases = selection::cases(&suite, &args.selection)?;
    printer.status("Running", count(cases.len(), "case"));
    let results = runner
        .run(&cases, |outcome| printer.out(outcome_lines(outcome, printer.is_verbose())))
        .map_err(explain)?;
    printer.out(summary_lines(&results));

    let summary: Value =
        Level::ALL.into_iter().map(|level| (level.as_str(), json!(results.tally(level)))).collect();
    let report = Report::new(json!({
        "client": results.client(),
        "summary": summary,
        "cases": results.outcomes(),
    }));
    if let Some(Err(cause)) =
        args.junit.as_ref().map(|file| fs_err::write(file, results.to_junit()))
    {
        return Ok(report.failed(cause.into()));
    }
    if results.outcomes().iter().all(|it| matches!(it.verdict(), Verdict::Unsupported(_))) {
        let error =
            Error::new(ErrorKind::InvalidContent, "the adapter supports none of these cases");
        return Ok(report.failed(error.with_hint("--verbose names the capabilities that it lacks")));
    }
    let has_failed = |level: Level| level <= args.fail_on && results.tally(level).failed > 0;
    Ok(report.exit_at_least(Level::ALL.into_iter().any(has_failed).into()))
}

fn outcome_lines(outcome: &Outcome<'_>, is_verbose: bool) -> Vec<Line> {
    let (case, rule) = (outcome.case(), outcome.case().rule());
    let title = |style, verdict: &str| {
        Line::of(style, verdict)
            .plain(" ")
            .plain(case.id())
            .styled(DIM, format!(" ({})", rule.level()))
    };
    let field =
        |label: &str, text: &str| Line::of(DIM, format!("  {label}")).pad_to(12).hang().plain(text);
    match outcome.verdict() {
        Verdict::Failed(reasons) => {
            let mut lines = vec![
                title(RED.bold(), "failed"),
                field("expected", case.point()),
                field("source", rule.source()),
            ];
            lines.extend(reasons.iter().map(|reason| field("found", reason)));
            lines
        }
        _ if !is_verbose => Vec::new(),
        Verdict::Passed => vec![title(GREEN, "passed")],
        Verdict::Unsupported(lacking) => {
            vec![title(YELLOW, "unsupported").plain(format!(": lacks {}", lacking.join(", ")))]
        }
    }
}

fn summary_lines(results: &Results<'_>) -> Vec<Line> {
    let rows = Level::ALL.map(|level| {
        let tally = results.tally(level);
        [
            Line::new().plain(level),
            Line::new().plain(tally.passed),
            Line::of(if tally.failed > 0 { RED.bold() } else { DIM }, tally.failed),
            Line::of(DIM, tally.unsupported),
        ]
    });
    let title = Line::of(BOLD, format!("Results for {}", truncate(results.client(), 60)));
    let mut lines = vec![Line::new(), title];
    lines.extend(render::table(["Level", "Passed", "Failed", "Unsupported"], &rows));
    lines
}
