//! The one routine that takes a skill from one record to another without losing a user's byte.

mod occupied;

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use skillfetch_format::{Diagnostic, Error, ErrorKind, Limits, LocalCase, Result, SkillName};

use super::admission::Admitted;
use super::carry_over::Current;
use super::unpark::unpark;
use super::{Overwrite, Planner};
use crate::contents::Contents;
use crate::difference::{has_skill_md_of, telling_files};
use crate::history::Parked;
use crate::tool_cache::has_only_caches;
use crate::tree::{Found, Tree};
use crate::{
    Action, Change, Destination, Difference, DifferenceKind, Effect, Record, Scope, Target,
    Version, VersionKind,
};

/// What the lock is to say, and what the folders are to hold.
pub(super) enum Goal<'a> {
    /// The folders hold these files, with those that the user added.
    Place(&'a Admitted, Tree, Overwrite),
    /// Each folder gets back what it had.
    Restore(&'a Admitted),
    /// The record changes or goes. Folders may be taken out, but none is written.
    Amend(Option<&'a Record>),
}

pub(super) struct Request<'a> {
    pub(super) name: &'a SkillName,
    pub(super) action: Action,
    pub(super) goal: Goal<'a>,
    pub(super) contents: Contents,
}

impl Planner {
    /// Works out the change for `request`, without adding it to the plan.
    pub(super) fn transition(&self, request: Request<'_>) -> Result<Change> {
        let Request { name, action, goal, contents } = request;
        let scope = &self.state.scope;
        let before = self.state.lock.get(name).cloned();
        let after = match &goal {
            Goal::Place(admitted, ..) | Goal::Restore(admitted) => Some(admitted.record().clone()),
            Goal::Amend(after) => after.cloned(),
        };
        let history = self.state.history.of(name).clone();
        let old = self.state.locations.copies(before.iter().flat_map(Record::targets), name)?;
        let new = self.state.locations.copies(after.iter().flat_map(Record::targets), name)?;
        let change = Change::new(name.clone(), action, before, after, history, contents);
        let mut transition =
            Transition { scope, limits: &self.state.limits, change, goal, now: self.now };
        transition.change.history_after.parked.clear();

        let has = |targets: &[(Target, PathBuf)], folder: &PathBuf| {
            targets.iter().any(|(_, other)| other == folder)
        };
        let mut places = Vec::new();
        for (target, folder) in
            old.iter().chain(new.iter().filter(|(_, folder)| !has(&old, folder)))
        {
            let path = folder.join(transition.change.name.as_str());
            let found = Found::at(&path)?;
            if let Some(tree) = found.tree() {
                transition.change.contents.add_folder(&path, tree);
            }
            let destination = Destination {
                target: target.clone(),
                path,
                wanted: found.clone(),
                found,
                edits: Vec::new(),
                saved_as: None,
                merged: None,
            };
            places.push((destination, has(&old, folder), has(&new, folder)));
        }
        transition.save_locked_version();
        transition.save_dropped_parked(&old)?;
        let mut conflicts = Vec::new();
        for (mut destination, was_locked, stays) in places {
            match transition.place(&mut destination, was_locked, stays) {
                Err(error) if error.kind() == ErrorKind::MergeConflict => {
                    conflicts.push((destination.target.clone(), error));
                }
                outcome => outcome?,
            }
            transition.change.destinations.push(destination);
        }
        // The conflicts of all folders are named at once.
        let mut conflicts = conflicts.into_iter();
        let Some((_, mut error)) = conflicts.next() else { return Ok(transition.change) };
        for (target, other) in conflicts {
            let details = other.details().iter().map(|it| format!("in {target}/{name}, {it}"));
            error = details.fold(error, Error::with_detail);
        }
        Err(error)
    }
}

struct Transition<'a> {
    scope: &'a Scope,
    limits: &'a Limits,
    change: Change,
    goal: Goal<'a>,
    now: SystemTime,
}

