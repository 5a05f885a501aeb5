//! `sync` installs exactly what the lock records.

use serde_json::json;
use skillfetch_testkit::{Reply, Site, sha256, skill_md};

use super::{
    CLAUDE, DATA, LOCK, SHARED, clone_of, copy, installed, publish_each, publish_second,
    run_without_effect, version_kinds,
};
use crate::{add_all, home};

#[test]
fn a_fresh_clone_gets_the_locked_bytes_in_the_recorded_folders() {
    let (original, site) = installed();
    let clone = clone_of(&original);
    // A lock that was written anew would lose this line.
    let lock = format!("# Ask before you change this.\n{}", clone.read(LOCK));
    clone.write(LOCK, &lock);

    clone.run("sync --yes").exits(0);
    assert_eq!(site.take_paths(), ["/skills/tides.tar.gz"]);
    for folder in [SHARED, CLAUDE] {
        assert_eq!(clone.tree(folder), original.tree(folder));
    }
    assert_eq!(clone.read(LOCK), lock);

    run_without_effect(&clone, "sync").exits(0).says("as the lock says");
    assert!(site.take_paths().is_empty());
}

#[test]
fn several_skills_take_one_confirmation() {
    let (original, site) = (home(), Site::start());
    publish_each(&site, &["ebb", "flood"], "Slack water.");
    add_all(&original, &site);
    let clone = clone_of(&original);

    clone.terminal("sync").expect("Sync 2 skills?").press("\r").exits(4);
    assert!(clone.files_holding("Slack water.").is_empty());
    clone.terminal("sync").expect("Sync 2 skills?").press("y\r").exits(0);
    assert_eq!(clone.tree(".agents"), original.tree(".agents"));
}

#[test]
fn without_a_terminal_it_names_the_flag_and_requests_nothing() {
    let (original, site) = installed();
    run_without_effect(&clone_of(&original), "sync").exits(4).says("--yes").says("tides");
    original.run("disable tides").exits(0);
    run_without_effect(&clone_of(&original), "sync").exits(4).says("--yes").says("tides");
    assert!(site.take_paths().is_empty());
}

#[test]
fn other_bytes_on_the_site_are_refused() {
    let (original, site) = installed();
    publish_second(&site);
    let clone = clone_of(&original);

    run_without_effect(&clone, "sync --yes").exits(5).says("skillfetch update tides");
    assert_eq!(clone.files(""), [LOCK]);

    clone.run("update tides --yes").exits(0);
    clone.run("verify").exits(0);
}

#[test]
fn the_history_serves_what_the_site_no_longer_does() {
    let (home, site) = installed();
    let files = home.tree(SHARED);
    publish_second(&site);
    home.delete(".agents");
    home.delete(CLAUDE);

    home.run("sync --yes").exits(0);
    assert_eq!(home.tree(SHARED), files);
    assert!(site.take_paths().is_empty());
}

#[test]
fn a_second_clone_syncs_offline_from_what_the_first_one_stored() {
    let (mut home, site) = installed();
    home.run("cache clean").exits(0);
    home.write("/second/skillfetch.lock", home.read(LOCK));

    home.enter("/second").run("sync --offline --yes").exits(0);
    assert_eq!(home.tree(&format!("/second/{CLAUDE}")), home.tree(CLAUDE));
    run_without_effect(&clone_of(&home), "sync --offline --yes").exits(1).says("tides");
    assert!(site.take_paths().is_empty());
}

#[test]
fn a_damaged_stored_copy_is_downloaded_again() {
    let (home, site) = installed();
    let files = home.tree(SHARED);
    for object in home.files(&format!("{DATA}/objects")) {
        home.write(&format!("{DATA}/objects/{object}"), "bit rot");
    }
    home.delete(SHARED);
    home.delete(CLAUDE);

    home.run("sync --yes").exits(0);
    assert_eq!(home.tree(SHARED), files);
    assert_eq!(site.take_paths(), ["/skills/tides.tar.gz"]);
    assert!(home.files_holding("bit rot").is_empty());
}

#[test]
fn missing_files_come_back_and_edits_need_force() {
    let (home, _site) = installed();
    home.delete(&format!("{SHARED}/ports.md"));
    home.write(&format!("{SHARED}/notes.md"), "mine");
    home.run("sync --yes").exits(0);
    assert_eq!(home.files(SHARED), ["SKILL.md", "notes.md", "ports.md"]);

    home.write(&format!("{CLAUDE}/ports.md"), "Cork\n");
    run_without_effect(&home, "sync --yes").exits(1).says("ports.md was modified").says("--force");
    home.run("sync --yes --force").exits(0).says("saved as version 2");
    assert_eq!(home.read(&format!("{CLAUDE}/ports.md")), "Brest\n");
    assert_eq!(version_kinds(&home), ["installed", "edited"]);
}

