//! Stopping a crawl, and going on.

use super::mixed_web::{KINDS, MixedWeb};
use super::{CRAWL, Running, export, listing, wait_until};

const COUNT: u32 = KINDS * 20;

#[test]
fn kills_and_reruns_lose_and_double_no_domain() {
    let mixed = MixedWeb::start();
    let home = listing(mixed.web.list(0..COUNT));
    let command = format!("{CRAWL} --concurrency 8 --timeout 300");
    let mut stored = Vec::new();
    for (signal, exit) in [("KILL", None), ("INT", Some(130)), ("TERM", Some(130)), ("KILL", None)]
    {
        mixed.allow(250);
        let crawl = Running::start(&home, &command);
        wait_until(|| mixed.is_holding() && export(&home).len() > stored.len());
        home.run(&command).exits(1).says("another crawl is writing to crawl.db");
        assert_eq!(crawl.signal(signal).code, exit);
        let visited: Vec<_> =
            mixed.web.take_requests().into_keys().map(|host| mixed.web.origin(host)).collect();
        assert!(!visited.iter().any(|origin| stored.contains(origin)));
        home.run("export").exits(0).says("the crawl is unfinished");
        stored = export(&home)
            .iter()
            .map(|domain| domain["domain"].as_str().unwrap().to_owned())
            .collect();
    }
    mixed.allow(usize::MAX);
    home.run(&command).exits(0).says(&format!("{} done before", stored.len()));
    assert_eq!(export(&home), mixed.expected(COUNT));
    home.run(&command).exits(0).says("Crawled 0 of 360 domains").says("--refresh");
}

#[test]
fn a_stopped_refresh_goes_on_and_the_next_starts_anew() {
    let mixed = MixedWeb::start();
    let home = listing(mixed.web.list(0..COUNT));
    home.run(CRAWL).exits(0);
    let command = format!("{CRAWL} --concurrency 8 --timeout 300 --refresh --json");
    mixed.allow(400);
    let crawl = Running::start(&home, &command);
    wait_until(|| mixed.is_holding());
    let first = crawl.signal("INT").exits(130).says("the same command goes on").json();
    mixed.allow(usize::MAX);
    let counts = [first, home.run(&command).exits(0).json(), home.run(&command).exits(0).json()]
        .map(|summary| summary["crawled"].as_u64().unwrap());
    assert!(counts[0] > 0);
    assert_eq!((counts[0] + counts[1], counts[2]), (COUNT.into(), COUNT.into()));
}

#[test]
fn a_terminal_shows_rate_time_left_and_finds() {
    let mixed = MixedWeb::start();
    let home = listing(mixed.web.list(0..COUNT));
    mixed.allow(400);
    let mut terminal = home.terminal(&format!("{CRAWL} --concurrency 8 --timeout 300"));
    terminal.expect("/360, ").expect("/s, ").expect(" left, ").expect(" with skills");
    mixed.allow(usize::MAX);
    terminal.expect("Crawled 360 domains").exits(0);
    assert!(!terminal.screen().contains("left") && !terminal.has_overflowed());
}
