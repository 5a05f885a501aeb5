//! Writing whole files, by way of a temporary one.

use std::io::{self, Write as _};
use std::path::Path;

use skillfetch_format::{Error, Result};
use tempfile::NamedTempFile;

use crate::platform;

/// A web server may run as another user, so the umask alone decides.
pub(crate) const PUBLIC: u32 = 0o666;
pub(crate) const PRIVATE: u32 = 0o600;

/// A complete temporary file beside `destination`, ready to be renamed.
pub(crate) fn stage(destination: &Path, content: &[u8], mode: u32) -> Result<NamedTempFile> {
    let folder = destination.parent().filter(|folder| !folder.as_os_str().is_empty());
    let folder = folder.unwrap_or(Path::new("."));
    fs_err::create_dir_all(folder)?;
    let mut builder = tempfile::Builder::new();
    platform::create_with_mode(builder.prefix(".skillfetch-"), mode);
    let write = || {
        let mut file = builder.tempfile_in(folder)?;
        file.write_all(content)?;
        file.as_file().sync_all()?;
        Ok(file)
    };
    write().map_err(|cause| failure(destination, cause))
}

/// Writes a file that must not exist yet.
pub(crate) fn create(destination: &Path, content: &[u8], mode: u32) -> Result<()> {
    let staged = stage(destination, content, mode)?;
    staged
        .persist_noclobber(destination)
        .map(drop)
        .map_err(|cause| failure(destination, cause.error))
}

pub(crate) fn failure(path: &Path, cause: io::Error) -> Error {
    Error::from(cause).context(path.display())
}
