//! Reading within a limit, and finding and naming paths.

use std::io::{BufReader, Read as _};
use std::path::{Component, Path, PathBuf};

use bytes::Bytes;
use skillfetch_format::{Digest, Limit, Limits, Result};
use walkdir::WalkDir;

pub(crate) fn read(path: &Path, limit: Limit, limits: &Limits) -> Result<Bytes> {
    let file = fs_err::File::open(path)?;
    let size = usize::try_from(file.metadata()?.len()).unwrap_or(usize::MAX);
    limits.check(limit, size)?;
    // A pipe has no size, and a file may grow.
    let mut bytes = Vec::with_capacity(size);
    file.take(limits.get(limit).saturating_add(1)).read_to_end(&mut bytes)?;
    limits.check(limit, bytes.len())?;
    Ok(bytes.into())
}

pub(crate) fn digest(path: &Path) -> Result<Digest> {
    Ok(Digest::of_reader(BufReader::new(fs_err::File::open(path)?))?)
}

/// Everything in a site's folder that a host may serve. Links are not followed.
pub(crate) fn deployed(site: &Path) -> impl Iterator<Item = PathBuf> {
    let walk = WalkDir::new(site).sort_by_file_name().into_iter().filter_entry(|entry| {
        entry.depth() == 0
            || ![".git", "node_modules"].iter().any(|name| entry.file_name() == *name)
    });
    walk.flatten().map(walkdir::DirEntry::into_path)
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
        resolved = dunce::canonicalize(&resolved).unwrap_or(resolved);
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
