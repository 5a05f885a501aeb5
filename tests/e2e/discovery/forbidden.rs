//! A 403 on a path that was only guessed.

use serde_json::json;
use skillfetch_testkit::{Home, Reply, Site, skill_md};

use super::PAGE;
use crate::{add_all, home};

/// Answers like an object store, which says 403 for every key that it lacks.
fn object_store() -> Site {
    let site = Site::start();
    site.reply("*", denied());
    site
}

fn denied() -> Reply {
    Reply::status(403).body("<?xml version=\"1.0\"?><Error><Code>AccessDenied</Code></Error>")
}

#[track_caller]
fn installs_with_no_word_of_403(home: &Home, site: &Site) {
    let mut output = home.run(&format!("{} --yes", site.origin())).exits(0);
    // The port may have those digits too.
    let port = &site.origin()[site.origin().rfind(':').unwrap()..];
    for stream in [&mut output.stdout, &mut output.stderr] {
        *stream = stream.replace(port, "");
    }
    output.never_says("403");
}

#[test]
fn on_a_host_that_serves_another_place_it_means_absent() {
    let index = json!({"skills": [{"name": "a", "description": "A.", "files": ["SKILL.md"]}]});
    let (index, skill) = (index.to_string(), skill_md("a", "A."));
    for files in [
        &[(Site::OLD_INDEX, &index), ("/.well-known/skills/a/SKILL.md", &skill)][..],
        &[(Site::OLD_INDEX, &index), ("/.well-known/skills/a/skill.md", &skill)],
        &[("/skill.md", &skill)],
        &[("/SKILL.md", &skill)],
    ] {
        let (home, site) = (home(), object_store());
        for (path, body) in files {
            site.file(path, body);
        }
        installs_with_no_word_of_403(&home, &site);
        assert_eq!(home.read(".agents/skills/a/SKILL.md"), skill);
        home.run("outdated").exits(0);
    }
}

#[test]
fn a_server_that_forbids_dot_folders_hides_no_skill_md() {
    let (home, site) = (home(), Site::start());
    site.reply(Site::INDEX, denied())
        .reply(Site::OLD_INDEX, denied())
        .reply("/.well-known/llms.txt", denied())
        .file("/skill.md", skill_md("a", "A."));
    installs_with_no_word_of_403(&home, &site);
}

#[test]
fn a_host_that_serves_nothing_is_private() {
    let (home, site) = (home(), object_store());
    let list = format!("{} --list --json", site.origin());
    assert_eq!(home.run(&list).exits(1).says("--token-env").json()["error"]["code"], "blocked");
    site.file("/", PAGE);
    home.run(&list).exits(3).says("it has no llms.txt, or forbids it");
}

#[test]
fn a_listing_that_was_named_is_not_taken_as_absent() {
    let (home, site) = (home(), object_store());
    site.reply("/", Reply::ok(PAGE).header("link", "</list.json>; rel=agent-skills"))
        .file("/skill.md", skill_md("a", "Unchecked."));
    home.run(&format!("{} --yes", site.origin())).exits(1).says("/list.json: HTTP 403");
}

#[test]
fn an_update_never_falls_to_weaker_proof() {
    let (home, site) = (home(), object_store());
    site.index("", &[site.index_entry("a", "/skill.md", skill_md("a", "One."))]);
    add_all(&home, &site);
    site.reply(Site::INDEX, denied()).file("/skill.md", skill_md("a", "Forged."));
    home.run("update --yes").exits(1).says("403");
    home.run(&format!("{} --yes --refresh", site.origin())).exits(1).says("403");
    assert_eq!(home.files_holding("Forged."), [""; 0]);
}
