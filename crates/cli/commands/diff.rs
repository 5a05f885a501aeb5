//! `skillfetch diff`.

use serde_json::json;
use skillfetch_lib::{Options, Result};

use crate::args::DiffArgs;
use crate::context::Context;
use crate::line::{BOLD, DIM, Line};
use crate::printer::status;
use crate::render;
use crate::report::Report;

pub(super) async fn run(args: DiffArgs, context: &Context) -> Result<Report> {
    let (printer, name, consent) =
        (&context.printer, args.skill.name, &mut context.prompter.clone());
    let client = context.client(&args.network, None)?;
    let skill = client.show(name.clone(), args.skill.scope.only()).await?;
    let (scope, record) = (skill.scope(), skill.record());
    let options = Options::default().scope(scope);
    let (diff, subject, nothing) = if args.upstream {
        let diff = client.diff_upstream(name, &options, consent).await?;
        let nothing = if record.is_by_agent() {
            "is an agent's draft, and has no source"
        } else {
            "has the files that its source offers"
        };
        (diff, "what its source has changed", nothing)
    } else {
        (client.diff(name, &options, consent).await?, "your edits", "has no edits")
    };
    printer.diagnostics(&diff.diagnostics);
    if printer.is_json() {
        return Ok(Report::new(json!(diff)).with_field("upstream", args.upstream.into()));
    }
    if !diff.changes.is_empty() {
        let heading = Line::of(BOLD, &diff.name).styled(DIM, format_args!("  {subject}"));
        let files = render::folder_diffs(&diff.changes, diff.targets.len());
        printer.out([heading].into_iter().chain(files));
    } else if diff.diagnostics.is_empty() || args.upstream {
        printer.out([status("Unchanged:", format_args!("{} {nothing}", diff.name))]);
    }
    if args.upstream && !diff.changes.is_empty() {
        let update = format!("skillfetch update{} {}", diff.scope.flag(), diff.name);
        let hint = if record.is_edited() {
            format!("`{update} --merge` reviews and installs this, and keeps your edits")
        } else {
            let first = if record.is_pinned() { "after `unpin`, " } else { "" };
            format!("{first}`{update}` reviews and installs this; --merge keeps your edits")
        };
        printer.hint(format_args!("{hint}"));
    }
    Ok(Report::printed())
}
