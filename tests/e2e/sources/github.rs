//! The shorthand for GitHub, and a site's links there. A proxy on loopback plays every host.

use skillfetch_testkit::{Forge, Home, Reply, Repository, sha256, skill_md};

use super::{LOCK, MAIN, locked, revise, teammate_of, with_skills, write_skills};
use crate::home;

const RAW: &str = "https://raw.githubusercontent.com";
const RAW_PATH: &str = "/acme/skills/main/skills/a/SKILL.md";
const PAGE: &str = "https://github.com/acme/skills/blob/main/skills/a/SKILL.md";

/// GitHub has `acme/skills`, `wiki` is a host and `acme` is none, and `docs.example` links `a`.
fn web() -> (Home, Forge, Repository) {
    let mut home = home();
    let hosts = ["github.com", "raw.githubusercontent.com", "docs.example", "git.example", "wiki"];
    let forge = Forge::posing_as(&hosts, &mut home);
    let repository = with_skills(forge.repository("acme/skills.git"));
    let site = forge.site().reply("acme:443", Reply::status(502));
    site.llms_txt(&format!("- [a]({PAGE}): Use for a."))
        .file(RAW_PATH, skill_md("a", "First of a."));
    (home, forge, repository)
}

#[test]
#[ignore = "needs git"]
fn every_spelling_of_a_repository_on_github_gives_one_lock() {
    let mut locks = Vec::new();
    for source in [
        "acme/skills@a",
        "acme/skills/skills/a",
        "github:acme/skills -s a",
        "github.com/acme/skills@a",
        "https://github.com/acme/skills.git -s a",
        "https://github.com/acme/skills/tree/HEAD/skills/a",
        "https://github.com/acme/skills/blob/HEAD/skills/a/SKILL.md",
    ] {
        let (home, _forge, _) = web();
        home.run(&format!("{source} --yes")).exits(0);
        locks.push(home.read(LOCK));
        home.run("rm --from acme/skills --yes").exits(0);
    }
    locks.dedup();
    assert_eq!(locks.len(), 1, "{locks:#?}");
    assert!(locks[0].contains("git = \"https://github.com/acme/skills.git\""));
}

#[test]
#[ignore = "needs git"]
fn a_first_segment_that_is_a_host_stays_a_site() {
    let (mut home, forge, _) = web();
    let first_line = |home: &Home, source: &str| {
        home.run(&format!("{source} --list")).stderr.lines().next().unwrap().to_owned()
    };
    assert_eq!(
        first_line(&home, "acme/skills"),
        "Reading the repository https://github.com/acme/skills.git"
    );
    forge
        .site()
        .file("/docs/llms.txt", "## Skills\n- [w](/w/SKILL.md): A.")
        .file("/w/SKILL.md", skill_md("w", "W."));
    home.run("wiki/docs --yes").exits(0).says("Reading the site https://wiki/docs");

    // A host that a lock knows is not taken for an owner on a day when it is down.
    forge.site().reply("wiki:443", Reply::status(502));
    assert_eq!(first_line(&home, "wiki/docs"), "Reading the site https://wiki/docs");
    write_skills(&home, &["acme/mine"]);
    home.run("acme/mine --list").exits(1).says("write ./acme/mine");
    home.set("GH_HOST", "git.example");
    assert_eq!(
        first_line(&home, "acme/skills"),
        "Reading the repository https://git.example/acme/skills.git"
    );
}

#[test]
#[ignore = "needs git"]
fn a_listings_link_brings_the_whole_folder_through_its_life() {
    for grant in [RAW, "github.com"] {
        let (home, forge, repository) = web();
        home.run("docs.example --yes").exits(4).says("--allow-origin");
        assert!(forge.site().take_paths().iter().all(|path| !path.contains("github")));
        let output =
            home.run(&format!("docs.example --yes --json --allow-origin {grant}")).exits(0);
        assert_eq!(output.column("skills", "url"), [format!("{RAW}{RAW_PATH}").as_str()]);
        assert_eq!(home.files(".agents/skills/a"), ["SKILL.md", "notes/more.md"]);
        assert_eq!(locked(&home, "a")["ref"], "main");

        revise(&repository, "a", "Second of a.");
        let mut other = teammate_of(&home);
        forge.proxy_for(&mut other);
        other.run("sync --yes").exits(4).says("--allow-origin https://github.com");
        other.run(&format!("sync --yes --allow-origin {grant}")).exits(0);
        assert_eq!(other.tree(""), home.tree(""));
        home.run("update --yes").exits(0);
        assert_eq!(home.read(MAIN), skill_md("a", "Second of a."));

        // Git's failure must not look like the deletion of every other file.
        forge.tamper(|_, _| Reply::status(500));
        home.run("update --yes").exits(1);
        assert!(home.exists(".agents/skills/a/notes/more.md"));
    }
}

#[test]
#[ignore = "needs git"]
fn a_skill_that_came_without_its_folder_is_offered_the_rest_at_the_next_update() {
    let (home, _forge, _) = web();
    let config = home.read("~/.config/skillfetch/config.toml");
    home.configure(&format!("{config}deny-origins = ['github.com']"));
    home.run(&format!("docs.example --yes --allow-origin {RAW}"))
        .exits(0)
        .says("files may be missing");
    assert_eq!(home.files(".agents/skills/a"), ["SKILL.md"]);
    assert!(home.read(LOCK).contains("\nversion = 1\n"));

    home.configure(&config);
    home.run("outdated").exits(1);
    home.run("update --yes").exits(0).says("+More of a.");
    assert_eq!(home.files(".agents/skills/a"), ["SKILL.md", "notes/more.md"]);
}

#[test]
#[ignore = "needs git"]
fn a_link_with_a_hash_or_without_linked_files_is_only_that_file() {
    let hash = sha256(skill_md("a", "First of a."));
    for (comment, flag) in [
        (format!("<!-- skill: {{\"sha256\": \"{hash}\"}} -->"), ""),
        (String::new(), "--no-linked-files"),
    ] {
        let (home, forge, _) = web();
        forge.site().llms_txt(&format!("- [a]({PAGE}): Use for a. {comment}"));
        home.run(&format!("docs.example --yes {flag} --allow-origin {RAW}")).exits(0);
        assert_eq!(home.files(".agents/skills/a"), ["SKILL.md"]);
        assert!(forge.site().take_paths().iter().all(|path| !path.contains(".git/")));
    }
}

#[test]
#[ignore = "needs git"]
fn a_url_that_sync_never_asked_earns_no_grant() {
    let ((home, forge, _), foreign) = (web(), "https://git.example/a/SKILL.md");
    home.run("docs.example --yes --allow-origin github.com").exits(0);
    let mut other = teammate_of(&home);
    forge.proxy_for(&mut other);
    let lock = home.read(LOCK).replace(&format!("{RAW}{RAW_PATH}"), foreign);
    other.write(LOCK, &lock);
    other.run("sync --yes --allow-origin github.com").exits(0);

    let text = skill_md("a", "From elsewhere.");
    forge.site().file("/a/SKILL.md", &text);
    let is_of_git = |line: &&str| {
        ["git ", "ref ", "commit ", "path ", "\"notes/"].iter().any(|key| line.starts_with(key))
    };
    let plain = lock.lines().filter(|line| !is_of_git(line)).collect::<Vec<_>>().join("\n");
    other.write(LOCK, plain.replace(&sha256(skill_md("a", "First of a.")), &sha256(&text)));
    other.run("sync --yes").exits(4).says("--allow-origin https://git.example");
}
