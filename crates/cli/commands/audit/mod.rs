//! `skillfetch audit`, and its formats.

mod alert;
mod cyclonedx;
mod markdown;
mod policy;
mod sarif;
mod text;

use std::collections::BTreeSet;
use std::path::Path;

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde_json::json;
use skillfetch_crawl::grouped;
use skillfetch_lib::{
    Audit, AuditedSkill, CacheMode, DifferenceKind, Judgement, Lapse, LockedSkill, Options, Result,
    ScopeKind, Severity, SkipReason, Url, visible,
};

use self::alert::{Alert, alerts, shown};
use super::verify::LINE_ENDINGS_HINT;
use crate::args::{AuditArgs, AuditFormat};
use crate::context::Context;
use crate::line::{RED, count};
use crate::printer::{Printer, labelled};
use crate::render::Annotation;
use crate::report::Report;

/// Further notes of one kind are only counted, unless `--verbose` is given.
const MAX_NOTES: usize = 5;

pub(super) async fn run(args: AuditArgs, context: &Context) -> Result<Report> {
    let options = args.deny.apply(Options::default().scope(args.scope.kind()));
    let client = match args.scope.kind() {
        ScopeKind::Project => context.builder().cache_mode(CacheMode::Offline).build_for_audit()?,
        _ => context.local_client()?,
    };
    let audit = client.audit(args.paths, &options).await?;
    let printer = &context.printer;
    match args.format {
        _ if printer.is_json() => {}
        AuditFormat::Text => text::print(&audit, context),
        AuditFormat::Github => printer.out_raw(&annotations(&audit)),
        AuditFormat::Sarif => printer.document(&sarif::log(&audit)),
        AuditFormat::Markdown => printer.out_raw(&markdown::page(&audit)),
        AuditFormat::Cyclonedx => printer.document(&cyclonedx::bill(&audit)),
    }
    conclude(&audit, printer);
    // As JSON it takes several times its memory, so that is made only to be printed.
    let json = if printer.is_json() { json!(audit) } else { json!({}) };
    Ok(Report::new(json).exit_at_least((!audit.passed).into()))
}

/// GitHub shows only the first few annotations, so those that fail the audit lead.
fn annotations(audit: &Audit) -> String {
    let mut alerts = alerts(audit);
    alerts.sort_by_key(|alert| std::cmp::Reverse(alert.severity()));
    let annotate = |alert: &Alert<'_>| {
        let (file, title) = (&shown(audit, &alert.path), alert.rule.id());
        let (severity, line, parts) = (alert.severity(), alert.line, alert.paragraphs(audit));
        Annotation { severity, file, line, column: None, title, parts }.to_string()
    };
    let notice = |path: &Path, title: &str, text: &str| {
        let (file, parts) = (&shown(audit, path), vec![visible(text).into_owned()]);
        Annotation { severity: Severity::Note, file, line: None, column: None, title, parts }
            .to_string()
    };
    // Nearly every repository has a tool's folder, and a notice on each run would be noise.
    let skipped =
        (audit.skipped.iter().filter(|it| it.reason != SkipReason::ToolFolder)).map(|it| {
            notice(&it.path, "not-audited", &format!("not audited: it {}", it.reason.summary()))
        });
    let unused = audit.unused_acceptances.iter().map(|it| {
        let text = policy::unused(it, |path| shown(audit, path), str::to_owned);
        notice(&it.file, "unused-acceptance", &text)
    });
    alerts.iter().map(annotate).chain(skipped).chain(unused).collect()
}

fn print_notes(printer: &Printer, topic: &str, notes: impl ExactSizeIterator<Item = String>) {
    let most = if printer.is_verbose() { usize::MAX } else { MAX_NOTES };
    let more = notes.len().saturating_sub(most);
    let more = (more > 0).then(|| format!("{more} more; --verbose lists them"));
    notes.take(most).chain(more).for_each(|note| printer.note(format_args!("{topic}: {note}")));
}

/// What was left out, the policy and the outcome. These go to stderr in every format.
fn conclude(audit: &Audit, printer: &Printer) {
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
fn totals(audit: &Audit) -> String {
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
fn faults(audit: &Audit) -> String {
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

/// `url` as RFC 3986 has it, which validators hold to. Browsers let a few more characters stand.
fn strict_uri(url: &Url) -> String {
    const LOOSE: &AsciiSet = &CONTROLS
        .add(b' ')
        .add(b'"')
        .add(b'<')
        .add(b'>')
        .add(b'[')
        .add(b'\\')
        .add(b']')
        .add(b'^')
        .add(b'`')
        .add(b'{')
        .add(b'|')
        .add(b'}');
    // The brackets of an IPv6 host stay.
    let text = url.as_str();
    let host_end = url.host_str().and_then(|host| Some(text.find(host)? + host.len()));
    let (start, rest) = text.split_at(host_end.unwrap_or(0));
    format!("{start}{}", utf8_percent_encode(rest, LOOSE))
}
