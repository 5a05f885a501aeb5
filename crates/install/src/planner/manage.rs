//! Planning what needs no download: remove, pin, edit, enable, disable.

use bytes::Bytes;
use std::path::{Path, PathBuf};

use skillfetch_format::{
    Diagnostic, Error, ErrorKind, FilePath, LocalCase, Result, SkillMd, SkillName,
};

use super::admission::Basis;
use super::transition::{Goal, Request};
use super::{Overwrite, Planner};
use crate::contents::Contents;
use crate::tree::Node;
use crate::trust::{self, Route};
use crate::{Action, Change, Effect, Record, SkillState, Target, Version, VersionKind};

impl Planner {
    fn change(&self, name: &SkillName, action: Action, goal: Goal<'_>) -> Result<Change> {
        self.transition(Request { name, action, goal, contents: Contents::new(&self.state.scope) })
    }

    /// Changes the record of `name`, and writes none of its files.
    fn amend(
        &mut self,
        name: &SkillName,
        action: Action,
        amend: impl FnOnce(&mut Record),
    ) -> Result<()> {
        let mut after = self.state.record(name)?.clone();
        amend(&mut after);
        let after = Some(after).filter(|after| !after.targets.is_empty());
        let mut change = self.change(name, action, Goal::Amend(after.as_ref()))?;
        if change.after.is_none() {
            change.history_after.active = None;
        }
        if action == Action::Remove {
            let leaving = change.destinations.iter().filter(|one| one.effect() == Effect::Delete);
            let folders: Vec<&Path> = leaving.map(|one| one.path.as_path()).collect();
            for link in self.state.links_to(name, &folders) {
                let message = format!("the link {link} will lead nowhere; delete it too");
                change.remarks.push(Diagnostic::local(LocalCase::ForeignFolder, message));
            }
            let has_left = |target: &&Target| {
                after.as_ref().is_some_and(|after| !after.targets.contains(*target))
                    && change.destinations.iter().all(|one| one.target != **target)
                    && (self.state.resolve(target))
                        .is_ok_and(|folder| folder.join(name.as_str()).is_symlink())
            };
            let links = self.state.record(name)?.targets().filter(has_left).map(|target| {
                let message = format!("agents see it until you delete the link {target}/{name}");
                Diagnostic::local(LocalCase::ForeignFolder, message)
            });
            let links: Vec<_> = links.collect();
            change.remarks.extend(links);
        }
        self.add_change(change)
    }

    /// Takes `name` out of `targets`, or out of all its folders if there are none. Edits are saved
    /// as a version first, and a folder that we did not write is left.
    pub fn remove(&mut self, name: &SkillName, targets: &[Target]) -> Result<()> {
        let locations = &self.state.locations;
        let leaving = locations.distinct(targets)?;
        let locked = &self.state.record(name)?.targets;
        let mut staying = locked.clone();
        staying.retain(|target| {
            !targets.is_empty()
                && locations
                    .of(target)
                    .is_ok_and(|folder| leaving.iter().all(|(_, other)| *other != folder))
        });
        if staying == *locked {
            let list = |targets: Vec<&str>| targets.join(", ");
            return Err(Error::new(
                ErrorKind::UnknownSkill,
                format!(
                    "it is not installed in {}",
                    list(targets.iter().map(Target::as_str).collect())
                ),
            )
            .with_hint(format!("it is in {}", list(locked.iter().map(Target::as_str).collect()))));
        }
        let copies = locations.copies(locked, name)?;
        let is_link = |(target, _): &(Target, _)| copies.iter().all(|(copy, _)| copy != target);
        let is_link_to_leaving =
            |place: &(Target, PathBuf)| is_link(place) && place.1.join(name.as_str()).is_symlink();
        if let Some((link, _)) =
            locations.copies(&staying, name)?.into_iter().find(is_link_to_leaving)
        {
            let message = format!("{link}/{name} is only a link to the copy that would go");
            return Err(Error::new(ErrorKind::Conflict, message).with_hint(
                "delete that link and run `skillfetch sync` first, or remove the skill there too",
            ));
        }
        self.amend(name, Action::Remove, |record| record.targets = staying)
    }

    /// Takes `name` out of every folder that agents read, or puts it back exactly as it was.
    pub fn set_enabled(&mut self, name: &SkillName, enabled: bool) -> Result<()> {
        if !enabled {
            return self.amend(name, Action::Disable, |record| record.enabled = false);
        }
        if self.state.record(name)?.is_by_agent() {
            self.state.inspect(name)?.check_draft_is_here()?;
        }
        let after = Record { enabled: true, ..self.state.record(name)?.clone() };
        let contents = Contents::new(&self.state.scope);
        let admitted = self.admit(Route::Enable, name, after, Basis::Stored(&contents))?;
        let mut change = self.change(name, Action::Enable, Goal::Restore(&admitted))?;
        // Later commands tell whose files a folder holds by the version that was placed last.
        if change.destinations().iter().any(|destination| destination.effect() != Effect::Keep) {
            let locked = admitted.record();
            if self.state.records_on_disk(name)?.iter().any(|held| !held.has_same_files(locked)) {
                let message = "one of its folders is behind the lock";
                return Err(self.state.scope.kind().needs_sync(message));
            }
            if !change.has_unknown_base {
                change.history_after.active = change.version_number();
            }
        }
        self.conclude(&mut change, admitted)?;
        self.add_change(change)
    }

