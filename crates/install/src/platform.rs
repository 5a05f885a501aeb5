//! Everything that differs between operating systems.

use std::fs::Metadata;
use std::io;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

/// A kind of per-user folder.
#[derive(Clone, Copy)]
pub(crate) enum UserFolder {
    Cache,
    Config,
    Data,
}

/// Whether files have permission bits that can be read back.
pub(crate) const HAS_MODES: bool = cfg!(unix);

pub(crate) fn user_folder(
    kind: UserFolder,
    home: &Path,
    folder_variable: impl Fn(&str) -> Option<PathBuf>,
) -> PathBuf {
    if cfg!(windows) {
        let (variable, default, inner) = match kind {
            UserFolder::Cache => ("LOCALAPPDATA", "AppData/Local", "cache"),
            UserFolder::Config => ("APPDATA", "AppData/Roaming", "config"),
            UserFolder::Data => ("LOCALAPPDATA", "AppData/Local", "data"),
        };
        return folder_variable(variable)
            .unwrap_or_else(|| home.join(default))
            .join("skillfetch")
            .join(inner);
    }
    let base = match (kind, cfg!(target_os = "macos")) {
        (UserFolder::Cache, true) => "Library/Caches",
        (UserFolder::Config | UserFolder::Data, true) => "Library/Application Support",
        (UserFolder::Cache, false) => ".cache",
        (UserFolder::Config, false) => ".config",
        (UserFolder::Data, false) => ".local/share",
    };
    home.join(base).join("skillfetch")
}

#[cfg(unix)]
pub(crate) fn mode(metadata: &Metadata) -> u32 {
    std::os::unix::fs::MetadataExt::mode(metadata) & 0o777
}

#[cfg(not(unix))]
pub(crate) fn mode(metadata: &Metadata) -> u32 {
    if metadata.is_dir() { 0o755 } else { 0o644 }
}

#[cfg(unix)]
pub(crate) fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    match fs_err::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(mode)) {
        // FAT and some network filesystems have no modes, and refuse to be given one.
        Err(error)
            if matches!(
                error.kind(),
                io::ErrorKind::PermissionDenied | io::ErrorKind::Unsupported
            ) =>
        {
            Ok(())
        }
        outcome => outcome,
    }
}

#[cfg(not(unix))]
#[expect(clippy::unnecessary_wraps, reason = "it has the signature of its Unix twin")]
pub(crate) fn set_mode(_: &Path, _: u32) -> io::Result<()> {
    Ok(())
}

pub(crate) fn symlink(target: &str, link: &Path) -> io::Result<()> {
    #[cfg(unix)]
    return fs_err::os::unix::fs::symlink(target, link);
    #[cfg(windows)]
    return fs_err::os::windows::fs::symlink_file(target, link);
}

/// Makes a file's content, or a folder's list of names, survive a power cut.
#[cfg(unix)]
pub(crate) fn sync_path(path: &Path) -> io::Result<()> {
    match fs_err::File::open(path)?.sync_all() {
        // On macOS this also empties the drive's cache, which network filesystems refuse.
        Err(_) if cfg!(target_vendor = "apple") => flush_path(path),
        outcome => unless_unsupported(outcome),
    }
}

/// Windows flushes only what is open for writing, and cannot open a folder that way.
#[cfg(not(unix))]
pub(crate) fn sync_path(path: &Path) -> io::Result<()> {
    if path.is_dir() {
        Ok(())
    } else {
        fs_err::OpenOptions::new().write(true).open(path)?.sync_all()
    }
}

/// Syncs `paths`, each of which is on the filesystem of one of `filesystems`.
pub(crate) fn sync_paths(paths: &[PathBuf], filesystems: &[PathBuf]) -> io::Result<()> {
    #[cfg(unix)]
    if cfg!(target_vendor = "apple") {
        // Emptying a drive's cache is slow, and once serves all that was handed to the drive.
        paths.iter().try_for_each(|path| flush_path(path))?;
        return filesystems.iter().try_for_each(|folder| sync_path(folder));
    }
    #[cfg(not(unix))]
    let _ = filesystems;
    paths.iter().try_for_each(|path| sync_path(path))
}

