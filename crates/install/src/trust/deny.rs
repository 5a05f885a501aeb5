//! What the user refuses in a skill's content, and the findings that they have accepted.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::{Path, PathBuf};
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
    /// The files that `digest` leaves out.
    litter: BTreeMap<FilePath, Digest>,
}

impl Content {
    /// `skill` is the name of the folder, and `files` are in any order.
    pub fn new<'a>(skill: &str, files: impl IntoIterator<Item = (&'a FilePath, Digest)>) -> Self {
        let files: BTreeMap<&FilePath, Digest> = files.into_iter().collect();
        let lines = files.iter().map(|(path, digest)| format!("{digest}  {path}\n"));
        let digest = Digest::of(lines.collect::<Vec<_>>().concat());
        Self { skill: skill.to_owned(), digest, litter: BTreeMap::new() }
    }

    /// Adds files that count only for the findings in them, such as a `.DS_Store`.
    pub fn with_litter(self, litter: BTreeMap<FilePath, Digest>) -> Self {
        Self { litter, ..self }
    }

    /// Identifies its files.
    pub fn digest(&self) -> Digest {
        self.digest
    }

    /// One of its findings.
    pub fn finding(&self, finding: &Finding) -> Subject {
        let at = Some(finding.place());
        let litter = self.litter.get(&finding.file);
        let content = litter.map_or(self.digest, |it| Digest::of(format!("{}{it}", self.digest)));
        Subject { at, content, ..self.whole(Deny::Finding(finding.kind)) }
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
    /// The name of the skill's folder.
    pub fn skill(&self) -> &str {
        &self.skill
    }

    /// The rule that would deny it.
    pub fn kind(&self) -> Deny {
        self.kind
    }

    /// The hash that its acceptance is bound to.
    pub fn content(&self) -> Digest {
        self.content
    }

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
    Denied(DeniedBy),
}

/// The rule that refuses a [`Subject`], and how the acceptances stand to it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DeniedBy {
    /// The configuration that has the rule, or `None` for the flag.
    pub file: Option<PathBuf>,
    /// The configuration in which an acceptance would lift the rule.
    pub accept_in: Option<PathBuf>,
    /// A configuration that accepts the subject, but may not lift the rule.
    pub outranked: Option<PathBuf>,
    /// The other contents for which its like was accepted under the skill's name.
    pub other_contents: BTreeSet<Digest>,
    /// How many layers lie further out.
    pub(super) depth: usize,
}

/// The `deny` and `[[accept]]` of each configuration file, from the user's inwards, and then the
/// flags. The first that names a subject decides, so no file lifts a rule of one further out.
#[derive(Clone, Debug, Default)]
pub struct DenyRules(Vec<Layer>);

#[derive(Clone, Debug)]
struct Layer {
    /// The flags have none.
    file: Option<PathBuf>,
    may_accept: bool,
    denied: BTreeSet<Deny>,
    /// By the skill's name.
    reasons: BTreeMap<String, BTreeMap<Subject, String>>,
}

impl Layer {
    fn reason(&self, subject: &Subject) -> Option<&String> {
        self.reasons.get(&subject.skill)?.get(subject)
    }
}

impl DenyRules {
    /// Adds the rules of `file`, or of the flags, further in than all that it has. Unless it
    /// `may_accept`, its acceptances lift nothing.
    pub fn add(
        &mut self,
        file: Option<PathBuf>,
        may_accept: bool,
        denied: impl IntoIterator<Item = Deny>,
        accepted: impl IntoIterator<Item = Acceptance>,
    ) {
        let mut reasons: BTreeMap<String, BTreeMap<Subject, String>> = BTreeMap::new();
        for Acceptance { subject, reason } in accepted {
            reasons.entry(subject.skill.clone()).or_default().insert(subject, reason);
        }
        self.0.push(Layer { file, may_accept, denied: denied.into_iter().collect(), reasons });
    }

    /// What each configuration denies, and with `None` what the flags do.
    pub fn by_file(&self) -> impl Iterator<Item = (Option<&Path>, &BTreeSet<Deny>)> {
        self.0.iter().map(|layer| (layer.file.as_deref(), &layer.denied))
    }

