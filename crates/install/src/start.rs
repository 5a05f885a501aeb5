//! Which version an edited folder started from, once version control has moved the lock.
//!
//! The folder may have moved with the lock, or still be the version that was placed last. A merge from
//! the wrong one takes the publisher's lines for the user's, so what cannot be told is left open.

use std::path::Path;

use skillfetch_format::{Digest, FilePath};

use crate::contents::Contents;
use crate::difference::{is_with_other_endings, telling_files};
use crate::git_index::is_untracked;
use crate::history::SkillHistory;
use crate::text_merge::{MAX_BYTES, merge_text};
use crate::tree::Tree;
use crate::{Record, Version};

pub(crate) struct Start<'a> {
    /// The version that the folder started from, or the likelier of two.
    pub(crate) base: &'a Record,
    /// The other one, if it cannot be ruled out.
    pub(crate) rival: Option<&'a Record>,
}

impl SkillHistory {
    /// The start of the folder at `path`, which holds `tree`.
    pub(crate) fn start_of<'a>(
        &'a self,
        locked: &'a Record,
        path: &Path,
        tree: &Tree,
        contents: &Contents,
    ) -> Start<'a> {
        let told = |base| Start { base, rival: None };
        let Some(placed) = self.placed_beside(locked).map(Version::record) else {
            return told(locked);
        };
        let likelier = self.compare(locked, tree, contents).0;
        let has_locked_files = telling_files(locked, placed, tree, contents).next().is_some();
        let is_as_placed = |path| has_file_of(placed, path, tree, contents);
        if placed.files() == locked.files() {
            told(likelier)
        } else if !has_locked_files && is_untracked(path) {
            told(placed)
        } else if has_all_changes(placed, locked, tree, contents) {
            told(locked)
        } else if likelier == placed && changed_paths(placed, locked).all(is_as_placed) {
            told(placed)
        } else {
            Start { base: likelier, rival: Some(if likelier == locked { placed } else { locked }) }
        }
    }

    /// The same for a parked folder. Its recorded `base` is only the likelier one, unless that was placed.
    pub(crate) fn start_of_parked<'a>(
        &'a self,
        base: &'a Record,
        tree: &Tree,
        contents: &Contents,
    ) -> Start<'a> {
        let placed = self.placed_beside(base).map(Version::record);
        Start {
            base,
            rival: placed.filter(|placed| !has_all_changes(placed, base, tree, contents)),
        }
    }
}

fn changed_paths<'a>(old: &'a Record, new: &'a Record) -> impl Iterator<Item = &'a FilePath> {
    let added = new.files().keys().filter(|path| !old.files().contains_key(*path));
    old.files().keys().filter(|path| old.files().get(*path) != new.files().get(*path)).chain(added)
}

/// Whether `tree` has `path` as `record` does, with any line endings, or both lack it.
fn has_file_of(record: &Record, path: &FilePath, tree: &Tree, contents: &Contents) -> bool {
    match (tree.file(path.as_str()), record.files().get(path)) {
        (Some(found), Some(file)) => {
            found == *file || is_with_other_endings(contents, found, *file)
        }
        (_, file) => file.is_none() && !tree.nodes.contains_key(path.as_str()),
    }
}

/// Whether merging `new` into `tree` gives `tree` itself, from `old` as it does from `new`.
fn has_all_changes(old: &Record, new: &Record, tree: &Tree, contents: &Contents) -> bool {
    let read = |file: Option<Digest>| {
        contents.read(file.filter(|file| contents.size(*file) <= Some(MAX_BYTES))?).ok()
    };
    let has_lines = |path: &FilePath| {
        let [old, new] = [old, new].map(|record| read(record.files().get(path).copied()));
        let (old, new, ours) = (old?, new?, read(tree.file(path.as_str()))?);
        Some(merge_text(&old, &ours, &new).ok()? == merge_text(&new, &ours, &new).ok()?)
    };
    changed_paths(old, new)
        .all(|path| has_file_of(new, path, tree, contents) || has_lines(path) == Some(true))
}
