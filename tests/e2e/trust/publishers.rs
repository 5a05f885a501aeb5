//! Two projects on one host are two publishers.

use serde_json::json;
use skillfetch_testkit::{Home, Output, Reply, Signer, Site, skill_md};

use super::{LOCK, MAIN, clone, pin_key, replace_in_lock, serve};
use crate::home;

const KEYS: &str = "~/.local/share/skillfetch/keys.toml";

fn add(home: &Home, site: &Site, path: &str, flags: &str) -> Output {
    home.run(&format!("{} --yes --refresh {flags}", site.url(path)))
}

#[test]
fn they_do_not_share_a_key() {
    let (home, site) = (home(), Site::start());
    serve(&site, "/one", &["a"], "One.", Some(&Signer::new(1)));
    serve(&site, "/two", &["b"], "Two.", Some(&Signer::new(2)));
    serve(&site, "/one-more", &["c"], "Three.", None);
    for path in ["/one", "/two", "/one-more"] {
        add(&home, &site, path, "").exits(0);
    }
    let other = crate::home();
    other.write(LOCK, home.read(LOCK));
    for command in ["sync --yes", "update --yes"] {
        home.run(command).exits(0);
        other.run(command).exits(0);
    }

    serve(&site, "/two", &["b"], "Changed.", Some(&Signer::new(1)));
    home.run("update --yes").exits(5).says(&format!("{} signs with another key", site.url("/two")));
    other.run("update --yes").exits(5);
}

#[test]
fn they_do_not_replace_each_others_skills() {
    let (home, site) = (home(), Site::start());
    for base in ["/one", "/two", "", "/one/inner"] {
        serve(&site, base, &["a"], &format!("From {base}."), None);
    }
    add(&home, &site, "/one", "").exits(0);
    for path in ["/two", "/", "/one/inner", "/two/skills/a/SKILL.md"] {
        add(&home, &site, path, "--force")
            .exits(1)
            .says(&format!("from {}", site.url("/one")))
            .says("--as");
    }
    assert_eq!(home.read(MAIN), skill_md("a", "From /one."));
    add(&home, &site, "/two", "--as b").exits(0);
    assert_eq!(
        home.run("list --json").column("skills", "publisher"),
        [site.url("/one"), site.url("/two")]
    );

    home.run(&format!("remove --from {} --yes", site.url("/two"))).exits(0);
    assert_eq!(home.files(".agents/skills"), ["a/SKILL.md"]);
    home.run(&format!("remove --from {} --yes", site.origin())).exits(0);
    assert!(!home.exists(MAIN));
}

#[test]
fn a_key_covers_the_paths_below_it_until_one_gets_its_own() {
    let (home, site, own) = (home(), Site::start(), Signer::new(2));
    pin_key(&home, &site);
    assert!(home.read(KEYS).contains("version = 1"));
    serve(&site, "/team", &["a"], "One.", Some(&own));
    add(&home, &site, "/team", "").exits(5).says(&Signer::new(1).key());
    add(&home, &site, "/team", &format!("--accept-key {}", own.key())).exits(0);
    assert!(home.read(KEYS).contains("version = 2"));

    serve(&site, "/team", &["a"], "Two.", Some(&own));
    serve(&site, "", &["pinner"], "Two.", Some(&Signer::new(1)));
    for command in ["update --yes", "update --yes -g"] {
        home.run(command).exits(0).says("Updated 1 skill");
    }
    serve(&site, "", &["pinner"], "Three.", Some(&own));
    home.run("update --yes -g").exits(5);
}

