//! Running a program, and what it cost.

use std::fmt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use skillfetch_testkit::{Home, Output};

pub(crate) fn skillfetch() -> PathBuf {
    std::env::current_exe().unwrap().with_file_name("skillfetch")
}

pub(crate) fn in_checkout(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

/// A new home whose program is npm's `skills`.
pub(crate) fn npm_home() -> Home {
    let mut home = Home::new(in_checkout("target/peers/bin/skills"));
    home.set("PATH", "/usr/bin:/bin");
    home
}

#[derive(Clone, Copy)]
pub(crate) struct Cost {
    pub(crate) seconds: f64,
    /// User and system.
    pub(crate) cpu_seconds: f64,
    /// The peak resident size of its largest process, which is not the sum of several.
    pub(crate) mebibytes: f64,
}

/// Runs the program of `home`, which must succeed.
pub(crate) fn run(home: &Home, arguments: &str) -> Cost {
    let (cost, output) = attempt(home, None, arguments);
    output.exits(0);
    cost
}

/// Runs the program of `home`, after a shell has run `limits`. GNU time stands in between, because
/// a direct child would be charged with our own peak memory.
pub(crate) fn attempt(home: &Home, limits: Option<&str>, arguments: &str) -> (Cost, Output) {
    let mut time = Command::new("/usr/bin/time");
    time.args(["-f", "%U %S %M", "-o"]).arg(home.path("/cost.txt"));
    if let Some(limits) = limits {
        time.args(["/bin/sh", "-c", &format!(r#"{limits} && exec "$@""#), "sh"]);
    }
    let mut command = home.command_under(time, arguments);
    command.stdout(Stdio::null());
    let start = Instant::now();
    let output = command.output().unwrap();
    let seconds = start.elapsed().as_secs_f64();
    // After a failure, a line about it comes first.
    let report = home.read("/cost.txt");
    let figures = report.lines().last().unwrap().split_whitespace();
    let figures: Vec<f64> = figures.map(|figure| figure.parse().unwrap()).collect();
    let cost =
        Cost { seconds, cpu_seconds: figures[0] + figures[1], mebibytes: figures[2] / 1024.0 };
    (cost, Output::new(arguments, &output))
}

/// The CPU time of this process, which is that of its server while a contender runs.
pub(crate) fn own_cpu_seconds() -> f64 {
    let status = fs_err::read_to_string("/proc/self/stat").unwrap();
    let ticks = status.rsplit(')').next().unwrap().split_whitespace().skip(11).take(2);
    ticks.map(|ticks| ticks.parse::<f64>().unwrap()).sum::<f64>() / 100.0
}

pub(crate) fn median(figures: impl Iterator<Item = f64>) -> f64 {
    let mut figures: Vec<f64> = figures.collect();
    figures.sort_by(f64::total_cmp);
    figures[figures.len() / 2]
}

/// The median cost of each contender. They take turns, so that a busy moment hits all alike.
pub(crate) fn medians<const N: usize>(
    rounds: usize,
    contenders: [(&str, &dyn Fn() -> Cost); N],
) -> [Cost; N] {
    let rounds: Vec<[Cost; N]> =
        (0..rounds).map(|_| contenders.map(|(_, contender)| contender())).collect();
    std::array::from_fn(|index| {
        let median =
            |figure: fn(&Cost) -> f64| median(rounds.iter().map(|round| figure(&round[index])));
        let cost = Cost {
            seconds: median(|cost| cost.seconds),
            cpu_seconds: median(|cost| cost.cpu_seconds),
            mebibytes: median(|cost| cost.mebibytes),
        };
        let runs = if rounds.len() == 1 {
            "one run".into()
        } else {
            format!("median of {}", rounds.len())
        };
        println!("  {:<24}{cost}  ({runs})", contenders[index].0);
        cost
    })
}

impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { seconds, cpu_seconds, mebibytes } = self;
        write!(f, "{seconds:>9.3} s {cpu_seconds:>8.2} s of CPU {mebibytes:>7.1} MiB")
    }
}

/// Prints a figure beside the most that it should be.
pub(crate) fn judge(what: &str, figure: f64, most: f64) {
    let verdict = if figure <= most { "met" } else { "MISSED" };
    println!("  {what}: {figure:.3}; at most {most:.3} is {verdict}");
}
