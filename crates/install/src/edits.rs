//! The two sides of a merge, for showing: what the user has changed, and what the publisher has.

use std::collections::BTreeMap;

use skillfetch_format::{Bundle, Digest, FilePath, Limit, Limits, Result, SkillName};

use crate::change::changed_files;
use crate::contents::Contents;
use crate::difference::differences;
use crate::tool_cache::has_only_caches;
use crate::tree::{Found, Node, Tree};
use crate::{ChangedFile, Difference, Record, State, Target};

/// A path with its old and new content, so that the same edit in several folders is one.
type EditKey = (FilePath, [Option<Digest>; 2]);

/// How a skill's folders differ from the publisher's files.
#[derive(Clone, Debug, Default)]
pub struct Edits {
    files: BTreeMap<EditKey, (ChangedFile, Vec<Target>)>,
    /// The differences that have no diff: links, names that are not portable, and files past the limit.
    pub others: Vec<(Target, Difference)>,
    /// Whether the lock holds an edit whose published files are not on this machine, and is not among these.
    pub lacks_base: bool,
    /// A user's files may be of any size, and are read to memory.
    bytes_left: u64,
}

impl Edits {
    pub(crate) fn within(limits: &Limits) -> Self {
        Self { bytes_left: limits.get(Limit::UnpackedBytes), ..Self::default() }
    }

    /// Each changed file, with the targets that have it so.
    pub fn files(&self) -> impl Iterator<Item = &(ChangedFile, Vec<Target>)> {
        self.files.values()
    }

    /// Adds the `differences` of `tree`, which is in `target`, from `base`.
    pub(crate) fn add(
        &mut self,
        target: &Target,
        base: &Record,
        tree: &Tree,
        differences: Vec<Difference>,
        contents: &Contents,
    ) {
        for difference in differences {
            let is_link = matches!(tree.nodes.get(&difference.path), Some(Node::Link { .. }));
            let Some(path) = difference.path.parse::<FilePath>().ok().filter(|_| !is_link) else {
                self.others.push((target.clone(), difference));
                continue;
            };
            let (old, new) = (base.files().get(&path).copied(), tree.file(&difference.path));
            let key = (path.clone(), [old, new]);
            if let Some((_, targets)) = self.files.get_mut(&key) {
                targets.push(target.clone());
                continue;
            }
            let size = new.and_then(|new| contents.size(new)).unwrap_or(0) as u64;
            let Some(bytes_left) = self.bytes_left.checked_sub(size) else {
                self.others.push((target.clone(), difference));
                continue;
            };
            self.bytes_left = bytes_left;
            let [old_blob, new] = [old, new].map(|digest| contents.blob(digest?));
            let file = ChangedFile { path, existed: old.is_some(), old: old_blob, new };
            self.files.insert(key, (file, vec![target.clone()]));
        }
    }
}

impl State {
    /// What the user has changed of `name`: by hand or through `edit`, in its folders or in those that
    /// wait for `enable`.
    #[doc(hidden)]
    pub fn edits(&self, name: &SkillName) -> Result<Edits> {
        let (locked, history) = (self.record(name)?, self.history.of(name));
        let (contents, _) = self.read_folders(name)?;
        let mut edits = Edits::within(&self.limits);
        for (target, folder) in self.locations.copies(locked.targets(), name)? {
            let parked = history.parked.get(&target).filter(|_| !locked.is_enabled());
            let (tree, start) = match (parked, Found::at(&folder.join(name.as_str()))?) {
                (Some(parked), _) => {
                    let start = parked.base.as_ref().unwrap_or(locked);
                    (contents.read_tree_of(parked.tree, start)?, start)
                }
                (None, Found::Folder(tree)) if !has_only_caches(&tree) => {
                    let start = history.compare(locked, &tree, &contents).0;
                    (tree, start)
                }
                // With no folder, there is still an edit that the lock holds.
                (None, _) => (locked.tree(), locked),
            };
            let published = history.published_as(start);
            edits.lacks_base |= published.is_none();
            let base = published.unwrap_or(start);
            edits.add(&target, base, &tree, differences(base, &tree, &contents), &contents);
        }
        Ok(edits)
    }

    /// What the publisher has changed from the locked version of `name` to `download`. For an edit whose
    /// published files are not on this machine, the changes start from the edit.
    #[doc(hidden)]
    pub fn upstream_changes(
        &self,
        name: &SkillName,
        download: &Bundle,
    ) -> Result<Vec<ChangedFile>> {
        let locked = self.record(name)?;
        let (mut contents, _) = self.read_folders(name)?;
        contents.add_bundle(download);
        let base = self.history.of(name).published_as(locked).unwrap_or(locked);
        Ok(changed_files(base, &Record::of(download), &contents))
    }

    /// Whether this machine has the record of the publisher's files that the locked `name` is, or is an edit of.
    #[doc(hidden)]
    pub fn knows_published_files(&self, name: &SkillName) -> bool {
        self.lock.get(name).and_then(|locked| self.history.of(name).published_as(locked)).is_some()
    }
}