#[test]
fn a_clone_that_came_with_its_skills_needs_nothing() {
    let (original, site) = installed();
    let clone = home();
    copy(&original, &clone, ".");
    run_without_effect(&clone, "sync").exits(0);
    assert!(site.take_paths().is_empty());
}

#[test]
fn the_lock_keeps_scheme_port_and_path() {
    let (original, site) = (home(), Site::start());
    site.index("/docs", &[site.index_entry("ebb", "/docs/ebb.md", skill_md("ebb", "Out."))]);
    original.run(&format!("{} --all --yes", site.url("/docs"))).exits(0);

    let lock: toml::Table = original.read(LOCK).parse().unwrap();
    let field = |name: &str| lock["skills"]["ebb"][name].as_str().unwrap();
    assert_eq!(field("source").trim_end_matches('/'), site.url("/docs"));
    assert_eq!(field("discovery"), site.url(&format!("/docs{}", Site::INDEX)));
    assert_eq!(field("url"), site.url("/docs/ebb.md"));
    let clone = clone_of(&original);
    clone.run("sync --yes").exits(0);
    assert_eq!(clone.tree(""), original.tree(""));
}

#[test]
fn files_that_were_downloaded_one_by_one_are_held_to_their_hashes() {
    let (original, site) = (home(), Site::start());
    let entry = json!({"name": "ebb", "description": "Out.", "files": ["SKILL.md", "table.md"]});
    site.file(Site::OLD_INDEX, json!({"skills": [entry]}).to_string());
    site.file("/.well-known/skills/ebb/SKILL.md", skill_md("ebb", "Out."));
    site.file("/.well-known/skills/ebb/table.md", "low");
    add_all(&original, &site);

    let clone = clone_of(&original);
    clone.run("sync --yes").exits(0);
    assert_eq!(clone.tree(""), original.tree(""));

    site.file("/.well-known/skills/ebb/table.md", "high");
    run_without_effect(&clone_of(&original), "sync --yes").exits(5).says("table.md");
    site.reply("/.well-known/skills/ebb/table.md", Reply::status(404));
    let output = run_without_effect(&clone_of(&original), "sync --yes").says("update ebb");
    assert_ne!(output.code, Some(0));
}

#[test]
fn a_skill_that_is_gone_is_named_and_the_others_are_installed() {
    let (original, site) = (home(), Site::start());
    publish_each(&site, &["ebb", "flood"], "Body.");
    add_all(&original, &site);
    site.reply("/skills/ebb/SKILL.md", Reply::status(404));

    let clone = clone_of(&original);
    clone.run("sync --yes").exits(1).says("skipped `ebb`").says("404");
    assert_eq!(clone.files(".agents/skills"), ["flood/SKILL.md"]);
}

#[test]
fn a_cloned_lock_grants_no_other_origin() {
    let (original, site, mirror) = (home(), Site::start(), Site::start());
    mirror.file("/ebb/SKILL.md", skill_md("ebb", "Out."));
    site.llms_txt(&format!("- [ebb]({}): Out.", mirror.url("/ebb/SKILL.md")));
    let grant = format!("--allow-origin {}", mirror.origin());
    original.run(&format!("{} --all --yes {grant}", site.origin())).exits(0);
    mirror.take_requests();

    let clone = clone_of(&original);
    for command in ["sync --yes", "update --yes", "outdated"] {
        run_without_effect(&clone, command).exits(4).says(&grant);
    }
    assert!(mirror.take_paths().is_empty());

    clone.run(&format!("sync --yes {grant}")).exits(0);
    assert_eq!(clone.tree(""), original.tree(""));
    // This user has now approved that origin for this skill.
    clone.run("outdated").exits(0);
}

#[test]
fn a_token_reaches_the_site_and_never_the_disk() {
    let (mut original, site) = (home(), Site::start());
    publish_each(&site, &["ebb"], "Out.");
    site.reply("/skills/ebb/SKILL.md", Reply::ok(skill_md("ebb", "Out.")).needs_token("s3same"));
    let token = format!("--token-env {}=TOKEN", site.origin());
    original.set("TOKEN", "s3same").run(&format!("{} --all -y {token}", site.origin())).exits(0);

    let mut clone = clone_of(&original);
    clone.run("sync --yes").exits(1).says("401");
    clone.set("TOKEN", "s3same").run(&format!("sync --yes {token}")).exits(0);
    assert!(original.files_holding("s3same").is_empty());
    assert!(clone.files_holding("s3same").is_empty());
}

#[test]
fn a_project_without_a_lock_is_an_error() {
    run_without_effect(&home(), "sync --yes").exits(1).says(LOCK);
}

