//! What checked bytes prove, as opposed to what a lock or a listing claims.

use std::collections::BTreeSet;

use skillfetch_format::{
    Bundle, Error, ErrorKind, FilePath, Origin, Proof, Result, SigningKey, named_enum,
};

use crate::Record;
use crate::approval::ApprovalKind;
use crate::history::SkillHistory;

/// How far a skill's files are proven.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Evidence {
    verified: Verified,
    has_linked_files: bool,
    edit: Option<Uncovered>,
    /// Whether the user made or chose this edit of a skill that had passed the rules.
    pub(super) is_users_edit: bool,
    /// Whether a signature verified that covers too little to count.
    pub(super) has_partial_signature: bool,
    pub(super) origins: BTreeSet<Origin>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Verified {
    Nothing,
    Digest,
    Signed(SigningKey),
}

named_enum! {
    /// What a skill's proof does not cover.
    #[non_exhaustive]
    pub enum Uncovered {
        /// It covers every file.
        Nothing = "nothing",
        /// The user's own edit, which keeps the proof of the skill that it was made from.
        OwnEdit = "own-edit",
        /// Files that were downloaded on their own.
        Linked = "linked",
        /// An edit that came with the lock. Nothing is proven of such a skill.
        ForeignEdit = "foreign-edit",
    }
}

impl Evidence {
    /// A bundle exists only once its declared hash and signature have been checked.
    pub(crate) fn of_download(bundle: &Bundle) -> Self {
        let record = Record::of(bundle);
        let mut evidence = Self::of(&record, bundle.signing_key(), None);
        evidence.has_partial_signature = bundle.entry().signing_key().is_some();
        evidence.origins.insert(Origin::of(bundle.served_from()));
        evidence
    }

    /// Checks the claim of a stored `record` against `skill_md`, the bytes that have its locked
    /// hash, if this machine has them. A signature that is shown to be false is an error.
    pub(crate) fn of_stored(
        record: &Record,
        skill_md: Option<&[u8]>,
        history: &SkillHistory,
    ) -> Result<Self> {
        if record.is_edited() {
            let is_own = history.versions_of(record).any(|version| {
                version.approval.kind == Some(ApprovalKind::OwnEdit)
                    && has_same_claim(&version.record, record)
            });
            let edit = if is_own { Uncovered::OwnEdit } else { Uncovered::ForeignEdit };
            return Ok(Self::of(record, claimed_key(record), Some(edit)));
        }
        let is_covered =
            |path: &FilePath| *path == FilePath::skill_md() || record.file_urls.contains_key(path);
        let signed = record.claim.key.zip(record.claim.signature);
        match (signed.filter(|_| record.files.keys().all(is_covered)), skill_md) {
            _ if record.proof() != Proof::Signed => Ok(Self::of(record, None, None)),
            (Some(_), None) => Ok(Self::of(record, None, None)),
            (Some((key, signature)), Some(bytes)) if key.has_signed(bytes, &signature) => {
                Ok(Self::of(record, Some(key), None))
            }
            _ => Err(Error::new(
                ErrorKind::BadSignature,
                "the lock calls it signed, but holds no signature that verifies",
            )
            .with_hint("the lock was changed by hand; add the skill again")),
        }
    }

    /// That of a record whose signature is false.
    pub(crate) fn none(record: &Record) -> Self {
        Self { verified: Verified::Nothing, ..Self::of(record, None, None) }
    }

    /// That of the user's `edit`, if it is one of `start`, whose evidence this is. Editing turns no
    /// claim into proof, so the edit keeps this proof only if it claims just that.
    pub(crate) fn of_edit(&self, start: &Record, edit: &Record) -> Option<Self> {
        let builds_on_start = self.edit != Some(Uncovered::ForeignEdit)
            && start.publisher() == edit.publisher()
            && edit.files.keys().all(|path| start.files.contains_key(path));
        let keeps_proof = self.signing_key() == claimed_key(edit) && has_same_claim(start, edit);
        let kind = if keeps_proof { Uncovered::OwnEdit } else { Uncovered::ForeignEdit };
        builds_on_start
            .then(|| Self { is_users_edit: true, ..Self::of(edit, self.signing_key(), Some(kind)) })
    }

    /// `key` has been seen to sign the skill. That a hash was declared cannot be checked without
    /// the listing; the files are held to the hashes of `record` when they are read.
    fn of(record: &Record, key: Option<SigningKey>, edit: Option<Uncovered>) -> Self {
        let verified = match (key, record.proof()) {
            _ if edit == Some(Uncovered::ForeignEdit) => Verified::Nothing,
            (Some(key), _) => Verified::Signed(key),
            (None, Proof::Digest) => Verified::Digest,
            (None, _) => Verified::Nothing,
        };
        Self {
            verified,
            has_linked_files: !record.file_urls.is_empty(),
            edit,
            is_users_edit: edit == Some(Uncovered::OwnEdit),
            has_partial_signature: record.proof() == Proof::Signed,
            origins: record.urls().map(Origin::of).collect(),
        }
    }

    /// The strongest proof that held.
    pub fn proof(&self) -> Proof {
        match self.verified {
            Verified::Nothing => Proof::Undeclared,
            Verified::Digest => Proof::Digest,
            Verified::Signed(_) => Proof::Signed,
        }
    }

    /// The key whose signature verified.
    pub fn signing_key(&self) -> Option<SigningKey> {
        if let Verified::Signed(key) = self.verified { Some(key) } else { None }
    }

    /// What that proof does not cover; of several things, the one that matters most.
    pub fn uncovered(&self) -> Uncovered {
        let linked = self.has_linked_files.then_some(Uncovered::Linked);
        linked.max(self.edit).unwrap_or(Uncovered::Nothing)
    }

    pub(super) fn is_own_edit(&self) -> bool {
        self.edit == Some(Uncovered::OwnEdit)
    }

    pub(super) fn is_wholly_signed(&self) -> bool {
        self.proof() == Proof::Signed && self.uncovered() <= Uncovered::OwnEdit
    }
}

impl Record {
    /// Whether the skill claims a proof that does not extend to `path`.
    pub fn is_uncovered(&self, path: &FilePath) -> bool {
        self.proof() > Proof::Undeclared && self.file_urls.contains_key(path)
    }
}

/// A key beside a lesser proof has signed nothing.
pub(super) fn claimed_key(record: &Record) -> Option<SigningKey> {
    record.claim.key.filter(|_| record.proof() == Proof::Signed)
}

fn has_same_claim(first: &Record, second: &Record) -> bool {
    first.claim == second.claim && first.file_urls.keys().eq(second.file_urls.keys())
}

#[cfg(test)]
impl Evidence {
    /// Evidence from no bytes, for the table of the rules.
    pub(super) fn assumed(
        proof: Proof,
        key: SigningKey,
        is_linked: bool,
        edit: Option<Uncovered>,
        origin: &str,
    ) -> Self {
        Self {
            verified: match proof {
                Proof::Signed => Verified::Signed(key),
                Proof::Digest => Verified::Digest,
                _ => Verified::Nothing,
            },
            has_linked_files: is_linked,
            edit,
            is_users_edit: edit == Some(Uncovered::OwnEdit),
            has_partial_signature: false,
            origins: BTreeSet::from([origin.parse().unwrap()]),
        }
    }
}
