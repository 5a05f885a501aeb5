//! Planning to make the folders hold what the lock records.

use skillfetch_format::{
    Bundle, Code, Diagnostic, Error, ErrorKind, FilePath, Inspection, Limit, LocalCase, NextStep,
    Origin, Result, SkillMd, SkillName,
};

use super::admission::Basis;
use super::transition::{Goal, Request};
use super::{Overwrite, Planner};
use crate::contents::Contents;
use crate::trust::Route;
use crate::{Action, DifferenceKind, Record, Target};

impl Planner {
    /// Whether every locked file of `name` is on this machine: in the history or in its folders.
    #[doc(hidden)]
    pub fn has_locked_files(&self, name: &SkillName) -> Result<bool> {
        let record = self.state.record(name)?;
        let (contents, _) = self.state.read_folders(name)?;
        Ok(record.files().values().all(|digest| contents.has(*digest)))
    }

    /// Fails if a folder that came with the project has a file that differs from its signature.
    #[doc(hidden)]
    pub fn check_committed(&self, name: &SkillName, overwrite: Overwrite) -> Result<()> {
        let changes = self.state.committed_changes(name, self.state.record(name)?);
        let modified = changes.iter().find(|change| change.kind == DifferenceKind::Modified);
        let Some(change) = modified.filter(|_| overwrite != Overwrite::SaveFirst) else {
            return Ok(());
        };
        let message = format!("its signature does not hold for its folder: {change}");
        Err(Error::new(ErrorKind::BadSignature, message).suggest([NextStep::Force], |[force]| {
            format!("{force} saves that folder as a version, and puts the signed files back")
        }))
    }

    /// Names the folders that this machine placed and the lock has since lost. They are left,
    /// because the lock may only be that of another branch.
    #[doc(hidden)]
    pub fn remark_on_leftovers(&mut self) {
        let (locations, lock) = (&self.state.locations, &self.state.lock);
        for (name, history) in &self.state.history.skills {
            let locked = lock.get(name).into_iter().flat_map(Record::targets);
            let locked = locations.distinct(locked).unwrap_or_default();
            let is_leftover = |target: &&Target| {
                locations.of(target).is_ok_and(|folder| {
                    folder.join(name.as_str()).exists()
                        && locked.iter().all(|(_, other)| *other != folder)
                })
            };
            self.plan.remarks.extend(history.placed.iter().filter(is_leftover).map(|target| {
                let message = format!(
                    "{target}/{name} is no longer in the lock; agents see it until you delete it"
                );
                Diagnostic::local(LocalCase::LeftoverFolder, message)
            }));
        }
    }

    /// Makes the folders of `name` hold its locked files, taken from this machine or `download`.
    /// The lock does not change, and no key is pinned on its word.
    #[doc(hidden)]
    pub fn sync(
        &mut self,
        name: &SkillName,
        download: Option<&Bundle>,
        overwrite: Overwrite,
    ) -> Result<()> {
        let record = self.state.record(name)?.clone();
        let mut contents = Contents::new(&self.state.scope);
        if let Some(bundle) = download {
            contents.add_bundle(bundle);
        }
        // Of a committed folder's changes, only the added files stay.
        let mut added = self.state.committed_changes(name, &record);
        added.retain(|change| change.kind == DifferenceKind::Added);
        let admitted =
            self.admit(Route::Lock, name, record.clone(), Basis::Committed(&contents, &added))?;
        let goal = Goal::Place(&admitted, record.tree(), overwrite);
        let mut change = self.transition(Request { name, action: Action::Sync, goal, contents })?;
        self.note_merge(&mut change, &record);
        change.activate(self.now);
        self.conclude(&mut change, admitted)?;
        if change.is_idle() {
            return self.add_change(change);
        }
        // They are read to be reviewed, and a lock may name files of any size.
        let sizes = record.files().keys().filter_map(|path| change.size_of(path));
        self.state.limits.check(Limit::UnpackedBytes, sizes.fold(0, usize::saturating_add))?;
        let mut files = Vec::new();
        for (path, digest) in record.files() {
            let bytes = change.contents.read(*digest).map_err(|_| {
                let global = self.state.scope.kind().is_global();
                let message = format!("its source no longer serves the locked {path}");
                Error::new(ErrorKind::DigestMismatch, message)
                    .suggest([NextStep::Update { name: name.clone(), global }], |[update]| {
                        format!("`{update}` shows what it serves now")
                    })
            })?;
            files.push((path.clone(), bytes, record.is_executable(path)));
        }
        if let Some(url) =
            download.map(|bundle| bundle.entry().url()).filter(|url| *url != record.url())
        {
            let message = format!(
                "its locked URL failed; the files are from {}{}",
                Origin::of(url),
                url.path()
            );
            change.remarks.push(Diagnostic::note(Code::Redirected, message));
        }
        let main = change.read(&FilePath::skill_md()).unwrap_or_default();
        change.skill_md = SkillMd::parse(&main, &self.state.limits).ok();
        // Where a version was downloaded from is what confirms its files, so a part of them gets none.
        let whole = download.filter(|bundle| record.is_published_as(bundle));
        if download.is_some() && whole.is_none() {
            let message =
                "the lock's files are not exactly its source's; `update` shows the difference";
            change.remarks.push(Diagnostic::local(LocalCase::FalseClaim, message));
        }
        let mut origins = whole.map(|bundle| self.origins_to_approve(bundle)).unwrap_or_default();
        // Only the repository was asked. The record's URL is the lock's word, which grants nothing.
        if let Some(revision) = record.revision() {
            origins.retain(|origin| *origin == revision.repository.origin());
        }
        change.show(Inspection::of_files(files, change.skill_md()), origins);
        self.add_change(change)
    }
}
