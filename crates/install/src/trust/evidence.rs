//! What checked bytes prove, as opposed to what a lock or a listing claims.

use std::collections::BTreeSet;

use skillfetch_format::{
    Bundle, Code, Diagnostic, Digest, Error, ErrorKind, FilePath, Origin, Proof, Result,
    SigningKey, SkillName, named_enum,
};
use skillfetch_oms::Signers;

use super::whole::{self, Shortfall, WholeSignature, WholeSigner};
use crate::approval::ApprovalKind;
use crate::history::SkillHistory;
use crate::{Difference, Record, VersionKind};

/// How far a skill's files are proven.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Evidence {
    proof: Proof,
    key: Option<SigningKey>,
    has_linked_files: bool,
    edit: Option<Uncovered>,
    /// Whether the user made or chose this edit of a skill that had passed the rules.
    pub(super) is_users_edit: bool,
    /// Why a signature that it has does not count.
    pub(super) shortfall: Option<Shortfall>,
    /// Who signed it, if that was with the skill's own `skill.oms.sig`.
    pub(super) whole: Option<Box<WholeSigner>>,
    pub(super) origins: BTreeSet<Origin>,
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
        /// An edit that came with the lock, or files that are no edit of the skill. Nothing is proven of such a skill.
        ForeignEdit = "foreign-edit",
    }
}

impl Evidence {
    /// A bundle exists only once its declared hash and signature have been checked.
    pub(crate) fn of_download(bundle: &Bundle, signature: &WholeSignature) -> Self {
        let record = signature.claimed_by(Record::of(bundle));
        let mut evidence = Self::of(&record, record.claim.key);
        let of_index = bundle.entry().signing_key().map(|_| Shortfall::OnlySkillMd);
        evidence.shortfall = signature.shortfall().or(of_index);
        evidence.whole = signature.signer();
        evidence.origins.insert(Origin::of(bundle.served_from()));
        evidence
    }

    /// Checks the claim of a stored `record` against `proving`, the bytes that have the locked hash
    /// of its [proving file](Record::proving_file), if this machine has them. A signature that is
    /// shown to be false is an error.
    pub(crate) fn of_stored(
        record: &Record,
        proving: Option<&[u8]>,
        signers: Signers<'_>,
        history: &SkillHistory,
    ) -> Result<Self> {
        if record.is_edited() {
            let is_own = history.versions_of(record).any(|own| {
                (own.kind, own.approval.kind) == (VersionKind::Edited, Some(ApprovalKind::OwnEdit))
                    && has_same_claim(&own.record, record)
            });
            return Ok(Self::of_edit(record, is_own));
        }
        let is_false = || {
            let message = "the lock calls it signed, but holds no signature that verifies";
            let error = Error::new(ErrorKind::BadSignature, message);
            error.with_hint("the lock was changed by hand; add the skill again")
        };
        if let Some(claim) = &record.claim.whole {
            let Some(bytes) = proving else {
                return record.proving_file().map(|_| Self::of(record, None)).ok_or_else(is_false);
            };
            let signer = whole::confirm_claim(record, (bytes, claim), signers)
                .map_err(|fault| is_false().with_detail(fault))?;
            let evidence = Self::of(record, Some(signer.signer.id()));
            return Ok(Self { whole: Some(signer), ..evidence });
        }
        let mut others = record.files.keys().filter(|path| !record.file_urls.contains_key(*path));
        let is_lone = others.all(|path| *path == FilePath::skill_md());
        let signed = record.claim.key.zip(record.claim.signature);
        let holds =
            signed.is_some_and(|(key, by)| proving.is_none_or(|md| key.has_signed(md, &by)));
        if record.proof() == Proof::Signed && !(is_lone && holds) {
            return Err(is_false());
        }
        Ok(Self::of(record, proving.and(claimed_key(record))))
    }

    /// That of the user's `edit`, if it builds on `start`, whose evidence this is. Editing turns no
    /// claim into proof, so it keeps this proof only if it claims just that. A folder of the user's
    /// that `start` has `Replaced` keeps none.
    pub(crate) fn after_edit(
        &self,
        start: &Record,
        edit: &Record,
        kind: VersionKind,
    ) -> Option<Self> {
        let builds_on_start = start.published_digest() == edit.published_digest()
            && start.publisher() == edit.publisher()
            && edit.files.keys().all(|path| start.files.contains_key(path));
        let has_same_proof = self.edit != Some(Uncovered::ForeignEdit)
            && self.is_signed_with(claimed_key(edit))
            && has_same_claim(start, edit);
        let evidence = Self::of_edit(edit, has_same_proof && kind == VersionKind::Edited);
        builds_on_start.then_some(Self {
            is_users_edit: true,
            whole: self.whole.clone().filter(|_| evidence.key.is_some()),
            ..evidence
        })
    }

    /// That of a folder that the user takes over as their edit. Nothing shows that it started as
    /// the source's skill, so it has none of that skill's proof.
    pub(crate) fn of_imported_edit(record: &Record) -> Self {
        Self { edit: Some(Uncovered::OwnEdit), ..Self::none(record) }
    }

