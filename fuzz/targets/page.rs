//! A page's markup and its `Link` header.

#![no_main]

use skillfetch_format::{listing_in_link_header, listing_in_page};
use skillfetch_fuzz::{assert_requestable, base};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let in_header = listing_in_link_header(&String::from_utf8_lossy(bytes), &base());
    listing_in_page(bytes, &base()).iter().chain(&in_header).for_each(assert_requestable);
});
