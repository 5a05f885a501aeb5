//! `search`, `export` and `report`.

use std::path::Path;

use serde_json::json;
use skillfetch_testkit::{Browser, Home, Reply, Site, Web, sha256, skill_md};

use super::mixed_web::{KINDS, MixedWeb};
use super::{CRAWL, export, listing, missing};

const MARKUP: &str = "</script><img src=x onerror=\"window.ran=1\"><b>bold</b> <!-- &amp;";
const HIDDEN: &str = "\x1b[2J\u{202e}\u{e0041}\u{9b}";

fn index(skills: impl IntoIterator<Item = (String, String)>) -> Reply {
    let entry = |(number, (name, description)): (usize, (String, String))| json!({"name": name, "description": description, "type": "skill-md", "url": format!("/{number}/SKILL.md"), "digest": format!("sha256:{}", sha256(&name))});
    Reply::ok(json!({"$schema": Site::SCHEMA, "skills": skills.into_iter().enumerate().map(entry).collect::<Vec<_>>()}).to_string())
}

fn crawled(skills: &[(&str, &str)]) -> (Home, Site) {
    let site = Site::start();
    site.reply(
        Site::INDEX,
        index(skills.iter().map(|(name, text)| ((*name).into(), (*text).into()))),
    );
    let home = listing(site.origin());
    home.run(CRAWL).exits(0);
    (home, site)
}

#[test]
fn search_ranks_and_takes_any_text() {
    let (home, _site) = crawled(&[
        ("invoices", "Export invoices as PDF files."),
        ("pdf-tools", "Merge and split documents."),
        ("menus", "Café menus. 注文を管理する"),
    ]);
    for (text, names) in [
        ("pdf", &["pdf-tools", "invoices"][..]),
        ("pdf-tools", &["pdf-tools"]),
        ("exporting invoice", &["invoices"]),
        ("merge spreadsheets", &["pdf-tools"]),
        ("CAFE", &["menus"]),
        ("管理", &["menus"]),
        ("docum", &["pdf-tools"]),
        ("'\"x NEAR( * name: %'", &[]),
        ("''", &[]),
    ] {
        assert_eq!(
            home.run(&format!("search {text} --json")).exits(0).column("skills", "name"),
            names,
            "{text}"
        );
    }
    assert_eq!(home.run("search pdf --limit 1 --json").column("skills", "name"), ["pdf-tools"]);
    home.run("search nothing").exits(0).says("No skill matches `nothing`");
}

#[test]
fn the_command_that_search_prints_installs_the_skill() {
    let site = Site::start();
    site.file("/docs/llms.txt", "## Skills\n\n- [Tide $(Tables)](tide-tables/SKILL.md): Tides.\n- [other](other/SKILL.md): Other.\n");
    site.file("/docs/tide-tables/SKILL.md", skill_md("tide-tables", "Body."));
    let home = listing(site.url("/docs/llms.txt"));
    home.run(CRAWL).exits(0);
    let command = format!("add {}/docs --skill tide-tables", site.origin());
    home.run("search tides").exits(0).says(&format!("skillfetch {command}"));
    home.run(&format!("{command} --yes")).exits(0);
    assert_eq!(home.files(".agents/skills"), ["tide-tables/SKILL.md"]);
}

#[test]
fn names_that_differ_only_in_a_symbol_get_their_own_commands() {
    let site = Site::start();
    site.llms_txt(
        "- [C#](/a/SKILL.md): Code.\n- [C++](/b/SKILL.md): Code.\n- [F#$(x)](/c/SKILL.md): Code.\n",
    );
    site.file("/b/SKILL.md", skill_md("cpp", "Body."));
    let home = listing(site.origin());
    home.run(CRAWL).exits(0);
    let found = home.run("search code").exits(0).says("--skill \"C#\"\n").says("--skill f-x\n");
    let command = format!("add {} --skill \"C++\"", site.origin());
    found.says(&command);
    home.run(&format!("{command} --yes")).exits(0);
    assert_eq!(home.files(".agents/skills"), ["cpp/SKILL.md"]);
}

