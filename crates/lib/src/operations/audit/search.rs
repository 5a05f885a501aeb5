//! Finding the skills and the locks below a folder.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fs::FileType;
use std::io;
use std::path::{Path, PathBuf};

use skillfetch_format::{Error, ErrorKind, Limit, Limits, Result, SkillMd, decode_text, is_cache};

use super::layout::{
    LOCK_FILE, is_among_skills, is_commands_folder, is_hidden, is_named, is_project,
    may_lead_to_skills, package_of,
};
use super::report::{Gaps, SkipReason};
use crate::sources::read_file;

const GITMODULES: &str = ".gitmodules";

/// A file or a folder, by the path at which it was found.
#[derive(Clone, Debug)]
pub(super) struct Place {
    pub(super) path: PathBuf,
    /// The same, past every link.
    pub(super) real: PathBuf,
}

impl Place {
    pub(super) fn at(path: &Path) -> io::Result<Self> {
        let real = dunce::simplified(&fs_err::canonicalize(path)?).to_owned();
        Ok(Self { real, path: path.to_owned() })
    }

    /// What is in this folder, by name. A link's `real` is still the link's own place.
    pub(super) fn entries(&self) -> io::Result<Vec<(Self, FileType)>> {
        let describe = |entry: io::Result<fs_err::DirEntry>| {
            let entry = entry?;
            let name = entry.file_name();
            let place = Self { path: self.path.join(&name), real: self.real.join(name) };
            Ok((place, entry.file_type()?))
        };
        let mut entries =
            fs_err::read_dir(&self.real)?.map(describe).collect::<io::Result<Vec<_>>>()?;
        entries.sort_by(|(a, _), (b, _)| a.path.as_os_str().cmp(b.path.as_os_str()));
        Ok(entries)
    }

    /// Where this link leads, and what is there.
    pub(super) fn followed(&self) -> io::Result<(Self, FileType)> {
        let real = Self::at(&self.real)?.real;
        let kind = fs_err::metadata(&real)?.file_type();
        Ok((Self { path: self.path.clone(), real }, kind))
    }
}

/// Which skills outside agents' folders count.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Strays {
    Skipped,
    Audited,
}

pub(super) struct Search<'a> {
    /// The paths of the skills, by where each really is.
    pub(super) skills: BTreeMap<PathBuf, BTreeSet<PathBuf>>,
    /// The folders that have a lock.
    pub(super) projects: BTreeSet<PathBuf>,
    pub(super) gaps: Gaps,
    searched_for_skills: HashSet<PathBuf>,
    /// The submodules of the repositories that were met.
    submodules: HashSet<PathBuf>,
    folders_listed: usize,
    limits: &'a Limits,
}

/// Claude Code loads a folder with a plugin's manifest, whether or not it has a SKILL.md.
fn is_skill(entries: &[(Place, FileType)]) -> bool {
    has_skill_md(entries) || entries.iter().any(|(it, _)| is_named(&it.path, ".claude-plugin"))
}

fn has_skill_md(entries: &[(Place, FileType)]) -> bool {
    entries.iter().any(|(entry, kind)| is_named(&entry.path, "SKILL.md") && !kind.is_dir())
}

fn has_dot_skills(folder: &Place) -> bool {
    is_hidden(&folder.path) && folder.real.join("skills").exists()
}

impl<'a> Search<'a> {
    pub(super) fn new(limits: &'a Limits) -> Self {
        Self {
            skills: BTreeMap::new(),
            projects: BTreeSet::new(),
            gaps: Gaps::default(),
            searched_for_skills: HashSet::new(),
            submodules: HashSet::new(),
            folders_listed: 0,
            limits,
        }
    }

    pub(super) fn add_skill(&mut self, skill: Place) {
        self.skills.entry(skill.real).or_default().insert(skill.path);
    }

