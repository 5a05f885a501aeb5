//! `sync`, `outdated` and `update` for skills of a repository.

use serde_json::json;
use skillfetch_testkit::Member::File;
use skillfetch_testkit::{Forge, Reply, skill_md};

use super::{LOCK, MAIN, locked, revise, served, teammate_of};
use crate::{add_all, home, site_with};

#[test]
#[ignore = "needs git"]
fn sync_gives_the_locked_commit_after_the_branch_has_moved() {
    let (home, (_forge, repository, url)) = (home(), served());
    home.run(&format!("{url} --all --yes")).exits(0);
    revise(&repository, "a", "Second of a.");
    let other = teammate_of(&home);
    other.run("sync --yes").exits(0).says("not who wrote them");
    assert_eq!(other.tree(""), home.tree(""));

    home.delete(".agents");
    home.run("sync --yes --offline").exits(0);
    assert_eq!(other.tree(""), home.tree(""));
}

#[test]
#[ignore = "needs git"]
fn a_commit_that_is_refused_or_gone_is_had_from_the_ref_if_the_hashes_hold() {
    for is_old in [true, false] {
        let (home, (forge, repository, url)) = (home(), served());
        home.run(&format!("{url} --all --yes")).exits(0);
        revise(&repository, "a", "Second of a.");
        repository.replace_main("main^{tree}");
        repository.git("gc --quiet --prune=now");
        if is_old {
            forge.speak_version_0();
        }
        let other = teammate_of(&home);
        other
            .run("sync --yes")
            .exits(5)
            .says("no longer serves the locked bytes")
            .says("skillfetch update a");
        assert_eq!(other.files(".agents/skills"), ["b/SKILL.md"]);
        other.run("update a --yes").exits(0);
        assert_eq!(other.read(MAIN), skill_md("a", "Second of a."));
    }
}

#[test]
#[ignore = "needs git"]
fn a_skill_that_follows_a_lost_commit_is_pointed_to_another_ref() {
    let (home, (_forge, repository, url)) = (home(), served());
    let commit = revise(&repository, "a", "Second of a.");
    home.run(&format!("{url}#{commit} --skill a --yes")).exits(0);
    repository.replace_main("main^{tree}");
    repository.git("gc --quiet --prune=now");
    teammate_of(&home).run("sync --yes").says("add it again with another ref");
}

#[test]
#[ignore = "needs git"]
fn a_tag_after_an_at_sign_does_not_list_the_default_branch_in_silence() {
    let (_forge, repository, url) = served();
    repository.git("tag v1 main");
    home().run(&format!("{url}@v1 --list")).exits(1).says("write #v1");
    home().run(&format!("{url}@a --list")).exits(0);
}

#[test]
#[ignore = "needs git"]
fn an_update_follows_the_ref_and_passes_over_commits_that_leave_a_skill_alone() {
    let (home, (forge, repository, url)) = (home(), served());
    let first = repository.git("rev-parse main");
    home.run(&format!("{url}#main --all --yes")).exits(0);
    forge.site().take_requests();
    home.run("outdated").exits(0);
    assert_eq!(forge.site().take_requests().len(), 2, "an unmoved ref needs no fetch");

    let lock = home.read(LOCK);
    repository.write(&[("README.md", "Changed.")]);
    repository.commit(
        "other",
        &[File("skills/a/SKILL.md", skill_md("a", "Elsewhere.").as_bytes())],
        "",
    );
    home.run("outdated").exits(0);
    home.run("update --yes").exits(0).says("up to date");
    assert_eq!(home.read(LOCK), lock);

    let second = revise(&repository, "a", "Second of a.");
    home.run("outdated").exits(1).says(&format!("{} {} outdated", &first[..12], &second[..12]));
    let json = home.run("outdated --json");
    assert_eq!(json.column("skills", "status"), ["outdated", "current"]);
    assert_eq!(json.column("skills", "latest_commit"), [json!(second), json!(second)]);
    home.run("update --yes")
        .exits(0)
        .says(&format!("{} → {second}", &first[..12]))
        .says("+Second of a.");
    assert_eq!([&locked(&home, "a")["commit"], &locked(&home, "b")["commit"]], [&second, &first]);

    let other = teammate_of(&home);
    other.run("sync --yes").exits(0);
    assert_eq!(other.tree(""), home.tree(""));
    home.run("pin a 1").exits(0);
    assert_eq!(locked(&home, "a")["commit"], first);
}

#[test]
#[ignore = "needs git"]
fn a_hundred_skills_take_one_fetch_and_a_rate_limit_is_named() {
    let (home, forge) = (home(), Forge::start());
    let (repository, url) = (forge.repository("many.git"), forge.site().url("/many.git"));
    let publish = |body: &str| {
        let paths: Vec<_> = (0..100).map(|number| format!("skills/s{number}/SKILL.md")).collect();
        let texts = (0..100).map(|number| skill_md(&format!("s{number}"), body));
        repository.write(&paths.iter().map(String::as_str).zip(texts).collect::<Vec<_>>());
    };
    publish("First.");
    home.run(&format!("{url} --all --yes")).exits(0);
    publish("Second.");
    let other = teammate_of(&home);
    for (home, command, code) in
        [(&home, "outdated", 1), (&home, "update --yes", 0), (&other, "sync --yes", 0)]
    {
        forge.site().take_requests();
        home.run(command).exits(code);
        let paths = forge.site().take_paths();
        assert_eq!(paths.iter().filter(|path| path.contains("info/refs")).count(), 1);
        assert!(paths.len() <= 4, "{command}: {paths:?}");
    }
    forge.tamper(|_, _| Reply::status(403).header("x-ratelimit-remaining", "0"));
    home.run("outdated").exits(1).says("rate limit").never_says("withdrawn");
}

