//! Moving a folder on an overlay filesystem, as in a container. There a folder of a lower layer
//! cannot be renamed, but its files can: the system copies each one up and hides the original.

use std::io;
use std::path::{Path, PathBuf};

use super::disk;
use crate::platform;

/// Where the files gather. It gets the final name once it has them all.
fn part(to: &Path) -> PathBuf {
    to.with_added_extension("part")
}

/// Renames `from`, in one step wherever that is possible.
pub(super) fn move_away(from: &Path, to: &Path) -> io::Result<()> {
    match disk::rename(from, to) {
        Err(error) if error.kind() == io::ErrorKind::CrossesDevices && from.is_dir() => {
            disk::open_up(from)?;
            disk::create_folder(&part(to))?;
            finish_move(from, to)?;
            if disk::exists(from) {
                let message = format!("{} was written to while it was moved", from.display());
                return Err(io::Error::other(message));
            }
            Ok(())
        }
        outcome => outcome,
    }
}

pub(super) fn is_moving_to(to: &Path) -> bool {
    disk::exists(&part(to))
}

/// Completes a move that has begun file by file. A file that was written anew after it had been
/// moved stays in `from`.
pub(super) fn finish_move(from: &Path, to: &Path) -> io::Result<()> {
    if !is_moving_to(to) {
        return Ok(());
    }
    if is_folder(from) {
        move_entries(from, &part(to))?;
    }
    disk::rename(&part(to), to)
}

fn move_entries(from: &Path, to: &Path) -> io::Result<()> {
    platform::set_mode(to, platform::mode(&fs_err::metadata(from)?) | 0o700)?;
    let names = fs_err::read_dir(from)?.map(|entry| Ok(entry?.file_name()));
    let mut names = names.collect::<io::Result<Vec<_>>>()?;
    // Without its SKILL.md, no agent takes the rest for a skill.
    names.sort_by_key(|name| name != "SKILL.md");
    for name in names {
        let (from, to) = (from.join(&name), to.join(&name));
        match (is_folder(&from), disk::exists(&to)) {
            (false, false) => disk::rename(&from, &to)?,
            (true, false) => {
                disk::create_folder(&to)?;
                move_entries(&from, &to)?;
            }
            (true, true) if is_folder(&to) => move_entries(&from, &to)?,
            (_, true) => {}
        }
    }
    disk::remove_if_empty(from)
}

fn is_folder(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|metadata| metadata.is_dir())
}
