//! What the lock records, and a lock as untrusted input.

use skillfetch_testkit::{Home, Site, sha256};

use super::{
    CLAUDE, DATA, LOCK, SHARED, clone_of, installed, publish_each, publish_second, replace_in,
    run_without_effect, tides,
};
use crate::{add_all, home};

/// Every command fails with `message`, and changes nothing.
#[track_caller]
fn is_refused(home: &Home, site: &Site, message: &str) {
    let add = format!("{} --all --yes --force", site.origin());
    for command in [
        &add,
        "list",
        "verify",
        "outdated",
        "sync --yes --force",
        "update --yes --force",
        "remove tides --yes",
        "disable tides",
        "pin tides 1",
        "history --clean --yes",
    ] {
        run_without_effect(home, command).exits(1).says(message);
    }
}

#[test]
fn the_lock_has_the_hash_of_the_archive_and_of_each_file_and_nothing_of_the_machine() {
    let site = Site::start();
    let files = [(".tiderc", "a"), ("metadata.json", "{}"), ("deep/er/table.md", "b")];
    let archive = tides("Body.", &files);
    site.publish(&[("tides", &archive)]);
    let (first, second) = (home(), home());
    add_all(&first, &site);
    add_all(&second, &site);
    assert_eq!(first.read(LOCK), second.read(LOCK));

    let lock: toml::Table = first.read(LOCK).parse().unwrap();
    let skill = &lock["skills"]["tides"];
    assert_eq!(skill["sha256"].as_str(), Some(&*sha256(&archive)));
    let written: toml::Table =
        first.tree(SHARED).into_iter().map(|(path, bytes)| (path, sha256(bytes).into())).collect();
    assert_eq!((skill["files"].as_table(), written.len()), (Some(&written), 4));
}

#[test]
fn the_order_of_installing_does_not_show_in_the_lock() {
    let site = Site::start();
    publish_each(&site, &["ebb", "flood"], "Body.");
    let locks = [["ebb", "flood"], ["flood", "ebb"]].map(|names| {
        let home = home();
        for name in names {
            home.run(&format!("{} -s {name} --yes", site.origin())).exits(0);
        }
        home.read(LOCK)
    });
    assert_eq!(locks[0], locks[1]);
}

#[test]
fn merge_markers_are_named_with_their_line() {
    let (home, site) = installed();
    let conflict = "<<<<<<< HEAD\nversion = 1\n=======\nversion = 1\n>>>>>>> theirs";
    replace_in(&home, LOCK, "version = 1", conflict);
    is_refused(&home, &site, "skillfetch.lock:2: it has merge conflict markers");
}

#[test]
fn a_newer_format_asks_for_an_upgrade() {
    let (home, site) = installed();
    replace_in(&home, LOCK, "version = 1", "version = 3\nnovelty = true");
    is_refused(&home, &site, "upgrade skillfetch");
}

#[test]
fn a_newer_or_damaged_history_is_left_as_it_is() {
    let (home, site) = installed();
    let path = format!("{DATA}/history/{}", home.files(&format!("{DATA}/history"))[0]);
    replace_in(&home, &path, "{\"version\":1", "{\"version\":3");
    is_refused(&home, &site, "upgrade skillfetch");
    home.write(&path, "{\"version\":");
    is_refused(&home, &site, "move it away");
}

#[test]
fn a_target_outside_the_project_or_in_git_is_refused() {
    let (original, site) = installed();
    let clone = home();
    let absolute = clone.path("/outside").display().to_string();
    for (target, message) in [
        ("../outside", "not a plain path inside the project"),
        (".agents/../../outside", "not a plain path inside the project"),
        (&absolute, "not a plain path inside the project"),
        ("~/.claude/skills", "not a plain path inside the project"),
        ("..\\outside", "not a plain path inside the project"),
        (".git/hooks", "inside `.git`"),
        ("vendor/.GIT", "inside `.git`"),
    ] {
        super::pull(&clone, &original);
        replace_in(&clone, LOCK, "\".claude/skills\"", &format!("'{target}'"));
        is_refused(&clone, &site, message);
    }
}

#[test]
fn a_name_or_file_that_leaves_the_skills_folder_is_refused() {
    let (original, _site) = installed();
    for (old, new) in [
        ("skills.tides", "skills.\"../../tides\""),
        ("skills.tides", "skills.\".git\""),
        ("\"ports.md\"", "\"../../../../ports.md\""),
        ("\"ports.md\"", "\".git/config\""),
        ("\"ports.md\"", "\"SKILL.md/ports.md\""),
        ("url = \"http://", "url = \"ftp://"),
    ] {
        let clone = clone_of(&original);
        replace_in(&clone, LOCK, old, new);
        run_without_effect(&clone, "sync --yes --force").exits(1).says(LOCK);
    }
}

#[cfg(unix)]
#[test]
fn a_link_does_not_lead_out_of_the_project_or_into_git() {
    let (original, site) = installed();
    for (link, target, message) in [
        (".claude", "../outside", "leads out of the project"),
        (".claude/skills", "../../not-yet-there", "leads out of the project"),
        (".claude/skills", "../.git", "inside `.git`"),
        (LOCK, "../outside/lock", "not a regular file"),
    ] {
        let clone = clone_of(&original);
        clone.write("/outside/lock", original.read(LOCK));
        super::copy(&original, &clone, ".agents");
        if link == LOCK {
            clone.delete(LOCK);
        }
        super::symlink(&clone, link, target);
        is_refused(&clone, &site, message);
    }
}

#[test]
fn a_cloned_lock_does_not_make_a_folder_ours() {
    let (original, site) = installed();
    let clone = clone_of(&original);
    clone.write(&format!("{CLAUDE}/SKILL.md"), "my own skill");

    run_without_effect(&clone, "sync --yes").exits(1).says("did not write");
    publish_second(&site);
    run_without_effect(&clone, "update --yes").exits(1).says("did not write");
    clone.run("remove tides --yes").exits(0).says("left as it is");
    assert_eq!(clone.read(&format!("{CLAUDE}/SKILL.md")), "my own skill");
}
