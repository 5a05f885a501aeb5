//! A scope's lock, history and keys, read together while no other process may change them.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use skillfetch_format::{
    Diagnostic, Error, ErrorKind, Limits, Origin, Result, SkillName, is_plain_web_url,
};

use crate::contents::Contents;
use crate::difference::telling_files;
use crate::history::History;
use crate::journal::{self, Guard, OnWait, Recovery};
use crate::keys::Keys;
use crate::locations::Locations;
use crate::stored::lock::Lock;
use crate::tree::{Found, Tree};
use crate::{Demands, Record, Scope, ScopeKind, Target, Version, stored};

/// What a scope has installed. It keeps other skillfetch processes waiting, so drop it soon.
#[derive(Debug)]
pub struct State {
    pub(crate) scope: Scope,
    pub(crate) locations: Locations,
    pub(crate) lock: Arc<Lock>,
    pub(crate) history: Arc<History>,
    pub(crate) keys: Keys,
    pub(crate) recovery: Recovery,
    pub(crate) limits: Limits,
    pub(crate) demands: Demands,
    _guard: Guard,
}

impl State {
    /// Reads the scope, after finishing or undoing a commit that was interrupted. Where nothing
    /// was ever installed, this creates no file.
    #[doc(hidden)]
    pub fn open(scope: &Scope, on_wait: OnWait<'_>) -> Result<Self> {
        Self::under(scope, Guard::for_reading(scope, on_wait)?)
    }

    pub(crate) fn under(scope: &Scope, guard: Guard) -> Result<Self> {
        let recovery =
            if guard.excludes_commits() { journal::recover(scope)? } else { Recovery::default() };
        Self::load(scope, guard, recovery)
    }

    /// Reads the scope as it lies, and leaves an interrupted commit to the next command.
    #[doc(hidden)]
    pub fn read_only(scope: &Scope, on_wait: OnWait<'_>) -> Result<Self> {
        Self::load(scope, Guard::for_reading(scope, on_wait)?, Recovery::default())
    }

    fn load(scope: &Scope, guard: Guard, recovery: Recovery) -> Result<Self> {
        Ok(Self {
            scope: scope.clone(),
            locations: Locations::new(scope),
            lock: stored::lock::load(scope)?,
            history: stored::history::load(scope)?,
            keys: stored::keys::load(scope)?,
            recovery,
            limits: Limits::default(),
            demands: Demands::default(),
            _guard: guard,
        })
    }

    /// Sets the bounds within which a SKILL.md is read, and the signers that the configuration names.
    #[doc(hidden)]
    pub fn within(self, limits: Limits, demands: Demands) -> Self {
        Self { limits, demands, ..self }
    }

    /// Like [`Scope::resolve`], but each target is looked up once.
    #[doc(hidden)]
    pub fn resolve(&self, target: &Target) -> Result<PathBuf> {
        self.locations.of(target)
    }

    /// Fails if `target` has a file, a link or an unreadable folder where the skill `name` would go, which not even `--force`
    /// replaces. A link to its copy in another of `targets` is as good as a copy.
    #[doc(hidden)]
    pub fn check_room(&self, name: &SkillName, target: &Target, targets: &[Target]) -> Result<()> {
        let folder = self.locations.of(target)?;
        let path = folder.join(name.as_str());
        if Found::at(&path)? != Found::Other
            || self.locations.copies(targets, name)?.iter().all(|(_, other)| *other != folder)
        {
            return Ok(());
        }
        let what = if path.exists() {
            "a link or a file, not a folder"
        } else {
            "a link that leads nowhere"
        };
        Err(Error::new(ErrorKind::Conflict, format!("{target}/{name} is {what}")))
    }

    /// What opening it had to put right, and what it could not.
    #[doc(hidden)]
    pub fn remarks(&self) -> impl Iterator<Item = &Diagnostic> {
        self.recovery.remarks.iter().chain(&self.recovery.warnings)
    }

    /// The locked skills, by name.
    pub fn records(&self) -> impl Iterator<Item = (&SkillName, &Record)> {
        self.lock.iter()
    }