    /// Searches all packages below `top`. Links are followed only on the way to agents' folders.
    pub(super) fn tree(&mut self, top: &Place, strays: Strays) -> Result<()> {
        if package_of(&top.path).is_some() {
            return self.skills_folder(&top.path);
        }
        let mut folders = vec![(top.clone(), false)];
        while let Some((folder, is_behind_link)) = folders.pop() {
            let entries = self.list(&folder)?;
            if has_skill_md(&entries) || is_skill(&entries) && is_among_skills(&folder.path) {
                match strays {
                    Strays::Audited => self.add_skill(folder.clone()),
                    Strays::Skipped => self.gaps.skip(&folder.path, SkipReason::NoAgent),
                }
                // A project that is one skill may use others.
                if strays == Strays::Audited && !is_project(&folder.real) {
                    continue;
                }
            }
            for (entry, kind) in entries.into_iter().filter(|(_, kind)| !kind.is_file()) {
                let name = entry.path.file_name().and_then(|name| name.to_str());
                let name = name.unwrap_or_default();
                if package_of(&entry.path).is_some() {
                    self.skills_folder(&entry.path)?;
                } else if name == ".git" || is_behind_link && !may_lead_to_skills(&entry.path) {
                    // Neither is a part of this repository's tree.
                } else if kind.is_symlink() {
                    folders.extend(self.linked_folder(&entry, top, strays).map(|it| (it, true)));
                } else if kind.is_dir() && is_cache(name) && !has_dot_skills(&entry) {
                    self.gaps.skip(&entry.path, SkipReason::ToolFolder);
                } else if kind.is_dir() {
                    folders.push((entry, is_behind_link));
                }
            }
        }
        Ok(())
    }

    /// Where `link` leads, if there may be skills that only this link shows to agents.
    fn linked_folder(&mut self, link: &Place, top: &Place, strays: Strays) -> Option<Place> {
        let (target, _) = link.followed().ok().filter(|(_, kind)| kind.is_dir())?;
        let is_stray = strays == Strays::Audited && target.real.join("SKILL.md").exists();
        if is_stray || is_hidden(&link.path) || may_lead_to_skills(&link.path) {
            return Some(target);
        }
        if !target.real.starts_with(&top.real) {
            self.gaps.skip(&link.path, SkipReason::OutsideLink);
        }
        None
    }

    /// Searches a folder of skills at any depth and through every link, as the keenest agent does.
    pub(super) fn skills_folder(&mut self, path: &Path) -> Result<()> {
        self.agents_folder(path, is_commands_folder(path))
    }

    /// The same. If it `has_commands`, every Markdown file in it is a skill.
    pub(super) fn agents_folder(&mut self, path: &Path, has_commands: bool) -> Result<()> {
        if !self.searched_for_skills.insert(path.to_owned()) || is_absent(path) {
            return Ok(());
        }
        let link = Place { path: path.to_owned(), real: path.to_owned() };
        let top = self.follow(&link).filter(|(_, kind)| kind.is_dir());
        let mut folders: Vec<Place> = top.into_iter().map(|(top, _)| top).collect();
        let mut groups = HashSet::new();
        while let Some(folder) = folders.pop() {
            let (is_top, entries) = (folder.path == path, self.list(&folder)?);
            // A SKILL.md at the top must not make one skill of all the others.
            if !is_top && is_skill(&entries) {
                self.add_skill(folder);
                continue;
            }
            if !groups.insert(folder.real.clone()) {
                continue;
            }
            for (entry, kind) in entries {
                let found =
                    if kind.is_symlink() { self.follow(&entry) } else { Some((entry, kind)) };
                match found {
                    Some((entry, _)) if entry.path.ends_with(".git") => {}
                    Some((entry, kind)) if kind.is_dir() => folders.push(entry),
                    Some((entry, _)) if has_commands && is_markdown(&entry.path) => {
                        self.add_skill(entry);
                    }
                    Some((entry, _)) if is_top && self.is_lone_skill(&entry) => {
                        self.add_skill(entry);
                    }
                    Some((entry, _)) if is_hidden(&entry.path) => {}
                    Some((entry, _)) => {
                        let loose = if is_top { &entry.path } else { &folder.path };
                        self.gaps.skip(loose, SkipReason::NoSkill);
                    }
                    None => {}
                }
            }
        }
        Ok(())
    }

