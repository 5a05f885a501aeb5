//! Keeping other processes out.

use std::io;
use std::path::PathBuf;

use skillfetch_format::Result;

use super::disk;
use crate::{Scope, ScopeKind, platform};

/// Held while a scope is read or changed. One lock serves all of a user's scopes, because they
/// share the journal, the objects and the keys; a second keeps other users out of a project.
/// The system releases both when the process ends, however it ends.
#[derive(Debug)]
pub(crate) struct Guard {
    user: Option<fs_err::File>,
    _project: Option<std::fs::File>,
}

fn path(scope: &Scope) -> PathBuf {
    scope.data_dir().join("process.lock")
}

impl Guard {
    /// Where the user's lock file does not exist, nothing was ever committed, and none is made.
    pub(crate) fn for_reading(scope: &Scope) -> Result<Self> {
        let open =
            |write: bool| fs_err::OpenOptions::new().read(true).write(write).open(path(scope));
        match open(true).or_else(|_| open(false)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                let guard = Self::take(None, scope)?;
                if !path(scope).exists() {
                    return Ok(guard);
                }
                // A first commit began while we waited for the project.
                drop(guard);
                Self::for_reading(scope)
            }
            outcome => Self::take(Some(outcome?), scope),
        }
    }

    pub(crate) fn for_writing(scope: &Scope) -> Result<Self> {
        disk::create_private_folder(&scope.data_dir())?;
        Self::take(
            Some(
                fs_err::OpenOptions::new()
                    .create(true)
                    .truncate(false)
                    .write(true)
                    .open(path(scope))?,
            ),
            scope,
        )
    }

    /// Whether a journal, if there is one, can only be that of a process that has ended.
    pub(crate) fn excludes_commits(&self) -> bool {
        self.user.is_some()
    }

    fn take(user: Option<fs_err::File>, scope: &Scope) -> Result<Self> {
        if let Some(file) = &user {
            file.lock()?;
        }
        let project = (scope.kind() == ScopeKind::Project)
            .then(|| platform::lock_folder(scope.root()))
            .flatten();
        Ok(Self { user, _project: project })
    }
}