/// A plain `fsync`, which on macOS reaches the drive but may stay in its cache.
#[cfg(unix)]
fn flush_path(path: &Path) -> io::Result<()> {
    unless_unsupported(rustix::fs::fsync(fs_err::File::open(path)?.file()).map_err(Into::into))
}

#[cfg(unix)]
fn unless_unsupported(outcome: io::Result<()>) -> io::Result<()> {
    outcome.or_else(|error| match error.kind() {
        io::ErrorKind::InvalidInput | io::ErrorKind::Unsupported => Ok(()),
        _ => Err(error),
    })
}

/// Syncs the whole filesystem of `folder` in one call, where there is such a call.
#[cfg(target_os = "linux")]
#[expect(clippy::unnecessary_wraps, reason = "it has the signature of its twin")]
pub(crate) fn sync_filesystem(folder: &Path) -> Option<io::Result<()>> {
    Some(fs_err::File::open(folder).and_then(|folder| Ok(rustix::fs::syncfs(folder.file())?)))
}

#[cfg(not(target_os = "linux"))]
pub(crate) fn sync_filesystem(_: &Path) -> Option<io::Result<()>> {
    None
}

/// Equal for two existing paths if one can be renamed to the other.
pub(crate) fn mount(path: &Path) -> Option<impl PartialEq + use<>> {
    #[cfg(target_os = "linux")]
    {
        use rustix::fs::{AtFlags, CWD, StatxFlags, statx};
        // Two bind mounts of one device have the same device number, yet refuse a rename.
        let id = statx(CWD, path, AtFlags::empty(), StatxFlags::MNT_ID)
            .map(|status| status.stx_mnt_id)
            .ok();
        path.metadata().ok().map(|metadata| (std::os::unix::fs::MetadataExt::dev(&metadata), id))
    }
    #[cfg(all(unix, not(target_os = "linux")))]
    return path.metadata().ok().map(|metadata| std::os::unix::fs::MetadataExt::dev(&metadata));
    #[cfg(windows)]
    return path.components().next().map(|prefix| prefix.as_os_str().to_ascii_uppercase());
}

/// Opens a folder to lock it, which keeps out other users' processes without leaving a file in it.
/// Windows cannot.
pub(crate) fn open_folder(folder: &Path) -> Option<std::fs::File> {
    std::fs::File::open(folder).ok().filter(|_| cfg!(unix))
}

/// The same for a folder wherever it is moved, and another for a new one at its path. The device is
/// no part of it, since a drive may get another number each time that it is mounted.
pub(crate) fn folder_identity(folder: &Path) -> Option<String> {
    let metadata = folder.metadata().ok()?;
    let created = metadata.created().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
    #[cfg(unix)]
    let inode = std::os::unix::fs::MetadataExt::ino(&metadata);
    #[cfg(not(unix))]
    let inode = 0;
    Some(format!("{inode}-{}", created.unwrap_or_default().as_nanos()))
}

/// Fails if this user cannot list `folder` and make files in it. Windows tells only by trying.
#[cfg(unix)]
pub(crate) fn check_access(folder: &Path) -> io::Result<()> {
    use rustix::fs::Access;
    rustix::fs::access(folder, Access::READ_OK | Access::WRITE_OK | Access::EXEC_OK)?;
    // Some filesystems count no blocks at all.
    if rustix::fs::statvfs(folder).is_ok_and(|room| room.f_blocks > 0 && room.f_bfree == 0) {
        return Err(rustix::io::Errno::NOSPC.into());
    }
    Ok(())
}

#[cfg(not(unix))]
pub(crate) fn check_access(folder: &Path) -> io::Result<()> {
    folder.read_dir().map(drop)
}

/// A relative path as a lock spells it on every system.
pub(crate) fn with_forward_slashes(path: &str) -> String {
    path.replace(std::path::MAIN_SEPARATOR, "/")
}
