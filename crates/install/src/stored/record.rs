//! A skill's entry, as the lock and the history spell it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use skillfetch_format::{
    CommitId, Container, Digest, FilePath, GitRef, Proof, Repository, Revision, Signature,
    SigningKey, SkillName, Source, Subtree, TreePath, Url,
};
use skillfetch_oms::Signer;

use crate::record::{Claim, WholeClaim};
use crate::{Record, Target};

/// The oldest format version that can hold `records`, so that a file that needs nothing new stays
/// readable to every release.
pub(super) fn version_for<'a>(
    mut names: impl Iterator<Item = &'a SkillName>,
    mut records: impl Iterator<Item = &'a Record>,
) -> u32 {
    let is_new = |record: &Record| {
        !record.source.is_site() || record.subtree.is_some() || record.claim.whole.is_some()
    };
    if names.any(|name| !name.as_str().is_ascii()) || records.any(is_new) { 2 } else { 1 }
}

/// A site's skill has `source`, `discovery` and `url`. Version 2 adds a repository's, with `git`,
/// `ref`, `commit` and `path`, and a folder's, with `folder` and `path`. A site's link into a
/// repository has the keys of both. It also adds `signed-as` and `signer`, for a skill that is signed whole,
/// and `by-agent`, which a skill that an agent has drafted has in place of any source.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields, expecting = "a skill's table")]
struct RecordWire {
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    by_agent: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    source: Option<Url>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    discovery: Option<Url>,
    listed_as: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    url: Option<Url>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    git: Option<Repository>,
    #[serde(default, rename = "ref", skip_serializing_if = "Option::is_none")]
    reference: Option<GitRef>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    commit: Option<CommitId>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    folder: Option<PathBuf>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    path: Option<TreePath>,
    sha256: Digest,
    proof: Proof,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    signing_key: Option<SigningKey>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    signature: Option<Signature>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    signed_as: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    signer: Option<Signer>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    version: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    edited_from: Option<Digest>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    linked_files: Option<bool>,
    targets: BTreeSet<Target>,
    enabled: bool,
    pinned: bool,
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    executable: BTreeSet<FilePath>,
    files: BTreeMap<FilePath, Digest>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    file_urls: BTreeMap<FilePath, Url>,
}

impl TryFrom<RecordWire> for Record {
    type Error = String;

    fn try_from(wire: RecordWire) -> Result<Self, String> {
        fn required<T>(value: Option<T>, key: &str) -> Result<T, String> {
            value.ok_or_else(|| format!("missing field `{key}`"))
        }
        let revision = match (wire.git, wire.reference, wire.commit) {
            (None, None, None) => None,
            (git, reference, commit) => Some(Revision::new(
                required(git, "git")?,
                required(reference, "ref")?,
                required(commit, "commit")?,
            )),
        };
        let is_tree = revision.is_some() || wire.folder.is_some();
        let whole = match (wire.signed_as, wire.signer) {
            (None, None) => None,
            (_, _) if wire.proof != Proof::Signed || wire.signing_key.is_none() => {
                return Err(
                    "`signed-as` and `signer` need a `signing-key` and its proof".to_owned()
                );
            }
            (name, signer) => {
                Some(Box::new(WholeClaim { signed_as: required(name, "signed-as")?, signer }))
            }
        };
        let has_sites_proof = wire.proof != Proof::Undeclared && whole.is_none();
        if is_tree && (has_sites_proof || !wire.file_urls.is_empty()) {
            return Err(
                "a skill of a repository or a folder has no proof but its own signature, and no `file-urls`"
                    .to_owned(),
            );
        }
        if !is_tree && wire.path.is_some() {
            return Err("`path` needs `git` or `folder`".to_owned());
        }
        let path = if is_tree { required(wire.path, "path")? } else { TreePath::default() };
        let of_tree = |source: Source, container: Container| {
            (source, container.url().clone(), container.url_of(&path))
        };
        let is_of_site = wire.source.is_some() || wire.discovery.is_some() || wire.url.is_some();
        let (source, discovery, url) = match (wire.folder, revision.clone()) {
            _ if wire.by_agent => {
                let has_proof = wire.proof != Proof::Undeclared || wire.signing_key.is_some();
                if is_tree || is_of_site || has_proof || !wire.file_urls.is_empty() {
                    return Err("a skill with `by-agent` has no source and no proof".to_owned());
                }
                if wire.files.keys().any(|path| *path != FilePath::skill_md()) {
                    return Err("a skill with `by-agent` has no file but SKILL.md".to_owned());
                }
                let source = Source::agent();
                (source.clone(), source.url().clone(), source.url().clone())
            }
            (Some(folder), None) if !is_of_site => {
                let source = Source::local(folder);
                of_tree(source.clone(), Container::Folder(source.url().clone()))
            }
            (Some(_), _) => return Err("`folder` cannot go with `git` or `source`".to_owned()),
            (None, Some(at)) if !is_of_site => of_tree(
                Source::git(at.repository.clone(), at.reference.clone()),
                Container::Git(at),
            ),
            (None, _) => (
                Source::site(required(wire.source, "source")?),
                required(wire.discovery, "discovery")?,
                required(wire.url, "url")?,
            ),
        };
        Ok(Self {
            source,
            discovery,
            url,
            subtree: is_tree.then(|| Box::new(Subtree::new(path, revision))),
            claim: Claim {
                proof: wire.proof,
                key: wire.signing_key,
                signature: wire.signature,
                whole,
            },
            listed_as: wire.listed_as,
            sha256: wire.sha256,
            version: wire.version,
            edited_from: wire.edited_from,
            linked_files: wire.linked_files,
            targets: wire.targets,
            enabled: wire.enabled,
            pinned: wire.pinned,
            executable: wire.executable,
            files: Arc::new(wire.files),
            file_urls: wire.file_urls,
        })
    }
}

impl From<&Record> for RecordWire {
    fn from(record: &Record) -> Self {
        let (revision, record) = (record.revision(), record.clone());
        let is_of_site = record.source.is_site();
        Self {
            by_agent: record.is_by_agent(),
            source: is_of_site.then(|| record.source.url().clone()),
            discovery: is_of_site.then_some(record.discovery),
            url: is_of_site.then_some(record.url),
            git: revision.map(|at| at.repository.clone()),
            reference: revision.map(|at| at.reference.clone()),
            commit: revision.map(|at| at.commit),
            folder: record.source.local_path().map(PathBuf::from),
            path: record.subtree.map(|subtree| subtree.path),
            proof: record.claim.proof,
            signing_key: record.claim.key,
            signature: record.claim.signature,
            signed_as: record.claim.whole.as_ref().map(|whole| whole.signed_as.clone()),
            signer: record.claim.whole.and_then(|whole| whole.signer),
            listed_as: record.listed_as,
            sha256: record.sha256,
            version: record.version,
            edited_from: record.edited_from,
            linked_files: record.linked_files,
            targets: record.targets,
            enabled: record.enabled,
            pinned: record.pinned,
            executable: record.executable,
            files: Arc::unwrap_or_clone(record.files),
            file_urls: record.file_urls,
        }
    }
}

impl Serialize for Record {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        RecordWire::from(self).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Record {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        RecordWire::deserialize(deserializer)?.try_into().map_err(serde::de::Error::custom)
    }
}
