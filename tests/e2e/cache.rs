//! The HTTP cache, judged by the server's log.

use skillfetch_testkit::{Home, Output, Reply, Site, sha256, skill_md};

use crate::{add_all, home, site_with};

const SKILL: &str = "/a/SKILL.md";

fn serve(site: &Site, body: &str, cache_control: &str) {
    let text = skill_md("a", body);
    let listing = format!(
        "## Skills\n- [a]({SKILL}): A. <!-- skill: {{\"sha256\":\"{}\"}} -->",
        sha256(&text)
    );
    site.reply("/llms.txt", Reply::ok(listing).cached(cache_control))
        .reply(SKILL, Reply::ok(text).cached(cache_control));
}

/// A home that has installed the site's skill once.
fn after_one_install(cache_control: &str) -> (Home, Site) {
    let (home, site) = (home(), Site::start());
    serve(&site, "One.", cache_control);
    add_all(&home, &site);
    site.take_requests();
    (home, site)
}

fn add(home: &Home, site: &Site, flags: &str) -> Output {
    home.run(&format!("{} --yes {flags}", site.origin()))
}

#[test]
fn a_repeat_within_max_age_requests_nothing() {
    let (home, site) = after_one_install("private, max-age=600");
    add(&home, &site, "-g").exits(0);
    assert_eq!(site.take_paths(), [""; 0]);
    assert!(home.exists("~/.agents/skills/a/SKILL.md"));
}

#[test]
fn a_stale_repeat_is_conditional() {
    let (home, site) = after_one_install("max-age=0");
    add(&home, &site, "-g").exits(0);
    let requests: Vec<_> = site
        .take_requests()
        .into_iter()
        .map(|request| (request.header("if-none-match").is_some(), request.status, request.path))
        .collect();
    assert_eq!(requests, [(true, 304, "/llms.txt".to_owned()), (true, 304, SKILL.to_owned())]);
}

#[test]
fn refresh_requests_everything_anew() {
    let (home, site) = after_one_install("max-age=600");
    serve(&site, "Two.", "max-age=600");
    add(&home, &site, "--refresh").exits(0);
    assert!(home.read(".agents/skills/a/SKILL.md").contains("Two."));
    assert_eq!(
        site.take_requests()
            .iter()
            .filter(|request| request.header("cache-control") == Some("no-cache"))
            .count(),
        4
    );
}

#[test]
fn stale_content_is_used_only_offline() {
    let (home, site) = after_one_install("max-age=0, must-revalidate");
    site.reply("/llms.txt", Reply::status(500));
    add(&home, &site, "-g").exits(1).says("HTTP 500");
    site.take_requests();
    add(&home, &site, "-g --offline").exits(0);
    assert_eq!(site.take_paths(), [""; 0]);
}

#[test]
fn no_store_and_a_clean_leave_nothing_for_offline() {
    let (home, site) = after_one_install("no-store");
    add(&home, &site, "--offline").exits(1).says("not in the cache");

    let (home, site) = after_one_install("max-age=600");
    assert_eq!(
        home.run("cache dir").exits(0).stdout.trim(),
        home.path("~/.cache/skillfetch").to_str().unwrap()
    );
    home.run("cache clean").exits(0);
    add(&home, &site, "--offline").exits(1).says("not in the cache");
    home.run("verify").exits(0);
}

#[test]
fn a_withdrawn_skill_is_evicted() {
    let (home, site) = after_one_install("max-age=0");
    site.reply(SKILL, Reply::status(410));
    add(&home, &site, "-g").exits(1).says("HTTP 410");
    add(&home, &site, "-g --offline").exits(1);
    assert!(!home.exists("~/.agents"));
}

#[test]
fn a_remembered_404_names_refresh() {
    let (home, site) = (home(), Site::start());
    add(&home, &site, "").exits(3).never_says("--refresh");
    serve(&site, "One.", "max-age=600");
    site.take_requests();
    add(&home, &site, "").exits(3).says("--refresh");
    assert_eq!(site.take_paths(), [""; 0]);
    add(&home, &site, "--refresh").exits(0);
}

