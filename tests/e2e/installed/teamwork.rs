//! A lock that moves on through version control.

use skillfetch_testkit::{Home, Site};

use super::{
    CLAUDE, LOCK, SHARED, clone_of, copy, installed, publish_second, pull, replace_in,
    run_without_effect, states, version_kinds,
};
use crate::home;

/// A teammate's machine and ours, both with the first edition.
fn team() -> (Home, Home, Site) {
    let (teammate, site) = installed();
    let ours = clone_of(&teammate);
    ours.run("sync --yes").exits(0);
    (teammate, ours, site)
}

#[test]
fn a_teammates_update_is_not_taken_for_our_edit() {
    let (teammate, ours, site) = team();
    ours.write(&format!("{SHARED}/notes.md"), "mine");
    publish_second(&site);
    teammate.run("update --yes").exits(0);
    pull(&ours, &teammate);
    assert_eq!(states(&ours), ["unsynced"]);

    ours.run("sync --yes").exits(0);
    assert_eq!(ours.tree(CLAUDE), teammate.tree(CLAUDE));
    assert_eq!(ours.files(SHARED), ["SKILL.md", "moon.md", "notes.md"]);
    assert_eq!(version_kinds(&ours), ["installed", "installed"]);
}

#[test]
fn our_edit_is_told_apart_from_a_teammates_update() {
    let (teammate, ours, site) = team();
    replace_in(&ours, &format!("{SHARED}/SKILL.md"), "First", "Our");
    publish_second(&site);
    teammate.run("update --yes").exits(0);
    pull(&ours, &teammate);

    run_without_effect(&ours, "sync --yes").exits(1).says("SKILL.md was").never_says("moon.md");
    ours.run("sync --yes --force").exits(0).says("saved as version 2");
    ours.run("verify").exits(0);
    ours.run("pin tides 2").exits(0);
    assert!(ours.read(&format!("{SHARED}/SKILL.md")).contains("Our edition."));
}

#[test]
fn a_teammates_disable_and_enable_keep_our_files() {
    let (teammate, ours, _site) = team();
    ours.write(&format!("{SHARED}/notes.md"), "mine");
    let files = ours.tree(SHARED);

    teammate.run("disable tides").exits(0);
    pull(&ours, &teammate);
    assert_eq!(states(&ours), ["unsynced"]);
    ours.run("verify").exits(1).says("skillfetch sync");
    ours.run("sync --yes").exits(0);
    assert!(!ours.exists(SHARED) && !ours.exists(CLAUDE));

    teammate.run("enable tides").exits(0);
    pull(&ours, &teammate);
    ours.run("sync --offline --yes").exits(0);
    assert_eq!(ours.tree(SHARED), files);
}

#[test]
fn folders_that_the_lock_has_dropped_are_named_and_left() {
    let (teammate, ours, site) = team();
    teammate.run("remove tides -a claude-code --yes").exits(0);
    pull(&ours, &teammate);
    run_without_effect(&ours, "sync --yes").exits(0).says(CLAUDE).never_says(SHARED);

    teammate.run("remove tides --yes").exits(0);
    pull(&ours, &teammate);
    run_without_effect(&ours, "sync --yes").exits(0).says(CLAUDE).says(SHARED);

    ours.delete(CLAUDE);
    ours.run("sync --yes").exits(0).never_says(CLAUDE);
    // What is left is still known to be ours.
    crate::add_all(&ours, &site);
    ours.run("sync --yes").exits(0).never_says("no longer");
}

#[test]
fn a_lock_that_gains_a_target_does_not_make_a_folder_there_ours() {
    let (home, _site) = installed();
    home.write("src/tides/main.c", "int main;");
    replace_in(&home, LOCK, "\".claude/skills\"", "\".claude/skills\", \"src\"");

    run_without_effect(&home, "sync --yes").exits(1).says("did not write");
    home.run("remove tides --yes").exits(0).says("left as it is");
    assert_eq!(home.files("src"), ["tides/main.c"]);
    assert!(!home.exists(SHARED));
}

#[test]
fn a_clone_that_came_with_its_skills_can_update_and_roll_back() {
    let (teammate, site) = installed();
    let ours = home();
    copy(&teammate, &ours, ".");
    publish_second(&site);

    ours.run("update --yes").exits(0).says("-First edition.");
    ours.run("pin tides 1").exits(0);
    assert_eq!(ours.tree(SHARED), teammate.tree(SHARED));
}

#[test]
fn commands_that_ask_nothing_bring_in_no_bytes_from_another_project() {
    let (mut home, _site) = installed();
    home.write("/second/skillfetch.lock", home.read(LOCK));
    home.enter("/second");

    home.run("pin tides").exits(0);
    home.run("pin tides 1").exits(1);
    home.run("disable tides").exits(0);
    home.run("enable tides").exits(1).says("skillfetch sync");
    assert_eq!(home.files("/second"), [LOCK]);
}

#[test]
fn a_disabled_skill_can_be_enabled_in_a_clone_after_a_sync() {
    let (teammate, _site) = installed();
    let files = teammate.tree(SHARED);
    teammate.run("disable tides").exits(0);
    let ours = clone_of(&teammate);

    ours.run("sync --yes").exits(0);
    assert_eq!(ours.files(""), [LOCK]);
    run_without_effect(&ours, "sync").exits(0);
    ours.run("enable tides").exits(0);
    assert_eq!(ours.tree(SHARED), files);
}
