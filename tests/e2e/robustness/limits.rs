//! Each limit on a size or a count: exactly at it, and one over.

use std::fmt::Write as _;

use skillfetch_testkit::Member::File;
use skillfetch_testkit::{Reply, Site, skill_md, tar_gz, zip};

use super::{MEMORY_MIB, add, assert_over, parse, run_within, site_of};
use crate::home;

const KIB: usize = 1 << 10;
const MIB: usize = 1 << 20;

/// `start`, and then lines of filler up to exactly `size` bytes.
fn padded(start: &str, size: usize) -> Vec<u8> {
    let filler = [b'x'; 99].into_iter().chain([b'\n']).cycle();
    start.bytes().chain(filler).take(size).collect()
}

/// The skill `a` with `files` beside its SKILL.md, as a zip and as a .tar.gz.
fn archives(files: &[(String, Vec<u8>)]) -> [Vec<u8>; 2] {
    let main = skill_md("a", "A.");
    let others = files.iter().map(|(path, content)| File(path, content));
    let members: Vec<_> = [File("SKILL.md", main.as_bytes())].into_iter().chain(others).collect();
    [zip(&members), tar_gz(&members)]
}

#[test]
fn listing_bytes() {
    let site = Site::start();
    site.file("/a/SKILL.md", skill_md("a", "A."));
    let llms_txt = |size: usize| padded("## Skills\n- [a](/a/SKILL.md): A.\n\n```\n", size);
    add(site.file("/llms.txt", llms_txt(16 * MIB)), "").exits(0);
    assert_over(add(site.file("/llms.txt", llms_txt(16 * MIB + 1)), ""), "listing-bytes");

    let index = |size: usize| r#"{"skills": []}"#.to_owned() + &" ".repeat(size - 14);
    parse("index", index(16 * MIB)).exits(0);
    assert_over(parse("index", index(16 * MIB + 1)), "listing-bytes");
}

#[test]
fn listed_skills() {
    let llms_txt = |count: usize| {
        (0..count).fold("## Skills\n".to_owned(), |mut text, number| {
            writeln!(text, "- [s{number}](/s{number}/SKILL.md): A.").unwrap();
            text
        })
    };
    let index = |count: usize| {
        let entry =
            |number| serde_json::json!({"name": format!("s{number}"), "files": ["SKILL.md"]});
        serde_json::json!({"skills": (0..count).map(entry).collect::<Vec<_>>()}).to_string()
    };
    for (format, at, over) in
        [("llms-txt", llms_txt(10_000), llms_txt(10_001)), ("index", index(10_000), index(10_001))]
    {
        assert_eq!(parse(format, at).exits(0).column("skills", "name").len(), 10_000);
        assert_over(parse(format, over), "listed-skills");
    }
}

#[test]
fn skill_md_bytes() {
    let text = |size: usize| padded(&skill_md("a", "A."), size);
    add(&site_of(text(4 * MIB)), "").exits(0);
    assert_over(add(&site_of(text(4 * MIB + 1)), ""), "skill-md-bytes");
    assert_over(add(&site_of(zip(&[File("SKILL.md", &text(4 * MIB + 1))])), ""), "skill-md-bytes");
}

#[test]
fn frontmatter_bytes() {
    let text = |size: usize| format!("---\ndescription: D.\n#{}\n---\nA.", "x".repeat(size - 18));
    add(&site_of(text(64 * KIB)), "").exits(0);
    assert_over(add(&site_of(text(64 * KIB + 1)), ""), "frontmatter-bytes");
}

#[test]
fn download_bytes_and_unpacked_bytes() {
    for archive in archives(&[("data".to_owned(), padded("", 100 * KIB))]) {
        let unpacked = 100 * KIB + skill_md("a", "A.").len();
        let site = site_of(&archive);
        for (limit, size) in [("download-bytes", archive.len()), ("unpacked-bytes", unpacked)] {
            add(&site, &format!("{limit} = {size}")).exits(0);
            assert_over(add(&site, &format!("{limit} = {}", size - 1)), limit);
        }
    }
}

/// A run holds each skill's download and its files.
#[test]
fn memory_bytes() {
    let (site, data) = (Site::start(), padded("", 100 * KIB));
    let mains = ["a", "b"].map(|name| (name, skill_md(name, "A.")));
    let skills = (mains.each_ref())
        .map(|(name, main)| (name, zip(&[File("SKILL.md", main.as_bytes()), File("data", &data)])));
    site.publish(&skills);
    let held = skills[0].1.len() + skills[1].1.len() + 2 * (data.len() + mains[0].1.len());
    add(&site, &format!("memory-bytes = {held}")).exits(0);
    assert_over(add(&site, &format!("memory-bytes = {}", held - 1)), "memory-bytes");
}

#[test]
fn files() {
    let dry_run = |archive: Vec<u8>| {
        let site = site_of(archive);
        run_within(&home(), MEMORY_MIB, &format!("{} --dry-run", site.origin()))
    };
    let beside_main: Vec<_> =
        (0..10_000).map(|number| (format!("f{number}"), Vec::new())).collect();
    for (at, over) in archives(&beside_main[1..]).into_iter().zip(archives(&beside_main)) {
        dry_run(at).exits(0).says("f9999");
        assert_over(dry_run(over), "files");
    }
}

#[test]
fn path_depth() {
    let at_depth = |depth: usize| archives(&[(vec!["d"; depth].join("/"), Vec::new())]);
    for archive in at_depth(32) {
        add(&site_of(archive), "").exits(0);
    }
    for archive in [at_depth(33), at_depth(30_000)].concat() {
        assert_over(add(&site_of(archive), ""), "path-depth");
    }
}

#[test]
fn redirects() {
    let site = Site::start();
    site.file("/0/SKILL.md", skill_md("a", "A."));
    for hop in 1..=11 {
        let next = Reply::redirect(302, &format!("/{}/SKILL.md", hop - 1));
        site.reply(&format!("/{hop}/SKILL.md"), next);
    }
    add(site.llms_txt("- [a](/10/SKILL.md): A."), "").exits(0);
    assert_over(add(site.llms_txt("- [a](/11/SKILL.md): A."), ""), "redirects");

    site.reply("/0/SKILL.md", Reply::redirect(308, "/1/SKILL.md")).take_requests();
    assert_over(add(site.llms_txt("- [a](/1/SKILL.md): A."), ""), "redirects");
    assert_eq!(site.take_skill_paths().len(), 11);
}
