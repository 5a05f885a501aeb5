//! Living with installed skills.

mod concurrency;
mod corners;
#[cfg(debug_assertions)]
mod crash;
mod damage;
mod deny;
mod diff;
mod disable;
#[cfg(unix)]
mod edit;
mod folders;
mod frozen;
mod history;
mod list;
mod lock;
mod long_diffs;
mod merge;
mod merge_base;
mod merge_model;
#[cfg(unix)]
mod model;
#[cfg(target_os = "linux")]
pub(crate) mod mounts;
mod news;
mod outdated;
mod placement;
mod pull_request;
#[cfg(debug_assertions)]
mod recovery;
mod remove;
mod sync;
mod teamwork;
mod tool_caches;
mod update;
mod verify;

use std::collections::BTreeMap;

use serde_json::Value;
use skillfetch_testkit::{Home, Member, Site, skill_md, tar_gz};

use crate::{add_all, home};

const LOCK: &str = "skillfetch.lock";
const DATA: &str = "~/.local/share/skillfetch";
/// The two folders of the skill that [`installed`] adds.
const SHARED: &str = ".agents/skills/tides";
const CLAUDE: &str = ".claude/skills/tides";

type Files = BTreeMap<String, Vec<u8>>;

/// The skill `tides` as an archive.
fn tides(body: &str, files: &[(&str, &str)]) -> Vec<u8> {
    let main = skill_md("tides", body);
    let files = [("SKILL.md", main.as_str())].into_iter().chain(files.iter().copied());
    tar_gz(&files.map(|(path, text)| Member::File(path, text.as_bytes())).collect::<Vec<_>>())
}

fn publish_first(site: &Site) {
    site.publish(&[("tides", tides("First edition.", &[("ports.md", "Brest\n")]))]);
}

/// Changes SKILL.md, drops `ports.md` and adds `moon.md`.
fn publish_second(site: &Site) {
    site.publish(&[("tides", tides("Second edition.", &[("moon.md", "Full\n")]))]);
}

/// Publishes a lone SKILL.md with `body` for each name.
fn publish_each(site: &Site, names: &[impl AsRef<str>], body: &str) {
    let skills: Vec<_> = names.iter().map(|name| (name, skill_md(name.as_ref(), body))).collect();
    site.publish(&skills);
}

/// A project whose skills go to two folders, and a site with the first edition of `tides`.
fn published() -> (Home, Site) {
    let (home, site) = (home(), Site::start());
    home.write(".claude/settings.json", "{}");
    publish_first(&site);
    (home, site)
}

/// The same, with `tides` in [`SHARED`] and [`CLAUDE`], and an empty request log.
fn installed() -> (Home, Site) {
    let (home, site) = published();
    add_all(&home, &site);
    site.take_requests();
    (home, site)
}

/// Another machine, with a clone that has only the lock.
fn clone_of(original: &Home) -> Home {
    let clone = home();
    pull(&clone, original);
    clone
}

/// What `git pull` does in a project that ignores the skills' folders.
fn pull(clone: &Home, original: &Home) {
    clone.write(LOCK, original.read(LOCK));
}

/// Makes the project a git checkout whose index names the lock and `paths`.
fn track(home: &Home, paths: &[&str]) {
    home.write(".git/index", format!("DIRC\0\0\0\x02{LOCK}\0{}\0", paths.join("\0")));
}

fn copy(from: &Home, to: &Home, folder: &str) {
    for (path, content) in from.tree(folder) {
        to.write(&format!("{folder}/{path}"), content);
    }
}

#[track_caller]
fn replace_in(home: &Home, path: &str, old: &str, new: &str) {
    let text = home.read(path);
    assert!(text.contains(old), "no `{old}` in {text}");
    home.write(path, text.replace(old, new));
}

/// Everything on the machine but the HTTP cache.
fn disk(home: &Home) -> Files {
    let mut files = home.tree("/");
    files.retain(|path, _| !path.starts_with("home/.cache/") && !path.ends_with('/'));
    files
}

/// Runs a command that must leave the disk as it is.
#[track_caller]
fn run_without_effect(home: &Home, arguments: &str) -> skillfetch_testkit::Output {
    let before = disk(home);
    let output = home.run(arguments);
    assert!(disk(home) == before, "the disk was changed by {output}");
    output
}

/// The kinds of the versions of `tides`, oldest first.
#[track_caller]
fn version_kinds(home: &Home) -> Vec<Value> {
    home.run("history tides --json").exits(0).column("versions", "kind")
}

#[track_caller]
fn states(home: &Home) -> Vec<Value> {
    home.run("list --json").exits(0).column("skills", "state")
}

#[cfg(unix)]
fn symlink(home: &Home, link: &str, target: impl AsRef<std::path::Path>) {
    fs_err::create_dir_all(home.path(link).parent().unwrap()).unwrap();
    fs_err::os::unix::fs::symlink(target, home.path(link)).unwrap();
}

#[cfg(unix)]
fn set_mode(home: &Home, path: &str, mode: u32) {
    let permissions = std::os::unix::fs::PermissionsExt::from_mode(mode);
    fs_err::set_permissions(home.path(path), permissions).unwrap();
}

#[cfg(unix)]
fn mode(home: &Home, path: &str) -> u32 {
    std::os::unix::fs::MetadataExt::mode(&home.path(path).metadata().unwrap()) & 0o777
}

/// Makes the editor a shell script, which gets the file as `$1`.
#[cfg(unix)]
fn set_editor(home: &mut Home, script: &str) {
    home.write("/editor.sh", script);
    let command = format!("/bin/sh '{}'", home.path("/editor.sh").display());
    home.set("EDITOR", command);
}

/// Runs commands as a user whom permissions bind. Root may do anything, so where the tests run as
/// root, the home is given to another user.
#[cfg(unix)]
struct Unprivileged {
    is_root: bool,
}

#[cfg(unix)]
impl Unprivileged {
    const NOBODY: u32 = 65534;

    fn new(home: &Home) -> Self {
        let is_root = std::os::unix::fs::MetadataExt::uid(&home.path("").metadata().unwrap()) == 0;
        let tool = |words: &[&str], path: &str| {
            let mut command = std::process::Command::new(words[0]);
            assert!(command.args(&words[1..]).arg(home.path(path)).status().unwrap().success());
        };
        // The build folder may be closed to that user.
        tool(&["cp", env!("CARGO_BIN_EXE_skillfetch")], "/program");
        if is_root {
            tool(&["chown", "-R", &Self::NOBODY.to_string()], "/");
        }
        Self { is_root }
    }

    fn run(&self, home: &Home, arguments: &str) -> skillfetch_testkit::Output {
        let program = std::process::Command::new(home.path("/program"));
        let mut command = home.command_of(program, arguments);
        if self.is_root {
            std::os::unix::process::CommandExt::uid(&mut command, Self::NOBODY);
        }
        skillfetch_testkit::Output::new(arguments, &command.output().unwrap())
    }
}
