//! A scope's history file.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use skillfetch_format::{Digest, FilePath, Origin, Publisher, Result, SkillName, is_plain_web_url};

use super::read;
use super::recent::Recent;
use super::record::version_for;
use crate::approval::{Approval, ApprovalKind};
use crate::history::{History, Parked, SkillHistory};
use crate::{Record, Scope, Target, Version, VersionKind};

/// Version 2 can hold more kinds of record, and `files-as-before-but`.
const NEWEST_VERSION: u32 = 2;
/// A version that shares so many files with the one before it lists only the others.
const MIN_SHARED_FILES: usize = 32;

#[derive(Serialize, Deserialize)]
struct HistoryWire<Skills = BTreeMap<SkillName, SkillWire>> {
    version: u32,
    root: PathBuf,
    skills: Skills,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
struct SkillWire {
    last_number: u32,
    active: Option<u32>,
    versions: Vec<VersionWire>,
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    placed: BTreeSet<Target>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    parked: BTreeMap<Target, Digest>,
    /// The record that each parked tree started as.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    parked_from: BTreeMap<Target, Record>,
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    unsigned_from: BTreeSet<Origin>,
    /// Narrows `unsigned_from`, where [`publishers_on`] would not give the right ones.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    unsigned_publishers: Option<BTreeSet<Publisher>>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
struct VersionWire {
    number: u32,
    kind: VersionKind,
    saved_at: u64,
    tree: Digest,
    record: Record,
    /// With this, the record also has the files of the version before it, apart from these.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    files_as_before_but: Option<Vec<FilePath>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    approval: Option<ApprovalWire>,
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    origins: BTreeSet<Origin>,
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    findings: BTreeSet<Digest>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    from_lock: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum ApprovalWire {
    Reviewed,
    OwnEdit,
}

pub(crate) fn load(scope: &Scope) -> Result<Arc<History>> {
    static RECENT: Recent<History> = Recent::new();
    let path = scope.history_path();
    match read::bytes(&path)? {
        Some(bytes) => RECENT.get(scope.root(), bytes, |bytes| parse(bytes, &path)),
        None => Ok(Arc::new(History { root: scope.root().to_owned(), skills: BTreeMap::new() })),
    }
}

/// The files of all scopes' histories.
pub(crate) fn files(scope: &Scope) -> Result<Vec<PathBuf>> {
    let mut all = Vec::new();
    if let Some(folder) = scope.history_path().parent().filter(|folder| folder.is_dir()) {
        for entry in fs_err::read_dir(folder)? {
            all.extend(Some(entry?.path()).filter(|path| is_history(path)));
        }
    }
    Ok(all)
}

pub(crate) fn is_history(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "json")
        && path.parent().is_some_and(|folder| folder.ends_with("history"))
}

pub(crate) fn load_file(path: &Path) -> Result<Option<History>> {
    read::bytes(path)?.map(|bytes| parse(&bytes, path)).transpose()
}

fn parse(bytes: &[u8], path: &Path) -> Result<History> {
    let HistoryWire { root, skills, .. }: HistoryWire =
        read::parse_json(bytes, NEWEST_VERSION, path)?;
    Ok(History {
        root,
        skills: skills.into_iter().map(|(name, skill)| (name, skill.into())).collect(),
    })
}

pub(crate) fn to_bytes(
    root: &Path,
    skills: &BTreeMap<&SkillName, &SkillHistory>,
) -> Result<Vec<u8>> {
    let records = skills.values().flat_map(|skill| {
        let parked = skill.parked.values().filter_map(|parked| parked.base.as_ref());
        skill.versions.iter().map(Version::record).chain(parked)
    });
    let is_new = |skill: &&SkillHistory| {
        // These outlast a skill's versions, and version 1 knows only those on the web.
        skill.unsigned_from.iter().any(|publisher| !is_plain_web_url(publisher.source()))
            || skill.versions.array_windows().any(|[old, new]| shares_files(old, new))
    };
    let version =
        if skills.values().any(is_new) { 2 } else { version_for(skills.keys().copied(), records) };
    serde_json::to_vec(&HistoryWire { version, root: root.to_owned(), skills })
        .map_err(read::unwritable)
}

fn shares_files(old: &Version, new: &Version) -> bool {
    let is_shared =
        |(path, sha256): &(&FilePath, &Digest)| old.record.files.get(path) == Some(sha256);
    new.record.files.iter().filter(is_shared).nth(MIN_SHARED_FILES - 1).is_some()
}

impl VersionWire {
    fn after(previous: Option<&Version>, version: &Version) -> Self {
        let mut wire = Self::from(version);
        if let Some(previous) = previous.filter(|previous| shares_files(previous, version)) {
            let (mut old, mut gone) = (previous.record.files.iter().peekable(), Vec::new());
            let mut changed = BTreeMap::new();
            for (path, sha256) in version.record.files.iter() {
                while let Some((path, _)) = old.next_if(|(earlier, _)| *earlier < path) {
                    gone.push(path.clone());
                }
                if old.next_if(|(same, _)| *same == path) != Some((path, sha256)) {
                    changed.insert(path.clone(), *sha256);
                }
            }
            gone.extend(old.map(|(path, _)| path.clone()));
            (wire.record.files, wire.files_as_before_but) = (Arc::new(changed), Some(gone));
        }
        wire
    }

