//! Finding the commit that a folder was copied from, since other installers record none.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use skillfetch_format::{
    Bytes, Entry, Limit, Limits, Result, Revision, Selection, Subtree, TreePath, is_local_clutter,
    is_not_copied, with_lf_endings,
};
use skillfetch_git::{EntryKind, ObjectId};

use super::Connection;
use crate::client::blocking;
use crate::sources::tree::folder;

/// How many commits back a copy is looked for.
const DEPTH: u32 = 500;
/// How many states that are equally many files away are compared by their lines.
const MAX_COMPARED: usize = 32;

/// What another installer has left of a skill.
#[derive(Clone, Debug)]
pub(crate) struct Copy {
    pub(crate) folder: PathBuf,
    /// Where the skill was in its source when it was copied, if that was recorded.
    pub(crate) path: Option<TreePath>,
    /// Git's id of that folder then, if that was recorded.
    pub(crate) tree_id: Option<ObjectId>,
}

/// The ids that git would give each file of a copy: as it is, and with Unix line endings.
type CopiedFiles = BTreeMap<String, [ObjectId; 2]>;

/// The skill as one commit has it.
struct State {
    revision: Revision,
    path: TreePath,
    is_recorded: bool,
    /// The files in which the copy differs, each with its blob if the commit has it.
    differing: Vec<(String, Option<ObjectId>)>,
    /// The other folders that its links take files from.
    linked_folders: BTreeSet<String>,
}

impl State {
    fn is_certain(&self) -> bool {
        self.differing.is_empty() || self.is_recorded && self.linked_folders.is_empty()
    }

    fn distance(&self) -> (bool, usize) {
        (!self.is_recorded, self.differing.len())
    }
}

impl Connection {
    /// `entry` at the commit that `copy` is most like, so that a copy that is only old does not pass
    /// for an edit, and an edit does not hide what its source has changed since.
    pub(in crate::sources) async fn closest(&self, entry: &Entry, copy: &Copy) -> Result<Entry> {
        let Some(Subtree { path, revision: Some(tip), .. }) = entry.subtree() else {
            return Ok(entry.clone());
        };
        let (place, limits) = (copy.folder.clone(), self.limits.clone());
        let files = blocking(move || blob_ids(&place, &limits)).await?;
        let newest = self.state(tip.clone(), path, copy, &files).await?;
        if newest.is_certain() {
            return Ok(entry.clone());
        }
        let states = self.states_since(newest, copy, &files).await?;
        let Some(State { revision, path, .. }) = self.nearest(states, copy).await? else {
            return Ok(entry.clone());
        };
        let folders = [path.clone()];
        let listing =
            self.open(&revision, &folders).await?.list(&Selection::default(), &folders).await?;
        let mut all = listing.skills().iter().chain(listing.unlisted());
        let found = all.find(|entry| entry.subtree().is_some_and(|at| at.path == path));
        Ok(found.filter(|found| found.defect().is_none()).unwrap_or(entry).clone())
    }

    /// The one state that is certain to be the copy's or else all of them, from `newest` backwards.
    async fn states_since(
        &self,
        newest: State,
        copy: &Copy,
        files: &CopiedFiles,
    ) -> Result<Vec<State>> {
        let paths: BTreeSet<_> = copy.path.iter().chain([&newest.path]).cloned().collect();
        let mut revision = newest.revision.clone();
        let commits = self.remote.lock().await.fetch_history(revision.commit.into(), DEPTH).await?;
        let (mut linked, mut seen) = (newest.linked_folders, HashSet::new());
        let mut states = Vec::new();
        for commit in commits {
            revision.commit = commit.into();
            for path in &paths {
                let remote = self.remote.lock().await;
                let Some(id) = remote.folder_id(commit, path.as_str())? else { continue };
                let others = linked.iter().map(|folder| remote.folder_id(commit, folder));
                let is_new = seen.insert((id, others.collect::<Result<Vec<_>>>()?));
                drop(remote);
                if !is_new {
                    continue;
                }
                // A commit that cannot be read, or has no skill there, was not the one copied.
                let Ok(state) = self.state(revision.clone(), path, copy, files).await else {
                    continue;
                };
                if state.is_certain() {
                    return Ok(vec![state]);
                }
                linked.extend(state.linked_folders.iter().cloned());
                states.push(state);
            }
        }
        Ok(states)
    }

