//! How soon the full screen answers a key.

use std::path::Path;
use std::time::{Duration, Instant};

use skillfetch_testkit::{Home, Terminal};

use crate::measure::{judge, median};

const SKILLS: usize = 5_000;
const ROUNDS: usize = 21;
const SIZE: (u16, u16) = (160, 50);
const MOST_MILLISECONDS: f64 = 50.0;

/// A key, and text that is on the screen only after it.
type Step<'a> = (&'a str, &'a str);

/// The milliseconds from a key until the emulated terminal has the whole frame that answers it.
fn time(terminal: &mut Terminal, (key, text): Step<'_>) -> f64 {
    assert!(!terminal.screen().contains(text), "`{text}` is there already");
    let start = Instant::now();
    terminal.press(key).expect(text);
    start.elapsed().as_secs_f64() * 1000.0
}

/// Times each key in turn with the one that undoes it. Returns the slowest of all presses.
fn measure(terminal: &mut Terminal, cases: &[(&str, [Step<'_>; 2])]) -> f64 {
    let slowest = |(what, steps): &(&str, [Step<'_>; 2])| {
        let times: Vec<f64> =
            (0..ROUNDS).flat_map(|_| steps.map(|step| time(terminal, step))).collect();
        print(what, &times)
    };
    cases.iter().map(slowest).fold(0.0, f64::max)
}

fn print(what: &str, times: &[f64]) -> f64 {
    let (usual, slowest) =
        (median(times.iter().copied()), times.iter().copied().fold(0.0, f64::max));
    println!("  {what:<32}{usual:>8.1} ms, at most {slowest:>7.1} ms  (median of {})", times.len());
    slowest
}

/// A home whose `~/skills` has skills of 4 KB, with descriptions of 300 characters.
fn home_with_skills(binary: &Path) -> Home {
    let home = Home::new(binary);
    let description = "Use this when an order is late. ".repeat(9) + "Ask first.";
    let body = "Read the order, and then check its total.\n".repeat(88);
    for name in (0..SKILLS).map(|number| format!("task-{number}")) {
        let text = format!("---\nname: {name}\ndescription: {description}\n---\n{body}");
        home.write(&format!("~/skills/{name}/SKILL.md"), text);
    }
    home
}

pub(crate) fn keys(binary: &Path) {
    println!("A key's response at 5,000 skills, in a terminal of 160×50");
    let home = home_with_skills(binary);
    let start = |arguments| {
        let mut terminal = home.full_screen(arguments, SIZE);
        // A debug build takes minutes to plan so many.
        terminal.patience = Duration::from_mins(10);
        terminal
    };
    let down = [("\x1b[B", " 2 of 5,000"), ("\x1b[A", " 1 of 5,000")];
    let end = [("\x1b[F", " 5,000 of 5,000"), ("\x1b[H", " 1 of 5,000")];
    // Of the numbers below 5,000, so many have a 7.
    let filter = [("7", " of 1,355"), ("\x7f", " of 5,000")];

    let mut terminal = start("~/skills");
    let tick_all = [("\x1b[C", "5,000 picked"), ("\x1b[D", " 0 picked")];
    let cases = [
        ("picker: move", down),
        ("picker: to the end", end),
        ("picker: tick all", tick_all),
        ("picker: filter", filter),
    ];
    let picker = measure(terminal.expect(" 1 of 5,000"), &cases);

    terminal.press("\x1b[C\r").expect("Install 5,000 skills?");
    let read = [("r", "1 │ ---"), ("q", "Install 5,000")];
    let answer = [(" ", "[yes]"), (" ", "Nothing has a yes")];
    let review = measure(
        &mut terminal,
        &[("review: move", down), ("review: answer", answer), ("review: read", read)],
    );
    terminal.press("q").exits(4);

    home.run("~/skills --all --yes").exits(0);
    let mut terminal = start("ui");
    print("ui: start, until the list", &[time(&mut terminal, ("", " 1 of 5,000"))]);
    let switch = [("\x1b[C", "Source or words"), ("\x1b[D", "PUBLISHER")];
    let preview = [("\x0f", "1 │ ---"), ("q", "PUBLISHER")];
    let cases = [
        ("ui: move", down),
        ("ui: to the end", end),
        ("ui: switch panes", switch),
        ("ui: preview", preview),
    ];
    let mut ui = measure(&mut terminal, &cases);

    // Space answers at once with a spinner, and its result takes a commit and a new listing.
    let (mut begun, mut moved, mut done) = (Vec::new(), Vec::new(), Vec::new());
    for result in ["Disabled 1", "Enabled 1"].repeat(3) {
        let pressed = Instant::now();
        begun.push(time(&mut terminal, (" ", "Switching")));
        moved.extend(down.map(|step| time(&mut terminal, step)));
        terminal.expect(result);
        done.push(pressed.elapsed().as_secs_f64() * 1000.0);
    }
    ui = ui
        .max(print("ui: space, until the spinner", &begun))
        .max(print("ui: move meanwhile", &moved));
    print("ui: space, until its result", &done);

    ui = ui.max(measure(terminal.press("/").expect("type to filter"), &[("ui: filter", filter)]));
    judge("the slowest key, in ms", picker.max(review).max(ui), MOST_MILLISECONDS);
}
