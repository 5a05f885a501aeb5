//! What the user refuses in a skill's content, and the findings that they have accepted.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use skillfetch_format::{
    Digest, Error, ErrorKind, FilePath, Finding, FindingKind, Result, serde_as_string,
};

/// Something that `--deny`, or `deny` in the configuration, refuses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Deny {
    /// Every finding of this kind.
    Finding(FindingKind),
    /// Any finding or reach that an update brings.
    NewFindings,
    /// A skill that no lock records. Only an audit meets one.
    Unmanaged,
}

impl fmt::Display for Deny {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Finding(kind) => kind.as_str(),
            Self::NewFindings => "new-findings",
            Self::Unmanaged => "unmanaged",
        })
    }
}

impl FromStr for Deny {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (new, unmanaged) = (Self::NewFindings, Self::Unmanaged);
        let is_named = |deny: &Self| text.trim().eq_ignore_ascii_case(&deny.to_string());
        [new, unmanaged].into_iter().find(is_named).map_or_else(
            || {
                text.parse().map(Self::Finding).map_err(|kinds| {
                    Error::new(ErrorKind::Usage, format!("{kinds}, {new}, {unmanaged}"))
                })
            },
            Ok,
        )
    }
}

serde_as_string!(Deny);

/// A skill's name and files, which an acceptance is bound to.
#[derive(Clone, Debug)]
pub struct Content {
    skill: String,
    digest: Digest,
}

impl Content {
    /// `skill` is the name of the folder, and `files` are in any order.
    pub fn new<'a>(skill: &str, files: impl IntoIterator<Item = (&'a FilePath, Digest)>) -> Self {
        let files: BTreeMap<&FilePath, Digest> = files.into_iter().collect();
        let lines = files.iter().map(|(path, digest)| format!("{digest}  {path}\n"));
        Self { skill: skill.to_owned(), digest: Digest::of(lines.collect::<Vec<_>>().concat()) }
    }

    /// Identifies its files.
    pub fn digest(&self) -> Digest {
        self.digest
    }

    /// One of its findings.
    pub fn finding(&self, finding: &Finding) -> Subject {
        let line = finding.line.map(|line| format!(":{line}")).unwrap_or_default();
        let at = Some(format!("{}{line}", finding.file));
        Subject { at, ..self.whole(Deny::Finding(finding.kind)) }
    }

    /// A fact about all of it.
    pub fn whole(&self, kind: Deny) -> Subject {
        Subject { skill: self.skill.clone(), kind, at: None, content: self.digest }
    }
}

/// One thing in one content, which may be denied or accepted.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Subject {
    skill: String,
    kind: Deny,
    /// The file and the line of a finding.
    at: Option<String>,
    content: Digest,
}

