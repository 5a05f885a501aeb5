//! Lists the files of a commit.

use gix_object::tree::{self, EntryRef};
use gix_object::{Kind, TreeRefIter};
use skillfetch_format::{Error, ErrorKind, Limit, Result, excerpt};

use crate::ObjectId;
use crate::object_id::SHA1;
use crate::store::{Store, unreadable};

const MAX_DEPTH: usize = 256;
/// The average that a walk may read and build for each entry that the limit allows.
const BYTES_PER_ENTRY: u64 = 256;
/// So that a low limit on entries does not refuse a few long paths.
const LEAST_BYTES: u64 = 1 << 20;

/// What a [`TreeEntry`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EntryKind {
    /// A plain file.
    File,
    /// A file with the execute bit.
    Executable,
    /// A symbolic link, whose blob is its target.
    Link,
    /// A commit of another repository.
    Submodule,
}

/// Anything in a commit but a folder.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TreeEntry {
    /// The path from the repository's root, with U+FFFD for bytes that are not UTF-8. It may be
    /// unportable or lead into `.git`, but none of its parts is empty, `.` or `..`.
    pub path: String,
    /// What is at the path.
    pub kind: EntryKind,
    /// Its blob, or a submodule's commit.
    pub id: ObjectId,
}

struct Folder {
    id: ObjectId,
    /// Empty, or a path that ends in `/`.
    prefix: String,
    depth: usize,
}

impl Folder {
    fn path_of(&self, entry: &EntryRef<'_>) -> String {
        [self.prefix.as_str(), &String::from_utf8_lossy(entry.filename)].concat()
    }

    fn subfolder(&self, entry: &EntryRef<'_>) -> Self {
        let id = ObjectId(entry.oid.to_owned());
        Self { id, prefix: self.path_of(entry) + "/", depth: self.depth + 1 }
    }
}

pub(crate) fn folder_id(store: &Store, commit: ObjectId, path: &str) -> Result<Option<ObjectId>> {
    Ok(Walk { store, entries: 0, bytes: 0 }.find(commit, path)?.map(|folder| folder.id))
}

pub(crate) fn entries(store: &Store, commit: ObjectId, below: &str) -> Result<Vec<TreeEntry>> {
    let mut walk = Walk { store, entries: 0, bytes: 0 };
    let mut found = Vec::new();
    let mut folders = Vec::from_iter(walk.find(commit, below)?);
    while let Some(folder) = folders.pop() {
        for entry in walk.read(&folder)? {
            let kind = match entry.mode.kind() {
                tree::EntryKind::Tree => {
                    folders.push(folder.subfolder(&entry));
                    continue;
                }
                tree::EntryKind::Blob => EntryKind::File,
                tree::EntryKind::BlobExecutable => EntryKind::Executable,
                tree::EntryKind::Link => EntryKind::Link,
                tree::EntryKind::Commit => EntryKind::Submodule,
            };
            let id = ObjectId(entry.oid.to_owned());
            found.push(TreeEntry { path: folder.path_of(&entry), kind, id });
        }
    }
    found.sort_unstable_by(|a, b| a.path.cmp(&b.path));
    Ok(found)
}

/// Counts every visit, since a few small trees that repeat each other can hold any number of paths.
struct Walk<'a> {
    store: &'a Store,
    entries: usize,
    bytes: u64,
}

impl<'a> Walk<'a> {
    fn find(&mut self, commit: ObjectId, path: &str) -> Result<Option<Folder>> {
        let commit = self.store.peel(commit)?;
        let root =
            self.store.commit(commit)?.tree_id().map_err(|_| unreadable(commit, Kind::Commit))?;
        let mut folder = Folder { id: ObjectId(root), prefix: String::new(), depth: 0 };
        for name in path.split('/').filter(|name| !name.is_empty()) {
            let found = self.read(&folder)?.into_iter().find(|entry| {
                entry.mode.is_tree() && String::from_utf8_lossy(entry.filename) == name
            });
            let Some(entry) = found else { return Ok(None) };
            folder = folder.subfolder(&entry);
        }
        Ok(Some(folder))
    }

    fn read(&mut self, folder: &Folder) -> Result<Vec<EntryRef<'a>>> {
        if folder.depth > MAX_DEPTH {
            let message = format!("the repository's folders are more than {MAX_DEPTH} levels deep");
            return Err(Error::new(ErrorKind::Limit, message)
                .with_hint("name the skill's folder, so that the others are not read"));
        }
        let content = self.store.content(folder.id, Kind::Tree)?;
        let mut entries = Vec::new();
        for entry in TreeRefIter::from_bytes(content, SHA1) {
            self.entries += 1;
            self.store.limits().check(Limit::TreeEntries, self.entries)?;
            entries.push(entry.map_err(|_| unreadable(folder.id, Kind::Tree))?);
        }
        self.count_bytes(content.len() as u64 + entries.len() as u64 * folder.prefix.len() as u64)?;
        check_names(folder, &mut entries)?;
        Ok(entries)
    }

    fn count_bytes(&mut self, bytes: u64) -> Result<()> {
        let limits = self.store.limits();
        self.bytes = self.bytes.saturating_add(bytes);
        let for_entries = limits.get(Limit::TreeEntries).saturating_mul(BYTES_PER_ENTRY);
        let limit = if self.bytes > for_entries.max(LEAST_BYTES) {
            Limit::TreeEntries
        } else if self.bytes > limits.get(Limit::MemoryBytes) {
            Limit::MemoryBytes
        } else {
            return Ok(());
        };
        Err(limits.exceeded_because(limit, "the repository's paths together are too long"))
    }
}

fn check_names(folder: &Folder, entries: &mut [EntryRef<'_>]) -> Result<()> {
    // In git's own order, a file and a folder of one name need not be neighbours.
    entries.sort_by_key(|entry| entry.filename);
    let mut previous = None;
    for entry in entries {
        let name: &[u8] = entry.filename;
        let fault = match name {
            b"" | b"." | b".." => "is not a plain relative path",
            _ if name.contains(&b'/') => "has a `/` inside one name",
            _ if previous.replace(name) == Some(name) => "is there twice",
            _ => continue,
        };
        let path = folder.path_of(entry);
        let message = format!("the repository's path `{}` {fault}", excerpt(&path, 120));
        return Err(Error::new(ErrorKind::UnsafeArchive, message)
            .with_hint("git does not write such paths; do not install from this repository"));
    }
    Ok(())
}
