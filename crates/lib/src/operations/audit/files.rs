//! Reading all that is in one skill, whatever its names, within the limits on a download.

use std::cell::OnceCell;
use std::collections::{BTreeMap, HashSet};
use std::fs::FileType;
use std::path::{Path, PathBuf};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use skillfetch_format::{
    Bytes, Digest, Error, ErrorKind, FilePath, Inspection, Limit, Limits, NodeKind, Result,
    is_cache, is_litter,
};
use skillfetch_install::ScopeKind;

use super::layout::is_named;
use super::report::{Gaps, SkipReason};
use super::search::Place;
use crate::sources::{file_kind, read_found_file};

/// Dots stay, since a file's ending tells how it is searched.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'-').remove(b'_');

pub(super) struct SkillFile {
    pub(super) bytes: Bytes,
    pub(super) digest: Digest,
    pub(super) is_executable: bool,
    /// Whether the operating system put it there, and it is no code.
    pub(super) is_litter: bool,
    pub(super) location: PathBuf,
}

#[derive(Default)]
pub(super) struct SkillFiles {
    pub(super) files: BTreeMap<FilePath, SkillFile>,
    /// Whether a limit kept something out, which nothing else should then read either.
    pub(super) is_over_limit: bool,
    /// Kept, since links may show one folder under many names.
    pub(super) inspection: OnceCell<Inspection>,
    size: usize,
}

impl SkillFiles {
    fn note(&mut self, outcome: Result<()>, path: &Path, gaps: &mut Gaps) {
        if let Err(error) = outcome {
            self.is_over_limit |= error.kind() == ErrorKind::Limit;
            gaps.fail(path, error);
        }
    }
}

pub(super) struct Reader<'a> {
    pub(super) limits: &'a Limits,
    pub(super) scope: ScopeKind,
    /// The repository or the home, to whose files a skill may link.
    pub(super) top: &'a Path,
}

impl Reader<'_> {
    pub(super) fn read(&self, skill: &Place, gaps: &mut Gaps) -> SkillFiles {
        let mut read = SkillFiles::default();
        let outcome = if skill.real.is_dir() {
            self.read_folder(skill, &mut read, gaps)
        } else {
            (self.check_target(skill, None))
                .and_then(|()| self.read_into(&mut read, FilePath::skill_md(), skill))
        };
        read.note(outcome, &skill.path, gaps);
        read
    }

    fn read_folder(&self, skill: &Place, read: &mut SkillFiles, gaps: &mut Gaps) -> Result<()> {
        let (mut folders, mut entries_seen) = (vec![skill.clone()], 0);
        let mut followed = HashSet::from([skill.path.clone()]);
        while let Some(folder) = folders.pop() {
            let entries = folder.entries().unwrap_or_else(|error| {
                gaps.fail(&folder.path, error);
                Vec::new()
            });
            for (entry, kind) in entries {
                entries_seen += 1;
                let inner = entry.path.strip_prefix(&skill.path).unwrap_or(&entry.path);
                let is_in_cache = inner.iter().any(|name| name.to_str().is_some_and(is_cache));
                match self.resolve(&entry, kind, skill) {
                    // As a virtual environment's link to Python does.
                    Err(_) if is_in_cache => gaps.skip(&entry.path, SkipReason::OutsideLink),
                    Err(error) => gaps.fail(&entry.path, error),
                    Ok((file, target)) if !target.is_dir() => {
                        let outcome =
                            portable(inner).and_then(|it| self.read_into(read, it, &file));
                        read.note(outcome, &entry.path, gaps);
                    }
                    Ok(_) if inner.ends_with(".git") => {
                        gaps.skip(&entry.path, SkipReason::ToolFolder);
                    }
                    Ok(_) if kind.is_symlink() && !followed.insert(entry.real.clone()) => {
                        gaps.skip(&entry.path, SkipReason::Loop);
                    }
                    Ok((inner, _)) => folders.push(inner),
                }
                (self.limits.check(Limit::Files, read.files.len()))
                    .and_then(|()| self.limits.check(Limit::TreeEntries, entries_seen))
                    .map_err(|error| over_limit(error.context(skill.path.display())))?;
            }
        }
        Ok(())
    }

    fn resolve(&self, entry: &Place, kind: FileType, skill: &Place) -> Result<(Place, FileType)> {
        if !kind.is_symlink() {
            return Ok((entry.clone(), kind));
        }
        let (target, kind) = entry.followed()?;
        self.check_target(&target, Some(skill))?;
        Ok((target, kind))
    }

    /// A report quotes what it reads, so a pull request's link must not put the runner's secrets
    /// into a log. Dotfile managers link each file to its namesake.
    fn check_target(&self, file: &Place, skill: Option<&Place>) -> Result<()> {
        let is_below = |folder: &Path| {
            (file.real.strip_prefix(folder)).is_ok_and(|rest| rest.iter().all(|it| it != ".git"))
        };
        let is_namesake = file.real.file_name() == file.path.file_name()
            && (self.scope == ScopeKind::User || skill.is_none());
        if is_below(self.top)
            || skill.is_some_and(|skill| is_below(&skill.real))
            || is_namesake
            || is_named(&file.real, "SKILL.md")
        {
            return Ok(());
        }
        let (link, target) = (file.path.display(), file.real.display());
        Err(Error::new(ErrorKind::InvalidContent, format!("{link} is a link to {target}"))
            .with_hint("what lies outside the skill and its repository is not read; copy it in"))
    }

    fn read_into(&self, read: &mut SkillFiles, path: FilePath, file: &Place) -> Result<()> {
        if read.files.contains_key(&path) {
            let message = format!("{} cannot be told from `{path}`", file.path.display());
            return Err(Error::new(ErrorKind::InvalidContent, message).with_hint("rename it"));
        }
        let found = fs_err::metadata(&file.real)?;
        let size = read.size.saturating_add(found.len().try_into().unwrap_or(usize::MAX));
        (self.limits.check(Limit::UnpackedBytes, size))
            .map_err(|error| over_limit(error.context(file.path.display())))?;
        let bytes = read_found_file(&file.real, &found, Limit::UnpackedBytes, self.limits)?;
        read.size += bytes.len();
        let (digest, location) = (Digest::of(&bytes), file.real.clone());
        let is_executable = file_kind(&found) == NodeKind::Executable;
        let is_litter = !path.is_named_skill_md() && is_inert_litter(&file.path, &bytes);
        read.files.insert(path, SkillFile { bytes, digest, is_executable, is_litter, location });
        Ok(())
    }
}