impl Subject {
    /// The lines of the configuration that accept it, once they are given a reason.
    pub fn acceptance(&self) -> Vec<String> {
        // JSON's strings are TOML's too, and stay on one line.
        let line = |key: &str, text: &str| format!("{key} = {}", serde_json::json!(text));
        let lines = [
            Some("[[accept]]".to_owned()),
            Some(line("skill", &self.skill)),
            Some(line("kind", &self.kind.to_string())),
            self.at.as_ref().map(|at| line("at", at)),
            Some(line("content", &self.content.to_string())),
            Some(line("reason", "")),
        ];
        lines.into_iter().flatten().collect()
    }
}

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}`", self.kind)?;
        self.at.iter().try_for_each(|at| write!(f, " at {at}"))
    }
}

/// One `[[accept]]` of a configuration.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "AcceptanceWire")]
pub struct Acceptance {
    subject: Subject,
    reason: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct AcceptanceWire {
    skill: String,
    kind: Deny,
    at: Option<String>,
    content: Digest,
    reason: String,
}

impl TryFrom<AcceptanceWire> for Acceptance {
    type Error = String;

    fn try_from(wire: AcceptanceWire) -> Result<Self, String> {
        let AcceptanceWire { skill, kind, at, content, reason } = wire;
        let fault = match (kind, &at) {
            _ if reason.trim().is_empty() => "needs a `reason`",
            (Deny::Finding(_), None) => "needs `at`, the finding's file and line",
            (Deny::NewFindings | Deny::Unmanaged, Some(_)) => {
                "is of the whole skill, so has no `at`"
            }
            _ => return Ok(Self { subject: Subject { skill, kind, at, content }, reason }),
        };
        Err(format!("the [[accept]] of `{kind}` in `{skill}` {fault}"))
    }
}

/// What the rules say of a [`Subject`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ruling {
    /// No rule names it.
    Allowed,
    /// Someone has accepted it.
    Accepted {
        /// Why, in their words.
        reason: String,
    },
    /// A rule refuses it.
    Denied {
        /// Whether its like was accepted for other content of the skill.
        has_lapsed: bool,
    },
}

/// The `deny` and `[[accept]]` of each configuration file, from the user's inwards, and then the
/// flags. The first that names a subject decides, so no file lifts a rule of one further out.
#[derive(Clone, Debug, Default)]
pub struct DenyRules(Vec<Layer>);

#[derive(Clone, Debug)]
struct Layer {
    denied: BTreeSet<Deny>,
    reasons: BTreeMap<Subject, String>,
}

impl DenyRules {
    /// Adds rules further in than all that it has.
    pub fn add(
        &mut self,
        denied: impl IntoIterator<Item = Deny>,
        accepted: impl IntoIterator<Item = Acceptance>,
    ) {
        let reasons = accepted.into_iter().map(|one| (one.subject, one.reason));
        self.0.push(Layer { denied: denied.into_iter().collect(), reasons: reasons.collect() });
    }

    /// Whether they deny nothing.
    pub fn is_empty(&self) -> bool {
        self.denied().next().is_none()
    }

    pub(crate) fn denies_findings(&self) -> bool {
        self.denied().any(|deny| matches!(deny, Deny::Finding(_)))
    }

    fn denied(&self) -> impl Iterator<Item = &Deny> {
        self.0.iter().flat_map(|layer| &layer.denied)
    }

    /// Says whether `subject` is denied or accepted.
    pub fn judge(&self, subject: &Subject) -> Ruling {
        self.judge_as(subject, subject.kind)
    }

    /// The same under the rule `kind`.
    pub(super) fn judge_as(&self, subject: &Subject, kind: Deny) -> Ruling {
        for layer in &self.0 {
            if let Some(reason) = layer.reasons.get(subject) {
                return Ruling::Accepted { reason: reason.clone() };
            }
            if layer.denied.contains(&kind) {
                return Ruling::Denied { has_lapsed: self.has_lapsed(subject) };
            }
        }
        Ruling::Allowed
    }

    fn has_lapsed(&self, subject: &Subject) -> bool {
        let accepted = self.0.iter().flat_map(|layer| layer.reasons.keys());
        accepted
            .filter(|other| other.skill == subject.skill && other.kind == subject.kind)
            .any(|other| other.content != subject.content)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const HOOKS: Deny = Deny::Finding(FindingKind::Hooks);

    fn subject(skill: &str, at: &str, content: &str) -> Subject {
        let (skill, at) = (skill.to_owned(), Some(at.to_owned()));
        Subject { skill, kind: HOOKS, at, content: Digest::of(content) }
    }

    /// Each word is a layer, from the outermost: `d` denies, `a` accepts `accepted`.
    fn ruling(layers: &str, accepted: &Subject) -> Ruling {
        let mut rules = DenyRules::default();
        for layer in layers.split(' ') {
            let acceptance = Acceptance { subject: accepted.clone(), reason: "read".to_owned() };
            rules.add(
                layer.contains('d').then_some(HOOKS),
                layer.contains('a').then_some(acceptance),
            );
        }
        rules.judge(&subject("x", "SKILL.md:4", "one"))
    }

    #[test]
    fn an_acceptance_lifts_no_rule_of_a_file_further_out() {
        let (accepted, denied) =
            (Ruling::Accepted { reason: "read".to_owned() }, Ruling::Denied { has_lapsed: false });
        for (layers, expected) in [
            ("- -", &Ruling::Allowed),
            ("- a", &accepted),
            ("da -", &accepted),
            ("a d", &accepted),
            ("- a d", &accepted),
            ("- d", &denied),
            ("d a", &denied),
            ("d da", &denied),
        ] {
            assert_eq!(ruling(layers, &subject("x", "SKILL.md:4", "one")), *expected, "{layers}");
        }
    }

    #[test]
    fn an_acceptance_is_of_one_finding_in_one_content() {
        for (accepted, has_lapsed) in [
            (subject("y", "SKILL.md:4", "one"), false),
            (subject("w", "SKILL.md:4", "two"), false),
            (subject("x", "SKILL.md:5", "one"), false),
            (subject("x", "SKILL.md:4", "two"), true),
            (subject("x", "SKILL.md:3", "two"), true),
        ] {
            assert_eq!(ruling("da", &accepted), Ruling::Denied { has_lapsed }, "{accepted:?}");
        }
    }
}
