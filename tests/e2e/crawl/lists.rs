//! Lists as people have them. Names under `.invalid` fail without a lookup.

use std::io::Write as _;
use std::process::Stdio;

use skillfetch_testkit::{Member, Web, gzip, utf16, zip};

use super::{Running, exported, listing, missing, wait_until};
use crate::home;

const PLAIN: &str = "a.invalid\nb.invalid\n";

#[test]
fn every_form_of_a_list_gives_the_same_domains() {
    let zipped = zip(&[
        Member::File("top/list.csv", b"1,a.invalid\r\n2,b.invalid\r\n"),
        Member::File("__MACOSX/top/._list.csv", b"\0\x05"),
        Member::File("README.txt", b"From c.invalid"),
    ]);
    let texts = [
        PLAIN,
        "\u{feff}A.Invalid.\r\n\r\n# a comment\r\n  b.invalid  # another\r\na.invalid",
        "a.invalid\rb.invalid\r",
        "1,a.invalid\n2,b.invalid\n,\n",
        "GlobalRank,TldRank,Domain,TLD,RefSubNets,IDN_Domain\n1,1,a.invalid,invalid,9,c.invalid\n2,2,b.invalid,invalid,8,c.invalid\n",
        "sep=;\nRang;Name;Website\n1;\"Node.js; Inc.\";a.invalid\n1,5;Acme, Inc.;\"https://b.invalid/\"\n",
        "rank\tdomain\n1\ta.invalid\n2\tb.invalid\n",
        "Domain\n1 a.invalid\n2. b.invalid\n",
        "a.invalid; b.invalid",
        "#N/A,a.invalid\n#3,c.invalid\n\"#DIV/0!\",b.invalid\n",
        "name,note,url\nA,\"see\nc.invalid, \"\"too\"\"\",a.invalid\nname,note,url\nB,5\" disk,b.invalid\n",
        "origin,rank\nhttps://a.invalid:443,1000\nhttp://b.invalid,1000\n",
        "https://a.invalid/llms.txt\nhttps://b.invalid/blog/post?page=2#top\n",
    ];
    let others = [
        utf16(PLAIN),
        gzip(&utf16(PLAIN)),
        [gzip(b"a.invalid\n"), gzip(b"b.invalid\n")].concat(),
        zipped,
    ];
    for list in texts.map(Vec::from).into_iter().chain(others) {
        let home = home();
        let summary = home.run_with_input("crawl - --json", &list).exits(0).json();
        let shown = String::from_utf8_lossy(&list);
        assert_eq!(exported(&home, "domain"), ["a.invalid", "b.invalid"], "{shown}");
        assert_eq!(summary["bad_lines"], 0, "{shown}");
    }
}

#[test]
fn a_domain_is_stored_in_one_spelling() {
    let home = listing(
        "BÜCHER.invalid\nxn--bcher-kva.invalid\nhttps://a.invalid:8443/page\na.invalid/docs/llms.txt\n\
         https://a.invalid/docs/.well-known/skills/index.json\nhttp://b.invalid:81\n",
    );
    home.run("crawl list.txt").exits(0).says("2 duplicates").says("the path of 1 URL was left out");
    assert_eq!(
        exported(&home, "domain"),
        ["a.invalid/docs", "a.invalid:8443", "http://b.invalid:81", "xn--bcher-kva.invalid"]
    );
    assert_eq!(exported(&home, "cause"), ["dns", "dns", "policy", "dns"]);
}

#[test]
fn the_hosts_that_a_row_loses_are_not_dropped_in_silence() {
    let home = listing("a.invalid,b.invalid,oops\n2,c.invalid,C.invalid\nd.invalid,e.invalid\n");
    home.run("crawl list.txt").exits(0).says("only the first host was taken from 1 row");
    assert_eq!(home.run("crawl list.txt --json").json()["ambiguous_rows"], 1);
    assert_eq!(exported(&home, "domain"), ["a.invalid", "c.invalid", "d.invalid", "e.invalid"]);

    let home = listing("mirror,domain,note\na.invalid,b.invalid,fine\n");
    home.run("crawl list.txt").exits(0).never_says("only the first");
}

#[test]
fn a_bad_line_is_named_and_the_crawl_goes_on() {
    let long = "x".repeat(200_000);
    let home = listing(format!(
        "a.invalid\nexa mple.invalid\n7\n1.5\n*.b.invalid\nftp://c.invalid\nhttps://me:hunter2@d.invalid\n\x1b[2J\n{long}\nz.invalid\n"
    ));
    let output =
        home.run("crawl list.txt --json").exits(0).never_says("hunter2").never_says("\x1b");
    assert_eq!(output.column("diagnostics", "line"), [2, 3, 4, 5, 6, 7, 8, 9]);
    output.says("list.txt: line 2: no domain in `exa mple.invalid`");
    assert_eq!(exported(&home, "domain"), ["a.invalid", "z.invalid"]);
}

#[test]
fn a_list_that_cannot_be_read_is_an_error_that_says_why() {
    let cut = gzip(PLAIN.as_bytes());
    for (list, message) in [
        (b"# nothing\n".to_vec(), "the list names no domain"),
        (utf16(PLAIN)[2..].to_vec(), "UTF-16 without a byte order mark"),
        (zip(&[Member::File("[Content_Types].xml", b"")]), "save it as CSV"),
        (cut[..cut.len() - 4].to_vec(), "list.txt"),
    ] {
        listing(list).run("crawl list.txt").exits(1).says(message);
    }
    let home = home();
    home.run("crawl absent.txt").exits(1).says("absent.txt");
    assert!(!home.exists("crawl.db"));
}

#[test]
fn standard_input_is_crawled_as_it_arrives() {
    let (web, home) = (Web::start(|_, _| missing()), home());
    let mut process =
        home.command("crawl - --allow-private").stdin(Stdio::piped()).spawn().unwrap();
    let (mut input, crawl) = (process.stdin.take().unwrap(), Running(Some(process)));
    input.write_all(web.list([1]).as_bytes()).unwrap();
    wait_until(|| home.run("export").stdout.contains("not-found"));
    input.write_all(web.list([2, 1]).as_bytes()).unwrap();
    drop(input);
    crawl.end().exits(0).says("Crawled 2 domains").says("1 duplicate");
}

#[test]
fn a_row_is_never_taken_for_a_second_header() {
    let home = listing(
        "name,type,url\nA,website,a.invalid\nB,website,\nC,website,c.invalid\nD,\"open,d.invalid\n",
    );
    assert_eq!(home.run("crawl list.txt --json").exits(0).column("diagnostics", "line"), [3, 5]);
    assert_eq!(exported(&home, "domain"), ["a.invalid", "c.invalid"]);
}
