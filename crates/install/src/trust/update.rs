//! How the proof that a source offers compares with that in the lock.

use std::fmt;

use serde::Serialize;
use skillfetch_format::{FilePath, Proof, SigningKey};

use super::decide::Verdict;
use super::evidence::claimed_key;
use super::known::approved_with;
use super::policy::Policy;
use crate::Record;
use crate::history::SkillHistory;

/// A way in which an update is less proven than what it replaces. It displays as a sentence.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Weakening {
    /// The proof is of a lesser kind.
    #[non_exhaustive]
    ProofFalls {
        /// That of the locked skill.
        from: Proof,
        /// That of its successor.
        to: Proof,
    },
    /// It has [uncovered](Record::is_uncovered) files that the locked skill lacks.
    #[non_exhaustive]
    GainsUncoveredFiles {
        /// Those files.
        files: Vec<FilePath>,
    },
    /// It is signed with another key.
    #[non_exhaustive]
    KeyReplaced {
        /// The known key, or else that of the locked skill.
        from: SigningKey,
        /// That of its successor.
        to: SigningKey,
    },
}

impl fmt::Display for Weakening {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::ProofFalls { from, to } => write!(f, "the proof falls from {from} to {to}"),
            Self::KeyReplaced { from, to } => write!(f, "the key {to} replaces {from}"),
            Self::GainsUncoveredFiles { .. } => {
                f.write_str("it gains files that its proof does not cover")
            }
        }
    }
}

/// How `after` is less proven than `before`, given its `verdict`.
pub(crate) fn weakenings(
    before: Option<&Record>,
    after: &Record,
    verdict: &Verdict,
) -> Vec<Weakening> {
    let mut all = Vec::new();
    if let Some(before) = before {
        let (from, to) = (before.proof(), after.proof());
        all.extend((to < from).then_some(Weakening::ProofFalls { from, to }));
        let is_gained = |path: &&FilePath| {
            after.is_uncovered(path)
                && !(before.has_uncovered_links() && before.file_urls.contains_key(*path))
        };
        let files: Vec<FilePath> = after.file_urls.keys().filter(is_gained).cloned().collect();
        all.extend((!files.is_empty()).then_some(Weakening::GainsUncoveredFiles { files }));
    }
    let keys = verdict.replaced_key().or(before.and_then(claimed_key)).zip(claimed_key(after));
    let replaced =
        keys.filter(|(from, to)| from != to && !verdict.evidence().is_signed_with(Some(*from)));
    all.extend(replaced.map(|(from, to)| Weakening::KeyReplaced { from, to }));
    all
}

impl Record {
    /// Whether a source that gives `proof` gives less than this record claims.
    #[doc(hidden)]
    pub fn claims_more_than(&self, proof: Proof) -> bool {
        self.proof() > proof
    }
}

/// Whether `locked` need not give way to `offered`: the same download, with no more proof. Approving
/// `offered` must not approve a signature that its review does not show, unless the user has already.
pub(crate) fn may_keep_claim(locked: &Record, offered: &Record, history: &SkillHistory) -> bool {
    let key = claimed_key(locked);
    let is_approved = key.is_none() || approved_with(history, locked).contains(&key);
    let claims_more = locked.is_same_download(offered) && locked.claims_more_than(offered.proof());
    locked.is_same_version(offered) || claims_more && is_approved
}

/// What an update makes of the proof that a source gives for the locked files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProofChange {
    /// There is nothing to do.
    Same,
    /// The source gives less. The lock stays as it is.
    Less,
    /// The same files are to be judged anew: for more proof, for a key that a teammate has locked
    /// and this user has not pinned, or because the lock's claim is false.
    NeedsVerdict,
    /// Another key signs them, which counts as a new version.
    OtherKey,
}

/// A locked skill's claim, beside what this user has pinned and approved.
#[derive(Clone, Copy, Debug)]
pub struct Standing {
    proof: Proof,
    key: Option<SigningKey>,
    pinned_key: Option<SigningKey>,
    is_approved: bool,
    is_false: bool,
    /// The key that the skill's own signature has. Whoever gives the same files gives that too.
    whole_key: Option<SigningKey>,
}

impl Standing {
    pub(crate) fn of(
        record: &Record,
        pinned_key: Option<SigningKey>,
        history: &SkillHistory,
        is_false: bool,
        whole_key: Option<SigningKey>,
    ) -> Self {
        let key = claimed_key(record);
        let is_approved =
            approved_with(history, record).contains(&key.filter(|_| !record.is_edited()));
        Self { proof: record.proof(), key, pinned_key, is_approved, is_false, whole_key }
    }

    /// Compares it with the `proof` and the `key` that the source gives for the same files.
    pub fn compare(self, proof: Proof, key: Option<SigningKey>, policy: &Policy) -> ProofChange {
        let (proof, key) = self.whole_key.map_or((proof, key), |key| (Proof::Signed, Some(key)));
        let differs =
            |known: Option<SigningKey>| key.zip(known).is_some_and(|(key, known)| key != known);
        // One publisher may sign with two keys, and its approved skills must not fail by turns.
        let is_key_open =
            !self.is_approved || key.is_some_and(|key| policy.accepted_keys.contains(&key));
        match () {
            () if differs(self.key) => ProofChange::OtherKey,
            () if self.is_false
                || proof > self.proof
                || is_key_open && differs(self.pinned_key) =>
            {
                ProofChange::NeedsVerdict
            }
            () if proof < self.proof => ProofChange::Less,
            () => ProofChange::Same,
        }
    }

    /// Whether the locked files have a signature that holds now, and that the lock does not claim.
    pub fn has_unclaimed_signature(self) -> bool {
        self.whole_key.is_some() && self.whole_key != self.key
    }

    /// The lock's key, if the user has pinned another.
    pub fn unpinned_key(self) -> Option<SigningKey> {
        self.key.filter(|key| self.pinned_key.is_some_and(|pinned| pinned != *key))
    }
}
