//! Holding the skills of one lock to it, and to the trust rules.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use skillfetch_format::{ErrorKind, Result, SkillName};
use skillfetch_install::{
    DenyRules, Environment, Installed, Planner, Policy, Record, Scope, ScopeKind, State,
};

use super::Auditor;
use super::layout::LOCK_FILE;
use super::report::{LockedSkill, SkipReason};
use crate::{Event, Provenance};

impl Auditor<'_> {
    /// If the lock cannot be read, its skills count as unmanaged, and the audit fails.
    pub(super) fn audit_lock(&mut self, kind: ScopeKind, environment: &Environment) {
        let scope = Scope::new(kind, environment);
        let lock = (scope.as_ref())
            .map_or_else(|_| environment.current_dir().join(LOCK_FILE), Scope::lock_path);
        if let Err(error) = scope.and_then(|scope| self.audit_scope(&scope)) {
            self.search.gaps.fail(&lock, error);
        }
    }

    fn audit_scope(&mut self, scope: &Scope) -> Result<()> {
        let client = self.client;
        let package = self.packages.of(scope.root(), &mut self.search.gaps);
        // Findings are judged on the files that were read, of managed and unmanaged skills alike.
        let policy = Policy { deny: DenyRules::default(), ..package.policy.clone() };
        let state = State::read_only(scope, &|path| client.emit(Event::Waiting { path }))?;
        let state = state.within(client.limits().clone(), policy.demands.clone());
        let planner = Planner::new(state, policy);

        // A lock may name folders that no agent is known for.
        let state = planner.state();
        let targets: BTreeSet<_> = state.records().flat_map(|(_, it)| it.targets()).collect();
        for target in targets {
            let folder = state.resolve(target)?;
            if self.is_asked_for(&folder) {
                self.search.skills_folder(&folder)?;
            }
        }
        state.records().try_for_each(|(name, it)| self.audit_locked(&planner, scope, name, it))
    }

    fn audit_locked(
        &mut self,
        planner: &Planner,
        scope: &Scope,
        name: &SkillName,
        record: &Record,
    ) -> Result<()> {
        let errors_before = self.search.gaps.unreadable.len();
        let mut copies = Vec::new();
        for (real, paths) in self.places(planner.state(), name, record)? {
            let read = real.exists().then(|| self.read(&real, &paths));
            copies.push((real, paths, read));
        }
        let all_read = || copies.iter().flat_map(|(.., read)| read);
        // The comparison would hash the files that were too large to read.
        let is_compared = !copies.is_empty() && !all_read().any(|it| it.is_over_limit);
        let files = all_read().flat_map(|read| read.files.values());
        let hashes = files.map(|file| (&*file.location, file.digest)).collect();
        let installed =
            is_compared.then(|| planner.state().inspect_with(name, &hashes)).transpose()?;
        let is_present = copies.iter().any(|(.., read)| read.is_some());
        let breach = (is_compared && record.is_enabled())
            .then(|| planner.check_on_disk(name).err())
            .flatten()
            // That its files are missing is told as drift.
            .filter(|error| is_present || error.kind() != ErrorKind::InvalidState);

        for (real, paths, read) in copies {
            let folders = installed.iter().flat_map(Installed::folders);
            let folders: Vec<_> = folders.filter(|folder| paths.contains(&folder.path)).collect();
            let drift: Vec<_> = folders.iter().flat_map(|it| it.differences.clone()).collect();
            let failed = folders.iter().find_map(|it| Some((&it.path, it.error.clone()?)));
            if !record.is_enabled() && drift.is_empty() && failed.is_none() {
                self.search.gaps.skip(&real, SkipReason::Disabled);
                continue;
            }
            if let Some((path, error)) = failed
                && self.search.gaps.unreadable.len() == errors_before
            {
                self.search.gaps.fail(path, error);
            }
            let locked = LockedSkill {
                lock: scope.lock_path(),
                scope: scope.kind(),
                provenance: (installed.as_ref())
                    .map_or_else(|| Provenance::new(record, None, false), Provenance::of),
                edited: record.is_edited(),
                present: read.is_some(),
                drift,
                breach: breach.clone(),
            };
            self.examine(&real, &paths, &read.unwrap_or_default(), Some((&locked, record)));
            self.managed.insert(real);
        }
        Ok(())
    }

    /// The wanted folders of the skill `name`, by where each really is, with all paths that lead there.
    fn places(
        &self,
        state: &State,
        name: &SkillName,
        record: &Record,
    ) -> Result<BTreeMap<PathBuf, BTreeSet<PathBuf>>> {
        let mut places: BTreeMap<PathBuf, BTreeSet<PathBuf>> = BTreeMap::new();
        for target in record.targets() {
            let path = state.resolve(target)?.join(name.as_str());
            let is_found = self.search.skills.contains_key(&path);
            let real = if is_found { None } else { dunce::canonicalize(&path).ok() };
            places.entry(real.unwrap_or_else(|| path.clone())).or_default().insert(path);
        }
        places.retain(|real, paths| {
            paths.extend(self.search.skills.get(real).into_iter().flatten().cloned());
            paths.iter().any(|path| self.is_asked_for(path))
        });
        Ok(places)
    }
}
