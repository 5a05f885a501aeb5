//! The only functions through which a commit changes the disk.

use std::collections::BTreeSet;
use std::io::{self, Write as _};
use std::path::{Path, PathBuf};

use super::fault;
use crate::platform;

/// Up to this many paths are synced one by one. Syncing a whole filesystem is one call, but it
/// also waits for every other program's writes.
const MAX_SINGLE_SYNCS: usize = 64;

pub(crate) fn exists(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

/// Makes a folder that only its owner can enter: saved edits may hold secrets.
pub(crate) fn create_private_folder(path: &Path) -> io::Result<()> {
    if path.is_dir() {
        return Ok(());
    }
    fault::step(path)?;
    fs_err::create_dir_all(path)?;
    platform::set_mode(path, 0o700)
}

pub(crate) fn create_folder(path: &Path) -> io::Result<()> {
    fault::step(path)?;
    fs_err::create_dir(path)
}

/// Writes a file that must not exist yet.
pub(crate) fn create_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    fault::step(path)?;
    fs_err::File::create_new(path)?.write_all(bytes)
}

/// Writes a file that must not exist yet, with all that `source` has.
pub(crate) fn create_copy(path: &Path, source: &mut fs_err::File) -> io::Result<()> {
    fault::step(path)?;
    let mut copy = io::BufWriter::with_capacity(64 << 10, fs_err::File::create_new(path)?);
    io::copy(source, &mut copy)?;
    copy.flush()
}

pub(crate) fn create_link(path: &Path, target: &str) -> io::Result<()> {
    fault::step(path)?;
    platform::symlink(target, path)
}

pub(crate) fn rename(from: &Path, to: &Path) -> io::Result<()> {
    fault::step(to)?;
    fs_err::rename(from, to)
}

/// Deletes a file, or a folder with all in it, if it exists.
pub(crate) fn remove(path: &Path) -> io::Result<()> {
    let Ok(metadata) = path.symlink_metadata() else {
        return Ok(());
    };
    fault::step(path)?;
    if !metadata.is_dir() {
        return fs_err::remove_file(path);
    }
    open_up(path)?;
    fs_err::remove_dir_all(path)
}

pub(super) fn remove_if_empty(folder: &Path) -> io::Result<()> {
    fault::step(folder)?;
    match fs_err::remove_dir(folder) {
        Err(error) if error.kind() == io::ErrorKind::DirectoryNotEmpty => Ok(()),
        outcome => outcome,
    }
}

/// Gets `folder` ready to be emptied, without following links. Its folders are made writable, since
/// a user may have protected one. A mount point is an error: what is on that drive is not ours.
pub(super) fn open_up(folder: &Path) -> io::Result<()> {
    if platform::mount(folder) != platform::mount(folder.parent().unwrap_or(folder)) {
        let message = format!("{} is a mount point; unmount it", folder.display());
        return Err(io::Error::new(io::ErrorKind::ResourceBusy, message));
    }
    let mode = platform::mode(&fs_err::metadata(folder)?);
    if mode & 0o700 != 0o700 {
        platform::set_mode(folder, mode | 0o700)?;
    }
    for entry in fs_err::read_dir(folder)? {
        let entry = entry?;
        if entry.file_type()?.is_dir() {
            open_up(&entry.path())?;
        }
    }
    Ok(())
}

pub(crate) fn sync(path: &Path) -> io::Result<()> {
    fault::step(path)?;
    platform::sync_path(path)
}

/// Syncs `paths`, each of which is on the filesystem of one of `filesystems`.
pub(crate) fn sync_batch(paths: &[PathBuf], filesystems: &[PathBuf]) -> io::Result<()> {
    let Some(first) = filesystems.first() else {
        return Ok(());
    };
    fault::step(first)?;
    let mut filesystems = filesystems.to_vec();
    filesystems.dedup_by(|later, earlier| {
        platform::mount(later).is_some_and(|mount| platform::mount(earlier) == Some(mount))
    });
    if paths.len() > MAX_SINGLE_SYNCS
        && let Some(outcome) = filesystems
            .iter()
            .map(|folder| platform::sync_filesystem(folder))
            .collect::<Option<io::Result<()>>>()
    {
        return outcome;
    }
    platform::sync_paths(paths, &filesystems)
}

/// Syncs the folders that hold `paths`, so that renames to and from them last.
pub(crate) fn sync_parents<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> io::Result<()> {
    let parents: BTreeSet<&Path> = paths.into_iter().filter_map(|path| path.parent()).collect();
    parents.into_iter().filter(|parent| parent.is_dir()).try_for_each(sync)
}
