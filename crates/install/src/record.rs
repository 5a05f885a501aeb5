//! What the lock knows of one skill.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use skillfetch_format::{
    Bundle, Container, Digest, Entry, Error, ErrorKind, FilePath, Origin, Proof, Publisher,
    Revision, Signature, SigningKey, Source, SourceKind, Subtree, Url,
};
use skillfetch_oms::Signer;

use crate::Target;
use crate::platform::HAS_MODES;
use crate::secrets::Secrets;
use crate::tree::{Node, Tree};

/// One skill in `skillfetch.lock`. Anyone may have written it, so what it says of proof is a claim.
/// [`Evidence`](crate::Evidence) is what was checked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record {
    pub(crate) source: Source,
    pub(crate) discovery: Url,
    pub(crate) listed_as: String,
    pub(crate) url: Url,
    /// Where it lies, if it was read from a repository or a folder.
    pub(crate) subtree: Option<Box<Subtree>>,
    pub(crate) sha256: Digest,
    pub(crate) claim: Claim,
    pub(crate) version: Option<String>,
    /// For the user's edit of a skill, the hash of the publisher's files.
    pub(crate) edited_from: Option<Digest>,
    /// The user's choice on linked files, where there was one, so that updates keep to it.
    pub(crate) linked_files: Option<bool>,
    pub(crate) targets: BTreeSet<Target>,
    pub(crate) enabled: bool,
    pub(crate) pinned: bool,
    pub(crate) executable: BTreeSet<FilePath>,
    /// Shared, since a history is copied often and may have hundreds of versions of hundreds of files.
    pub(crate) files: Arc<BTreeMap<FilePath, Digest>>,
    /// The files that were downloaded on their own, which only a signature over the whole skill covers.
    pub(crate) file_urls: BTreeMap<FilePath, Url>,
}

/// The proof that a record says its skill had when it was downloaded.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Claim {
    pub(crate) proof: Proof,
    pub(crate) key: Option<SigningKey>,
    /// The index's signature over SKILL.md.
    pub(crate) signature: Option<Signature>,
    /// Present if it is the skill's own `skill.oms.sig` that proves it.
    pub(crate) whole: Option<Box<WholeClaim>>,
}

/// What it takes to check a signature over the whole skill again.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct WholeClaim {
    /// The name that the signature is bound to.
    pub(crate) signed_as: String,
    /// The key or the root, unless its id or the signature has it.
    pub(crate) signer: Option<Signer>,
}

impl Claim {
    pub(crate) const NONE: Self =
        Self { proof: Proof::Undeclared, key: None, signature: None, whole: None };
}

impl Record {
    /// The record of an enabled `bundle` that has no targets yet.
    pub(crate) fn of(bundle: &Bundle) -> Self {
        let files = || bundle.files().iter().map(|(path, file)| (path.clone(), file));
        let source = bundle.publisher().to_source();
        // In a site's archive the URL alone says where the skill is.
        let is_read_as_tree =
            |subtree: &&Subtree| subtree.revision.is_some() || source.local_path().is_some();
        Self {
            subtree: bundle.entry().subtree().filter(is_read_as_tree).cloned().map(Box::new),
            source,
            discovery: bundle.entry().listed_at().clone(),
            listed_as: bundle.entry().name().to_owned(),
            url: bundle.entry().url().clone(),
            sha256: bundle.sha256(),
            claim: Claim {
                proof: bundle.proof(),
                key: bundle.signing_key(),
                signature: bundle.signature(),
                whole: None,
            },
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
            files: Arc::new(files().map(|(path, file)| (path, file.digest())).collect()),
            file_urls: files()
                .filter_map(|(path, file)| Some((path, file.uncovered_url()?.clone())))
                .collect(),
        }
    }