    async fn state(
        &self,
        revision: Revision,
        path: &TreePath,
        copy: &Copy,
        files: &CopiedFiles,
    ) -> Result<State> {
        let remote = self.remote.lock().await;
        let id = remote.folder_id(revision.commit.into(), path.as_str())?;
        let mut entries = remote.entries(revision.commit.into(), path.as_str())?;
        drop(remote);
        entries.retain(|entry| entry.kind != EntryKind::Submodule);
        let (mut blobs, mut linked_folders) = (BTreeMap::new(), BTreeSet::new());
        if entries.iter().any(|entry| entry.kind == EntryKind::Link) {
            let mut tree = self.open(&revision, std::slice::from_ref(path)).await?;
            for (inner, source, id) in tree.blobs_of(path).await? {
                if !Path::new(&source).starts_with(path.as_str()) {
                    linked_folders.insert(source.rsplit_once('/').unwrap_or_default().0.to_owned());
                }
                blobs.insert(inner.to_string(), id);
            }
        } else {
            let inner = |full: &str| full[path.as_str().len()..].trim_start_matches('/').to_owned();
            blobs.extend(entries.iter().map(|entry| (inner(&entry.path), entry.id)));
        }
        let is_unlike = |(path, id): &(&String, &ObjectId)| match files.get(*path) {
            Some(ids) => !ids.contains(id),
            None => !is_not_copied(path),
        };
        let is_added = |path: &&String| {
            !blobs.contains_key(*path) && !is_local_clutter(path, |path| files.contains_key(path))
        };
        let differing =
            (blobs.iter().filter(is_unlike).map(|(path, id)| (path.clone(), Some(*id))))
                .chain(files.keys().filter(is_added).map(|path| (path.clone(), None)))
                .collect();
        let is_recorded = id.is_some() && id == copy.tree_id;
        Ok(State { revision, path: path.clone(), is_recorded, differing, linked_folders })
    }

    /// The state that is the fewest files away, and then the fewest lines. Of equals it is the
    /// oldest: an update that has nothing new does less harm than one that is never offered.
    async fn nearest(&self, mut states: Vec<State>, copy: &Copy) -> Result<Option<State>> {
        let least = states.iter().map(State::distance).min();
        states.retain(|state| Some(state.distance()) == least);
        states.truncate(MAX_COMPARED);
        if states.len() < 2 {
            return Ok(states.pop());
        }
        let ids: Vec<ObjectId> =
            states.iter().flat_map(|state| &state.differing).filter_map(|(_, id)| *id).collect();
        let blobs: HashMap<ObjectId, Bytes> =
            ids.iter().copied().zip(self.blobs(&ids).await?).collect();
        let (root, limits) = (copy.folder.clone(), self.limits.clone());
        let lines_away = move |state: &State| -> usize {
            let of_file = |(path, id): &(String, Option<ObjectId>)| {
                let own = folder::read(&root.join(path), Limit::UnpackedBytes, &limits);
                let theirs = id.and_then(|id| blobs.get(&id).cloned());
                differing_lines(&own.unwrap_or_default(), &theirs.unwrap_or_default())
            };
            state.differing.iter().map(of_file).sum()
        };
        blocking(move || Ok(states.into_iter().rev().min_by_key(lines_away))).await
    }
}

/// This blocks.
fn blob_ids(root: &Path, limits: &Limits) -> Result<CopiedFiles> {
    let files = folder::scan(root, &HashSet::new(), limits)?;
    let ids_of = |path: &str| {
        let bytes = folder::read(&root.join(path), Limit::UnpackedBytes, limits).ok()?;
        let unix = with_lf_endings(&bytes);
        Some((path.to_owned(), [ObjectId::of_blob(&bytes), ObjectId::of_blob(&unix)]))
    };
    Ok(files.paths().filter_map(ids_of).collect())
}

/// How many lines only one of the two has, in whatever order.
fn differing_lines(first: &[u8], second: &[u8]) -> usize {
    let mut surplus: HashMap<&[u8], isize> = HashMap::new();
    for (text, sign) in [(first, 1), (second, -1)] {
        for line in text.split(|byte| *byte == b'\n') {
            *surplus.entry(line.trim_ascii_end()).or_default() += sign;
        }
    }
    surplus.values().map(|count| count.unsigned_abs()).sum()
}
