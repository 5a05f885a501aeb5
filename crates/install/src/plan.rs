//! Everything that one command would change, ready to be shown.

use std::collections::BTreeSet;
use std::path::PathBuf;

use skillfetch_format::{Diagnostic, SkillName};

use crate::{Change, Scope};

/// The changes of one command to one scope. It owns the bytes that were downloaded, so what is
/// reviewed is what gets written.
#[derive(Debug)]
pub struct Plan {
    pub(crate) scope: Scope,
    pub(crate) changes: Vec<Change>,
    pub(crate) unchanged: Vec<SkillName>,
    pub(crate) declined: Vec<SkillName>,
    pub(crate) remarks: Vec<Diagnostic>,
    /// The history files of projects that no longer exist, with those projects.
    pub(crate) abandoned: Vec<(PathBuf, PathBuf)>,
}

impl Plan {
    /// The scope that it changes.
    pub fn scope(&self) -> &Scope {
        &self.scope
    }

    /// What it does to each skill.
    pub fn changes(&self) -> &[Change] {
        &self.changes
    }

    /// The skills that are already as they were asked to be.
    pub fn unchanged(&self) -> &[SkillName] {
        &self.unchanged
    }

    /// The skills that its approver said no to, and that are no longer part of it.
    pub fn declined(&self) -> &[SkillName] {
        &self.declined
    }

    /// Each change has all that it needs, its key included, so any part of a plan can be committed.
    pub(crate) fn keep_only(&mut self, names: &BTreeSet<SkillName>) {
        let declined = self.changes.extract_if(.., |change| !names.contains(change.name()));
        self.declined.extend(declined.map(|change| change.name));
        self.abandoned.clear();
    }

    /// Remarks that concern no single skill.
    pub fn remarks(&self) -> &[Diagnostic] {
        &self.remarks
    }

    /// The deleted projects whose history it forgets.
    pub fn abandoned_projects(&self) -> impl Iterator<Item = &std::path::Path> {
        self.abandoned.iter().map(|(_, root)| root.as_path())
    }

    /// Whether it changes nothing.
    pub fn is_empty(&self) -> bool {
        self.changes.is_empty() && self.abandoned.is_empty()
    }
}
