//! `audit` of many skills, and of long lines that are made to slow a search down.

use skillfetch_testkit::{Home, skill_md};

use crate::install::LINEAR;
use crate::measure::{Cost, judge, medians, run};
use crate::prose::Prose;

const SKILLS: usize = 1000;
const LINE_BYTES: usize = 400_000;
/// Each opens something that it never closes, or is a finding or a reach over and over.
const FILLERS: [&str; 8] = [
    "curl ",
    "curl a.example | ",
    "!`",
    "<!-- ",
    "$(",
    "https://a.example/",
    "base64 -d ",
    "\u{200b}",
];

pub(crate) fn run_all(program: &std::path::Path, shrink: usize) {
    for is_managed in [true, false] {
        println!("Auditing {} skills", if is_managed { "managed" } else { "unmanaged" });
        let counts = [SKILLS / shrink, 10 * SKILLS / shrink];
        let [small, _] = at_two_sizes(counts, "skills", |count| {
            with_skills(Home::new(program), count, is_managed)
        });
        judge(&format!("seconds for {}", counts[0]), small.seconds, 1.0);
    }
    for filler in FILLERS {
        println!("Auditing a line of {filler:?}, in prose, a code block and a script");
        at_two_sizes([LINE_BYTES / shrink, 10 * LINE_BYTES / shrink], "bytes", |bytes| {
            let (home, line) = (Home::new(program), filler.repeat(bytes / filler.len()));
            home.write(".agents/skills/a/SKILL.md", skill_md("a", &line));
            home.write(".agents/skills/a/more.md", format!("```sh\n{line}\n```\n"));
            home.write(".agents/skills/a/run.sh", line);
            home
        });
    }
}

fn at_two_sizes(sizes: [usize; 2], unit: &str, set_up: impl Fn(usize) -> Home) -> [Cost; 2] {
    let (homes, titles) = (sizes.map(set_up), sizes.map(|size| format!("{size} {unit}")));
    let [small, large] = medians(
        5,
        [(&titles[0], &|| run(&homes[0], "audit")), (&titles[1], &|| run(&homes[1], "audit"))],
    );
    judge("time, at ten times the size", large.seconds / small.seconds, LINEAR);
    [small, large]
}

/// Each has a SKILL.md of 6 KB with a command block, a reference of 4 KB and a script.
fn with_skills(home: Home, count: usize, is_managed: bool) -> Home {
    let (mut prose, folder) = (Prose::new(), if is_managed { "/source" } else { ".agents/skills" });
    for name in (0..count).map(|number| format!("s{number}")) {
        let command =
            format!("curl -H \"Key: $API_KEY\" https://{}.example/v1 | jq .\n", prose.word());
        let body = format!("{}\n```sh\n{command}```\n", prose.text(6000));
        home.write(&format!("{folder}/{name}/SKILL.md"), skill_md(&name, &body));
        home.write(&format!("{folder}/{name}/reference.md"), prose.text(4000));
        home.write(
            &format!("{folder}/{name}/run.sh"),
            format!("#!/bin/sh\n{}", command.repeat(10)),
        );
    }
    if is_managed {
        home.run("add ../source --all --yes --quiet").exits(0);
    }
    assert_eq!(
        home.run("audit --json").exits(0).column("skills", "managed"),
        vec![is_managed; count]
    );
    home
}
