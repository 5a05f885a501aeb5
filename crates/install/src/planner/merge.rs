//! What a merge adds to the planning of an update.
//!
//! An edit stays the kind that it was. One by hand is merged in its folder, by the transition, and the
//! lock gets the publisher's record. One that `edit` put into the lock is merged here first, and the
//! lock gets a new edit, which the trust rules judge beside the download.

use skillfetch_format::{Result, SkillName};

use super::admission::{Admitted, Basis};
use super::carry_over::Current;
use super::merge_folder::{cannot_merge, merge_folder};
use super::{Overwrite, Planner};
use crate::contents::Contents;
use crate::difference::differences;
use crate::trust::{self, Route};
use crate::{Change, DifferenceKind, Edits, Record, Uncovered, VersionKind};

impl Planner {
    /// The edit of `download` that takes the place of the lock's edit of `name`, if there is one to merge.
    pub(super) fn merge_locked_edit(
        &self,
        name: &SkillName,
        download: &Record,
        contents: &mut Contents,
        overwrite: Overwrite,
    ) -> Result<Option<Admitted>> {
        let Some(locked) = self.state.lock.get(name).filter(|_| overwrite == Overwrite::Merge)
        else {
            return Ok(None);
        };
        // What a clone changed in a signed skill must not come out of a merge as the user's own.
        self.check_committed(name, Overwrite::Never)?;
        if !locked.is_edited() {
            return Ok(None);
        }
        let (history, shown) = (self.state.history.of(name), format!("`{name}`"));
        if trust::is_unapproved_edit(history, locked) {
            let cause = "they came with the lock, and you have not reviewed them; their author can merge them";
            return Err(cannot_merge(&shown).with_detail(cause));
        }
        let base = history.published_as(locked).ok_or_else(|| {
            cannot_merge(&shown)
                .with_detail("the version that they started from is not on this machine")
        })?;
        let differences = differences(base, &locked.tree(), contents);
        let current =
            Current { tree: locked.tree(), on_disk: None, base: base.clone(), differences };
        let tree = merge_folder(&shown, &current, &download.tree(), contents, &self.state.limits)?;
        let edit = Record { pinned: locked.pinned, ..download.edited_to(&tree) };
        if !edit.is_edited() {
            return Ok(None);
        }
        // A teammate's edit gains no proof by being merged.
        let is_own =
            self.state.evidence(name, locked, contents)?.uncovered() != Uncovered::ForeignEdit;
        let starts = [download];
        let basis = if is_own {
            Basis::EditOf(VersionKind::Edited, &starts, contents)
        } else {
            Basis::Stored(contents)
        };
        self.admit(Route::History, name, edit, basis).map(Some)
    }

    /// Notes for the review how the merged folders differ from `download`, and keeps that as a version,
    /// since it is the base of the next merge.
    pub(super) fn note_merge(&self, change: &mut Change, download: &Record) {
        let mut edits = Edits::within(&self.state.limits);
        for destination in &change.destinations {
            let Some(tree) = &destination.merged else { continue };
            let mut differences = differences(download, tree, &change.contents);
            // Every update keeps added files, and they may be private.
            differences.retain(|difference| difference.kind != DifferenceKind::Added);
            edits.add(&destination.target, download, tree, differences, &change.contents);
        }
        change.merged = edits;
        if change.after.as_ref().is_some_and(|after| after != download) {
            change.save(VersionKind::Installed, download, download.tree(), self.now);
        }
    }

    /// Concludes both verdicts. Keys and weakenings are the download's, and the evidence is that of
    /// the files which are placed.
    pub(super) fn conclude_merge(
        &self,
        change: &mut Change,
        download: Admitted,
        edit: Admitted,
    ) -> Result<()> {
        self.conclude(change, edit)?;
        let evidence = change.evidence.take();
        self.conclude(change, download)?;
        change.evidence = evidence;
        Ok(())
    }
}
