//! Files of each format version, which every later release must read. Their origins do not exist, so
//! a command here makes no request, or makes it to a proxy that plays them.

use std::path::Path;

use serde_json::json;
use skillfetch_testkit::{Home, Member, Request, Signer, Site, sha256, skill_md, tar_gz};

use super::{CLAUDE, DATA, LOCK, SHARED, states, version_kinds};
use crate::home;
use crate::trust::serve;

const SAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/frozen/v1");
/// The signers of the two skills in `v2-signers`.
const CHARTS_KEY: &str = "ecdsa:e74997fe7a12e5460144dff2194ed361671b52e594cc37cb7f170ed5a72f90d6";
const TIDES_ROOT: &str = "root:c34ec4c949b16a7171e7d653f5870913f82654a2dacabda9df7de23c86d95fbb";

fn sample(name: &str) -> String {
    fs_err::read_to_string(Path::new(SAMPLES).join(name)).unwrap()
}

/// A project with the lock, on a machine with the history, and no skill on disk.
fn thawed() -> Home {
    thawed_from("../v1")
}

fn thawed_from(folder: &str) -> Home {
    let (home, sample) = (home(), |name: &str| sample(&format!("{folder}/{name}")));
    home.write(LOCK, sample(LOCK));
    let id = sha256(home.path("/project").as_os_str().as_encoded_bytes());
    home.write(&format!("{DATA}/history/{id}.json"), sample("history.json"));
    for object in fs_err::read_dir(Path::new(SAMPLES).join(folder).join("objects")).unwrap() {
        let name = format!("objects/{}", object.unwrap().file_name().display());
        home.write(&format!("{DATA}/{name}"), sample(&name));
    }
    home
}

#[test]
fn skills_of_repositories_and_folders_open_whole() {
    let home = thawed_from("../v2");
    let places = home.run("list --json").exits(0).column("skills", "subtree");
    let column = |key: &str| json!(places.iter().map(|place| &place[key]).collect::<Vec<_>>());
    assert_eq!(column("path"), json!(["skills/a", "skills/b", "d"]));
    assert_eq!(column("ref"), json!(["main", "v1", null]));
    home.run("sync --offline --yes").exits(0);
    for command in ["enable b", "pin a 1"] {
        home.run(command).exits(0);
    }
    assert!(home.exists(".agents/skills/b/run.sh") && home.exists(".agents/skills/d/SKILL.md"));
    assert_eq!(home.read(".agents/skills/a/SKILL.md"), skill_md("a", "First of a."));
    for command in ["pin a 2", "unpin a", "disable b"] {
        home.run(command).exits(0);
    }
    assert_eq!(home.read(LOCK), sample("../v2/skillfetch.lock"));
}

#[test]
fn an_agents_draft_opens_with_its_versions() {
    let home = thawed_from("../v2-drafts");
    home.configure("disable-unsigned = true");
    home.run("sync --offline --yes").exits(0);
    assert_eq!(home.run("list --json").column("skills", "publisher"), ["agent://draft"]);
    for (number, text) in [(1, "First.\n"), (2, "Second.\n")] {
        home.run(&format!("pin lesson {number}")).exits(0);
        assert!(home.read(".agents/skills/lesson/SKILL.md").ends_with(text));
    }
    home.run("unpin lesson").exits(0);
    assert_eq!(home.read(LOCK), sample("../v2-drafts/skillfetch.lock"));
}

#[test]
fn a_version_that_lists_only_its_changes_opens_whole() {
    let home = thawed_from("../v2-changes");
    home.run("sync --offline --yes").exits(0);
    for (number, last, count) in [(1, "39.md", 41), (2, "new.md", 40)] {
        home.run(&format!("pin big {number}")).exits(0);
        assert!(home.exists(&format!(".agents/skills/big/{last}")));
        assert_eq!(home.files(".agents/skills/big").len(), count);
    }
}

