//! Installing from a repository over HTTP. Unless a test says otherwise, the binary finds no git.

use serde_json::json;
use skillfetch_testkit::Member::{File, Script, Symlink};
use skillfetch_testkit::{Forge, Reply, sha256, skill_md};

use super::{LFS_POINTER, LOCK, MAIN, locked, revise, served, with_skills};
use crate::home;

#[test]
#[ignore = "needs git"]
fn every_kind_of_server_gives_the_same_files_and_lock() {
    for (filters, is_old) in [(true, false), (false, false), (true, true), (false, true)] {
        let (home, (forge, repository, url)) = (home(), served());
        let commit = repository.commit("main", &[Script("skills/a/run.sh", b"echo a")], "");
        repository.git(&format!("config uploadpack.allowFilter {filters}"));
        if is_old {
            forge.speak_version_0();
        }
        let output = home.run(&format!("add {url} --skill a --yes")).exits(0);
        output
            .says(&commit)
            .says("a commit fixes the files, but not who wrote them")
            .says("executable");
        assert_eq!(home.files(".agents/skills"), ["a/SKILL.md", "a/notes/more.md", "a/run.sh"]);
        let record = locked(&home, "a");
        assert_eq!(
            ["git", "ref", "commit", "path", "executable"].map(|key| record[key].clone()),
            [json!(url), json!("HEAD"), json!(commit), json!("skills/a"), json!(["run.sh"])]
        );
        assert_eq!(record["files"]["run.sh"], sha256("echo a"));
        home.run("verify").exits(0);
    }
}

#[test]
#[ignore = "needs git"]
fn no_byte_reaches_the_disk_before_the_yes() {
    let (home, (_forge, _, url)) = (home(), served());
    home.run(&format!("{url} --list"))
        .exits(0)
        .says("a in skills/a Use for a.")
        .says("the default branch");
    home.run(&format!("{url} -s a")).exits(4).says("--yes");
    home.run(&format!("{url} -s a --dry-run")).exits(0);
    home.terminal(&format!("{url} -s a")).expect("Install a?").press("n\r").exits(4);
    assert_eq!(home.files("/"), ["home/", "tmp/"]);
}

#[test]
#[ignore = "needs git"]
fn a_small_skill_costs_little_beside_large_files() {
    let (home, (forge, repository, url)) = (home(), served());
    let noise: String = (0..60_000).map(|number: u32| sha256(number.to_le_bytes())).collect();
    repository.write(&[("assets/film.bin", &noise), ("skills/b/film.bin", &noise)]);
    home.configure("[limits]\ndownload-bytes = 1000000");
    home.run(&format!("{url} -s a --yes")).exits(0);
    let requests = forge.site().take_requests();
    assert!(requests.iter().map(|request| request.sent).sum::<usize>() < 5000);
    let other = repository.git("rev-parse main:skills/b/SKILL.md");
    assert!(requests.iter().all(|one| !String::from_utf8_lossy(&one.body).contains(&other)));

    // The skill that is too large fails alone.
    home.run("rm a --yes").exits(0);
    home.run(&format!("{url} --all --yes")).exits(1).says("skipped `b`").says("download-bytes");
    assert!(home.exists(MAIN));
    repository.git("config uploadpack.allowFilter false");
    home.run(&format!("{url} -s a --yes")).exits(1).says("this server cannot filter");
}

#[test]
#[ignore = "needs git"]
fn progress_is_shown_while_a_pack_arrives() {
    let (home, (forge, _, url)) = (home(), served());
    forge.tamper(|request, reply| {
        let is_fetch = String::from_utf8_lossy(&request.body).contains("command=fetch");
        if is_fetch { reply.endless(std::time::Duration::from_millis(50)) } else { reply }
    });
    home.terminal(&format!("{url} --list")).expect("Received ").press("\x03");
}

