//! `skillfetch history`.

use serde_json::json;
use skillfetch_lib::{History, Options, Result, SkillName, Version, VersionKind};

use super::apply::{Apply, Wording};
use crate::args::{HistoryArgs, ScopeArgs, overwrite};
use crate::context::Context;
use crate::line::{GREEN, Line, truncate};
use crate::render;
use crate::report::Report;

pub(super) const HEADINGS: [&str; 6] = ["N", "SAVED (UTC)", "KIND", "VERSION", "SHA256", ""];

pub(super) async fn run(args: HistoryArgs, context: &Context) -> Result<Report> {
    if let Some(name) = args.name.clone().filter(|_| !args.clean) {
        return list(name, args.scope, context).await;
    }
    let client = context.local_client()?;
    let proposal = client
        .plan_clean(
            args.name,
            &Options::default().scope(args.scope.kind()).overwrite(overwrite(args.force)),
        )
        .await?;
    if proposal.plan().is_empty() {
        context.printer.status("Unchanged:", "there is no unused version to forget");
    }
    let wording = Wording {
        verb: "Forget these versions of",
        done: "Cleaned the history of",
        unchanged: "clean",
    };
    Ok(Apply { context, client: &client, wording, confirm: Some(args.confirm) }.run(proposal).await)
}

async fn list(name: SkillName, scope: ScopeArgs, context: &Context) -> Result<Report> {
    let history = context.local_client()?.history(name.clone(), scope.only()).await?;
    let History { scope, ref versions, active, is_pinned, .. } = history;
    if versions.is_empty() {
        context.printer.info([Line::new().hang().plain(format_args!(
            "`{name}` came with the project, and has no versions on this machine yet."
        ))]);
    } else {
        let rows: Vec<_> = versions.iter().map(|version| row(&history, version)).collect();
        context.printer.out(render::table(HEADINGS, &rows));
    }
    let describe = |version: &Version| {
        json!({
            "number": version.number(),
            "kind": version.kind(),
            "saved_at": saved_at(version),
            "version": version.record().version(),
            "origin": version.record().origin(),
            "publisher": version.record().publisher(),
            "sha256": version.record().sha256(),
            "active": Some(version.number()) == active,
        })
    };
    Ok(Report::new(
        json!({"name": name, "scope": scope, "pinned": is_pinned, "versions": versions.iter().map(describe).collect::<Vec<_>>()}),
    ))
}

fn saved_at(version: &Version) -> String {
    humantime::format_rfc3339_seconds(version.saved_at()).to_string()
}

pub(super) fn row(history: &History, version: &Version) -> [Line; 6] {
    let record = version.record();
    let state = if Some(version.number()) == history.active {
        Line::of(GREEN, if history.is_pinned { "active, pinned" } else { "active" })
    } else {
        Line::new()
    };
    let text = |text: String| Line::new().plain(text);
    [
        text(version.number().to_string()),
        text(saved_at(version)[..16].replace('T', " ")),
        text(match version.kind() {
            VersionKind::Installed if record.is_by_agent() => "by an agent".to_owned(),
            kind => kind.to_string(),
        }),
        text(truncate(record.version().unwrap_or("-"), 16)),
        text(record.sha256().short()),
        state,
    ]
}