    /// Makes updates pass over `name`, or ends that.
    pub fn set_pinned(&mut self, name: &SkillName, pinned: bool) -> Result<()> {
        if pinned
            && let state @ (SkillState::Edited | SkillState::Unsynced) =
                self.state.inspect(name)?.state()
        {
            let message =
                format!("`{name}` is {state}: the pin holds the locked files, not those on disk");
            self.remark(Diagnostic::local(LocalCase::Unsynced, message));
        }
        self.amend(name, if pinned { Action::Pin } else { Action::Unpin }, |record| {
            record.pinned = pinned;
        })
    }

    /// Makes version `number` of `name` active and pins it. This also brings back a removed skill.
    pub fn pin_version(
        &mut self,
        name: &SkillName,
        number: u32,
        overwrite: Overwrite,
    ) -> Result<()> {
        let Some(version) =
            self.state.versions(name).iter().find(|version| version.number() == number)
        else {
            if self.state.versions(name).is_empty() {
                self.state.record(name)?;
            }
            return Err(Error::new(
                ErrorKind::UnknownSkill,
                format!("it has no version {number} on this machine"),
            )
            .with_hint(format!(
                "`skillfetch history{} {name}` lists its versions",
                self.state.scope.kind().flag()
            )));
        };
        let mut after = version.record().clone();
        // A removed skill that was installed disabled comes back so, unless it was enabled since.
        after.enabled |= trust::is_allowed_unsigned(self.state.history.of(name), &after);
        if let Some(before) = self.state.lock.get(name) {
            after = after.placed_like(before);
        }
        after.pinned = true;
        let (contents, _) = self.state.read_folders(name)?;
        let is_locked = self.state.active_version(name) == Some(number);
        // `sync` brings back only the locked files.
        let damaged = |error: Error| {
            if is_locked && version.kind() == VersionKind::Installed {
                return error;
            }
            let flag = self.state.scope.kind().flag();
            error.with_hint(format!("`skillfetch history{flag} {name}` lists the other versions"))
        };
        let tree = contents.read_tree_of(version.tree, version.record()).map_err(damaged)?;
        // A damaged copy must not be taken for a missing signature.
        if let Some((_, file)) = tree.files().find(|(_, file)| !contents.has(*file)) {
            return Err(damaged(contents.lost(file)));
        }
        let starts = self.state.versions(name).iter().filter(|_| trust::may_be_users_edit(version));
        let starts: Vec<&Record> = starts.map(Version::record).collect();
        let admitted = self.admit(
            Route::History,
            name,
            after,
            Basis::EditOf(version.kind(), &starts, &contents),
        )?;
        let mut change = self.change(name, Action::Pin, Goal::Place(&admitted, tree, overwrite))?;
        change.history_after.active = Some(number);
        self.conclude(&mut change, admitted)?;
        self.add_change(change)
    }

    /// Gives the file `path` of `name` new content, as a new version that is pinned. `original` is
    /// the content that the edit started from.
    pub fn edit(
        &mut self,
        name: &SkillName,
        path: &FilePath,
        original: &[u8],
        edited: Bytes,
        overwrite: Overwrite,
    ) -> Result<()> {
        if *path == FilePath::skill_md() {
            SkillMd::parse(&edited, &self.state.limits).map_err(|error| error.context(path))?;
        }
        let installed = self.state.inspect(name)?;
        installed.check_editable()?;
        if installed.read(path).as_deref() != Some(original) {
            return Err(Error::new(
                ErrorKind::Conflict,
                format!("{path} was changed while you were editing it"),
            ));
        }
        let mut contents = Contents::new(&self.state.scope);
        let mut tree = installed.shown().clone();
        let start = installed.record().edited_to(&tree);
        if let Some(Node::File { sha256, .. }) = tree.nodes.get_mut(path.as_str()) {
            *sha256 = contents.add(edited);
        }
        let mut after = installed.record().edited_to(&tree);
        after.pinned = true;

        let starts = [installed.record()];
        let admitted = self.admit(
            Route::History,
            name,
            after,
            Basis::EditOf(VersionKind::Edited, &starts, &contents),
        )?;

        // The edit builds on one folder's state. Other edits in another folder are not part of it.
        if overwrite != Overwrite::SaveFirst {
            self.change(name, Action::Edit, Goal::Place(&admitted, start.tree(), overwrite))?;
        }
        let goal = Goal::Place(&admitted, admitted.record().tree(), Overwrite::SaveFirst);
        let mut change = self.transition(Request { name, action: Action::Edit, goal, contents })?;
        change.activate(self.now);
        self.conclude(&mut change, admitted)?;
        self.add_change(change)
    }
}