    fn into_version(mut self, previous: Option<&Version>) -> Version {
        if let Some((previous, gone)) = previous.zip(self.files_as_before_but.take()) {
            let changed =
                std::mem::replace(&mut self.record.files, Arc::clone(&previous.record.files));
            let files = Arc::make_mut(&mut self.record.files);
            for path in &gone {
                files.remove(path);
            }
            files.extend(Arc::unwrap_or_clone(changed));
        }
        self.into()
    }
}

/// The publishers that `origins` stand for: those of the skill's own versions.
fn publishers_on(origins: &BTreeSet<Origin>, versions: &[Version]) -> BTreeSet<Publisher> {
    let records = versions.iter().map(Version::record);
    records.filter(|record| origins.contains(&record.origin())).map(Record::publisher).collect()
}

impl From<SkillWire> for SkillHistory {
    fn from(mut wire: SkillWire) -> Self {
        let mut versions: Vec<Version> = Vec::with_capacity(wire.versions.len());
        for version in wire.versions {
            versions.push(version.into_version(versions.last()));
        }
        let implied = || {
            let mut publishers = publishers_on(&wire.unsigned_from, &versions);
            // With its versions cleaned away, an origin stands for its root.
            let is_bare = |origin: &&Origin| publishers.iter().all(|one| one.origin() != **origin);
            let roots = wire.unsigned_from.iter().filter(is_bare);
            let roots: Vec<_> = roots.filter_map(|origin| origin.as_str().parse().ok()).collect();
            publishers.extend(roots.into_iter().map(Publisher::of));
            publishers
        };
        let parked = wire.parked.into_iter().map(|(target, tree)| {
            let base = wire.parked_from.remove(&target);
            (target, Parked { tree, base })
        });
        Self {
            parked: parked.collect(),
            unsigned_from: wire.unsigned_publishers.unwrap_or_else(implied),
            last_number: wire.last_number,
            active: wire.active,
            versions,
            placed: wire.placed,
        }
    }
}

impl From<&SkillHistory> for SkillWire {
    fn from(history: &SkillHistory) -> Self {
        let publishers = &history.unsigned_from;
        let origins = publishers.iter().map(Publisher::origin).collect();
        let is_implied = publishers_on(&origins, &history.versions) == *publishers;
        let previous = [None].into_iter().chain(history.versions.iter().map(Some));
        let parked = || history.parked.iter();
        let parked_from =
            parked().filter_map(|(target, parked)| Some((target.clone(), parked.base.clone()?)));
        Self {
            last_number: history.last_number,
            active: history.active,
            versions: (previous.zip(&history.versions))
                .map(|(previous, version)| VersionWire::after(previous, version))
                .collect(),
            placed: history.placed.clone(),
            parked: parked().map(|(target, parked)| (target.clone(), parked.tree)).collect(),
            parked_from: parked_from.collect(),
            unsigned_from: origins,
            unsigned_publishers: (!is_implied).then(|| publishers.clone()),
        }
    }
}

impl From<VersionWire> for Version {
    fn from(wire: VersionWire) -> Self {
        let kind = wire.approval.map(|approval| match approval {
            ApprovalWire::Reviewed => ApprovalKind::Reviewed,
            ApprovalWire::OwnEdit => ApprovalKind::OwnEdit,
        });
        Self {
            number: wire.number,
            kind: wire.kind,
            saved_at: wire.saved_at,
            tree: wire.tree,
            record: wire.record,
            approval: Approval { kind, origins: wire.origins, findings: wire.findings },
            is_from_lock: wire.from_lock,
        }
    }
}

impl From<&Version> for VersionWire {
    fn from(version: &Version) -> Self {
        let Approval { kind, origins, findings } = version.approval.clone();
        Self {
            number: version.number,
            kind: version.kind,
            saved_at: version.saved_at,
            tree: version.tree,
            record: version.record().clone(),
            files_as_before_but: None,
            approval: kind.map(|kind| match kind {
                ApprovalKind::Reviewed => ApprovalWire::Reviewed,
                ApprovalKind::OwnEdit => ApprovalWire::OwnEdit,
            }),
            origins,
            findings,
            from_lock: version.is_from_lock,
        }
    }
}

impl Serialize for SkillHistory {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        SkillWire::from(self).serialize(serializer)
    }
}

impl Serialize for Version {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        VersionWire::from(self).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Version {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        VersionWire::deserialize(deserializer).map(Self::from)
    }
}
