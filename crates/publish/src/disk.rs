//! Reading within a limit, and writing whole files.

use std::io::{self, Read as _, Write as _};
use std::path::{Component, Path, PathBuf};

use bytes::Bytes;
use skillfetch_format::{Error, Limit, Limits, Result};
use tempfile::NamedTempFile;

use crate::platform;

/// A web server may run as another user, so the umask alone decides.
pub(crate) const PUBLIC: u32 = 0o666;
pub(crate) const PRIVATE: u32 = 0o600;

pub(crate) fn read(path: &Path, limit: Limit, limits: &Limits) -> Result<Bytes> {
    let mut bytes = Vec::new();
    fs_err::File::open(path)?.take(limits.get(limit).saturating_add(1)).read_to_end(&mut bytes)?;
    limits.check(limit, bytes.len())?;
    Ok(bytes.into())
}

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

/// Where `path` is once its links are followed, even if its last parts do not exist yet.
pub(crate) fn resolve(path: &Path) -> Result<PathBuf> {
    let mut resolved = PathBuf::new();
    for part in std::path::absolute(path)?.components() {
        if part == Component::ParentDir {
            resolved.pop();
        } else {
            resolved.push(part);
        }
        resolved = resolved.canonicalize().unwrap_or(resolved);
    }
    Ok(resolved)
}

/// The name of the folder at `path`, which may be written as `.`.
pub(crate) fn folder_name(path: &Path) -> Option<String> {
    let name = path.file_name().map(ToOwned::to_owned);
    let name = name.or_else(|| Some(resolve(&path.join(".")).ok()?.file_name()?.to_owned()))?;
    Some(name.to_string_lossy().into_owned())
}

/// A path as messages and annotations name it.
pub(crate) fn label(path: &Path) -> String {
    let plain = path.strip_prefix(".").ok().filter(|rest| !rest.as_os_str().is_empty());
    plain.unwrap_or(path).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}
