//! The record of a commit under way. It is written once, and every step that follows from it can
//! be interrupted and repeated.

pub(crate) mod disk;
mod fault;
mod file;
mod guard;
mod overlay;
mod recovery;
mod swap;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use skillfetch_format::{Diagnostic, Digest, LocalCase, Result};

use self::file::{JournalFile, Phase};
pub(crate) use self::guard::Guard;
pub use self::guard::OnWait;
pub(crate) use self::recovery::{Recovery, pending_swaps, recover};
pub(crate) use self::swap::{Swap, fingerprint};
use crate::platform;
use crate::stored::read;
use crate::tree::hash_file;

const VERSION: u32 = 1;
/// The journal while it is being written.
const DRAFT: &str = "journal.draft";
/// A stage's name is this and eight hex digits.
pub(crate) const STAGE_PREFIX: &str = ".skillfetch-";

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Journal {
    version: u32,
    pub(crate) stages: Vec<PathBuf>,
    /// What identifies the folder that each stage is in. It tells a stage that was deleted from one
    /// whose project is away.
    #[serde(default)]
    stage_parents: BTreeMap<PathBuf, String>,
    /// The folders that the commit makes to hold its destinations, outermost first.
    pub(crate) new_folders: Vec<PathBuf>,
    pub(crate) swaps: Vec<Swap>,
    /// A staged file that leaves at the commit point: the new lock, or a stand-in if the lock stays.
    pub(crate) marker: PathBuf,
    /// The lock and its new hash, which show the commit point if the marker's stage is deleted.
    #[serde(default)]
    pub(crate) new_lock: Option<(PathBuf, Digest)>,
}

impl Journal {
    pub(crate) fn new() -> Self {
        Self {
            version: VERSION,
            stages: Vec::new(),
            stage_parents: BTreeMap::new(),
            new_folders: Vec::new(),
            swaps: Vec::new(),
            marker: PathBuf::new(),
            new_lock: None,
        }
    }

    pub(crate) fn add_stage(&mut self, stage: &Path) {
        if !self.stages.iter().any(|known| known == stage) {
            self.stages.push(stage.to_owned());
            let parent = stage.parent().unwrap_or(stage);
            // An overlay makes a folder anew at its first change, so that must come before.
            drop(platform::open_folder(parent).map(|it| it.set_modified(SystemTime::now())));
            let identity = platform::folder_identity(parent);
            self.stage_parents.extend(identity.map(|identity| (stage.to_owned(), identity)));
        }
    }

    /// Comes before anything is staged, so that even a half-written stage is found and removed.
    pub(crate) fn begin(&self, data: &Path) -> Result<()> {
        let draft = data.join(DRAFT);
        disk::create_file(&draft, &serde_json::to_vec(self).map_err(read::unwritable)?)?;
        disk::sync(&draft)?;
        Ok(disk::rename(&draft, &JournalFile::latest(data, Phase::Staging).path())?)
    }

    /// Moves everything into place but the lock.
    pub(crate) fn swap(&self, data: &Path) -> Result<()> {
        JournalFile::latest(data, Phase::Staging).advance(Phase::Swapping)?;
        for folder in &self.new_folders {
            disk::create_folder(folder)?;
        }
        self.swaps.iter().try_for_each(Swap::apply)?;
        self.sync_moves()
    }

    /// Brings this process's own commit to its end, however far it got.
    pub(crate) fn end(&self, data: &Path, remarks: &mut Vec<Diagnostic>) -> Result<()> {
        disk::remove(&data.join(DRAFT))?;
        for mut file in JournalFile::all(data)?.into_iter().filter(|file| !file.is_set_aside()) {
            self.settle(&mut file)?;
            self.clear(file.phase, remarks)?;
            disk::remove(&file.path())?;
        }
        Ok(())
    }

    fn sync_moves(&self) -> Result<()> {
        let moved = self.swaps.iter().flat_map(|swap| [&swap.destination, &swap.staged]);
        Ok(disk::sync_parents(moved.chain(&self.new_folders))?)
    }

    fn is_committed(&self) -> bool {
        if self.marker.parent().is_some_and(disk::exists) {
            return !disk::exists(&self.marker);
        }
        (self.new_lock.as_ref())
            .is_some_and(|(lock, new)| hash_file(lock).is_ok_and(|found| found == *new))
    }

    /// Leaves the new state if the commit point was passed, and else puts the old one back.
    fn settle(&self, file: &mut JournalFile) -> Result<()> {
        if file.phase != Phase::Swapping {
            return Ok(());
        }
        if self.is_committed() {
            return file.advance(Phase::Done);
        }
        let is_broken = self.swaps.iter().any(Swap::is_past_undoing);
        for swap in self.swaps.iter().rev().filter(|swap| swap.has_stage()) {
            // The new history may have the only copy of the edits that were deleted.
            if !(is_broken && swap.is_in(&file.data)) {
                swap.undo()?;
            } else if !swap.is_applied() {
                fs_err::create_dir_all(swap.destination.parent().unwrap_or(&file.data))?;
                swap.apply()?;
            }
        }
        for folder in self.new_folders.iter().rev() {
            // It fails, rightly, if anything has been put there since.
            drop(fs_err::remove_dir(folder));
        }
        self.sync_moves()?;
        file.advance(if is_broken { Phase::Broken } else { Phase::Undone })
    }

    /// Deletes the stages, but for what someone else has changed in them.
    fn clear(&self, phase: Phase, remarks: &mut Vec<Diagnostic>) -> Result<()> {
        for swap in self.swaps.iter().filter(|_| phase != Phase::Staging) {
            remarks.extend(swap.rescue_changes(phase == Phase::Undone)?);
        }
        for stage in &self.stages {
            match disk::remove(stage) {
                // Another user's files, as a container leaves them, will never be ours to delete.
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
