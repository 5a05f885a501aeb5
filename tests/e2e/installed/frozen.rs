//! Files of format version 1, which every later release must read. Their origins do not exist, so
//! each command here is one that makes no request.

use std::path::Path;

use serde_json::json;
use skillfetch_testkit::{Home, Signer, Site, sha256, skill_md};

use super::{CLAUDE, DATA, LOCK, SHARED, states, version_kinds};
use crate::home;

const SAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/frozen/v1");

fn sample(name: &str) -> String {
    fs_err::read_to_string(Path::new(SAMPLES).join(name)).unwrap()
}

/// A project with the lock, on a machine with the history, and no skill on disk.
fn thawed() -> Home {
    let home = home();
    home.write(LOCK, sample(LOCK));
    let id = sha256(home.path("/project").as_os_str().as_encoded_bytes());
    home.write(&format!("{DATA}/history/{id}.json"), sample("history.json"));
    for object in fs_err::read_dir(Path::new(SAMPLES).join("objects")).unwrap() {
        let name = format!("objects/{}", object.unwrap().file_name().display());
        home.write(&format!("{DATA}/{name}"), sample(&name));
    }
    home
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
