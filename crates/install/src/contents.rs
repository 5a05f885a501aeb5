//! Finding bytes by their hash: in memory, in a skill's folder, or in the history's objects.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use bytes::Bytes;
use skillfetch_format::{Bundle, Digest, Error, ErrorKind, NextStep, Result};

use crate::Scope;
use crate::tree::Tree;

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
        read_verified(&self.object_path(digest), digest).is_some()
    }

    /// Whether one of the skill's own folders has a copy.
    pub(crate) fn is_in_folders(&self, digest: Digest) -> bool {
        self.on_disk.contains_key(&digest)
    }

    pub(crate) fn has(&self, digest: Digest) -> bool {
        self.in_memory.contains_key(&digest) || self.is_in_folders(digest) || self.is_stored(digest)
    }

    /// The bytes that have `digest`. What comes from the disk is hashed again.
    pub(crate) fn read(&self, digest: Digest) -> Result<Bytes> {
        (self.in_memory.get(&digest).cloned())
            .or_else(|| read_verified(self.on_disk.get(&digest)?, digest))
            .or_else(|| read_verified(&self.object_path(digest), digest))
            .ok_or_else(|| self.lost(digest))
    }

    pub(crate) fn read_tree(&self, digest: Digest) -> Result<Tree> {
        Tree::from_bytes(&self.read(digest)?).ok_or_else(|| self.lost(digest))
    }

    fn lost(&self, digest: Digest) -> Error {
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
