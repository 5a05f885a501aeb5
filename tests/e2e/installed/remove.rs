//! `remove` deletes only what is ours, and saves edits first.

use skillfetch_testkit::Site;

use super::{CLAUDE, LOCK, SHARED, installed, publish_each, run_without_effect, states};
use crate::add_all;

#[test]
fn files_and_lock_change_together_after_a_confirmation() {
    let (home, _site) = installed();
    run_without_effect(&home, "remove tides").exits(4).says("--yes");
    run_without_effect(&home, "remove tides --dry-run").exits(0).says(SHARED).says(CLAUDE);
    home.terminal("remove tides").expect("Remove tides?").press("\r").exits(4);
    assert_eq!(states(&home), ["ok"]);

    home.terminal("remove tides").expect("Remove tides?").press("y\r").exits(0);
    assert!(!home.exists(SHARED) && !home.exists(CLAUDE));
    assert!(!home.read(LOCK).contains("tides"));
    run_without_effect(&home, "remove tides --yes").exits(1).says("no skill `tides`");
}

#[test]
fn by_origin_it_removes_exactly_that_origins_skills() {
    let ((home, site), other) = (installed(), Site::start());
    publish_each(&other, &["ebb", "flood", "neap"], "Body.");
    let project = home.tree("");
    add_all(&home, &other);

    let wrong = format!("remove ebb --from {} --yes", site.origin());
    run_without_effect(&home, &wrong).exits(1).says(&other.origin());
    let command = format!("remove --from {} --yes", other.origin());
    home.run(&command).exits(0).says("Removed 3 skills");
    assert_eq!(home.tree(""), project);
    run_without_effect(&home, &command).exits(1);
}

#[test]
fn for_one_agent_it_leaves_the_other_folder() {
    let (home, _site) = installed();
    home.run("remove tides -a claude-code --yes").exits(0);
    assert!(home.exists(SHARED) && !home.exists(CLAUDE));
    run_without_effect(&home, "sync --yes").exits(0).never_says(CLAUDE);
    run_without_effect(&home, "remove tides -a claude-code --yes").exits(1).says(".agents/skills");

    home.run("remove tides -a codex --yes").exits(0);
    assert!(states(&home).is_empty());
}

#[test]
fn the_edits_of_each_folder_are_saved_first() {
    for is_disabled in [false, true] {
        let (home, _site) = installed();
        home.write(&format!("{SHARED}/ports.md"), "Cork\n");
        home.write(&format!("{CLAUDE}/notes.md"), "mine");
        let edits = [("2", home.tree(SHARED)), ("3", home.tree(CLAUDE))];
        if is_disabled {
            home.run("disable tides").exits(0);
        }

        home.run("remove tides --yes").exits(0).says("pin tides 2").says("pin tides 3");
        for (number, files) in edits {
            home.run(&format!("pin tides {number}")).exits(0);
            assert_eq!(home.tree(SHARED), files);
        }
    }
}

#[cfg(unix)]
#[test]
fn a_link_in_place_of_the_folder_is_left_with_what_it_leads_to() {
    let (home, _site) = installed();
    fs_err::rename(home.path(CLAUDE), home.path("/moved")).unwrap();
    super::symlink(&home, CLAUDE, home.path("/moved"));

    home.run("remove tides --yes").exits(0).says("left as it is");
    assert_eq!(home.files(CLAUDE), ["SKILL.md", "ports.md"]);
    assert!(!home.exists(SHARED));
}

#[test]
fn without_a_name_it_lets_one_pick_but_only_in_a_terminal() {
    let ((home, _site), other) = (installed(), Site::start());
    publish_each(&other, &["ebb", "flood"], "Body.");
    home.run(&format!("{} --all --yes -a codex", other.origin())).exits(0);
    for command in ["remove", "remove --yes", "remove --dry-run"] {
        run_without_effect(&home, command).exits(2).says("no skill is named");
    }
    home.terminal("remove --yes").exits(2);
    home.terminal("remove -g").expect("no skill is installed there").exits(1);
    let mut for_claude = home.terminal("remove -a claude-code");
    for_claude.expect("Use for tides.").expect("for none]").press("\r").exits(4);
    assert!(!for_claude.screen().contains("ebb"));

    let mut terminal = home.terminal("remove");
    terminal.expect("for none]").press("1 3\r").expect("Remove 2 skills?").press("y\r").exits(0);
    assert_eq!(home.run("list --json").column("skills", "name"), ["flood"]);
}