#[test]
#[ignore = "needs git"]
fn a_moved_tag_is_reported_whether_or_not_the_skill_has_changed() {
    let (home, (_forge, repository, url)) = (home(), served());
    repository.git("tag -a v1 -m First main");
    home.run(&format!("{url}#v1@a --yes")).exits(0);
    revise(&repository, "b", "Second of b.");
    home.run("outdated").exits(0).never_says("moved");
    repository.git("tag -f v1 main");
    let moved = format!("the tag v1 of {url} has moved");
    home.run("outdated").exits(0).says(&moved);
    assert_eq!(home.run("outdated --json").column("diagnostics", "code"), ["moved-tag"]);

    revise(&repository, "a", "Second of a.");
    repository.git("tag -f v1 main");
    home.run(&format!("{url}#v1@a --dry-run")).exits(0).says(&moved);
    home.run("update --yes").exits(0).says(&moved);
    home.run("outdated").exits(0).never_says("moved");
}

#[test]
#[ignore = "needs git"]
fn only_skills_that_the_locked_commit_lacked_are_mentioned_as_new() {
    let (home, (_forge, repository, url)) = (home(), served());
    home.run(&format!("{url}@a --yes")).exits(0);
    revise(&repository, "b", "Second of b.");
    home.run("outdated").exits(0).never_says("new skills");
    revise(&repository, "c", "New.");
    for command in ["outdated", "update --yes"] {
        let output = home.run(command).exits(0);
        assert!(output.stderr.contains("has new skills: c\n"), "{output}");
    }
    assert!(!home.exists(".agents/skills/c"));
}

#[test]
#[ignore = "needs git"]
fn an_update_looks_where_the_skill_was_and_then_by_its_name() {
    let (home, (_forge, repository, url)) = (home(), served());
    repository.write(&[("tools/skills/a/SKILL.md", skill_md("a", "A tool."))]);
    home.run(&format!("{url} --path tools/skills --yes")).exits(0);
    assert_eq!(locked(&home, "a")["path"], "tools/skills/a");
    repository.write(&[("tools/skills/a/SKILL.md", skill_md("a", "A better tool."))]);
    home.run("update --yes").exits(0);
    assert_eq!(home.read(MAIN), skill_md("a", "A better tool."));

    repository.commit("main", &[], "D skills/a\nR tools/skills/a moved/a");
    home.run("update --yes").exits(0);
    assert_eq!(locked(&home, "a")["path"], "moved/a");
    repository.commit("main", &[], "D moved");
    home.run("update --yes").exits(1).says("withdrawn");
    assert_eq!(home.read(MAIN), skill_md("a", "A better tool."));
}

#[test]
#[ignore = "needs git"]
fn a_locks_word_that_a_commit_has_its_files_is_checked() {
    let (home, (_forge, repository, url)) = (home(), served());
    let first = repository.git("rev-parse main");
    home.run(&format!("{url}@a --yes")).exits(0);
    let second = revise(&repository, "a", "Second of a.");
    home.write(LOCK, home.read(LOCK).replace(&first, &second));
    home.run("outdated").exits(1);
    teammate_of(&home).run("sync --yes").exits(5).says("SKILL.md does not have its locked sha256");
}

#[test]
#[ignore = "needs git"]
fn adding_another_ref_switches_to_it_and_another_repository_is_a_conflict() {
    let (home, (_forge, repository, url), (_other, _, other)) = (home(), served(), served());
    repository.git("tag v1 main");
    home.run(&format!("{url}@a --yes")).exits(0);
    home.run(&format!("{url}#v1@a --yes")).exits(0).says("#v1");
    revise(&repository, "a", "Second of a.");
    home.run("outdated").exits(0);
    home.run(&format!("{other}@a --yes")).exits(1).says("already installed");
    home.run(&format!("rm --from {other} --yes")).exits(1).says("no skill here");
    home.run(&format!("rm --from {url} --yes")).exits(0);
    assert!(!home.exists(MAIN));
}

#[test]
fn a_lock_is_version_1_whenever_it_has_only_sites() {
    let (home, site) = (home(), site_with(&["b"]));
    add_all(&home, &site);
    let lock = home.read(LOCK);
    assert!(lock.contains("\nversion = 1\n"));
    super::write_skills(&home, &["mine/a"]);
    home.run("./mine --yes").exits(0);
    assert!(home.read(LOCK).contains("\nversion = 2\n"));
    home.run("remove a --yes").exits(0);
    assert_eq!(home.read(LOCK), lock);
}
