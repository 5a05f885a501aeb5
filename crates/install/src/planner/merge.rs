//! What a merge adds to the planning of an update.
//!
//! An edit stays the kind that it was. One by hand is merged in its folder, by the transition, and the
//! lock gets the publisher's record. One that `edit` put into the lock is merged here first, and the
//! lock gets a new edit, which the trust rules judge beside the download.

use skillfetch_format::{Bundle, Result, SkillName};

use super::admission::{Admitted, Basis};
use super::carry_over::Current;
use super::merge_folder::{cannot_merge, merge_folder};
use super::{AddOptions, Overwrite, Planner};
use crate::approval::ApprovalKind;
use crate::contents::Contents;
use crate::difference::differences;
use crate::record::Claim;
use crate::trust::{self, Route};
use crate::{Change, DifferenceKind, Edits, Record, Uncovered, VersionKind};

impl Planner {
    /// The edit of `download` that takes the place of the lock's edit of `name`, if there is one to merge.
    pub(super) fn merge_locked_edit(
        &self,
        name: &SkillName,
        (bundle, download): (&Bundle, &Record),
        contents: &mut Contents,
        options: &AddOptions,
    ) -> Result<Option<Admitted>> {
        let locked = self.state.lock.get(name).filter(|locked| locked.is_edited());
        let Some(locked) = locked.filter(|_| options.overwrite == Overwrite::Merge) else {
            return Ok(None);
        };
        let (history, shown) = (self.state.history.of(name), format!("`{name}`"));
        if trust::is_unapproved_edit(history, locked) {
            let cause = "they came with the lock, and you have not reviewed them; their author can merge them";
            return Err(cannot_merge(&shown).with_detail(cause));
        }
        let base = self.state.base_of(name, locked, options.base.as_ref()).ok_or_else(|| {
            cannot_merge(&shown).with_detail(
                "the version that they started from is neither on this machine nor at the source",
            )
        })?;
        let differences = differences(&base, &locked.tree(), contents);
        let current =
            Current { tree: locked.tree(), on_disk: None, base: base.clone(), differences };
        let tree = merge_folder(&shown, &current, &download.tree(), contents, &self.state.limits)?;
        // An imported edit may have files of its own in the lock.
        let added = locked.files.iter().filter(|(path, _)| !base.files.contains_key(*path));
        let is_imported = added.clone().next().is_some() || locked.proof() < base.proof();
        let mut known = download.clone();
        known.edited_from = Some(download.published_digest());
        known.files.extend(added.map(|(path, file)| (path.clone(), *file)));
        let mut edit = Record { pinned: locked.pinned, ..known.edited_to(&tree) };
        if !edit.is_edited() {
            return Ok(None);
        }
        // Neither a teammate's edit nor an imported one gains a proof by being merged.
        let starts = [download];
        let basis = match self.state.evidence(name, locked, contents)?.uncovered() {
            Uncovered::ForeignEdit => Basis::Stored(contents),
            _ if is_imported => {
                edit.claim = Claim::NONE;
                let asked = options.asked.as_ref().unwrap_or(bundle.publisher());
                Basis::ImportedEdit(bundle, asked, contents)
            }
            _ => Basis::EditOf(VersionKind::Edited, &starts, contents),
        };
        self.admit(Route::History, name, edit, basis).map(Some)
    }

    /// Notes for the review how the merged folders differ from `download`, and keeps that as a version,
    /// since it is the base of the next merge.
    pub(super) fn note_merge(&self, change: &mut Change, download: &Record) {
        let mut edits = Edits::within(&self.state.limits);
        let placed = change.after.as_ref().map(Record::tree).unwrap_or_default();
        for destination in &change.destinations {
            let Some(tree) = &destination.merged else { continue };
            let mut differences = differences(download, tree, &change.contents);
            // Every update keeps the added files that no lock has, and they may be private.
            differences.retain(|difference| {
                difference.kind != DifferenceKind::Added
                    || placed.nodes.contains_key(&difference.path)
            });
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
        // Unlike `edit` and `pin`, a merge has a review, which shows the edit.
        let is_own = evidence.as_ref().is_some_and(|it| it.uncovered() != Uncovered::ForeignEdit);
        let kind = if is_own { ApprovalKind::OwnEdit } else { ApprovalKind::Reviewed };
        if let Some(approval) =
            change.after.as_ref().and_then(|edit| change.history_after.approval_of(edit))
        {
            approval.kind = approval.kind.max(Some(kind));
        }
        self.conclude(change, download)?;
        change.evidence = evidence;
        Ok(())
    }
}
