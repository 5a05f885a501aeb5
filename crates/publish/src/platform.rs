//! Everything that differs between operating systems.

use std::fs::{File, Metadata};
use std::io;
use std::path::Path;

use tempfile::Builder;

#[cfg(unix)]
pub(crate) fn is_executable(metadata: &Metadata, _content: &[u8]) -> bool {
    std::os::unix::fs::MetadataExt::mode(metadata) & 0o100 != 0
}

/// There is no execute bit here, and a script must still run where it is installed.
#[cfg(not(unix))]
pub(crate) fn is_executable(_metadata: &Metadata, content: &[u8]) -> bool {
    content.starts_with(b"#!")
}

/// Has `builder` create its files with `mode`, less the umask.
#[cfg(unix)]
pub(crate) fn create_with_mode(builder: &mut Builder<'_, '_>, mode: u32) {
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(mode));
}

#[cfg(not(unix))]
pub(crate) fn create_with_mode(_builder: &mut Builder<'_, '_>, _mode: u32) {}

/// What is locked for `folder`: the folder itself, so that no file for it gets deployed.
#[cfg(unix)]
pub(crate) fn lock_handle(folder: &Path) -> io::Result<File> {
    fs_err::File::open(folder).map(fs_err::File::into_file)
}

/// A folder cannot be locked here, so a temporary file that is named after it stands in.
#[cfg(not(unix))]
pub(crate) fn lock_handle(folder: &Path) -> io::Result<File> {
    let id =
        skillfetch_format::Digest::of(fs_err::canonicalize(folder)?.as_os_str().as_encoded_bytes());
    let path = tempfile::env::temp_dir().join(format!("skillfetch-publish-{id}.lock"));
    File::options().create(true).write(true).truncate(false).open(path)
}
