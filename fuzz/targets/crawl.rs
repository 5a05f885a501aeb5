//! A list of domains, and a robots.txt. Their files are included, since the crawl's crate would
//! bring TLS and SQLite with it.

#![no_main]
#![allow(dead_code)]

#[path = "../../crates/crawl/src/domain.rs"]
mod domain;
#[path = "../../crates/crawl/src/list/mod.rs"]
mod list;
#[path = "../../crates/crawl/src/visit/robots.rs"]
mod robots;

use skillfetch_format::{Origin, Url};
use skillfetch_fuzz::{assert_printable, assert_requestable, check_error};

use crate::list::{Item, List};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let rules = robots::Rules::parse(bytes);
    assert!(rules.allow(&Url::parse("https://example.com/robots.txt").unwrap()));
    rules.allow(&Url::parse("https://example.com/llms.txt?a=%2f").unwrap());

    let input = std::io::Cursor::new(bytes.to_vec());
    let mut list = List::read(input, "list".into(), bytes.len() % 2 == 0).unwrap();
    while let Some(item) = list.items.blocking_recv() {
        match item {
            Ok(Item::Domain { domain, .. }) => {
                // The database stores it as text, and every later command reads it back.
                assert_eq!(domain.as_str().parse().as_ref(), Ok(&domain));
                assert_requestable(&Origin::parse_typed_url(&format!("{domain}/")).unwrap());
                assert_printable(domain.as_str());
                domain.site();
            }
            Ok(Item::Bad(line)) => assert_printable(&line.message),
            Ok(Item::AmbiguousRow) => {}
            Err(error) => check_error(&error),
        }
    }
});
