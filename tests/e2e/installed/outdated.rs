//! `outdated` compares, and changes nothing.

use serde_json::json;
use skillfetch_testkit::{Reply, Site, sha256, skill_md};

use super::{SHARED, installed, publish_each, publish_second, run_without_effect};
use crate::{add_all, home};

#[test]
fn each_listing_is_read_once_and_no_hashed_skill_is_requested() {
    let (home, site) = (home(), Site::start());
    publish_each(&site, &["ebb", "flood", "neap"], "Old.");
    add_all(&home, &site);
    run_without_effect(&home, "outdated").exits(0).says("nothing is newer");

    let skill = |name, body| (name, skill_md(name, body));
    site.publish(&[skill("ebb", "Old."), skill("flood", "New."), skill("neap", "Old.")]);
    site.take_requests();
    run_without_effect(&home, "outdated").exits(1).says("flood").never_says("neap");
    let paths = site.take_paths();
    assert_eq!(paths.iter().filter(|path| *path == "/llms.txt").count(), 1);
    assert!(paths.iter().all(|path| !path.starts_with("/skills/")), "{paths:?}");
    home.run("outdated ebb").exits(0);
}

#[test]
fn a_fresh_cached_listing_is_revalidated() {
    let (home, site) = (home(), Site::start());
    let publish = |version: &str| {
        let body = skill_md("ebb", version);
        let comment = json!({"version": version, "sha256": sha256(&body)});
        let listing =
            format!("# Sea\n\n## Skills\n\n- [ebb](/ebb/SKILL.md): Out. <!-- skill: {comment} -->");
        site.file("/ebb/SKILL.md", body);
        site.reply("/llms.txt", Reply::ok(listing).cached("max-age=3600"));
    };
    publish("1.0.0");
    add_all(&home, &site);
    site.take_requests();

    home.run("outdated").exits(0);
    let requests = site.take_requests();
    assert!(requests.iter().any(|request| request.path == "/llms.txt" && request.status == 304));

    publish("1.1.0");
    let output = home.run("outdated --json --color always").exits(1);
    assert!(!output.stdout.contains('\x1b'));
    assert_eq!(output.json()["schema_version"], 1);
    let expected = json!([{
        "name": "ebb", "origin": site.origin(), "status": "outdated",
        "version": "1.0.0", "latest_version": "1.1.0", "pinned": false,
    }]);
    assert_eq!(output.json()["skills"], expected);
}

#[test]
fn with_no_declared_hash_a_change_of_any_listed_file_is_found() {
    let (home, site) = (home(), Site::start());
    let entry = json!({"name": "ebb", "description": "Out.", "files": ["SKILL.md", "table.md"]});
    site.file(Site::OLD_INDEX, json!({"skills": [entry]}).to_string());
    let serve = |file: &str, body: &str| {
        let reply = Reply::ok(body).cached("max-age=3600");
        site.reply(&format!("/.well-known/skills/ebb/{file}"), reply);
    };
    serve("SKILL.md", &skill_md("ebb", "Out."));
    serve("table.md", "low water");
    add_all(&home, &site);
    home.run("outdated").exits(0);

    serve("table.md", "high water");
    let output = home.run("outdated --json").exits(1).says("outdated");
    assert_ne!(output.column("skills", "hash"), output.column("skills", "latest_hash"));
    assert!(home.files_holding("high water").is_empty());
    home.run("update --yes").exits(0);
    assert_eq!(home.read(".agents/skills/ebb/table.md"), "high water");
}

#[test]
fn a_withdrawn_skill_is_reported_and_kept() {
    let (home, site) = installed();
    publish_each(&site, &["ebb"], "Out.");

    let output = run_without_effect(&home, "outdated --json").exits(1);
    assert_eq!(output.column("skills", "status"), ["withdrawn"]);
    run_without_effect(&home, "update --yes").exits(1).says("withdrawn").says("is kept");

    // The hint offers a pin as the way to go on with it.
    home.run("pin tides").exits(0);
    home.run("outdated").exits(0).says("withdrawn, pinned");
    home.run("update --yes").exits(0);
    assert!(home.exists(SHARED));
}

#[test]
fn a_listing_that_cannot_be_read_is_no_withdrawal() {
    let (home, site) = installed();
    site.reply("/llms.txt", Reply::status(403));
    let output = run_without_effect(&home, "outdated --json").exits(1).says("403");
    assert_eq!(output.column("skills", "status"), ["failed"]);
}

#[test]
fn a_pinned_skill_is_still_compared() {
    let (home, site) = installed();
    home.run("pin tides").exits(0);
    publish_second(&site);
    home.run("outdated").exits(1).says("outdated, pinned").says("unpin");
}

#[test]
fn offline_it_requests_nothing() {
    let (home, site) = installed();
    publish_second(&site);
    for command in ["outdated --offline", "update --offline --yes"] {
        run_without_effect(&home, command).never_says("Second edition.");
    }
    assert!(site.take_paths().is_empty());
}

#[test]
fn hashes_stand_in_for_versions_that_do_not_differ() {
    let (home, site) = (home(), Site::start());
    publish_each(&site, &["ebb"], "Old.");
    add_all(&home, &site);
    publish_each(&site, &["ebb"], "New.");
    let [old, new] = ["Old.", "New."].map(|body| sha256(skill_md("ebb", body)));
    home.run("outdated").exits(1).says(&format!("{} {} outdated", &old[..12], &new[..12]));
    assert_eq!(home.run("outdated --json").column("skills", "latest_hash"), [new]);
}
