//! No host changes the result of another, and none pays for our own slowness.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use serde_json::json;
use skillfetch_testkit::{Reply, Site, Web, gzip};

use super::{CRAWL, Running, export, exported, listing, llms_txt, missing, wait_until};

/// An llms.txt of one skill and about so many KiB.
fn long_listing(kib: usize) -> Reply {
    let filler = format!("{}\n", "x".repeat(1023)).repeat(kib);
    llms_txt(&format!("- [a](/a/SKILL.md): A.\n\n## More\n\n```\n{filler}```"))
}

#[test]
fn hosts_that_stall_in_a_long_answer_hold_up_nobody() {
    let stalled = Arc::new(AtomicUsize::new(0));
    let count = Arc::clone(&stalled);
    let web = Web::start(move |host, request| match (host, request.path.as_str()) {
        (..100, "/llms.txt") => {
            count.fetch_add(1, SeqCst);
            Reply::ok(vec![b'x'; 2 << 20]).stalled()
        }
        (_, "/llms.txt") => {
            wait_until(|| count.load(SeqCst) == 100);
            long_listing([1, 100, 2000][host as usize % 3])
        }
        _ => missing(),
    });
    let home = listing(web.list(0..112));
    // The stalled ones would outlast the test.
    let crawl = Running::start(&home, &format!("{CRAWL} --timeout 3000"));
    wait_until(|| stalled.load(SeqCst) == 100 && export(&home).len() == 12);
    assert_eq!(exported(&home, "status"), ["skills"; 12]);
    assert_eq!(home.files("/tmp"), [""; 0]);
    crawl.signal("INT").exits(130);
}

#[test]
fn documents_that_are_costly_to_read_cost_the_others_nothing() {
    let bomb = Reply::ok(gzip(&vec![b'>'; 15 << 20])).header("content-encoding", "gzip");
    let web = Web::start(move |host, request| match (host % 50, request.path.as_str()) {
        (0, "/llms.txt") => bomb.clone(),
        (_, "/llms.txt") => long_listing(host as usize % 2 * 40),
        _ => missing(),
    });
    let home = listing(web.list(0..200));
    let summary = home.run(&format!("{CRAWL} --json --timeout 5")).exits(0).json();
    assert_eq!(summary["statuses"], json!({"skills": 196, "error": 4}));
    assert_eq!(summary["causes"], json!({"limit": 4}));
}

#[test]
fn the_time_in_which_the_crawl_cannot_run_is_no_hosts_timeout() {
    let (asked, may_answer) = (Arc::new(AtomicUsize::new(0)), Arc::new(AtomicBool::new(false)));
    let (count, gate) = (Arc::clone(&asked), Arc::clone(&may_answer));
    let web = Web::start(move |host, _| {
        count.fetch_add(1, SeqCst);
        wait_until(|| gate.load(SeqCst));
        if host == 0 { Reply::silent() } else { missing() }
    });
    let home = listing(web.list(0..5));
    let crawl = Running::start(&home, &format!("{CRAWL} --timeout 4"));
    wait_until(|| asked.load(SeqCst) == 5);
    crawl.send("STOP");
    std::thread::sleep(Duration::from_secs(5));
    crawl.send("CONT");
    std::thread::sleep(Duration::from_millis(200));
    may_answer.store(true, SeqCst);
    crawl.end().exits(0).says("not-found 4").says("timeout 1");
}

#[test]
fn a_host_for_whose_listing_there_is_no_room_is_visited_again_later() {
    // Each of its entries keeps the long URL of the listing.
    let folder = "f".repeat(7000);
    let entries: String =
        (0..3000).map(|n| format!("- [s{n}](s{n}/SKILL.md): S.\n")).collect::<Vec<_>>().concat();
    let (readings, all) = (Arc::new(AtomicUsize::new(0)), 5);
    let count = Arc::clone(&readings);
    let web = Web::start(move |_, request| match request.path.as_str() {
        "/llms.txt" => Reply::redirect(302, &format!("/{folder}/llms.txt")),
        path if path.ends_with("/llms.txt") => {
            count.fetch_add(1, SeqCst);
            llms_txt(&entries)
        }
        Site::INDEX => {
            // Those that found room keep it, until one of the others has been turned back.
            wait_until(|| count.load(SeqCst) >= all);
            std::thread::sleep(Duration::from_secs(3));
            missing()
        }
        _ => missing(),
    });
    let home = listing(web.list(0..5));
    home.configure("[limits]\nlisting-memory-bytes = 1000000000");
    let summary = home.run(&format!("{CRAWL} --json --timeout 300")).exits(0).json();
    assert_eq!((&summary["statuses"], &summary["skills"]), (&json!({"skills": 5}), &json!(15_000)));
    assert!(readings.load(SeqCst) > all);
}

#[test]
fn a_missing_temporary_folder_is_not_blamed_on_the_host() {
    let web = Web::start(|host, request| match request.path.as_str() {
        "/llms.txt" => long_listing(host as usize * 200),
        _ => missing(),
    });
    let mut home = listing(web.list(0..2));
    let absent = home.path("absent");
    home.set("TMPDIR", &absent).run(CRAWL).exits(1).says("abandoned 1");
    assert!(export(&home)[1]["detail"].as_str().unwrap().contains("a temporary file"));
    fs_err::create_dir(absent).unwrap();
    home.run(CRAWL).exits(0).says("Crawled 1 of 2").says("skills 2");
}
