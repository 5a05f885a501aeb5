//! `disable` and `enable` lose nothing.

use super::{
    CLAUDE, SHARED, installed, publish_second, published, replace_in, run_without_effect, states,
};

#[test]
fn each_folder_comes_back_as_it_was() {
    let (home, site) = installed();
    replace_in(&home, &format!("{SHARED}/SKILL.md"), "First", "My");
    home.delete(&format!("{CLAUDE}/ports.md"));
    home.write(&format!("{CLAUDE}/mine/.env"), [0, 159, 146, 150]);
    fs_err::create_dir(home.path(&format!("{CLAUDE}/empty"))).unwrap();
    let project = home.tree("");

    home.run("disable tides").exits(0);
    assert!(home.files("/").iter().all(|path| !path.ends_with("SKILL.md")));
    assert_eq!(states(&home), ["disabled"]);
    home.run("verify").exits(0);
    run_without_effect(&home, "disable tides").exits(0).says("already disabled");

    home.run("enable tides").exits(0);
    assert_eq!(home.tree(""), project);
    assert!(site.take_paths().is_empty());
}

#[cfg(unix)]
#[test]
fn modes_and_links_come_back_too() {
    use super::{mode, set_mode, symlink};

    let (home, _site) = installed();
    home.write("/outside/data", "not the skill's");
    home.write(&format!("{SHARED}/private/.env"), "KEY=1");
    symlink(&home, &format!("{SHARED}/link"), home.path("/outside"));
    let modes = [("private/.env", 0o600), ("private", 0o700), ("ports.md", 0o755), ("", 0o700)];
    for (path, mode) in modes {
        set_mode(&home, &format!("{SHARED}/{path}"), mode);
    }
    let project = home.tree("");

    home.run("disable tides").exits(0);
    home.run("enable tides").exits(0);
    assert_eq!(home.tree(""), project);
    assert_eq!(modes.map(|(path, _)| (path, mode(&home, &format!("{SHARED}/{path}")))), modes);
    assert_eq!(home.files_holding("not the skill's"), ["outside/data"]);
}

#[test]
fn a_skill_added_disabled_stays_out_of_sight_through_an_update() {
    let (home, site) = published();
    home.run(&format!("{} --all --yes --disabled", site.origin())).exits(0);
    publish_second(&site);
    home.run("update --yes").exits(0);
    assert_eq!(home.files(""), [".claude/settings.json", "skillfetch.lock"]);

    home.run("enable tides").exits(0);
    assert_eq!(home.files(CLAUDE), ["SKILL.md", "moon.md"]);
    home.run("verify").exits(0);
}

#[test]
fn edits_are_protected_while_the_skill_is_disabled() {
    let (home, site) = installed();
    home.write(&format!("{SHARED}/ports.md"), "Cork\n");
    home.run("disable tides").exits(0);
    publish_second(&site);
    run_without_effect(&home, "update --yes").exits(1).says("ports.md was modified");
}

#[test]
fn enable_leaves_a_folder_that_took_the_place() {
    let (home, _site) = installed();
    home.run("disable tides").exits(0);
    home.write(&format!("{CLAUDE}/SKILL.md"), "my own skill");
    run_without_effect(&home, "enable tides").exits(1).says(CLAUDE).says("move it away");
}

#[test]
fn disable_fails_if_agents_would_still_see_the_skill() {
    let (original, _site) = installed();
    let clone = super::clone_of(&original);
    clone.write(&format!("{CLAUDE}/SKILL.md"), "my own skill");
    run_without_effect(&clone, "disable tides").exits(1).says(CLAUDE);
}
