//! Recovery when the project of a killed command is no longer as it was left.

use skillfetch_testkit::{Home, Reply, Signer, Site, skill_md};

use super::{CLAUDE, DATA, Files, LOCK, SHARED, installed, publish_second, states, version_kinds};
use crate::{add_all, home};

/// Runs `command` on a new start each time, until a kill leaves the disk as `is_reached` wants it.
fn kill_when<T>(
    start: impl Fn() -> (Home, String, T),
    is_reached: impl Fn(&Home) -> bool,
) -> (Home, T) {
    let kill_at = |step: u32| {
        let (home, command, rest) = start();
        let fault = format!("stop:{step}");
        let status = home.command(&command).env("SKILLFETCH_FAULT", fault).output().unwrap().status;
        assert!(!status.success(), "no step leaves the disk like that");
        is_reached(&home).then_some((home, rest))
    };
    (10..500).find_map(kill_at).unwrap()
}

fn kill_update_when(is_reached: impl Fn(&Home) -> bool) -> (Home, Site, Files) {
    let start = || {
        let (home, site) = installed();
        home.write(&format!("{SHARED}/ports.md"), "Cork\n");
        publish_second(&site);
        let old = home.tree("");
        (home, "update --force --yes".to_owned(), (site, old))
    };
    let (home, (site, old)) = kill_when(start, is_reached);
    (home, site, old)
}

/// An update that was killed with one folder new and the other moved aside, and the project before it.
pub(super) fn killed_update() -> (Home, Site, Files) {
    kill_update_when(|home| !home.exists(CLAUDE))
}

fn journals(home: &Home) -> Vec<String> {
    home.files(DATA).into_iter().filter(|path| path.starts_with("journal.")).collect()
}

fn rename(home: &Home, from: &str, to: &str) {
    fs_err::rename(home.path(from), home.path(to)).unwrap();
}

fn delete_stage(home: &Home) {
    let files = home.files("");
    let stage = files.iter().find(|path| path.starts_with(".skillfetch-")).unwrap();
    home.delete(stage.split('/').next().unwrap());
}

#[test]
fn an_audit_leaves_a_killed_command_as_it_lies() {
    let (home, _site, _) = killed_update();
    let before = home.tree("/");
    home.run("audit").exits(1).says("its folder is missing");
    assert_eq!(home.tree("/"), before);
}

#[test]
fn the_journal_waits_for_a_project_that_is_away() {
    let (mut home, site, old) = killed_update();
    rename(&home, "/project", "/away");
    let list = home.enter("/other").run("list").exits(0).says("is back").never_says("undone");
    assert_eq!(list.stderr.matches("was interrupted").count(), 1, "{list}");
    add_all(&home, &site);
    home.run("remove tides --yes").exits(0);
    home.run("history --clean --force --yes").exits(0).never_says("not deleted");

    // Nor is a new clone at its path taken for it.
    home.write(LOCK, &old[LOCK]);
    home.enter("").run("list").exits(0).never_says("undone");
    home.delete("/project");
    rename(&home, "/away", "/project");
    home.enter("/other").run("list").exits(0).says("project; its changes are now undone");
    assert_eq!((home.tree(""), journals(&home)), (old, Vec::new()));
    home.enter("").run("pin tides 1 --force").exits(0);
    home.run("verify").exits(0).never_says("interrupted");
}

#[test]
fn a_moved_project_is_recovered_where_it_is_now() {
    let (mut home, _site, old) = killed_update();
    rename(&home, "/project", "/renamed");
    home.enter("/renamed").run("list").exits(0).says("now undone");
    assert_eq!((home.tree("/renamed"), journals(&home)), (old, Vec::new()));
}

#[test]
fn a_deleted_stage_is_not_called_an_undo_and_the_saved_edit_stays() {
    let (home, ..) = killed_update();
    delete_stage(&home);
    home.run("list").exits(0).says("were deleted").says("skillfetch sync").never_says("undone");
    assert!(version_kinds(&home).contains(&"edited".into()));
    home.run("sync --yes").exits(0).never_says("interrupted");
    home.run("verify").exits(0);
    home.run("pin tides 2").exits(0);
    assert_eq!(home.read(&format!("{SHARED}/ports.md")), "Cork\n");
}

