//! Which folders agents read, as far as a path tells.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::Path;
use std::sync::LazyLock;

use skillfetch_install::{Agent, Environment};

pub(super) const LOCK_FILE: &str = "skillfetch.lock";
const COMMANDS: &str = ".claude/commands";

/// The known agents' folders in a project, other than `.NAME/skills`.
static OTHER_FOLDERS: LazyLock<BTreeSet<String>> = LazyLock::new(|| {
    let folders = Agent::all().map(|agent| agent.project_folder().to_owned());
    folders.filter(|folder| above_dot_skills(Path::new(folder)).is_none()).collect()
});

/// Whether `folder` has Claude Code's commands, each of which is loaded like a skill of one file.
pub(super) fn is_commands_folder(folder: &Path) -> bool {
    without_ending(folder, COMMANDS).is_some()
}

/// The package whose folder of skills `folder` is, if it is one. Agents that we do not know keep to
/// `.NAME/skills` too. A folder with no leading dot counts only at the top of a project.
pub(super) fn package_of(folder: &Path) -> Option<&Path> {
    above_dot_skills(folder).or_else(|| without_ending(folder, COMMANDS)).or_else(|| {
        OTHER_FOLDERS.iter().find_map(|known| {
            without_ending(folder, known).filter(|top| known.starts_with('.') || is_project(top))
        })
    })
}

pub(super) fn is_among_skills(path: &Path) -> bool {
    path.ancestors().skip(1).any(|folder| package_of(folder).is_some())
}

pub(super) fn is_project(folder: &Path) -> bool {
    [".git", LOCK_FILE].iter().any(|name| folder.join(name).exists())
}

/// The git repository that `folder` is in, or else its project, or else the folder itself.
pub(super) fn repository_of<'a>(folder: &'a Path, environment: &Environment) -> &'a Path {
    let has = |name| environment.up_to_home(folder).find(|above| above.join(name).exists());
    has(".git").or_else(|| has(LOCK_FILE)).unwrap_or(folder)
}

/// Whether `folder` could be the `.posit/assistant` of `.posit/assistant/skills`, or the like.
pub(super) fn may_lead_to_skills(folder: &Path) -> bool {
    OTHER_FOLDERS.iter().any(|known| {
        known.match_indices('/').any(|(end, _)| without_ending(folder, &known[..end]).is_some())
    })
}

pub(super) fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

/// In any letter case, since an agent on macOS or Windows finds it so.
pub(super) fn is_named(path: &Path, name: &str) -> bool {
    path.file_name().is_some_and(|own| own.eq_ignore_ascii_case(OsStr::new(name)))
}

fn above_dot_skills(folder: &Path) -> Option<&Path> {
    without_ending(folder, "skills").filter(|parent| is_hidden(parent))?.parent()
}

fn without_ending<'a>(path: &'a Path, ending: &str) -> Option<&'a Path> {
    ending.rsplit('/').try_fold(path, |path, name| path.parent().filter(|_| is_named(path, name)))
}