impl Transition<'_> {
    /// Only a download or the locked version is merged into, since only their reviews show the result.
    fn is_merge(&self) -> bool {
        matches!(self.goal, Goal::Place(.., overwrite) if overwrite.merges())
            && matches!(self.change.action, Action::Install | Action::Update | Action::Sync)
    }

    /// A clone that came with its skills has no history yet; give it the state that it leaves.
    /// Only the folders count: what is stored for another project was not approved for this one.
    fn save_locked_version(&mut self) {
        let change = &mut self.change;
        if let Some(before) = change.before.clone()
            && change.history_after.version_of(&before).is_none()
            && before.files().values().all(|digest| change.contents.is_in_folders(*digest))
        {
            change.save(VersionKind::of(&before), &before, before.tree(), self.now);
        }
    }

    /// Saves the user's files that are parked for a target which the lock has since dropped.
    fn save_dropped_parked(&mut self, locked: &[(Target, PathBuf)]) -> Result<()> {
        let mut dropped = self.change.history_before.parked.clone();
        dropped.retain(|target, _| locked.iter().all(|(other, _)| other != target));
        for (target, parked) in dropped {
            let Some(Current { tree, base, differences, .. }) = self.unpark(&target, &parked)?
            else {
                continue;
            };
            if differences.iter().any(|difference| difference.kind != DifferenceKind::Missing) {
                let number = self.change.save(VersionKind::Edited, &base, tree, self.now);
                let message = format!(
                    "the lock no longer has {target}; your files from there are saved as version {number}"
                );
                self.change.remarks.push(Diagnostic::local(LocalCase::EditsKept, message));
            }
        }
        Ok(())
    }

    fn place(
        &mut self,
        destination: &mut Destination,
        was_locked: bool,
        stays: bool,
    ) -> Result<()> {
        let parked =
            self.change.history_before.parked.get(&destination.target).filter(|_| was_locked);
        let parked = parked.cloned().map(|parked| self.unpark(&destination.target, &parked));
        let parked = parked.transpose()?.flatten();
        let is_import = self.change.action == Action::Import;
        let is_ours = |tree: &&Tree| is_import || was_locked && self.is_ours(destination, tree);
        let on_disk = destination.found.tree().filter(is_ours).cloned();
        let is_foreign = destination.found != Found::Nothing && on_disk.is_none();
        let on_disk = on_disk.and_then(|tree| self.compare(&destination.path, tree));
        // The lock may have enabled a parked skill, and bringing it back takes a verdict.
        let may_write = on_disk.is_some() || !matches!(self.goal, Goal::Amend(_));
        let current = self.choose(on_disk, parked, destination)?;
        self.change.has_unknown_base |= current.as_ref().is_some_and(|it| it.rival.is_some());

        let wanted = match (&current, stays) {
            (_, false) => None,
            (Some(current), true) => Some(self.successor(current, destination)?),
            (None, true) => self.first_content()?,
        };
        destination.merged = wanted.clone().filter(|_| self.is_merge());
        let is_enabled = may_write && self.change.after.as_ref().is_some_and(Record::is_enabled);
        // A folder that only stays is not tidied.
        let as_it_is = current.as_ref().filter(|_| stays && !matches!(self.goal, Goal::Place(..)));
        let as_it_is = as_it_is.and_then(|current| current.on_disk.clone());
        let wanted_on_disk = as_it_is.or(wanted.clone()).filter(|_| is_enabled);
        let is_placed = wanted_on_disk.is_some();
        if is_foreign {
            self.meet_foreign(destination, wanted_on_disk, was_locked)?;
        } else {
            destination.wanted = wanted_on_disk.map_or(Found::Nothing, Found::Folder);
        }
        let placed = &mut self.change.history_after.placed;
        if is_placed {
            placed.insert(destination.target.clone());
        } else {
            placed.remove(&destination.target);
        }
        // What is placed starts as the new record. What is only put aside stays what it was.
        let base = match (&self.goal, &current) {
            (Goal::Amend(_), Some(current)) => Some(current.base.clone()),
            _ => self.change.after.clone(),
        };
        if let Some(current) = current {
            let survives = |difference: &Difference| {
                destination.wanted.tree().is_some_and(|tree| {
                    tree.nodes.get(&difference.path) == current.tree.nodes.get(&difference.path)
                })
            };
            let is_lost = |difference: &Difference| {
                difference.kind != DifferenceKind::Missing && !survives(difference)
            };
            // Even a merge that went well can be undone.
            let is_merged = self.is_merge()
                && !has_only_caches(&current.tree)
                && current.differences.iter().any(Difference::is_edit);
            // A teammate's edit cannot be downloaded again.
            let is_only_copy = current.base.is_edited()
                && destination.effect() != Effect::Keep
                && self.change.history_after.version_of(&current.base).is_none()
                && self.change.action != Action::Sync;
            // An import locks the very files that it finds.
            if !is_import && (is_merged || is_only_copy || current.differences.iter().any(is_lost))
            {
                destination.saved_as = Some(self.change.save(
                    VersionKind::Edited,
                    &current.base,
                    current.tree,
                    self.now,
                ));
            }
            destination.edits = current.differences;
        }
        if let Some(tree) = wanted.filter(|_| !is_enabled) {
            let parked = Parked { tree: tree.digest(), base };
            self.change.history_after.parked.insert(destination.target.clone(), parked);
            let is_lost = |(_, file)| !self.change.contents.is_stored(file);
            self.change.repairs_objects |=
                matches!(self.goal, Goal::Place(..)) && tree.files().any(is_lost);
            self.change.kept_trees.push(tree);
        }
        Ok(())
    }

    /// Version control can bring a folder back while the skill is parked. The state that does not
    /// go on is saved first, if it holds anything of the user's.
    fn choose(
        &mut self,
        on_disk: Option<Current>,
        parked: Option<Current>,
        destination: &mut Destination,
    ) -> Result<Option<Current>> {
        // A verdict is on the locked files, so `enable` brings back no others.
        let is_outdated = match (&self.goal, &parked) {
            (Goal::Restore(admitted), Some(parked)) => {
                !parked.base.has_same_files(admitted.record())
            }
            _ => false,
        };
        let (on_disk, parked) = match (on_disk, parked) {
            (Some(on_disk), Some(parked)) => (on_disk, parked),
            (None, _) if is_outdated => {
                let message = "it was disabled with other files than the lock has now";
                return Err(self.scope.kind().needs_sync(message));
            }
            (on_disk, parked) => return Ok(on_disk.or(parked)),
        };
        let was_enabled = self.change.before.as_ref().is_some_and(Record::is_enabled);
        if !is_outdated
            && on_disk.differences.is_empty()
            && (!was_enabled || self.change.action == Action::Enable)
        {
            return Ok(Some(parked));
        }
        if !parked.differences.is_empty() {
            destination.saved_as =
                Some(self.change.save(VersionKind::Edited, &parked.base, parked.tree, self.now));
        }
        Ok(Some(on_disk))
    }

    /// The lock alone does not make a folder ours, since anyone may have written the lock. Either
    /// this machine placed it, or its SKILL.md is the locked one, or the user asks to merge it.
    fn is_ours(&self, destination: &Destination, tree: &Tree) -> bool {
        let Some(before) = &self.change.before else {
            return false;
        };
        let Destination { target, path, .. } = destination;
        // In a clone that came with its skills, nothing else tells an edited SKILL.md from a stranger's.
        // The folder is saved first, as under `--force`.
        let is_to_merge = self.is_merge() && before.is_enabled() && tree.file("SKILL.md").is_some();
        is_to_merge
            || self.change.history_before.has_placed(self.scope, target, path, tree)
            || has_skill_md_of(before, tree, &self.change.contents)
    }

    fn compare(&self, path: &Path, on_disk: Tree) -> Option<Current> {
        let Change { before, after, history_before, contents, .. } = &self.change;
        let Some(locked) = before else {
            // An import: the folder starts as the record that was made of it.
            let current = Current::of(on_disk.clone(), after.as_ref()?, contents);
            return Some(Current { on_disk: Some(on_disk), ..current });
        };
        let placed = history_before.placed_beside(locked).map(Version::record);
        let as_edit_of = |base: &Record| {
            let other = placed.map(|placed| if base == locked { placed } else { locked });
            let mut tree = on_disk.clone();
            for path in
                other.into_iter().flat_map(|other| telling_files(other, base, &on_disk, contents))
            {
                tree.nodes.remove(path.as_str());
            }
            Current { on_disk: Some(on_disk.clone()), ..Current::of(tree, base, contents) }
        };
        let start = history_before.start_of(locked, path, &on_disk, contents);
        Some(Current { rival: start.rival.map(as_edit_of).map(Box::new), ..as_edit_of(start.base) })
    }

    /// What `parked` holds. Where that is damaged, a command that brings the published files or
    /// removes the skill goes on with what is left, and so is the way out for the others.
    fn unpark(&mut self, target: &Target, parked: &Parked) -> Result<Option<Current>> {
        let may_salvage =
            matches!(self.goal, Goal::Place(..)) || self.change.action == Action::Remove;
        let (current, has_lost_edits) = unpark(&self.change, parked, may_salvage)?;
        if has_lost_edits {
            let message = format!(
                "the stored copy of {target}/{} is damaged, and some of your changes to it cannot be read",
                self.change.name
            );
            self.change.remarks.push(Diagnostic::local(LocalCase::Damaged, message));
        }
        Ok(current)
    }

    /// What a target gets that has nothing of the skill.
    fn first_content(&self) -> Result<Option<Tree>> {
        match &self.goal {
            Goal::Place(_, tree, _) => Ok(Some(tree.clone())),
            Goal::Restore(admitted) => {
                match self.change.history_before.version_of(admitted.record()) {
                    Some(_) => Ok(Some(admitted.record().tree())),
                    None => Err(self
                        .scope
                        .kind()
                        .needs_sync("its files were never approved on this machine")),
                }
            }
            Goal::Amend(_) => Ok(None),
        }
    }
}
