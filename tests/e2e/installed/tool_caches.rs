//! Using a skill never makes it count as edited.

use skillfetch_testkit::Site;

use super::{SHARED, installed, publish_second, states, tides, version_kinds};
use crate::{add_all, home};

const BYTECODE: &str = "scripts/__pycache__/m.cpython-311.pyc";
const PACKAGES: [&str; 3] = ["env/lib/a.py", "env/pyvenv.cfg", "node_modules/a/index.js"];

#[test]
fn caches_are_listed_and_count_for_no_command() {
    let (home, site) = installed();
    for path in PACKAGES.into_iter().chain([BYTECODE]) {
        home.write(&format!("{SHARED}/{path}"), "made by a tool");
    }
    home.run("verify").exits(0).says(&format!("cache {SHARED}/{BYTECODE}"));
    let folder = &home.run("verify --json").exits(0).json()["skills"][0]["folders"][0];
    assert_eq!(folder["caches"].as_array().unwrap().len(), 4);
    home.run("sync").exits(0).says("Unchanged");

    publish_second(&site);
    home.run("update --yes").exits(0).never_says("of yours");
    assert!(PACKAGES.iter().all(|path| home.exists(&format!("{SHARED}/{path}"))));
    assert!(!home.exists(&format!("{SHARED}/scripts")));
    home.run("verify").exits(0);
    home.run("remove tides --yes").exits(0).never_says("saved");
    assert_eq!(version_kinds(&home), ["installed", "installed"]);
}

#[test]
fn published_bytecode_may_be_rewritten_but_no_other_published_file() {
    let (home, site) = (home(), Site::start());
    let files = [(BYTECODE, "old"), ("node_modules/a/index.js", "a"), ("scripts/m.py", "")];
    site.publish(&[("tides", tides("First.", &files))]);
    add_all(&home, &site);
    home.write(&format!("{SHARED}/{BYTECODE}"), "rewritten");
    assert_eq!(states(&home), ["ok"]);
    home.run("verify").exits(0).says(BYTECODE);
    home.run("sync").exits(0);
    site.publish(&[("tides", tides("Second.", &files))]);
    home.run("update --yes").exits(0);
    assert_eq!(home.read(&format!("{SHARED}/{BYTECODE}")), "old");

    home.write(&format!("{SHARED}/scripts/CACHEDIR.TAG"), "");
    home.write(&format!("{SHARED}/scripts/os.py"), "");
    home.run("verify").exits(1).says(&format!("added {SHARED}/scripts/os.py"));
    home.write(&format!("{SHARED}/node_modules/a/index.js"), "changed");
    assert_eq!(states(&home), ["edited"]);
}

#[test]
fn a_folder_of_nothing_but_bytecode_is_in_nobodys_way() {
    let (home, site) = super::published();
    home.write(&format!("{SHARED}/{BYTECODE}"), "left by a checkout");
    home.write(&format!("{SHARED}/.cache/tokens.json"), "another tool's");
    home.run(&format!("{} --yes", site.origin())).exits(1).says("did not write it");
    home.delete(&format!("{SHARED}/.cache"));
    add_all(&home, &site);
    assert_eq!(states(&home), ["ok"]);
}

#[test]
fn the_users_file_beside_a_virtual_environment_is_saved() {
    let (home, _site) = installed();
    for path in
        ["package-lock.json", ".DS_Store", "a.egg-info/PKG-INFO", "mine/pyvenv.cfg", "mine/bin/pip"]
    {
        home.write(&format!("{SHARED}/{path}"), "made by a tool");
    }
    home.run("verify").exits(0);
    home.write(&format!("{SHARED}/mine/main.py"), "precious");
    home.run("remove tides --yes").exits(0).says("saved as version 2");
}