    /// Takes what may be credentials out of the URLs, and gives the names of those parameters.
    pub(crate) fn remove_secrets(&mut self, has_token: bool) -> Vec<String> {
        let SourceKind::Site(mut source) = self.source.kind().clone() else { return Vec::new() };
        let Some(mut secrets) = Secrets::of(&source, has_token) else {
            return Vec::new();
        };
        let urls = [&mut source, &mut self.discovery, &mut self.url];
        urls.into_iter()
            .chain(self.file_urls.values_mut())
            .for_each(|url| secrets.remove_from(url));
        self.source = Source::site(source);
        secrets.into_names()
    }

    /// Takes over where `other`, which has the same files, was found.
    pub(crate) fn move_to(&mut self, other: &Self) {
        self.source.clone_from(&other.source);
        self.discovery.clone_from(&other.discovery);
        self.listed_as.clone_from(&other.listed_as);
        self.file_urls.clone_from(&other.file_urls);
    }

    /// This record of a folder's skill, with the folder at `source`.
    pub(crate) fn in_folder(self, source: Source) -> Self {
        let path = self.subtree().map(|subtree| subtree.path.clone()).unwrap_or_default();
        let discovery = source.url().clone();
        Self { url: Container::Folder(discovery.clone()).url_of(&path), discovery, source, ..self }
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
        let mut files = BTreeMap::new();
        for path in self.files.keys() {
            if let Some(Node::File { sha256, mode }) = tree.nodes.get(path.as_str()) {
                files.insert(path.clone(), *sha256);
                if HAS_MODES && mode & 0o100 != 0 {
                    edited.executable.insert(path.clone());
                } else if HAS_MODES {
                    edited.executable.remove(path);
                }
            }
        }
        edited.files = Arc::new(files);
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

    /// Hashes no list of files unless one of the two is an edit.
    pub(crate) fn has_same_published_files(&self, other: &Self) -> bool {
        match (self.edited_from, other.edited_from) {
            (None, None) => self.has_same_files(other),
            _ => self.published_digest() == other.published_digest(),
        }
    }

    pub(crate) fn has_same_files(&self, other: &Self) -> bool {
        self.files == other.files && self.executable == other.executable
    }

    /// Whether both describe the same files, from the same publisher.
    pub(crate) fn has_same_publisher_and_files(&self, other: &Self) -> bool {
        self.has_same_files(other)
            && (self.source == other.source || self.publisher() == other.publisher())
    }

    /// Whether both describe the same download: the same bytes from the same URL. Of linked files
    /// only the origins count, since a redirect may vary their paths with each request.
    pub(crate) fn is_same_download(&self, other: &Self) -> bool {
        let linked = |record: &Self| -> Vec<_> {
            record.file_urls.iter().map(|(path, url)| (path.clone(), url.origin())).collect()
        };
        self.has_same_files(other)
            && (&self.url, self.sha256) == (&other.url, other.sha256)
            && self.edited_from == other.edited_from
            && linked(self) == linked(other)
    }

    /// Whether they differ at most in where they were listed, in the user's choices, and in commits
    /// that left the skill alone.
    pub(crate) fn is_same_version(&self, other: &Self) -> bool {
        let followed = |record: &Self| {
            record.revision().map(|at| (at.repository.clone(), at.reference.clone()))
        };
        self.is_same_download(other)
            && (&self.claim, &self.version) == (&other.claim, &other.version)
            && followed(self) == followed(other)
    }

    /// The folder that it describes.
    pub(crate) fn tree(&self) -> Tree {
        let nodes = self.files.iter().map(|(path, sha256)| {
            let mode = if HAS_MODES && self.is_executable(path) { 0o755 } else { 0o644 };
            (path.to_string(), Node::File { sha256: *sha256, mode })
        });
        Tree { nodes: nodes.collect(), folders: BTreeMap::new() }
    }

    /// Whether `bundle` has the files that the publisher gave for this record.
    #[doc(hidden)]
    pub fn is_published_as(&self, bundle: &Bundle) -> bool {
        self.published_digest() == Self::of(bundle).files_digest()
    }

    /// Its hash and that of `bundle`. Where those are one, since only files beside SKILL.md differ, a
    /// hash over all the files of each.
    #[doc(hidden)]
    pub fn hashes_beside(&self, bundle: &Bundle) -> [Digest; 2] {
        if self.sha256 == bundle.sha256() {
            return [self.published_digest(), Self::of(bundle).files_digest()];
        }
        [self.sha256, bundle.sha256()]
    }

    /// The entry with which the locked bytes can be downloaded again.
    #[doc(hidden)]
    pub fn to_entry(&self) -> Entry {
        let entry = match self.subtree() {
            Some(subtree) => Entry::at(&self.url).at_subtree(subtree.clone()),
            None => Entry::locked(&self.url, self.sha256, self.file_urls.clone()),
        };
        entry.named(&self.listed_as)
    }

    pub(crate) fn urls(&self) -> impl Iterator<Item = &Url> {
        let repository = self.revision().map(|revision| revision.repository.url());
        [self.source.url(), &self.discovery, &self.url]
            .into_iter()
            .chain(repository)
            .chain(self.file_urls.values())
    }

    /// The name of the folder that it lies in at its source, if that is a repository or a folder.
    pub(crate) fn source_folder(&self) -> Option<String> {
        let path = self.subtree()?.path.as_str();
        let whole = self.revision().map_or(self.source.url(), |at| at.repository.url()).path();
        let path = if path.is_empty() {
            whole.trim_end_matches('/').trim_end_matches(".git")
        } else {
            path
        };
        path.rsplit('/').next().map(str::to_owned)
    }

    /// Who offered the skill. With the name, it is the skill's identity.
    pub fn publisher(&self) -> Publisher {
        Publisher::of(self.source.clone())
    }

    /// Whether an agent drafted it, so that no source has it.
    pub fn is_by_agent(&self) -> bool {
        matches!(self.source.kind(), SourceKind::Agent(_))
    }

    /// The error for a draft whose file this machine lacks, which no `sync` can bring.
    #[doc(hidden)]
    pub fn absent_draft(&self) -> Error {
        let message = "an agent drafted it, and it is neither in the project nor on this machine";
        let enable = if self.enabled { "" } else { "`enable` it and " };
        Error::new(ErrorKind::InvalidState, message).with_hint(format!(
            "have whoever approved it {enable}commit the skill's folder, or `remove` it"
        ))
    }

    /// The origin that the user went to.
    pub fn origin(&self) -> Origin {
        self.source.origin()
    }

    /// The document that listed the skill.
    pub fn discovery(&self) -> &Url {
        &self.discovery
    }

    /// Its name in that document.
    pub fn listed_as(&self) -> &str {
        &self.listed_as
    }

    /// The URL of the SKILL.md, the archive or the folder.
    pub fn url(&self) -> &Url {
        &self.url
    }

    /// Where it lies, if it was read from a repository or a folder.
    pub fn subtree(&self) -> Option<&Subtree> {
        self.subtree.as_deref()
    }

    /// The commit that it was read from, if it is a repository's.
    pub fn revision(&self) -> Option<&Revision> {
        self.subtree()?.revision.as_ref()
    }

    /// The hash of the archive, or else of the SKILL.md.
    pub fn sha256(&self) -> Digest {
        self.sha256
    }

    /// How far it is said to have been proven when it was installed.
    pub fn proof(&self) -> Proof {
        self.claim.proof
    }

    /// The key that is said to have signed it.
    pub fn signing_key(&self) -> Option<SigningKey> {
        self.claim.key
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

    /// The URLs of the files that were downloaded on their own. See [`is_uncovered`](Self::is_uncovered).
    pub fn file_urls(&self) -> &BTreeMap<FilePath, Url> {
        &self.file_urls
    }
}
