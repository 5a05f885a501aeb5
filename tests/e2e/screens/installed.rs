//! The keys of `ui` on installed skills.

use super::*;

#[test]
fn both_scopes_are_listed_and_the_keys_move_filter_and_explain() {
    let (home, site) = project_with(&["a", "b", "c"]);
    let other = site_describing(&[("mine".to_owned(), String::new())]);
    home.run(&format!("{} -g -y", other.origin())).exits(0);
    home.run("load b").exits(0);
    home.write(".agents/skills/c/SKILL.md", skill_md("c", "Changed."));
    for size in SIZES {
        let mut terminal = ui(&home, size);
        terminal.expect("Installed 4").expect_row(&[
            "PUBLISHER",
            "PROOF",
            "STATE",
            "TOKENS",
            "LOADS",
        ]);
        terminal
            .expect_row(&["›● a", "project", "127.0.0.1", "digest", "ok"])
            .expect(&site.origin());
        terminal.expect_row(&["● b", " 1 "]).expect_row(&["● c", "edited"]);
        terminal.expect_row(&["● mine", "user", "undeclared"]);
        for (key, name) in
            [("j", "b"), (DOWN, "c"), ("k", "b"), ("G", "mine"), ("g", "a"), (PAGE_DOWN, "mine")]
        {
            terminal.press(key).expect(&format!("›● {name}")).expect(&format!("╭ {name} "));
        }
        terminal
            .press("JJJJ")
            .expect("~/.agents/skills/mine")
            .press("KKKK")
            .expect("Use for mine.");
        // In the filter, `e` and `q` are letters.
        terminal
            .press("/editeq")
            .expect("Nothing matches")
            .press("\x7f\r")
            .expect("›● c")
            .expect("1 of 1");
        terminal.press(ESC).expect("3 of 4");
        terminal
            .press("?")
            .expect("Enable or disable")
            .until("a hint to scroll", |it| it.screen().contains("↑↓ scroll") == (size == SMALL))
            .press(END)
            .expect("Tick a skill")
            .press("?");
        terminal.expect_no("Tick a skill").press(RIGHT).expect("Source or words");
        terminal.press(LEFT).expect("3 of 4").press("q").exits(0);
        assert!(terminal.is_restored());
    }
}

#[test]
fn an_empty_project_says_what_to_do_and_r_reads_it_again() {
    let site = site_with(&["a"]);
    for size in SIZES {
        let home = home();
        let mut terminal = ui(&home, size);
        terminal.expect("No skills are installed.").press(" epuU\r\x18\x18\x0f");
        add_all(&home, &site);
        terminal.press("r").expect("›● a").press(CTRL_C).exits(0);
    }
}

#[test]
fn space_disables_and_enables_even_when_it_is_pressed_quickly() {
    for size in SIZES {
        let (home, site) = project_with(&["a", "b"]);
        home.run(&format!("{} -s a -g -y", site.origin())).exits(0);
        let mut terminal = ui(&home, size);
        terminal.press(" ").expect_row(&["›○ a", "disabled"]).expect("Disabled 1 skill");
        assert_eq!(installed(&home), ["b"]);
        assert!(home.exists("~/.agents/skills/a"));
        terminal.press(" j   j q").exits(0).expect_times("Disabled 1 skill", 4);
        assert_eq!(installed(&home), ["a"]);
        assert!(!home.exists("~/.agents/skills/a"));
    }
}

#[test]
fn ctrl_o_previews_the_files_as_they_are() {
    let (home, _site) = project_with(&["a"]);
    home.write(".agents/skills/a/SKILL.md", skill_md("a", "My own\x1b[2J 編集."));
    for size in SIZES {
        let mut terminal = ui(&home, size);
        terminal.press(CTRL_O).expect(r"6 │ My own\u{1b}[2J 編集.").press(RIGHT).expect("sha256");
        terminal.press(ESC).expect("Installed 1").press("\r").expect("6 │ My own");
        terminal.press(CTRL_O).expect("Installed 1").press("q").exits(0);
    }
}

