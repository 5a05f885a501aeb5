//! The two sides of a merge, for showing: what the user has changed, and what the publisher has.

use std::collections::BTreeMap;

use skillfetch_format::{Bundle, Digest, FilePath, Limit, Limits, Result, SkillName};

use crate::change::changed_files;
use crate::contents::Contents;
use crate::difference::differences;
use crate::start::Start;
use crate::tool_cache::has_only_caches;
use crate::tree::{Found, Node, Tree};
use crate::{ChangedFile, Difference, Record, State, Target, Version};

/// A path with its old and new content, so that the same edit in several folders is one.
type EditKey = (FilePath, [Option<Digest>; 2]);

/// How a skill's folders differ from the publisher's files.
#[derive(Clone, Debug, Default)]
pub struct Edits {
    files: BTreeMap<EditKey, (ChangedFile, Vec<Target>)>,
    /// The differences that have no diff: links, names that are not portable, and files that are past the limit
    /// or not on this machine.
    pub others: Vec<(Target, Difference)>,
    /// The folders of which it cannot be told whether they moved with the lock. They are compared with the lock.
    pub unknown_bases: Vec<Target>,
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
            let is_here = new.is_none_or(|new| contents.has(new));
            let Some(bytes_left) = self.bytes_left.checked_sub(size).filter(|_| is_here) else {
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
    /// The record of the publisher's files that `record` of the skill `name` is, or is an edit of. It
    /// is that of `downloaded` if the history has none.
    pub(crate) fn base_of(
        &self,
        name: &SkillName,
        record: &Record,
        downloaded: Option<&Bundle>,
    ) -> Option<Record> {
        let (downloaded, digest) = (downloaded.map(Record::of), record.published_digest());
        let versions = self.versions(name).iter().map(Version::record);
        let mut all = [record].into_iter().chain(versions).chain(&downloaded);
        all.find(|one| !one.is_edited() && one.published_digest() == digest).cloned()
    }

    /// Whether `name` may be edited, and this machine lacks some of the publisher's files to compare it with.
    #[doc(hidden)]
    pub fn lacks_base(&self, name: &SkillName) -> bool {
        let (Ok(locked), Ok((contents, trees))) = (self.record(name), self.read_folders(name))
        else {
            return false;
        };
        self.base_of(name, locked, None).is_none_or(|base| {
            !trees.is_empty() && base.files().values().any(|file| !contents.has(*file))
        })
    }

    /// Whether the publisher's files that the locked `name` is, or is an edit of, are known by their hashes.
    /// If not, the two diffs below start from the lock's edit.
    #[doc(hidden)]
    pub fn knows_base(&self, name: &SkillName, base: Option<&Bundle>) -> bool {
        self.lock.get(name).and_then(|locked| self.base_of(name, locked, base)).is_some()
    }

    /// What the user has changed of `name`: by hand or through `edit`, in its folders or in those that
    /// wait for `enable`. `base` is a download of what [this machine lacks](Self::lacks_base).
    #[doc(hidden)]
    pub fn edits(&self, name: &SkillName, base: Option<&Bundle>) -> Result<Edits> {
        let (locked, history) = (self.record(name)?, self.history.of(name));
        let contents = self.contents_with(name, base)?;
        let mut edits = Edits::within(&self.limits);
        for (target, folder) in self.locations.copies(locked.targets(), name)? {
            let parked = history.parked.get(&target).filter(|_| !locked.is_enabled());
            let path = folder.join(name.as_str());
            let (start, tree) = match (parked, Found::at(&path)?) {
                (Some(parked), _) => {
                    let base = parked.base.as_ref().unwrap_or(locked);
                    let tree = contents.read_tree_of(parked.tree, base)?;
                    (history.start_of_parked(base, &tree, &contents), tree)
                }
                (None, Found::Folder(tree)) if !has_only_caches(&tree) => {
                    (history.start_of(locked, &path, &tree, &contents), tree)
                }
                // With no folder, there is still an edit that the lock holds.
                (None, _) => (Start { base: locked, rival: None }, locked.tree()),
            };
            edits.unknown_bases.extend(start.rival.map(|_| target.clone()));
            let start = start.rival.filter(|rival| *rival == locked).unwrap_or(start.base);
            let base = self.base_of(name, start, base).unwrap_or_else(|| start.clone());
            edits.add(&target, &base, &tree, differences(&base, &tree, &contents), &contents);
        }
        Ok(edits)
    }

    /// What the publisher has changed from the locked version of `name` to `download`.
    #[doc(hidden)]
    pub fn upstream_changes(
        &self,
        name: &SkillName,
        base: Option<&Bundle>,
        download: &Bundle,
    ) -> Result<Vec<ChangedFile>> {
        let locked = self.record(name)?;
        let mut contents = self.contents_with(name, base)?;
        contents.add_bundle(download);
        let base = self.base_of(name, locked, base);
        Ok(changed_files(base.as_ref().unwrap_or(locked), &Record::of(download), &contents))
    }

    fn contents_with(&self, name: &SkillName, base: Option<&Bundle>) -> Result<Contents> {
        let (mut contents, _) = self.read_folders(name)?;
        if let Some(base) = base {
            contents.add_bundle(base);
        }
        Ok(contents)
    }
}
