//! Numbered versions, `pin`, `unpin` and cleaning.

use skillfetch_testkit::{Home, Site};

use super::{
    CLAUDE, DATA, LOCK, SHARED, installed, publish_first, publish_second, run_without_effect,
    states, version_kinds,
};
use crate::add_all;

/// The second edition is active, and the first is version 1.
fn updated() -> (Home, Site) {
    let (home, site) = installed();
    publish_second(&site);
    home.run("update --yes").exits(0);
    site.take_requests();
    (home, site)
}

fn numbers(home: &Home) -> Vec<serde_json::Value> {
    home.run("history tides --json").exits(0).column("versions", "number")
}

#[test]
fn pin_rolls_back_without_a_new_version_and_holds_until_unpin() {
    let (home, site) = updated();
    home.run("pin tides 1").exits(0);
    for folder in [SHARED, CLAUDE] {
        assert_eq!(home.files(folder), ["SKILL.md", "ports.md"]);
    }
    home.run("verify").exits(0);
    assert_eq!(home.run("history tides --json").column("versions", "active"), [true, false]);
    home.run("history tides").says("active, pinned");

    run_without_effect(&home, "update --yes --force").exits(0).says("`tides` is pinned");
    assert!(site.take_paths().is_empty());

    home.run("unpin tides").exits(0);
    home.run("update --yes").exits(0);
    assert_eq!(home.run("history tides --json").column("versions", "active"), [false, true]);
}

#[test]
fn old_versions_are_stored_outside_the_project_and_the_agents_folders() {
    let (home, _site) = updated();
    let holders = home.files_holding("First edition.");
    assert!(matches!(&holders[..], [path] if path.contains("/skillfetch/objects/")), "{holders:?}");
}

#[test]
fn pin_replaces_an_edit_only_with_force() {
    let (home, _site) = updated();
    home.write(&format!("{SHARED}/moon.md"), "New\n");
    run_without_effect(&home, "pin tides 1").exits(1).says("--force");
    run_without_effect(&home, "pin tides 7").exits(1).says("no version 7");

    home.run("pin tides 1 --force").exits(0).says("saved as version 3");
    home.run("pin tides 3").exits(0);
    assert_eq!(home.read(&format!("{SHARED}/moon.md")), "New\n");
    assert_eq!(version_kinds(&home), ["installed", "installed", "edited"]);
}

#[test]
fn pin_moves_between_versions_that_differ_only_in_added_files() {
    let (home, _site) = installed();
    home.write(&format!("{SHARED}/notes.md"), "mine");
    home.run("remove tides --yes").exits(0);
    home.run("pin tides 2").exits(0);
    home.run("pin tides 1").exits(0);
    assert_eq!(home.run("history tides --json").column("versions", "active"), [true, false]);
}

#[test]
fn a_damaged_version_is_not_installed() {
    let (home, _site) = updated();
    home.write(&format!("/{}", home.files_holding("First edition.")[0]), "bit rot");
    run_without_effect(&home, "pin tides 1").exits(1).says("damaged");
}

#[test]
fn clean_forgets_unused_versions_and_never_reuses_their_numbers() {
    let (home, site) = updated();
    run_without_effect(&home, "history --clean").exits(4).says("version 1");
    home.run("history --clean --yes").exits(0).says("freeing");
    assert_eq!(numbers(&home), [2]);
    assert!(home.files_holding("First edition.").is_empty());
    run_without_effect(&home, "history --clean --yes").exits(0);

    publish_first(&site);
    home.run("update --yes").exits(0);
    assert_eq!(numbers(&home), [2, 3]);
}

#[test]
fn clean_spares_saved_edits_unless_forced() {
    let (home, _site) = installed();
    home.write(&format!("{SHARED}/ports.md"), "only copy");
    home.run("sync --yes --force").exits(0);

    run_without_effect(&home, "history --clean --yes").exits(0).says("--force");
    home.run("history tides --clean --yes --force").exits(0);
    assert!(home.files_holding("only copy").is_empty());
}

#[test]
fn clean_keeps_what_a_disabled_skill_or_another_project_needs() {
    let (mut home, site) = installed();
    home.write("/second/skillfetch.lock", home.read(LOCK));
    home.enter("/second").run("sync --yes").exits(0);
    home.enter("").write(&format!("{SHARED}/notes.md"), "mine");
    home.run("disable tides").exits(0);
    publish_second(&site);
    home.run("update --yes").exits(0);

    home.run("history --clean --yes --force").exits(0);
    home.run("enable tides").exits(0);
    assert_eq!(home.files(SHARED), ["SKILL.md", "moon.md", "notes.md"]);
    home.delete("/second/.agents");
    home.delete("/second/.claude");
    home.enter("/second").run("sync --yes --offline").exits(0);
    assert_eq!(states(&home), ["ok"]);
}

#[test]
fn clean_forgets_a_deleted_project() {
    let (mut home, site) = super::published();
    add_all(home.enter("/gone"), &site);
    home.enter("").delete("/gone");

    home.run("history --clean --yes").exits(0).says("1 deleted project").never_says("0 skills");
    assert!(home.files(&format!("{DATA}/history")).is_empty());
    assert!(home.files(&format!("{DATA}/objects")).is_empty());
}

#[test]
fn clean_keeps_the_users_history_after_the_home_has_moved() {
    let (home, site) = super::published();
    home.run(&format!("{} --all --yes -g", site.origin())).exits(0);
    super::replace_in(&home, &format!("{DATA}/history/user.json"), "home\"", "former-home\"");

    for command in ["history --clean --yes", "history --clean --yes -g"] {
        run_without_effect(&home, command).exits(0);
    }
}

#[test]
fn a_large_skills_versions_list_only_what_changed_and_each_comes_back_whole() {
    let home = crate::home();
    home.write("/big/SKILL.md", skillfetch_testkit::skill_md("big", "Body."));
    (0..100).for_each(|page| home.write(&format!("/big/{page}.md"), "First."));
    home.run("add ../big --yes").exits(0);
    let mut editions = vec![home.tree("/big")];
    // The first and the last path, one in between, and one that comes back.
    for (gone, written) in
        [("0.md", "z.md"), ("z.md", "50.md"), ("7.md", "0.md"), ("99.md", "!.md")]
    {
        home.delete(&format!("/big/{gone}"));
        home.write(&format!("/big/{written}"), "Later.");
        home.run("update --yes").exits(0);
        editions.push(home.tree("/big"));
    }
    let history = home.tree(&format!("{DATA}/history")).into_values().next().unwrap();
    assert_eq!(String::from_utf8(history).unwrap().matches("\"33.md\"").count(), 1);
    for (number, files) in (1..).zip(&editions).chain([(3, &editions[2])]) {
        home.run(&format!("pin big {number}")).exits(0);
        assert_eq!(home.tree(".agents/skills/big"), *files);
    }
    // The version that the others were written against goes.
    home.run("history big --clean --yes").exits(0);
    home.delete(".agents");
    home.run("sync --offline --yes").exits(0);
    assert_eq!(home.tree(".agents/skills/big"), editions[2]);
    assert_eq!(home.run("history big --json").column("versions", "number"), [3]);
}
