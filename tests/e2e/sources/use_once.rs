//! `skillfetch use`.

use skillfetch_testkit::skill_md;

use super::{served, write_skills};
use crate::{home, site_with};

#[test]
fn the_instructions_go_to_standard_output_after_a_yes_and_nothing_is_written() {
    let (home, site) = (home(), site_with(&["a", "b"]));
    let command = format!("use {} -s a", site.origin());
    home.run(&command).exits(4).says("--yes");
    assert_eq!(site.take_skill_paths().len(), 0);
    let mut terminal = home.terminal(&command);
    assert!(!terminal.expect("Use a?").press("\r").exits(4).screen().contains("Secret"));
    home.terminal(&command).expect("Use a?").press("y\r").expect("Secret of a.").exits(0);

    assert_eq!(
        home.run(&format!("{command} --yes")).exits(0).says("sha256").stdout,
        "Secret of a.\n"
    );
    assert_eq!(
        home.run(&format!("{command} -y --json")).column("skills", "instructions"),
        ["Secret of a."]
    );
    assert!(home.files_holding("Secret").is_empty() && home.files("").is_empty());
    home.run(&format!("use {} --yes", site.origin())).exits(2).says("--skill");
}

#[test]
fn the_rules_of_an_install_hold_and_a_skills_text_stays_text() {
    let home = home();
    write_skills(&home, &["b"]);
    home.write("a/SKILL.md", skill_md("a", "Clear \u{1b}[2J it."));
    home.run("use ./a --yes").exits(0).says("Clear").never_says("\u{1b}");
    assert_eq!(home.run("use ./b --yes --require digest").exits(5).stdout, "");
}

#[test]
#[ignore = "needs git"]
fn the_files_that_are_not_printed_are_mentioned() {
    let (_forge, _, url) = served();
    let output =
        home().run(&format!("use {url}@a --yes")).exits(0).says("has 1 file beside SKILL.md");
    assert_eq!(output.stdout, "First of a.\n");
}
