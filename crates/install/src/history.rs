//! Every state that a scope's skills have had, numbered and immutable.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::{Duration, SystemTime};

use skillfetch_format::{Digest, FilePath, Publisher, SkillName, named_enum};

use crate::approval::Approval;
use crate::contents::Contents;
use crate::difference::{differences, telling_files};
use crate::tree::Tree;
use crate::{Difference, Record, Scope, Target};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct History {
    /// The project or the home, so that the history of a deleted project can be recognised.
    pub(crate) root: PathBuf,
    pub(crate) skills: BTreeMap<SkillName, SkillHistory>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct SkillHistory {
    /// Numbers are not given out twice, even after a clean.
    pub(crate) last_number: u32,
    pub(crate) active: Option<u32>,
    pub(crate) versions: Vec<Version>,
    /// The targets whose folder of this name is ours. The lock cannot vouch for that.
    pub(crate) placed: BTreeSet<Target>,
    /// While the skill is disabled, what each target gets back.
    pub(crate) parked: BTreeMap<Target, Parked>,
    /// The publishers from which the user has let agents see it unsigned.
    pub(crate) unsigned_from: BTreeSet<Publisher>,
}

/// One folder of a disabled skill.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Parked {
    pub(crate) tree: Digest,
    /// The record that it started as. Its files are a publisher's or a lock's, whatever the lock says
    /// later, and only the others are the user's. An old history may not know it.
    pub(crate) base: Option<Record>,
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

impl VersionKind {
    /// That of the files that `record` lists.
    pub(crate) fn of(record: &Record) -> Self {
        if record.is_edited() { Self::Edited } else { Self::Installed }
    }
}

/// One state that a skill has had.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Version {
    pub(crate) number: u32,
    pub(crate) kind: VersionKind,
    /// Seconds since 1970.
    pub(crate) saved_at: u64,
    pub(crate) tree: Digest,
    pub(crate) record: Record,
    pub(crate) approval: Approval,
    /// Whether it is an edit that came with a lock, or builds on one, and so is not the user's.
    pub(crate) is_from_lock: bool,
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
}

impl History {
    pub(crate) fn of(&self, name: &SkillName) -> &SkillHistory {
        static NONE: LazyLock<SkillHistory> = LazyLock::new(SkillHistory::default);
        self.skills.get(name).unwrap_or(&NONE)
    }
}

impl SkillHistory {
    /// The versions that hold the files of `record`, from its origin. An approval is of those very
    /// bytes, so it counts whichever path on the origin gave them.
    pub(crate) fn versions_of(&self, record: &Record) -> impl Iterator<Item = &Version> {
        let same = self.versions.iter().filter(|version| version.record.has_same_files(record));
        same.filter(|version| version.record.origin() == record.origin())
    }

    /// The version that holds the files of `record`, from its publisher.
    pub(crate) fn version_of(&self, record: &Record) -> Option<&Version> {
        let matching = self
            .versions
            .iter()
            .filter(|version| version.record.has_same_publisher_and_files(record));
        matching.min_by_key(|version| {
            (
                Some(version.number) != self.active,
                version.record.sha256() != record.sha256(),
                version.kind,
            )
        })
    }

    /// The approval of the version that `record` describes, claim and all.
    pub(crate) fn approval_of(&mut self, record: &Record) -> Option<&mut Approval> {
        let described = self.versions.iter_mut().filter(|version| {
            version.record.is_same_version(record)
                && version.record.has_same_publisher_and_files(record)
        });
        let version = described.min_by_key(|version| Some(version.number) != self.active)?;
        Some(&mut version.approval)
    }

