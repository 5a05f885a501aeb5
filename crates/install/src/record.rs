//! What the lock knows of one skill.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use skillfetch_format::{
    Bundle, Digest, Entry, Error, ErrorKind, FilePath, Origin, Proof, Publisher, Result, Signature,
    SigningKey, Url,
};

use crate::Target;
use crate::platform::HAS_MODES;
use crate::secrets::Secrets;
use crate::tree::{Node, Tree};

/// One skill in `skillfetch.lock`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub struct Record {
    source: Url,
    discovery: Url,
    listed_as: String,
    url: Url,
    sha256: Digest,
    proof: Proof,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    signing_key: Option<SigningKey>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    signature: Option<Signature>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    version: Option<String>,
    /// For the user's edit of a skill, the hash of the publisher's files.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    edited_from: Option<Digest>,
    /// The user's choice on linked files, where there was one, so that updates keep to it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) linked_files: Option<bool>,
    pub(crate) targets: BTreeSet<Target>,
    pub(crate) enabled: bool,
    pub(crate) pinned: bool,
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    executable: BTreeSet<FilePath>,
    files: BTreeMap<FilePath, Digest>,
    /// The files that were downloaded on their own, which no proof covers.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    file_urls: BTreeMap<FilePath, Url>,
}

impl Record {
    /// The record of an enabled `bundle` that has no targets yet.
    pub(crate) fn of(bundle: &Bundle) -> Self {
        let files = || bundle.files().iter().map(|(path, file)| (path.clone(), file));
        Self {
            source: bundle.publisher().source().clone(),
            discovery: bundle.entry().listed_at().clone(),
            listed_as: bundle.entry().name().to_owned(),
            url: bundle.entry().url().clone(),
            sha256: bundle.sha256(),
            proof: bundle.proof(),
            signing_key: bundle.signing_key(),
            signature: bundle.signature(),
            version: bundle.version(),
            edited_from: None,
            linked_files: None,
            targets: BTreeSet::new(),
            enabled: true,
            pinned: false,
            executable: files()
                .filter(|(_, file)| file.is_executable())
                .map(|(path, _)| path)
                .collect(),
            files: files().map(|(path, file)| (path, file.digest())).collect(),
            file_urls: files()
                .filter_map(|(path, file)| Some((path, file.uncovered_url()?.clone())))
                .collect(),
        }
    }

    /// Takes what may be credentials out of the URLs, and gives the names of those parameters.
    pub(crate) fn remove_secrets(&mut self, has_token: bool) -> Vec<String> {
        let Some(mut secrets) = Secrets::of(&self.source, has_token) else { return Vec::new() };
        let urls = [&mut self.source, &mut self.discovery, &mut self.url];
        urls.into_iter()
            .chain(self.file_urls.values_mut())
            .for_each(|url| secrets.remove_from(url));
        secrets.into_names()
    }

    /// Takes over where `other`, which has the same files, was found.
    pub(crate) fn move_to(&mut self, other: &Self) {
        self.source.clone_from(&other.source);
        self.discovery.clone_from(&other.discovery);
        self.listed_as.clone_from(&other.listed_as);
        self.file_urls.clone_from(&other.file_urls);
    }

    /// This record with the user's choices of `other`: targets, pin, enabled state and linked files.
    pub(crate) fn placed_like(self, other: &Self) -> Self {
        Self {
            targets: other.targets.clone(),
            enabled: other.enabled,
            pinned: other.pinned,
            linked_files: other.linked_files,
            ..self
        }
    }

    /// This record with its files as `tree` has them. Files that the user added stay out of it:
    /// the lock is shared, and they may be private.
    pub(crate) fn edited_to(&self, tree: &Tree) -> Self {
        let mut edited = self.clone();
        edited.files.clear();
        for path in self.files.keys() {
            if let Some(Node::File { sha256, mode }) = tree.nodes.get(path.as_str()) {
                edited.files.insert(path.clone(), *sha256);
                if HAS_MODES && mode & 0o100 != 0 {
                    edited.executable.insert(path.clone());
                } else if HAS_MODES {
                    edited.executable.remove(path);
                }
            }
        }
        edited.executable.retain(|path| edited.files.contains_key(path));
        edited.edited_from =
            Some(self.published_digest()).filter(|published| *published != edited.files_digest());
        edited
    }

    fn files_digest(&self) -> Digest {
        let line = |(path, sha256): (&FilePath, &Digest)| {
            format!("{sha256} {} {path}\n", u8::from(self.executable.contains(path)))
        };
        Digest::of(self.files.iter().map(line).collect::<Vec<_>>().concat())
    }

    pub(crate) fn published_digest(&self) -> Digest {
        self.edited_from.unwrap_or_else(|| self.files_digest())
    }

    pub(crate) fn has_same_files(&self, other: &Self) -> bool {
        self.files == other.files && self.executable == other.executable
    }

