//! A scope's history file.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use skillfetch_format::{Digest, Origin, Publisher, Result, SkillName, is_plain_web_url};

use super::read;
use super::record::version_for;
use crate::approval::{Approval, ApprovalKind};
use crate::history::{History, Parked, SkillHistory};
use crate::{Record, Scope, Target, Version, VersionKind};

/// Version 2 differs only in the records that it can hold.
const NEWEST_VERSION: u32 = 2;

#[derive(Serialize, Deserialize)]
struct HistoryWire {
    version: u32,
    root: PathBuf,
    skills: BTreeMap<SkillName, SkillWire>,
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

pub(crate) fn load(scope: &Scope) -> Result<History> {
    let empty = || History { root: scope.root().to_owned(), skills: BTreeMap::new() };
    Ok(load_file(&scope.history_path())?.unwrap_or_else(empty))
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
    Ok(read::json(path, NEWEST_VERSION)?.map(|wire: HistoryWire| History {
        root: wire.root,
        skills: wire.skills.into_iter().map(|(name, skill)| (name, skill.into())).collect(),
    }))
}

pub(crate) fn to_bytes(history: &History) -> Result<Vec<u8>> {
    let skills = history.skills.iter().map(|(name, skill)| (name.clone(), skill.into())).collect();
    let records = history.skills.values().flat_map(|skill| {
        let parked = skill.parked.values().filter_map(|parked| parked.base.as_ref());
        skill.versions.iter().map(Version::record).chain(parked)
    });
    // These outlast a skill's versions, and version 1 knows only those on the web.
    let mut publishers = history.skills.values().flat_map(|skill| &skill.unsigned_from);
    let is_on_web = publishers.all(|publisher| is_plain_web_url(publisher.source()));
    serde_json::to_vec(&HistoryWire {
        version: if is_on_web { version_for(history.skills.keys(), records) } else { 2 },
        root: history.root.clone(),
        skills,
    })
    .map_err(read::unwritable)
}

/// The publishers that `origins` stand for: those of the skill's own versions.
fn publishers_on(origins: &BTreeSet<Origin>, versions: &[Version]) -> BTreeSet<Publisher> {
    let records = versions.iter().map(Version::record);
    records.filter(|record| origins.contains(&record.origin())).map(Record::publisher).collect()
}

impl From<SkillWire> for SkillHistory {
    fn from(mut wire: SkillWire) -> Self {
        let versions: Vec<Version> = wire.versions.into_iter().map(Version::from).collect();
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
        let parked = || history.parked.iter();
        let parked_from =
            parked().filter_map(|(target, parked)| Some((target.clone(), parked.base.clone()?)));
        Self {
            last_number: history.last_number,
            active: history.active,
            versions: history.versions.iter().map(VersionWire::from).collect(),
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