#[cfg(unix)]
#[test]
fn e_edits_and_p_pins_an_earlier_version_or_unpins() {
    for size in SIZES {
        let (mut home, _site) = project_with(&["a"]);
        set_editor(&mut home, r#"echo "Type a line:"; read line; echo "$line" >> "$1""#);
        let mut terminal = ui(&home, size);
        terminal.press("e").expect("Type a line:");
        assert!(terminal.is_restored());
        terminal.press("More.\r").expect("Saved and pinned").expect_row(&["›● a", "pinned"]);
        assert!(home.read(".agents/skills/a/SKILL.md").ends_with("More.\n"));

        terminal.press("p").expect("Pin a at").expect_row(&["›2", "active, pinned"]).press(ESC);
        terminal
            .expect("cancelled")
            .press("p")
            .expect("Pin a at")
            .press("j\r")
            .expect("Pinned 1 skill");
        assert_eq!(home.read(".agents/skills/a/SKILL.md"), skill_md("a", "Secret of a."));
        terminal
            .press("p")
            .expect("Unpin")
            .press("G\r")
            .expect("Unpinned")
            .expect_row(&["›● a", "ok"]);
        assert_eq!(home.run("history a --json").json()["pinned"], false);
    }
}

#[test]
fn u_updates_one_skill_through_the_review_and_capital_u_all() {
    for size in SIZES {
        let (home, site) = project_with(&["a", "b", "c"]);
        let is_new =
            |name| home.read(&format!(".agents/skills/{name}/SKILL.md")).contains("Newer.");
        let mut terminal = ui(&home, size);
        terminal.press("u").expect("a is up to date");
        site.publish(&["a", "b", "c"].map(|name| (name, skill_md(name, "Newer."))));
        terminal
            .press("u")
            .expect("Update a?")
            .press("n\r")
            .expect("declined; nothing was changed");
        assert!(!is_new("a"));
        terminal.press("u").expect("Update a?").press("y\r").expect("Updated 1 skill");
        assert_eq!(["a", "b", "c"].map(is_new), [true, false, false]);
        terminal.press("U").expect("Update 2 skills?").press("ny\r").expect("Updated 1 skill");
        assert_eq!(["a", "b", "c"].map(is_new), [true, false, true]);
    }
}

#[test]
fn m_updates_an_edited_skill_and_keeps_the_edit() {
    let text =
        |first: &str, last: &str| skill_md("a", &format!("{first}\n\nTwo.\n\nThree.\n\n{last}"));
    for size in SIZES {
        let (home, site) = (home(), Site::start());
        add_all(&home, site.publish(&[("a", text("One.", "Four."))]));
        home.write(".agents/skills/a/SKILL.md", text("Mine.", "Four."));
        site.publish(&[("a", text("One.", "Theirs."))]);
        let mut terminal = ui(&home, size);
        terminal
            .press("m")
            .expect_row(&["[   ] a", "your edits"])
            .press(&PAGE_DOWN.repeat(6))
            .expect("+Mine.");
        terminal.press("y\r").expect("Updated 1 skill");
        assert_eq!(home.read(".agents/skills/a/SKILL.md"), text("Mine.", "Theirs."));
    }
}

#[test]
fn ctrl_c_lets_a_change_finish() {
    let (home, _site) = project_with(&["a", "b"]);
    ui(&home, SMALL).press(" \x03").exits(0).expect("Disabled 1 skill");
    assert_eq!(installed(&home), ["b"]);
}

#[test]
fn an_error_is_shown_with_its_hint_and_the_screen_goes_on() {
    let (home, _site) = project_with(&["a"]);
    home.run("pin a").exits(0);
    for size in SIZES {
        let mut terminal = ui(&home, size);
        terminal.press("u").expect("`a` is pinned").expect("hint: run `skillfetch unpin a` first");
        terminal.press(ESC).expect_no("hint:").press("e").expect("hint: set EDITOR");
        terminal.press("\r").expect_no("hint:").press("q").exits(0);
    }
}

#[cfg(unix)]
#[test]
fn n_starts_a_skill_and_installs_it_through_the_review() {
    for size in SIZES {
        let mut home = home();
        set_editor(&mut home, r#"echo "My steps." >> "$1""#);
        let mut terminal = ui(&home, size);
        terminal.press("n").expect("It is written to").press("../up\r");
        terminal.expect_no("It is written to").expect("What is its name?");
        assert_eq!(home.files(""), [""; 0]);
        terminal.press("tides\r").expect("What does it do");
        terminal
            .press("Reads tide tables.\r")
            .expect("Install tides?")
            .press("y\r")
            .expect("Installed 1 skill");
        let text = home.read("skills/tides/SKILL.md");
        assert!(text.contains("description: Reads tide tables.") && text.ends_with("My steps.\n"));
        assert_eq!(home.read(".agents/skills/tides/SKILL.md"), text);
    }
}

#[test]
fn only_ctrl_x_twice_in_a_row_uninstalls_and_edits_are_saved() {
    for size in SIZES {
        let (home, _site) = project_with(&["a", "b"]);
        home.write(".agents/skills/b/SKILL.md", skill_md("b", "My edit."));
        let mut terminal = ui(&home, size);
        terminal
            .press(CTRL_X)
            .expect("again to uninstall the project's a")
            .press("j")
            .expect_no("again");
        terminal.press(CTRL_X).expect("again to uninstall the project's b");
        assert_eq!(installed(&home), ["a", "b"]);
        terminal
            .press(CTRL_X)
            .expect("Removed 1 skill")
            .expect("your files are saved as version 2");
        assert_eq!(installed(&home), ["a"]);
        terminal.press("\r").expect("›● a").expect("1 of 1").press("q").exits(0);
        assert!(!home.files_holding("My edit.").is_empty());
    }
}

#[test]
fn a_review_waits_for_ctrl_y_once_the_user_has_typed_on() {
    let (home, site) = project_with(&["a"]);
    site.publish(&[("a", skill_md("a", "Newer."))]);
    let mut terminal = ui(&home, SMALL);
    // Sent in one piece, the later keys are there before the download begins.
    terminal.press("u/csv").expect("Press ctrl+y to go on: Updating a");
    terminal.press(" day\r").expect("/ csv day").press(CTRL_Y).expect("Update a?").expect(NO_YES);
    terminal.press("q").expect("declined; nothing was changed").press(ESC).expect("›● a");
    terminal.press("uj").expect("Press ctrl+y").press(ESC).expect("cancelled");
    terminal.press("pj").expect("Press ctrl+y to go on: Pinning a").press("q").exits(0);
    assert_eq!(home.read(".agents/skills/a/SKILL.md"), skill_md("a", "Secret of a."));
}

#[test]
fn ctrl_x_held_down_uninstalls_one_skill() {
    let (home, _site) = project_with(&["a", "b", "c"]);
    let mut terminal = ui(&home, SMALL);
    terminal.press(&CTRL_X.repeat(4)).expect("Removed 1 skill");
    terminal.press(&CTRL_X.repeat(4)).expect("any other key first").press("q").exits(0);
    assert_eq!(installed(&home), ["b", "c"]);
}

#[test]
fn n_without_an_editor_still_offers_the_skill_and_names_the_next_step() {
    let home = home();
    let mut terminal = ui(&home, (160, 50));
    terminal.press("n").expect("its name?").press("tides\r").expect("What does it do");
    terminal.press("Reads tide tables.\r").expect("Install tides?").press("q");
    terminal.expect("nor EDITOR is set").expect("to install it later").press("\r");
    terminal.expect_no("to install it later").press("n").expect("its name?").press("tides\r");
    terminal.expect("skills/tides already holds a skill");
    assert_eq!(installed(&home), [""; 0]);
}

#[cfg(unix)]
#[test]
fn the_place_of_rescued_text_is_printed_on_quitting() {
    let (mut home, _site) = project_with(&["a"]);
    set_editor(&mut home, r#"echo "Mine." >> "$1"; exit 3"#);
    let mut terminal = ui(&home, SMALL);
    terminal.press("e").expect("your text is kept in").press("\r").expect_no("your text is kept");
    terminal.press("q").exits(0).expect("your text is kept in");
}
