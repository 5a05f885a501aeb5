//! Where a journal lies. Its phase is in its file name: a rename is atomic, and needs no room on
//! a full disk.

use std::path::{Path, PathBuf};

use skillfetch_format::{Digest, Result};

use super::disk;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Phase {
    /// Only staging folders have been touched.
    Staging,
    /// Folders are being moved, and the commit point may have been passed.
    Swapping,
    /// The old state is back; staging folders remain.
    Undone,
    /// The new state stands; staging folders remain.
    Done,
    /// Someone deleted a part of the old state, so it could not be put back; staging folders remain.
    Broken,
}

const PHASES: [(Phase, &str); 5] = [
    (Phase::Staging, "staging"),
    (Phase::Swapping, "swapping"),
    (Phase::Undone, "undone"),
    (Phase::Done, "done"),
    (Phase::Broken, "broken"),
];

/// `journal.PHASE` for the latest commit, and `journal.ID.PHASE` for one that is set aside until
/// its project can be put right.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct JournalFile {
    id: Option<String>,
    pub(super) phase: Phase,
    pub(super) data: PathBuf,
}

impl JournalFile {
    pub(super) fn latest(data: &Path, phase: Phase) -> Self {
        Self { id: None, phase, data: data.to_owned() }
    }

    /// The journals in the data folder, the latest first.
    pub(super) fn all(data: &Path) -> Result<Vec<Self>> {
        let parse = |name: &str| {
            let (id, phase) = name.strip_prefix("journal")?.rsplit_once('.')?;
            let id = if id.is_empty() { None } else { Some(id.strip_prefix('.')?.to_owned()) };
            let (phase, _) = PHASES.into_iter().find(|(_, known)| *known == phase)?;
            Some(Self { id, phase, data: data.to_owned() })
        };
        let mut files = Vec::new();
        for entry in fs_err::read_dir(data)? {
            files.extend(entry?.file_name().to_str().and_then(parse));
        }
        files.sort();
        Ok(files)
    }

    pub(super) fn path(&self) -> PathBuf {
        let phase = PHASES.into_iter().find(|(phase, _)| *phase == self.phase);
        let parts = [Some("journal"), self.id.as_deref(), phase.map(|(_, name)| name)];
        self.data.join(parts.into_iter().flatten().collect::<Vec<_>>().join("."))
    }

    pub(super) fn is_set_aside(&self) -> bool {
        self.id.is_some()
    }

    pub(super) fn advance(&mut self, phase: Phase) -> Result<()> {
        self.rename(Self { phase, ..self.clone() })
    }

    /// Makes room for other commits.
    pub(super) fn set_aside(&mut self) -> Result<()> {
        if self.is_set_aside() {
            return Ok(());
        }
        let id = Digest::of(fs_err::read(self.path())?).short();
        self.rename(Self { id: Some(id), ..self.clone() })
    }

    fn rename(&mut self, next: Self) -> Result<()> {
        disk::rename(&self.path(), &next.path())?;
        *self = next;
        Ok(disk::sync(&self.data)?)
    }
}
