//! Everything that differs between operating systems.

use std::fs::Metadata;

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
