//! A skill's findings and reach, held to the rules of `deny`.

use std::collections::BTreeSet;
use std::path::Path;

use skillfetch_format::{
    Code, Diagnostic, Error, ErrorKind, Finding, Inspection, excerpt, first_few,
};

use super::deny::{Content, DeniedBy, Deny, DenyRules, Ruling, Subject};

/// An error names this many things, and counts the others.
const MAX_NAMED: usize = 10;
/// It spells out the acceptance of this many.
const MAX_ACCEPTANCES: usize = 3;
const EVIDENCE_LENGTH: usize = 200;

/// What was seen in the files that are about to be placed.
pub(crate) struct Observed {
    pub(crate) content: Content,
    pub(crate) inspection: Inspection,
    /// Whether they replace another version by a download. Only then is anything new.
    pub(crate) is_update: bool,
}

/// The things in one skill that the rules deny.
#[derive(Debug, Default)]
pub(crate) struct Denial {
    /// One line for each.
    lines: Vec<String>,
    /// The findings whose kind is denied.
    findings: Vec<Subject>,
    /// The rules that deny them.
    rules: Vec<DeniedBy>,
}

impl Observed {
    /// A note for each acceptance that applies, unless something is denied.
    pub(super) fn check(&self, rules: &DenyRules) -> Result<Vec<Diagnostic>, Denial> {
        let (mut notes, mut denial) = (Vec::new(), Denial::default());
        let note = |subject: &Subject, reason: &str| {
            Diagnostic::note(Code::AcceptedFinding, format!("{subject} is accepted: {reason}"))
        };
        let all_new = self.content.whole(Deny::NewFindings);
        let on_new = if self.is_update && self.inspection.has_new() {
            rules.judge(&all_new)
        } else {
            Ruling::Allowed
        };
        let denies_new = matches!(on_new, Ruling::Denied(_));
        match on_new {
            Ruling::Accepted { reason } => notes.push(note(&all_new, &reason)),
            Ruling::Denied(by) => denial.rules.push(by),
            Ruling::Allowed => {}
        }
        for finding in &self.inspection.findings {
            let subject = self.content.finding(finding);
            let is_denied_as_new = denies_new
                && self.inspection.is_new(finding)
                && matches!(rules.judge_as(&subject, Deny::NewFindings), Ruling::Denied(_));
            match rules.judge(&subject) {
                Ruling::Denied(by) => {
                    denial.rules.push(by);
                    denial.lines.push(describe(&subject, finding));
                    denial.findings.push(subject);
                }
                _ if is_denied_as_new => {
                    denial.lines.push(format!("new: {}", describe(&subject, finding)));
                }
                Ruling::Accepted { reason } => notes.push(note(&subject, &reason)),
                Ruling::Allowed => {}
            }
        }
        denial.lines.extend(self.inspection.new_reach().filter(|_| denies_new).map(|item| {
            format!("new: {} {} at {}:{}", item.kind.summary(), item.name, item.file, item.line)
        }));
        if denial.lines.is_empty() { Ok(notes) } else { Err(denial) }
    }
}

fn describe(subject: &Subject, finding: &Finding) -> String {
    format!("{subject}: {}", excerpt(&finding.evidence, EVIDENCE_LENGTH))
}

fn describe_rule(by: &DeniedBy) -> impl Iterator<Item = String> {
    let file = by.file.as_deref().unwrap_or(Path::new("--deny"));
    let outranked = by.outranked.as_deref().map(Path::display);
    let lines = [
        Some(format!("denied by {}", file.display())),
        outranked.map(|file| format!("the acceptance in {file} cannot lift that")),
        (!by.other_contents.is_empty())
            .then(|| "an earlier acceptance under this name is for other content".to_owned()),
    ];
    lines.into_iter().flatten()
}

impl Denial {
    pub(super) fn explain(self) -> Error {
        let Self { lines, findings, rules } = self;
        // An acceptance in the outermost of these files lifts all the rules.
        let accept_in = rules.iter().min_by_key(|by| by.depth).and_then(|by| by.accept_in.as_ref());
        let to_accept = format!(
            "if you have read the skill, give a reason for each [[accept]], and put it in {}",
            accept_in.map_or(Path::new("the configuration"), |file| file).display()
        );
        let (message, hint) = if findings.is_empty() {
            (
                "its update brings new findings or reach, and `new-findings` is denied",
                "review the update in a terminal; the configuration's rule lets a person take it, but --deny does not",
            )
        } else {
            ("it has a finding that is denied", to_accept.as_str())
        };
        let mut lines = first_few(lines, MAX_NAMED);
        let mut said = BTreeSet::new();
        lines.extend(rules.iter().flat_map(describe_rule).filter(|line| said.insert(line.clone())));
        lines.extend(findings.iter().take(MAX_ACCEPTANCES).flat_map(Subject::acceptance));
        let error = Error::new(ErrorKind::FindingDenied, message).with_hint(hint);
        lines.iter().fold(error, Error::with_detail)
    }
}