    /// This evidence of a record, for folders that came with the project and have these `changes` from it.
    pub(crate) fn despite(self, changes: Vec<Difference>) -> Self {
        if changes.is_empty() {
            return self;
        }
        let (edit, shortfall) = (Some(Uncovered::ForeignEdit), Some(Shortfall::Changed(changes)));
        Self { proof: Proof::Undeclared, key: None, whole: None, edit, shortfall, ..self }
    }

    /// This evidence of a record, for folders that the user has changed by hand.
    pub(crate) fn with_own_changes(self) -> Self {
        Self { edit: self.edit.or(Some(Uncovered::OwnEdit)), ..self }
    }

    /// A warning if the folders are not what was signed.
    pub(crate) fn warning_on_changes(&self, name: &SkillName) -> Option<Diagnostic> {
        let changed = self.shortfall.as_ref().filter(|it| matches!(it, Shortfall::Changed(_)))?;
        Some(Diagnostic::warning(Code::PartialSignature, format!("`{name}`: {changed}")))
    }

    /// Whether `key` stands behind the signature that verified or, for `None`, there is none.
    pub(crate) fn is_signed_with(&self, key: Option<SigningKey>) -> bool {
        self.key == key
            || key
                .zip(self.whole.as_ref())
                .is_some_and(|(key, whole)| whole.vouchers.contains(&key))
    }

    fn of_edit(record: &Record, is_own: bool) -> Self {
        let edit = if is_own { Uncovered::OwnEdit } else { Uncovered::ForeignEdit };
        let evidence =
            if is_own { Self::of(record, claimed_key(record)) } else { Self::none(record) };
        Self { edit: Some(edit), is_users_edit: is_own, ..evidence }
    }

    /// That of a record of which nothing is proven.
    pub(crate) fn none(record: &Record) -> Self {
        Self { proof: Proof::Undeclared, ..Self::of(record, None) }
    }

    /// `key` has been seen to sign the skill. That a hash was declared cannot be checked without
    /// the listing; the files are held to the hashes of `record` when they are read.
    fn of(record: &Record, key: Option<SigningKey>) -> Self {
        let is_unverified = record.proof() == Proof::Signed && key.is_none();
        Self {
            proof: if is_unverified { Proof::Undeclared } else { record.proof() },
            key,
            has_linked_files: record.has_uncovered_links(),
            edit: None,
            is_users_edit: false,
            shortfall: match (record.proof(), &record.claim.whole) {
                (_, Some(_)) => Some(Shortfall::Edited),
                _ if record.files.contains_key(&FilePath::whole_signature()) => {
                    Some(Shortfall::Unclaimed)
                }
                (proof, None) => (proof == Proof::Signed).then_some(Shortfall::OnlySkillMd),
            },
            whole: None,
            origins: record.urls().map(Origin::of).collect(),
        }
    }

    /// The strongest proof that held.
    pub fn proof(&self) -> Proof {
        self.proof
    }

    /// The key whose signature verified.
    pub fn signing_key(&self) -> Option<SigningKey> {
        self.key
    }

    /// Who signed the skill, if it was with a signature over all its files.
    pub fn whole_signer(&self) -> Option<&WholeSigner> {
        self.whole.as_deref()
    }

    /// The files that a signature leaves out, which is why it does not count.
    #[doc(hidden)]
    pub fn unsigned_files(&self) -> &[FilePath] {
        match &self.shortfall {
            Some(Shortfall::Files(files)) => files,
            _ => &[],
        }
    }

    /// What that proof does not cover; of several things, the one that matters most.
    pub fn uncovered(&self) -> Uncovered {
        let linked = self.has_linked_files.then_some(Uncovered::Linked);
        linked.max(self.edit).unwrap_or(Uncovered::Nothing)
    }

    /// Whether `record`, whose evidence this is, claims a signature that there were no bytes to check.
    pub(crate) fn is_unchecked(&self, record: &Record) -> bool {
        record.proof() == Proof::Signed && self.proof == Proof::Undeclared && self.edit.is_none()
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
        self.proof() > Proof::Undeclared
            && self.has_uncovered_links()
            && self.file_urls.contains_key(path)
    }

    /// Whether it says that the skill's own `skill.oms.sig` proves it.
    #[doc(hidden)]
    pub fn claims_whole_signature(&self) -> bool {
        self.claim.whole.is_some()
    }

    pub(crate) fn has_uncovered_links(&self) -> bool {
        !self.file_urls.is_empty() && self.claim.whole.is_none()
    }

    /// The file whose bytes it takes to check the signature that it claims.
    pub(crate) fn proving_file(&self) -> Option<(&FilePath, Digest)> {
        let is_whole = self.claim.whole.is_some();
        let path = if is_whole { FilePath::whole_signature() } else { FilePath::skill_md() };
        let (path, digest) = self.files.get_key_value(&path)?;
        (self.proof() == Proof::Signed).then_some((path, *digest))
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
            proof,
            key: Some(key).filter(|_| proof == Proof::Signed),
            has_linked_files: is_linked,
            edit,
            is_users_edit: edit == Some(Uncovered::OwnEdit),
            shortfall: None,
            whole: None,
            origins: BTreeSet::from([origin.parse().unwrap()]),
        }
    }
}
