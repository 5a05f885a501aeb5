//! Deleting the stored files that no version of any scope has.

use std::collections::HashSet;

use skillfetch_format::{Digest, Result};

use crate::Scope;
use crate::contents::{Contents, objects_dir};
use crate::journal::{self, disk};
use crate::stored;

/// Returns the bytes freed. If any history or tree cannot be read, nothing is deleted.
pub(super) fn collect(scope: &Scope) -> Result<u64> {
    let contents = Contents::new(scope);
    let mut files = stored::history::files(scope)?;
    // A project that is yet to be recovered will get one of these histories.
    for swap in journal::pending_swaps(scope)? {
        if stored::history::is_history(&swap.destination) {
            files.extend([swap.staged, swap.backup]);
        }
    }
    let mut used: HashSet<Digest> = HashSet::new();
    let mut trees = HashSet::new();
    for file in files {
        for skill in stored::history::load_file(&file)?.iter().flat_map(|one| one.skills.values()) {
            for (tree, record) in skill.trees().filter(|(tree, _)| trees.insert(*tree)) {
                let read = |record| contents.read_tree_of(tree, record);
                let content = record.map_or_else(|| contents.read_tree(tree), read)?;
                used.extend(content.files().map(|(_, digest)| digest).chain([tree]));
            }
        }
    }
    let mut freed = 0;
    for entry in fs_err::read_dir(objects_dir(scope))? {
        let entry = entry?;
        if entry.file_name().to_string_lossy().parse().is_ok_and(|digest| !used.contains(&digest)) {
            freed += entry.metadata()?.len();
            disk::remove(&entry.path())?;
        }
    }
    Ok(freed)
}
