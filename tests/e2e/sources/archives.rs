//! Archives that hold several skills, or one in a subfolder.

use skillfetch_testkit::Member::{File, Symlink};
use skillfetch_testkit::{Site, skill_md, tar_gz, zip};

use super::{LOCK, MAIN, locked, teammate_of};
use crate::home;

fn pair(body: &str) -> Vec<u8> {
    let (first, second) = (skill_md("a", body), skill_md("b", "Of b."));
    zip(&[File("a/SKILL.md", first.as_bytes()), File("b/SKILL.md", second.as_bytes())])
}

#[test]
fn of_a_repositorys_archive_only_the_skills_folder_is_installed() {
    let (home, site, text) = (home(), Site::start(), skill_md("a", "Nested."));
    site.file(
        "/main.tar.gz",
        tar_gz(&[
            File("repo-main/AGENTS.md", b"For agents."),
            Symlink("repo-main/CLAUDE.md", "AGENTS.md"),
            Symlink("repo-main/elsewhere", "/etc/hosts"),
            File("repo-main/skills/a/SKILL.md", text.as_bytes()),
            File("repo-main/skills/a/more.md", b"More."),
        ]),
    );
    home.run(&format!("{} --yes", site.url("/main.tar.gz"))).exits(0);
    assert_eq!(home.files(".agents/skills"), ["a/SKILL.md", "a/more.md"]);
}

#[test]
fn each_skill_of_an_archive_is_offered_synced_and_updated() {
    let (home, site) = (home(), Site::start());
    let url = site.file("/pair.zip", pair("First.")).url("/pair.zip");
    home.run(&format!("{url} --yes")).exits(2).says("offers 2 skills");
    site.take_paths();
    home.run(&format!("{url} --all --yes")).exits(0);
    assert_eq!(site.take_paths(), ["/pair.zip"]);
    assert_eq!(home.files(".agents/skills"), ["a/SKILL.md", "b/SKILL.md"]);

    let other = teammate_of(&home);
    other.run("sync --yes").exits(0);
    assert_eq!((other.tree(""), site.take_paths().len()), (home.tree(""), 1));
    home.run("outdated").exits(0);
    site.file("/pair.zip", pair("Second."));
    assert_eq!(
        home.run("outdated --json").exits(1).column("skills", "status"),
        ["outdated", "current"]
    );
    home.run("update --yes").exits(0);
    assert_eq!(home.read(MAIN), skill_md("a", "Second."));
    assert!(home.read(LOCK).contains("\nversion = 1\n"));
}

#[test]
fn an_archive_on_disk_is_a_folder() {
    let home = home();
    home.write("vendor/pair.zip", pair("First."));
    home.run("./vendor/pair.zip -s a --yes").exits(0);
    assert_eq!(
        [&locked(&home, "a")["folder"], &locked(&home, "a")["path"]],
        ["vendor/pair.zip", "a"]
    );
    home.write("vendor/pair.zip", pair("Second."));
    home.run("update --yes").exits(0);
    assert_eq!(home.read(MAIN), skill_md("a", "Second."));
}

#[test]
fn what_windows_packs_or_leaves_installs_from_any_source() {
    let (site, text) = (Site::start(), skill_md("a", "A."));
    let litter =
        ["a/Thumbs.db", "a/docs/desktop.ini", "a/SKILL.md\u{f03a}Zone.Identifier", "a/._x"];
    let own = [
        File("a\\SKILL.md", text.as_bytes()),
        File("a\\docs\\", b""),
        File("a\\docs\\deep\\x.md", b"x"),
    ];
    let archive = zip(&[&own[..], &litter.map(|path| File(path, b"x"))].concat());
    for source in [&site.file("/a.zip", &archive).url("/a.zip"), "./a.zip", "./a"] {
        let home = home();
        home.write("a.zip", &archive);
        for path in litter.into_iter().chain(["a/SKILL.md", "a/docs/deep/x.md"]) {
            home.write(path, &text);
        }
        home.run(&format!("{source} --yes")).exits(0);
        assert_eq!(home.files(".agents/skills"), ["a/SKILL.md", "a/docs/deep/x.md"], "{source}");
    }
}

/// The first release installed `Thumbs.db` like any file.
#[test]
fn a_lock_that_lists_litter_still_syncs() {
    let (first, site, text) = (home(), Site::start(), skill_md("a", "A."));
    let members = [("SKILL.md", text.as_str()), ("Thumbs.db", "x"), ("notes.md", "x")];
    site.publish(&[("a", zip(&members.map(|(path, text)| File(path, text.as_bytes()))))]);
    first.run(&format!("{} --yes", site.origin())).exits(0);
    let lock = first.read(LOCK);
    let notes = lock.lines().find(|line| line.starts_with("\"notes.md\"")).unwrap();
    let former =
        lock.replace(notes, &format!("{}\n{notes}", notes.replace("notes.md", "Thumbs.db")));
    for (lock, files) in [(&lock, 2), (&former, 3)] {
        let home = home();
        home.write(LOCK, lock);
        home.run("sync --yes").exits(0).never_says("warning");
        assert_eq!(home.files(".agents/skills/a").len(), files);
    }
}
