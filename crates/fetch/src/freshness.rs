//! When a stored answer may be used: RFC 9111 for a private cache, with two rules of our own.

use std::time::{Duration, SystemTime};

use http::{HeaderMap, HeaderName, HeaderValue, StatusCode, header};
use http_cache_semantics::{CacheOptions, CachePolicy};

use crate::answer::Answer;

/// The longest that an answer which says nothing of its lifetime is used without asking.
const MAX_HEURISTIC: Duration = Duration::from_hours(1);
/// How long a 404 that says nothing of its lifetime is remembered.
const NOT_FOUND_LIFETIME: Duration = Duration::from_mins(10);
/// RFC 9111, section 1.2.2. It also keeps the policy's sums from overflowing.
const MAX_AGE_SECONDS: u64 = 1 << 31;

/// The members of a header that is a list, over all its lines and in lower case. One byte that is
/// not ASCII must not hide the `no-store` beside it.
fn members(headers: &HeaderMap, name: &HeaderName) -> Vec<String> {
    let mut members = Vec::new();
    for line in headers.get_all(name) {
        let mut is_quoted = false;
        let ends_member = |c: char| {
            is_quoted ^= c == '"';
            c == ',' && !is_quoted
        };
        let line = String::from_utf8_lossy(line.as_bytes()).to_ascii_lowercase();
        members.extend(line.split(ends_member).map(|member| member.trim().to_owned()));
    }
    members
}

/// The argument of the first `Cache-Control` directive `name`, which is empty if it has none.
fn directive(headers: &HeaderMap, name: &str) -> Option<String> {
    members(headers, &header::CACHE_CONTROL).iter().find_map(|member| {
        let (found, argument) = member.split_once('=').unwrap_or((member, ""));
        (found.trim_end() == name).then(|| argument.trim().trim_matches('"').to_owned())
    })
}

fn delta_seconds(text: &str) -> Option<u64> {
    let is_number = !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    is_number.then(|| text.parse().unwrap_or(u64::MAX).min(MAX_AGE_SECONDS))
}

pub(crate) fn is_gone(status: StatusCode) -> bool {
    matches!(status, StatusCode::NOT_FOUND | StatusCode::GONE)
}

/// Redirects are stored even if they are stale at once, so that `--offline` can follow them.
pub(crate) fn is_storable(answer: &Answer) -> bool {
    let is_useful = matches!(answer.status.as_u16(), 200 | 203)
        || answer.is_redirect()
        || is_gone(answer.status);
    is_useful && directive(&answer.headers, "no-store").is_none()
}

/// Whether `answer` may never be used without asking. Apart from `*`, `Vary` always matches: all our
/// requests have the same headers, and tokens are in the key.
fn needs_validation(headers: &HeaderMap) -> bool {
    let lists = |name: HeaderName, member: &str| {
        members(headers, &name).iter().any(|found| found == member)
    };
    directive(headers, "no-cache").is_some()
        || lists(header::VARY, "*")
        || lists(header::PRAGMA, "no-cache") && !headers.contains_key(header::CACHE_CONTROL)
}

/// `answer` in the one spelling that the policy reads rightly. It knows one of HTTP's three date
/// formats, splits quoted strings, and takes `immutable` for a day's life even after `Expires`.
fn for_policy(answer: &Answer, received: SystemTime) -> http::Response<()> {
    let date = |name: &str| httpdate::parse_http_date(answer.header(name)?).ok();
    // The policy reads only `Age`; section 4.2.3 also counts the time since `Date`.
    let apparent_age = date("date").and_then(|date| received.duration_since(date).ok());
    let stated_age =
        members(&answer.headers, &header::AGE).first().and_then(|age| delta_seconds(age));
    let age = apparent_age.map(|age| age.as_secs()).max(stated_age).unwrap_or(0);
    // What cannot be read has expired (sections 4.2.1 and 5.3).
    let max_age =
        directive(&answer.headers, "max-age").map(|text| delta_seconds(&text).unwrap_or(0));
    let expires = (answer.headers.contains_key(header::EXPIRES))
        .then(|| date("expires").unwrap_or(SystemTime::UNIX_EPOCH));
    let fields = [
        (header::AGE, Some(age.to_string())),
        (header::CACHE_CONTROL, max_age.map(|seconds| format!("max-age={seconds}"))),
        (header::DATE, date("date").map(httpdate::fmt_http_date)),
        (header::EXPIRES, expires.map(httpdate::fmt_http_date)),
        (header::LAST_MODIFIED, date("last-modified").map(httpdate::fmt_http_date)),
    ];
    let mut response = http::Response::new(());
    *response.status_mut() = answer.status;
    response.headers_mut().extend(
        fields
            .into_iter()
            .filter_map(|(name, text)| Some((name, HeaderValue::try_from(text?).ok()?))),
    );
    response
}

