//! An audit as Markdown, for a job's summary or a comment. All outside text is code.

use std::fmt::Write as _;
use std::path::Path;

use skillfetch_format::{excerpt, one_line};
use skillfetch_lib::{Audit, AuditedSkill, Judgement};

use super::alert::{EDITED, UNMANAGED, explained, folder_drift, shown};
use super::conclusion::{faults, totals};
use super::policy;
use crate::line::count;
use crate::render::markdown::{code, fenced};
use crate::render::publisher;

/// GitHub takes 65,536 characters in a comment.
const MAX_BYTES: usize = 60_000;
const MAX_SKILL_BYTES: usize = MAX_BYTES / 3;
const MAX_EVIDENCE: usize = 500;
const CUT: &str = "`skillfetch audit` shows all.";

pub(super) fn page(audit: &Audit) -> String {
    let outcome =
        if audit.passed { "Passed".to_owned() } else { format!("Failed: {}", faults(audit)) };
    let mut page = format!("## Skill audit\n\n**{outcome}.** Audited {}.\n", totals(audit));
    let (file, quote) = (|path: &Path| code(shown(audit, path)), |text: &str| code(text));
    let unused = audit.unused_acceptances.iter().map(|it| policy::unused(it, file, quote));
    let lines = policy::in_force(audit, file, quote).into_iter().chain(unused);
    page += &section("Policy", lines.map(|line| format!("- {line}\n")).collect());
    let unreadable =
        audit.unreadable.iter().map(|it| format!("- {}\n", code(explained(&it.error))));
    page += &section("Unreadable", unreadable.collect());

    let mut skills: Vec<&AuditedSkill> = audit.skills.iter().collect();
    skills.sort_by_key(|skill| (skill.passes(), skill.findings.is_empty()));
    let skipped = (audit.skipped.iter())
        .map(|it| format!("- {} {}\n", code(shown(audit, &it.path)), it.reason.summary()));
    let sections = skills.iter().map(|skill| section(&code(&skill.name), items(audit, skill)));
    for (index, section) in sections.chain([section("Not audited", skipped.collect())]).enumerate()
    {
        if page.len() + section.len() > MAX_BYTES {
            let left = match skills.len() - index {
                0 => String::new(),
                left => format!("{}, or for ", count(left, "more skill")),
            };
            return page + &format!("\nThere is no room for {left}what was skipped. {CUT}\n");
        }
        page += &section;
    }
    page
}

fn section(heading: &str, items: Vec<String>) -> String {
    let mut text = if items.is_empty() { String::new() } else { format!("\n### {heading}\n\n") };
    let total = items.len();
    for (index, item) in items.into_iter().enumerate() {
        if text.len() + item.len() > MAX_SKILL_BYTES {
            let _ = writeln!(text, "- {} more. {CUT}", total - index);
            break;
        }
        text += &item;
    }
    text
}

fn items(audit: &Audit, skill: &AuditedSkill) -> Vec<String> {
    let paths: Vec<String> = skill.paths.iter().map(|path| code(shown(audit, path))).collect();
    let mut items = vec![format!("- In {}\n", paths.join(", "))];
    if let Some(locked) = &skill.locked {
        let (from, proof) =
            (publisher(&locked.provenance.publisher), locked.provenance.describe_proof());
        items.push(format!("- From {}; proof: {}\n", code(from), proof.0));
        items.extend(
            locked.breach.iter().map(|it| format!("- **Policy:** {}\n", code(explained(it)))),
        );
        items.extend(locked.edited.then(|| format!("- **Edited:** {EDITED}\n")));
        items.extend(folder_drift(locked).map(|text| format!("- **Drift:** {text}\n")));
        let drift = locked.drift.iter().filter(|_| folder_drift(locked).is_none());
        items.extend(drift.map(|it| format!("- **Drift:** {} ({})\n", code(&it.path), it.kind)));
    }
    items.extend(
        skill.unmanaged.iter().map(|it| judged(audit, &format!("`unmanaged`: {UNMANAGED}"), it)),
    );
    let mut findings: Vec<_> = skill.findings.iter().collect();
    findings.sort_by_key(|it| !it.judgement.is_denied());
    for audited in findings {
        let finding = &audited.finding;
        let more =
            if finding.more > 0 { format!(", and {} more", finding.more) } else { String::new() };
        let text = format!(
            "`{}`: {} {}{more}: {}",
            finding.kind,
            code(finding.place()),
            finding.kind.summary(),
            code(excerpt(&finding.evidence, MAX_EVIDENCE)),
        );
        items.push(judged(audit, &text, &audited.judgement));
    }
    let reach: Vec<_> = skill.reach.iter().collect();
    for alike in reach.chunk_by(|a, b| a.kind == b.kind) {
        let names: Vec<String> = alike.iter().map(|item| code(&item.name)).collect();
        items.push(format!("- It {} {}\n", alike[0].kind.summary(), names.join(", ")));
    }
    let unlisted = skill.reach.more;
    items.extend(
        (unlisted > 0).then(|| format!("- It reaches more in {}\n", count(unlisted, "place"))),
    );
    items
}

fn judged(audit: &Audit, text: &str, judgement: &Judgement) -> String {
    match judgement {
        Judgement::Accepted { reason } => {
            format!("- Accepted {text}\n  - Reason: {}\n", code(one_line(reason)))
        }
        Judgement::Denied(denial) => {
            let lines = policy::explain(denial, |path| code(shown(audit, path)), |it| code(it));
            let table = (!denial.acceptance.is_empty()).then(|| fenced("toml", &denial.acceptance));
            let table = textwrap::indent(&table.unwrap_or_default(), "  ");
            format!("- **Denied** {text}\n  - {}\n{table}", lines.join("\n  - "))
        }
        _ => format!("- {text}\n"),
    }
}
