//! The places where skills are looked for, and the scope of a source.

mod entries;
mod forbidden;
mod guesses;
mod memory;
mod nothing_found;

use serde_json::json;
use skillfetch_testkit::Member::File;
use skillfetch_testkit::{Reply, Site, skill_md, zip};

use crate::{add_all, home, site_with};

const PAGE: &str = "<!doctype html><title>Shop</title>";
const LISTING: &str = "## Skills\n- [a](/a/SKILL.md): A.";

fn with_skill() -> Site {
    let site = Site::start();
    site.file("/a/SKILL.md", skill_md("a", "Secret of a."));
    site
}

#[test]
fn llms_txt_and_both_indexes_are_requested_together_and_merged() {
    let (home, site) = (home(), with_skill());
    let entry = site.index_entry("a", "/a/SKILL.md", skill_md("a", "Secret of a."));
    let old = json!({"skills": [{"name": "b", "description": "B.", "files": ["SKILL.md"]}]});
    site.reply("/llms.txt", Reply::ok(LISTING).needs_company(3))
        .reply(
            Site::INDEX,
            Reply::ok(json!({"$schema": Site::SCHEMA, "skills": [entry]}).to_string())
                .needs_company(3),
        )
        .reply(Site::OLD_INDEX, Reply::ok(old.to_string()).needs_company(3));
    let output = home.run(&format!("{} --list --json", site.origin())).exits(0);
    assert_eq!(output.column("skills", "found_in"), ["llms-txt", "index-0.1.0"]);
    assert_eq!(
        output
            .column("skills", "sha256")
            .iter()
            .map(serde_json::Value::is_string)
            .collect::<Vec<_>>(),
        [true, false]
    );
    assert_eq!(site.take_paths().len(), 3);
}

#[test]
fn the_older_index_gives_whole_skills_when_the_newer_is_a_page() {
    let (home, site) = (home(), Site::start());
    site.reply(Site::INDEX, Reply::status(404).body(PAGE))
        .file(Site::OLD_INDEX, json!({"skills": [{"name": "a", "description": "A.", "files": ["SKILL.md", "refs/b.md"]}]}).to_string())
        .file("/.well-known/skills/a/skill.md", skill_md("a", "A."));
    home.run(&format!("{} --yes", site.origin())).exits(1).says("refs/b.md: HTTP 404");
    site.file("/.well-known/skills/a/refs/b.md", "B.");
    add_all(&home, &site);
    assert_eq!(home.files(".agents/skills/a"), ["SKILL.md", "refs/b.md"]);
}

#[test]
fn each_fallback_is_tried_when_the_main_places_give_nothing() {
    let skill = skill_md("a", "Secret of a.");
    let index =
        json!({"skills": [{"name": "a", "description": "A.", "url": "/a/SKILL.md"}]}).to_string();
    let page = |head: &str| {
        Reply::ok(format!("{PAGE}<script>'<link rel=llms-txt href=/no.txt>'</script>{head}"))
    };
    for (path, reply) in [
        ("/llms.txt", Reply::ok("- [Our skills](/x/.well-known/skills/index.json)")),
        (
            "/",
            page("")
                .header("link", "</style.css>; rel=preload, </x/llms.txt>; rel=\"describedby\""),
        ),
        ("/", page("").header("x-llms-txt", "/x/llms.txt")),
        ("/", page("<LINK href='x/llms.txt' REL='alternate llms.txt'>")),
        ("/", page("<meta name=\"llms-txt\" content=\"/x/llms.txt\">")),
        ("/", page("").header("link", "</x/.well-known/skills/index.json>; rel=agent-skills")),
        ("/.well-known/llms.txt", Reply::ok("[Skills](/x/.well-known/skills/index.json)")),
        ("/.well-known/llms.txt", Reply::ok(LISTING)),
        ("/skill.md", Reply::ok(&skill)),
        ("/SKILL.md", Reply::ok(&skill)),
        ("/skill.md", Reply::redirect(307, "/x/.well-known/skills/index.json")),
        ("/.well-known/skills/default/skill.md", Reply::ok(&skill)),
        ("/agents.txt", Reply::ok("# For agents\r\nMCP: /mcp\r\nskills:  /a/SKILL.md\r\n")),
    ] {
        let (home, site) = (home(), with_skill());
        site.file("*", PAGE)
            .file("/x/llms.txt", LISTING)
            .file("/x/.well-known/skills/index.json", &index)
            .reply(path, reply);
        assert_eq!(
            home.run(&format!("{} --list --json", site.origin())).exits(0).column("skills", "name"),
            ["a"],
            "{path}"
        );
        assert_eq!(home.files_holding("Secret of"), [""; 0]);
        add_all(&home, &site);
        home.run("outdated").exits(0);
    }
}