    /// Whether it says that it was signed, and came without linked files.
    pub(crate) fn claims_whole_signature(&self) -> bool {
        self.proof == Proof::Signed && self.file_urls.is_empty()
    }

    /// Whether it has the proof of `other`, and that leaves the same files uncovered.
    pub(crate) fn has_same_proof(&self, other: &Self) -> bool {
        (self.proof, self.signing_key) == (other.proof, other.signing_key)
            && self.file_urls.keys().eq(other.file_urls.keys())
    }

    /// Whether `other` holds the same bytes from the same URL, with no more proof. The paths of
    /// linked files do not count, since a redirect may vary them with each request.
    pub(crate) fn stands_for(&self, other: &Self) -> bool {
        self.has_same_files(other)
            && (&self.url, self.sha256) == (&other.url, other.sha256)
            && (self.proof > other.proof
                || self.has_same_proof(other)
                    && self.version == other.version
                    && self
                        .file_urls
                        .values()
                        .map(Url::origin)
                        .eq(other.file_urls.values().map(Url::origin)))
    }

    /// The key that provably signed `skill_md` and so this record. A lock can claim anything, so a
    /// claim that does not hold is an error.
    pub(crate) fn proven_key(&self, skill_md: &[u8]) -> Result<Option<SigningKey>> {
        if self.proof < Proof::Signed || self.is_edited() {
            return Ok(None);
        }
        let has_no_other_file = self
            .files
            .keys()
            .all(|path| *path == FilePath::skill_md() || self.file_urls.contains_key(path));
        match self.signing_key.zip(self.signature) {
            Some((key, signature)) if has_no_other_file && key.has_signed(skill_md, &signature) => {
                Ok(Some(key))
            }
            _ => Err(Error::new(
                ErrorKind::BadSignature,
                "the lock calls it signed, but holds no signature that verifies",
            )
            .with_hint("the lock was changed by hand; remove the skill and add it again")),
        }
    }

    /// Whether `bundle` has the files that the publisher gave for this record.
    #[doc(hidden)]
    pub fn is_published_as(&self, bundle: &Bundle) -> bool {
        self.published_digest() == Self::of(bundle).files_digest()
    }

    /// The entry with which the locked bytes can be downloaded again.
    #[doc(hidden)]
    pub fn to_entry(&self) -> Entry {
        Entry::locked(&self.url, self.sha256, self.file_urls.clone())
    }

    pub(crate) fn urls(&self) -> impl Iterator<Item = &Url> {
        [&self.source, &self.discovery, &self.url].into_iter().chain(self.file_urls.values())
    }

    /// Who offered the skill.
    pub fn publisher(&self) -> Publisher {
        Publisher::new(self.source.clone())
    }

    /// The origin that the user went to. With the name, it is the skill's identity.
    pub fn origin(&self) -> Origin {
        Origin::of(&self.source)
    }

    /// The document that listed the skill.
    pub fn discovery(&self) -> &Url {
        &self.discovery
    }

    /// Its name in that document.
    pub fn listed_as(&self) -> &str {
        &self.listed_as
    }

    /// The URL of the SKILL.md or the archive.
    pub fn url(&self) -> &Url {
        &self.url
    }

    /// The hash of the SKILL.md or the archive.
    pub fn sha256(&self) -> Digest {
        self.sha256
    }

    /// How far it was proven when it was installed.
    pub fn proof(&self) -> Proof {
        self.proof
    }

    /// The key that signed it.
    pub fn signing_key(&self) -> Option<SigningKey> {
        self.signing_key
    }

    /// The version that the publisher gave.
    pub fn version(&self) -> Option<&str> {
        self.version.as_deref()
    }

    /// Whether the files are the user's edit of the publisher's.
    pub fn is_edited(&self) -> bool {
        self.edited_from.is_some()
    }

    /// Whether the user asked for linked files, or asked to go without.
    pub fn linked_files(&self) -> Option<bool> {
        self.linked_files
    }

    /// The folders that it is installed into.
    pub fn targets(&self) -> impl Iterator<Item = &Target> {
        self.targets.iter()
    }

    /// Whether agents can see it.
    pub fn is_enabled(&self) -> bool {
        self.enabled
    }

    /// Whether updates pass over it.
    pub fn is_pinned(&self) -> bool {
        self.pinned
    }

    /// Each file's hash.
    pub fn files(&self) -> &BTreeMap<FilePath, Digest> {
        &self.files
    }

    /// Whether `path` has the execute bit.
    pub fn is_executable(&self, path: &FilePath) -> bool {
        self.executable.contains(path)
    }

    /// Whether the skill has a proof that does not extend to `path`.
    pub fn is_uncovered(&self, path: &FilePath) -> bool {
        self.proof > Proof::Undeclared && self.file_urls.contains_key(path)
    }

    /// The URLs of the files that were downloaded on their own, which no proof covers.
    pub fn file_urls(&self) -> &BTreeMap<FilePath, Url> {
        &self.file_urls
    }
}
