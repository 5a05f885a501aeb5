//! The file itself.

use serde_json::Value;
use skillfetch_testkit::Home;

use super::{export, listing};

const SAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/frozen");

/// Puts the sample of a version into `home`, and gives what it must export.
fn take_sample(home: &Home, version: &str) -> Vec<Value> {
    home.write("crawl.db", fs_err::read(format!("{SAMPLES}/{version}/crawl.db")).unwrap());
    let lines = fs_err::read_to_string(format!("{SAMPLES}/{version}/crawl.jsonl")).unwrap();
    lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn a_database_of_version_2_opens_whole() {
    let home = crate::home();
    let expected = take_sample(&home, "v2-crawl");
    assert_eq!(export(&home), expected);
    home.run("search tides --valid").exits(0).says("license: MIT").says("inline-command");
}

#[test]
fn a_database_of_version_1_is_read_as_it_is_and_migrated_by_a_crawl() {
    let home = listing("http://tides.example\nnew.invalid\n");
    let mut expected = take_sample(&home, "v1");
    for skill in expected.iter_mut().flat_map(|domain| domain["skills"].as_array_mut().unwrap()) {
        (skill["license"], skill["findings"]) = (Value::Null, Value::Null);
    }
    let before = home.tree("");
    assert_eq!(export(&home), expected);
    home.run("report -o -").exits(0).says("Of the 0 distinct skills");
    home.run("search tide").exits(0).says("skillfetch add http://tides.example --skill tides");
    assert_eq!(home.tree(""), before);

    // Should the known domain be visited again, the request ends at our own listener.
    let (mut home, proxy) = (home, skillfetch_testkit::Site::start());
    home.set("http_proxy", proxy.origin());
    home.run("crawl list.txt --allow-http").exits(0).says("Crawled 1 of 2 domains");
    assert!(proxy.take_requests().is_empty());
    let mut migrated = export(&home);
    migrated.retain(|domain| domain["domain"] != "new.invalid");
    assert_eq!(migrated, expected);
    home.run("search tide").exits(0).says("--skill tides");
    // Its skills were verified before licences and findings were recorded.
    home.run("crawl list.txt --allow-http --verify").exits(0).says("Crawled 1 of 2 domains");
}

#[test]
fn a_file_that_is_newer_or_not_ours_is_left_as_it_is() {
    let home = listing("a.invalid\n");
    home.run("crawl list.txt --db newer.db").exits(0);
    let change = |name: &str, sql: &str| {
        rusqlite::Connection::open(home.path(name)).unwrap().execute_batch(sql).unwrap();
    };
    change("newer.db", "PRAGMA user_version = 3");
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
