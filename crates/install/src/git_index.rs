//! Asking git's index whether a folder is committed. Git is not run, since it obeys the project's configuration.

use std::path::{Path, PathBuf};

/// Whether `folder` is in a git checkout that tracks none of its files, so that no pull has written
/// it. Whatever cannot be read counts as tracked.
pub(crate) fn is_untracked(folder: &Path) -> bool {
    is_in_index(folder) == Some(false)
}

fn is_in_index(folder: &Path) -> Option<bool> {
    let folder = dunce::canonicalize(folder).ok()?;
    let root = folder.ancestors().find(|above| above.join(".git").exists())?;
    let parts: Option<Vec<_>> =
        folder.strip_prefix(root).ok()?.iter().map(|part| part.to_str()).collect();
    // Git may spell other names in another Unicode form.
    let prefix = parts.filter(|parts| !parts.is_empty())?.join("/") + "/";
    let git_dir = git_dir(root).filter(|_| prefix.is_ascii())?;
    let is_split = (fs_err::read_dir(&git_dir).ok()?.flatten())
        .any(|entry| entry.file_name().to_string_lossy().starts_with("sharedindex."));
    let path = Some(git_dir.join("index")).filter(|path| path.is_file() && !is_split)?;
    let index = fs_err::read(path).ok()?;
    // Versions 2 and 3 spell each path out, and 4 abbreviates them.
    let entries =
        (index.strip_prefix(b"DIRC\0\0\0\x02")).or(index.strip_prefix(b"DIRC\0\0\0\x03"))?;
    Some(entries.windows(prefix.len()).any(|bytes| bytes.eq_ignore_ascii_case(prefix.as_bytes())))
}

/// In a worktree or a submodule, `.git` is a file that names the folder.
fn git_dir(root: &Path) -> Option<PathBuf> {
    let path = root.join(".git");
    if !path.is_file() {
        return Some(path);
    }
    Some(root.join(fs_err::read_to_string(path).ok()?.strip_prefix("gitdir:")?.trim()))
}
