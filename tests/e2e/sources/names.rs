//! Skills whose names are not in Latin letters.

use skillfetch_testkit::{Site, skill_md};

use super::{LOCK, teammate_of};
use crate::home;

const NAMES: [&str; 4] = ["残高", "残高-api", "請求", "請求-api"];

fn publish(site: &Site, names: &[&str], body: &str) {
    let entry = |(number, name): (usize, &&str)| {
        let path = format!("/s{number}/SKILL.md");
        site.index_entry(name, &path, skill_md(name, body))
    };
    site.index("", &names.iter().enumerate().map(entry).collect::<Vec<_>>());
}

#[test]
fn each_gets_a_folder_of_its_own_name_for_its_whole_life() {
    let (home, site) = (home(), Site::start());
    publish(&site, &NAMES, "First.");
    for name in NAMES {
        home.write(&format!("/tree/{name}/SKILL.md"), skill_md(name, "First."));
    }
    home.run(&format!("{} --all --yes", site.origin())).exits(0);
    home.run("../tree --all --yes -g").exits(0);
    for folder in [".agents/skills", "~/.agents/skills"] {
        assert_eq!(home.tree(folder), home.tree("/tree"));
    }
    assert!(home.read(LOCK).contains("\nversion = 2\n"));
    let other = teammate_of(&home);
    other.run("sync --yes").exits(0);
    assert_eq!(other.tree(""), home.tree(""));

    publish(&site, &NAMES, "Second.");
    for command in
        ["update --yes", "disable 残高", "enable 残高", "remove 請求-api --yes", "verify"]
    {
        home.run(command).exits(0);
    }
    home.run("load 残高").exits(0).says("Second.");
    assert_eq!(home.run("list --json").column("skills", "name")[..3], NAMES[..3]);
    home.run(&format!("{} -s 在庫-api --yes", site.origin())).exits(1).says("no such skill");
}

#[test]
fn a_skill_with_a_name_is_never_called_like_its_host() {
    let (home, site) = (home(), Site::start());
    for name in ["残高", "🚀", "🔥"] {
        site.file("/SKILL.md", skill_md(name, "A."));
        home.run(&format!("{} --yes --refresh", site.url("/SKILL.md"))).exits(0);
    }
    let folders = home.files(".agents/skills");
    assert!(folders.len() == 3 && folders.iter().all(|path| !path.contains("127")), "{folders:?}");
}

/// The first release kept only the Latin part of a name.
#[test]
fn a_skill_that_is_locked_under_a_former_folder_name_syncs_and_updates() {
    let (first, site) = (home(), Site::start());
    publish(&site, &["残高-api"], "First.");
    first.run(&format!("{} --yes --as api", site.origin())).exits(0);
    assert!(first.read(LOCK).contains("\nversion = 1\n"));
    let home = teammate_of(&first);
    home.run("sync --yes").exits(0);
    publish(&site, &["残高-api"], "Second.");
    home.run("update --yes").exits(0);
    home.run(&format!("{} --yes", site.origin())).exits(0).says("Unchanged");
    assert_eq!(home.files(".agents/skills"), ["api/SKILL.md"]);
    assert_eq!(home.read(".agents/skills/api/SKILL.md"), skill_md("残高-api", "Second."));
}
