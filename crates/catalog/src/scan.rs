//! Finding the skills in one folder, in the nested and the flat layout.

use std::ffi::OsStr;
use std::io::{self, Read as _};
use std::path::{Path, PathBuf};

use skillfetch_format::{Error, ErrorKind, Limit, Limits, Result, SkillMd};

use crate::{Hidden, Reason, Skill};

/// How many levels of grouping, as in `skills/vendor/NAME`, are looked through.
const MAX_GROUP_DEPTH: usize = 2;

/// The skills in `folder`, or in its entry `only`.
pub(crate) fn folder(folder: &Path, only: Option<&OsStr>, hidden: &mut Vec<Hidden>) -> Vec<Skill> {
    let mut skills = Vec::new();
    let paths = match only {
        Some(name) => [folder.join(name)].into_iter().filter(|path| path.exists()).collect(),
        None => entries(folder, hidden),
    };
    visit(paths, 0, &mut skills, hidden);
    skills
}

fn entries(folder: &Path, hidden: &mut Vec<Hidden>) -> Vec<PathBuf> {
    let mut paths = Vec::new();
    match fs_err::read_dir(folder) {
        Ok(entries) => paths.extend(entries.flatten().map(|entry| entry.path())),
        Err(error) if error.kind() == io::ErrorKind::NotFound => {}
        Err(error) => hidden.push(Hidden::at(folder, folder, Reason::Invalid(error.into()))),
    }
    paths.sort();
    paths
}

fn visit(paths: Vec<PathBuf>, depth: usize, skills: &mut Vec<Skill>, hidden: &mut Vec<Hidden>) {
    for path in paths {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
        if name.starts_with('.') || matches!(name.as_str(), "node_modules" | "readme.md") {
            continue;
        }
        let nested = ["SKILL.md", "skill.md"]
            .iter()
            .map(|file| path.join(file))
            .find(|file| file.symlink_metadata().is_ok());
        let is_markdown =
            path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("md"));
        let location = match nested {
            Some(location) => location,
            None if path.is_dir() => {
                if depth < MAX_GROUP_DEPTH {
                    visit(entries(&path, hidden), depth + 1, skills, hidden);
                }
                continue;
            }
            // A link that leads nowhere was probably a skill once, so it is reported.
            None if depth == 0 && (is_markdown || !path.exists()) => path.clone(),
            None => continue,
        };
        match read(&location) {
            Ok(skill_md) => skills.push(Skill::new(path, location, skill_md)),
            Err(error) => hidden.push(Hidden::at(&path, &location, Reason::Invalid(error))),
        }
    }
}

fn read(location: &Path) -> Result<SkillMd> {
    let limits = Limits::default();
    let skill = SkillMd::parse(&read_at_most(location, limits.get(Limit::SkillMdBytes))?, &limits)?;
    if skill.body().trim().is_empty() {
        return Err(Error::new(
            ErrorKind::InvalidContent,
            "no instructions follow the frontmatter",
        ));
    }
    Ok(skill)
}

/// A regular file's content, or one byte more than `limit` of it. A pipe would block for ever.
pub(crate) fn read_at_most(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let metadata = fs_err::metadata(path)?;
    if !metadata.is_file() {
        return Err(Error::new(ErrorKind::InvalidContent, "it is not a regular file"));
    }
    let mut bytes = Vec::with_capacity(usize::try_from(metadata.len().min(limit)).unwrap_or(0) + 1);
    fs_err::File::open(path)?.take(limit.saturating_add(1)).read_to_end(&mut bytes)?;
    Ok(bytes)
}
