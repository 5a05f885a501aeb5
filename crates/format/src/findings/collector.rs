//! Gathering what the rules find, within caps that hide nothing new.

use std::collections::{BTreeMap, HashSet};

use super::{Finding, FindingKind, Inspection, Reach, ReachItem, ReachKind};
use crate::text::{excerpt, one_line};
use crate::{Digest, FilePath, visible};

/// Further findings of one kind in one file are only counted.
const MAX_PER_KIND: usize = 10;
/// Further names of one kind of reach are only counted.
const MAX_NAMES: usize = 100;
/// Room for any host, whose end tells its owner.
const NAME_LENGTH: usize = 256;
/// Enough to recognise the place, for what only hides something.
const CONTEXT_LENGTH: usize = 200;
/// What acts is shown whole, since its last word may be the one that matters.
pub(super) const ACTION_LENGTH: usize = 64 * 1024;
/// Once a skill's findings take this much, each further file lists only the first of each kind, cut
/// short. SKILL.md is exempt, so that no other file can crowd it out.
const EVIDENCE_BYTES: usize = 2 << 20;
/// What an earlier version had beyond this many items counts as new.
const MAX_KNOWN: usize = 100_000;

/// The fingerprints of all that an earlier version had, whether or not a review listed it.
pub(super) type Known = HashSet<Digest>;

/// What a pass over a skill's files is for.
pub(super) enum Purpose<'a> {
    /// Listing the findings, with no regard to reach.
    Findings,
    /// Listing findings and reach. What is not known is new.
    Inspect(&'a Known),
    /// Learning what an earlier version had. Nothing is listed.
    Learn(&'a mut Known),
}

/// New and known items are capped apart, so that no crowd of known ones hides a new one.
pub(super) struct Collector<'a> {
    purpose: Purpose<'a>,
    file: FilePath,
    /// Each with whether it is new.
    findings: Vec<(Finding, bool)>,
    /// For each kind in this file, new or known: how many are listed, and the index of the last.
    listed: BTreeMap<(FindingKind, bool), (usize, usize)>,
    /// What is left of [`EVIDENCE_BYTES`].
    room: usize,
    reach: Vec<(ReachItem, bool)>,
    /// The whole names of those items.
    names: BTreeMap<(ReachKind, bool), HashSet<String>>,
    unlisted_reach: usize,
}

impl<'a> Collector<'a> {
    pub(super) fn new(purpose: Purpose<'a>) -> Self {
        Self {
            purpose,
            file: FilePath::skill_md(),
            findings: Vec::new(),
            listed: BTreeMap::new(),
            room: usize::MAX,
            reach: Vec::new(),
            names: BTreeMap::new(),
            unlisted_reach: 0,
        }
    }

    /// SKILL.md must come first.
    pub(super) fn start_file(&mut self, file: &FilePath) {
        if *file != FilePath::skill_md() {
            self.room = self.room.min(EVIDENCE_BYTES);
        }
        self.file = file.clone();
        self.listed.clear();
    }

    pub(super) fn file(&self) -> &FilePath {
        &self.file
    }

    pub(super) fn wants_reach(&self) -> bool {
        !matches!(self.purpose, Purpose::Findings)
    }

    pub(super) fn add(&mut self, kind: FindingKind, line: Option<usize>, evidence: &str) {
        self.add_identified(kind, line, evidence, evidence.as_bytes());
    }

