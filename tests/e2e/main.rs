//! The real binary, against real loopback servers and the real disk, in a throwaway home.

#![allow(clippy::unwrap_used, reason = "a test's helper reports by panicking")]

mod add;
mod agents;
mod audit;
mod cache;
mod catalog;
mod cloned_lock;
mod command_line;
mod config;
mod conformance;
mod consent;
mod corpus;
mod crawl;
mod discovery;
mod docs;
mod installed;
mod linked;
mod mcp;
mod network;
mod origins;
mod proof;
mod publisher;
mod registry;
mod review;
mod robustness;
mod screens;
mod sources;
mod trust;

use skillfetch_testkit::{Home, Site, skill_md};

fn home() -> Home {
    Home::new(env!("CARGO_BIN_EXE_skillfetch"))
}

/// Installs every skill of `site`, unattended.
#[track_caller]
fn add_all(home: &Home, site: &Site) {
    home.run(&format!("{} --all --yes", site.origin())).exits(0);
}

/// A site whose llms.txt lists these skills with their hashes. Each body is `Secret of NAME.`
fn site_with(names: &[&str]) -> Site {
    let site = Site::start();
    let skills: Vec<_> =
        names.iter().map(|name| (name, skill_md(name, &format!("Secret of {name}.")))).collect();
    site.publish(&skills);
    site
}
