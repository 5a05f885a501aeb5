//! Taking the user's own files along from one version of a skill to the next.

use super::Overwrite;
use crate::contents::Contents;
use crate::difference::differences;
use crate::tool_cache::is_rebuilt;
use crate::tree::{FOLDER_MODE, Node, Tree};
use crate::{Difference, Record};

/// What one target holds of the skill now.
pub(super) struct Current {
    /// Without the files of another version that version control has mixed in. They are not the
    /// user's, and no verdict on `base` is about them, so they are never carried over, parked or saved.
    pub(super) tree: Tree,
    /// The folder as it is on disk, unless this is a parked one.
    pub(super) on_disk: Option<Tree>,
    /// The record that it started as.
    pub(super) base: Record,
    pub(super) differences: Vec<Difference>,
    /// The same folder as an edit of another version, if it cannot be told which it started as.
    pub(super) rival: Option<Box<Current>>,
}

impl Current {
    /// `tree` as an edit of `base`.
    pub(super) fn of(tree: Tree, base: &Record, contents: &Contents) -> Self {
        let differences = differences(base, &tree, contents);
        Self { tree, on_disk: None, base: base.clone(), differences, rival: None }
    }
}

/// `new` with the user's added files, folders and modes, and the added files that it has no room for.
pub(super) fn carry_over<'a>(
    new: &Tree,
    current: &'a Current,
    overwrite: Overwrite,
) -> (Tree, Vec<&'a str>) {
    let base = current.base.tree();
    let mut tree = new.clone();
    let mut displaced = Vec::new();
    // Bytecode of the old sources must not run in place of the new ones.
    let keeps_rebuilt = overwrite != Overwrite::SaveFirst && base.files().eq(new.files());
    for (path, node) in &current.tree.nodes {
        if is_rebuilt(path) {
            if keeps_rebuilt && (new.nodes.contains_key(path) || !new.is_taken(path)) {
                tree.nodes.insert(path.clone(), node.clone());
            }
            continue;
        }
        match (node, base.nodes.get(path), tree.nodes.get_mut(path)) {
            (
                Node::File { mode: own, .. },
                Some(Node::File { mode: published, .. }),
                Some(Node::File { mode, .. }),
            ) => {
                let is_reset = overwrite == Overwrite::SaveFirst && (own ^ published) & 0o100 != 0;
                if mode == published && !is_reset {
                    *mode = *own;
                }
            }
            (_, Some(_), _) => {}
            _ if !new.is_taken(path) => {
                tree.nodes.insert(path.clone(), node.clone());
            }
            _ if new.nodes.get(path) == Some(node)
                || new.file(path).is_some_and(|file| current.tree.file(path) == Some(file)) => {}
            _ => displaced.push(path.as_str()),
        }
    }
    // Innermost first, so that a folder sees the empty ones inside it.
    for (path, mode) in current.tree.folders.iter().rev() {
        let is_filled = path.is_empty() || tree.has_below(path);
        if is_filled && *mode != FOLDER_MODE
            || !is_filled && !current.tree.has_below(path) && !tree.is_taken(path)
        {
            tree.folders.insert(path.clone(), *mode);
        }
    }
    (drop_implied_folders(tree), displaced)
}

/// `folder` with the files and execute bits of `published` that it lacks. Nothing of it is replaced.
pub(super) fn complete(folder: &Tree, published: &Tree) -> Tree {
    let mut tree = folder.clone();
    for (path, node) in &published.nodes {
        match (node, tree.nodes.get_mut(path)) {
            (Node::File { mode: wanted, .. }, Some(Node::File { mode, .. }))
                if wanted & 0o100 != 0 && *mode & 0o100 == 0 =>
            {
                // Whoever may read it may run it.
                *mode |= (*mode & 0o444) >> 2;
            }
            (_, None) if !folder.is_taken(path) => {
                tree.nodes.insert(path.clone(), node.clone());
            }
            _ => {}
        }
    }
    drop_implied_folders(tree)
}

fn drop_implied_folders(mut tree: Tree) -> Tree {
    let listed = tree.clone();
    tree.folders.retain(|path, mode| *mode != FOLDER_MODE || !listed.has_below(path));
    tree
}
