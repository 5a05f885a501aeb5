//! Hostile input: every limit from both sides, text that a terminal would act on, and damaged locks.

mod bombs;
mod escapes;
mod limits;
mod lock;
mod long_lines;
mod nesting;
mod waiting;

use skillfetch_testkit::{Home, Output, Site};

use crate::home;

/// Far more than any case needs in a debug build, and far less than a quadratic one would.
const CPU_SECONDS: u32 = 60;
const MEMORY_MIB: u32 = 256;

/// Runs the binary under caps on its CPU time and its heap, at which the system kills it. Only
/// Linux counts mapped memory towards that cap, so elsewhere the command runs without them.
pub(crate) fn run_within(home: &Home, memory_mib: u32, arguments: &str) -> Output {
    if !cfg!(target_os = "linux") {
        return home.run(arguments);
    }
    let caps = format!("ulimit -c 0 && ulimit -t {CPU_SECONDS} && ulimit -d {}", memory_mib * 1024);
    Output::new(arguments, &home.command_within(&caps, arguments).output().unwrap())
}

/// Installs all that `site` offers into a new home that has `limits`, under the caps. A failure
/// must leave the project as it was.
#[track_caller]
fn add_within(site: &Site, limits: &str, memory_mib: u32) -> Output {
    let home = home();
    home.configure(&format!("[limits]\n{limits}"));
    let output = run_within(&home, memory_mib, &format!("{} --all --yes", site.origin()));
    assert_eq!(home.exists("skillfetch.lock"), output.stdout.contains("Installed"), "{output}");
    output
}

#[track_caller]
fn add(site: &Site, limits: &str) -> Output {
    add_within(site, limits, MEMORY_MIB)
}

/// Has `parse` read `content` as `format`, under the caps.
fn parse(format: &str, content: impl AsRef<[u8]>) -> Output {
    let home = home();
    home.write("input", content);
    run_within(&home, MEMORY_MIB, &format!("parse {format} input"))
}

#[track_caller]
fn assert_over(output: Output, limit: &str) {
    output.exits(1).says(&format!("(limit `{limit}`)"));
}

fn site_of(skill: impl AsRef<[u8]>) -> Site {
    let site = Site::start();
    site.publish(&[("a", skill)]);
    site
}
