//! Repositories, folders and archives as sources. Repositories are served by git's own programs.

mod archives;
mod bad_repositories;
mod finding;
mod folders;
mod github;
#[cfg(unix)]
mod import;
mod life_cycle;
#[cfg(unix)]
mod logins;
mod names;
mod repositories;
#[cfg(unix)]
mod ssh;
mod use_once;

use serde_json::Value;
use skillfetch_testkit::{Forge, Home, Repository, skill_md};

use crate::home;

const LOCK: &str = "skillfetch.lock";
const MAIN: &str = ".agents/skills/a/SKILL.md";
const LFS_POINTER: &str = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n";

/// A forge with one repository, which has the skills `a` and `b`, and that repository's URL.
fn served() -> (Forge, Repository, String) {
    let forge = Forge::start();
    let repository = with_skills(forge.repository("team/skills.git"));
    let url = forge.site().url("/team/skills.git");
    (forge, repository, url)
}

fn with_skills(repository: Repository) -> Repository {
    repository.write(&[
        ("skills/a/SKILL.md", skill_md("a", "First of a.")),
        ("skills/a/notes/more.md", "More of a.".to_owned()),
        ("skills/b/SKILL.md", skill_md("b", "First of b.")),
        ("README.md", "About.".to_owned()),
    ]);
    repository
}

/// Commits a new body of the skill `name` to `main`.
fn revise(repository: &Repository, name: &str, body: &str) -> String {
    repository.write(&[(&format!("skills/{name}/SKILL.md"), skill_md(name, body))])
}

/// What the lock says of `name`.
fn locked(home: &Home, name: &str) -> Value {
    toml::from_str::<Value>(&home.read(LOCK)).unwrap()["skills"][name].clone()
}

/// Another machine, whose project has only the lock of `first`.
fn teammate_of(first: &Home) -> Home {
    let second = home().with_programs();
    second.write(LOCK, first.read(LOCK));
    second
}

/// Writes a skill, named as its folder, into each of `folders`. Its body is its folder's path.
fn write_skills(home: &Home, folders: &[&str]) {
    for folder in folders {
        let name = folder.rsplit('/').next().unwrap();
        home.write(&format!("{folder}/SKILL.md"), skill_md(name, folder));
    }
}

#[cfg(unix)]
fn write_program(home: &Home, path: &str, script: &str) {
    use std::os::unix::fs::PermissionsExt as _;
    home.write(path, format!("#!/bin/sh\n{script}\n"));
    fs_err::set_permissions(home.path(path), std::fs::Permissions::from_mode(0o755)).unwrap();
}