#[test]
fn redirects_of_every_kind_work_offline() {
    for status in [301, 302, 303, 307, 308] {
        let (home, site) = (home(), Site::start());
        site.llms_txt("- [a](/old/SKILL.md): A.")
            .reply("/old/SKILL.md", Reply::redirect(status, SKILL))
            .file(SKILL, skill_md("a", "A."));
        add_all(&home, &site);
        add(&home, &site, "-g --offline").exits(0);
    }
}

#[test]
fn a_cached_listing_with_an_old_hash_is_fetched_again_once() {
    let (home, site) = (home(), Site::start());
    serve(&site, "One.", "max-age=600");
    home.run(&format!("{} --list", site.origin())).exits(0);
    serve(&site, "Two.", "max-age=600");
    site.take_requests();
    add(&home, &site, "").exits(0);
    assert!(home.read(".agents/skills/a/SKILL.md").contains("Two."));
    assert_eq!(site.take_paths(), [Site::INDEX, Site::OLD_INDEX, SKILL, SKILL, "/llms.txt"]);
}

#[test]
fn a_cache_that_cannot_be_written_stops_nothing() {
    let (home, site) = (home(), Site::start());
    serve(&site, "One.", "max-age=600");
    home.write("~/.cache", "a file in the folder's place");
    add(&home, &site, "").exits(0).says("not cached");
}

#[test]
fn a_redirect_that_may_not_be_stored_still_ends_the_stored_answer() {
    let (site, home) = (site_with(&["orders"]), home());
    let list = |flags: &str| home.run(&format!("{} --list {flags}", site.origin()));
    list("").exits(0);
    site.reply("/llms.txt", Reply::redirect(302, "/new.txt").header("cache-control", "no-store"));
    list("").exits(3);
    list("--offline").never_says("orders");
}

#[test]
fn a_cookie_never_reaches_the_disk() {
    let (home, site) = (home(), Site::start());
    serve(&site, "One.", "max-age=600");
    let reply = Reply::ok(skill_md("a", "One.")).cached("max-age=600, by=kept");
    site.reply(SKILL, reply.header("set-cookie", "id=sesame"));
    add_all(&home, &site);
    assert_eq!(home.files_holding("by=kept").len(), 1);
    assert_eq!(home.files_holding("sesame"), [""; 0]);
}

#[test]
fn a_header_that_is_not_ascii_is_read_back() {
    let (home, site) = after_one_install("max-age=600, by=é");
    add(&home, &site, "-g").exits(0);
    assert_eq!(site.take_paths(), [""; 0]);
}

#[test]
fn cleaning_beside_other_commands_fails_neither() {
    let names: Vec<String> = (0..100).map(|number| format!("s{number}")).collect();
    let site = site_with(&names.iter().map(String::as_str).collect::<Vec<_>>());
    let home = home();
    std::thread::scope(|threads| {
        let adding = threads.spawn(|| {
            for _ in 0..3 {
                home.delete("");
                home.write(".git/HEAD", "");
                add(&home, &site, "--all --refresh -v").exits(0).never_says("not cached");
            }
        });
        while !adding.is_finished() {
            let cleans = [(); 2].map(|()| {
                let mut clean = home.command("cache clean");
                clean.current_dir(home.path("/tmp")).spawn().unwrap()
            });
            for clean in cleans {
                Output::new("cache clean", &clean.wait_with_output().unwrap()).exits(0);
            }
        }
    });
}

#[test]
fn a_stored_answer_counts_towards_the_memory_limit() {
    let (home, site) = (home(), Site::start());
    let listing = format!("## Skills\n- [a]({SKILL}): A.\n\n{}", "x".repeat(100_000));
    site.reply("/llms.txt", Reply::ok(listing).cached("max-age=600"));
    let list = format!("{} --list", site.origin());
    home.run(&list).exits(0);
    home.configure("[limits]\nmemory-bytes = 50_000");
    home.run(&list).exits(1).says("(limit `memory-bytes`)");
}

#[test]
fn an_answer_with_huge_headers_is_used_and_not_stored() {
    let (home, site) = after_one_install(&format!("max-age=600, by={}", "x".repeat(20_000)));
    add(&home, &site, "-g --offline").exits(1).says("not in the cache");
}
