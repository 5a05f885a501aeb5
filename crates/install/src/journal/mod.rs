//! The record of a commit under way, and the recovery from one that was interrupted.
//!
//! The journal is written once, and its phase is its file name: a rename is atomic, and needs no
//! room on a full disk. Every recovery step can itself be interrupted and repeated.

pub(crate) mod disk;
mod fault;
mod guard;

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use skillfetch_format::{Diagnostic, Digest, LocalCase, Result};

pub(crate) use self::guard::Guard;
use crate::stored::read;
use crate::tree::Found;

const VERSION: u32 = 1;
/// The journal while it is being written.
const DRAFT: &str = "journal.draft";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Phase {
    /// Only staging folders have been touched.
    Staging,
    /// Folders are being moved, and the commit point may have been passed.
    Swapping,
    /// The old state is back; staging folders remain.
    Undone,
    /// The new state stands; staging folders remain.
    Done,
}

impl Phase {
    fn path(self, data: &Path) -> PathBuf {
        data.join(match self {
            Self::Staging => "journal.staging",
            Self::Swapping => "journal.swapping",
            Self::Undone => "journal.undone",
            Self::Done => "journal.done",
        })
    }

    fn advance(self, next: Self, data: &Path) -> Result<Self> {
        disk::rename(&self.path(data), &next.path(data))?;
        disk::sync(data)?;
        Ok(next)
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Journal {
    version: u32,
    pub(crate) stages: Vec<PathBuf>,
    /// The folders that the commit makes to hold its destinations, outermost first.
    pub(crate) new_folders: Vec<PathBuf>,
    pub(crate) swaps: Vec<Swap>,
    /// A staged file that leaves at the commit point: the new lock, or a stand-in if the lock stays.
    pub(crate) marker: PathBuf,
}

/// One folder or file that is replaced, made or deleted.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Swap {
    pub(crate) destination: PathBuf,
    /// Where the new content is before the swap, and the old content after it.
    pub(crate) staged: PathBuf,
    pub(crate) backup: PathBuf,
    /// The [fingerprints](fingerprint) of what is there before and after.
    pub(crate) old: Option<Digest>,
    pub(crate) new: Option<Digest>,
}

impl Swap {
    /// Where an undo puts whatever was made at the destination while the old content was away.
    fn intruder(&self) -> PathBuf {
        self.backup.with_extension("late")
    }

    fn undo(&self) -> Result<()> {
        let has_backup = disk::exists(&self.backup);
        // Without a backup, the old content either never left or is back already.
        if self.old.is_some() && !has_backup {
            return Ok(());
        }
        if disk::exists(&self.destination) {
            if self.new.is_some() && !disk::exists(&self.staged) {
                disk::rename(&self.destination, &self.staged)?;
            } else if has_backup {
                disk::rename(&self.destination, &self.intruder())?;
            }
        }
        if has_backup {
            fs_err::create_dir_all(self.destination.parent().unwrap_or(&self.destination))?;
            disk::rename(&self.backup, &self.destination)?;
        }
        Ok(())
    }
}

pub(crate) fn fingerprint(path: &Path) -> Result<Option<Digest>> {
    Ok(match Found::at(path)? {
        Found::Nothing => None,
        Found::Folder(tree) => Some(tree.digest()),
        Found::Other => Some(Digest::of(fs_err::read(path)?)),
    })
}

impl Journal {
    pub(crate) fn new() -> Self {
        Self {
            version: VERSION,
            stages: Vec::new(),
            new_folders: Vec::new(),
            swaps: Vec::new(),
            marker: PathBuf::new(),
        }
    }

    /// Comes before anything is staged, so that even a half-written stage is found and removed.
    pub(crate) fn begin(&self, data: &Path) -> Result<()> {
        let draft = data.join(DRAFT);
        disk::create_file(&draft, &serde_json::to_vec(self).map_err(read::unwritable)?)?;
        disk::sync(&draft)?;
        Ok(disk::rename(&draft, &Phase::Staging.path(data))?)
    }

    /// Moves everything into place but the lock.
    pub(crate) fn swap(&self, data: &Path) -> Result<()> {
        Phase::Staging.advance(Phase::Swapping, data)?;
        for folder in &self.new_folders {
            disk::create_folder(folder)?;
        }
        for swap in &self.swaps {
            if swap.old.is_some() {
                disk::rename(&swap.destination, &swap.backup)?;
            }
            if swap.new.is_some() {
                disk::rename(&swap.staged, &swap.destination)?;
            }
        }
        self.sync_moves()
    }

