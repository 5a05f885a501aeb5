//! Several processes on one project.

use skillfetch_testkit::{Home, Output, Reply, Site, skill_md};

use super::{SHARED, installed, publish_second, states};
use crate::home;

const COUNT: usize = 8;

/// A site that answers no download until all have been asked for, so that the commits collide.
fn gated_site(names: &[String]) -> Site {
    let site = Site::start();
    super::publish_each(&site, names, "Body.");
    for name in names {
        let reply = Reply::ok(skill_md(name, "Body.")).needs_company(names.len());
        site.reply(&format!("/skills/{name}/SKILL.md"), reply);
    }
    site
}

fn names() -> Vec<String> {
    (0..COUNT).map(|number| format!("skill-{number}")).collect()
}

/// Adds each skill in a process of its own, run in the folder that `folder_of` gives.
fn add_at_once(home: &mut Home, folder_of: impl Fn(&str) -> String) {
    let site = gated_site(&names());
    let start = |name: &String| {
        let arguments = format!("{} -s {name} -a universal,claude-code --yes", site.origin());
        home.enter(&folder_of(name)).command(&arguments).spawn().unwrap()
    };
    for child in names().iter().map(start).collect::<Vec<_>>() {
        Output::new("add", &child.wait_with_output().unwrap()).exits(0).never_says("interrupted");
    }
}

#[test]
fn eight_processes_adding_to_one_project_lose_nothing() {
    let mut home = home();
    add_at_once(&mut home, |_| String::new());

    let list = home.run("list --json").exits(0);
    assert_eq!(list.column("skills", "name"), names());
    assert_eq!(list.column("skills", "history_version"), [1; COUNT]);
    home.run("verify").exits(0);
    assert_eq!(home.files("").len(), 2 * COUNT + 1, "{:?}", home.files(""));
}

#[test]
fn eight_projects_share_one_data_folder() {
    let mut home = home();
    add_at_once(&mut home, |name| format!("/{name}"));

    for name in names() {
        home.enter(&format!("/{name}"));
        assert_eq!(states(&home), ["ok"]);
        assert_eq!(home.run("list --json").column("skills", "history_version"), [1]);
    }
}

#[test]
fn an_edit_made_during_the_review_stops_the_commit() {
    let (home, site) = installed();
    publish_second(&site);
    let mut terminal = home.terminal("update");
    terminal.expect("Update tides?");
    home.write(&format!("{SHARED}/ports.md"), "Cork\n");
    let edited = super::disk(&home);

    terminal.press("y\r").expect("reviewed").exits(1);
    assert_eq!(super::disk(&home), edited);
}

#[test]
fn a_review_keeps_no_other_command_waiting_and_does_not_undo_it() {
    let (home, site) = installed();
    publish_second(&site);
    let mut terminal = home.terminal("update");
    terminal.expect("Update tides?");
    home.run("remove tides --yes").exits(0);

    terminal.press("y\r").exits(1);
    assert!(!home.exists(SHARED));
}

#[cfg(unix)]
#[test]
fn a_wait_is_announced_and_a_locked_project_holds_up_no_other() {
    use std::io::{BufRead as _, BufReader};

    let (mut home, _site) = installed();
    for locked in [&format!("{}/process.lock", super::DATA), "/project"] {
        let holder = fs_err::File::open(home.path(locked)).unwrap();
        holder.lock().unwrap();
        let mut waiting = home.enter("").command("list").spawn().unwrap();
        let line =
            BufReader::new(waiting.stderr.as_mut().unwrap()).lines().next().unwrap().unwrap();
        let path = home.path(locked).display().to_string();
        assert!(line.starts_with("Waiting for another process") && line.ends_with(&path), "{line}");
        if locked == "/project" {
            home.enter("/other").run("list").exits(0).never_says("Waiting");
        }
        holder.unlock().unwrap();
        Output::new("list", &waiting.wait_with_output().unwrap()).exits(0).says("tides");
    }
}
