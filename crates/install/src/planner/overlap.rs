//! Keeping skills' folders apart, so that replacing one can never take another with it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use skillfetch_format::{Error, ErrorKind, Result, SkillName};

use crate::target::real_path;
use crate::{Action, Change, Effect, State};

#[derive(Debug)]
pub(super) struct Overlaps {
    folders: BTreeSet<PathBuf>,
    planned: BTreeSet<SkillName>,
    /// The scope's root and our data folder, which no skill's folder may hold.
    protected: [PathBuf; 2],
}

impl Overlaps {
    pub(super) fn of(state: &State) -> Result<Self> {
        let mut folders = BTreeSet::new();
        for (name, record) in state.records() {
            for target in record.targets() {
                folders.insert(state.locations.of(target)?.join(name.as_str()));
            }
        }
        let protected = [state.scope.root().to_owned(), real_path(&state.scope.data_dir())?];
        Ok(Self { folders, planned: BTreeSet::new(), protected })
    }

    pub(super) fn reserve(&mut self, change: &Change) -> Result<()> {
        let conflict = |message: String, hint: &str| {
            Err(Error::new(ErrorKind::Conflict, message).with_hint(hint))
        };
        if self.planned.contains(&change.name) {
            let message = format!("another skill of this command is also named `{}`", change.name);
            return conflict(message, "install this one on its own, with --as NAME");
        }
        let paths = || change.destinations.iter().map(|destination| destination.path.as_path());
        if let Some(original) = original_of(change)
            && let Some(path) = paths().find(|path| original.starts_with(path))
        {
            return conflict(
                format!("{} is its own source, and `remove` would delete it", path.display()),
                "leave it unmanaged there, or move it out of the agents' folders and add it from there",
            );
        }
        for destination in
            change.destinations.iter().filter(|destination| destination.effect() != Effect::Keep)
        {
            let path = destination.path.as_path();
            let overlaps = |other: &Path| {
                other != path && (other.starts_with(path) || path.starts_with(other))
            };
            let inside = self
                .folders
                .range(path.to_owned()..)
                .map(PathBuf::as_path)
                .find(|other| *other != path);
            let around = path.ancestors().skip(1).find(|other| self.folders.contains(*other));
            let protected =
                self.protected.iter().map(PathBuf::as_path).find(|other| other.starts_with(path));
            if let Some(other) = inside
                .into_iter()
                .chain(around)
                .chain(paths())
                .find(|other| overlaps(other))
                .or(protected)
            {
                return conflict(
                    format!("{} would overlap {}", path.display(), other.display()),
                    "choose another folder or name",
                );
            }
        }
        self.folders.extend(change.destinations.iter().map(|destination| destination.path.clone()));
        self.planned.insert(change.name.clone());
        Ok(())
    }
}

/// Where on this machine the skill that `change` brings in is read from.
fn original_of(change: &Change) -> Option<PathBuf> {
    let is_coming = matches!(change.action, Action::Install | Action::Update | Action::Import);
    let record = change.after.as_ref().filter(|_| is_coming)?;
    let source = record.source.local_path()?;
    // Below an archive there is no such path.
    real_path(&source.join(record.subtree()?.path.as_str())).or_else(|_| real_path(source)).ok()
}
