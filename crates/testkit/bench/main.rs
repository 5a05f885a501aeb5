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
mod git;
mod install;
mod measure;
mod packages;
mod prose;
mod screen;
mod server;
mod stress;
mod web;

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{Parser, ValueEnum};

#[derive(Parser)]
struct Arguments {
    /// [default: all]
    parts: Vec<Part>,
    /// The hosts of the crawls beside the peers
    #[arg(long, default_value_t = 20_000)]
    hosts: u32,
    /// The program of the stress, audit, screen and packages parts [default: the skillfetch beside this one]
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
}

#[derive(Clone, Copy, ValueEnum)]
enum Part {
    Install,
    Latency,
    Growth,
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
    let Arguments { parts, hosts, binary, dist, case, shrink, bare_loop } = Arguments::parse();
    // Each command runs in a folder of its own.
    let binary =
        binary.map_or_else(measure::skillfetch, |path| fs_err::canonicalize(path).unwrap());
    let dist = dist.unwrap_or_else(|| binary.with_file_name("dist"));
    assert!(hosts > 0 && hosts % 100 == 0, "--hosts takes a multiple of 100");
    if let Some(list) = bare_loop {
        return bare::run(&list);
    }
    for part in if parts.is_empty() { Part::value_variants() } else { &parts } {
        match part {
            Part::Install => install::beside_npm(),
            Part::Latency => install::with_latency(),
            Part::Growth => install::growth(),
            Part::Stress => stress::run(&binary, &case, shrink.get()),
            Part::Audit => audit::run_all(&binary, shrink.get()),
            Part::Screen => screen::keys(&binary),
            Part::Packages => packages::start_up(&binary, &dist),
            Part::Git => git::beside_npm(),
            Part::Curl => crawl::beside_curl(hosts),
            Part::Scrapy => crawl::beside_scrapy(hosts),
            Part::Tls => crawl::over_tls(hosts),
            Part::Scale => crawl::at_scale(),
            Part::Flood => crawl::under_flood(),
            Part::Nats => crawl::through_nats(),
        }
    }
}
