//! Where a skill is from, and how far it is proven.

use serde::Serialize;
use skillfetch_format::{Digest, Origin, Proof, Publisher, Revision, SigningKey, Subtree, Url};
use skillfetch_install::{Evidence, Installed, Record, Uncovered, WholeSigner};

/// Where a skill is from, and how far it is proven. The proof is what was checked, and a lock's
/// claim only where there is no file to check.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
#[expect(clippy::struct_excessive_bools, reason = "each is a fact of its own")]
pub struct Provenance {
    /// Who answers for it.
    pub publisher: Publisher,
    /// The publisher's origin.
    pub origin: Origin,
    /// Where the user went for it.
    pub source: Url,
    /// The document that listed it.
    pub discovery: Url,
    /// Its name in that document.
    pub listed_as: String,
    /// The SKILL.md or the archive.
    pub url: Url,
    /// Its folder and commit, if it is read from a repository or a folder.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub subtree: Option<Subtree>,
    /// The hash of that download.
    pub sha256: Digest,
    /// The version that the publisher gave.
    pub version: Option<String>,
    /// The strongest proof that held.
    pub proof: Proof,
    /// The key whose signature verified.
    pub signing_key: Option<SigningKey>,
    /// Who signed it, if that was with a signature over all its files.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub signer: Option<WholeSigner>,
    /// What the proof does not cover. It is `None` if none of the files is on this machine.
    pub uncovered: Option<Uncovered>,
    /// The proof that the lock records, or will record.
    pub locked_proof: Proof,
    /// The user's choice on linked files, which updates keep to.
    pub linked_files: Option<bool>,
    /// Whether agents see it.
    pub enabled: bool,
    /// Whether updates pass over it.
    pub pinned: bool,
    #[serde(skip)]
    is_download: bool,
    #[serde(skip)]
    is_edited: bool,
    #[serde(skip)]
    is_signed_whole: bool,
}

impl Provenance {
    /// That of an installed skill.
    pub fn of(skill: &Installed) -> Self {
        Self::new(skill.record(), skill.evidence(), false)
    }

    pub(crate) fn new(record: &Record, evidence: Option<&Evidence>, is_download: bool) -> Self {
        let publisher = record.publisher();
        Self {
            origin: publisher.origin(),
            source: publisher.source().clone(),
            publisher,
            discovery: record.discovery().clone(),
            listed_as: record.listed_as().to_owned(),
            linked_files: record.linked_files(),
            url: record.url().clone(),
            subtree: record.subtree().cloned(),
            sha256: record.sha256(),
            version: record.version().map(str::to_owned),
            proof: evidence.map_or(record.proof(), Evidence::proof),
            signing_key: evidence.map_or(record.signing_key(), Evidence::signing_key),
            signer: evidence.and_then(Evidence::whole_signer).cloned(),
            uncovered: evidence.map(Evidence::uncovered),
            locked_proof: record.proof(),
            enabled: record.is_enabled(),
            pinned: record.is_pinned(),
            is_download,
            is_edited: record.is_edited()
                || evidence.is_some_and(|it| it.uncovered() == Uncovered::OwnEdit),
            is_signed_whole: record.claims_whole_signature(),
        }
    }

    /// The commit that it is read from, if it is a repository's.
    pub fn revision(&self) -> Option<&Revision> {
        self.subtree.as_ref()?.revision.as_ref()
    }

    /// The proof in one word, and what that means in a sentence.
    pub fn describe_proof(&self) -> (&'static str, String) {
        let hash = self.sha256.short();
        let (word, meaning) = match (self.proof, self.uncovered) {
            (_, Some(Uncovered::ForeignEdit)) if !self.is_edited => {
                return ("unproven", "its folder is not what was signed".to_owned());
            }
            (_, Some(Uncovered::ForeignEdit)) => {
                return ("unproven", "no proof covers the edit that the lock holds".to_owned());
            }
            (Proof::Signed, None) => {
                ("unchecked", "the lock calls it signed, but its files are not here".to_owned())
            }
            (Proof::Signed, _) if self.is_signed_whole => {
                ("signed", "the signature covers every file".to_owned())
            }
            (Proof::Signed, _) => ("signed", "the Ed25519 signature verifies".to_owned()),
            (Proof::Digest, _) if self.is_download => {
                ("digest", format!("sha256 {hash} matches the listing"))
            }
            (Proof::Digest, _) => {
                ("digest", format!("the lock says that the listing gave sha256 {hash}"))
            }
            _ if self.locked_proof == Proof::Signed && !self.is_download => {
                ("unproven", "the lock calls it signed, but no signature holds".to_owned())
            }
            _ => return ("undeclared", self.describe_unproven()),
        };
        (word, if self.is_edited { format!("{meaning}, before it was edited") } else { meaning })
    }

    fn describe_unproven(&self) -> String {
        let meaning = match self.revision() {
            Some(at) if at.reference.as_commit().is_some() => {
                "a commit fixes the files, but not who wrote them, and a forge may serve a fork's \
                 commit under this URL"
            }
            Some(_) => "a commit fixes the files, but not who wrote them; no signature holds",
            None if self.subtree.is_some() => "a folder gives no hash to check",
            None if self.publisher.is_agent() => {
                "an agent wrote it, and no publisher answers for it"
            }
            None => "the site gives no hash to check",
        };
        if self.is_edited { format!("{meaning}; it was edited") } else { meaning.to_owned() }
    }
}