    /// The locked skill `name`.
    pub fn record(&self, name: &SkillName) -> Result<&Record> {
        self.lock.get(name).ok_or_else(|| {
            let (place, other) = match self.scope.kind() {
                ScopeKind::Project => ("in this project", "; add -g for the user's"),
                ScopeKind::User => ("for the user", ""),
            };
            Error::new(ErrorKind::UnknownSkill, format!("no skill `{name}` is installed {place}"))
                .with_hint(format!("`skillfetch list` shows what is installed{other}"))
        })
    }

    /// The versions of `name`, oldest first. A removed skill still has them.
    pub fn versions(&self, name: &SkillName) -> &[Version] {
        self.history.skills.get(name).map_or(&[], |history| &history.versions)
    }

    /// The number of the version of `name` that the lock describes.
    pub fn active_version(&self, name: &SkillName) -> Option<u32> {
        self.history.skills.get(name)?.version_of(self.lock.get(name)?).map(Version::number)
    }

    /// The origins that this user has approved `name` from, for its present publisher.
    #[doc(hidden)]
    pub fn approved_origins(&self, name: &SkillName) -> BTreeSet<Origin> {
        let Some(locked) = self.lock.get(name) else { return BTreeSet::new() };
        let publisher = locked.publisher();
        // Off the web, one publisher's name can stand for several folders, or several logins.
        let is_same_place = |record: &Record| {
            record.publisher() == publisher
                && (is_plain_web_url(record.source.url())
                    || record.source.url() == locked.source.url())
        };
        let versions = self.versions(name).iter().filter(|version| is_same_place(version.record()));
        versions.flat_map(|version| version.approval.origins.iter().cloned()).collect()
    }

    /// Whether it is more than the lock's word that the locked files of `name` are those of its
    /// commit or its hash: this machine has read them from there, or that hash is the one file's.
    #[doc(hidden)]
    pub fn has_confirmed_files(&self, name: &SkillName) -> bool {
        let Some(locked) = self.lock.get(name) else { return false };
        let was_read = |version: &Version| {
            (&version.record.subtree, version.record.sha256) == (&locked.subtree, locked.sha256)
                && version.record.file_urls.keys().eq(locked.file_urls.keys())
                && !version.approval.origins.is_empty()
                && version.record.has_same_published_files(locked)
        };
        let is_its_own_hash = locked.subtree.is_none()
            && locked.executable.is_empty()
            && locked.files.values().eq([&locked.sha256]);
        is_its_own_hash || self.versions(name).iter().any(was_read)
    }

    /// The places of the locked folders of `name`, whether or not they exist.
    pub(crate) fn folders(&self, name: &SkillName) -> impl Iterator<Item = PathBuf> {
        let targets = self.lock.get(name).into_iter().flat_map(Record::targets);
        targets
            .flat_map(|target| self.locations.of(target))
            .map(|folder| folder.join(name.as_str()))
    }

    /// The records that the folders of `name` hold files of: the locked one or, where the lock has
    /// moved on and a folder has not, the version that was placed last. A mix of them gives both.
    pub(crate) fn records_on_disk(&self, name: &SkillName) -> Result<Vec<&Record>> {
        let locked = self.record(name)?;
        let Some(placed) = self.history.of(name).placed_beside(locked).map(Version::record) else {
            return Ok(vec![locked]);
        };
        let (contents, trees) = self.read_folders(name)?;
        let holds = |tree: &Tree, record, other| {
            telling_files(record, other, tree, &contents).next().is_some()
        };
        let is_old = |tree: &Tree| holds(tree, placed, locked);
        let is_only_old = |tree: &Tree| is_old(tree) && !holds(tree, locked, placed);
        let has_locked = trees.is_empty() || !trees.iter().all(is_only_old);
        let records = [trees.iter().any(is_old).then_some(placed), has_locked.then_some(locked)];
        Ok(records.into_iter().flatten().collect())
    }

    /// The history's objects with all that is in the folders of `name`, and the trees of those.
    pub(crate) fn read_folders(&self, name: &SkillName) -> Result<(Contents, Vec<Tree>)> {
        let (mut contents, mut trees) = (Contents::new(&self.scope), Vec::new());
        for folder in self.folders(name) {
            if let Found::Folder(tree) = Found::at(&folder)? {
                contents.add_folder(&folder, &tree);
                trees.push(tree);
            }
        }
        Ok((contents, trees))
    }
}
