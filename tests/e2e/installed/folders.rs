//! The folders that skills go to: agents can read them, and they keep to their owners.

use skillfetch_testkit::{Site, skill_md};

use super::{
    CLAUDE, LOCK, SHARED, installed, publish_each, publish_first, publish_second, published,
    run_without_effect, version_kinds,
};
use crate::home;

#[test]
fn a_named_agent_gets_real_files_in_a_folder_that_is_made_for_it() {
    for (flag, folder) in [("", CLAUDE.to_owned()), ("-g", format!("~/{CLAUDE}"))] {
        let (home, site) = (home(), Site::start());
        publish_first(&site);
        home.run(&format!("{} --all --yes -a claude-code {flag}", site.origin())).exits(0);

        let kind = |path: &str| home.path(path).symlink_metadata().unwrap().file_type();
        assert!(kind(&folder).is_dir() && kind(&format!("{folder}/SKILL.md")).is_file());
        assert_eq!(home.read(&format!("{folder}/SKILL.md")), skill_md("tides", "First edition."));
        assert!(!home.exists(".agents") && !home.exists("~/.agents"));
    }
}

#[test]
fn two_folders_are_independent_copies() {
    let (home, _site) = installed();
    home.write(&format!("{SHARED}/ports.md"), "Cork\n");
    assert_eq!(home.read(&format!("{CLAUDE}/ports.md")), "Brest\n");
}

#[test]
fn one_name_from_two_origins_is_a_conflict_that_an_alias_solves() {
    let ((home, _site), other) = (installed(), Site::start());
    publish_each(&other, &["tides"], "Rival.");
    let add = format!("{} --all --yes", other.origin());
    run_without_effect(&home, &format!("{add} --force")).exits(1).says("--as");

    home.run(&format!("{add} --as rival")).exits(0);
    let first = home.tree(SHARED);
    publish_each(&other, &["tides"], "Rival, again.");
    home.run("update --yes").exits(0);
    assert_eq!(home.read(".agents/skills/rival/SKILL.md"), skill_md("tides", "Rival, again."));
    assert_eq!(home.tree(SHARED), first);
}

#[test]
fn a_folder_of_the_users_is_replaced_only_with_force_and_can_be_had_back() {
    let (home, site) = published();
    home.write(&format!("{CLAUDE}/SKILL.md"), "my own skill");
    let (own, add) = (home.tree(CLAUDE), format!("{} --all --yes", site.origin()));
    run_without_effect(&home, &add).exits(1).says("--as");

    home.run(&format!("{add} --force")).exits(0);
    assert_eq!(version_kinds(&home), ["replaced", "installed"]);
    home.run("pin tides 1").exits(0);
    assert_eq!(home.tree(CLAUDE), own);
}

#[cfg(unix)]
#[test]
fn two_targets_that_are_one_folder_are_written_once() {
    let (home, site) = published();
    super::symlink(&home, ".claude/skills", "../.agents/skills");
    crate::add_all(&home, &site);
    publish_second(&site);
    home.run("update --yes").exits(0);
    home.run("disable tides").exits(0);
    home.run("enable tides").exits(0);
    assert_eq!(home.files(CLAUDE), ["SKILL.md", "moon.md"]);

    home.run("remove tides --yes").exits(0);
    assert!(home.path(".claude/skills").is_symlink() && !home.exists(SHARED));
}

#[test]
fn an_update_goes_to_the_recorded_folder_from_wherever_it_is_run() {
    let (mut home, site) = published();
    home.run(&format!("{} --all --yes --dir ./skills/vendor", site.origin())).exits(0);
    assert!(home.read(LOCK).contains("targets = [\"skills/vendor\"]"));
    publish_second(&site);

    home.enter("skills").run("update --yes").exits(0);
    assert_eq!(home.files("skills"), ["vendor/tides/SKILL.md", "vendor/tides/moon.md"]);
    home.run("pin tides 1").exits(0);
    assert_eq!(home.files("skills"), ["vendor/tides/SKILL.md", "vendor/tides/ports.md"]);
    assert!(!home.exists(SHARED) && !home.exists(CLAUDE));
}

#[test]
fn a_folder_outside_the_project_is_recorded_for_the_user() {
    let (home, site) = published();
    home.run(&format!("{} --all --yes --dir ../elsewhere", site.origin())).exits(0);
    assert!(!home.exists(LOCK));
    publish_second(&site);

    home.run("update -g --yes").exits(0);
    assert_eq!(home.files("/elsewhere"), ["tides/SKILL.md", "tides/moon.md"]);
    home.run("remove tides --dir ../elsewhere --yes").exits(0);
    assert!(!home.exists("/elsewhere/tides"));
}

#[test]
fn a_skill_is_not_installed_inside_another() {
    let ((home, _site), other) = (installed(), Site::start());
    publish_each(&other, &["ebb"], "Out.");
    let add = format!("{} --all --yes --dir {SHARED}", other.origin());
    run_without_effect(&home, &add).exits(1).says("overlap");
}