    /// Compares a `parked` folder, whose content is `tree`, with the record that it started as. That
    /// is `locked` unless the lock has moved on to other files. Where an old history does not say,
    /// it is the published version that the folder has files of and is most like.
    pub(crate) fn compare_parked<'a>(
        &'a self,
        parked: &'a Parked,
        locked: &'a Record,
        tree: &Tree,
        contents: &Contents,
    ) -> (&'a Record, Vec<Difference>) {
        let compare = |base: &'a Record| (base, differences(base, tree, contents));
        if let Some(base) = &parked.base {
            return compare(if base.has_same_files(locked) { locked } else { base });
        }
        let published = self.versions.iter().filter(|version| {
            version.kind == VersionKind::Installed
                && telling_files(&version.record, locked, tree, contents).next().is_some()
        });
        published.map(|version| compare(&version.record)).fold(compare(locked), |best, other| {
            if other.1.len() < best.1.len() { other } else { best }
        })
    }

    /// Whether `tree`, found at `path`, is the folder that this machine placed in `target`. A link may
    /// have come since and lead to any folder of the project, so behind one it must be a skill.
    pub(crate) fn has_placed(
        &self,
        scope: &Scope,
        target: &Target,
        path: &Path,
        tree: &Tree,
    ) -> bool {
        let is_direct =
            scope.kind().is_global() || path.parent() == Some(&scope.root().join(target.as_str()));
        self.placed.contains(target) && (is_direct || tree.file("SKILL.md").is_some())
    }

    /// The version that was placed last.
    pub(crate) fn active_version(&self) -> Option<&Version> {
        self.versions.iter().find(|version| Some(version.number) == self.active)
    }

    /// The version that was placed last, if the lock has since moved on to other files.
    pub(crate) fn placed_beside(&self, locked: &Record) -> Option<&Version> {
        self.active_version().filter(|version| !version.record.has_same_files(locked))
    }

    /// The version that an update is compared with: the one placed last, so that a lock that has moved
    /// on hides nothing. A lock that has gone back, as on another branch, is itself the baseline if
    /// the user approved that version or started from it.
    pub(crate) fn baseline(&self, locked: &Record) -> Option<&Version> {
        let placed = self.active_version()?;
        let is_first =
            |version: &Version| self.versions.first().is_some_and(|it| it.number == version.number);
        let is_known = |version: &&Version| version.approval.kind.is_some() || is_first(version);
        Some(self.versions_of(locked).find(is_known).unwrap_or(placed))
    }

    /// Compares `tree` with `locked` or, if the lock has moved on through version control and the
    /// folder has not, with the version that was placed last. Whose files are in it tells which
    /// is likelier. A merge or a diff needs more than that, and asks [`start_of`](Self::start_of).
    pub(crate) fn compare<'a>(
        &'a self,
        locked: &'a Record,
        tree: &Tree,
        contents: &Contents,
    ) -> (&'a Record, Vec<Difference>) {
        let from_lock = differences(locked, tree, contents);
        let Some(Version { record: placed, kind, .. }) = self.placed_beside(locked) else {
            return (locked, from_lock);
        };
        let from_placed = differences(placed, tree, contents);
        let new_files: Vec<_> = telling_files(locked, placed, tree, contents).collect();
        let has_old_files = telling_files(placed, locked, tree, contents).next().is_some();
        let is_placed = match () {
            () if new_files.contains(&&FilePath::skill_md()) => false,
            () if new_files.is_empty() && has_old_files => true,
            () => *kind == VersionKind::Installed && from_placed.len() < from_lock.len(),
        };
        if is_placed { (placed, from_placed) } else { (locked, from_lock) }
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
                && version.record.is_same_version(record)
                && version.record.has_same_publisher_and_files(record)
                && (version.kind == kind
                    || kind != VersionKind::Installed && version.kind == VersionKind::Installed)
        };
        let index = self.versions.iter().position(is_same).unwrap_or_else(|| {
            self.last_number = self.last_number.saturating_add(1);
            self.versions.push(Version {
                number: self.last_number,
                kind,
                saved_at: now.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_secs(),
                tree,
                record: record.clone(),
                approval: Approval::default(),
                is_from_lock: false,
            });
            self.versions.len() - 1
        });
        let version = &mut self.versions[index];
        // Pinning it must not lead back to a source that the skill has left.
        version.record.move_to(record);
        version
    }

    /// Notes that the user has moved the download of `old` to the source of `new`.
    pub(crate) fn move_source(&mut self, old: &Record, new: &Record) {
        for record in self.versions.iter_mut().map(|version| &mut version.record) {
            if record.is_same_version(new) && record.has_same_publisher_and_files(old) {
                record.move_to(new);
            }
        }
    }

    /// How many parked folders hold files of the user's that no version has.
    pub(crate) fn parked_edits(&self) -> usize {
        let is_own = |parked: &&Parked| {
            self.versions.iter().all(|version| version.tree != parked.tree)
                && parked.base.as_ref().is_none_or(|base| base.tree().digest() != parked.tree)
        };
        self.parked.values().filter(is_own).count()
    }

    /// Every tree that must stay stored, with the record that it started as.
    pub(crate) fn trees(&self) -> impl Iterator<Item = (Digest, Option<&Record>)> {
        let parked = self.parked.values().map(|parked| (parked.tree, parked.base.as_ref()));
        self.versions.iter().map(|version| (version.tree, Some(&version.record))).chain(parked)
    }
}
