//! A changed file of a skill whose folders may differ from each other.

use serde::Serialize;
use skillfetch_install::{Edits, Target};

use super::diff::FileDiff;

/// How one file differs in some of a skill's folders.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct FolderDiff {
    /// The file, and how it differs.
    #[serde(flatten)]
    pub file: FileDiff,
    /// The folders of skills in which it differs just so.
    pub targets: Vec<Target>,
}

impl FolderDiff {
    pub(crate) fn all(edits: &Edits) -> Vec<Self> {
        let diffs = edits.files().cloned();
        diffs.map(|(file, targets)| Self { file: FileDiff::of(file), targets }).collect()
    }
}
