//! What a merge adds to the planning of an update.
//!
//! An edit stays the kind that it was. One by hand is merged in its folder, by the transition, and the
//! lock gets the publisher's record. One that `edit` put into the lock is merged here first, and the
//! lock gets a new edit, which the trust rules judge beside the download.

use std::sync::Arc;

use skillfetch_format::{Bundle, Diagnostic, Error, LocalCase, Proof, Result, SkillName};

use super::admission::{Admitted, Basis};
use super::carry_over::Current;
use super::merge_folder::{Merger, NO_BASE, cannot_merge};
use super::{AddOptions, Overwrite, Planner};
use crate::approval::ApprovalKind;
use crate::contents::Contents;
use crate::difference::differences;
use crate::record::Claim;
use crate::tree::Found;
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
        remarks: &mut Vec<Diagnostic>,
    ) -> Result<Option<Admitted>> {
        let locked = self.state.lock.get(name).filter(|locked| locked.is_edited());
        let Some(locked) = locked.filter(|_| options.overwrite.merges()) else {
            return Ok(None);
        };
        let (history, shown) = (self.state.history.of(name), format!("`{name}`"));
        for folder in self.state.folders(name) {
            if let Found::Folder(tree) = Found::at(&folder)? {
                contents.add_folder(&folder, &tree);
            }
        }
        // Agents see a teammate's edit already if it came with its folder. Any other is for `sync` to review.
        let is_unapproved = trust::is_unapproved_edit(history, locked);
        if is_unapproved && !locked.files().values().all(|file| contents.is_in_folders(*file)) {
            let message = "the lock holds an edit of it that you have not reviewed";
            return Err(self.state.scope.kind().needs_sync(message));
        }
        if is_unapproved
            && download.proof() == Proof::Signed
            && !self.policy.accepted_unsigned.contains(name)
        {
            let advice = format!("read them with `diff`, then pass --accept-unsigned {name}");
            let cause =
                "they came with the lock, no signature covers them, and you have not reviewed them";
            return Err(cannot_merge(&shown, &advice).with_detail(cause));
        }
        let base = self.state.base_of(name, locked, options.base.as_ref()).ok_or_else(|| {
            cannot_merge(&shown, "merge them on a machine that has that version")
                .with_detail(format!("the version that they {NO_BASE}"))
        })?;
        let current = Current::of(locked.tree(), &base, contents);
        let (new, overwrite, limits) = (&download.tree(), options.overwrite, &self.state.limits);
        let merged =
            Merger { shown: &shown, new, overwrite, contents, limits }.merge(&current, None)?;
        remarks.extend(merged.remarks(&shown));
        let tree = merged.tree;
        // An imported edit may have files of its own in the lock, and so has one that keeps a deleted file.
        let added = locked.files.iter().filter(|(path, _)| {
            !base.files.contains_key(*path)
                || !download.files.contains_key(*path) && tree.nodes.contains_key(path.as_str())
        });
        let is_imported = added.clone().next().is_some() || locked.proof() < base.proof();
        let mut known = download.clone();
        known.edited_from = Some(download.published_digest());
        Arc::make_mut(&mut known.files).extend(added.map(|(path, file)| (path.clone(), *file)));
        let mut edit = Record { pinned: locked.pinned, ..known.edited_to(&tree) };
        if !edit.is_edited() {
            return Ok(None);
        }
        // Neither a teammate's edit nor an imported one gains a proof by being merged.
        let starts = [download];
        let basis = match self.state.evidence(name, locked, contents)?.uncovered() {
            uncovered if is_unapproved || uncovered == Uncovered::ForeignEdit => {
                Basis::Stored(contents)
            }
            _ if is_imported => {
                edit.claim = Claim::NONE;
                let asked = options.asked.as_ref().unwrap_or(bundle.publisher());
                Basis::ImportedEdit(bundle, asked, contents)
            }
            _ => Basis::EditOf(VersionKind::Edited, &starts, contents),
        };
        self.admit(Route::History, name, edit, basis).map(Some)
    }

    /// Says what becomes of an edit in the lock that the publisher's files replace.
    pub(super) fn remark_on_lost_edit(change: &mut Change, overwrite: Overwrite) {
        let is_published = change.after.as_ref().is_some_and(|after| !after.is_edited());
        let Some(edit) = change.before.as_ref().filter(|it| it.is_edited() && is_published) else {
            return;
        };
        let message = match change.history_after.version_of(edit) {
            _ if overwrite.merges() => {
                "the new version has all of your edit, so it is not pinned".to_owned()
            }
            Some(version) if overwrite == Overwrite::Never => format!(
                "this replaces your edit, which stays as version {}; --merge carries an edit over",
                version.number()
            ),
            _ => return,
        };
        change.remarks.push(Diagnostic::local(LocalCase::EditsKept, message));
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

/// If `error` is for want of the base, the reason why that could not be downloaded.
pub(super) fn blame_download(error: Error, options: &AddOptions) -> Error {
    let lacks_base = error.details().iter().any(|detail| detail.ends_with(NO_BASE));
    options.base_failure.clone().filter(|_| lacks_base).unwrap_or(error)
}
