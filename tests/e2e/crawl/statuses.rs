//! One status for each domain, and what it costs to find it.

use std::time::Duration;

use serde_json::json;
use skillfetch_testkit::{Reply, Site, Web, gzip};

use super::mixed_web::{KINDS, MixedWeb};
use super::{CRAWL, export, exported, listing, llms_txt, missing};

#[test]
fn a_web_of_every_status_gives_exactly_the_expected_export() {
    let (mixed, count) = (MixedWeb::start(), KINDS * 20);
    let home = listing(mixed.web.list(0..count));
    let summary = home.run(&format!("{CRAWL} --json")).exits(0).json();
    for (exported, expected) in export(&home).iter().zip(mixed.expected(count)) {
        assert_eq!(*exported, expected);
    }
    assert_eq!(
        summary["statuses"],
        json!({"skills": 80, "no-skills": 20, "not-found": 40, "soft-404": 40, "blocked": 40, "robots": 40, "error": 100})
    );
    assert_eq!((export(&home).len(), &summary["skills"]), (360, &json!(100)));
    assert_eq!(home.files("/"), ["home/", "project/crawl.db", "project/list.txt", "tmp/"]);
}

#[test]
fn a_domain_costs_four_requests_on_one_connection() {
    let web = Web::start(|host, request| match (host % 2, request.path.as_str()) {
        (0, "/llms.txt") => llms_txt("- [a](/a/SKILL.md): A."),
        _ => Reply::status(404).body("a long page ".repeat(8000)),
    });
    listing(web.list(0..100))
        .run(CRAWL)
        .exits(0)
        .says("Crawled 100 domains")
        .says("skills 50 50 skills");
    let requests = web.take_requests();
    assert_eq!(requests.len(), 100);
    for requests in requests.values() {
        let paths: Vec<&str> = requests.iter().map(|request| request.path.as_str()).collect();
        assert_eq!(paths, ["/robots.txt", "/llms.txt", Site::INDEX, Site::OLD_INDEX]);
    }
    assert_eq!(web.take_connections(), (0..100).map(|host| (host, 1)).collect());
}

#[test]
fn an_error_names_its_cause_and_a_dead_host_is_asked_once() {
    let web = Web::start(|host, request| match (host, request.path.as_str()) {
        (1, _) => Reply::silent(),
        (2, "/llms.txt") => Reply::ok("drip").endless(Duration::from_millis(200)),
        (3, "/llms.txt") => Reply::ok(vec![b'x'; 1 << 16]).endless(Duration::ZERO),
        (4, "/llms.txt") => {
            Reply::ok(gzip(&vec![b'x'; 17 << 20])).header("content-encoding", "gzip")
        }
        _ => missing(),
    });
    let https = web.origin(5).replace("http://", "https://");
    let home = listing(format!("{}{https}\nnowhere.invalid\n", web.list(1..5)));
    home.run(&format!("{CRAWL} --timeout 6"))
        .exits(0)
        .says("error 6 dns 1, tls 1, timeout 2, limit 2");
    assert_eq!(exported(&home, "cause"), ["tls", "timeout", "timeout", "limit", "limit", "dns"]);
    let requests = web.take_requests();
    assert_eq!((requests[&1].len(), requests[&2].len()), (1, 2));
}

#[test]
fn a_tls_site_is_read_with_its_authority_and_refused_without() {
    let site = Site::start_tls();
    site.llms_txt("- [a](/a/SKILL.md): A.");
    let home = listing(site.origin());
    home.run(CRAWL).exits(0);
    assert_eq!(exported(&home, "cause"), ["tls"]);
    home.write("ca.pem", site.authority());
    home.run(&format!("{CRAWL} --retry-errors --ca-file missing.pem")).exits(1).says("missing.pem");
    home.run(&format!("{CRAWL} --retry-errors --ca-file ca.pem")).exits(0);
    assert_eq!(exported(&home, "status"), ["skills"]);
}

#[test]
fn private_addresses_are_refused_until_they_are_allowed() {
    let web = Web::start(|_, _| missing());
    let home = listing(format!("{}http://a.localhost:{}\n", web.list([1]), web.port()));
    home.run("crawl list.txt").exits(0).says("pass --allow-private");
    assert_eq!(exported(&home, "cause"), ["address", "address"]);
    assert!(web.take_connections().is_empty());
    home.run(CRAWL).exits(0);
    assert_eq!(exported(&home, "status"), ["not-found", "not-found"]);
}

#[test]
fn a_public_site_cannot_lead_the_crawl_to_a_private_one() {
    let (proxy, private) = (Site::start_proxy(&[]), Site::start());
    proxy.reply("http://one.example/robots.txt", Reply::redirect(302, &private.url("/robots.txt")));
    proxy.reply("http://two.example/llms.txt", Reply::redirect(302, &private.url("/llms.txt")));
    let mut home = listing("http://one.example\nhttp://two.example\n");
    home.set("http_proxy", proxy.origin()).set("no_proxy", "127.0.0.1");
    home.run(&format!("{CRAWL} --allow-http")).exits(0);
    assert_eq!(exported(&home, "cause"), ["address", "address"]);
    assert!(private.take_requests().is_empty());
}

#[test]
fn odd_answers_get_the_status_that_they_mean() {
    let replies = [
        Reply::ok("OK"),
        Reply::ok("<?xml version=\"1.0\"?><Error>NoSuchKey</Error>"),
        Reply::ok(""),
        Reply::status(451),
        Reply::status(410),
    ];
    let web = Web::start(move |host, _| replies[host as usize].clone());
    let home = listing(web.list(0..5));
    home.run(CRAWL).exits(0);
    assert_eq!(
        exported(&home, "status"),
        ["soft-404", "soft-404", "soft-404", "blocked", "not-found"]
    );
}