#[test]
#[ignore = "needs git"]
fn a_page_names_the_longest_ref_that_the_remote_lists() {
    let (forge, repository, _) = served();
    let text = skill_md("c", "On the branch.");
    repository.commit("fix/T-1", &[File("libs/skills/c/SKILL.md", text.as_bytes())], "");
    repository.git("tag fix main");
    for rest in
        ["fix/T-1/libs/skills?ref_type=heads", "fix%2FT-1/libs/skills", "refs/heads/fix/T-1/libs"]
    {
        let home = home();
        home.run(&format!("{} --yes", forge.site().url(&format!("/team/skills/-/tree/{rest}"))))
            .exits(0);
        let record = locked(&home, "c");
        assert!(record["ref"].as_str().unwrap().ends_with("fix/T-1"), "{record}");
        assert_eq!(record["path"], "libs/skills/c");
        assert!(!home.read(LOCK).contains("ref_type"));
    }
}

#[test]
#[ignore = "needs git"]
fn a_ref_and_a_path_can_be_given_in_every_form() {
    let forge = Forge::start();
    let repository = with_skills(forge.repository("org/project/_git/repo"));
    let first = repository.git("rev-parse main");
    repository.git("tag -a v1 -m First main");
    revise(&repository, "a", "Second of a.");
    let url = forge.site().url("/org/project/_git/repo");
    let on_disk = repository.path().display();
    for (source, body) in [
        (format!("'{url}?path=/skills/a&version=GBmain'"), "Second"),
        (format!("'{url}?path=/skills/a&version=GTv1'"), "First"),
        (format!("git+{url}#v1@a"), "First"),
        (format!("{url}#{first} -s a"), "First"),
        (format!("{url} --ref v1 --path skills/a"), "First"),
        (format!("file://{on_disk}#v1@a"), "First"),
        (format!("{on_disk} --ref main --path skills/a/SKILL.md"), "Second"),
    ] {
        let home = home().with_programs();
        home.run(&format!("add {source} --yes")).exits(0);
        assert_eq!(home.read(MAIN), skill_md("a", &format!("{body} of a.")), "{source}");
        assert!(!home.exists(".agents/skills/b"));
    }
    home()
        .run(&format!("{url}#{first}@a --yes"))
        .exits(0)
        .says("a forge may serve a fork's commit");
    repository.git("branch v1 main");
    home().run(&format!("{url}#v1@a --yes")).exits(0).says("both a tag and a branch").says(&first);
}

#[cfg(unix)]
#[test]
#[ignore = "needs git"]
fn blobs_are_installed_as_stored_whatever_git_is_configured_to_do() {
    let (forge, repository, url) = served();
    let hook = b"#!/bin/sh\ntouch \"$HOME/ran\"\n";
    let members = [
        File(".gitattributes", b"*.bin filter=lfs\n*.md text eol=crlf\nnotes export-ignore\n"),
        File("model.bin", LFS_POINTER.as_bytes()),
        Script(".githooks/post-checkout", hook),
    ];
    repository.commit("main", &members, "");
    forge.require_login("ann", "secret");
    for source in [url, format!("file://{}", repository.path().display())] {
        let home = home().with_programs();
        home.write(
            "~/.gitconfig",
            concat!(
                "[core]\nhooksPath = .githooks\nautocrlf = true\n",
                "[filter \"lfs\"]\nrequired = true\nsmudge = missing-lfs\n",
                "[credential]\nhelper = \"!echo username=ann; echo password=secret; :\"\n"
            ),
        );
        home.run(&format!("{source} -s a --yes")).exits(0).never_says("LFS");
        assert_eq!(home.read(MAIN), skill_md("a", "First of a."));
        assert_eq!(locked(&home, "a")["files"]["notes/more.md"], sha256("More of a."));
        assert!(!home.exists("~/ran"));
    }
}

