//! How an audit ended, in words.

use std::collections::BTreeSet;
use std::path::Path;

use skillfetch_crawl::grouped;
use skillfetch_lib::{
    Audit, AuditedSkill, DifferenceKind, Judgement, Lapse, LockedSkill, ScopeKind,
};

use super::alert::shown;
use super::policy;
use crate::commands::verify::LINE_ENDINGS_HINT;
use crate::line::{RED, count};
use crate::printer::{Printer, labelled};

/// Further notes of one kind are only counted, unless `--verbose` is given.
const MAX_NOTES: usize = 5;

fn print_notes(printer: &Printer, topic: &str, notes: impl ExactSizeIterator<Item = String>) {
    let most = if printer.is_verbose() { usize::MAX } else { MAX_NOTES };
    let more = notes.len().saturating_sub(most);
    let more = (more > 0).then(|| format!("{more} more; --verbose lists them"));
    notes.take(most).chain(more).for_each(|note| printer.note(format_args!("{topic}: {note}")));
}

/// What was left out, the policy and the outcome. These go to stderr in every format.
pub(super) fn conclude(audit: &Audit, printer: &Printer) {
    let file = |path: &Path| shown(audit, path);
    let skipped =
        (audit.skipped.iter()).map(|it| format!("{} {}", file(&it.path), it.reason.summary()));
    print_notes(printer, "not audited", skipped);
    let unused = audit.unused_acceptances.iter().map(|it| policy::unused(it, file, str::to_owned));
    print_notes(printer, "unused", unused);
    print_notes(printer, "policy", policy::in_force(audit, file, str::to_owned).into_iter());
    audit.unreadable.iter().for_each(|unreadable| printer.error(&unreadable.error));
    if audit.passed {
        printer.status("Audited", totals(audit));
        return;
    }
    let message = format_args!(
        "the audit of {} failed: {}",
        count(audit.skills.len(), "skill"),
        faults(audit)
    );
    printer.tell([labelled(RED, "error", message)]);
    print_hints(audit, printer);
}

fn print_hints(audit: &Audit, printer: &Printer) {
    let locked = || audit.skills.iter().filter_map(|skill| skill.locked.as_ref());
    let judgements = || audit.skills.iter().flat_map(AuditedSkill::judgements);
    let denials = || judgements().filter_map(Judgement::denial);
    if locked().flat_map(|it| &it.drift).any(|it| it.kind == DifferenceKind::LineEndings)
        || denials().any(|it| it.lapsed == Some(Lapse::LineEndings))
    {
        printer.hint(LINE_ENDINGS_HINT);
    }
    let needs_sync = |it: &&LockedSkill| {
        !it.present || it.drift.iter().any(|it| it.kind != DifferenceKind::LineEndings)
    };
    let sync = |it: &LockedSkill| match it.lock.parent() {
        _ if it.scope == ScopeKind::User => "`skillfetch sync -g`".to_owned(),
        Some(folder) if folder != audit.root => {
            format!("`skillfetch sync` in {}", shown(audit, folder))
        }
        _ => "`skillfetch sync` at the root".to_owned(),
    };
    let (drafts, others): (Vec<_>, Vec<_>) =
        locked().filter(needs_sync).partition(|it| it.provenance.publisher.is_agent());
    if !drafts.is_empty() {
        printer.hint("a draft has no source, so commit its folder with the lock; `verify` says more on drift");
    }
    for sync in others.into_iter().map(sync).collect::<BTreeSet<_>>() {
        printer.hint(format_args!(
            "{sync} installs what the lock records, and `verify` says more on drift"
        ));
    }
    if denials().any(|it| !it.acceptance.is_empty()) {
        printer.hint(
            "to accept what is denied, copy its [[accept]] from the text format into the file \
             that is named above it, and give a reason",
        );
    }
}

/// Such as "3 skills, 1 unmanaged: 4 findings, 1 accepted".
pub(super) fn totals(audit: &Audit) -> String {
    let part = |number: usize, what: &str| {
        if number == 0 { String::new() } else { format!(", {} {what}", grouped(number as u64)) }
    };
    let findings = || audit.skills.iter().flat_map(|skill| &skill.findings);
    let accepted = findings().filter(|it| matches!(it.judgement, Judgement::Accepted { .. }));
    format!(
        "{}{}: {}{}",
        count(audit.skills.len(), "skill"),
        part(audit.skills.iter().filter(|skill| !skill.managed).count(), "unmanaged"),
        count(findings().count(), "finding"),
        part(accepted.count(), "accepted"),
    )
}

/// Why it failed, such as "1 denied finding, 2 skills with drift from the lock".
pub(super) fn faults(audit: &Audit) -> String {
    let locked = || audit.skills.iter().filter_map(|skill| skill.locked.as_ref());
    let findings = audit.skills.iter().flat_map(|skill| &skill.findings);
    let unmanaged = audit.skills.iter().filter_map(|skill| skill.unmanaged.as_ref());
    let drifted = locked().filter(|it| !it.present || !it.drift.is_empty());
    let faults = [
        (findings.filter(|it| it.judgement.is_denied()).count(), "denied finding", ""),
        (unmanaged.filter(|it| it.is_denied()).count(), "unmanaged skill", ""),
        (drifted.count(), "skill", " with drift from the lock"),
        (locked().filter(|it| it.breach.is_some()).count(), "skill", " in breach of policy"),
        (audit.unreadable.len(), "unreadable path", ""),
    ];
    let found = faults.into_iter().filter(|(number, ..)| *number > 0);
    found.map(|(number, noun, rest)| count(number, noun) + rest).collect::<Vec<_>>().join(", ")
}
