//! An audit for a person to read.

use skillfetch_format::one_line;
use skillfetch_lib::{Audit, AuditedSkill, Judgement, LockedSkill};

use super::alert::{EDITED, UNMANAGED, folder_drift, shown};
use super::policy;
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
        add_judgement(audit, judgement, &mut fields);
    }
    let (allowed, judged): (Vec<_>, Vec<_>) =
        skill.findings.iter().partition(|it| matches!(it.judgement, Judgement::Allowed));
    fields.findings(DIM, "findings", allowed.iter().map(|it| &it.finding));
    for audited in judged {
        let (style, label) =
            if audited.judgement.is_denied() { (RED, "denied") } else { (GREEN, "accepted") };
        fields.findings(style, label, [&audited.finding]);
        add_judgement(audit, &audited.judgement, &mut fields);
    }
    fields.reach(DIM, "reach", skill.reach.iter(), skill.reach.more, is_verbose);
    fields.0.push(Line::new());
    fields.0
}

fn add_locked(locked: &LockedSkill, fields: &mut Fields) {
    fields.text("origin", render::publisher(&locked.provenance.publisher));
    fields.add("proof", [render::proof(&locked.provenance)]);
    fields.add_styled(YELLOW, "edited", locked.edited.then(|| Line::new().plain(EDITED)));
    if let Some(text) = folder_drift(locked) {
        fields.add_styled(RED, "drift", [Line::new().plain(text)]);
    } else {
        fields.add_styled(RED, "drift", locked.drift.iter().map(|it| Line::new().plain(inert(it))));
    }
    if let Some(error) = &locked.breach {
        let details = error.details().iter().map(|detail| Line::of(DIM, detail));
        fields.add_styled(RED, "policy", [Line::new().plain(error)].into_iter().chain(details));
    }
}

fn add_judgement(audit: &Audit, judgement: &Judgement, fields: &mut Fields) {
    match judgement {
        Judgement::Accepted { reason } => {
            fields.add("", [Line::of(GREEN, "accepted: ").plain(one_line(reason))]);
        }
        Judgement::Denied(denial) => {
            let lines = policy::explain(denial, |path| shown(audit, path), str::to_owned);
            fields.add("", lines.iter().map(|line| Line::of(YELLOW, line)));
            // These are copied, so they must not wrap.
            fields
                .0
                .extend(denial.acceptance.iter().map(|line| Line::new().pad_to(14).plain(line)));
        }
        _ => {}
    }
}

/// A name or a path that may start a line. GitHub Actions takes a line with a leading `::` for a command.
fn inert(text: impl std::fmt::Display) -> String {
    let text = text.to_string();
    if text.trim_start().starts_with("::") { format!("./{text}") } else { text }
}
