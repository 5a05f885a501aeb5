//! Small input that asks for much memory or time, against the default limits. Each would break the
//! caps if it were taken in whole.

use std::io::Write as _;
use std::time::Duration;

use skillfetch_testkit::Member::{File, Symlink};
use skillfetch_testkit::{Reply, Site, gzip, skill_md, zip};

use super::{add, add_within, assert_over, parse, site_of};

const MIB: usize = 1 << 20;
const GIB: u32 = 1 << 30;
/// A growing buffer doubles, so reaching the 256 MiB of `unpacked-bytes` reserves twice that.
const UNPACKING_MIB: u32 = 640;

/// A gzip stream of `start` and then a GiB of zeros.
fn gzip_bomb(start: &[u8]) -> Vec<u8> {
    [gzip(start), gzip(&vec![0; MIB]).repeat(1024)].concat()
}

fn tar_header(kind: tar::EntryType) -> Vec<u8> {
    let mut header = tar::Header::new_gnu();
    header.set_path("data").unwrap();
    header.set_entry_type(kind);
    header.set_size(GIB.into());
    header.set_cksum();
    header.as_bytes().to_vec()
}

/// A zip whose one file is a GiB of zeros, with `records` entries for it in its directory.
fn zip_bomb(records: u32) -> Vec<u8> {
    let mut encoder = flate2::write::DeflateEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(&vec![0; MIB]).and_then(|()| encoder.flush()).unwrap();
    let data = [encoder.get_ref().repeat(1024), vec![3, 0]].concat();
    let wide = |length: usize| (length as u64).to_le_bytes();
    // Version 2.0, no flags, deflate, no date, no checksum, both sizes, and a name of eight bytes.
    let common = [
        &b"\x14\0\0\0\x08\0\0\0\0\0\0\0\0\0"[..],
        &wide(data.len())[..4],
        &GIB.to_le_bytes(),
        b"\x08\0\0\0",
    ]
    .concat();
    let mut zip = [b"PK\x03\x04", &common[..], b"00000000", &data].concat();
    let start = zip.len();
    for number in 0..records {
        for part in [b"PK\x01\x02\x14\0", &common[..], &[0; 14], format!("{number:08}").as_bytes()]
        {
            zip.extend_from_slice(part);
        }
    }
    // The end in the zip64 form, which alone can count so many.
    let (end, count) = (zip.len(), u64::from(records).to_le_bytes());
    let zip64 = [b"PK\x06\x06", &wide(44)[..], b"\x2d\0\x2d\0", &[0; 8], &count, &count].concat();
    let locator = [b"PK\x06\x07\0\0\0\0", &wide(end)[..], b"\x01\0\0\0"].concat();
    let classic = [&b"PK\x05\x06\0\0\0\0"[..], &[0xff; 12], b"\0\0"].concat();
    [zip, zip64, wide(end - start).to_vec(), wide(start).to_vec(), locator, classic].concat()
}

/// Serves `reply` as a skill that has no hash, so that nothing stops it before it is unpacked.
fn serving(reply: Reply) -> Site {
    let site = Site::start();
    site.llms_txt("- [a](/a.zip): A.").reply("/a.zip", reply);
    site
}

#[cfg(target_os = "linux")]
#[test]
fn the_cap_on_memory_kills_what_exceeds_it() {
    let site = serving(Reply::ok(gzip_bomb(&tar_header(tar::EntryType::Regular))));
    add_within(&site, "", 64).never_says("(limit `").says("memory");
}

#[test]
fn an_archive_is_unpacked_no_further_than_the_limit() {
    for bomb in [gzip_bomb(&tar_header(tar::EntryType::Regular)), zip_bomb(1)] {
        assert_over(add_within(&serving(Reply::ok(bomb)), "", UNPACKING_MIB), "unpacked-bytes");
    }
}

#[test]
fn a_tars_names_and_padding_are_bounded() {
    for start in [tar_header(tar::EntryType::GNULongName), Vec::new()] {
        let site = serving(Reply::ok(gzip_bomb(&start)));
        add(&site, "").exits(1).says("the limit of 64 KiB for a member's header or 16 MiB");
    }
}

#[test]
fn a_zips_directory_is_counted_before_it_is_read() {
    assert_over(add(&serving(Reply::ok(zip_bomb(1_000_000))), ""), "files");
}

#[test]
fn links_multiply_neither_bytes_nor_work() {
    let (main, data) = (skill_md("a", "A."), vec![0; MIB]);
    let names: Vec<String> = (0..5000).map(|number| format!("l{number}")).collect();
    let linking = |target: &str| {
        let links = names.iter().map(|name| Symlink(name, "hub"));
        let members =
            [File("SKILL.md", main.as_bytes()), File("data", &data), Symlink("hub", target)];
        site_of(zip(&members.into_iter().chain(links).collect::<Vec<_>>()))
    };
    assert_over(add(&linking("data"), ""), "unpacked-bytes");
    add(&linking(&("./".repeat(MIB) + "data")), "").exits(5).says("longer than 1,024 bytes");
}

