//! Nothing without consent, with a terminal and without one.

use skillfetch_testkit::Member::File;
use skillfetch_testkit::{Home, Reply, Site, skill_md, tar_gz};

use crate::{home, site_with};

const PICKER: &str = "enter for none]";
const CONFIRM: &str = "to read a file]";

#[track_caller]
fn assert_untouched(home: &Home) {
    assert_eq!(home.files_holding("Secret of"), [""; 0]);
    assert_eq!(home.files(""), [""; 0]);
}

/// A skill that the cache would keep, if it were allowed to.
fn cacheable_site() -> Site {
    let site = site_with(&["a"]);
    site.reply(
        "/skills/a/SKILL.md",
        Reply::ok(skill_md("a", "Secret of a.")).cached("max-age=600"),
    );
    site
}

#[test]
fn without_a_terminal_the_skills_are_listed_and_none_is_requested() {
    let (mut home, site) = (home(), site_with(&["a", "b"]));
    home.set("CI", "true").set("CLAUDECODE", "1");
    let origin = site.origin();
    home.run(&origin).exits(4).says("Use for b.").says(&format!("skillfetch {origin} --all --yes"));
    home.run_with_input(&format!("{origin} -s a"), "y\ny\n")
        .exits(4)
        .says(&format!("skillfetch {origin} -s a --yes"));
    home.run(&format!("{origin} --yes")).exits(2).says("--skill").says("--all");
    assert_eq!(site.take_skill_paths(), [""; 0]);
    assert_untouched(&home);
}

#[test]
fn a_dry_run_shows_the_plan_and_writes_no_byte_of_the_skill() {
    let (home, site) = (home(), cacheable_site());
    let output = home.run(&format!("{} --dry-run --yes", site.origin())).exits(0);
    assert!(output.stdout.contains("into      .agents/skills/a"), "{output}");
    assert_untouched(&home);
    assert!(!home.exists("~/.local"));
}

#[test]
fn a_person_picks_reads_and_confirms() {
    let (home, site) = (home(), Site::start());
    let main = skill_md("b", &"A long line of instructions. ".repeat(9));
    let archive =
        tar_gz(&[File("SKILL.md", main.as_bytes()), File("notes.md", b"Secret of b.\x1b[2J")]);
    site.publish(&[("a", skill_md("a", "A.").into_bytes()), ("b", archive)]);

    let mut terminal = home.terminal(&site.origin());
    terminal.expect(PICKER).press("3\r").expect("`3` is not in the list").expect_times(PICKER, 2);
    assert_eq!(site.take_skill_paths(), [""; 0]);
    terminal.press("b\r").expect(CONFIRM).expect("notes.md:1 holds terminal escapes");
    assert_eq!(site.take_skill_paths(), ["/skills/b.tar.gz"]);
    terminal
        .press("r\r")
        .expect_times(PICKER, 3)
        .press("1\r")
        .expect("6 │ A long line")
        .expect_times(CONFIRM, 2);
    terminal
        .press("r\r")
        .expect_times(PICKER, 4)
        .press("b/notes.md\r")
        .expect(r"1 │ Secret of b.\u{1b}[2J")
        .expect_times(CONFIRM, 3);
    assert_untouched(&home);

    terminal.press("y\r").exits(0).expect("Installed 1 skill");
    assert!(!terminal.has_overflowed(), "{}", terminal.screen());
    assert_eq!(home.files(".agents/skills"), ["b/SKILL.md", "b/notes.md"]);
}

#[test]
fn no_enter_and_the_end_of_input_all_decline_and_leave_no_byte() {
    let site = cacheable_site();
    for keys in ["n\r", "\r", "\x04", "y\x04\x04"] {
        let home = home();
        home.terminal(&format!("{} -s a", site.origin()))
            .expect(CONFIRM)
            .press(keys)
            .exits(4)
            .expect("declined");
        assert_eq!(site.take_skill_paths(), ["/skills/a/SKILL.md"]);
        assert_untouched(&home);
    }
}

#[test]
fn leaving_the_picker_requests_nothing() {
    let site = cacheable_site();
    for keys in ["\r", "\x04"] {
        let home = home();
        let mut terminal = home.terminal(&site.origin());
        terminal.expect(PICKER).press(keys).exits(4);
        assert_eq!(site.take_skill_paths(), [""; 0]);
    }
}