#[test]
fn a_link_whose_parameter_the_lock_leaves_out_is_taken_from_the_listing() {
    let (mut home, site) = (home(), Site::start());
    let (link, text) = ("/tides/SKILL.md?sig=hunter2", skill_md("tides", "Body."));
    let hash = sha256(&text);
    site.llms_txt(&format!("- [tides]({link}): Tides. <!-- skill: {{\"sha256\":\"{hash}\"}} -->"))
        .file(link, text);
    let token = format!("--token-env {}=TOKEN", site.origin());
    home.set("TOKEN", "secret").run(&format!("{} --yes {token}", site.origin())).exits(0);
    assert!(!home.read(LOCK).contains("hunter2"));
    site.take_requests();
    home.run(&format!("update --yes {token}")).exits(0).never_says("warning");
    assert_eq!(site.take_skill_paths(), [""; 0]);

    let mut clone = clone_of(&home);
    clone.set("TOKEN", "secret").run(&format!("sync --yes {token}")).exits(0);
    assert_eq!(clone.tree(".agents"), home.tree(".agents"));

    // The listing decides only where to look.
    site.llms_txt(&format!("- [tides]({link}): Tides.")).file(link, skill_md("tides", "Other."));
    let clone = clone_of(&home);
    clone.run("sync --yes").exits(1);
    assert_eq!(clone.files_holding("Other."), [""; 0]);
}

#[test]
fn a_skill_that_has_moved_is_held_to_the_lock_and_to_the_rules_on_origins() {
    let (home, site, other) = (home(), Site::start(), Site::start());
    let text = skill_md("tides", "See [notes](notes.md).");
    site.llms_txt("- [tides](/old/SKILL.md): Tides.").file("/old/SKILL.md", &text);
    add_all(&home, &site);
    site.llms_txt(&format!("- [tides]({}): Tides.", other.url("/SKILL.md")));
    site.reply("/old/SKILL.md", Reply::status(404));
    other.file("/SKILL.md", &text);
    let (clone, granted) =
        (clone_of(&home), format!("sync --yes --allow-origin {}", other.origin()));
    clone.run("sync --yes").exits(4).says("--allow-origin");
    assert_eq!(other.take_paths(), [""; 0]);

    let lock = home.read(LOCK);
    clone.write(LOCK, lock.replacen(&sha256(&text), &sha256("other"), 1));
    clone.run(&granted).exits(1);
    clone.write(LOCK, lock);
    clone.run(&granted).exits(0).says(&format!("are from {}", other.url("/SKILL.md")));
}

#[test]
fn a_moved_skill_is_found_past_a_cached_listing_a_dead_host_and_an_approved_redirect() {
    let (theirs, mine, site, mirror) = (home(), home(), Site::start(), Site::start());
    let list = |url: &str, body: &str| {
        let digest = sha256(skill_md("tides", body));
        let entry = format!("- [tides]({url}): Tides. <!-- skill: {{\"sha256\":\"{digest}\"}} -->");
        mirror.reply("/llms.txt", Reply::ok(format!("## Skills\n{entry}")).cached("max-age=600"));
    };
    site.reply("/llms.txt", Reply::redirect(302, &mirror.url("/llms.txt")));
    mirror.file("/1/SKILL.md", skill_md("tides", "One."));
    mirror.file("/2/SKILL.md", skill_md("tides", "Two."));
    let add = format!("{} --yes --allow-origin {}", site.origin(), mirror.origin());
    list("/1/SKILL.md", "One.");
    mine.run(&add).exits(0);
    list("/2/SKILL.md", "Two.");
    theirs.run(&add).exits(0);

    // Nobody trusts this one's certificate.
    let retired = Site::start_tls();
    let lock = theirs.read(LOCK).replace(&mirror.url("/2/SKILL.md"), &retired.url("/SKILL.md"));
    mine.write(LOCK, lock);
    mine.run(&format!("sync --yes --allow-origin {}", retired.origin())).exits(0);
    assert_eq!(mine.read(&format!("{SHARED}/SKILL.md")), skill_md("tides", "Two."));
}

#[test]
fn an_update_records_that_linked_files_have_left_another_origin() {
    let (home, site, cdn) = (home(), Site::start(), Site::start());
    let serve = |host: &Site| {
        host.file("/a/SKILL.md", skill_md("tides", "See [notes](notes.md)."))
            .file("/a/notes.md", "Notes.");
    };
    serve(&cdn);
    site.llms_txt("- [tides](/a/SKILL.md): Tides.")
        .reply("/a/SKILL.md", Reply::redirect(302, &cdn.url("/a/SKILL.md")));
    home.run(&format!("{} --yes --allow-origin {}", site.origin(), cdn.origin())).exits(0);
    serve(&site);
    home.run("update --yes").exits(0);
    clone_of(&home).run("sync --yes").exits(0);
}
