//! The real binary, against real loopback servers and the real disk, in a throwaway home.

#![allow(clippy::unwrap_used, reason = "a test's helper reports by panicking")]

mod installed;

use skillfetch_testkit::{Home, Site};

fn home() -> Home {
    Home::new(env!("CARGO_BIN_EXE_skillfetch"))
}

/// Installs every skill of `site`, unattended.
#[track_caller]
fn add_all(home: &Home, site: &Site) {
    home.run(&format!("{} --all --yes", site.origin())).exits(0);
}
