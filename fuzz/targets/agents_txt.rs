//! agents.txt.

#![no_main]

use skillfetch_format::Listing;
use skillfetch_fuzz::{base, check_listing, limits};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    check_listing(Listing::from_agents_txt(bytes, &base(), &limits()));
});
