//! Whole skills: the files that a SKILL.md links, and the skills that it includes.

mod missing;

use skillfetch_testkit::{Reply, Site, skill_md};

use crate::home;

fn linking_site(other: &Site) -> (Site, String) {
    let site = Site::start();
    let text = skill_md(
        "a",
        &format!(
            "See [one](references/one.md#top), [page](references/page.md), [moved](moved.md), [up](../b/notes.md), \
             [far]({}) and [nested](sub/SKILL.md).\nRun `python scripts/example.py`.",
            other.url("/skills/a/far.md")
        ),
    );
    site.file("/skills/a/SKILL.md", &text)
        .file("/skills/a/references/one.md", "On to [two](two.md), and [back](../SKILL.md).")
        .file("/skills/a/references/two.md", "Back to [one](one.md).")
        .file("/skills/a/references/page.md", "<!DOCTYPE html><p>Not found")
        .reply("/skills/a/moved.md", Reply::redirect(302, &other.url("/moved.md")));
    (site, text)
}

const WHOLE: [&str; 3] = ["SKILL.md", "references/one.md", "references/two.md"];

#[test]
fn without_a_hash_the_files_in_its_own_folder_come_along() {
    let (home, other) = (home(), Site::start());
    let (site, _) = linking_site(&other);
    site.llms_txt("- [a](/skills/a/SKILL.md): A.");
    (home.run(&format!("{} --yes", site.origin())).exits(0))
        .says("scripts/example.py is referred to but not installed")
        .says("page.md: the server sent an HTML page")
        .says("sub/SKILL.md is linked but may be another skill");
    assert_eq!(home.files(".agents/skills/a"), WHOLE);
    assert!(
        site.take_skill_paths()
            .iter()
            .all(|path| path.starts_with("/skills/a/") && !path.contains("/sub/"))
    );
    assert_eq!(other.take_paths(), [""; 0]);

    home.run(&format!("{} --yes -g --no-linked-files", site.origin()))
        .exits(0)
        .says("references/one.md");
    assert_eq!(site.take_skill_paths(), ["/skills/a/SKILL.md"]);
}

#[test]
fn with_a_hash_they_are_named_and_come_only_on_request() {
    let (home, other) = (home(), Site::start());
    let (site, text) = linking_site(&other);
    site.publish(&[("a", text)]);
    let add = format!("{} --yes", site.origin());
    home.run(&add).exits(0).says("references/one.md").says("--linked-files");
    assert_eq!(site.take_skill_paths(), ["/skills/a/SKILL.md"]);
    home.run(&format!("{add} --linked-files --require digest")).exits(5).says("does not cover");
    home.run(&format!("{add} --linked-files")).exits(0).says("references/two.md 22 B not covered");
    assert_eq!(home.files(".agents/skills/a"), WHOLE);
}

#[test]
fn linked_files_stay_within_the_limits() {
    let (home, other) = (home(), Site::start());
    let (site, _) = linking_site(&other);
    home.configure("[limits]\nfiles = 2");
    home.run(&format!("{} --yes", site.url("/skills/a/SKILL.md"))).exits(1).says("limit `files`");
    assert_eq!(home.files(""), [""; 0]);
}

fn related(name: &str, fields: &str) -> (String, String) {
    (name.to_owned(), format!("---\nname: {name}\ndescription: D.\n{fields}\n---\nBody.\n"))
}

#[test]
fn included_skills_join_the_plan_and_others_are_only_suggested() {
    let (home, site) = (home(), Site::start());
    site.publish(&[
        related("a", "includes: [b]\nprerequisites: [d]\ncomplements: [absent]"),
        related("b", "includes: [a, c]"),
        related("c", ""),
        related("d", ""),
    ]);
    (home.run(&format!("{} -s a --as mine --yes", site.origin())).exits(0))
        .says("`b` includes it")
        .says("add that with --skill d")
        .says("`absent`, which the site does not list");
    assert_eq!(home.files(".agents/skills"), ["b/SKILL.md", "c/SKILL.md", "mine/SKILL.md"]);
    assert_eq!(site.take_skill_paths().len(), 3);
}

#[test]
fn a_skill_fails_with_what_it_includes() {
    let (home, site) = (home(), Site::start());
    site.publish(&[
        related("lacking", "includes: [absent]"),
        related("top", "includes: [middle, extra]"),
        related("middle", "includes: [forged]"),
        related("extra", ""),
        related("forged", ""),
        related("alone", ""),
    ]);
    site.file("/skills/forged/SKILL.md", skill_md("forged", "Changed."));
    let output = home
        .run(&format!("{} -s lacking top alone --yes --json", site.origin()))
        .exits(5)
        .says("includes `absent`");
    assert_eq!(output.column("failures", "name"), ["lacking", "forged", "middle", "top"]);
    assert_eq!(home.files(".agents/skills"), ["alone/SKILL.md"]);
}

