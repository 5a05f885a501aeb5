//! An audit for a person to read.

use skillfetch_format::one_line;
use skillfetch_lib::{Audit, AuditedSkill, Judgement, LockedSkill};

use super::alert::{LAPSED, MISSING, UNMANAGED, shown};
use crate::context::Context;
use crate::line::{BOLD, DIM, GREEN, Line, RED, YELLOW, version};
use crate::render::{self, Fields};

/// Skills that fail come last, where a terminal leaves them in sight. `--quiet` shows only those.
pub(super) fn print(audit: &Audit, context: &Context) {
    let (passing, failing): (Vec<_>, Vec<_>) = audit.skills.iter().partition(|it| it.passes());
    let skills = passing.into_iter().filter(|_| !context.global.quiet).chain(failing);
    context.printer.out(skills.flat_map(|skill| describe(audit, skill, context.global.verbose)));
}

fn describe(audit: &Audit, skill: &AuditedSkill, is_verbose: bool) -> Vec<Line> {
    let version = skill.version.as_deref().map(|text| format!(" {}", version(text)));
    let mut fields =
        Fields(vec![Line::of(BOLD, inert(&skill.name)).plain(version.unwrap_or_default())]);
    fields.add("in", skill.paths.iter().map(|path| Line::new().plain(inert(shown(audit, path)))));
    fields.add("nested", skill.nested.iter().map(|path| Line::new().plain(path)));
    if let Some(locked) = &skill.locked {
        add_locked(locked, &mut fields);
    }
    if let Some(judgement) = &skill.unmanaged {
        let (style, label) = if judgement.is_denied() { (RED, "denied") } else { (DIM, "origin") };
        fields.add_styled(
            style,
            label,
            [Line::of(YELLOW, "unmanaged").plain(format_args!(": {UNMANAGED}"))],
        );
        add_judgement(judgement, &mut fields);
    }
    let (allowed, judged): (Vec<_>, Vec<_>) =
        skill.findings.iter().partition(|it| matches!(it.judgement, Judgement::Allowed));
    fields.findings(DIM, "findings", allowed.iter().map(|it| &it.finding));
    for audited in judged {
        let (style, label) =
            if audited.judgement.is_denied() { (RED, "denied") } else { (GREEN, "accepted") };
        fields.findings(style, label, [&audited.finding]);
        add_judgement(&audited.judgement, &mut fields);
    }
    fields.reach(DIM, "reach", skill.reach.iter(), skill.reach.more, is_verbose);
    fields.0.push(Line::new());
    fields.0
}

fn add_locked(locked: &LockedSkill, fields: &mut Fields) {
    fields.text("origin", render::publisher(&locked.provenance.publisher));
    fields.add("proof", [render::proof(&locked.provenance)]);
    if locked.present {
        fields.add_styled(RED, "drift", locked.drift.iter().map(|it| Line::new().plain(inert(it))));
    } else {
        fields.add_styled(RED, "drift", [Line::new().plain(MISSING)]);
    }
    if let Some(error) = &locked.breach {
        let details = error.details().iter().map(|detail| Line::of(DIM, detail));
        fields.add_styled(RED, "policy", [Line::new().plain(error)].into_iter().chain(details));
    }
}

fn add_judgement(judgement: &Judgement, fields: &mut Fields) {
    match judgement {
        Judgement::Accepted { reason } => {
            fields.add("", [Line::of(GREEN, "accepted: ").plain(one_line(reason))]);
        }
        Judgement::Denied { lapsed, acceptance } => {
            fields.add("", lapsed.then(|| Line::of(YELLOW, LAPSED)));
            // These are copied, so they must not wrap.
            fields.0.extend(acceptance.iter().map(|line| Line::new().pad_to(14).plain(line)));
        }
        _ => {}
    }
}

/// A name or a path that may start a line. GitHub Actions takes a line with a leading `::` for a command.
fn inert(text: impl std::fmt::Display) -> String {
    let text = text.to_string();
    if text.trim_start().starts_with("::") { format!("./{text}") } else { text }
}