#[test]
fn csv_has_a_row_for_each_skill_and_no_formula() {
    let (home, site) = crawled(&[("sum", "=SUM(A1:A9)"), ("quote", "Say \"hi\", twice")]);
    home.write("list.txt", "a.invalid");
    home.run(CRAWL).exits(0);
    home.run("export -o skills.csv").exits(0).says("Wrote skills.csv (2 domains, 2 skills)");
    let (origin, sum, quote) = (site.origin(), sha256("sum"), sha256("quote"));
    assert_eq!(
        home.read("skills.csv"),
        format!(
            "domain,status,cause,detail,name,description,url,sha256,version,found_in,proof,signing_key,valid,verified_sha256,verified_proof,error,error_detail,stale,license,findings\n\
             a.invalid,error,dns,the DNS lookup of a.invalid failed: no such name,,,,,,,,,,,,,,,,\n\
             {origin},skills,,,sum,'=SUM(A1:A9),{origin}/0/SKILL.md,{sum},,index-0.2.0,digest,,,,,,,false,,\n\
             {origin},skills,,,quote,\"Say \"\"hi\"\", twice\",{origin}/1/SKILL.md,{quote},,index-0.2.0,digest,,,,,,,false,,\n"
        )
    );
    assert_eq!(home.run("export --format csv").stdout, home.read("skills.csv"));
    assert_eq!(home.run("export --json").stdout, home.run("export").stdout);
}

#[test]
fn hidden_characters_show_as_text_in_every_output() {
    let site = Site::start();
    let comment = json!({"version": HIDDEN});
    site.llms_txt(&format!("- [odd{HIDDEN}](/{HIDDEN}/SKILL.md): Odd {HIDDEN} <!-- skill: {comment} -->\n- [odd{HIDDEN}](/SKILL.md): Odd {HIDDEN} <!-- skill: {comment} -->"));
    let home = listing(site.origin());
    let refresh = format!("{CRAWL} --refresh --verify");
    for command in [
        &refresh,
        "search odd",
        "search odd --json",
        "export",
        "export --format csv",
        "report -o -",
    ] {
        let output = home.run(&format!("{command} --color always")).exits(0).says("202e");
        HIDDEN
            .split_inclusive(['J', '\u{202e}', '\u{e0041}'])
            .fold(output, skillfetch_testkit::Output::never_says);
    }
    assert_eq!(export(&home)[0]["skills"][0]["version"], HIDDEN);
}

#[test]
fn an_export_into_a_closed_pipe_ends_quietly() {
    let long = "word ".repeat(200);
    let (home, _site) = crawled(&vec![("a", long.as_str()); 300]);
    let mut process = home.command("export").spawn().unwrap();
    drop(process.stdout.take());
    let output = process.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr.as_slice()), (Some(0), &b""[..]));
}

#[test]
#[ignore = "needs chromium on the PATH"]
fn the_report_is_searched_in_a_browser_and_markup_stays_text() {
    let mixed = MixedWeb::start();
    let large = Web::start(|host, request| match (host, request.path.as_str()) {
        (0, Site::INDEX) => index([("markup".into(), MARKUP.into())]),
        (_, Site::INDEX) => index((0..500).map(|number| {
            (format!("task-{host}-{number}"), format!("Does step {number} of job {host}."))
        })),
        _ => missing(),
    });
    let home = listing(mixed.web.list(0..KINDS * 3) + &large.list(0..=100));
    home.run(&format!("{CRAWL} --timeout 120")).exits(0);
    home.run("report -o report.html").exits(0).says("155 domains, 50,016 skills");

    let mut browser = Browser::open(&home.path("report.html"));
    let texts = |selector: &str| {
        format!(
            "[...document.querySelectorAll('{selector}')].map(node => node.firstChild.textContent)"
        )
    };
    assert_eq!(
        browser.evaluate(&texts(".chart h2")),
        json!([
            "Adoption",
            "Discovery method",
            "Proof",
            "Failure causes",
            "Most copied",
            "Largest publishers",
            "Findings",
            "Licences"
        ])
    );
    assert_eq!(
        browser.evaluate(&texts(".chart:first-child td:nth-child(3)")),
        json!(["113", "3", "6", "6", "6", "6", "15"])
    );
    assert_eq!(browser.evaluate(&texts("#count")), json!(["1–100 of 50,016"]));
    assert_eq!(browser.evaluate("document.querySelectorAll('#rows tr').length"), 100);
    browser.screenshot(&Path::new(env!("CARGO_TARGET_TMPDIR")).join("report.png"));
    browser.evaluate("document.getElementById('next').click()");
    assert_eq!(browser.evaluate(&texts("#count")), json!(["101–200 of 50,016"]));

    browser.type_into("#query", "TASK-77-499 job");
    assert_eq!(browser.evaluate(&texts("#rows td:first-child")), json!(["task-77-499"]));
    browser.type_into("#query", "<b>bold");
    assert_eq!(browser.evaluate(&texts("#rows td:nth-child(2)")), json!([MARKUP]));
    assert_eq!(
        browser.evaluate("[document.querySelectorAll('img, b').length, 'ran' in window]"),
        json!([0, false])
    );
    assert_eq!(
        browser.requested_urls(),
        [format!("file://{}", home.path("report.html").display())]
    );
}