    /// Adds a finding that is a new one whenever `identity` changes, though its evidence may not.
    pub(super) fn add_identified(
        &mut self,
        kind: FindingKind,
        line: Option<usize>,
        evidence: &str,
        identity: &[u8],
    ) {
        let file = &self.file;
        // No line is part of it, since lines move.
        let fingerprint = || Digest::of(format!("{kind}\n{file}\n{}", Digest::of(identity)));
        let Some(is_new) = self.purpose.is_new(fingerprint) else { return };
        let most = if self.room == 0 { 1 } else { MAX_PER_KIND };
        let (count, last) = self.listed.entry((kind, is_new)).or_default();
        if *count >= most {
            self.findings[*last].0.more += 1;
            return;
        }
        (*count, *last) = (*count + 1, self.findings.len());
        let is_context = matches!(
            kind,
            FindingKind::BidiControls
                | FindingKind::ZeroWidth
                | FindingKind::TerminalEscapes
                | FindingKind::Executable
                | FindingKind::NameMismatch
                | FindingKind::Plugin
        );
        let evidence = if is_context {
            excerpt(evidence, CONTEXT_LENGTH).into_owned()
        } else {
            one_line(&excerpt(evidence, self.room.clamp(CONTEXT_LENGTH, ACTION_LENGTH)))
        };
        let evidence = visible(&evidence).into_owned();
        self.room = self.room.saturating_sub(size_of::<Finding>() + evidence.len());
        self.findings.push((Finding { kind, file: file.clone(), line, evidence, more: 0 }, is_new));
    }

    /// Notes that the skill reaches `name`. Only its first place is listed.
    pub(super) fn reach(&mut self, kind: ReachKind, name: &str, line: usize) {
        let is_listed =
            |is_new| self.names.get(&(kind, is_new)).is_some_and(|it| it.contains(name));
        if !self.wants_reach() || is_listed(true) || is_listed(false) {
            return;
        }
        let fingerprint = |kind: ReachKind| Digest::of(format!("{kind} {name}"));
        let Some(mut is_new) = self.purpose.is_new(|| fingerprint(kind)) else { return };
        // Linking a host is less than contacting it.
        if let (ReachKind::Link, Purpose::Inspect(known)) = (kind, &self.purpose) {
            is_new &= known.is_empty() || !known.contains(&fingerprint(ReachKind::Host));
        }
        let names = self.names.entry((kind, is_new)).or_default();
        if names.len() == MAX_NAMES {
            self.unlisted_reach += 1;
            return;
        }
        names.insert(name.to_owned());
        let name = visible(&excerpt(name, NAME_LENGTH)).into_owned();
        self.reach.push((ReachItem { kind, name, file: self.file.clone(), line }, is_new));
    }

    pub(super) fn finish(self) -> Inspection {
        let Self { mut findings, mut reach, names, unlisted_reach, .. } = self;
        let main = FilePath::skill_md();
        findings.sort_by(|(a, _), (b, _)| {
            (a.file != main, &a.file, a.line).cmp(&(b.file != main, &b.file, b.line))
        });
        reach.retain(|(item, is_new)| {
            let hosts = names.get(&(ReachKind::Host, *is_new));
            item.kind != ReachKind::Link || hosts.is_none_or(|hosts| !hosts.contains(&item.name))
        });
        let (known_findings, known_reach) = (known(&findings), known(&reach));
        Inspection {
            findings: findings.into_iter().map(|(finding, _)| finding).collect(),
            reach: Reach::of(reach.into_iter().map(|(item, _)| item), unlisted_reach),
            known_findings,
            known_reach,
        }
    }
}

impl Purpose<'_> {
    /// Whether the item with this fingerprint is new, unless it is only to be learned.
    fn is_new(&mut self, fingerprint: impl FnOnce() -> Digest) -> Option<bool> {
        match self {
            Self::Findings => Some(true),
            Self::Inspect(known) => Some(known.is_empty() || !known.contains(&fingerprint())),
            Self::Learn(known) => {
                if known.len() < MAX_KNOWN {
                    known.insert(fingerprint());
                }
                None
            }
        }
    }
}

/// The items that are not new. Two may look alike once they are cut short, and then the new one counts.
fn known<T: Clone + Eq + std::hash::Hash>(items: &[(T, bool)]) -> HashSet<T> {
    let with = |wanted: bool| items.iter().filter(move |(_, is_new)| *is_new == wanted);
    let mut known: HashSet<T> = with(false).map(|(item, _)| item.clone()).collect();
    for (item, _) in with(true) {
        known.remove(item);
    }
    known
}
