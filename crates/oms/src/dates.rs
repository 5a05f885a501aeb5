//! A certificate's dates, in words.

use std::ops::RangeInclusive;
use std::time::SystemTime;

/// How `now` lies outside a certificate's `validity`, if it does.
pub fn date_fault(validity: &RangeInclusive<SystemTime>, now: SystemTime) -> Option<String> {
    let (what, time) = match now {
        now if now > *validity.end() => ("expired on", validity.end()),
        now if now < *validity.start() => ("is not valid until", validity.start()),
        _ => return None,
    };
    Some(format!("{what} {:.10}", humantime::format_rfc3339_seconds(*time).to_string()))
}
