//! An entry of the HTTP cache; or else header lines, as a server might send them. The files are
//! included, since their crate would bring the HTTP stack with it.

#![no_main]
#![allow(dead_code)]

#[path = "../../crates/fetch/src/answer.rs"]
mod answer;
#[path = "../../crates/fetch/src/cache/entry.rs"]
mod entry;
#[path = "../../crates/fetch/src/freshness.rs"]
mod freshness;

use std::time::{Duration, SystemTime};

use bytes::Bytes;
use http::{HeaderName, HeaderValue, StatusCode};

use crate::answer::Answer;
use crate::entry::Stored;

const HOUR: Duration = Duration::from_hours(1);

fn from_header_lines(bytes: &[u8]) -> Stored {
    let header = |line: &[u8]| {
        let (name, value) = line.split_at(line.iter().position(|byte| *byte == b':')?);
        let value = HeaderValue::from_bytes(value[1..].trim_ascii()).ok()?;
        Some((HeaderName::from_bytes(name).ok()?, value))
    };
    let answer = Answer {
        status: [StatusCode::OK, StatusCode::FOUND, StatusCode::NOT_FOUND][bytes.len() % 3],
        headers: bytes.split(|byte| *byte == b'\n').filter_map(header).collect(),
        body: Bytes::copy_from_slice(bytes),
        is_from_private_host: bytes.len() % 2 == 0,
    };
    Stored { answer, received: SystemTime::UNIX_EPOCH + Duration::from_secs(1_800_000_000) }
}

/// Whether it is fresh when it arrives, after an hour and after a century.
fn lifetime(Stored { answer, received }: &Stored) -> [bool; 3] {
    [Duration::ZERO, HOUR, HOUR * 24 * 36525].map(|age| {
        received.checked_add(age).is_some_and(|now| freshness::is_fresh(answer, *received, now))
    })
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let stored =
        Stored::parse(&Bytes::copy_from_slice(bytes)).unwrap_or_else(|| from_header_lines(bytes));
    let (answer, [at_once, after_an_hour, _]) = (&stored.answer, lifetime(&stored));
    assert!(at_once || !after_an_hour);
    let has = |name: &str| answer.headers.contains_key(name);
    assert!(!after_an_hour || has("cache-control") || has("expires"));
    if answer.headers.get_all("cache-control").iter().any(|value| value == "no-store") {
        assert!(!freshness::is_storable(answer));
    }
    answer.is_html();
    freshness::validators(&freshness::revalidated(answer.clone(), answer.clone()));

    let Some(kept) = Stored::new(answer, stored.received) else { return };
    let mut file = Vec::new();
    kept.write_to(&mut file).unwrap();
    let read = Stored::parse(&file.clone().into()).unwrap();
    assert_eq!((&read.answer.body, read.answer.status), (&answer.body, answer.status));
    assert_eq!(read.answer.is_from_private_host, answer.is_from_private_host);
    assert!(!read.answer.headers.contains_key("set-cookie"));
    assert_eq!(lifetime(&read), lifetime(&stored));
    file.pop();
    assert!(Stored::parse(&file.into()).is_none());
});
