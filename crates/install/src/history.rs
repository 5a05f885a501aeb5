//! Every state that a scope's skills have had, numbered and immutable.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};
use skillfetch_format::{Digest, Finding, Origin, Result, SkillName, named_enum};

use crate::contents::Contents;
use crate::difference::differences;
use crate::tree::Tree;
use crate::{Difference, Record, Scope, Target, stored};

const VERSION: u32 = 1;
pub(crate) const USER_FILE: &str = "user.json";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct History {
    version: u32,
    /// The project or the home, so that the history of a deleted project can be recognised.
    pub(crate) root: PathBuf,
    pub(crate) skills: BTreeMap<SkillName, SkillHistory>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) struct SkillHistory {
    /// Numbers are not given out twice, even after a clean.
    last_number: u32,
    pub(crate) active: Option<u32>,
    pub(crate) versions: Vec<Version>,
    /// The targets whose folder of this name is ours. The lock cannot vouch for that.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub(crate) placed: BTreeSet<Target>,
    /// While the skill is disabled, the tree that each target gets back.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) parked: BTreeMap<Target, Digest>,
    /// The origins from which the user has let agents see it unsigned. The lock cannot vouch for that.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub(crate) unsigned_from: BTreeSet<Origin>,
}

named_enum! {
    /// How a [`Version`] came about.
    #[non_exhaustive]
    pub enum VersionKind {
        /// It is what the publisher gave.
        Installed = "installed",
        /// It holds the user's edits or added files.
        Edited = "edited",
        /// It is a folder that skillfetch did not write, and replaced under `--force`.
        Replaced = "replaced",
    }
}

/// How the user has stood up for a [`Version`]. One that was only found in a clone has neither.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Approval {
    /// It was held to the pinned keys, and confirmed.
    Reviewed,
    /// It is an edit that the user made, or chose by its number, of a skill whose proof held.
    OwnEdit,
}

/// One state that a skill has had.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Version {
    number: u32,
    kind: VersionKind,
    /// Seconds since 1970.
    saved_at: u64,
    pub(crate) tree: Digest,
    record: Record,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    approval: Option<Approval>,
    /// The origins that the user approved it from. The lock cannot vouch for that.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub(crate) origins: BTreeSet<Origin>,
    /// The [fingerprints](fingerprint) of the findings that its review showed.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub(crate) findings: BTreeSet<Digest>,
}

impl Version {
    /// Its number, from 1.
    pub fn number(&self) -> u32 {
        self.number
    }

    /// How it came about.
    pub fn kind(&self) -> VersionKind {
        self.kind
    }

    /// When it was first stored.
    pub fn saved_at(&self) -> SystemTime {
        SystemTime::UNIX_EPOCH + Duration::from_secs(self.saved_at.min(u64::from(u32::MAX)))
    }

    /// What the lock says while it is active.
    pub fn record(&self) -> &Record {
        &self.record
    }

    /// Whether `pin` still needs `start` to tell that this saved state builds on a proven skill.
    pub(crate) fn rests_on(&self, start: &Self) -> bool {
        let enough = if self.record.is_edited() { Approval::OwnEdit } else { Approval::Reviewed };
        self.kind != VersionKind::Installed
            && self.approval < Some(enough)
            && start.kind == VersionKind::Installed
            && self.record.published_digest() == start.record.published_digest()
    }

    fn holds(&self, record: &Record) -> bool {
        self.record.has_same_files(record) && self.record.origin() == record.origin()
    }
}

/// Identifies a finding across versions, in which its line may move.
pub(crate) fn fingerprint(finding: &Finding) -> Digest {
    Digest::of(format!(
        "{}\n{}\n{}\n{}",
        finding.kind, finding.file, finding.evidence, finding.more
    ))
}

impl History {
    pub(crate) fn load(scope: &Scope) -> Result<Self> {
        let empty =
            || Self { version: VERSION, root: scope.root().to_owned(), skills: BTreeMap::new() };
        Ok(Self::read(&scope.history_path())?.unwrap_or_else(empty))
    }

    fn read(path: &Path) -> Result<Option<Self>> {
        stored::read_json(path, VERSION)
    }

    /// The histories of all scopes, with their files.
    pub(crate) fn load_all(scope: &Scope) -> Result<Vec<(PathBuf, Self)>> {
        let mut all = Vec::new();
        if let Some(folder) = scope.history_path().parent().filter(|folder| folder.is_dir()) {
            for entry in fs_err::read_dir(folder)? {
                let path = entry?.path();
                if path.extension().is_some_and(|extension| extension == "json") {
                    all.extend(Self::read(&path)?.map(|history| (path, history)));
                }
            }
        }
        Ok(all)
    }

