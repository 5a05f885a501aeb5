//! The terminal itself: its size, its colours, and the state that it is left in.

use super::*;

#[test]
fn a_resize_redraws_and_a_tiny_window_takes_no_answer() {
    let (home, site) = (home(), site_with(&["a"]));
    let mut terminal = home.full_screen(&format!("{} -s a", site.origin()), SMALL);
    terminal.expect("Install a?");
    for size in [(160, 50), (41, 12), SMALL] {
        let is_whole =
            |it: &Terminal| it.right_edge().trim_end().chars().count() == usize::from(size.1) - 2;
        terminal
            .resize((20, 5))
            .expect("too")
            .resize(size)
            .expect("Install a?")
            .until("a whole frame", is_whole);
    }
    terminal.resize((20, 5)).expect("too").press("y\r").press(CTRL_C).exits(4);
    assert_eq!(home.files(""), [""; 0]);
}

#[test]
fn every_view_is_drawn_in_the_smallest_window_and_in_one_of_a_single_cell() {
    let (home, site) = project_with(&["a", "b"]);
    site.publish(&[("a", skill_md("a", "Newer.")), ("b", skill_md("b", "Newer."))]);
    let mut terminal = home.full_screen("ui", (1, 1));
    terminal.until("the full screen", Terminal::is_full_screen).resize((40, 12)).expect("›● a");
    for (key, text) in [
        ("?", "Keys"),
        (CTRL_O, "1 │ ---"),
        ("p", "Pin a at"),
        ("n", "New skill"),
        ("U", "Update 2"),
    ] {
        terminal.press(key).expect(text).press(ESC).expect_no(text).expect("›● a");
    }
    terminal.press(RIGHT).press(&site.origin()).press("\r").expect("›[ ] a").press("q").exits(0);
}

#[test]
fn without_colour_the_cursor_is_reversed() {
    let (mut home, _site) = project_with(&["a"]);
    assert_eq!(ui(&home, SMALL).has_color_and_reverse(), (true, false));
    home.set("NO_COLOR", "1");
    assert_eq!(ui(&home, SMALL).has_color_and_reverse(), (false, true));
    assert_eq!(
        home.full_screen("ui --color always", SMALL).expect("›● a").has_color_and_reverse(),
        (true, false)
    );
}

#[test]
fn an_error_is_printed_on_the_restored_terminal() {
    let home = home();
    home.write("skillfetch.lock", "not = [toml");
    let mut terminal = home.full_screen("ui", SMALL);
    terminal.exits(1).expect("error:").expect("skillfetch.lock");
    assert!(terminal.is_restored());
}

#[cfg(debug_assertions)]
#[test]
fn a_panic_is_printed_on_the_restored_terminal() {
    let (mut home, _site) = project_with(&["a"]);
    home.set("SKILLFETCH_FAULT", "panic:1");
    let mut terminal = ui(&home, SMALL);
    assert!(!terminal.is_restored());
    terminal.press(" ").exits(101).expect("panicked at");
    assert!(terminal.is_restored());
    assert_eq!(installed(&home), ["a"]);
}

#[cfg(unix)]
mod signals {
    use std::process::Command;

    use super::*;

    fn send(signal: &str, terminal: &Terminal) {
        let script = format!("kill -{signal} {}", terminal.process_id());
        assert!(Command::new("/bin/sh").args(["-c", &script]).status().unwrap().success());
    }

    #[test]
    fn a_signal_ends_any_screen_as_it_would_any_program_but_restores_the_terminal() {
        let (home, site) = (home(), site_with(&["a", "b"]));
        let screens = [
            (site.origin(), "0 picked"),
            (format!("{} --all", site.origin()), NO_YES),
            ("ui".to_owned(), "No skills"),
        ];
        for (command, text) in screens {
            for signal in ["TERM", "INT", "HUP"] {
                let mut terminal = home.full_screen(&command, SMALL);
                send(signal, terminal.expect(text));
                assert!(terminal.status().signal().is_some(), "{command} {signal}");
                assert!(terminal.is_restored(), "{command} {signal}");
            }
        }
        assert_eq!(home.files(""), [""; 0]);
    }

    #[test]
    fn ctrl_z_gives_the_shell_a_restored_terminal_and_fg_redraws() {
        let (home, _site) = project_with(&["a", "b"]);
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", r#"set -m; "$@"; echo "In the shell."; read line; fg"#, "sh"]);
        let mut terminal = Terminal::start(&home.command_under(shell, "ui"), SMALL);
        terminal.expect("›● a").press("j").expect("›● b").press("\x1a").expect("In the shell.");
        assert!(terminal.is_restored());
        terminal.press("\r").expect("›● b").press("k").expect("›● a").press("q").exits(0);
        assert!(terminal.is_restored());

        // With no shell to come back from, it goes on.
        ui(&home, SMALL).press("\x1aj").expect("›● b").press("q").exits(0);
    }

    #[test]
    fn ctrl_c_in_the_editor_ends_only_the_editor() {
        let (mut home, _site) = project_with(&["a"]);
        set_editor(&mut home, "stty -echo; echo Editing.; read line");
        let mut terminal = ui(&home, SMALL);
        terminal.press("e").expect("Editing.").press(CTRL_C).expect("the editor ended with");
        terminal.press("\r").expect_no("the editor ended").press("q").exits(0);
        assert!(terminal.is_restored());
    }

    #[test]
    fn a_kill_while_the_editor_runs_leaves_the_terminal_restored_and_the_text_kept() {
        let (mut home, _site) = project_with(&["a"]);
        set_editor(&mut home, r#"echo "Half a thought." >> "$1"; echo Editing.; read line"#);
        let mut terminal = ui(&home, SMALL);
        send("TERM", terminal.press("e").expect("Editing."));
        assert!(terminal.status().signal().is_some() && terminal.is_restored());
        assert!(home.files_holding("Half a thought.").iter().any(|path| path.starts_with("tmp/")));
    }
}
