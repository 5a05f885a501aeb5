//! Hosts that limit the rate or fall silent, judged by what they were asked.

use std::fmt::Write as _;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use skillfetch_testkit::{Home, Output, Reply, Site, Web, skill_md};

use crate::home;

/// An llms.txt with the skills `s0`, `s1` and so on, each at `/NAME/SKILL.md`.
pub(super) fn listing(skills: usize) -> String {
    (0..skills).fold("## Skills\n".to_owned(), |mut text, number| {
        writeln!(text, "- [s{number}](/s{number}/SKILL.md): Use it.").unwrap();
        text
    })
}

/// The file at `path` of a site with that listing.
pub(super) fn content(path: &str, skills: usize) -> Option<String> {
    match path.strip_suffix("/SKILL.md") {
        Some(folder) => Some(skill_md(&folder[1..], "Do it.")),
        None => (path == "/llms.txt").then(|| listing(skills)),
    }
}

pub(super) fn installed(home: &Home) -> usize {
    home.files(".agents/skills").iter().filter(|path| path.ends_with("SKILL.md")).count()
}

fn add(home: &Home, origin: &str) -> Output {
    home.run(&format!("{origin} --all --yes"))
}

/// A site with a listing of `skills`, which gives `reply` for each of them.
fn site_of(skills: usize, reply: Reply) -> Site {
    let site = Site::start();
    site.file("/llms.txt", listing(skills)).reply("*", reply);
    site.reply(Site::INDEX, Reply::status(404)).reply(Site::OLD_INDEX, Reply::status(404));
    site
}

fn impatient_home() -> Home {
    let home = home();
    home.configure("[limits]\nsilence-seconds = 2");
    home
}

/// Installs `skills` from a host that gives `refusal` past 20 requests in a second.
fn install_behind_a_rate_limit(skills: usize, refusal: Reply) {
    let window = Mutex::new((Instant::now(), 0));
    let web = Web::start(move |_, request| {
        let mut window = window.lock().unwrap();
        if window.0.elapsed() >= Duration::from_secs(1) {
            *window = (Instant::now(), 0);
        }
        window.1 += 1;
        if window.1 > 20 {
            return refusal.clone();
        }
        content(&request.path, skills).map_or(Reply::status(404), Reply::ok)
    });
    let home = home();
    add(&home, &format!("http://127.0.0.1:{}", web.port())).exits(0);
    assert_eq!(installed(&home), skills);
    let requests = web.take_requests().into_values().flatten();
    let refused = requests.filter(|request| matches!(request.status, 429 | 503)).count();
    assert!(refused <= 16 + skills / 5, "{refused} requests were refused");
}

#[test]
fn a_rate_limit_slows_the_host_down_and_all_is_installed() {
    install_behind_a_rate_limit(300, Reply::status(429));
}

#[test]
fn a_rate_limit_may_come_with_retry_after() {
    install_behind_a_rate_limit(60, Reply::status(429).header("retry-after", "1"));
    install_behind_a_rate_limit(60, Reply::status(503).header("retry-after", "1"));
}

#[test]
fn a_host_that_refuses_everything_is_given_up_once() {
    for (refusal, hint) in [
        (Reply::status(429), "try again later"),
        (Reply::status(429).header("retry-after", "3600"), "try again in 3600 s"),
    ] {
        let site = site_of(160, refusal);
        add(&impatient_home(), &site.origin())
            .exits(1)
            .says("gave up on 127.0.0.1: HTTP 429")
            .says(hint);
        let asked = site.take_skill_paths().len();
        assert!(asked < 32, "{asked} requests");
    }
}

#[test]
fn a_silent_host_is_given_up_once() {
    let stalling = Reply::ok("---\n").endless(Duration::from_mins(1));
    for reply in [Reply::silent(), stalling] {
        let site = site_of(160, reply);
        add(&impatient_home(), &site.origin())
            .exits(1)
            .says("gave up on 127.0.0.1: the server sent nothing for 2 s");
        let asked = site.take_skill_paths().len();
        assert!(asked < 32, "{asked} requests");
    }
}

#[test]
fn a_few_dead_urls_do_not_end_the_host() {
    for reply in [Reply::silent(), Reply::status(429).header("retry-after", "3600")] {
        let (home, site) = (impatient_home(), site_of(40, reply));
        for number in (0..40).filter(|number| number % 8 != 0) {
            let path = format!("/s{number}/SKILL.md");
            site.file(&path, content(&path, 40).unwrap());
        }
        add(&home, &site.origin()).exits(1).never_says("gave up");
        assert_eq!(installed(&home), 35);
    }
}

#[test]
fn one_host_that_is_given_up_leaves_the_others() {
    let (home, site, silent) = (impatient_home(), Site::start(), site_of(0, Reply::silent()));
    let elsewhere = listing(40).replace("](/", &format!("]({}/", silent.origin()));
    site.file("/llms.txt", elsewhere + "- [z](/z/SKILL.md): Use it.\n");
    site.file("/z/SKILL.md", skill_md("z", "Do it."));
    home.run(&format!("{} --all --yes --allow-origin {}", site.origin(), silent.origin()))
        .exits(1)
        .says("gave up");
    assert_eq!(home.files(".agents/skills"), ["z/SKILL.md"]);
}