    /// Whether `file` is the history of a project that is gone. The user's outlives a moved home.
    pub(crate) fn is_abandoned(&self, file: &Path) -> bool {
        !file.ends_with(USER_FILE) && self.root.try_exists().is_ok_and(|exists| !exists)
    }

    pub(crate) fn to_bytes(&self) -> Result<Vec<u8>> {
        serde_json::to_vec(self).map_err(stored::unwritable)
    }

    pub(crate) fn of(&self, name: &SkillName) -> SkillHistory {
        self.skills.get(name).cloned().unwrap_or_default()
    }
}

impl SkillHistory {
    /// The version that holds `record`'s files.
    pub(crate) fn version_of(&self, record: &Record) -> Option<&Version> {
        let matching = self.versions.iter().filter(|version| version.holds(record));
        matching.min_by_key(|version| {
            (
                Some(version.number) != self.active,
                version.record.sha256() != record.sha256(),
                version.kind,
            )
        })
    }

    /// The records under which the user has approved the files of `record`, from its origin.
    pub(crate) fn approved(
        &self,
        record: &Record,
        least: Approval,
    ) -> impl Iterator<Item = &Record> {
        (self.versions.iter())
            .filter(move |version| version.approval >= Some(least) && version.holds(record))
            .map(Version::record)
    }

    /// Whether the user has approved the files of `record` with the very proof that it claims.
    pub(crate) fn has_approved(&self, record: &Record, least: Approval) -> bool {
        self.approved(record, least).any(|old| old.has_same_proof(record))
    }

    pub(crate) fn is_own_edit(&self, record: &Record) -> bool {
        record.is_edited() && self.has_approved(record, Approval::OwnEdit)
    }

    /// Notes `approval` in the active version, and returns that.
    pub(crate) fn approve(&mut self, approval: Approval) -> Option<&mut Version> {
        let version =
            self.versions.iter_mut().find(|version| Some(version.number) == self.active)?;
        version.approval = version.approval.max(Some(approval));
        Some(version)
    }

    pub(crate) fn approvals(&self) -> impl Iterator<Item = Approval> {
        self.versions.iter().filter_map(|version| version.approval)
    }

    /// Compares `tree` with `locked` or, if the lock has moved on through version control and the
    /// folder has not, with the published version that was placed last.
    pub(crate) fn compare<'a>(
        &'a self,
        locked: &'a Record,
        tree: &Tree,
        contents: &Contents,
    ) -> (&'a Record, Vec<Difference>) {
        let from_lock = differences(locked, tree, contents);
        let is_last_placed = |version: &&Version| {
            Some(version.number) == self.active && version.kind == VersionKind::Installed
        };
        (self.versions.iter().find(is_last_placed))
            .filter(|version| !version.record.has_same_files(locked))
            .map(|version| (&version.record, differences(&version.record, tree, contents)))
            .filter(|(_, from_placed)| from_placed.len() < from_lock.len())
            .unwrap_or((locked, from_lock))
    }

    /// Adds a version, unless this very state is one already.
    pub(crate) fn save(
        &mut self,
        kind: VersionKind,
        record: &Record,
        tree: Digest,
        now: SystemTime,
    ) -> &mut Version {
        let is_same = |version: &Version| {
            version.tree == tree
                && version.record.stands_for(record)
                && version.record.origin() == record.origin()
                && (kind != VersionKind::Installed || version.kind == kind)
        };
        let index = self.versions.iter().position(is_same).unwrap_or_else(|| {
            self.last_number = self.last_number.saturating_add(1);
            self.versions.push(Version {
                number: self.last_number,
                kind,
                saved_at: now.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_secs(),
                tree,
                record: record.clone(),
                approval: None,
                origins: BTreeSet::new(),
                findings: BTreeSet::new(),
            });
            self.versions.len() - 1
        });
        let version = &mut self.versions[index];
        // Pinning it must not lead back to a source that the skill has left.
        if version.record.proof() == record.proof() {
            version.record.move_to(record);
        }
        version
    }

    /// Every tree that must stay stored.
    pub(crate) fn trees(&self) -> impl Iterator<Item = Digest> {
        self.versions.iter().map(|version| version.tree).chain(self.parked.values().copied())
    }
}