    fn follow(&mut self, link: &Place) -> Option<(Place, FileType)> {
        match link.followed() {
            // Such a link would have the whole disk searched.
            Ok((target, _)) if target.real.parent().is_none() => {
                let message = format!("{} leads to the root of the disk", link.path.display());
                self.gaps.fail(&link.path, Error::new(ErrorKind::InvalidContent, message));
            }
            Ok(target) => return Some(target),
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                self.gaps.skip(&link.path, SkipReason::BrokenLink);
            }
            Err(error) => self.gaps.fail(&link.path, error),
        }
        None
    }

    /// Whether `file` is a `NAME.md` with frontmatter. One that cannot be read may be.
    fn is_lone_skill(&self, file: &Place) -> bool {
        let has_frontmatter = || {
            read_file(&file.real, Limit::SkillMdBytes, self.limits).map_or(true, |bytes| {
                decode_text(&bytes).trim_start().starts_with("---")
                    || SkillMd::parse(&bytes, self.limits).is_ok()
            })
        };
        is_named(&file.path, "SKILL.md") || is_markdown(&file.path) && has_frontmatter()
    }

    /// The entries of `folder`, or none if it cannot be read. Notes a lock among them.
    fn list(&mut self, folder: &Place) -> Result<Vec<(Place, FileType)>> {
        self.folders_listed += 1;
        self.limits.check(Limit::TreeEntries, self.folders_listed).map_err(|error| {
            error.with_hint("name the folders to audit, or raise `tree-entries` under [limits]")
        })?;
        let entries = folder.entries().unwrap_or_else(|error| {
            self.gaps.fail(&folder.path, error);
            Vec::new()
        });
        if entries.is_empty() && self.submodules.contains(&folder.real) {
            self.miss_submodule(&folder.path);
        } else if entries.iter().any(|(entry, _)| entry.path.ends_with(GITMODULES)) {
            self.note_submodules(&folder.real);
        }
        // A lock that comes with a skill is the skill's word, and not the project's.
        if entries.iter().any(|(entry, _)| entry.path.ends_with(LOCK_FILE))
            && folder.path == folder.real
            && !(is_skill(&entries) && is_among_skills(&folder.path))
        {
            self.projects.insert(folder.real.clone());
        }
        Ok(entries)
    }

    pub(super) fn note_submodules(&mut self, repository: &Path) {
        let bytes = read_file(&repository.join(GITMODULES), Limit::ListingBytes, self.limits);
        for line in decode_text(&bytes.unwrap_or_default()).lines() {
            if let Some((_, path)) = line.split_once('=').filter(|(key, _)| key.trim() == "path") {
                self.submodules.insert(repository.join(path.trim().trim_matches('"')));
            }
        }
    }

    /// A CI job's checkout leaves submodules empty, while everyone's agent loads what is in them.
    fn miss_submodule(&mut self, path: &Path) {
        if !is_among_skills(&path.join("skills/any")) {
            return self.gaps.skip(path, SkipReason::Submodule);
        }
        let message = format!("{} is a submodule that is not checked out", path.display());
        let error = Error::new(ErrorKind::InvalidState, message);
        self.gaps.fail(path, error.with_hint("run `git submodule update --init --recursive`"));
    }
}

pub(super) fn is_markdown(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("md"))
}

/// Whether nothing is at `path`, as opposed to something that cannot be looked at.
pub(super) fn is_absent(path: &Path) -> bool {
    path.symlink_metadata().is_err_and(|error| {
        matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
    })
}