#[test]
#[ignore = "needs git"]
fn lfs_pointers_and_submodules_are_named_and_left_out() {
    let (home, (forge, repository, url)) = (home(), served());
    let modules = "[submodule \"c\"]\npath = skills/c\nurl = https://hunter2@other.example/c.git\n";
    let members = [
        File("skills/a/data.csv", LFS_POINTER.as_bytes()),
        File(".gitmodules", modules.as_bytes()),
    ];
    repository.commit("main", &members, &format!("M 160000 {} skills/c", "1".repeat(40)));
    let output = home.run(&format!("{url} --all --yes")).exits(0).never_says("hunter2");
    output
        .says("`data.csv` is left out: it is stored with Git LFS")
        .says("`skills/c` is a submodule, from https://other.example/c.git");
    assert!(!home.exists(".agents/skills/a/data.csv"));
    for pick in ["-s c", "--path skills/c"] {
        home.run(&format!("{url} {pick} --yes")).exits(1).says("add it as a source of its own");
    }
    assert!(forge.site().take_paths().iter().all(|path| path.starts_with("/team/skills.git/")));
}

#[test]
#[ignore = "needs git"]
fn a_link_inside_the_commit_is_copied_and_lists_no_skill_twice() {
    let (home, (_forge, repository, url)) = (home(), served());
    home.write("/secret", "Of this machine.");
    let secret = home.path("/secret").display().to_string();
    let members = [
        File("skills/shared/x.md", b"Shared."),
        Symlink("skills/a/x.md", "../shared/x.md"),
        Symlink("skills/a/all", "../shared"),
        Symlink("skills/a/key", &secret),
        Symlink("skills/a/loop", ".."),
        Symlink(".claude/skills/a", "../../skills/a"),
    ];
    repository.commit("main", &members, "");
    assert_eq!(home.run(&format!("{url} --list --json")).column("skills", "name"), ["a", "b"]);
    home.run(&format!("{url} -s a --yes"))
        .exits(0)
        .says("`key` is left out")
        .says("`loop` is left out");
    let files = home.tree(".agents/skills/a");
    assert_eq!(
        (&files["x.md"][..], &files["all/x.md"][..], files.len()),
        (&b"Shared."[..], &b"Shared."[..], 4)
    );

    repository.write(&[("skills/shared/x.md", "Changed.")]);
    home.run("update --yes").exits(0);
    assert_eq!(home.read(".agents/skills/a/x.md"), "Changed.");
}

#[test]
#[ignore = "needs git"]
fn a_skill_at_the_root_is_the_whole_tree_and_shows_its_size() {
    let (home, (_forge, repository, url)) = (home(), served());
    repository
        .write(&[("SKILL.md", skill_md("whole", "All.")), ("src/main.c", "x".repeat(300_000))]);
    home.run(&format!("{url} --dry-run")).exits(0).says("the skill is all 6 files, 293");
    home.run(&format!("{url} --yes")).exits(0);
    assert!(
        home.exists(".agents/skills/whole/src/main.c") && !home.exists(".agents/skills/whole/.git")
    );
    home.run(&format!("{url} --path skills/a --yes")).exits(0);
    let deep = home.run(&format!("{url} --full-depth --list --json"));
    assert_eq!(deep.column("skills", "name").len(), 3);
}

#[test]
#[ignore = "needs git"]
fn the_rules_for_requests_hold_for_a_repository() {
    let (home, (forge, _, url), (other, ..)) = (home(), served(), served());
    home.run(&format!("{url} -s a --yes --offline")).exits(1).says("never in the cache");
    home.run("http://git.example/skills.git --list").exits(5).says("--allow-http");
    home.configure(&format!("deny-origins = ['{}']", forge.site().origin()));
    home.run(&format!("{url} --list")).exits(5).says("deny-origins");
    assert_eq!(forge.site().take_paths().len(), 0);
    home.configure("require = 'digest'");
    home.run(&format!("{url} -s a --yes")).exits(5).says("a digest is required");
    home.configure("");

    let refs = "/info/refs?service=git-upload-pack";
    let target = other.site().url(&format!("/team/skills.git{refs}"));
    forge.site().reply(&format!("/old.git{refs}"), Reply::redirect(301, &target));
    let add = format!("{} -s a --yes", forge.site().url("/old.git"));
    home.run(&add).exits(4).says("--allow-origin");
    assert_eq!(other.site().take_paths().len(), 0);
    home.run(&format!("{add} --allow-origin {}", other.site().origin())).exits(0);
}
