//! How often each skill was loaded. The counts never leave the machine.

use std::io::Write as _;
use std::path::{Path, PathBuf};

use skillfetch_format::Digest;

/// The load counts that are kept below a folder.
///
/// Each skill has one file, named by the hash of its folder's path, with one byte for each load.
/// An append is atomic, so any number of processes can count without a lock.
#[derive(Clone, Debug)]
pub struct Usage(PathBuf);

impl Usage {
    /// The counts in `loads-v1` below `folder`.
    pub fn below(folder: impl AsRef<Path>) -> Self {
        Self(folder.as_ref().join("loads-v1"))
    }

    fn file(&self, skill: &Path) -> PathBuf {
        self.0.join(Digest::of(skill.as_os_str().as_encoded_bytes()).to_string())
    }

    /// How often the skill whose own folder is `skill` was loaded.
    pub fn loads(&self, skill: &Path) -> u64 {
        self.file(skill).metadata().map_or(0, |found| found.len())
    }

    pub(crate) fn count(&self, skill: &Path) {
        let append = || {
            fs_err::OpenOptions::new()
                .create(true)
                .append(true)
                .open(self.file(skill))?
                .write_all(b".")
        };
        // A skill must load even where nothing can be written.
        drop(fs_err::create_dir_all(&self.0).and_then(|()| append()));
    }
}
