//! A scope's lock, history and keys, read together while no other process may change them.

use std::collections::BTreeSet;
use std::path::PathBuf;

use skillfetch_format::{
    Diagnostic, Error, ErrorKind, Limits, Origin, Result, SigningKey, SkillName,
};

use crate::commit::{self, Guard};
use crate::history::{Approval, History};
use crate::keys::Keys;
use crate::locations::Locations;
use crate::lock::Lock;
use crate::{Installed, Planner, Record, Scope, ScopeKind, Target, Version};

/// What a scope has installed. It keeps other skillfetch processes waiting, so drop it soon.
#[derive(Debug)]
pub struct State {
    pub(crate) scope: Scope,
    pub(crate) locations: Locations,
    pub(crate) lock: Lock,
    pub(crate) history: History,
    pub(crate) keys: Keys,
    pub(crate) remarks: Vec<Diagnostic>,
    pub(crate) limits: Limits,
    _guard: Guard,
}

impl State {
    /// Reads the scope, after finishing or undoing a commit that was interrupted. Where nothing
    /// was ever installed, this creates no file.
    #[doc(hidden)]
    pub fn open(scope: &Scope) -> Result<Self> {
        Self::under(scope, Guard::for_reading(scope)?)
    }

    pub(crate) fn under(scope: &Scope, guard: Guard) -> Result<Self> {
        let remarks =
            if guard.excludes_commits() { commit::recover(&scope.data_dir())? } else { Vec::new() };
        Ok(Self {
            scope: scope.clone(),
            locations: Locations::new(scope),
            lock: Lock::load(scope)?,
            history: History::load(scope)?,
            keys: Keys::load(scope)?,
            remarks,
            limits: Limits::default(),
            _guard: guard,
        })
    }

    /// Sets the bounds within which a SKILL.md is read.
    #[doc(hidden)]
    pub fn within(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Like [`Scope::resolve`], but each target is looked up once.
    #[doc(hidden)]
    pub fn resolve(&self, target: &Target) -> Result<PathBuf> {
        self.locations.of(target)
    }

    /// What opening it had to put right.
    #[doc(hidden)]
    pub fn remarks(&self) -> &[Diagnostic] {
        &self.remarks
    }

    /// The locked skills, by name.
    pub fn records(&self) -> impl Iterator<Item = (&SkillName, &Record)> {
        self.lock.skills.iter()
    }

    /// The locked skill `name`.
    pub fn record(&self, name: &SkillName) -> Result<&Record> {
        self.lock.skills.get(name).ok_or_else(|| {
            let (place, other) = match self.scope.kind() {
                ScopeKind::Project => ("in this project", "; add -g for the user's"),
                ScopeKind::User => ("for the user", ""),
            };
            Error::new(ErrorKind::UnknownSkill, format!("no skill `{name}` is installed {place}"))
                .with_hint(format!("`skillfetch list` shows what is installed{other}"))
        })
    }

    /// The locked skill `name`, compared with what is on disk.
    pub fn inspect(&self, name: &SkillName) -> Result<Installed> {
        Installed::inspect(self, name, self.record(name)?)
    }

    /// The versions of `name`, oldest first. A removed skill still has them.
    pub fn versions(&self, name: &SkillName) -> &[Version] {
        self.history.skills.get(name).map_or(&[], |history| &history.versions)
    }

    /// The number of the version of `name` that the lock describes.
    pub fn active_version(&self, name: &SkillName) -> Option<u32> {
        self.history.skills.get(name)?.version_of(self.lock.skills.get(name)?).map(Version::number)
    }

    /// Whether the lock holds an edit of `name` that this user did not make, which no proof covers.
    #[doc(hidden)]
    pub fn has_foreign_edit(&self, name: &SkillName) -> bool {
        (self.lock.skills.get(name))
            .is_some_and(|record| record.is_edited() && !self.history.of(name).is_own_edit(record))
    }

    /// Whether this user has approved what the lock holds of `name`, with the proof that it claims.
    #[doc(hidden)]
    pub fn has_approved(&self, name: &SkillName) -> bool {
        (self.lock.skills.get(name).zip(self.history.skills.get(name)))
            .is_some_and(|(record, history)| history.has_approved(record, Approval::Reviewed))
    }

    /// The key that this user has pinned for `origin`.
    #[doc(hidden)]
    pub fn pinned_key(&self, origin: &Origin) -> Option<SigningKey> {
        self.keys.pinned.get(origin).copied()
    }

    /// The origins that this user has approved `name` from, for its present publisher.
    #[doc(hidden)]
    pub fn approved_origins(&self, name: &SkillName) -> BTreeSet<Origin> {
        let publisher = self.lock.skills.get(name).map(Record::origin);
        let versions = self
            .versions(name)
            .iter()
            .filter(|version| Some(version.record().origin()) == publisher);
        versions.flat_map(|version| version.origins.iter().cloned()).collect()
    }

    /// Starts a plan of changes to this state.
    #[doc(hidden)]
    pub fn plan(self) -> Planner {
        Planner::new(self)
    }
}
