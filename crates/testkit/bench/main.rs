//! Measures skillfetch beside its peers, on loopback. `scripts/bench` sets up and runs it.

#![allow(
    clippy::cast_precision_loss,
    clippy::print_stdout,
    clippy::unwrap_used,
    reason = "a benchmark prints, and stops at the first fault"
)]

mod audit;
mod bare;
mod crawl;
mod dns;
mod git;
mod install;
mod measure;
mod packages;
mod prose;
mod screen;
mod server;
mod state;
mod stress;
mod web;

use std::net::SocketAddr;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{Parser, ValueEnum};

#[derive(Parser)]
struct Arguments {
    /// [default: all]
    parts: Vec<Part>,
    /// The hosts of the crawls [default: 3,000 for curl and scrapy, 20,000 for tls, a million for scale]
    #[arg(long)]
    hosts: Option<u32>,
    /// The program of the state, stress, audit, screen and packages parts [default: the skillfetch beside this one]
    #[arg(long)]
    binary: Option<PathBuf>,
    /// The packages of that program [default: dist beside it]
    #[arg(long)]
    dist: Option<PathBuf>,
    /// Run only the stress cases whose title holds this
    #[arg(long, default_value = "", hide_default_value = true)]
    case: String,
    /// Divide the sizes of the stress and audit cases by this
    #[arg(long, default_value = "1")]
    shrink: NonZeroUsize,
    /// Be the bare reqwest loop, for this list and the ca.pem in the current folder
    #[arg(long, hide = true)]
    bare_loop: Option<PathBuf>,
    #[arg(long, hide = true)]
    resolver: Option<SocketAddr>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Part {
    Install,
    Latency,
    Growth,
    State,
    Stress,
    Audit,
    Screen,
    Packages,
    Git,
    Curl,
    Scrapy,
    Tls,
    Scale,
    Flood,
    Nats,
}

fn main() {
    let Arguments { parts, hosts, binary, dist, case, shrink, bare_loop, resolver } =
        Arguments::parse();
    // Each command runs in a folder of its own.
    let binary =
        binary.map_or_else(measure::skillfetch, |path| fs_err::canonicalize(path).unwrap());
    let dist = dist.unwrap_or_else(|| binary.with_file_name("dist"));
    assert!(
        hosts.is_none_or(|hosts| hosts > 0 && hosts % 100 == 0),
        "--hosts takes a multiple of 100"
    );
    if let Some(list) = bare_loop {
        return bare::run(&list, resolver);
    }
    for part in if parts.is_empty() { Part::value_variants() } else { &parts } {
        match part {
            Part::Install => install::beside_npm(),
            Part::Latency => install::with_latency(),
            Part::Growth => install::growth(),
            Part::State => state::run_all(&binary),
            Part::Stress => stress::run(&binary, &case, shrink.get()),
            Part::Audit => audit::run_all(&binary, shrink.get()),
            Part::Screen => screen::keys(&binary),
            Part::Packages => packages::start_up(&binary, &dist),
            Part::Git => git::beside_npm(),
            Part::Curl => crawl::beside_curl(hosts.unwrap_or(3000)),
            Part::Scrapy => crawl::beside_scrapy(hosts.unwrap_or(3000)),
            Part::Tls => crawl::over_tls(hosts.unwrap_or(20_000)),
            Part::Scale => crawl::at_scale(hosts.unwrap_or(1_000_000)),
            Part::Flood => crawl::under_flood(),
            Part::Nats => crawl::through_nats(),
        }
    }
}
