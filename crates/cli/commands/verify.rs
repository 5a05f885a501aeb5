//! `skillfetch verify`.

use serde_json::{Value, json};
use skillfetch_format::first_few;
use skillfetch_lib::{DifferenceKind, Folder, Installed, Result, ScopeKind, SkillState};

use crate::args::NamesArgs;
use crate::context::Context;
use crate::line::{DIM, Line, RED, YELLOW, count};
use crate::printer::{Printer, labelled, status};
use crate::report::Report;

/// A `node_modules` has thousands; the JSON lists them all.
const MAX_CACHE_FILES: usize = 10;
pub(super) const LINE_ENDINGS_HINT: &str =
    "git may be converting line endings; mark the skills' folders `-text` in .gitattributes";

pub(super) async fn run(args: NamesArgs, context: &Context) -> Result<Report> {
    let (printer, scope) = (&context.printer, args.scope.kind());
    let skills = context.local_client()?.verify(args.names, scope).await?;

    for skill in &skills {
        for folder in skill.folders() {
            printer.out(folder.differences.iter().map(|difference| {
                let style = if matches!(
                    difference.kind,
                    DifferenceKind::Modified | DifferenceKind::Missing
                ) {
                    RED
                } else {
                    YELLOW
                };
                Line::of(style, difference.kind).pad_to(14).plain(format_args!(
                    "{}/{}/{}",
                    folder.target,
                    skill.name(),
                    difference.path
                ))
            }));
            printer.out(caches(skill, folder));
            folder.error.iter().for_each(|error| printer.error(error));
        }
    }
    let differing = skills.iter().filter(|skill| !skill.is_intact()).count();
    if differing == 0 {
        printer.out([status(
            "Verified",
            format_args!("{}; every file is as the lock says", count(skills.len(), "skill")),
        )]);
    } else {
        printer.tell([labelled(
            RED,
            "error",
            format_args!(
                "the disk differs from the lock in {differing} of {}",
                count(skills.len(), "skill")
            ),
        )]);
        advise(&skills, scope, printer);
    }
    let folder = |folder: &Folder| {
        json!({
            "path": folder.path.to_string_lossy(),
            "present": folder.is_present,
            "differences": folder.differences,
            "caches": folder.caches,
            "error": folder.error,
        })
    };
    let describe = |skill: &Installed| {
        json!({
            "name": skill.name(),
            "intact": skill.is_intact(),
            "folders": skill.folders().iter().map(folder).collect::<Value>(),
        })
    };
    Ok(Report::new(
        json!({"scope": scope, "skills": skills.iter().map(describe).collect::<Value>()}),
    )
    .exit_at_least((differing > 0).into()))
}

fn advise(skills: &[Installed], scope: ScopeKind, printer: &Printer) {
    // A draft has no source, so `sync` is no help to it.
    let mut others = Vec::new();
    for skill in skills {
        let name = skill.name();
        match skill.check_draft_is_here() {
            Err(error) => printer.hint(format_args!(
                "`{name}` is a draft, with no source: {}",
                error.hint().unwrap_or_default()
            )),
            Ok(()) if skill.is_draft_edited_by_hand() => {
                printer.hint(format_args!("`skillfetch edit{} {name}` keeps your edit of this draft, even if you change no more", scope.flag()));
                others.push(skill);
            }
            Ok(()) => others.push(skill),
        }
    }
    let kinds = || {
        let folders = others.iter().flat_map(|skill| skill.folders());
        folders.flat_map(|folder| &folder.differences).map(|difference| difference.kind)
    };
    if kinds().any(|kind| kind == DifferenceKind::LineEndings) {
        printer.hint(LINE_ENDINGS_HINT);
    }
    if others.iter().any(|skill| skill.state() == SkillState::Unsynced) {
        let hint = format!("the lock has moved on; `skillfetch sync{}` follows it", scope.flag());
        printer.hint(hint);
    } else if kinds().any(|kind| kind != DifferenceKind::Added) {
        let hint = format!(
            "`skillfetch sync{}` restores missing files; with --force it saves and replaces edited ones",
            scope.flag()
        );
        printer.hint(hint);
    } else if kinds().next().is_some() {
        printer.hint("no command removes files that you added; move them out to pass");
    }
}

fn caches(skill: &Installed, folder: &Folder) -> Vec<Line> {
    let row = |text: String| Line::of(DIM, "cache").pad_to(14).plain(text);
    let paths =
        folder.caches.iter().map(|path| format!("{}/{}/{path}", folder.target, skill.name()));
    first_few(paths, MAX_CACHE_FILES).into_iter().map(row).collect()
}