#[test]
fn no_skills_lists_what_was_tried_and_what_each_gave() {
    let (home, site) = (home(), Site::start());
    site.file("/llms.txt", "# Shop")
        .file(Site::INDEX, PAGE)
        .file(Site::OLD_INDEX, "{\"error\": \"no route\"}")
        .file("/", PAGE);
    let output = home.run(&format!("{} --list --json", site.origin())).exits(3);
    assert_eq!(output.json()["skills"], json!([]));
    (output.says("/llms.txt no `## Skills` section"))
        .says("/.well-known/agent-skills/index.json an HTML page")
        .says("/.well-known/skills/index.json some other content")
        .says("/ names no llms.txt")
        .says("/skill.md not found (404)")
        .says("/agents.txt not found (404)");
}

#[test]
fn an_unreadable_index_is_never_passed_over_in_silence() {
    for (reply, cause) in [
        (Reply::status(500), "HTTP 500"),
        (Reply::status(401), "HTTP 401"),
        (Reply::ok("[{\"sha256\": \"00\"}]"), "an index is a JSON object"),
        (Reply::ok("{\"skills\": [{"), "not a skill index"),
    ] {
        let (home, site) = (home(), with_skill());
        site.reply(Site::INDEX, reply).file("/skill.md", skill_md("a", "Unchecked."));
        home.run(&format!("{} --yes", site.origin())).exits(1).says(cause);
        assert_eq!(site.take_skill_paths(), [""; 0]);

        site.file("/llms.txt", LISTING);
        home.run(&format!("{} --yes --refresh", site.origin()))
            .exits(0)
            .says("hashes may be missing")
            .says("undeclared");
    }
}

#[test]
fn an_unknown_schema_names_the_flag_that_reads_it() {
    let (home, site) = (home(), Site::start());
    let entry = site.index_entry("a", "/a.md", skill_md("a", "A."));
    site.file(
        Site::INDEX,
        json!({"$schema": "https://shop.test/own.json", "skills": [entry]}).to_string(),
    );
    site.file("/skill.md", skill_md("a", "Unchecked."));
    home.run(&format!("{} --yes", site.origin())).exits(3).says("--any-schema");
    site.llms_txt("- [a](/a.md): A. <!-- skill: {} -->");
    home.run(&format!("{} --dry-run --refresh", site.origin()))
        .exits(0)
        .says("hashes may be missing");
    home.run(&format!("{} --yes --any-schema", site.origin())).exits(0).says("digest");
}

#[test]
fn a_sub_path_is_searched_under_itself() {
    let (home, site) = (home(), site_with(&["of-the-root"]));
    site.file("/proj/skill.md", skill_md("proj", "P."));
    home.run(&format!("{} --yes", site.url("/proj/#top"))).exits(0);
    assert_eq!(home.files(".agents/skills"), ["proj/SKILL.md"]);
    assert!(site.take_paths().iter().all(|path| path.starts_with("/proj/")));
}

#[test]
fn a_page_finds_the_llms_txt_that_covers_it() {
    for page in
        ["/docs/guide/intro.html?utm_source=x#part", "/docs/guide/intro", "/docs/guide/intro.md"]
    {
        let (home, site) = (home(), with_skill());
        site.llms_txt("- [root](/root/SKILL.md): Less specific.")
            .file("/docs/llms.txt", LISTING)
            .file("/docs/guide/intro", PAGE);
        site.file("/docs/guide/intro.md", "---\ntitle: Intro\ndescription: A page.\n---\n");
        home.run(&format!("'{}' --yes", site.url(page))).exits(0);
        assert_eq!(
            home.run("list --json").column("skills", "source"),
            [site.url("/docs/").as_str()]
        );
    }
}

#[test]
fn a_wider_scope_is_asked_for_and_yes_never_widens() {
    let (home, site) = (home(), site_with(&["a"]));
    site.file("/ann", PAGE).file("/docs/llms.txt", "# Docs without skills");
    site.file("/ann/index.html", PAGE);
    for source in ["/ann", "/ann/index.html", "/docs/page.html", "/typo/missing.html"] {
        home.run(&format!("{} --yes", site.url(source)))
            .exits(4)
            .says(&format!("skillfetch {}/", site.origin()));
    }
    home.terminal(&format!("{} -s a", site.url("/ann")))
        .expect("Use the skills of")
        .press("\r")
        .exits(4);
    assert!(!site.take_paths().contains(&"/skills/a/SKILL.md".to_owned()));
    home.terminal(&format!("{} -s a", site.url("/ann")))
        .expect("Use the skills of")
        .press("y\r")
        .expect("Install a?")
        .press("y\r")
        .exits(0);
}

