//! Names, paths, digests, typed URLs, and text on its way to a terminal.

#![no_main]

use skillfetch_format::{Digest, Entry, FilePath, Origin, SigningKey, SkillName, Url, visible};
use skillfetch_fuzz::{
    assert_confined, assert_portable, assert_printable, assert_requestable, check_error,
};

/// Asserts that what `text` parses to is written in a form that parses to the same.
fn round_trip<T>(text: &str) -> Option<T>
where
    T: std::str::FromStr<Err = skillfetch_format::Error> + ToString + PartialEq + std::fmt::Debug,
{
    let value = text.parse::<T>().inspect_err(check_error).ok()?;
    assert_eq!(value.to_string().parse::<T>().as_ref(), Ok(&value));
    Some(value)
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let shown = visible(text);
    assert_printable(&shown);
    assert_eq!(visible(&shown), shown);

    round_trip::<SkillName>(text).iter().chain(&SkillName::slug(text)).for_each(assert_portable);
    round_trip::<FilePath>(text).iter().for_each(assert_confined);
    round_trip::<Digest>(text);
    round_trip::<SigningKey>(text);
    round_trip::<Origin>(text);
    if let Ok(url) = Origin::parse_typed_url(text) {
        assert_requestable(&url);
        // The lock records it, and `update` reads it as if it were typed.
        assert_eq!(
            Origin::parse_typed_url(url.as_str()).as_ref().map(Url::as_str),
            Ok(url.as_str())
        );
        Entry::from_direct_url(&url).iter().map(Entry::url).for_each(assert_requestable);
    }
});