#[test]
fn a_conflict_on_disk_takes_the_whole_family_out_of_the_plan() {
    let site = Site::start();
    site.publish(&[related("a", "includes: [b]"), related("b", ""), related("alone", "")]);
    for (mine, flags, failures) in
        [("a", "", &["a"][..]), ("b", "", &["b", "a"]), ("b", "--force", &["b", "a"])]
    {
        let (home, file) = (home(), format!("{mine}/SKILL.md"));
        home.write(&format!(".agents/skills/{file}"), "Mine.");
        let output =
            home.run(&format!("{} -s a alone --yes --json {flags}", site.origin())).exits(1);
        assert_eq!(output.column("failures", "name"), failures);
        let mut expected = [file.as_str(), "alone/SKILL.md"];
        expected.sort_unstable();
        assert_eq!(home.files(".agents/skills"), expected);
        assert_eq!(home.read(&format!(".agents/skills/{file}")), "Mine.");
        assert_eq!(
            home.files_holding("name: a\n").len() + home.files_holding("name: b\n").len(),
            0
        );
    }
}

#[test]
fn an_installed_skill_is_neither_disabled_nor_replaced_for_one_that_includes_it() {
    let (home, site) = (home(), Site::start());
    site.publish(&[related("a", "includes: [b, c]"), related("b", ""), related("c", "")]);
    home.run(&format!("{} -s b --yes", site.origin())).exits(0);
    home.run(&format!("{} -s a --yes --disabled", site.origin())).exits(0);
    assert_eq!(home.files(".agents/skills"), ["b/SKILL.md"]);

    home.run("remove a c --yes").exits(0);
    home.write(".agents/skills/b/SKILL.md", "Mine.");
    home.run(&format!("{} -s a --yes --force", site.origin())).exits(1).says("--skill b");
    assert_eq!(home.files(".agents/skills"), ["a/SKILL.md", "b/SKILL.md", "c/SKILL.md"]);
    assert_eq!(home.read(".agents/skills/b/SKILL.md"), "Mine.");
}

/// `a` with a hash and a linked file, and `top`, which includes it.
fn site_with_notes() -> Site {
    let site = Site::start();
    site.publish(&[
        ("a".to_owned(), skill_md("a", "See [notes](notes.md).")),
        related("top", "includes: [a]"),
    ]);
    site.reply("/skills/a/notes.md", Reply::ok("Notes.").cached("no-store"));
    site
}

#[test]
fn a_later_add_keeps_to_the_choice_on_linked_files() {
    let (home, site) = (home(), site_with_notes());
    for flags in ["-s a --linked-files", "-s a -a claude-code", "-s top --no-linked-files"] {
        home.run(&format!("{} --yes {flags}", site.origin())).exits(0);
        assert_eq!(home.files(".agents/skills/a"), ["SKILL.md", "notes.md"], "{flags}");
    }
    home.run("update --yes").exits(0).says("up to date");
}

#[test]
fn an_update_keeps_a_choice_on_linked_files_that_changes_nothing_yet() {
    let (home, site) = (home(), Site::start());
    site.llms_txt("- [a](/a/SKILL.md): A.").file("/a/SKILL.md", skill_md("a", "Alone."));
    home.run(&format!("{} --yes", site.origin())).exits(0);
    home.run("update --yes --no-linked-files").exits(0);
    site.file("/a/SKILL.md", skill_md("a", "See [notes](notes.md).")).file("/a/notes.md", "Notes.");
    home.run("update --yes").exits(0).says("Updated 1 skill");
    assert_eq!(home.files(".agents/skills/a"), ["SKILL.md"]);
}

#[test]
fn an_installed_file_goes_only_when_the_site_says_that_it_is_gone() {
    let (home, site) = (home(), site_with_notes());
    home.run(&format!("{} --yes -s a --linked-files", site.origin())).exits(0);
    home.run("update --yes --offline").exits(1).says("notes.md");
    site.reply("/skills/a/notes.md", Reply::status(403));
    home.run("update --yes").exits(1).says("403");
    assert!(home.exists(".agents/skills/a/notes.md"));
    site.reply("/skills/a/notes.md", Reply::status(404));
    home.run("update --yes").exits(0);
    assert_eq!(home.files(".agents/skills/a"), ["SKILL.md"]);
}

#[test]
fn each_name_of_a_skill_has_its_own_choice_on_linked_files() {
    let (home, site) = (home(), Site::start());
    site.publish(&[("listed", skill_md("own", "See [notes](notes.md)."))])
        .file("/skills/listed/notes.md", "Notes.");
    for flags in ["--linked-files", "--as lean", "", "--as full --linked-files", "--as lean"] {
        home.run(&format!("{} --yes {flags}", site.origin())).exits(0);
    }
    let counts =
        ["own", "lean", "full"].map(|name| home.files(&format!(".agents/skills/{name}")).len());
    assert_eq!(counts, [2, 1, 2]);
}
