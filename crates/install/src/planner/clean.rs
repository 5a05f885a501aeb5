//! Planning to forget the history that nothing uses.

use skillfetch_format::{Diagnostic, LocalCase, Result, SkillName};

use super::Planner;
use crate::contents::Contents;
use crate::history::SkillHistory;
use crate::scope::USER_HISTORY_FILE;
use crate::{Action, Change, Overwrite, Record, Version, VersionKind, journal, stored, trust};

impl Planner {
    /// Forgets the versions of `only`, or of every skill, that are neither active, waiting for `enable`,
    /// nor the base of an edit that is; without `only`, also the history of deleted projects. The user's own saved states
    /// exist nowhere else, so they go only with [`Overwrite::SaveFirst`].
    #[doc(hidden)]
    pub fn clean(&mut self, only: Option<&SkillName>, overwrite: Overwrite) -> Result<()> {
        if let Some(name) = only.filter(|name| self.state.versions(name).is_empty()) {
            self.state.record(name)?;
        }
        let is_spared = |version: &Version| {
            let has_source =
                version.kind() == VersionKind::Installed && !version.record().is_by_agent();
            overwrite != Overwrite::SaveFirst && !has_source
        };
        let mut spared = 0;
        for (name, history) in self.state.history.skills.clone() {
            if only.is_some_and(|only| *only != name) {
                continue;
            }
            let record = self.state.lock.get(&name).cloned();
            let locked = self.state.active_version(&name);
            // A merge or a diff needs the version that an edit started from, and a source may have it no more.
            let placed = history.active_version().map(Version::record).filter(|_| record.is_some());
            let parked = history.parked.values().filter_map(|parked| parked.base.as_ref());
            let edits = record.iter().chain(placed).chain(parked).filter(|one| one.is_edited());
            let bases: Vec<_> = edits.map(Record::published_digest).collect();
            let is_base = |version: &Version| {
                version.kind() == VersionKind::Installed
                    && bases.contains(&version.record().published_digest())
            };
            let is_used = |version: &Version| {
                record.is_some() && [locked, history.active].contains(&Some(version.number()))
                    || history.parked.values().any(|parked| parked.tree == version.tree)
                    || is_base(version)
            };
            spared += history
                .versions
                .iter()
                .filter(|version| !is_used(version) && is_spared(version))
                .count();
            let mut cleaned = history.clone();
            let stays = |version: &Version| is_used(version) || is_spared(version);
            cleaned.versions.retain(|version| {
                stays(version)
                    || history
                        .versions
                        .iter()
                        .any(|edit| stays(edit) && trust::is_needed_as_proof(version, edit))
            });
            if cleaned != history {
                self.push(self.forgetting(name, history, cleaned));
            }
        }
        if only.is_none() {
            let pending = journal::pending_swaps(&self.state.scope)?;
            for file in stored::history::files(&self.state.scope)? {
                // Another project's trouble is none of this one's.
                let Ok(Some(history)) = stored::history::load_file(&file) else { continue };
                if pending.iter().any(|swap| swap.destination.starts_with(&history.root)) {
                    continue;
                }
                // The user's own history outlives a moved home.
                if !file.ends_with(USER_HISTORY_FILE)
                    && history.root.try_exists().is_ok_and(|exists| !exists)
                {
                    let saved = history.skills.values().flat_map(|skill| &skill.versions);
                    let parked = (history.skills.values().map(SkillHistory::parked_edits))
                        .filter(|_| overwrite != Overwrite::SaveFirst);
                    match saved.filter(|version| is_spared(version)).count() + parked.sum::<usize>()
                    {
                        0 => self.plan.abandoned.push((file, history.root)),
                        count => spared += count,
                    }
                }
            }
        }
        if spared > 0 {
            let message = format!(
                "unused versions that hold your own edits or a draft are kept ({spared}); --force forgets them too"
            );
            self.plan.remarks.push(Diagnostic::local(LocalCase::EditsKept, message));
        }
        Ok(())
    }

    fn forgetting(
        &self,
        name: SkillName,
        history_before: SkillHistory,
        history_after: SkillHistory,
    ) -> Change {
        let record = self.state.lock.get(&name).cloned();
        Change {
            history_after,
            ..Change::new(
                name,
                Action::Clean,
                record.clone(),
                record,
                history_before,
                Contents::new(&self.state.scope),
            )
        }
    }
}