    /// All that is accepted, each with its configuration.
    pub fn accepted(&self) -> impl Iterator<Item = (&Path, &Subject)> {
        self.0.iter().flat_map(|layer| {
            let subjects = layer.reasons.values().flat_map(BTreeMap::keys);
            subjects.filter_map(|subject| Some((layer.file.as_deref()?, subject)))
        })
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
        for (depth, layer) in self.0.iter().enumerate() {
            if let Some(reason) = layer.reason(subject).filter(|_| layer.may_accept) {
                return Ruling::Accepted { reason: reason.clone() };
            }
            if layer.denied.contains(&kind) {
                return Ruling::Denied(self.denied_by(depth, subject));
            }
        }
        Ruling::Allowed
    }

    fn denied_by(&self, depth: usize, subject: &Subject) -> DeniedBy {
        let may_lift = || self.0[..=depth].iter().filter(|layer| layer.may_accept);
        let alike = may_lift().filter_map(|layer| layer.reasons.get(&subject.skill));
        let others = (alike.flat_map(BTreeMap::keys))
            .filter(|other| other.kind == subject.kind && other.content != subject.content);
        let outranked = self.0.iter().find(|layer| layer.reason(subject).is_some());
        DeniedBy {
            file: self.0[depth].file.clone(),
            accept_in: may_lift().rev().find_map(|layer| layer.file.clone()),
            outranked: outranked.and_then(|layer| layer.file.clone()),
            other_contents: others.map(|other| other.content).collect(),
            depth,
        }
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

    /// Each word is a file, numbered from the outermost: `d` denies, `a` accepts `accepted`, and
    /// one with `!` may not accept. With `f` it is the flag.
    fn ruling(layers: &str, accepted: &Subject) -> String {
        let mut rules = DenyRules::default();
        for (number, layer) in layers.split(' ').enumerate() {
            let acceptance = Acceptance { subject: accepted.clone(), reason: "read".to_owned() };
            rules.add(
                (!layer.contains('f')).then(|| number.to_string().into()),
                !layer.contains('!'),
                layer.contains('d').then_some(HOOKS),
                layer.contains('a').then_some(acceptance),
            );
        }
        let name = |file: Option<PathBuf>| file.map_or("-".into(), |it| it.display().to_string());
        match rules.judge(&subject("x", "SKILL.md:4", "one")) {
            Ruling::Allowed => "allowed".to_owned(),
            Ruling::Accepted { reason } => reason,
            Ruling::Denied(by) if !by.other_contents.is_empty() => "lapsed".to_owned(),
            Ruling::Denied(by) => {
                let [file, accept_in, outranked] = [by.file, by.accept_in, by.outranked].map(name);
                format!("by {file}, accept in {accept_in}, not {outranked}")
            }
        }
    }

    #[test]
    fn an_acceptance_lifts_no_rule_of_a_file_further_out() {
        for (layers, expected) in [
            ("- -", "allowed"),
            ("- a", "read"),
            ("da -", "read"),
            ("a d", "read"),
            ("- a d", "read"),
            ("- d", "by 1, accept in 1, not -"),
            ("d a", "by 0, accept in 0, not 1"),
            ("d da", "by 0, accept in 0, not 1"),
            ("- da!", "by 1, accept in 0, not 1"),
            ("- - df", "by -, accept in 1, not -"),
        ] {
            assert_eq!(ruling(layers, &subject("x", "SKILL.md:4", "one")), expected, "{layers}");
        }
    }

    #[test]
    fn an_acceptance_is_of_one_finding_in_one_content() {
        let denied = "by 0, accept in 0, not -";
        for (accepted, expected) in [
            (subject("y", "SKILL.md:4", "one"), denied),
            (subject("w", "SKILL.md:4", "two"), denied),
            (subject("x", "SKILL.md:5", "one"), denied),
            (subject("x", "SKILL.md:4", "two"), "lapsed"),
            (subject("x", "SKILL.md:3", "two"), "lapsed"),
        ] {
            assert_eq!(ruling("da", &accepted), expected, "{accepted:?}");
        }
    }
}
