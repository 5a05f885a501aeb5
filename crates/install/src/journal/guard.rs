//! Keeping other processes out.

use std::fs::{File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use skillfetch_format::{Error, Result};

use super::disk;
use crate::{Scope, ScopeKind, platform};

/// Most commands hold the lock for less than this, and such a wait is not worth a line.
const QUIET_WAIT: Duration = Duration::from_millis(500);

/// Is told the file or folder that another process has locked, once the wait for it grows long.
pub type OnWait<'a> = &'a (dyn Fn(&Path) + Sync);

/// Held while a scope is read or changed. One lock serves all of a user's scopes, because they
/// share the journal, the objects and the keys; a second keeps other users out of a project.
/// The system releases both when the process ends, however it ends.
#[derive(Debug)]
pub(crate) struct Guard {
    user: Option<File>,
    _project: Option<File>,
}

fn path(scope: &Scope) -> PathBuf {
    scope.data_dir().join("process.lock")
}

impl Guard {
    /// Where the user's lock file does not exist, nothing was ever committed, and none is made.
    pub(crate) fn for_reading(scope: &Scope, on_wait: OnWait<'_>) -> Result<Self> {
        let open =
            |write: bool| fs_err::OpenOptions::new().read(true).write(write).open(path(scope));
        match open(true).or_else(|_| open(false)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                let guard = Self::take(None, scope, on_wait)?;
                if !path(scope).exists() {
                    return Ok(guard);
                }
                // A first commit began while we waited for the project.
                drop(guard);
                Self::for_reading(scope, on_wait)
            }
            outcome => Self::take(Some(outcome?.into()), scope, on_wait),
        }
    }

    pub(crate) fn for_writing(scope: &Scope, on_wait: OnWait<'_>) -> Result<Self> {
        disk::create_private_folder(&scope.data_dir())?;
        let file = fs_err::OpenOptions::new()
            .create(true)
            .truncate(false)
            .write(true)
            .open(path(scope))?;
        Self::take(Some(file.into()), scope, on_wait)
    }

    /// Whether a journal, if there is one, can only be that of a process that has ended.
    pub(crate) fn excludes_commits(&self) -> bool {
        self.user.is_some()
    }

    fn take(user: Option<File>, scope: &Scope, on_wait: OnWait<'_>) -> Result<Self> {
        let (path, root) = (path(scope), scope.root());
        let named = |cause: io::Error| Error::from(cause).context(path.display());
        let mut project =
            platform::open_folder(root).filter(|_| scope.kind() == ScopeKind::Project);
        loop {
            user.iter().try_for_each(|file| lock(file, &path, on_wait)).map_err(named)?;
            // Some network filesystems cannot lock a folder; there the user's own lock has to do.
            let is_held =
                |folder: &&File| matches!(folder.try_lock(), Err(TryLockError::WouldBlock));
            let Some(folder) = project.as_ref().filter(is_held) else {
                return Ok(Self { user, _project: project });
            };
            // Neither lock is held while the other is waited for, so this project holds up no other.
            user.iter().try_for_each(File::unlock).map_err(named)?;
            if lock(folder, root, on_wait).and_then(|()| folder.unlock()).is_err() {
                project = None;
            }
        }
    }
}

fn lock(file: &File, path: &Path, on_wait: OnWait<'_>) -> io::Result<()> {
    if file.try_lock().is_ok() {
        return Ok(());
    }
    let (waiting, ended) = mpsc::channel::<()>();
    std::thread::scope(|threads| {
        threads.spawn(move || {
            if ended.recv_timeout(QUIET_WAIT) == Err(RecvTimeoutError::Timeout) {
                on_wait(path);
            }
        });
        let outcome = file.lock();
        drop(waiting);
        outcome
    })
}
