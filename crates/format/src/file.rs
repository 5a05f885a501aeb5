//! The files of a skill, in memory.

use std::collections::{BTreeMap, HashMap};

use bytes::Bytes;
use url::Url;

use crate::{Digest, Error, ErrorKind, FilePath, Limit, Limits, Result};

pub(crate) type Files = BTreeMap<FilePath, File>;

/// One file of a skill.
#[derive(Clone, PartialEq, Eq)]
pub struct File {
    bytes: Bytes,
    digest: Digest,
    is_executable: bool,
    url: Option<Url>,
}

impl File {
    pub(crate) fn new(bytes: Bytes, is_executable: bool) -> Self {
        Self { digest: Digest::of(&bytes), bytes, is_executable, url: None }
    }

    /// A file that was downloaded on its own, from `url`.
    pub(crate) fn linked(bytes: Bytes, url: Url) -> Self {
        Self { url: Some(url), ..Self::new(bytes, false) }
    }

    /// The content, exactly as it will be written.
    pub fn bytes(&self) -> &Bytes {
        &self.bytes
    }

    /// The content's hash.
    pub fn digest(&self) -> Digest {
        self.digest
    }

    /// Whether it is written with mode 0755 rather than 0644.
    pub fn is_executable(&self) -> bool {
        self.is_executable
    }

    /// The URL of a file that was downloaded on its own, and that no hash or signature covers.
    pub fn uncovered_url(&self) -> Option<&Url> {
        self.url.as_ref()
    }
}

impl std::fmt::Debug for File {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "File({} bytes, {})", self.bytes.len(), self.digest.short())
    }
}

/// Checks that `files` are within the limits, and can exist together on every filesystem.
pub(crate) fn check_files(files: &Files, limits: &Limits) -> Result<()> {
    limits.check(Limit::Files, files.len())?;
    limits.check(Limit::UnpackedBytes, files.values().map(|file| file.bytes.len()).sum())?;
    // Every file and every folder above one, with its spelling and whether it is a file.
    let mut taken: HashMap<String, (&str, bool)> = HashMap::new();
    for path in files.keys() {
        limits.check(Limit::PathDepth, path.components().count())?;
        let (text, folded) = (path.as_str(), path.folded());
        let ends = |text: &str| {
            text.match_indices('/').map(|(end, _)| end).chain([text.len()]).collect::<Vec<_>>()
        };
        for (end, folded_end) in ends(text).into_iter().zip(ends(&folded)) {
            let claim = (&text[..end], end == text.len());
            let first = *taken.entry(folded[..folded_end].to_owned()).or_insert(claim);
            if first != claim {
                let message = format!("`{}` and `{path}` collide on some filesystems", first.0);
                return Err(Error::new(ErrorKind::UnsafeArchive, message));
            }
        }
    }
    Ok(())
}
