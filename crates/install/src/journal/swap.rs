//! Replacing one folder or file, in steps that can each be taken back.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use skillfetch_format::{Diagnostic, Digest, LocalCase, Result};

use super::{disk, overlay};
use crate::tree::{Found, hash_file};

/// One folder or file that is replaced, made or deleted.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Swap {
    pub(crate) destination: PathBuf,
    /// Where the new content is before the swap.
    pub(crate) staged: PathBuf,
    /// Where the old content is after it.
    pub(crate) backup: PathBuf,
    /// The [fingerprints](fingerprint) of what is there before and after.
    pub(crate) old: Option<Digest>,
    pub(crate) new: Option<Digest>,
}

pub(crate) fn fingerprint(path: &Path) -> Result<Option<Digest>> {
    Ok(match Found::at(path)? {
        Found::Nothing => None,
        Found::Folder(tree) => Some(tree.digest()),
        Found::Other => Some(hash_file(path)?),
    })
}

impl Swap {
    /// Where an undo puts whatever was made at the destination while the old content was away.
    fn intruder(&self) -> PathBuf {
        self.backup.with_extension("late")
    }

    pub(super) fn has_stage(&self) -> bool {
        self.staged.parent().is_some_and(disk::exists)
    }

    pub(super) fn is_in(&self, folder: &Path) -> bool {
        self.destination.starts_with(folder)
    }

    /// Whether it was made, and something else has since been written in its place.
    pub(super) fn is_superseded(&self) -> bool {
        !disk::exists(&self.staged)
            && fingerprint(&self.destination).is_ok_and(|found| found != self.new)
    }

    /// Makes the swap, or what is left of it.
    pub(super) fn apply(&self) -> Result<()> {
        if self.old.is_some() && !disk::exists(&self.backup) {
            overlay::move_away(&self.destination, &self.backup)?;
        }
        if self.new.is_some() {
            disk::rename(&self.staged, &self.destination)?;
        }
        Ok(())
    }

    pub(super) fn is_applied(&self) -> bool {
        !disk::exists(&self.staged) && (self.new.is_some() || !disk::exists(&self.destination))
    }

    pub(super) fn undo(&self) -> Result<()> {
        overlay::finish_move(&self.destination, &self.backup)?;
        let has_backup = disk::exists(&self.backup);
        // Without a backup, the old content either never left or is back already.
        if self.old.is_some() && !has_backup {
            return Ok(());
        }
        overlay::finish_move(&self.destination, &self.intruder())?;
        if disk::exists(&self.destination) {
            if self.new.is_some() && !disk::exists(&self.staged) {
                disk::rename(&self.destination, &self.staged)?;
            } else if has_backup {
                overlay::move_away(&self.destination, &self.intruder())?;
            }
        }
        if has_backup {
            fs_err::create_dir_all(self.destination.parent().unwrap_or(&self.destination))?;
            disk::rename(&self.backup, &self.destination)?;
        }
        Ok(())
    }

    /// Whether an undo would not bring the old state back, because someone has deleted the backup.
    pub(super) fn is_past_undoing(&self) -> bool {
        let holds = |state| fingerprint(&self.destination).is_ok_and(|found| found == state);
        if self.old.is_none() {
            return !self.has_stage() && holds(self.new);
        }
        let has_left = !disk::exists(&self.destination) || self.is_applied() && !holds(self.old);
        has_left && !disk::exists(&self.backup) && !overlay::is_moving_to(&self.backup)
    }

    /// Marks its files in the stage for deletion. Whatever is not as the journal expects was changed
    /// by someone else, between the check and the swap or after a crash, and is set aside instead.
    pub(super) fn rescue_changes(&self, is_undone: bool) -> Result<Vec<Diagnostic>> {
        let mut remarks = Vec::new();
        for (path, expected) in [
            (&self.staged, self.new),
            (&self.backup, self.old.filter(|_| !is_undone)),
            (&self.intruder(), self.old),
        ] {
            let Some(stage) = path.parent().filter(|_| disk::exists(path)) else {
                continue;
            };
            if expected.is_some() && fingerprint(path).ok().flatten() == expected {
                // Renamed first, so that a half-deleted copy is not taken for an edited one.
                disk::rename(path, &path.with_added_extension("trash"))?;
                continue;
            }
            let [id, slot, name] = [stage, path, &self.destination]
                .map(|path| path.file_name().unwrap_or_default().to_string_lossy());
            let (id, slot) = (id.trim_start_matches('.'), slot.replace('.', "-"));
            let rescued = stage.with_file_name(format!("{id}-rescued-{slot}-{name}"));
            disk::rename(path, &rescued)?;
            let message = format!(
                "{} was changed during a commit; that state is kept in {}",
                self.destination.display(),
                rescued.display()
            );
            remarks.push(Diagnostic::local(LocalCase::Rescued, message));
        }
        Ok(remarks)
    }
}
