//! `skillfetch outdated`.

use serde_json::json;
use skillfetch_lib::{Digest, Failure, Options, Result, UpdateCheck, UpdateStatus};

use crate::args::OutdatedArgs;
use crate::context::Context;
use crate::line::{BOLD, Line, RED, YELLOW, count};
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
    let diagnostics: Vec<_> = checks.iter().flat_map(UpdateCheck::diagnostics).collect();
    printer.diagnostics(diagnostics.iter().copied());
    let rows: Vec<[Line; 5]> = checks
        .iter()
        .filter(|check| check.status() != UpdateStatus::Current)
        .map(|check| row(check, context))
        .collect();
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
        let mut json = json!({
            "name": check.name(),
            "origin": check.record().origin(),
            "status": check.status(),
            "version": check.record().version(),
            "latest_version": check.latest_version(),
            "pinned": check.record().is_pinned(),
        });
        if let Some(locked) = check.record().revision() {
            json["commit"] = json!(locked.commit);
            json["latest_commit"] = json!(check.latest_commit());
        }
        if let Some([installed, latest]) = check.differing_hashes() {
            json["hash"] = json!(installed);
            json["latest_hash"] = json!(latest);
        }
        json
    };
    let json = json!({"scope": scope, "skills": checks.iter().map(describe).collect::<Vec<_>>(), "diagnostics": diagnostics});
    Ok(Report::new(json).with_failures(failures).exit_at_least(is_any_outdated.into()))
}

fn row(check: &UpdateCheck, context: &Context) -> [Line; 5] {
    let record = check.record();
    // Versions are often left as they are, and then only the commits tell the two apart.
    let is_telling = record.revision().is_none() || record.version() != check.latest_version();
    let version = |version: Option<&str>, commit| {
        Line::new().plain(render::short_version(version.filter(|_| is_telling), commit))
    };
    let hashed = |version: Option<&str>, hash: Digest| {
        let version = version.map(|version| render::short_version(Some(version), None) + " ");
        Line::new().plain(version.unwrap_or_default()).plain(hash.short())
    };
    let [installed, latest] = match check.differing_hashes() {
        Some([old, new]) => [hashed(record.version(), old), hashed(check.latest_version(), new)],
        None => [
            version(record.version(), record.revision().map(|at| at.commit)),
            version(check.latest_version(), check.latest_commit()),
        ],
    };
    let style = if check.status() == UpdateStatus::Outdated { YELLOW } else { RED };
    [
        Line::of(BOLD, check.name()),
        Line::new().plain(render::short_publisher(&record.publisher(), &context.environment)),
        installed,
        latest,
        Line::of(style, check.status()).plain(if check.record().is_pinned() {
            ", pinned"
        } else {
            ""
        }),
    ]
}
