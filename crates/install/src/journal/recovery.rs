//! Putting right the commits of processes that have ended. A journal is dropped only once its
//! project was seen; until then it is set aside, and other projects go on.

use std::path::{Path, PathBuf};

use skillfetch_format::{Diagnostic, Error, ErrorKind, LocalCase, Result};

use super::file::{JournalFile, Phase};
use super::{DRAFT, Journal, STAGE_PREFIX, Swap, VERSION, disk};
use crate::stored::read;
use crate::target::real_path;
use crate::{Scope, ScopeKind, platform};

/// What recovery did, and what it could not do.
#[derive(Debug, Default)]
pub(crate) struct Recovery {
    /// What was put right.
    pub(crate) remarks: Vec<Diagnostic>,
    /// What still is not. Every command finds these anew.
    pub(crate) warnings: Vec<Diagnostic>,
    /// Why the scope itself must not be changed yet: its folders are half moved.
    pub(crate) blocker: Option<Error>,
    known_stages: Vec<PathBuf>,
}

/// Why a journal has to stay.
enum Obstacle {
    /// This folder is moved or not mounted, or another is in its place.
    Away(PathBuf),
    Failure(Error),
}

impl<E: Into<Error>> From<E> for Obstacle {
    fn from(error: E) -> Self {
        Self::Failure(error.into())
    }
}

/// Settles the commits of earlier processes, in every scope.
pub(crate) fn recover(scope: &Scope) -> Result<Recovery> {
    let mut recovery = Recovery::default();
    let mut recover_all = || {
        let data = real_path(&scope.data_dir())?;
        disk::remove(&data.join(DRAFT))?;
        JournalFile::all(&data)?.into_iter().try_for_each(|file| recovery.recover(file, scope))
    };
    recover_all()
        .map_err(|error| error.context("an interrupted command could not be put right"))?;
    if scope.kind() == ScopeKind::Project {
        for stage in stray_stages(scope.root(), &recovery.known_stages) {
            recovery.warn(&format!(
                "{} is left from a command that did not end; it may hold files of yours, so look through it before you delete it",
                stage.display()
            ));
        }
    }
    Ok(recovery)
}

/// The swaps that are neither finished nor undone. Whatever either side of them refers to must stay.
pub(crate) fn pending_swaps(scope: &Scope) -> Result<Vec<Swap>> {
    let mut swaps = Vec::new();
    if scope.data_dir().is_dir() {
        let files = JournalFile::all(&scope.data_dir())?;
        for file in files.iter().filter(|file| file.phase == Phase::Swapping) {
            swaps.extend(load(file)?.into_iter().flat_map(|journal| journal.swaps));
        }
    }
    Ok(swaps)
}

/// The journal, unless it is damaged. One of a newer format is an error.
fn load(file: &JournalFile) -> Result<Option<Journal>> {
    let bytes = fs_err::read(file.path())?;
    match read::json(&file.path(), VERSION) {
        Err(error) if read::is_newer(&bytes, VERSION) => Err(error),
        outcome => Ok(outcome.ok().flatten()),
    }
}

/// The stages in `project` that no journal of this user's knows.
fn stray_stages(project: &Path, known: &[PathBuf]) -> Vec<PathBuf> {
    let entries = fs_err::read_dir(project).into_iter().flatten().flatten();
    let is_stage = |path: &PathBuf| {
        let id = path.file_name().and_then(|name| name.to_str()?.strip_prefix(STAGE_PREFIX));
        id.is_some_and(|id| id.len() == 8 && id.bytes().all(|byte| byte.is_ascii_hexdigit()))
    };
    entries
        .map(|entry| entry.path())
        .filter(|path| is_stage(path) && !known.contains(path))
        .collect()
}

