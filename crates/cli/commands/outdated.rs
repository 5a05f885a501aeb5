//! `skillfetch outdated`.

use serde_json::json;
use skillfetch_lib::{Failure, Options, Result, UpdateCheck, UpdateStatus};

use crate::args::OutdatedArgs;
use crate::context::Context;
use crate::line::{BOLD, Line, RED, YELLOW, count, truncate};
use crate::printer::status;
use crate::render;
use crate::report::Report;

pub(super) async fn run(args: OutdatedArgs, context: &Context) -> Result<Report> {
    let (printer, scope) = (&context.printer, args.skills.scope.kind());
    let client = context.client(&args.network, None)?;
    let checks = client
        .check_updates(
            args.skills.names,
            &Options::default().scope(scope),
            &mut context.prompter.clone(),
        )
        .await?;

    let failures: Vec<Failure> = checks.iter().filter_map(UpdateCheck::failure).collect();
    for failure in &failures {
        printer.error(&failure.error().clone().context(format_args!("`{}`", failure.name())));
    }
    let rows: Vec<[Line; 5]> =
        checks.iter().filter(|check| check.status() != UpdateStatus::Current).map(row).collect();
    let outdated = || checks.iter().filter(|check| check.status() == UpdateStatus::Outdated);
    let is_any_outdated = outdated().next().is_some();
    if rows.is_empty() {
        printer.out([status(
            "Checked",
            format_args!("{}; nothing is newer", count(checks.len(), "skill")),
        )]);
    } else {
        printer.out(render::table(["NAME", "ORIGIN", "INSTALLED", "LATEST", "STATUS"], &rows));
    }
    if is_any_outdated {
        let has_pinned = outdated().any(|check| check.record().is_pinned());
        let caveat = if has_pinned { "; it passes over a pinned skill until `unpin`" } else { "" };
        printer.hint(format_args!(
            "`skillfetch update{}` shows the changes before it installs them{caveat}",
            scope.flag()
        ));
    }
    let describe = |check: &UpdateCheck| {
        json!({
            "name": check.name(),
            "origin": check.record().origin(),
            "status": check.status(),
            "version": check.record().version(),
            "latest_version": check.latest_version(),
            "pinned": check.record().is_pinned(),
        })
    };
    let json = json!({"scope": scope, "skills": checks.iter().map(describe).collect::<Vec<_>>()});
    Ok(Report::new(json).with_failures(failures).exit_at_least(is_any_outdated.into()))
}

fn row(check: &UpdateCheck) -> [Line; 5] {
    let version = |version: Option<&str>| Line::new().plain(truncate(version.unwrap_or("-"), 16));
    let style = if check.status() == UpdateStatus::Outdated { YELLOW } else { RED };
    [
        Line::of(BOLD, check.name()),
        Line::new().plain(render::without_https(check.record().publisher().as_str())),
        version(check.record().version()),
        version(check.latest_version()),
        Line::of(style, check.status()).plain(if check.record().is_pinned() {
            ", pinned"
        } else {
            ""
        }),
    ]
}
