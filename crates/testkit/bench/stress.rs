//! Inputs that are small to make and costly to handle carelessly, each at two sizes.

use std::fmt::Write as _;
use std::path::Path;

use skillfetch_testkit::{Home, Member, Output, Site, sha256, skill_md, zip};

use crate::measure::{Cost, attempt};

const MB: usize = 1_000_000;
/// A binary that needs more is stopped, rather than the machine.
const MEMORY_CAP: &str = "ulimit -c 0 && ulimit -d 4194304";

/// Sets up a new home for a size, and measures one command in it.
type Run = fn(&Home, usize) -> (Cost, Output);

struct Case {
    title: &'static str,
    /// The larger of the two sizes, which stays within the default limits where it can.
    size: usize,
    unit: &'static str,
    /// The exit code of a run that did the job.
    exit: i32,
    run: Run,
}

const fn bytes(title: &'static str, size: usize, run: Run) -> Case {
    Case { title, size, unit: "bytes", exit: 0, run }
}

const fn skills(title: &'static str, size: usize, run: Run) -> Case {
    Case { title, size, unit: "skills", exit: 0, run }
}

const CASES: &[Case] = &[
    bytes("update, a zip of newlines, diff shown", 100 * MB, |home, size| {
        update(home, "", b"First.\n", &b"\n".repeat(size))
    }),
    bytes("update, a zip of newlines, diff not shown", 100 * MB, |home, size| {
        update(home, "--quiet", b"First.\n", &b"\n".repeat(size))
    }),
    bytes("update, a changed CSV, diff shown", 200 * MB, |home, size| {
        update(home, "", &csv(size, 0), &csv(size, 1))
    }),
    bytes("update, a changed CSV, diff not shown", 200 * MB, |home, size| {
        update(home, "--quiet", &csv(size, 0), &csv(size, 1))
    }),
    // It ends in conflicts, once both sides have been compared in full.
    Case {
        title: "update --merge, a file that both sides shuffled",
        size: 50_000,
        unit: "lines",
        exit: 1,
        run: merge,
    },
    // These two are refused, for `listing-memory-bytes`.
    Case {
        exit: 1,
        ..bytes("add --list, an llms.txt of `[`", 15 * MB, |home, size| {
            list_source(home, "[", size)
        })
    },
    Case {
        exit: 1,
        ..bytes("add --list, an llms.txt of `>`", 15 * MB, |home, size| {
            list_source(home, ">", size)
        })
    },
    bytes("disable, with an added file", 2 << 30, |home, size| {
        with_sparse_file(home, "data.bin", size, "disable a")
    }),
    skills("publish, small archives", 5000, publish),
    Case {
        title: "check, dead links in a SKILL.md",
        size: 40_000,
        unit: "links",
        exit: 0,
        run: check_skill,
    },
    Case {
        title: "check, dead links in an llms.txt",
        size: 40_000,
        unit: "links",
        exit: 1,
        run: check_listing,
    },
    bytes("list, with an added file", 2 << 30, |home, size| {
        with_sparse_file(home, "data.bin", size, "list")
    }),
    bytes("show, with a SKILL.md that has grown", 2 << 30, |home, size| {
        with_sparse_file(home, "SKILL.md", size, "show a")
    }),
    skills("catalog, locked in an agent's own folder", 5000, |home, count| {
        write_skills(home, "source", count, "Body.");
        home.run("add ./source --all --yes --agent claude-code").exits(0);
        measure(home, "catalog")
    }),
    skills("catalog, each SKILL.md of 3 MB", 100, |home, count| {
        write_skills(home, ".agents/skills", count, &"A line of it.\n\n".repeat(200_000));
        measure(home, "catalog")
    }),
];

/// Runs each case whose title holds `filter`, with its sizes divided by `shrink`.
pub(crate) fn run(binary: &Path, filter: &str, shrink: usize) {
    println!("Stress of {} (one run each)", binary.display());
    for case in CASES.iter().filter(|case| case.title.contains(filter)) {
        println!("  {}", case.title);
        let smaller = (case.size / shrink).div_ceil(10).max(1);
        let costs = [smaller, smaller * 10].map(|size| {
            let (cost, output) = (case.run)(&Home::new(binary), size);
            let code = output.code.unwrap_or(-1);
            println!("    {size:>13} {:<7}{cost}  exit {code}", case.unit);
            // Dead links and a refusal have one exit code, so every error is quoted.
            if code != 0 {
                let mut errors = output.stderr.lines().filter(|line| line.starts_with("error"));
                let cause = errors.next_back().or(output.stderr.lines().last()).unwrap_or_default();
                println!("      {}{cause:.200}", if code == case.exit { "" } else { "NOT DONE: " });
            }
            (code == case.exit).then_some(cost)
        });
        if let [Some(small), Some(large)] = costs {
            let (time, memory) = (large.seconds / small.seconds, large.mebibytes / small.mebibytes);
            println!(
                "    ten times the size: {time:.1} times the time, {memory:.1} times the memory"
            );
        }
    }
}