impl Recovery {
    fn recover(&mut self, mut file: JournalFile, scope: &Scope) -> Result<()> {
        let Some(mut journal) = load(&file)? else {
            file.set_aside()?;
            self.warn(&format!(
                "the journal of an interrupted command is damaged; run `skillfetch verify` where \
                 you last changed skills, and then delete {}",
                file.path().display()
            ));
            return Ok(());
        };
        // Other commands have gone on meanwhile, and an undo must not take back what they wrote.
        if file.is_set_aside() {
            journal.swaps.retain(|swap| !(swap.is_in(&file.data) && swap.is_superseded()));
        }
        if scope.kind() == ScopeKind::Project {
            journal.follow_move_to(scope.root(), &file.data);
        }
        let root = journal.root().to_owned();
        let is_here = real_path(&scope.lock_path())?.parent() == Some(&root);
        self.known_stages.extend(journal.stages.iter().cloned());
        let place =
            if root == file.data { "the user's skills".into() } else { root.to_string_lossy() };
        let interrupted = format!("an earlier command was interrupted in {place}");

        let Err(obstacle) = journal.recover(&mut file, &mut self.remarks) else {
            let outcome = match file.phase {
                Phase::Done => "its changes are now finished",
                Phase::Broken => {
                    "the old folders that it had moved aside were deleted, so run `skillfetch sync` there"
                }
                _ => "its changes are now undone",
            };
            let message = format!("{interrupted}; {outcome}");
            self.remarks.push(Diagnostic::local(LocalCase::Recovered, message));
            return Ok(());
        };
        let is_half_moved = file.phase == Phase::Swapping;
        // The history and the keys must be whole for those commands.
        for swap in journal.swaps.iter().filter(|swap| is_half_moved && swap.is_in(&file.data)) {
            if !swap.is_applied() {
                swap.undo()?;
            }
        }
        file.set_aside()?;
        match obstacle {
            Obstacle::Away(folder) if is_half_moved => {
                let message = format!(
                    "{interrupted}, and {} is not the folder that it was",
                    folder.display()
                );
                let advice = format!(
                    "it will be put right once that is back; if it is gone for good, delete {}",
                    file.path().display()
                );
                self.warn(&format!("{message}; {advice}"));
                // Another project at its path has nothing to wait for.
                if is_here && folder != root {
                    self.block(&message, &advice);
                }
            }
            // Only a stage is left to delete.
            Obstacle::Away(_) => {}
            Obstacle::Failure(cause) if is_half_moved => {
                let message = format!("{interrupted}, and cannot be put right yet: {cause}");
                self.warn(&message);
                if is_here {
                    self.block(&message, "make that path writable, and run the command again");
                }
            }
            Obstacle::Failure(cause) => self.warnings.push(Diagnostic::local(
                LocalCase::NotTidied,
                format!(
                    "an earlier command in {place} left files that cannot be deleted yet: {cause}"
                ),
            )),
        }
        Ok(())
    }

    fn block(&mut self, message: &str, hint: &str) {
        self.blocker = Some(Error::new(ErrorKind::InvalidState, message).with_hint(hint));
    }

    fn warn(&mut self, message: &str) {
        self.warnings.push(Diagnostic::local(LocalCase::NotRecovered, message));
    }
}

impl Journal {
    /// The folder of the lock: the project, or the data folder.
    fn root(&self) -> &Path {
        self.marker.ancestors().nth(2).unwrap_or(&self.marker)
    }

    /// Takes `project` for the journal's own if the stage, whose name is random, has moved there.
    fn follow_move_to(&mut self, project: &Path, data: &Path) {
        let Some(stage) = self.marker.parent().filter(|stage| !disk::exists(stage)) else { return };
        let moved = project.join(stage.file_name().unwrap_or_default());
        let root = self.root().to_owned();
        if root == data || !moved.is_dir() {
            return;
        }
        let swapped = (self.swaps.iter_mut())
            .flat_map(|swap| [&mut swap.destination, &mut swap.staged, &mut swap.backup]);
        let paths = swapped.chain(&mut self.stages).chain(&mut self.new_folders);
        for path in paths.chain([&mut self.marker]).filter(|path| !path.starts_with(data)) {
            if let Ok(inside) = path.strip_prefix(&root) {
                *path = project.join(inside);
            }
        }
    }

    fn recover(
        &self,
        file: &mut JournalFile,
        remarks: &mut Vec<Diagnostic>,
    ) -> Result<(), Obstacle> {
        if file.phase == Phase::Swapping {
            self.require_stages(file.phase)?;
        }
        self.settle(file)?;
        self.clear(file.phase, remarks)?;
        self.require_stages(file.phase)?;
        Ok(disk::remove(&file.path())?)
    }

    /// Fails unless each stage is either there or known to be deleted.
    fn require_stages(&self, phase: Phase) -> Result<(), Obstacle> {
        for stage in &self.stages {
            let parent = stage.parent().unwrap_or(stage);
            // An unmounted drive leaves an empty folder.
            let is_in_use = || parent.read_dir().is_ok_and(|mut entries| entries.next().is_some());
            let is_seen = match self.stage_parents.get(stage) {
                Some(known) if platform::folder_identity(parent).as_ref() == Some(known) => true,
                // While folders are being moved, every stage exists, so this is another folder.
                Some(_) if phase == Phase::Swapping => false,
                _ => is_in_use(),
            };
            // A project that cannot be read is not one whose stage is gone.
            if !fs_err::exists(stage)? && !is_seen {
                return Err(Obstacle::Away(parent.to_owned()));
            }
        }
        Ok(())
    }
}
