//! Times building a catalog of 1,000 skills of 4 KB each, and rendering it, with a warm disk cache.

#![allow(clippy::print_stdout, reason = "a benchmark reports its figures")]

use std::time::Instant;

use skillfetch_catalog::Catalog;

const SKILLS: usize = 1000;
const RUNS: usize = 21;

fn main() -> std::io::Result<()> {
    let root = tempfile::tempdir()?;
    for number in 0..SKILLS {
        let folder = root.path().join(format!("skill-{number}"));
        let description = "Use when the user asks about one of many things. ".repeat(5);
        let body = "One step of the instructions, on a line.\n".repeat(90);
        let fields = format!(
            "name: skill-{number}\ndescription: {description}\ntags: [a, b]\nrequires: {{programs: [cargo]}}"
        );
        fs_err::create_dir(&folder)?;
        fs_err::write(folder.join("SKILL.md"), format!("---\n{fields}\n---\n{body}"))?;
    }
    let mut times = Vec::new();
    for _ in 0..RUNS {
        let start = Instant::now();
        let catalog = Catalog::builder().folder(root.path()).variables(std::env::vars_os()).build();
        std::hint::black_box((catalog.to_xml(), catalog.tools()));
        times.push(start.elapsed());
        assert_eq!(catalog.skills().len(), SKILLS);
    }
    times.sort();
    println!(
        "{SKILLS} skills, {RUNS} runs: median {:.1?}, slowest {:.1?}",
        times[RUNS / 2],
        times[RUNS - 1]
    );
    Ok(())
}
