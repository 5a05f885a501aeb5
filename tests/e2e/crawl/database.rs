//! The file itself.

use serde_json::Value;

use super::{export, listing};

const SAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/frozen/v1");

#[test]
fn a_database_of_version_1_opens_whole() {
    let home = listing("http://tides.example\nnew.invalid\n");
    home.write("crawl.db", fs_err::read(format!("{SAMPLES}/crawl.db")).unwrap());
    let lines = fs_err::read_to_string(format!("{SAMPLES}/crawl.jsonl")).unwrap();
    let expected: Vec<Value> =
        lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(export(&home), expected);
    home.run("search tide").exits(0).says("skillfetch add http://tides.example --skill tides");
    // Should the known domain be visited again, the request ends at our own listener.
    let (mut home, proxy) = (home, skillfetch_testkit::Site::start());
    home.set("http_proxy", proxy.origin());
    home.run("crawl list.txt --allow-http").exits(0).says("Crawled 1 of 2 domains");
    assert!(proxy.take_requests().is_empty());
    assert_eq!(export(&home).len(), expected.len() + 1);
}

#[test]
fn a_file_that_is_newer_or_not_ours_is_left_as_it_is() {
    let home = listing("a.invalid\n");
    home.run("crawl list.txt --db newer.db").exits(0);
    let change = |name: &str, sql: &str| {
        rusqlite::Connection::open(home.path(name)).unwrap().execute_batch(sql).unwrap();
    };
    change("newer.db", "PRAGMA user_version = 2");
    change("other.db", "CREATE TABLE notes (text)");
    let before = home.tree("");
    for (name, message) in [
        ("newer.db", "upgrade skillfetch"),
        ("other.db", "not a crawl database"),
        ("list.txt", "not a crawl database"),
    ] {
        for command in ["crawl list.txt", "search a", "export", "report"] {
            home.run(&format!("{command} --db {name}")).exits(1).says(message);
        }
    }
    home.run("export --db absent.db").exits(1).says("there is no database at absent.db");
    home.run("crawl list.txt --db absent/crawl.db").exits(1).says("check that its folder exists");
    home.run("report -o other.db").exits(1).says("is not overwritten");
    home.run("crawl list.txt --offline").exits(2);
    assert_eq!(home.tree(""), before);
}

#[test]
fn an_open_reader_does_not_hold_up_a_crawl() {
    let home = listing("a.invalid\n");
    home.run("crawl list.txt").exits(0);
    let reader = rusqlite::Connection::open(home.path("crawl.db")).unwrap();
    reader.execute_batch("BEGIN; CREATE TEMP TABLE seen AS SELECT * FROM domains").unwrap();
    home.run("crawl list.txt --refresh").exits(0);
}
