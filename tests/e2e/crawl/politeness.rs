//! robots.txt, pauses, and the limits on what is asked at once.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use skillfetch_testkit::{Output, Reply, Site, Web, gzip};

use super::{CRAWL, exported, listing, llms_txt, missing};

const SKILL: &str = "- [a](/a/SKILL.md): A.";

#[test]
fn robots_txt_is_read_as_rfc_9309_says() {
    let padding = "# padding\n".repeat(50_000);
    let text = |text: &str| Reply::ok(text);
    let cases = [
        (text("User-agent: other\nDisallow: /\n"), true),
        (text("\u{feff}user-agent: *\r\ndisallow: /*.txt$ # all text\r\n"), false),
        (text("User-agent: *\nDisallow: /\nAllow: /llms.txt\n"), true),
        (text("User-agent: *\nDisallow: /llms.txt\nAllow: /llms.txt\n"), true),
        (
            text(
                "User-agent: skillfetch\nAllow: /a\nUser-agent: *\nAllow: /\nUser-agent: skillfetch\nDisallow: /%6Clms\n",
            ),
            false,
        ),
        (text("User-agent: skillfetch/0.1\nDisallow: /\n"), false),
        (text("User-agent: skillfetch\nCrawl-delay: 0\nUser-agent: other\nDisallow: /\n"), false),
        (text("User-agent: skillfetch (+a@example.com)\nDisallow: /\n"), false),
        (text("User-agent: skillfetcher\nDisallow: /\n"), true),
        (text("Disallow: /\n"), true),
        (text(&format!("User-agent: *\n{padding}Disallow: /\n{padding}")), false),
        (text(&format!("User-agent: *\n{padding}{padding}Disallow: /\n")), true),
        (text("User-agent: *\nDisallow: /\n").endless(Duration::ZERO), false),
        (
            Reply::ok(gzip(b"User-agent: *\nDisallow: /\n")).header("content-encoding", "gzip"),
            false,
        ),
        (Reply::status(401), true),
        (Reply::status(500), false),
        (Reply::redirect(301, "/robots.txt"), true),
    ];
    let replies = cases.clone();
    let web = Web::start(move |host, request| match request.path.as_str() {
        "/robots.txt" => replies[host as usize - 100].0.clone(),
        "/llms.txt" => llms_txt(SKILL),
        _ => missing(),
    });
    let home = listing(web.list((100..).take(cases.len())));
    home.run(CRAWL).exits(0);
    let (statuses, requests) = (exported(&home, "status"), web.take_requests());
    for ((host, (_, is_allowed)), status) in (100..).zip(cases).zip(statuses) {
        assert_eq!(status, if is_allowed { "skills" } else { "robots" }, "{host}");
        assert_eq!(
            requests[&host].iter().any(|request| request.path == "/llms.txt"),
            is_allowed,
            "{host}"
        );
    }
}

#[test]
fn each_host_of_a_redirect_has_its_own_robots_txt_and_it_is_read_once() {
    let proxy = Site::start_proxy(&[]);
    for name in ["one", "two"] {
        let target = format!("http://www.{name}.example/llms.txt");
        proxy.reply(&format!("http://{name}.example/llms.txt"), Reply::redirect(301, &target));
        proxy.reply(&target, llms_txt(SKILL));
    }
    proxy.reply(
        "http://one.example/robots.txt",
        Reply::redirect(301, "http://www.one.example/robots.txt"),
    );
    proxy.file("http://www.two.example/robots.txt", "User-agent: *\nDisallow: /\n");
    // This file lies on another site, and holds for the host that sent us there.
    proxy.reply(
        "http://three.example/robots.txt",
        Reply::redirect(301, "http://cdn.example/rules.txt"),
    );
    proxy.file("http://cdn.example/rules.txt", "User-agent: *\nDisallow: /\n");
    let mut home = listing("http://one.example\nhttp://two.example\nhttp://three.example\n");
    home.set("http_proxy", proxy.origin());
    home.run("crawl list.txt --allow-http").exits(0);
    assert_eq!(exported(&home, "status"), ["skills", "robots", "robots"]);
    let paths = proxy.take_paths();
    assert_eq!(paths.iter().filter(|path| *path == "http://www.one.example/robots.txt").count(), 1);
    assert!(!paths.contains(&"http://www.two.example/llms.txt".to_owned()));
    home.run("search a").exits(0).says("skillfetch add http://one.example --skill a --allow-http");
}

