//! Finding bytes by their hash: in memory, in a skill's folder, or in the history's objects.

use std::collections::HashMap;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use bytes::Bytes;
use skillfetch_format::{Bundle, Digest, Error, ErrorKind, NextStep, Result};

use crate::journal::disk;
use crate::tree::{Tree, hash_file};
use crate::{Record, Scope};

/// One content, which is read only when it is wanted.
#[derive(Clone, Debug)]
pub struct Blob {
    digest: Digest,
    place: BlobPlace,
}

#[derive(Clone, Debug)]
enum BlobPlace {
    Memory(Bytes),
    Object(PathBuf),
}

impl Blob {
    /// Its hash.
    pub fn digest(&self) -> Digest {
        self.digest
    }

    /// Its bytes, unless the history has lost them meanwhile.
    pub fn read(&self) -> Option<Bytes> {
        match &self.place {
            BlobPlace::Memory(bytes) => Some(bytes.clone()),
            BlobPlace::Object(path) => read_verified(path, self.digest),
        }
    }
}

#[derive(Clone)]
pub(crate) struct Contents {
    objects: PathBuf,
    is_global: bool,
    in_memory: HashMap<Digest, Bytes>,
    on_disk: HashMap<Digest, PathBuf>,
}

impl Contents {
    pub(crate) fn new(scope: &Scope) -> Self {
        Self {
            objects: objects_dir(scope),
            is_global: scope.kind().is_global(),
            in_memory: HashMap::new(),
            on_disk: HashMap::new(),
        }
    }

    pub(crate) fn add(&mut self, bytes: impl Into<Bytes>) -> Digest {
        let bytes = bytes.into();
        let digest = Digest::of(&bytes);
        self.in_memory.insert(digest, bytes);
        digest
    }

    pub(crate) fn add_bundle(&mut self, bundle: &Bundle) {
        self.in_memory
            .extend(bundle.files().values().map(|file| (file.digest(), file.bytes().clone())));
    }

    pub(crate) fn add_folder(&mut self, folder: &Path, tree: &Tree) {
        self.on_disk.extend(tree.files().map(|(path, digest)| (digest, folder.join(path))));
    }

    pub(crate) fn object_path(&self, digest: Digest) -> PathBuf {
        self.objects.join(digest.to_string())
    }

    /// Whether the history has an intact copy.
    pub(crate) fn is_stored(&self, digest: Digest) -> bool {
        hash_file(&self.object_path(digest)).is_ok_and(|found| found == digest)
    }

    /// Whether one of the skill's own folders has a copy.
    pub(crate) fn is_in_folders(&self, digest: Digest) -> bool {
        self.on_disk.contains_key(&digest)
    }

    pub(crate) fn has(&self, digest: Digest) -> bool {
        self.in_memory.contains_key(&digest) || self.is_in_folders(digest) || self.is_stored(digest)
    }

    /// The files that should have `digest`.
    fn files(&self, digest: Digest) -> impl Iterator<Item = PathBuf> {
        self.on_disk.get(&digest).cloned().into_iter().chain([self.object_path(digest)])
    }

    /// The bytes that have `digest`. What comes from the disk is hashed again.
    pub(crate) fn read(&self, digest: Digest) -> Result<Bytes> {
        (self.in_memory.get(&digest).cloned())
            .or_else(|| self.files(digest).find_map(|file| read_verified(&file, digest)))
            .ok_or_else(|| self.lost(digest))
    }

    /// Like [`read`](Self::read), but bit by bit and with no check.
    pub(crate) fn open(&self, digest: Digest) -> Option<Box<dyn BufRead + '_>> {
        if let Some(bytes) = self.in_memory.get(&digest) {
            return Some(Box::new(&bytes[..]));
        }
        let file = self.files(digest).find_map(|file| fs_err::File::open(file).ok())?;
        Some(Box::new(BufReader::new(file)))
    }

    pub(crate) fn size(&self, digest: Digest) -> Option<usize> {
        let on_disk = || self.files(digest).find_map(|file| file.metadata().ok());
        let in_memory = self.in_memory.get(&digest).map(Bytes::len);
        in_memory.or_else(|| Some(on_disk()?.len().try_into().unwrap_or(usize::MAX)))
    }

    /// The content in a form that outlasts a commit. One that only a folder has is read at once.
    pub(crate) fn blob(&self, digest: Digest) -> Option<Blob> {
        let place = if !self.in_memory.contains_key(&digest) && self.is_stored(digest) {
            BlobPlace::Object(self.object_path(digest))
        } else {
            BlobPlace::Memory(self.read(digest).ok()?)
        };
        Some(Blob { digest, place })
    }

    /// Makes the new file `path` of the bytes that have `digest`, without holding them in memory.
    pub(crate) fn write(&self, digest: Digest, path: &Path) -> Result<()> {
        if let Some(bytes) = self.in_memory.get(&digest) {
            return Ok(disk::create_file(path, bytes)?);
        }
        for mut source in self.files(digest).flat_map(fs_err::File::open) {
            disk::create_copy(path, &mut source)?;
            if hash_file(path)? == digest {
                return Ok(());
            }
            disk::remove(path)?;
        }
        Err(self.lost(digest))
    }

    pub(crate) fn read_tree(&self, digest: Digest) -> Result<Tree> {
        Tree::from_bytes(&self.read(digest)?).ok_or_else(|| self.lost(digest))
    }

    /// Like [`read_tree`](Self::read_tree). If the tree is just the files of `record`, it needs no object.
    pub(crate) fn read_tree_of(&self, digest: Digest, record: &Record) -> Result<Tree> {
        let own = record.tree();
        if own.digest() == digest { Ok(own) } else { self.read_tree(digest) }
    }

    pub(crate) fn lost(&self, digest: Digest) -> Error {
        Error::new(
            ErrorKind::InvalidState,
            format!("the stored copy {} is missing or damaged", self.object_path(digest).display()),
        )
        .suggest([NextStep::Sync { global: self.is_global }], |[sync]| {
            format!("`{sync}` downloads the locked files again")
        })
    }
}

impl std::fmt::Debug for Contents {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Contents").finish_non_exhaustive()
    }
}

/// One folder serves every scope, so that a second clone finds what the first one stored.
pub(crate) fn objects_dir(scope: &Scope) -> PathBuf {
    scope.data_dir().join("objects")
}

fn read_verified(path: &Path, digest: Digest) -> Option<Bytes> {
    fs_err::read(path).ok().filter(|bytes| Digest::of(bytes) == digest).map(Bytes::from)
}
