//! What was parsed last. One command opens a scope several times, and with thousands of skills
//! parsing is most of its work. The file is read each time, so another process's change is never missed.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use skillfetch_format::Result;

/// A project's and the user's.
const KEPT: usize = 2;

pub(super) struct Recent<T>(Mutex<Vec<Parsed<T>>>);

struct Parsed<T> {
    root: PathBuf,
    bytes: Vec<u8>,
    value: Arc<T>,
}

impl<T> Recent<T> {
    pub(super) const fn new() -> Self {
        Self(Mutex::new(Vec::new()))
    }

    fn kept(&self) -> MutexGuard<'_, Vec<Parsed<T>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// `parse` may depend on nothing but the `bytes` and the scope's `root`.
    pub(super) fn get(
        &self,
        root: &Path,
        bytes: Vec<u8>,
        parse: impl FnOnce(&[u8]) -> Result<T>,
    ) -> Result<Arc<T>> {
        if let Some(known) = self.kept().iter().find(|it| it.root == root && it.bytes == bytes) {
            return Ok(Arc::clone(&known.value));
        }
        let value = Arc::new(parse(&bytes)?);
        let mut kept = self.kept();
        kept.truncate(KEPT - 1);
        kept.insert(0, Parsed { root: root.to_owned(), bytes, value: Arc::clone(&value) });
        Ok(value)
    }
}
