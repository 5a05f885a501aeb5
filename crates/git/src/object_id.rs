//! The names of git's objects.

use std::fmt;
use std::str::FromStr;

use gix_object::Kind;
use skillfetch_format::{CommitId, Error, ErrorKind, Result, excerpt};

pub(crate) const SHA1: gix_hash::Kind = gix_hash::Kind::Sha1;

/// The SHA-1 that names a commit, a tree or a blob. It is displayed as 40 hex digits.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObjectId(pub(crate) gix_hash::ObjectId);

impl ObjectId {
    /// The id of a file with this content.
    ///
    /// Content that was crafted for a SHA-1 collision gets all zeros, which names no object.
    pub fn of_blob(content: &[u8]) -> Self {
        Self(gix_object::compute_hash(SHA1, Kind::Blob, content).unwrap_or(SHA1.null()))
    }

    pub(crate) fn from_hex(hex: &[u8]) -> Option<Self> {
        gix_hash::ObjectId::from_hex(hex).ok().filter(|id| id.kind() == SHA1).map(Self)
    }
}

impl From<CommitId> for ObjectId {
    fn from(commit: CommitId) -> Self {
        Self(gix_hash::ObjectId::Sha1(commit.into()))
    }
}

impl From<ObjectId> for CommitId {
    fn from(id: ObjectId) -> Self {
        <[u8; 20]>::try_from(id.0.as_bytes()).unwrap_or_default().into()
    }
}

impl FromStr for ObjectId {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::from_hex(text.as_bytes()).ok_or_else(|| {
            let message = format!("`{}` is not a git id of 40 hex digits", excerpt(text, 80));
            Error::new(ErrorKind::InvalidContent, message)
        })
    }
}

impl fmt::Display for ObjectId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0.to_string())
    }
}

impl fmt::Debug for ObjectId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Computes an id from content that comes in pieces.
pub(crate) struct ObjectHasher(gix_hash::Hasher);

impl ObjectHasher {
    pub(crate) fn new(kind: Kind, size: u64) -> Self {
        let mut hasher = gix_hash::hasher(SHA1);
        hasher.update(&gix_object::encode::loose_header(kind, size));
        Self(hasher)
    }

    pub(crate) fn update(&mut self, piece: &[u8]) {
        self.0.update(piece);
    }

    pub(crate) fn finish(self) -> Result<ObjectId> {
        self.0.try_finalize().map(ObjectId).map_err(|_| {
            let message = "the repository holds an object that was crafted for a SHA-1 collision";
            Error::new(ErrorKind::InvalidContent, message).with_hint("do not install from it")
        })
    }
}