#[test]
fn another_spelling_or_base_path_does_not_slip_from_under_a_key() {
    let (theirs, mine, site) = (home(), home(), Site::start());
    serve(&site, "/docs", &["pinner"], "Signed.", Some(&Signer::new(1)));
    add(&mine, &site, "/docs", "-g").exits(0);
    for base in ["/docs", "/%64ocs"] {
        serve(&site, base, &["a"], "Unsigned.", None);
        add(&mine, &site, base, "").exits(5);
    }
    add(&mine, &site, "/docs/skills/a/SKILL.md", "").exits(5);

    add(&theirs, &site, "/docs", "").exits(0);
    clone(&theirs, &mine);
    replace_in_lock(
        &mine,
        &format!("source = \"{}", site.url("/docs")),
        &format!("source = \"{}", site.url("/else")),
    );
    mine.run("sync --yes").exits(5).says("--accept-unsigned a");

    // The site drops its listing, so that a page of it is covered by the root's.
    serve(&site, "", &["b"], "Unsigned.", None);
    site.reply(&format!("/docs{}", Site::INDEX), skillfetch_testkit::Reply::status(404));
    site.file("/docs/page.html", "<!DOCTYPE html><p>A page.");
    add(&mine, &site, "/docs/page.html", "").exits(5).says("--accept-unsigned b");
}

#[test]
fn the_users_word_on_one_publishers_skill_is_none_on_anothers() {
    let (mine, theirs, site) = (home(), home(), Site::start());
    serve(&site, "/one", &["a"], "One.", None);
    serve(&site, "/two", &["a"], "Two.", None);
    mine.configure("disable-unsigned = true");
    add(&mine, &site, "/one", "").exits(0);
    mine.run("enable a").exits(0);
    let own = mine.read(LOCK);

    add(&theirs, &site, "/two", "").exits(0);
    // A disabled one is synced, and so the history has versions of both publishers.
    mine.write(LOCK, theirs.read(LOCK).replace("enabled = true", "enabled = false"));
    mine.run("sync --yes").exits(0);
    mine.write(LOCK, theirs.read(LOCK));
    mine.run("sync --yes").exits(5).says("disable-unsigned");
    mine.write(LOCK, own);
    mine.run("sync --yes").exits(0);
    assert_eq!(mine.read(MAIN), skill_md("a", "One."));
}

#[test]
fn linking_anothers_file_takes_over_its_skill_only_by_force() {
    let (home, site) = (home(), Site::start());
    serve(&site, "/one", &["a"], "One.", None);
    add(&home, &site, "/one", "").exits(0);
    let lock = home.read(LOCK);
    let mut linked = site.index_entry("a", "/one/skills/a/SKILL.md", skill_md("a", "One."));
    linked["version"] = "2".into();
    let including = "---\nname: b\ndescription: B.\nincludes: [a]\n---\nBody.";
    site.index("/two", &[linked, site.index_entry("b", "/two/b.md", including)]);

    for flags in ["-s a", "-s b", "-s b --force"] {
        add(&home, &site, "/two", flags).exits(1).says("already installed");
        assert_eq!(home.read(LOCK), lock);
    }
    add(&home, &site, "/two", "-s a --force").exits(0).says("no longer from");
}

#[test]
fn an_import_is_held_to_the_key_of_the_recorded_url() {
    for body in ["Unsigned.", "Edited."] {
        let (home, site) = (home(), Site::start());
        serve(&site, "/docs", &["pinner"], "Signed.", Some(&Signer::new(1)));
        add(&home, &site, "/docs", "-g").exits(0);
        site.reply(&format!("/docs{}", Site::INDEX), Reply::status(404));
        site.file("/docs/page.html", "<!doctype html><html><body>A page.</body></html>");
        serve(&site, "", &["a"], "Unsigned.", None);
        home.write(MAIN, skill_md("a", body));
        let record = json!({"source": site.url("/docs/page.html"), "sourceType": "well-known"});
        home.write("skills-lock.json", json!({"version": 1, "skills": {"a": record}}).to_string());
        home.run("import --yes --refresh").exits(5).says("--accept-unsigned a");
        home.run("import --yes --refresh --accept-unsigned a").exits(0);
    }
}
