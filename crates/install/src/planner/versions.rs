//! Adding to the history that a change will leave.

use std::collections::BTreeSet;
use std::time::SystemTime;

use skillfetch_format::{Bundle, Inspection, Origin};

use super::Planner;
use crate::approval::fingerprint;
use crate::change::origins_of;
use crate::record::Claim;
use crate::tree::Tree;
use crate::{Change, Record, VersionKind, trust};

impl Planner {
    /// The origins that confirming `download` approves: those that had to be allowed to get it. A
    /// folder of the project needs no leave, so it must not earn `file://` for whatever comes later.
    pub(super) fn origins_to_approve(&self, download: &Bundle) -> BTreeSet<Origin> {
        let source = download.publisher().to_source();
        let real = source.local_path().and_then(|path| dunce::canonicalize(path).ok());
        let scope = &self.state.scope;
        let is_in_project = real.is_some_and(|real| real.starts_with(scope.root()));
        if is_in_project && !scope.kind().is_global() {
            return BTreeSet::new();
        }
        origins_of(download)
    }
}

impl Change {
    /// Makes `tree`, which started as `base`, a version of the history, and returns its number.
    pub(super) fn save(
        &mut self,
        kind: VersionKind,
        base: &Record,
        tree: Tree,
        now: SystemTime,
    ) -> u32 {
        let mut record = if tree == base.tree() { base.clone() } else { base.edited_to(&tree) };
        // A replaced folder never was the publisher's, so nothing made of it may inherit a proof.
        if kind == VersionKind::Replaced && record.is_edited() {
            record.claim = Claim::NONE;
        }
        self.save_as(kind, &record, Some(base), tree, now)
    }

    /// Every version is made here, so that none of a lock's edits can pass for the user's.
    fn save_as(
        &mut self,
        kind: VersionKind,
        record: &Record,
        base: Option<&Record>,
        tree: Tree,
        now: SystemTime,
    ) -> u32 {
        let history = &self.history_before;
        let is_from_lock = kind == VersionKind::Edited
            && base.is_some_and(|base| trust::is_unapproved_edit(history, base));
        let version = self.history_after.save(kind, record, tree.digest(), now);
        version.is_from_lock |= is_from_lock && version.number > history.last_number;
        self.kept_trees.push(tree);
        version.number
    }

    /// Makes the record that the lock will have a version, and returns its number.
    pub(super) fn save_after(&mut self, now: SystemTime) -> Option<u32> {
        let (before, after) = (self.before.clone(), self.after.clone()?);
        Some(self.save_as(VersionKind::of(&after), &after, before.as_ref(), after.tree(), now))
    }

    /// Makes that version the active one.
    pub(super) fn activate(&mut self, now: SystemTime) {
        self.history_after.active = self.save_after(now);
    }

    /// Sets the inspection, and notes in the active version which findings its review shows and where it
    /// was downloaded from.
    pub(super) fn show(&mut self, inspection: Inspection, origins: BTreeSet<Origin>) {
        if let Some(approval) =
            self.after.as_ref().and_then(|after| self.history_after.approval_of(after))
        {
            approval.findings.extend(inspection.findings.iter().map(fingerprint));
            approval.origins.extend(origins);
        }
        self.inspection = inspection;
    }
}
