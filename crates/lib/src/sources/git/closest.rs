//! Finding the commit that a folder was copied from, since other installers record none.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;

use skillfetch_format::{Entry, Limit, Limits, Result, Subtree, is_cache};
use skillfetch_git::{EntryKind, ObjectId, Remote};

use super::Connection;
use crate::client::blocking;
use crate::sources::tree::folder;

/// How many commits back a copy is looked for.
const DEPTH: u32 = 500;

/// What another installer has left of a skill.
#[derive(Clone, Debug)]
pub(crate) struct Copy {
    pub(crate) folder: PathBuf,
    /// Git's id of the folder that it was copied from, if that was recorded.
    pub(crate) tree_id: Option<ObjectId>,
}

impl Connection {
    /// `entry` at the commit that `copy` is most like, so that a copy that is only old does not pass
    /// for an edit. Of equal commits it is the newest.
    pub(in crate::sources) async fn closest(&self, entry: &Entry, copy: &Copy) -> Result<Entry> {
        let Some(Subtree { path, revision: Some(mut revision), .. }) = entry.subtree().cloned()
        else {
            return Ok(entry.clone());
        };
        let (place, limits) = (copy.folder.clone(), self.limits.clone());
        let files = blocking(move || blob_ids(&place, &limits)).await?;
        let mut remote = self.remote.lock().await;
        let tip = ObjectId::from(revision.commit);
        let is_recorded = |id: ObjectId| Some(id) == copy.tree_id;
        let mut best = (distance(&remote, tip, path.as_str(), &files)?, tip);
        let mut last = remote.folder_id(tip, path.as_str())?;
        if best.0 > 0 && !last.is_some_and(is_recorded) {
            for commit in remote.fetch_history(tip, DEPTH).await? {
                let id = remote.folder_id(commit, path.as_str())?;
                if id.is_some_and(is_recorded) {
                    best = (0, commit);
                } else if id.is_some() && id != last {
                    let found = distance(&remote, commit, path.as_str(), &files)?;
                    best = if found < best.0 { (found, commit) } else { best };
                }
                last = id;
                if best.0 == 0 {
                    break;
                }
            }
        }
        revision.commit = best.1.into();
        Ok(entry.clone().at_subtree(Subtree::new(path, Some(revision))))
    }
}

/// The ids that git would give the files below `root`. This blocks.
fn blob_ids(root: &std::path::Path, limits: &Limits) -> Result<BTreeMap<String, ObjectId>> {
    let files = folder::scan(root, &HashSet::new(), limits)?;
    let id_of = |path: &str| {
        let bytes = folder::read(&root.join(path), Limit::UnpackedBytes, limits).ok()?;
        Some((path.to_owned(), ObjectId::of_blob(&bytes)))
    };
    Ok(files.paths().filter_map(id_of).collect())
}

/// How many of `files` differ from those in the `folder` of `commit`, are extra or are missing.
fn distance(
    remote: &Remote,
    commit: ObjectId,
    folder: &str,
    files: &BTreeMap<String, ObjectId>,
) -> Result<usize> {
    // Installers leave some of these out, and users add them.
    let counts = |path: &str| {
        !path
            .split('/')
            .any(|part| part.starts_with('.') || is_cache(part) || part == "metadata.json")
    };
    let mut unmatched: BTreeMap<&str, _> =
        files.iter().map(|(path, id)| (path.as_str(), id)).collect();
    let mut differing = 0;
    for entry in remote.entries(commit, folder)? {
        let path = entry.path[folder.len()..].trim_start_matches('/');
        let is_same = unmatched.remove(path) == Some(&entry.id);
        let is_file = matches!(entry.kind, EntryKind::File | EntryKind::Executable);
        differing += usize::from(is_file && !is_same && counts(path));
    }
    Ok(differing + unmatched.keys().filter(|path| counts(path)).count())
}
