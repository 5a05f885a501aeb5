//! When a stored answer may be used: RFC 9111 for a private cache, with two rules of our own.

use std::time::{Duration, SystemTime};

use http::{HeaderMap, HeaderValue, StatusCode, header};
use http_cache_semantics::{CacheOptions, CachePolicy};

use crate::transport::Answer;

/// The longest that an answer which says nothing of its lifetime is used without asking.
const MAX_HEURISTIC: Duration = Duration::from_hours(1);
/// How long a 404 that says nothing of its lifetime is remembered.
const NOT_FOUND_LIFETIME: Duration = Duration::from_mins(10);
/// RFC 9111, section 1.2.2. It also keeps the policy's sums from overflowing.
const MAX_AGE_SECONDS: u64 = 1 << 31;

/// The directives of `Cache-Control`, whose names have no letter case.
fn directives(headers: &HeaderMap) -> String {
    let values =
        headers.get_all(header::CACHE_CONTROL).into_iter().filter_map(|value| value.to_str().ok());
    values.collect::<Vec<_>>().join(",").to_ascii_lowercase()
}

pub(crate) fn is_gone(status: StatusCode) -> bool {
    matches!(status, StatusCode::NOT_FOUND | StatusCode::GONE)
}

/// Redirects are stored even if they are stale at once, so that `--offline` can follow them.
pub(crate) fn is_storable(answer: &Answer) -> bool {
    let is_useful = matches!(answer.status.as_u16(), 200 | 203 | 301..=303 | 307 | 308)
        || is_gone(answer.status);
    is_useful && !directives(&answer.headers).contains("no-store")
}

pub(crate) fn is_fresh(answer: &Answer, received: SystemTime, now: SystemTime) -> bool {
    let directives = directives(&answer.headers);
    let mut response = http::Response::new(());
    *response.status_mut() = answer.status;
    let headers = response.headers_mut();
    headers.clone_from(&answer.headers);
    if let Some(value) = HeaderValue::from_str(&directives).ok().filter(|value| !value.is_empty()) {
        headers.insert(header::CACHE_CONTROL, value);
    }
    // The policy reads only `Age`; section 4.2.3 also counts the time since `Date`.
    let date = answer.header("date").and_then(|date| httpdate::parse_http_date(date).ok());
    let apparent_age = date.and_then(|date| received.duration_since(date).ok()).unwrap_or_default();
    let stated_age = answer.header("age").and_then(|age| age.parse().ok()).unwrap_or(0);
    headers.insert(header::AGE, apparent_age.as_secs().max(stated_age).min(MAX_AGE_SECONDS).into());

    // All our requests have the same headers, and tokens are in the key, so `Vary` always matches.
    let options = CacheOptions { shared: false, ..CacheOptions::default() };
    let policy = CachePolicy::new_options(&http::Request::new(()), &response, received, options);
    let is_explicit = ["max-age", "no-cache"]
        .iter()
        .any(|directive| directives.contains(directive))
        || [header::EXPIRES, header::PRAGMA].iter().any(|name| answer.headers.contains_key(name));
    match () {
        () if now < received => false,
        () if is_explicit => !policy.is_stale(now),
        () if is_gone(answer.status) => policy.age(now) < NOT_FOUND_LIFETIME,
        () => !policy.is_stale(now) && policy.age(now) < MAX_HEURISTIC,
    }
}

/// The headers that ask whether `stored` still holds.
pub(crate) fn validators(stored: &Answer) -> HeaderMap {
    [(header::ETAG, header::IF_NONE_MATCH), (header::LAST_MODIFIED, header::IF_MODIFIED_SINCE)]
        .into_iter()
        .filter(|_| stored.status.is_success())
        .filter_map(|(validator, condition)| {
            Some((condition, stored.headers.get(validator)?.clone()))
        })
        .collect()
}

/// `stored`, brought up to date by a 304 (section 3.2).
pub(crate) fn revalidated(mut stored: Answer, not_modified: Answer) -> Answer {
    stored.headers.remove(header::AGE);
    stored.headers.remove(header::DATE);
    stored.headers.extend(not_modified.headers);
    stored.is_from_private_host &= not_modified.is_from_private_host;
    stored
}

#[cfg(test)]
mod tests {
    use super::*;

    const NOON: &str = "Tue, 01 Dec 2026 12:00:00 GMT";

    /// The first whole minute at which an answer received at noon is stale.
    fn minutes_fresh(status: u16, headers: &[(&'static str, &str)]) -> u64 {
        let answer = Answer {
            status: StatusCode::from_u16(status).unwrap(),
            headers: headers
                .iter()
                .map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap()))
                .collect(),
            body: bytes::Bytes::new(),
            is_from_private_host: false,
        };
        let noon = httpdate::parse_http_date(NOON).unwrap();
        (0..1000)
            .find(|minutes| !is_fresh(&answer, noon, noon + Duration::from_secs(minutes * 60)))
            .unwrap()
    }

    #[test]
    fn stated_lifetimes_hold() {
        assert_eq!(minutes_fresh(200, &[("cache-control", "private, Max-Age=7200")]), 120);
        assert_eq!(minutes_fresh(200, &[("cache-control", "max-age=600, s-maxage=9000")]), 10);
        assert_eq!(minutes_fresh(200, &[("cache-control", "max-age=600"), ("age", "300")]), 5);
        assert_eq!(minutes_fresh(200, &[("cache-control", "max-age=600, No-Cache")]), 0);
        assert_eq!(minutes_fresh(200, &[("cache-control", "max-age=600"), ("vary", "*")]), 0);
        assert_eq!(
            minutes_fresh(200, &[("date", NOON), ("expires", "Tue, 01 Dec 2026 14:00:00 GMT")]),
            120
        );
        assert_eq!(minutes_fresh(302, &[("cache-control", "max-age=600")]), 10);
    }

    #[test]
    fn time_spent_on_the_way_counts() {
        let date = ("date", "Tue, 01 Dec 2026 11:56:00 GMT");
        assert_eq!(minutes_fresh(200, &[("cache-control", "max-age=600"), date]), 6);
        assert_eq!(
            minutes_fresh(
                200,
                &[("cache-control", "max-age=600"), ("age", "18446744073709551615")]
            ),
            0
        );
    }

    #[test]
    fn guessed_lifetimes_are_capped() {
        assert_eq!(minutes_fresh(200, &[]), 0);
        assert_eq!(minutes_fresh(302, &[]), 0);
        assert_eq!(minutes_fresh(200, &[("last-modified", "Tue, 01 Dec 2026 10:20:00 GMT")]), 10);
        assert_eq!(minutes_fresh(200, &[("last-modified", "Fri, 01 Dec 2023 12:00:00 GMT")]), 60);
        assert_eq!(minutes_fresh(404, &[]), 10);
        assert_eq!(minutes_fresh(404, &[("cache-control", "max-age=60")]), 1);
    }
}
