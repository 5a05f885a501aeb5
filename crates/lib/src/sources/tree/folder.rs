//! A folder or an archive on this machine, as a tree.

use std::collections::{BTreeSet, HashSet};
use std::io::{self, Read as _};
use std::path::{Path, PathBuf};

use skillfetch_format::{
    Artifact, Bytes, CACHE_MARKERS, Container, Error, ErrorKind, FileTree, Limit, Limits, NodeKind,
    Result, Selection, Source, is_archive, is_cache, is_git_folder,
};

use super::open::{Contents, OpenTree, refuse_garbled_name};
use crate::client::blocking;

/// The tree at `path`, with what `source` selects in it. The `installed` folders are left out, or a
/// project that is its own source would hold its own copies. This blocks.
pub(super) fn open(
    source: &Source,
    path: &Path,
    installed: &HashSet<PathBuf>,
    limits: Limits,
) -> Result<(OpenTree, Selection)> {
    let container = Container::Folder(source.url().clone());
    let found =
        fs_err::metadata(path).map_err(|cause| missing(path, ErrorKind::NotFound, cause))?;
    if found.is_dir() {
        let contents =
            Contents::Disk(FolderReader { root: path.to_owned(), read: 0, limits: limits.clone() });
        let files =
            scan(path, installed, &limits).map_err(|error| error.context(path.display()))?;
        return Ok((OpenTree { container, files, contents, limits }, source.selection().clone()));
    }
    let bytes =
        if found.is_file() { read(path, Limit::DownloadBytes, &limits)? } else { Bytes::new() };
    if !is_archive(&bytes) {
        let message =
            format!("{} is not a folder, a SKILL.md, a .zip or a .tar.gz", path.display());
        return Err(Error::new(ErrorKind::InvalidContent, message)
            .with_hint("give the folder that holds the skill's SKILL.md"));
    }
    let (files, selection) = Artifact::into_tree(&bytes, source.selection(), &limits)
        .map_err(|error| error.context(path.display()))?;
    Ok((OpenTree { container, files, contents: Contents::InTree, limits }, selection))
}

/// The error for a `path` that cannot be opened. It is of `kind` if nothing is there.
pub(in crate::sources) fn missing(path: &Path, kind: ErrorKind, cause: io::Error) -> Error {
    if cause.kind() != io::ErrorKind::NotFound {
        return cause.into();
    }
    Error::new(kind, format!("{} does not exist", path.display())).with_hint("check the path")
}

/// Every path below `root`. No link is followed, and no file is opened.
pub(in crate::sources) fn scan(
    root: &Path,
    installed: &HashSet<PathBuf>,
    limits: &Limits,
) -> Result<FileTree> {
    let (mut files, mut seen) = (FileTree::default(), 0);
    let mut folders = vec![(String::new(), fs_err::read_dir(root)?.collect::<Vec<_>>())];
    while let Some((prefix, entries)) = folders.pop() {
        for entry in entries {
            let entry = entry?;
            let (name, place) = (entry.file_name().to_string_lossy().into_owned(), entry.path());
            let path = format!("{prefix}{name}");
            let found = entry.metadata()?;
            let is_left_out = is_git_folder(&name)
                || is_cache(&name)
                || name == "skillfetch.lock"
                || installed.contains(&place)
                || found.is_dir() && CACHE_MARKERS.iter().any(|marker| place.join(marker).exists());
            let size = usize::try_from(found.len()).ok();
            match () {
                () if is_left_out => files.insert(path.clone(), NodeKind::LeftOut, None),
                () if found.is_symlink() => {
                    files.insert(path.clone(), NodeKind::Link, None);
                    files.fill(&path, link_target(&place, root));
                }
                () if found.is_file() => files.insert(path.clone(), file_kind(&found), size),
                () if !found.is_dir() => files.insert(path.clone(), NodeKind::LeftOut, None),
                () => match fs_err::read_dir(&place) {
                    Ok(inner) => {
                        let inner: Vec<_> = inner.collect();
                        seen += inner.len();
                        folders.push((format!("{path}/"), inner));
                    }
                    // This fails only a skill that it is a part of.
                    Err(cause) => {
                        files.insert(path.clone(), NodeKind::File, None);
                        files.fill(&path, Err(cause.into()));
                    }
                },
            }
            refuse_garbled_name(&mut files, &path);
            seen += usize::from(prefix.is_empty());
            limits.check(Limit::TreeEntries, seen)?;
        }
    }
    Ok(files)
}

/// As a path from the link's folder, if it stays below `root`.
fn link_target(link: &Path, root: &Path) -> Result<Bytes> {
    let target = fs_err::read_link(link)?;
    let target = match (target.starts_with(root), link.parent()) {
        (true, Some(folder)) => pathdiff::diff_paths(&target, folder).unwrap_or(target),
        _ => target,
    };
    Ok(target.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/").into())
}

#[cfg(unix)]
pub(crate) fn file_kind(found: &std::fs::Metadata) -> NodeKind {
    use std::os::unix::fs::MetadataExt as _;
    if found.mode() & 0o100 == 0 { NodeKind::File } else { NodeKind::Executable }
}

#[cfg(not(unix))]
pub(crate) fn file_kind(_: &std::fs::Metadata) -> NodeKind {
    NodeKind::File
}

/// The content of the file at `path`, which is held to `limit`. This blocks.
pub(crate) fn read(path: &Path, limit: Limit, limits: &Limits) -> Result<Bytes> {
    read_found(path, &fs_err::metadata(path)?, limit, limits)
}

/// The same, for a caller that has just `found` the file's metadata.
pub(crate) fn read_found(
    path: &Path,
    found: &std::fs::Metadata,
    limit: Limit,
    limits: &Limits,
) -> Result<Bytes> {
    let too_large = || limits.exceeded(limit).context(path.display());
    if !found.is_file() {
        return Err(Error::new(ErrorKind::Io, format!("{} is not a regular file", path.display())));
    }
    if found.len() > limits.get(limit) {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(usize::try_from(found.len()).unwrap_or_default());
    fs_err::File::open(path)?.take(limits.get(limit).saturating_add(1)).read_to_end(&mut bytes)?;
    limits.check(limit, bytes.len()).map_err(|_| too_large())?;
    Ok(bytes.into())
}

pub(in crate::sources) struct FolderReader {
    root: PathBuf,
    /// The bytes that the tree holds so far.
    read: usize,
    limits: Limits,
}

impl FolderReader {
    pub(super) async fn read(&mut self, paths: BTreeSet<String>) -> Result<Vec<Result<Bytes>>> {
        let (root, limits, mut total) = (self.root.clone(), self.limits.clone(), self.read);
        let (contents, total) = blocking(move || {
            let mut contents = Vec::new();
            for path in paths.iter().map(|path| root.join(path)) {
                let content = read(&path, Limit::UnpackedBytes, &limits);
                total += content.as_ref().map_or(0, Bytes::len);
                limits.check(Limit::MemoryBytes, total)?;
                contents.push(content);
            }
            Ok((contents, total))
        })
        .await?;
        self.read = total;
        Ok(contents)
    }
}