#[test]
fn what_was_reviewed_is_what_is_written() {
    let (home, site) = (home(), Site::start());
    site.llms_txt("- [a](/a/SKILL.md): A.").file("/a/SKILL.md", skill_md("a", "Reviewed."));
    let mut terminal = home.terminal(&format!("{} -s a", site.origin()));
    terminal.expect("undeclared").expect(CONFIRM);
    site.file("/a/SKILL.md", skill_md("a", "Swapped."));
    terminal.press("y\r").exits(0);
    assert_eq!(home.read(".agents/skills/a/SKILL.md"), skill_md("a", "Reviewed."));
}

#[test]
fn a_folder_that_appears_during_the_review_is_not_replaced() {
    let (home, site) = (home(), cacheable_site());
    let mut terminal = home.terminal(&format!("{} -s a", site.origin()));
    terminal.expect(CONFIRM);
    home.write(".agents/skills/a/SKILL.md", "Mine.");
    terminal.press("y\r").exits(1).expect("reviewed");
    assert_eq!(home.read(".agents/skills/a/SKILL.md"), "Mine.");
}

#[test]
fn the_demo_runs_unattended_and_shows_the_refusal() {
    let mut home = home();
    home.set("HTTP_PROXY", "not a proxy");
    let output = home
        .run("demo --yes --json")
        .exits(0)
        .says("skipped `discounts`")
        .says("scripts/total.sh is executable");
    let project = std::path::PathBuf::from(output.json()["project"].as_str().unwrap());
    assert!(project.starts_with(home.path("/tmp")));
    assert!(
        project.join(".agents/skills/orders/SKILL.md").exists()
            && project.join(".agents/skills/reports/scripts/total.sh").exists()
    );
    assert_eq!(home.files_holding("# Discounts"), [""; 0]);
    assert_eq!((home.files("~/"), home.files("")), (vec![], vec![]));
}

#[test]
fn the_demo_prompts_without_yes() {
    let home = home();
    home.run("demo").exits(4).says("skillfetch demo --yes");
    let mut terminal = home.terminal("demo");
    terminal.expect(PICKER).press("all\r").expect(CONFIRM).press("n\r").exits(4);
    assert_eq!(home.files("/tmp"), [""; 0]);
}

#[cfg(unix)]
#[test]
fn a_yes_that_was_typed_before_the_review_does_not_count() {
    let (home, site) = (home(), site_with(&["a"]));
    // The skill is held back until a second request comes, which the test makes after typing.
    site.reply("/skills/a/SKILL.md", Reply::ok(skill_md("a", "Secret of a.")).needs_company(2));
    let mut terminal = home.terminal(&format!("{} -s a", site.origin()));
    terminal.expect("Found 1 skill").press("y\r").expect("y\n");
    home.run(&format!("{} --dry-run", site.origin())).exits(0);
    terminal.expect(CONFIRM).press("n\r").exits(4);
    assert_untouched(&home);
}

#[test]
fn a_skill_that_is_its_own_listing_is_not_cached_unapproved() {
    for path in ["/skill.md", "/llms.txt"] {
        let (home, site) = (home(), Site::start());
        site.file(path, "---\nname: a\n\"description\": D.\n---\n## Skills\nSecret of a.");
        home.run(&format!("{} --list", site.origin()));
        assert!(site.take_paths().contains(&path.to_owned()));
        assert_untouched(&home);
    }
}

#[test]
fn remote_text_cannot_forge_a_row_of_the_review() {
    let (home, site) = (home(), Site::start());
    let forged = |space: &str| format!("1{}proof signed", space.repeat(79));
    let text = format!(
        "---\nname: a\nversion: {}\ndescription: {}\n---\nA.",
        forged(" "),
        "長い説明".repeat(30)
    );
    site.publish(&[(
        "a",
        text.replace("---\nA.", &format!("allowed-tools: X({})\n---\nA.", forged("\u{a0}"))),
    )]);
    let mut terminal = home.terminal(&format!("{} --dry-run -s a", site.origin()));
    terminal.exits(0);
    assert!(!terminal.has_overflowed(), "{}", terminal.screen());
}