    fn sync_moves(&self) -> Result<()> {
        let moved = self.swaps.iter().flat_map(|swap| [&swap.destination, &swap.staged]);
        Ok(disk::sync_parents(moved.chain(&self.new_folders))?)
    }

    fn undo(&self) -> Result<()> {
        // A stage that someone has deleted holds nothing to move back.
        for swap in
            self.swaps.iter().rev().filter(|swap| swap.staged.parent().is_some_and(disk::exists))
        {
            swap.undo()?;
        }
        for folder in self.new_folders.iter().rev() {
            // It fails, rightly, if anything has been put there since.
            drop(fs_err::remove_dir(folder));
        }
        self.sync_moves()
    }

    /// Deletes the stages. Whatever in them is not what the journal expects was changed by someone
    /// else, between the check and the swap or after a crash, and is set aside instead.
    fn clear(&self, phase: Phase, remarks: &mut Vec<Diagnostic>) -> Result<()> {
        for (index, swap) in self.swaps.iter().enumerate().filter(|_| phase != Phase::Staging) {
            let old = swap.old.filter(|_| phase == Phase::Done);
            for (kind, path, expected) in [
                ("new", &swap.staged, swap.new),
                ("old", &swap.backup, old),
                ("late", &swap.intruder(), swap.old),
            ] {
                let Some(stage) = path.parent().filter(|_| disk::exists(path)) else {
                    continue;
                };
                if expected.is_some() && fingerprint(path).ok().flatten() == expected {
                    // Renamed first, so that a half-deleted copy is not taken for an edited one.
                    disk::rename(path, &stage.join(format!("{index}.{kind}.trash")))?;
                    continue;
                }
                let name = swap.destination.file_name().unwrap_or_default().to_string_lossy();
                let id = stage.file_name().unwrap_or_default().to_string_lossy();
                let rescued = stage.with_file_name(format!(
                    "{}-rescued-{index}-{kind}-{name}",
                    id.trim_start_matches('.')
                ));
                disk::rename(path, &rescued)?;
                let message = format!(
                    "{} was changed during a commit; that state is kept in {}",
                    swap.destination.display(),
                    rescued.display()
                );
                remarks.push(Diagnostic::local(LocalCase::Rescued, message));
            }
        }
        for stage in &self.stages {
            match disk::remove(stage) {
                // Another user's files, as a container leaves them, must not block every later command.
                Err(cause) if cause.kind() == std::io::ErrorKind::PermissionDenied => {
                    let message = format!(
                        "{} is no longer needed; delete it yourself: {cause}",
                        stage.display()
                    );
                    remarks.push(Diagnostic::local(LocalCase::NotTidied, message));
                }
                outcome => outcome?,
            }
        }
        Ok(())
    }
}

/// Brings a commit to its end: the new state if it passed the commit point, and else the old one.
/// Returns the phase that it ended in, if there was a commit.
pub(crate) fn settle(data: &Path, remarks: &mut Vec<Diagnostic>) -> Result<Option<Phase>> {
    disk::remove(&data.join(DRAFT))?;
    for mut phase in [Phase::Staging, Phase::Swapping, Phase::Undone, Phase::Done] {
        let Some(journal) = read::json::<Journal>(&phase.path(data), VERSION)? else {
            continue;
        };
        if phase == Phase::Swapping {
            let is_committed =
                !disk::exists(&journal.marker) && journal.marker.parent().is_some_and(disk::exists);
            if !is_committed {
                journal.undo()?;
            }
            phase = phase.advance(if is_committed { Phase::Done } else { Phase::Undone }, data)?;
        }
        journal.clear(phase, remarks)?;
        disk::remove(&phase.path(data))?;
        return Ok(Some(phase));
    }
    Ok(None)
}

/// Settles the commit of an earlier process, and says what that took.
pub(crate) fn recover(data: &Path) -> Result<Vec<Diagnostic>> {
    let mut remarks = Vec::new();
    let phase = settle(data, &mut remarks)
        .map_err(|error| error.context("an interrupted command could not be put right"))?;
    if let Some(phase) = phase {
        let outcome = if phase == Phase::Done { "finished" } else { "undone" };
        remarks.push(Diagnostic::local(
            LocalCase::Recovered,
            format!("an earlier command was interrupted; its changes are now {outcome}"),
        ));
    }
    Ok(remarks)
}
