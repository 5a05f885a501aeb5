//! The files of a skill's folder that may be published.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use bytes::Bytes;
use skillfetch_format::{Code, Error, FilePath, Limit, Limits, Result, is_cache, is_litter};
use walkdir::{DirEntry, WalkDir};

use crate::{Problem, disk, platform};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct SkillFile {
    pub(crate) bytes: Bytes,
    pub(crate) is_executable: bool,
}

pub(crate) type SkillFiles = BTreeMap<FilePath, SkillFile>;

/// What tools leave in folders counts too. It would make the archive differ between machines.
fn is_hidden(name: &OsStr) -> bool {
    let name = name.to_string_lossy();
    name.starts_with('.') || name.ends_with('~') || name == "__pycache__" || is_litter(&name)
}

/// The SKILL.md of `folder`, in any letter case.
pub(crate) fn skill_md_in(folder: &Path) -> Option<PathBuf> {
    let mut entries = fs_err::read_dir(folder).into_iter().flatten().flatten();
    entries
        .find(|entry| entry.file_name().eq_ignore_ascii_case("SKILL.md"))
        .map(|entry| entry.path())
}

pub(crate) fn has_skill_md(folder: &Path) -> bool {
    skill_md_in(folder).is_some()
}

/// The entries of `folder` that are not hidden, by name. A folder that is not there has none.
pub(crate) fn children(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    if folder.is_dir() {
        for entry in fs_err::read_dir(folder)? {
            let entry = entry?;
            paths.extend((!is_hidden(&entry.file_name())).then(|| entry.path()));
        }
    }
    paths.sort();
    Ok(paths)
}

/// The skill's files, unless they have no SKILL.md. Whatever is left out leaves a problem.
pub(crate) fn read(
    folder: &Path,
    limits: &Limits,
    problems: &mut Vec<Problem>,
) -> Option<SkillFiles> {
    read_for(Route::Archive, folder, limits, problems)
}

/// The same for a skill that is installed from its folder or its repository, hidden files included.
pub(crate) fn read_as_committed(
    folder: &Path,
    limits: &Limits,
    problems: &mut Vec<Problem>,
) -> Option<SkillFiles> {
    read_for(Route::Repository, folder, limits, problems)
}

/// How a skill's files reach its users.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Route {
    Archive,
    Repository,
}

fn read_for(
    route: Route,
    folder: &Path,
    limits: &Limits,
    problems: &mut Vec<Problem>,
) -> Option<SkillFiles> {
    let files = match walk(route, folder, limits, problems) {
        Ok(files) => files,
        Err(error) => {
            problems.push(
                Problem::unreadable(&error)
                    .with_fix(
                        error
                            .hint()
                            .filter(|_| error.limit().is_none())
                            .unwrap_or("take out what the skill does not need"),
                    )
                    .in_file(&disk::label(folder)),
            );
            return None;
        }
    };
    if files.contains_key(&FilePath::skill_md()) {
        return Some(files);
    }
    let problem =
        Problem::error(Code::ArchiveLayout, "the folder has no SKILL.md that can be published")
            .with_fix("make it a plain file, named SKILL.md in exactly these letters");
    problems.push(problem.in_file(&disk::label(folder)));
    None
}

fn walk(
    route: Route,
    folder: &Path,
    limits: &Limits,
    problems: &mut Vec<Problem>,
) -> Result<SkillFiles> {
    let root = fs_err::canonicalize(folder)?;
    let (mut files, mut size, mut folders) = (SkillFiles::new(), 0, 0);
    let mut entries =
        WalkDir::new(folder).min_depth(1).follow_links(true).sort_by_file_name().into_iter();
    while let Some(entry) = entries.next() {
        let entry = match entry {
            Ok(entry) => entry,
            Err(error) => {
                let link = error.path().filter(|path| path.is_symlink()).map(disk::label);
                let link = link.ok_or_else(|| Error::from(std::io::Error::from(error)))?;
                let message = "left out a link that leads to nothing, or round in a circle";
                problems.push(Problem::warning(Code::DroppedFile, message).in_file(&link));
                continue;
            }
        };
        let label = disk::label(entry.path());
        let name = entry.file_name().to_string_lossy();
        let is_never_installed =
            route == Route::Repository && (name == ".git" || is_cache(&name) || is_litter(&name));
        let problem = match route {
            Route::Archive => reason_to_drop(&entry, &root)?,
            Route::Repository => reason_not_to_sign(&entry).filter(|_| !is_never_installed),
        };
        if is_never_installed || problem.is_some() {
            problems.extend(problem.map(|problem| problem.in_file(&label)));
            if entry.file_type().is_dir() {
                entries.skip_current_dir();
            }
        } else if entry.file_type().is_dir() {
            // Links between folders can multiply the paths without adding a file.
            folders += 1;
            limits.check(Limit::Files, folders)?;
        } else {
            match portable_path(entry.path().strip_prefix(folder).unwrap_or(entry.path())) {
                Err(problem) => problems.push(problem.in_file(&label)),
                Ok(path) => {
                    let bytes = disk::read(entry.path(), Limit::UnpackedBytes, limits)?;
                    size += bytes.len();
                    limits.check(Limit::UnpackedBytes, size)?;
                    limits.check(Limit::Files, files.len() + 1)?;
                    let is_executable =
                        platform::is_executable(&fs_err::metadata(entry.path())?, &bytes);
                    files.insert(path, SkillFile { bytes, is_executable });
                }
            }
        }
    }
    Ok(files)
}

fn portable_path(relative: &Path) -> Result<FilePath, Box<Problem>> {
    let parts: Option<Vec<&str>> = relative.iter().map(OsStr::to_str).collect();
    let parts =
        parts.ok_or_else(|| Problem::error(Code::UnsafeArchive, "the file's name is not UTF-8"))?;
    parts.join("/").parse().map_err(|error| Problem::of_error(Code::UnsafeArchive, &error).into())
}

/// What a link becomes depends on the source that it is installed from.
fn reason_not_to_sign(entry: &DirEntry) -> Option<Problem> {
    let kind = entry.file_type();
    (entry.path_is_symlink() || !kind.is_file() && !kind.is_dir()).then(|| {
        Problem::error(Code::DroppedFile, "only plain files and folders can be signed in place")
    })
}

fn reason_to_drop(entry: &DirEntry, root: &Path) -> Result<Option<Problem>> {
    if is_litter(&entry.file_name().to_string_lossy()) {
        let problem = Problem::note(Code::DroppedFile, "what Windows or macOS adds is not packed");
        return Ok(Some(problem.with_fix("delete it, or leave it; the skill does not need it")));
    }
    if is_hidden(entry.file_name()) {
        let problem = Problem::note(Code::DroppedFile, "hidden files and caches are not packed");
        return Ok(Some(
            problem.with_fix("rename it if the skill needs it; if it is secret, do not deploy it"),
        ));
    }
    let kind = entry.file_type();
    let reason = match fs_err::canonicalize(entry.path())?.strip_prefix(root) {
        Err(_) => "left out a link that leaves the skill's folder",
        Ok(inner) if inner.iter().any(is_hidden) => "left out a link to a hidden file",
        Ok(_) if !kind.is_file() && !kind.is_dir() => {
            "left out what is neither a file nor a folder"
        }
        Ok(_) => return Ok(None),
    };
    Ok(Some(Problem::warning(Code::DroppedFile, reason)))
}
