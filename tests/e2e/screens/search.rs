//! The Search pane of `ui`.

use serde_json::json;
use skillfetch_testkit::Reply;

use super::*;

const CTRL_R: &str = "\x12";

#[test]
fn a_source_is_listed_previewed_and_installed_through_the_review() {
    let site = site_with(&["a", "b", "c"]);
    for size in SIZES {
        let home = home();
        let mut terminal = ui(&home, size);
        terminal.press(RIGHT).press(&site.origin()).expect("enter lists this source's skills");
        assert_eq!(site.take_paths(), [""; 0]);
        terminal.press("\r").expect("›[ ] a  Use for a.").expect("Found 3 skills");
        assert_eq!(site.take_skill_paths(), [""; 0]);

        terminal
            .press(CTRL_O)
            .expect("6 │ Secret of a.")
            .press("q")
            .expect("0 picked")
            .expect_no("esc cancels");
        assert_eq!(site.take_skill_paths(), ["/skills/a/SKILL.md"]);
        assert_eq!(home.files_holding("Secret of"), [""; 0]);

        terminal
            .press("a")
            .expect("3 picked")
            .press(" \r")
            .expect("Install 2 skills?")
            .press("yn\r");
        terminal.expect("Installed 1 skill").expect("[ ] b  (installed)").expect("1 picked");
        assert_eq!(installed(&home), ["b"]);

        terminal.press("a/c\rs").expect("0 picked · 1 of 1").expect("For the user").press("\r");
        terminal.expect("Install c?").press("y\r").expect("c  (installed)");
        assert!(home.exists("~/.agents/skills/c/SKILL.md"));
        terminal.press("\t").press(CTRL_U).expect("example.com, owner/repo").press(LEFT);
        terminal
            .expect_row(&["● c", "user"])
            .press("q")
            .exits(0)
            .expect_times("Installed 1 skill", 2);
        site.take_paths();
    }
}

#[test]
fn words_reach_the_registry_only_after_a_yes_or_on_its_own_key() {
    let (site, registry) = (site_with(&["a", "b"]), Site::start());
    let hit =
        |name: &str| json!({"id": name, "name": name, "source": site.origin(), "installs": 1200});
    registry.file("*", json!({"skills": [hit("b"), hit("odd\x1b[2J")]}).to_string());
    for size in SIZES {
        let home = home();
        home.configure(&format!("registry = \"{}\"", registry.origin()));
        let mut terminal = ui(&home, size);
        terminal
            .press(RIGHT)
            .press("tide tables")
            .expect(&format!("would go to {}", registry.origin()));
        terminal.press("\r").expect("[y/N]").press("ruby\r").expect("nothing was sent");
        assert_eq!(registry.take_paths(), [""; 0]);

        terminal.press(CTRL_R).expect_row(&["›[ ] b", "1,200 installs"]).expect(r"odd\u{1b}[2J");
        assert!(matches!(&registry.take_paths()[..], [path] if path.contains("tide")));
        assert_eq!(site.take_paths(), [""; 0]);
        terminal.press(CTRL_O).expect("6 │ Secret of b.").press("q").expect("0 picked");
        terminal
            .press("\r")
            .expect("Install b?")
            .press("y\r")
            .expect_row(&["[ ] b", "(installed)"]);
        assert_eq!(installed(&home), ["b"]);

        terminal.press("\t\r").expect("[y/N]").press("y\r").expect("›[ ] b").expect_no("[y/N]");
        assert_eq!(registry.take_paths().len(), 1);
        site.take_paths();
    }
}

#[test]
fn a_silent_site_leaves_the_keys_working_and_is_given_up_with_esc() {
    let (site, empty) = (Site::start(), Site::start());
    site.reply("*", Reply::silent());
    for size in SIZES {
        let (home, _site) = project_with(&["a", "b"]);
        let mut terminal = ui(&home, size);
        terminal.press(RIGHT).press(&site.origin()).press("\r").expect("Looking for skills at");
        terminal.press(LEFT).press("j").expect("›● b").expect("esc cancels");
        terminal.press(ESC).expect("cancelled");
        terminal
            .press(RIGHT)
            .press(CTRL_U)
            .press(&empty.origin())
            .press("\r")
            .expect("error:")
            .expect("hint:");
        terminal.press("\r").expect_no("error:").press(CTRL_U).press(&site.origin()).press("\r");
        terminal.expect("esc cancels").press(CTRL_C).exits(0);
        assert!(terminal.is_restored());
    }
}

#[test]
fn another_origin_is_asked_about_on_the_screen() {
    let (site, other) = (Site::start(), Site::start());
    other.file("/a/SKILL.md", skill_md("a", "A."));
    site.llms_txt(&format!("- [a]({}): A.", other.url("/a/SKILL.md")));
    let home = home();
    let mut terminal = ui(&home, SMALL);
    terminal.press(RIGHT).press(&site.origin()).press("\r").expect("›[ ] a  (on ").press("\r");
    terminal
        .expect("Allow requests to")
        .press("\r")
        .expect("skipped `a`")
        .press("\r")
        .expect_no("skipped");
    assert_eq!(other.take_paths(), [""; 0]);
    terminal.press("\r").expect("Allow requests to").press("y\r").expect("Install a?").press("y\r");
    terminal.expect("Installed 1 skill");
    assert_eq!(installed(&home), ["a"]);
}

#[test]
fn a_question_leaves_the_keys_to_someone_who_types_on_after_enter() {
    let (home, registry) = (home(), Site::start());
    home.configure(&format!("registry = \"{}\"", registry.origin()));
    let mut terminal = ui(&home, SMALL);
    terminal.press(RIGHT).press("tide\r da").expect("Press ctrl+y").press("y").expect("tide day");
    terminal.press(CTRL_Y).expect("[y/N]").press("\r").expect("nothing was sent");
    assert_eq!(registry.take_paths(), [""; 0]);
}

#[test]
fn the_warnings_of_a_declined_install_are_not_titled_done() {
    let (mut home, site) = (home(), site_with(&["a"]));
    let mut terminal = ui(home.enter("/home"), SMALL);
    terminal.press(RIGHT).press(&site.origin()).press("\r").expect("›[ ] a").press("\r");
    terminal.expect("Install a?").press("q").expect("╭ Nothing was changed").expect("warning:");
}