#[test]
fn whole_signatures_verify_from_the_lock_and_the_history() {
    let home = thawed_from("../v2-signers");
    home.configure("require = 'signature'");
    home.run("sync --offline --yes").exits(0);
    let list = home.run("list --json").exits(0);
    assert_eq!(list.column("skills", "proof"), ["signed", "signed"]);
    assert_eq!(list.column("skills", "signing_key"), [CHARTS_KEY, TIDES_ROOT]);
    for (number, leaf) in [(1, "CN=Tides 1"), (2, "CN=Tides 2")] {
        home.run(&format!("pin tides {number}")).exits(0);
        assert_eq!(
            home.run("show tides --json").json()["signer"],
            json!({"name": leaf, "root": "CN=Tides Root", "signed_as": "tides"})
        );
    }
    for command in ["unpin tides", "pin charts 1", "unpin charts"] {
        home.run(command).exits(0);
    }
    assert_eq!(home.read(LOCK), sample("../v2-signers/skillfetch.lock"));
}

#[test]
fn a_pinned_root_and_a_pinned_ecdsa_key_still_hold() {
    let (mut home, site) = (home(), Site::start_proxy(&["charts.example", "tides.example"]));
    home.set("https_proxy", site.origin());
    home.write("~/.config/skillfetch/proxy.pem", site.authority());
    home.configure("ca-file = 'proxy.pem'");
    let (path, keys) = (format!("{DATA}/keys.toml"), sample("../v2-signers/keys.toml"));
    home.write(&path, &keys);
    let installed = thawed_from("../v2-signers");
    installed.run("sync --offline --yes").exits(0);

    for (name, id) in [("charts", CHARTS_KEY), ("tides", TIDES_ROOT)] {
        let add = format!("{name}.example --yes --refresh");
        site.publish(&[(name, skill_md(name, "Unsigned."))]);
        home.run(&add).exits(5).says(id);
        let files = installed.tree(&format!(".agents/skills/{name}"));
        let members: Vec<_> = files.iter().map(|(path, bytes)| Member::File(path, bytes)).collect();
        site.publish(&[(name, tar_gz(&members))]);
        home.run(&add).exits(0).says(&format!("{id} known for this publisher"));
    }
    assert_eq!(home.read(&path), keys);
}

#[test]
fn the_lock_is_read_and_written_back_unchanged() {
    let home = home();
    home.write(LOCK, sample(LOCK));
    let list = home.run("list --json").exits(0);
    for (field, values) in [
        ("origin", json!(["https://charts.example", "https://tides.example"])),
        ("version", json!([null, "1.1.0"])),
        ("proof", json!(["digest", "signed"])),
        ("signing_key", json!([null, Signer::new(7).key()])),
        ("enabled", json!([false, true])),
        ("pinned", json!([false, true])),
    ] {
        assert_eq!(json!(list.column("skills", field)), values);
    }
    home.run("unpin tides").exits(0);
    assert_ne!(home.read(LOCK), sample(LOCK));
    home.run("pin tides").exits(0);
    assert_eq!(home.read(LOCK), sample(LOCK));
}

#[test]
fn every_version_of_the_history_can_be_installed() {
    let home = thawed();
    assert_eq!(version_kinds(&home), ["replaced", "installed", "installed", "edited"]);
    home.run("sync --offline --yes").exits(0);
    assert_eq!(states(&home), ["disabled", "ok"]);
    assert!(home.read(&format!("{CLAUDE}/SKILL.md")).ends_with("Use metres.\n"));
    #[cfg(unix)]
    assert_eq!(super::mode(&home, &format!("{CLAUDE}/scripts/height.sh")), 0o755);

    for (number, text) in [(1, "My own tides."), (2, "First edition."), (3, "Second edition.")] {
        home.run(&format!("pin tides {number}")).exits(0);
        assert!(home.read(&format!("{SHARED}/SKILL.md")).trim_end().ends_with(text));
    }
    assert_eq!(version_kinds(&home).len(), 4);
}

#[cfg(unix)]
#[test]
fn a_disabled_skill_comes_back_with_the_users_files() {
    let home = thawed();
    home.run("enable charts").exits(0);
    assert_eq!(home.read(".agents/skills/charts/private/notes.md"), "My harbour.\n");
    assert_eq!(super::mode(&home, ".agents/skills/charts/private"), 0o700);
    assert_eq!(home.tree(".agents/skills/charts")["key.md"], b"-> references/symbols.md");
}

#[test]
fn a_pinned_key_still_holds() {
    let (home, site) = (home(), Site::start());
    let keys = sample("keys.toml").replace("https://tides.example", &site.origin());
    home.write(&format!("{DATA}/keys.toml"), keys);
    site.index("", &[site.index_entry("tides", "/tides.md", skill_md("tides", "Unsigned."))]);

    home.run(&format!("{} --all --yes", site.origin())).exits(5).says(&Signer::new(7).key());
}

