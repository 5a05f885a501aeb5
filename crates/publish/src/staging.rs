//! Writing whole files, by way of a temporary one.

use std::io::{self, Write as _};
use std::path::{Path, PathBuf};

use skillfetch_format::{Digest, Error, Result};
use tempfile::NamedTempFile;

use crate::{disk, platform};

/// A web server may run as another user, so the umask alone decides.
pub(crate) const PUBLIC: u32 = 0o666;
pub(crate) const PRIVATE: u32 = 0o600;

const PREFIX: &str = ".skillfetch-";

/// A temporary file's name ends in a checksum of the rest. A killed run may have written any part
/// of the content, so only the name can prove that the file is ours.
fn temporary_name(nonce: u64) -> String {
    let start = format!("{PREFIX}{nonce:016x}");
    format!("{start}-{}", Digest::of(&start).short())
}

fn is_temporary(name: &str) -> bool {
    let nonce = name.strip_prefix(PREFIX).and_then(|rest| rest.split('-').next());
    let nonce = nonce.and_then(|nonce| u64::from_str_radix(nonce, 16).ok());
    nonce.is_some_and(|nonce| name == temporary_name(nonce))
}

/// The temporary files that killed runs have left in `site`.
pub(crate) fn leftovers(site: &Path) -> impl Iterator<Item = PathBuf> {
    disk::deployed(site).filter(|path| {
        path.file_name().and_then(|name| name.to_str()).is_some_and(is_temporary)
            && path.symlink_metadata().is_ok_and(|file| file.is_file())
    })
}

/// A complete temporary file beside `destination`, ready to be renamed.
pub(crate) fn stage(destination: &Path, content: &[u8], mode: u32) -> Result<NamedTempFile> {
    let folder = destination.parent().filter(|folder| !folder.as_os_str().is_empty());
    let folder = folder.unwrap_or(Path::new("."));
    fs_err::create_dir_all(folder)?;
    let write = || {
        let nonce = getrandom::u64().map_err(|cause| io::Error::other(cause.to_string()))?;
        let name = temporary_name(nonce);
        let mut builder = tempfile::Builder::new();
        platform::create_with_mode(builder.prefix(&name).rand_bytes(0), mode);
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
