//! The well-known indexes.

#![no_main]

use skillfetch_format::{Listing, UnknownSchema};
use skillfetch_fuzz::{base, check_listing, limits};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    check_listing(Listing::from_index(bytes, &base(), UnknownSchema::Read, &limits()));
});