#[test]
fn a_key_that_is_pinned_for_a_path_still_holds() {
    let (home, site) = (home(), Site::start());
    let keys = sample("../v2/keys.toml").replace("https://tides.example", &site.origin());
    home.write(&format!("{DATA}/keys.toml"), &keys);
    for (base, seed) in [("", 7), ("/other", 7), ("/harbour", 8)] {
        let add = format!("{} --all --yes --refresh --as s{}", site.url(base), base.len());
        serve(&site, base, &["tides"], "Unsigned.", None);
        home.run(&add).exits(5).says(&Signer::new(seed).key());
        serve(&site, base, &["tides"], "Signed.", Some(&Signer::new(seed)));
        home.run(&add).exits(0);
    }
    assert_eq!(home.read(&format!("{DATA}/keys.toml")), keys);
}

#[test]
fn a_released_history_speaks_for_a_publisher_at_a_path() {
    let home = thawed();
    let at_path =
        |text: String| text.replace("https://charts.example/", "https://charts.example/docs/");
    let history = format!("{DATA}/history/{}", home.files(&format!("{DATA}/history"))[0]);
    home.write(&history, at_path(sample("history.json")));
    home.write(LOCK, at_path(sample(LOCK)).replace("enabled = false", "enabled = true"));
    home.configure("disable-unsigned = true");
    home.run("sync --offline --dry-run").exits(0).says(".agents/skills/charts");
}

#[test]
fn the_configuration_still_rules() {
    let (mut home, site) = (home(), Site::start_proxy(&["tides.example", "files.example"]));
    home.set("https_proxy", site.origin()).set("TIDES_TOKEN", "secret");
    home.configure(&sample("config.toml"));
    home.write("~/.config/skillfetch/company.pem", site.authority());
    let (small, large) = (skill_md("tides", "Small."), skill_md("large", &"x".repeat(4096)));
    let mut entries = [
        site.index_entry("tides", "/tides.md", small),
        site.index_entry("large", "/large.md", large),
    ];
    entries[0]["url"] = "https://files.example/tides.md".into();
    site.index("", &entries);

    home.run("tides.example --all --yes").exits(1).says("download-bytes");
    let has_token = |request: &Request| request.header("authorization") == Some("Bearer secret");
    assert!(site.take_requests().iter().any(has_token));
    assert_eq!(states(&home), ["disabled"]);
    home.run("enable tides").exits(0);
    assert!(home.exists(CLAUDE) && !home.exists(SHARED));
    home.run("denied.example --list").exits(5).says("deny-origins");
    home.run("other.example --list").exits(5).says("only-origins");
    home.run("https://files.example/tides.md --as other --yes").exits(5).says("digest");
}

#[test]
fn an_interrupted_commit_is_undone_or_finished() {
    for (is_committed, expected) in [(false, "Old."), (true, "New.")] {
        let home = home();
        let project = json!(home.path("/project")).to_string();
        let journal = sample("journal.swapping").replace("PROJECT", project.trim_matches('"'));
        home.write(&format!("{DATA}/journal.swapping"), journal);
        home.write(&format!("{DATA}/process.lock"), "");
        home.write("notes.md", "New.");
        home.write(".stage/0.old", "Old.");
        if !is_committed {
            home.write(".stage/lock", "");
        }
        home.run("list").exits(0).says("an earlier command was interrupted");
        assert_eq!((home.read("notes.md").as_str(), home.exists(".stage")), (expected, false));
    }
}

#[cfg(unix)]
#[test]
fn an_unsigned_skill_that_was_let_through_still_is() {
    let home = thawed();
    home.configure("disable-unsigned = true");
    home.write(LOCK, sample(LOCK).replace("enabled = false", "enabled = true"));
    home.run("sync --offline --yes").exits(0);
    assert!(home.exists(".agents/skills/charts"));
}

#[test]
fn what_was_approved_needs_no_second_acceptance() {
    let home = thawed();
    let keys = sample("keys.toml").replace(&Signer::new(7).key(), &Signer::new(8).key());
    home.write(&format!("{DATA}/keys.toml"), keys);
    home.run("sync --offline --yes").exits(0);
    home.run("pin tides 3").exits(0);
    home.delete(CLAUDE);
    home.run("sync --offline --yes").exits(0);
    assert!(home.exists(CLAUDE));
}