#[test]
fn direct_urls_are_installed_and_locked() {
    let site = with_skill();
    let text = skill_md("a", "Secret of a.");
    let archive = zip(&[File("SKILL.md", text.as_bytes())]);
    let entries = [site.index_entry("a", "/.well-known/agent-skills/a/SKILL.md", &text)];
    site.index("", &entries)
        .file("/a.zip", &archive)
        .file("/get?id=7", &archive)
        .file("/notes/x.md", &text)
        .file("/docs/llms.txt", LISTING);
    for path in [
        "/.well-known/agent-skills/a/SKILL.md",
        "/a.zip",
        "/get?id=7",
        "/notes/x.md",
        Site::INDEX,
        "/docs/llms.txt",
    ] {
        let home = home();
        home.run(&format!("'{}' --yes", site.url(path))).exits(0);
        assert_eq!(home.run("list --json").column("skills", "source"), [site.url(path).as_str()]);
        home.delete(".agents");
        home.delete("~/");
        home.run("sync --yes").exits(0);
        assert_eq!(home.read(".agents/skills/a/SKILL.md"), text);
    }
}

#[test]
fn a_link_that_lacks_the_sites_prefix_gets_a_hint() {
    let (home, site) = (home(), Site::start());
    site.file("/proj/llms.txt", "## Skills\n- [x](/skills/x/SKILL.md): X.");
    home.run(&format!("{} --yes", site.url("/proj")))
        .exits(1)
        .says("HTTP 404")
        .says(&site.url("/proj/skills/x/SKILL.md"));
}

#[test]
fn a_doubtful_link_can_be_picked_and_its_content_decides() {
    let (home, site) = (home(), Site::start());
    site.llms_txt("- [real](/raw/7): Maybe.\n- [page](/about): Maybe.")
        .file("/raw/7", skill_md("real", "R."))
        .file("/about", PAGE);
    assert_eq!(
        home.run(&format!("{} --all --yes --json", site.origin()))
            .exits(3)
            .column("other_links", "name"),
        ["real", "page"]
    );
    home.run(&format!("{} -s real page --yes", site.origin())).exits(1).says("HTML page");
    assert_eq!(home.files(".agents/skills"), ["real/SKILL.md"]);
}

#[test]
fn an_index_that_confirms_a_doubtful_link_makes_it_a_skill() {
    let (home, site) = (home(), Site::start());
    site.llms_txt("- [b](/b/SKILL.md): B.\n- New: [a](/get/a): A.");
    let entries = ["a", "c"]
        .map(|name| site.index_entry(name, &format!("/get/{name}"), skill_md(name, "Body.")));
    site.index("", &entries);
    let output = home.run(&format!("{} --list --json", site.url("/llms.txt"))).exits(0);
    assert_eq!(output.column("skills", "name"), ["b", "a"]);
}

#[test]
fn offline_a_scope_that_was_never_read_is_not_taken_for_an_empty_one() {
    let (home, site) = (home(), crate::site_with(&["a"]));
    home.run(&format!("{} --list", site.origin())).exits(0);
    home.run(&format!("{} --list --offline", site.url("/ann"))).exits(1).says("not in the cache");
}

#[test]
fn a_folder_is_the_skill_that_its_skill_md_is() {
    let (home, site) = (home(), with_skill());
    home.run(&format!("{} --yes", site.url("/a"))).exits(0);
    assert_eq!(home.files(".agents/skills"), ["a/SKILL.md"]);
    site.file("/a/SKILL.md", skill_md("a", "Second edition."));
    home.run("update --yes").exits(0);
    assert!(home.read(".agents/skills/a/SKILL.md").contains("Second edition."));
}

#[test]
fn every_pointer_of_a_page_is_followed() {
    let header = |index: &str| {
        format!("</x/llms.txt>; rel=\"llms-txt\", </mcp>; rel=mcp, <{index}>; rel=\"agent-skills\"")
    };
    let element = format!("{PAGE}<link rel=agent-skills href=/api/skills>");
    for (page, index) in [
        (Reply::ok(PAGE).header("link", &header("/odd/list.json")), "/odd/list.json"),
        (Reply::ok(PAGE).header("link", &header("/api/skills")), "/api/skills"),
        (Reply::ok(element).header("x-llms-txt", "/x/llms.txt"), "/api/skills"),
    ] {
        // The index counts whether it has the skill or only the skill's hash.
        for llms_txt in ["# Shop", LISTING] {
            let (home, site) = (home(), Site::start());
            let entry = site.index_entry("a", "/a/SKILL.md", skill_md("a", "A."));
            site.reply("/", page.clone())
                .file("/x/llms.txt", llms_txt)
                .file(index, json!({"$schema": Site::SCHEMA, "skills": [entry]}).to_string());
            let output = home.run(&format!("{} --yes --json", site.origin())).exits(0);
            assert_eq!(output.column("skills", "proof"), ["digest"], "{index} {llms_txt}");
        }
    }
}
