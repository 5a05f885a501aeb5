//! `skillfetch audit`, and its formats.

mod alert;
mod cyclonedx;
mod markdown;
mod sarif;
mod text;

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde_json::json;
use skillfetch_crawl::grouped;
use skillfetch_lib::{Audit, AuditedSkill, Judgement, Options, Result, Url};

use self::alert::{Alert, alerts, shown};
use crate::args::{AuditArgs, AuditFormat};
use crate::context::Context;
use crate::line::{RED, count};
use crate::printer::{Printer, labelled};
use crate::render::Annotation;
use crate::report::Report;

/// The others are only counted, unless `--verbose` is given.
const MAX_SKIPPED: usize = 5;

pub(super) async fn run(args: AuditArgs, context: &Context) -> Result<Report> {
    let options = args.deny.apply(Options::default().scope(args.scope.kind()));
    let audit = context.local_client()?.audit(args.paths, &options).await?;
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
        let (severity, line, parts) = (alert.severity(), alert.line, alert.paragraphs());
        Annotation { severity, file, line, column: None, title, parts }.to_string()
    };
    alerts.iter().map(annotate).collect()
}

/// What was left out, and the outcome. These go to stderr in every format.
fn conclude(audit: &Audit, printer: &Printer) {
    let most = if printer.is_verbose() { usize::MAX } else { MAX_SKIPPED };
    for skipped in audit.skipped.iter().take(most) {
        let (path, reason) = (shown(audit, &skipped.path), skipped.reason.summary());
        printer.note(format_args!("not audited: {path} {reason}"));
    }
    if let Some(more @ 1..) = audit.skipped.len().checked_sub(most) {
        printer.note(format_args!("not audited: {more} more; --verbose lists them"));
    }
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
    let locked = || audit.skills.iter().filter_map(|skill| skill.locked.as_ref());
    if locked().any(|locked| !locked.present || !locked.drift.is_empty()) {
        printer.hint(format_args!(
            "`skillfetch sync{}` installs what a lock records, and `verify` says more on drift",
            audit.scope.flag()
        ));
    }
    if audit.skills.iter().flat_map(AuditedSkill::judgements).any(Judgement::is_denied) {
        printer.hint(
            "to accept what is denied, copy its [[accept]] from the text format into the \
             configuration that denies it, or for --deny into skillfetch.toml, and give a reason",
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
