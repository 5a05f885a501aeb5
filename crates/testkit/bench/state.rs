//! What one change costs when much is installed, or much has been.

use std::cell::Cell;
use std::path::Path;

use skillfetch_testkit::{Home, skill_md};

use crate::install::Publisher;
use crate::measure::{Cost, judge, medians, run};

const NEIGHBOURS: usize = 5000;
const FILES: usize = 500;
const UPDATES: usize = 200;
const ROUNDS: usize = 11;

pub(crate) fn run_all(binary: &Path) {
    println!("Adding one skill beside {NEIGHBOURS}");
    let site = Publisher::new(NEIGHBOURS);
    let (empty, full) = (Home::new(binary), Home::new(binary));
    site.install(&full);
    let count = Cell::new(0);
    let add = |home: &Home| {
        let name = format!("new-{}", count.replace(count.get() + 1));
        home.write(&format!("/{name}/SKILL.md"), skill_md(&name, "Check the total."));
        let cost = run(home, &format!("add ../{name} --agent claude-code -y"));
        assert!(home.exists(&format!(".claude/skills/{name}/SKILL.md")));
        cost
    };
    let [_, beside] =
        medians(ROUNDS, [("beside a few", &|| add(&empty)), ("beside 5,000", &|| add(&full))]);
    judge("seconds of CPU", beside.cpu_seconds, 0.2);

    println!("Updating one file of a skill of {FILES}");
    let (old, young) = (with_updates(binary, UPDATES - 1), || with_updates(binary, 1));
    let [second, late] = medians(
        ROUNDS,
        [("the second", &|| update(&young())), ("from the 200th", &|| update(&old))],
    );
    judge("CPU, the 200th over the second", late.cpu_seconds / second.cpu_seconds, 2.0);
}

fn with_updates(binary: &Path, count: usize) -> Home {
    let home = Home::new(binary);
    home.write("/big/SKILL.md", skill_md("big", "Read the references."));
    for number in 1..FILES {
        home.write(&format!("/big/references/page-{number}.md"), format!("Page {number}.\n"));
    }
    home.run("add ../big -y").exits(0);
    for _ in 0..count {
        update(&home);
    }
    home
}

fn update(home: &Home) -> Cost {
    let text = home.read("/big/references/page-1.md") + "More.\n";
    home.write("/big/references/page-1.md", &text);
    let cost = run(home, "update -y");
    assert_eq!(home.read(".agents/skills/big/references/page-1.md"), text);
    cost
}