/// A script must not escape an acceptance's hash by having the name of litter.
fn is_inert_litter(path: &Path, bytes: &[u8]) -> bool {
    const APPLE_DOUBLE: [u8; 4] = [0, 5, 0x16, 7];
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    is_litter(&name)
        && !bytes.starts_with(b"#!")
        && (!name.starts_with("._") || bytes.starts_with(&APPLE_DOUBLE))
}

/// The usual hint speaks of a site.
fn over_limit(error: Error) -> Error {
    error.with_hint("move what is no part of the skill out of it, or raise that under [limits]")
}

/// `path` as findings can name it. An odd name must not keep a file from being searched.
fn portable(path: &Path) -> Result<FilePath> {
    let names = path.iter().map(|name| {
        let is_portable = |name: &String| name.parse::<FilePath>().is_ok();
        let escaped = |set| percent_encode(name.as_encoded_bytes(), set).to_string();
        (name.to_str().map(str::to_owned).filter(is_portable))
            .or_else(|| Some(escaped(ESCAPED)).filter(is_portable))
            // What is left is `aux.py` and the like, or ends in a dot.
            .unwrap_or_else(|| match escaped(ESCAPED) {
                name if name.ends_with('.') => escaped(NON_ALPHANUMERIC),
                name => format!("%{:02X}{}", name.as_bytes()[0], &name[1..]),
            })
    });
    names.collect::<Vec<_>>().join("/").parse()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_escaped_only_as_far_as_it_must_be() {
        for (path, expected) in [
            ("a b/é.md", "a b/é.md"),
            ("a:b/run.sh", "a%3Ab/run.sh"),
            ("x\u{1b}.md", "x%1B.md"),
            ("aux.py", "%61ux.py"),
            ("nul.", "nul%2E"),
            (".git", "%2Egit"),
        ] {
            assert_eq!(portable(Path::new(path)).unwrap().as_str(), expected);
        }
    }
}