#[test]
fn a_content_encoding_is_undone_no_further_than_the_limit() {
    let encoded = |start: &[u8]| Reply::ok(gzip_bomb(start)).header("content-encoding", "gzip");
    assert_over(add(&serving(encoded(b"---\n")), ""), "skill-md-bytes");
    assert_over(add(Site::start().reply("/llms.txt", encoded(b"# A\n")), ""), "listing-bytes");
}

#[test]
fn an_endless_body_ends_at_its_limit() {
    let endless = |start: &[u8]| Reply::ok(start.repeat(MIB / 4)).endless(Duration::ZERO);
    assert_over(add(Site::start().reply("/llms.txt", endless(b"# A\n")), ""), "listing-bytes");
    assert_over(add(&serving(endless(b"---\n")), ""), "skill-md-bytes");
    assert_over(add_within(&serving(endless(b"PK\x03\x04")), "", 384), "download-bytes");
}

#[test]
fn remarks_do_not_repeat_a_huge_name_or_url() {
    let huge = "n".repeat(MIB);
    let comments = "<!--skill:-->".repeat(2000);
    let llms_txt = format!("## Skills\n- [{huge}](/a/SKILL.md): A. {comments}");
    parse("llms-txt", llms_txt).exits(0).says("ignored the comment");
    let llms_txt = format!("## Skills\n- [](/{huge}/SKILL.md): A. {comments}");
    parse("llms-txt", llms_txt).exits(0).says("limit of 8192 bytes for a URL");

    let outside = r#","/b""#.repeat(2000);
    let index =
        format!(r#"{{"skills": [{{"name": "{huge}", "files": ["/a/SKILL.md"{outside}]}}]}}"#);
    parse("index", index).exits(0).says("is outside the folder");
}

#[test]
fn one_line_of_many_links_and_comments_is_read_once() {
    let line = "[](/a/SKILL.md)".repeat(30_000) + &" <!-- -->".repeat(60_000);
    let output = parse("llms-txt", format!("## Skills\n\nSee {line}")).exits(0);
    assert_eq!(output.column("skills", "name"), ["a"]);
}

#[test]
fn markdown_of_any_shape_is_searched_in_little_memory() {
    let links: Vec<String> = (0..150_000).map(|number| format!("[](f{number}.md)")).collect();
    for body in
        ["[".repeat(4_000_000), ">".repeat(4_000_000), "[.".repeat(2_000_000), links.concat()]
    {
        add_within(&site_of(skill_md("a", &format!("{body} scripts/a.sh"))), "", 96).exits(0);
    }
}

#[test]
fn millions_of_lines_cost_no_more_than_their_bytes() {
    let (main, lines) =
        (skill_md("a", "See [more](more.md)."), format!("```!{}", "\n".repeat(10 * MIB)));
    let archive = zip(&[File("SKILL.md", main.as_bytes()), File("more.md", lines.as_bytes())]);
    add_within(&site_of(archive), "", 96).exits(0);
}

#[test]
fn links_to_folders_count_as_the_copies_that_they_become() {
    let main = skill_md("a", "A.");
    let names: Vec<_> = (1..15)
        .flat_map(|level| {
            ["x", "y"].map(|name| (format!("d{level}/{name}"), format!("../d{}", level - 1)))
        })
        .collect();
    for (data, limit) in [(vec![], "files"), (vec![0; MIB], "unpacked-bytes")] {
        let links = names.iter().map(|(name, target)| Symlink(name, target));
        let files = [File("SKILL.md", main.as_bytes()), File("d0/data", &data)];
        let site = site_of(zip(&files.into_iter().chain(links).collect::<Vec<_>>()));
        assert_over(add(&site, ""), limit);
    }
}

#[test]
fn what_many_skills_link_is_counted_for_all_of_them_together() {
    let (main, data) = ("---\ndescription: D.\n---\nA.", vec![0; 100]);
    let names: Vec<_> = (0..30)
        .map(|n| [format!("s{n}/SKILL.md"), format!("s{n}/shared"), format!("shared/{n}")])
        .collect();
    let members = names.iter().flat_map(|[skill, link, file]| {
        [File(skill, main.as_bytes()), Symlink(link, "../shared"), File(file, &data)]
    });
    let home = crate::home();
    home.write("all.zip", zip(&members.collect::<Vec<_>>()));
    home.configure("[limits]\ntree-entries = 900");
    home.run("./all.zip --all --dry-run").exits(0);
    home.configure("[limits]\ntree-entries = 899");
    assert_over(home.run("./all.zip --all --dry-run"), "tree-entries");
}

#[test]
fn empty_files_count_against_the_memory_limit() {
    let (home, site) = (crate::home(), Site::start());
    let paths: Vec<String> = (0..2_000).map(|number| format!("{number}.txt")).collect();
    let skill = |number: usize| {
        let (name, main) = (format!("s{number}"), skill_md(&format!("s{number}"), "Body."));
        let files = paths.iter().map(|path| File(path, b""));
        (name, zip(&files.chain([File("SKILL.md", main.as_bytes())]).collect::<Vec<_>>()))
    };
    site.publish(&(0..6).map(skill).collect::<Vec<_>>());
    home.configure("[limits]\nmemory-bytes = 10_000_000");
    let output = home.run(&format!("{} --all --dry-run --json", site.origin()));
    assert_eq!(output.exits(1).says("memory-bytes").column("skills", "name").len(), 3);
}
