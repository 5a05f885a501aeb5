//! The folders that skills are installed into, as a lock records them.

use std::fmt;
use std::io;
use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};

/// A folder of skills: relative to the project, or in the user scope below `~` or absolute.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Target(pub(crate) String);

impl Target {
    /// The folder as the lock has it, with forward slashes.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

/// Where `path` really is or would be. Unlike `canonicalize`, it follows links to folders that do
/// not exist yet, as `.claude/skills -> ../.agents/skills` is in a fresh clone.
pub(crate) fn real_path(path: &Path) -> io::Result<PathBuf> {
    follow(path, &mut 40)
}

fn follow(path: &Path, links_left: &mut u32) -> io::Result<PathBuf> {
    let missing = match fs_err::canonicalize(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound && *links_left > 0 => error,
        outcome => return outcome.map(|real| dunce::simplified(&real).to_owned()),
    };
    let (Some(parent), Some(last)) = (path.parent(), path.components().next_back()) else {
        return Err(missing);
    };
    let mut parent = follow(parent, links_left)?;
    if last == Component::ParentDir {
        parent.pop();
        return Ok(parent);
    }
    let Ok(target) = parent.join(last).read_link() else {
        return Ok(parent.join(last));
    };
    *links_left = links_left.saturating_sub(1);
    follow(&parent.join(target), links_left)
}

/// `path` with `.` and `..` worked out from its text alone.
pub(crate) fn without_dots(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::new(), |mut plain, part| {
        match part {
            Component::ParentDir => drop(plain.pop()),
            _ => plain.push(part),
        }
        plain
    })
}