#[test]
fn a_stage_that_is_deleted_after_the_commit_point_leaves_the_new_state() {
    let (home, ..) = kill_update_when(|home| home.read(LOCK).contains("moon.md"));
    assert_eq!(journals(&home), ["journal.swapping"]);
    delete_stage(&home);
    home.run("list").exits(0).says("now finished");
    assert_eq!((states(&home), version_kinds(&home).len()), (vec!["ok".into()], 3));
}

#[test]
fn pinned_keys_stay_whole_while_a_project_is_away() {
    let signed = |name: &str, seed: u8| {
        let (site, signer, text) = (Site::start(), Signer::new(seed), skill_md(name, "Body."));
        let mut entry = site.index_entry(name, "/SKILL.md", &text);
        entry["signature"] = signer.sign(&text).into();
        let index = serde_json::json!({"signing_key": signer.key(), "skills": [entry]});
        site.reply("/.well-known/agent-skills/index.json", Reply::ok(index.to_string()));
        site
    };
    let (sites, keys) =
        ([signed("a", 1), signed("b", 2), signed("c", 3)], format!("{DATA}/keys.toml"));
    let start = || {
        let mut home = home();
        add_all(home.enter("/other"), &sites[0]);
        home.enter("");
        (home, format!("{} --yes", sites[1].origin()), ())
    };
    let (mut home, ()) = kill_when(start, |home| !home.exists(&keys));
    rename(&home, "/project", "/away");
    add_all(home.enter("/other"), &sites[2]);
    rename(&home, "/away", "/project");
    home.run("list").exits(0).says("now undone").never_says("rescued");
    let pinned = [1, 2, 3].map(|seed| home.read(&keys).contains(&Signer::new(seed).key()));
    assert_eq!(pinned, [true, false, true]);
}

#[cfg(unix)]
#[test]
fn a_project_that_cannot_be_put_right_blocks_only_its_own_changes() {
    let (mut home, site, old) = killed_update();
    let user = super::Unprivileged::new(&home);
    super::set_mode(&home, ".claude/skills", 0o555);
    user.run(&home, "list").exits(0).says("cannot be put right yet").never_says("undone");
    user.run(&home, "pin tides").exits(1).says("make that path writable");
    let add = format!("{} -g --yes", site.origin());
    user.run(home.enter("/other"), &add).exits(0).says("cannot be put right yet");

    super::set_mode(&home, ".claude/skills", 0o755);
    user.run(&home, "list").exits(0).says("now undone");
    assert_eq!(home.tree(""), old);
}

#[test]
fn a_damaged_journal_is_kept_and_blocks_nothing() {
    for text in [r#"{"version":1,"sta"#, "{}"] {
        let (home, ..) = killed_update();
        home.write(&format!("{DATA}/journal.swapping"), text);
        let output = home.run("disable tides").exits(0).says("is damaged").never_says("undone");
        output.says("may hold files of yours");
        home.run("list").says(&journals(&home)[0]);
    }
}

#[test]
fn a_clone_at_the_projects_path_has_a_history_that_a_late_recovery_leaves_alone() {
    let has_history = |home: &Home| !home.tree(&format!("{DATA}/history")).is_empty();
    let is_swapped = |home: &Home| {
        home.files_holding("\"edited\"").iter().any(|path| path.contains("/history/"))
    };
    for is_half_swapped in [true, false] {
        let (mut home, _site, old) =
            kill_update_when(
                |home| if is_half_swapped { !has_history(home) } else { is_swapped(home) },
            );
        rename(&home, "/project", "/away");
        for (path, content) in &old {
            home.write(path, content);
        }
        assert!(!version_kinds(&home).is_empty());
        home.write(&format!("{SHARED}/ports.md"), "Cadiz\n");
        home.run("update --force --yes").exits(0);
        let versions = version_kinds(&home);

        let list = home.enter("/away").run("list").exits(0).says("now undone");
        assert_eq!(list.stderr.matches("was interrupted").count(), 1, "{list}");
        assert_eq!(home.tree("/away"), old);
        assert_eq!(version_kinds(home.enter("")), versions);
    }
}
