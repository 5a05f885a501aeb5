//! What is read when llms.txt and the indexes give nothing: a page, its `Link` header, agents.txt.

#![no_main]

use skillfetch_format::{Listing, listing_in_link_header, listing_in_page};
use skillfetch_fuzz::{assert_requestable, base, check_listing, limits};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let in_header = listing_in_link_header(&String::from_utf8_lossy(bytes), &base());
    listing_in_page(bytes, &base()).iter().chain(&in_header).for_each(assert_requestable);
    check_listing(Listing::from_agents_txt(bytes, &base(), &limits()));
});
