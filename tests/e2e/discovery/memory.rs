//! Listings whose parse trees would be many times their size.

use skillfetch_testkit::{Output, Site};

use super::LISTING;
use crate::home;
use crate::robustness::run_within;

const SIZE: usize = 4 << 20;
/// Under this cap, none of these shapes could be taken in whole.
const MEMORY_MIB: u32 = 128;
const LIMIT: &str = "(limit `listing-memory-bytes`)";

fn list(path: &str, body: String, limits: &str) -> Output {
    let (home, site) = (home(), Site::start());
    home.configure(&format!("[limits]\n{limits}"));
    site.file(path, body);
    run_within(&home, MEMORY_MIB, &format!("{} --list", site.origin()))
}

fn filled(start: &str, piece: &str, end: &str) -> String {
    format!("{start}{}{end}", piece.repeat(SIZE / piece.len()))
}

#[test]
fn dense_markdown_meets_the_limit() {
    let wide_table = format!("{}\n{}\n{}\n", "|a".repeat(500), "|-".repeat(500), "a\n".repeat(500));
    let pieces = ["[", ">", "*a", "` ", "<", "a\n", "a\r", "- ", "[](a)", "http://a ", &wide_table];
    for piece in pieces {
        list("/llms.txt", filled("## Skills\n", piece, ""), "").exits(1).says(LIMIT);
    }
}

#[test]
fn dense_json_meets_the_limit() {
    for (start, piece, end) in [
        (r#"{"skills": [{"url": "a.zip", "x": ["#, "0,", "0]}]}"),
        (r#"{"skills": [], "$schema": ["#, "[0],", "0]}"),
    ] {
        list(Site::INDEX, filled(start, piece, end), "").exits(1).says(LIMIT);
    }
    let entry =
        |n| format!("- [a](/{n}.zip): A. <!-- skill: {{\"x\":[{}0]}} -->\n", "0,".repeat(5000));
    let entries: String = (0..400).map(entry).collect();
    list("/llms.txt", format!("## Skills\n{entries}"), "").exits(1).says(LIMIT);
}

#[test]
fn a_large_ordinary_llms_txt_is_read_and_the_limit_can_be_changed() {
    let page =
        "- [Placing an order](https://shop.example/docs/place_order.md): With `POST /orders`.\n";
    list("/llms.txt", filled("## Docs\n", page, LISTING), "").exits(0);
    list("/llms.txt", LISTING.to_owned(), "listing-memory-bytes = 0").exits(1).says(LIMIT);
}

#[test]
fn a_tag_with_very_many_attributes_hides_no_pointer() {
    let attributes: Vec<String> = (0..1_000_000).map(|n| format!("a{n:x}")).collect();
    let page = format!("<html><link {} rel=llms-txt href=/x.txt>", attributes.join(" "));
    list("/", page, "").exits(3).says("/x.txt not found");
}
