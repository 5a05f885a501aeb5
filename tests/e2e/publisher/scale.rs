//! Large sites, under caps on memory and CPU time.

use std::fmt::Write as _;

use skillfetch_testkit::skill_md;

use super::index;
use crate::home;
use crate::robustness::run_within;

const MEMORY_MIB: u32 = 64;

/// Bytes that do not compress.
fn noise(seed: u64, length: usize) -> Vec<u8> {
    let states = std::iter::successors(Some(seed + 1), |state| {
        Some(state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1))
    });
    states.flat_map(|state| (state ^ state >> 32).to_le_bytes()).take(length).collect()
}

#[test]
fn many_small_archives_take_little_memory() {
    let home = home();
    for number in 0..1000 {
        let name = format!("s{number}");
        home.write(&format!("site/skills/{name}/SKILL.md"), skill_md(&name, "Do it."));
        home.write(&format!("site/skills/{name}/notes.md"), "Notes.\n");
    }
    run_within(&home, MEMORY_MIB, "publish site").exits(0).says("1,000 skills");
    run_within(&home, MEMORY_MIB, "publish site --check").exits(0).says("Up to date");
}

#[test]
fn a_site_may_be_larger_than_memory() {
    let home = home();
    for number in 0..70 {
        let name = format!("s{number}");
        home.write(&format!("site/skills/{name}/SKILL.md"), skill_md(&name, "Do it."));
        home.write(&format!("site/skills/{name}/data.bin"), noise(number, 1 << 20));
    }
    run_within(&home, MEMORY_MIB, "publish site").exits(0);
    assert_eq!(home.files("/tmp"), [""; 0]);
    for entry in index(&home)["skills"].as_array().unwrap() {
        let path = format!("site/skills/{}.tar.gz", entry["name"].as_str().unwrap());
        let digest = skillfetch_testkit::sha256(super::bytes(&home, &path));
        assert_eq!(entry["digest"], format!("sha256:{digest}"));
    }
}

#[test]
fn each_of_many_dead_links_is_pointed_at() {
    let home = home();
    let links = (0..10_000).fold(String::new(), |mut text, number| {
        writeln!(text, "- [It](references/f{number}.md)").unwrap();
        text
    });
    let text = skill_md("a", &links);
    let last_line = text.trim_end().lines().count();
    home.write("site/skills/a/SKILL.md", text);
    home.write("site/llms.txt", "# Site\n\n## Skills\n\n- [a](skills/a/SKILL.md): Use it.\n");
    let output = run_within(&home, MEMORY_MIB, "check site --format github").exits(0);
    let last = format!("line={last_line},col=8,title=linked-file");
    assert!(output.stdout.contains(&last), "no `{last}`");
}