pub(crate) fn is_fresh(answer: &Answer, received: SystemTime, now: SystemTime) -> bool {
    let response = for_policy(answer, received);
    let options = CacheOptions { shared: false, ..CacheOptions::default() };
    let policy = CachePolicy::new_options(&http::Request::new(()), &response, received, options);
    let is_explicit = [header::CACHE_CONTROL, header::EXPIRES]
        .iter()
        .any(|name| response.headers().contains_key(name));
    match () {
        () if now < received || needs_validation(&answer.headers) => false,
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
    // Section 4.3.4: the old body must not take on the tag and the lifetime of another.
    let [old_tag, new_tag] = [&stored, &not_modified]
        .map(|answer| answer.header("etag").map(|tag| tag.trim_start_matches("W/")));
    if new_tag.is_some() && new_tag != old_tag {
        return stored;
    }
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
    const LONG_UNCHANGED: (&str, &str) = ("last-modified", "Fri, 01 Dec 2023 12:00:00 GMT");

    fn answer(status: u16, headers: &[(&'static str, &str)]) -> Answer {
        Answer {
            status: StatusCode::from_u16(status).unwrap(),
            headers: headers
                .iter()
                .map(|(name, value)| {
                    (name.parse().unwrap(), HeaderValue::from_bytes(value.as_bytes()).unwrap())
                })
                .collect(),
            body: bytes::Bytes::new(),
            is_from_private_host: false,
        }
    }

    /// The first whole minute at which an answer received at noon is stale.
    fn minutes_fresh(status: u16, headers: &[(&'static str, &str)]) -> u64 {
        let answer = answer(status, headers);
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
    fn headers_are_read_by_their_grammar() {
        let ten_minutes = ("cache-control", "max-age=600");
        for (headers, minutes) in [
            (&[ten_minutes, ("vary", "accept-encoding, *")][..], 0),
            (&[ten_minutes, ("vary", "accept"), ("vary", "*")], 0),
            (&[ten_minutes, ("age", "300, 0")], 5),
            (&[ten_minutes, ("age", "99999999999999999999999")], 0),
            (&[("cache-control", r#"note="a, max-age=6000, b", max-age="60""#)], 1),
            (&[("cache-control", "max-age"), LONG_UNCHANGED], 0),
            (&[("expires", "Tuesday, 01-Dec-26 14:00:00 GMT")], 120),
            (&[("expires", "Tue Dec  1 14:00:00 2026")], 120),
            (&[("expires", "0"), LONG_UNCHANGED], 0),
            (&[("cache-control", "immutable"), ("expires", NOON)], 0),
            (&[("pragma", "public"), LONG_UNCHANGED], 60),
            (&[("pragma", "No-Cache"), LONG_UNCHANGED], 0),
        ] {
            assert_eq!(minutes_fresh(200, headers), minutes, "{headers:?}");
        }
        assert!(!is_storable(&answer(200, &[("cache-control", "no-store, by=é")])));
    }

    #[test]
    fn a_304_updates_only_the_answer_that_it_is_about() {
        for (tag, lifetime) in [(r#"W/"a""#, "max-age=600"), (r#""b""#, "max-age=0")] {
            let stored = answer(200, &[("etag", r#""a""#), ("cache-control", "max-age=0")]);
            let not_modified = answer(304, &[("etag", tag), ("cache-control", "max-age=600")]);
            assert_eq!(revalidated(stored, not_modified).header("cache-control"), Some(lifetime));
        }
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
        assert_eq!(minutes_fresh(200, &[LONG_UNCHANGED]), 60);
        assert_eq!(minutes_fresh(404, &[]), 10);
        assert_eq!(minutes_fresh(404, &[("cache-control", "max-age=60")]), 1);
    }
}
