//! Deleting the stored files that no version of any scope has.

use std::collections::HashSet;

use skillfetch_format::{Digest, Result};

use crate::Scope;
use crate::contents::{Contents, objects_dir};
use crate::history::SkillHistory;
use crate::journal::disk;
use crate::stored;

/// Returns the bytes freed. If any history or tree cannot be read, nothing is deleted.
pub(super) fn collect(scope: &Scope) -> Result<u64> {
    let contents = Contents::new(scope);
    let histories = stored::history::load_all(scope)?;
    let trees: HashSet<Digest> = histories
        .iter()
        .flat_map(|(_, history)| history.skills.values())
        .flat_map(SkillHistory::trees)
        .collect();
    let mut used = trees.clone();
    for tree in trees {
        used.extend(contents.read_tree(tree)?.files().map(|(_, digest)| digest));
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
