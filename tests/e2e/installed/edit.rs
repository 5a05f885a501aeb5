//! `edit` saves and pins what the editor wrote.

use super::{
    CLAUDE, SHARED, clone_of, copy, disk, installed, publish_second, run_without_effect,
    set_editor, version_kinds,
};

const APPEND: &str = "echo 'My line.' >> \"$1\"";

#[test]
fn an_edit_becomes_a_pinned_version_in_every_folder() {
    let (mut home, site) = installed();
    let published = home.tree(SHARED);
    set_editor(&mut home, APPEND);

    home.run("edit tides").exits(0).says("version 2");
    for folder in [SHARED, CLAUDE] {
        assert!(home.read(&format!("{folder}/SKILL.md")).ends_with("First edition.\nMy line.\n"));
    }
    assert_eq!(version_kinds(&home), ["installed", "edited"]);
    assert!(home.files("/tmp").is_empty());
    home.run("verify").exits(0);
    home.run("outdated").exits(0);

    publish_second(&site);
    run_without_effect(&home, "update --yes").exits(0).says("pinned");
    home.run("pin tides 1").exits(0);
    assert_eq!(home.tree(SHARED), published);
}

#[test]
fn an_editor_that_changes_nothing_or_is_not_set_makes_no_version() {
    let (mut home, _site) = installed();
    run_without_effect(&home, "edit tides").exits(1).says("EDITOR");
    set_editor(&mut home, "");
    run_without_effect(&home, "edit tides").exits(0).says("not edited");
    run_without_effect(&home, "edit tides --file absent.md").exits(1).says("no file absent.md");
}

#[test]
fn text_that_cannot_be_saved_is_kept_and_its_place_is_named() {
    for script in ["echo 'My line.' > \"$1\"".to_owned(), format!("{APPEND}; exit 3")] {
        let (mut home, _site) = installed();
        set_editor(&mut home, &script);
        let before = disk(&home);

        let output = home.run("edit tides").exits(1);
        let mut after = disk(&home);
        after.retain(|path, _| !before.contains_key(path));
        let (draft, text) = after.pop_first().unwrap();
        assert!(text.ends_with(b"My line.\n") && after.is_empty());
        output.says(&draft);
        home.run("verify").exits(0);
    }
}

#[test]
fn other_edits_in_another_folder_need_force() {
    let (mut home, _site) = installed();
    home.write(&format!("{SHARED}/ports.md"), "Cork\n");
    home.write(&format!("{CLAUDE}/ports.md"), "Vigo\n");
    set_editor(&mut home, APPEND);

    home.run("edit tides --file ports.md").exits(1).says(CLAUDE);
    home.run("edit tides --file ports.md --force").exits(0).says("saved as version 3");
    assert_eq!(home.read(&format!("{CLAUDE}/ports.md")), "Cork\nMy line.\n");
    home.run("pin tides 3").exits(0);
    assert_eq!(home.read(&format!("{CLAUDE}/ports.md")), "Vigo\n");
}

#[test]
fn a_teammate_gets_an_edit_from_a_committed_folder() {
    let (mut home, site) = installed();
    set_editor(&mut home, APPEND);
    home.run("edit tides").exits(0);

    let clone = clone_of(&home);
    run_without_effect(&clone, "sync --yes").exits(1).says("commit the skill's folder");
    copy(&home, &clone, SHARED);
    clone.run("sync --yes").exits(0);
    assert_eq!(clone.tree(CLAUDE), home.tree(CLAUDE));
    assert!(site.take_paths().is_empty());
}

#[test]
fn a_teammates_edit_is_saved_even_from_a_folder_that_lacks_a_file() {
    let (mut home, _site) = installed();
    set_editor(&mut home, APPEND);
    home.run("edit tides").exits(0);
    let clone = clone_of(&home);
    copy(&home, &clone, SHARED);
    clone.delete(&format!("{SHARED}/ports.md"));

    clone.run("remove tides --yes").exits(0);
    clone.run("pin tides 1").exits(0);
    assert!(clone.read(&format!("{SHARED}/SKILL.md")).ends_with("My line.\n"));
}

#[test]
fn an_edit_does_not_stand_in_for_a_sync() {
    let (mut home, _site) = installed();
    set_editor(&mut home, APPEND);
    home.write("/second/skillfetch.lock", home.read(super::LOCK));
    run_without_effect(home.enter("/second"), "edit tides").exits(1).says("skillfetch sync");
}

#[test]
fn a_disabled_skill_can_be_edited_and_stays_disabled() {
    let (mut home, _site) = installed();
    set_editor(&mut home, APPEND);
    home.run("disable tides").exits(0);
    home.run("edit tides").exits(0);
    assert!(!home.exists(SHARED));

    home.run("enable tides").exits(0);
    assert!(home.read(&format!("{SHARED}/SKILL.md")).ends_with("My line.\n"));
    home.run("verify").exits(0);
}
