//! Taking the user's own files along from one version of a skill to the next.

use super::Overwrite;
use crate::tree::{FOLDER_MODE, Node, Tree};
use crate::{Difference, Record};

/// What one target holds of the skill now.
pub(super) struct Current {
    pub(super) tree: Tree,
    /// The record that it started as.
    pub(super) base: Record,
    pub(super) differences: Vec<Difference>,
    /// If it mixes the locked files with those of the version that was placed last, that version.
    /// It is parked and saved as that one, so that its old files never count as the user's.
    pub(super) mixed_with: Option<Record>,
}

/// `new` with the user's added files, folders and modes, and the added files that do not go with
/// it: those that it has no room for, and those that are only left from the record that was `placed` last.
pub(super) fn carry_over<'a>(
    new: &Tree,
    current: &'a Current,
    placed: Option<&Record>,
    overwrite: Overwrite,
) -> (Tree, Vec<&'a str>) {
    let base = current.base.tree();
    let placed = placed.map(Record::tree).unwrap_or_default();
    let is_left =
        |path: &str| placed.file(path).is_some() && placed.file(path) == current.tree.file(path);
    let mut tree = new.clone();
    let mut displaced = Vec::new();
    for (path, node) in &current.tree.nodes {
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
            _ if !new.is_taken(path) && !is_left(path) => {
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
    let listed = tree.clone();
    tree.folders.retain(|path, mode| *mode != FOLDER_MODE || !listed.has_below(path));
    (tree, displaced)
}