#[test]
fn pauses_are_at_least_as_long_as_asked() {
    let times = Arc::new(Mutex::new(vec![Vec::new(); 4]));
    let log = Arc::clone(&times);
    let web = Web::start(move |host, request| {
        let times = &mut log.lock().unwrap()[host as usize];
        times.push(Instant::now());
        match (host, request.path.as_str()) {
            (0, "/llms.txt") if times.len() == 2 => Reply::status(429).header("retry-after", "2"),
            (1, "/robots.txt") => Reply::ok("User-agent: *\nCrawl-delay: 0.5\n"),
            (2, _) => Reply::status(503).header("retry-after", "Fri, 01 Jan 2100 00:00:00 GMT"),
            (3, "/llms.txt") => Reply::status(429).header("retry-after", "0"),
            (_, "/llms.txt") => llms_txt(SKILL),
            _ => missing(),
        }
    });
    let home = listing(web.list(0..4));
    home.run(&format!("{CRAWL} --delay 100")).exits(0);
    assert_eq!(exported(&home, "status"), ["skills", "skills", "robots", "blocked"]);
    let times = times.lock().unwrap();
    let gaps = |host: usize| times[host].windows(2).map(|pair| (pair[1] - pair[0]).as_millis());
    assert!(gaps(0).zip([100, 2000, 100, 100]).all(|(gap, least)| gap >= least));
    assert!(gaps(1).all(|gap| gap >= 500));
    assert_eq!(times.iter().map(Vec::len).collect::<Vec<_>>(), [5, 4, 1, 4]);
}

/// The most requests that were open at once when `list` was crawled with `flags`.
fn most_at_once(list: impl Fn(&Web) -> String, flags: &str) -> usize {
    let counts = Arc::new((AtomicUsize::new(0), AtomicUsize::new(0)));
    let shared = Arc::clone(&counts);
    let web = Web::start(move |_, _| {
        let (open, most) = &*shared;
        most.fetch_max(open.fetch_add(1, Ordering::SeqCst) + 1, Ordering::SeqCst);
        std::thread::sleep(Duration::from_millis(50));
        open.fetch_sub(1, Ordering::SeqCst);
        missing()
    });
    listing(list(&web)).run(&format!("{CRAWL} {flags}")).exits(0).says("not-found 12");
    counts.1.load(Ordering::SeqCst)
}

#[test]
fn the_limits_for_all_for_an_address_and_for_a_site_hold() {
    let named = |suffix: &'static str| {
        move |web: &Web| {
            (0..12)
                .map(|host| format!("http://h{host}.{suffix}:{}\n", web.port()))
                .collect::<Vec<_>>()
                .concat()
        }
    };
    assert!(most_at_once(|web| web.list(0..12), "") > 3);
    assert_eq!(most_at_once(|web| web.list(0..12), "--concurrency 3"), 3);
    assert_eq!(most_at_once(named("localhost"), "--per-address 2"), 2);
    assert_eq!(most_at_once(named("site.localhost"), ""), 1);
}

#[test]
fn the_user_agent_carries_the_contact() {
    let web = Web::start(|_, _| missing());
    let home = listing(web.list([1]));
    home.run(&format!("{CRAWL} --contact 'a\nb'")).exits(2);
    home.run(&format!("{CRAWL} --contact crawl@example.com")).exits(0);
    let expected = concat!("skillfetch/", env!("CARGO_PKG_VERSION"), " (+crawl@example.com)");
    let agents: Vec<_> = web.take_requests()[&1]
        .iter()
        .map(|request| request.header("user-agent").unwrap().to_owned())
        .collect();
    assert_eq!(agents, [expected; 4]);
}

#[test]
fn concurrency_fits_itself_to_the_open_file_limit() {
    let web = Web::start(|_, _| {
        std::thread::sleep(Duration::from_millis(5));
        missing()
    });
    let home = listing(web.list(0..300));
    let output =
        home.command_within("ulimit -n 100", &format!("{CRAWL} --concurrency 5000")).output();
    Output::new(CRAWL, &output.unwrap())
        .exits(0)
        .says("the open-file limit allows")
        .says("not-found 300");
}

#[test]
fn a_dismissal_holds_for_the_other_entries_of_its_host() {
    let web = Web::start(|_, _| Reply::status(429).header("retry-after", "3600"));
    let home = listing(
        ["a", "b", "c"].map(|base| format!("{}/{base}/llms.txt\n", web.origin(1))).concat(),
    );
    home.run(CRAWL).exits(0).says("blocked 3");
    assert_eq!(web.take_requests()[&1].len(), 1);
}