fn measure(home: &Home, arguments: &str) -> (Cost, Output) {
    attempt(home, Some(MEMORY_CAP), arguments)
}

/// Few different lines in no common order are the most work for a diff.
fn merge(home: &Home, lines: usize) -> (Cost, Output) {
    let shuffled = |side: &str| -> String {
        (0..lines).map(|line| sha256(format!("{side}{line}"))[..2].to_owned() + "\n").collect()
    };
    home.write("source/a/SKILL.md", skill_md("a", "Body."));
    home.write("source/a/data", shuffled("base"));
    home.run("add ./source --all --yes").exits(0);
    home.write("source/a/data", shuffled("theirs"));
    home.write(".agents/skills/a/data", shuffled("ours"));
    measure(home, "update --merge --yes")
}

/// Of a skill whose one further file goes from `old` to `new`.
fn update(home: &Home, flags: &str, old: &[u8], new: &[u8]) -> (Cost, Output) {
    let (site, main) = (Site::start(), skill_md("a", "Body."));
    let publish = |data| {
        let members = [Member::File("SKILL.md", main.as_bytes()), Member::File("data.csv", data)];
        site.publish(&[("a", zip(&members))]);
    };
    publish(old);
    home.run(&format!("add {} --yes", site.origin())).exits(0);
    publish(new);
    let (cost, output) = measure(home, &format!("update --yes --refresh {flags}"));
    let installed = fs_err::read(home.path(".agents/skills/a/data.csv")).unwrap();
    assert!(output.code != Some(0) || installed == new, "the update changed nothing");
    (cost, output)
}

/// Two editions differ in every tenth row.
fn csv(size: usize, edition: usize) -> Vec<u8> {
    let (mut text, mut row) = (String::new(), 0);
    while text.len() < size {
        let price = row * 7 % 1000 + if row % 10 == 0 { edition } else { 0 };
        writeln!(text, "{row},item-{},{price}.50,in stock", row % 9973).unwrap();
        row += 1;
    }
    text.into()
}

fn list_source(home: &Home, filler: &str, length: usize) -> (Cost, Output) {
    let site = Site::start();
    site.llms_txt(&format!("- [a](/a/SKILL.md): Use for a.\n\n{}", filler.repeat(length)));
    measure(home, &format!("add {} --list", site.origin()))
}

/// Runs a command after the file `name` of an installed skill has been made `size` bytes long.
fn with_sparse_file(home: &Home, name: &str, size: usize, arguments: &str) -> (Cost, Output) {
    home.write("source/a/SKILL.md", skill_md("a", "Body."));
    home.run("add ./source --yes").exits(0);
    let path = home.path(&format!(".agents/skills/a/{name}"));
    let file = fs_err::OpenOptions::new().create(true).append(true).open(path).unwrap();
    file.set_len(size as u64).unwrap();
    measure(home, arguments)
}

fn write_skills(home: &Home, folder: &str, count: usize, body: &str) {
    for name in (0..count).map(|number| format!("s{number}")) {
        home.write(&format!("{folder}/{name}/SKILL.md"), skill_md(&name, body));
        home.write(&format!("{folder}/{name}/notes.md"), "Notes.\n");
    }
}

fn publish(home: &Home, count: usize) -> (Cost, Output) {
    write_skills(home, "site/skills", count, "See [the notes](notes.md).");
    let (cost, output) = measure(home, "publish site");
    let archives = home.files("site").iter().filter(|path| path.ends_with(".tar.gz")).count();
    assert!(output.code != Some(0) || archives == count, "{archives} archives were written");
    (cost, output)
}

fn check_skill(home: &Home, count: usize) -> (Cost, Output) {
    let links: Vec<_> = (0..count).map(|n| format!("See [this](references/{n}.md).")).collect();
    home.write("a/SKILL.md", skill_md("a", &links.join("\n")));
    measure(home, "check a")
}

fn check_listing(home: &Home, count: usize) -> (Cost, Output) {
    home.configure(&format!("[limits]\nlisted-skills = {count}"));
    let links: Vec<_> = (0..count).map(|n| format!("- [s{n}](/s{n}/SKILL.md): Use it.")).collect();
    home.write("site/llms.txt", format!("# Site\n\n## Skills\n\n{}\n", links.join("\n")));
    measure(home, "check site")
}
