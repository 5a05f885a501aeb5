//! The picker.

use skillfetch_testkit::Site;

use super::*;

const PICKER: &str = "enter goes on";

fn hundred_skills() -> Site {
    let describe = |number: usize| match number {
        0 => format!("{} and so it ends.", "It goes on for longer than any row ".repeat(6)),
        1 => format!("{} At last.", "It goes on for longer than the panel. ".repeat(20)),
        70 | 71 => "Reads the Tide tables.".to_owned(),
        _ => format!("Does job {number}."),
    };
    let name = |number| if number == 90 { "tides".to_owned() } else { format!("task-{number:02}") };
    site_describing(&(0..100).map(|number| (name(number), describe(number))).collect::<Vec<_>>())
}

#[test]
fn it_fills_the_window_scrolls_and_shows_the_whole_description() {
    let site = hundred_skills();
    for (size, last_in_sight) in SIZES.into_iter().zip(["task-11", "task-44"]) {
        let home = home();
        let mut terminal = home.full_screen(&site.origin(), size);
        terminal.expect(last_in_sight).expect("ends.").expect("0 picked · 1 of 100").expect("┃");
        terminal
            .press(DOWN)
            .expect("2 of 100")
            .press(CTRL_O)
            .expect("esc closes")
            .expect("At last.")
            .press(ESC)
            .expect_no("esc closes");
        terminal.press(END).expect_row(&["›", "task-99"]).expect("100 of 100").expect_no("task-00");
        terminal.press(UP).expect_times("Does job 98.", 2);
        terminal.press("\r").expect("First tick a skill").press(ESC).exits(4);
        assert!(terminal.is_restored());
        assert_eq!((site.take_skill_paths(), home.files("")), (vec![], vec![]));
    }
}

#[test]
fn typing_filters_names_and_descriptions_and_only_what_is_ticked_is_requested() {
    let site = hundred_skills();
    for size in SIZES {
        let home = home();
        let mut terminal = home.full_screen(&site.origin(), size);
        terminal.expect(PICKER).press("tidez").expect("Nothing matches").press("\x7f");
        terminal.expect("1 of 3").expect_row(&["›", "tides"]).expect("task-70");
        terminal.press(RIGHT).expect("3 picked").press(LEFT).expect("0 picked");
        terminal.press(RIGHT).press(DOWN).press(" ").expect("2 picked").expect("[ ] task-70");
        // The ticks outlast the filter, and the cursor stays on its row.
        terminal.press(ESC).expect("2 picked · 71 of 100");
        assert_eq!(site.take_skill_paths(), [""; 0]);
        terminal.press("\r").expect("Install 2 skills?").press("a\r").exits(0);
        assert_eq!(site.take_skill_paths(), ["/71/SKILL.md", "/90/SKILL.md"]);
        assert_eq!(installed(&home), ["task-71", "tides"]);
    }
}

#[test]
fn it_marks_what_is_installed_from_this_publisher() {
    let (home, site, other) = (home(), site_with(&["a", "b"]), site_with(&["b", "c"]));
    home.run(&format!("{} -s a -y", site.origin())).exits(0);
    home.run(&format!("{} -s b -y", other.origin())).exits(0);
    let mut terminal = home.full_screen(&site.origin(), SMALL);
    terminal
        .expect("[ ] a  (installed) Use for a.")
        .expect("[ ] b  Use for b.")
        .press(CTRL_C)
        .exits(4);
}

#[test]
fn escapes_are_text_and_wide_characters_keep_the_frame_whole() {
    let skills = [
        ("a".to_owned(), "about\x1b[?1049l\x1b[2J\u{202e}end".to_owned()),
        ("長い名前".repeat(12), format!("x{}", "長い説明👍".repeat(60))),
    ];
    let site = site_describing(&skills);
    for size in SIZES {
        let home = home();
        let mut terminal = home.full_screen(&site.origin(), size);
        terminal.expect(r"about\u{1b}[?1049l\u{1b}[2J\u{202e}end").press(DOWN).expect("2 of 2");
        let edge = terminal.right_edge();
        assert!(edge.trim_end().chars().all(|c| "╮│┃╯".contains(c)), "{}", terminal.screen());
        assert_eq!(edge.trim_end().chars().count(), usize::from(size.1) - 2);
        terminal.press("\x1b[200~説明\x1b[201~").expect("1 of 1");
        assert!(terminal.is_full_screen());
    }
}

#[test]
fn a_flag_a_variable_and_a_dumb_terminal_each_give_the_line_prompts() {
    let site = site_with(&["a", "b", "c"]);
    for (flag, name, value) in
        [("--plain", "X", ""), ("", "SKILLFETCH_PLAIN", "1"), ("", "TERM", "dumb")]
    {
        let mut home = home();
        home.set(name, value);
        let mut terminal = home.full_screen(&format!("{} {flag}", site.origin()), (80, 200));
        terminal.expect("3  c  Use for c.").expect("for none]").press("1 d\r");
        terminal.expect("`d` is not in the list").expect_times("for none]", 2).press("1,c\r");
        terminal.expect("e for each").press("e\r").expect("? a? [y/N]").press("\r");
        assert!(!terminal.is_full_screen());
        terminal.expect("? c? [y/N]").press("y\r").exits(0);
        assert_eq!(installed(&home), ["c"]);
        home.full_screen(&format!("ui {flag}"), SMALL)
            .expect("needs a terminal with a full")
            .exits(2);
    }
    home().run("ui").exits(2).says("needs a terminal");
}

#[test]
fn a_space_between_words_ticks_nothing_and_ticks_are_not_dropped_unasked() {
    let (home, site) = (home(), hundred_skills());
    let mut terminal = home.full_screen(&site.origin(), SMALL);
    terminal.expect(PICKER).press("?").expect("Tick the skill").press("?");
    terminal.press("tide tables").expect("/ tide tables").expect("0 picked · 1 of 2");
    terminal.expect("tab ticks").press("\t").press(DOWN).press(" ").expect("2 picked");
    terminal.press(ESC).expect("of 100").press(ESC).expect("esc again").press(ESC).exits(4);
}

#[test]
fn a_flag_emoji_leaves_nothing_behind() {
    let skills = [("a".to_owned(), "🇯🇵 ".repeat(9)), ("b".to_owned(), "x".to_owned())];
    let (home, site) = (home(), site_describing(&skills));
    let mut terminal = home.full_screen(&site.origin(), SMALL);
    terminal.expect("🇵").press("b").expect("1 of 1");
    assert!(!terminal.screen().contains('🇵'), "{}", terminal.screen());
}
