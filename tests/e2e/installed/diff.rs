//! `diff` shows each side of a merge, and changes nothing.

use serde_json::json;

use super::{
    CLAUDE, SHARED, installed, publish_each, publish_second, replace_in, run_without_effect,
};

#[test]
fn it_shows_the_edits_of_each_folder_enabled_or_not() {
    let (home, site) = installed();
    home.write(&format!("{SHARED}/__pycache__/a.pyc"), "cache");
    run_without_effect(&home, "diff tides").exits(0).says("tides has no edits");
    for folder in [SHARED, CLAUDE] {
        replace_in(&home, &format!("{folder}/SKILL.md"), "First", "My \u{1b}[2J");
    }
    home.write(&format!("{CLAUDE}/notes.md"), "Mine\n");
    home.delete(&format!("{SHARED}/ports.md"));

    for _ in ["enabled", "disabled"] {
        let output = (run_without_effect(&home, "diff tides").exits(0))
            .says("SKILL.md changed @@")
            .says("-First edition. +My")
            .says("notes.md new file, in .claude/skills @@ -0,0 +1 @@ +Mine")
            .says("ports.md deleted, in .agents/skills @@ -1 +0,0 @@ -Brest");
        assert_eq!(output.stdout.matches("-First").count(), 1);
        assert!(!home.run("diff tides --color always").stdout.contains("\u{1b}[2J"));
        let output = home.run("diff tides --json").exits(0);
        assert_eq!(output.column("changes", "kind"), ["changed", "added", "deleted"]);
        assert_eq!(output.column("changes", "targets")[1], json!([".claude/skills"]));
        home.run("disable tides").exits(0);
    }
    assert!(site.take_paths().is_empty());
    assert_eq!(home.run("diff absent --json").exits(1).json()["changes"], json!([]));
}

#[test]
fn upstream_shows_only_what_the_publisher_changed() {
    let (home, site) = installed();
    run_without_effect(&home, "diff tides --upstream").exits(0).says("Unchanged");
    home.write(&format!("{CLAUDE}/ports.md"), "Cork\n");
    home.run("pin tides").exits(0);
    publish_second(&site);
    (run_without_effect(&home, "diff tides --upstream").exits(0))
        .says("-First edition. +Second edition.")
        .says("moon.md new file")
        .says("-Brest")
        .never_says("Cork");
    assert!(home.files_holding("Second edition").is_empty());

    site.file("/skills/tides.tar.gz", "other bytes");
    home.run("diff tides --upstream").exits(5);
    publish_each(&site, &["ebb"], "Out.");
    home.run("diff tides --upstream").exits(1).says("withdrawn");
}

#[cfg(unix)]
#[test]
fn an_edit_in_the_lock_is_the_users_side_and_what_has_no_diff_is_named() {
    let (mut home, site) = installed();
    super::set_editor(&mut home, r#"echo Mine. >> "$1""#);
    home.run("edit tides").exits(0);
    super::symlink(&home, &format!("{SHARED}/link"), "SKILL.md");
    home.write(&format!("{SHARED}/a:b"), "no name on Windows");
    home.run("diff tides").exits(0).says("+Mine.").says("link was added").says("a:b was added");
    publish_second(&site);
    home.run("diff tides --upstream").exits(0).says("+Second edition.").never_says("Mine.");

    let clone = super::clone_of(&home);
    clone.run("diff tides").exits(0).says("neither on this machine").never_says("has no edits");
}
