//! An audit as a flat list of places and messages, which annotations and SARIF both are.

use std::path::{Path, PathBuf};

use skillfetch_format::one_line;
use skillfetch_lib::{
    Audit, AuditedSkill, DifferenceKind, Error, FindingKind, Judgement, LockedSkill, Severity,
    visible,
};

use super::policy;
use crate::line::count;

pub(super) const UNMANAGED: &str = "no lock records it";
pub(super) const EDITED: &str = "the lock holds an edit, so its files are not the publisher's";

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Rule {
    Finding(FindingKind),
    Unmanaged,
    Edited,
    Drift,
    Policy,
    Unreadable,
}

impl Rule {
    pub(super) fn id(self) -> &'static str {
        match self {
            Self::Finding(kind) => kind.as_str(),
            Self::Unmanaged => "unmanaged",
            Self::Edited => "edited",
            Self::Drift => "drift",
            Self::Policy => "policy",
            Self::Unreadable => "unreadable",
        }
    }

    pub(super) fn description(self) -> String {
        match self {
            Self::Finding(kind) => format!("A skill's file {}", kind.summary()),
            Self::Unmanaged => "No lock records the skill".to_owned(),
            Self::Edited => "The lock holds an edit of a skill".to_owned(),
            Self::Drift => "A skill's folder differs from the lock".to_owned(),
            Self::Policy => "The trust rules refuse a locked skill".to_owned(),
            Self::Unreadable => "A path could not be audited".to_owned(),
        }
    }
}

pub(super) struct Alert<'a> {
    pub(super) rule: Rule,
    pub(super) path: PathBuf,
    pub(super) line: Option<usize>,
    /// One line, safe to print.
    pub(super) message: String,
    /// Without one, it always fails the audit.
    pub(super) judgement: Option<&'a Judgement>,
}

impl Alert<'_> {
    pub(super) fn severity(&self) -> Severity {
        match self.judgement {
            Some(Judgement::Allowed) => Severity::Warning,
            Some(Judgement::Accepted { .. }) => Severity::Note,
            _ => Severity::Error,
        }
    }

    /// The message, and what the policy says.
    pub(super) fn paragraphs(&self, audit: &Audit) -> Vec<String> {
        let mut lines = vec![self.message.clone()];
        match self.judgement {
            Some(Judgement::Accepted { reason }) => {
                lines.push(format!("accepted: {}", one_line(reason)));
            }
            Some(Judgement::Denied(denial)) => {
                lines.extend(policy::explain(denial, |path| shown(audit, path), str::to_owned));
                lines.extend(denial.acceptance.iter().cloned());
            }
            _ => {}
        }
        lines.iter().map(|line| visible(line).into_owned()).collect()
    }
}

/// `path` from the audit's root, with forward slashes, and safe to print.
pub(super) fn shown(audit: &Audit, path: &Path) -> String {
    let text = audit.relative(path).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    visible(&text).into_owned()
}

/// The drift that concerns the whole folder, and that stands for any of its files.
pub(super) fn folder_drift(locked: &LockedSkill) -> Option<&'static str> {
    match (locked.present, locked.provenance.enabled) {
        (false, _) => Some("the lock records it, but its folder is missing"),
        (true, false) => Some("the lock has it disabled, but its folder is there"),
        (true, true) => None,
    }
}

pub(super) fn alerts(audit: &Audit) -> Vec<Alert<'_>> {
    let unreadable = audit.unreadable.iter().map(|it| Alert {
        rule: Rule::Unreadable,
        path: it.path.clone(),
        line: None,
        message: explained(&it.error),
        judgement: None,
    });
    audit.skills.iter().flat_map(of_skill).chain(unreadable).collect()
}

fn of_skill(skill: &AuditedSkill) -> Vec<Alert<'_>> {
    let alert = |rule, path: &Path, text: &str| Alert {
        rule,
        path: path.to_owned(),
        line: None,
        message: visible(&format!("Skill `{}`: {text}", skill.name)).into_owned(),
        judgement: None,
    };
    let mut alerts = Vec::new();
    if let Some(locked) = &skill.locked {
        alerts.extend(
            locked.breach.iter().map(|it| alert(Rule::Policy, &locked.lock, &explained(it))),
        );
        alerts.extend(locked.edited.then(|| Alert {
            judgement: Some(&Judgement::Allowed),
            ..alert(Rule::Edited, &skill.location, EDITED)
        }));
        alerts.extend(folder_drift(locked).map(|text| alert(Rule::Drift, &locked.lock, text)));
        for difference in locked.drift.iter().filter(|_| folder_drift(locked).is_none()) {
            // A file that is gone cannot be pointed at.
            let path = match difference.kind {
                DifferenceKind::Missing => locked.lock.clone(),
                _ => skill.path.join(&difference.path),
            };
            alerts.push(alert(Rule::Drift, &path, &format!("{difference}, against the lock")));
        }
    }
    alerts.extend(skill.unmanaged.iter().map(|judgement| Alert {
        judgement: Some(judgement),
        ..alert(Rule::Unmanaged, &skill.location, UNMANAGED)
    }));
    alerts.extend(skill.findings.iter().map(|audited| {
        let finding = &audited.finding;
        let more = match finding.more {
            0 => String::new(),
            more => format!(", here and on {}", count(more, "more line")),
        };
        let text =
            format!("{} {}{more}: {}", finding.file, finding.kind.summary(), finding.evidence);
        Alert {
            line: finding.line,
            judgement: Some(&audited.judgement),
            ..alert(Rule::Finding(finding.kind), &audited.location, &text)
        }
    }));
    alerts
}

/// An error and its details, on one line.
pub(super) fn explained(error: &Error) -> String {
    let parts = [error.to_string()].into_iter().chain(error.details().iter().cloned());
    parts.collect::<Vec<_>>().join("; ")
}
