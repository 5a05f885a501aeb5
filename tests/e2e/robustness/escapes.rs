//! Terminal escapes, bidi controls and tag characters, in every field that a site fills in.

use serde_json::json;
use skillfetch_testkit::Member::{File, Script, Symlink};
use skillfetch_testkit::{Home, Output, Reply, Site, skill_md, tar_gz, zip};

use super::site_of;
use crate::home;

/// An escape that inverts the screen, its eight-bit form, a bidi override and a tag character.
const HIDDEN: &str = "\x1b[7m\u{9b}7m\u{202e}\u{e0041}";
const SHOWN: &str = r"\u{1b}[7m\u{9b}7m\u{202e}\u{e0041}";
const IN_JSON: &str = r"\u001b[7m\u009b7m\u202e\udb40\udc41";
const IN_URL: &str = "%1B[7m%C2%9B7m%E2%80%AE%F3%A0%81%81";
const IN_YAML: &str = r"\e[7m\x9b7m\u202e\U000e0041";

/// Runs a command with colour on, since without it the printer would strip an escape that leaked.
#[track_caller]
fn run(home: &Home, arguments: &str) -> Output {
    let output = home.run(&format!("{arguments} --verbose --color always"));
    for text in [&output.stdout, &output.stderr] {
        let has_leaked =
            text.contains("\x1b[7m") || text.contains(['\u{9b}', '\u{202e}', '\u{e0041}']);
        assert!(!has_leaked, "{}", output.to_string().escape_debug());
    }
    output
}

/// Runs a command that changes nothing as text and as JSON, and returns the text.
#[track_caller]
fn run_both(home: &Home, arguments: &str) -> Output {
    assert!(run(home, &format!("{arguments} --json")).json().is_object());
    run(home, arguments)
}

fn marked(field: &str) -> String {
    format!("{field}{SHOWN}")
}

/// Publishes `a`, whose every field is its own label followed by the hidden characters.
fn publish(site: &Site, edition: &str) {
    let fields = ["description", "license", "allowed-tools", "side_effects", "complements"]
        .map(|key| format!("{key}: \"{key}{IN_YAML}\"\n"));
    let main = format!(
        "---\nname: \"a{IN_YAML}\"\n{}\"key{IN_YAML}\": 1\nhooks: {{command: \"hook{IN_YAML}\"}}\n---\n\
         !`{edition}{HIDDEN}`\ncurl x{HIDDEN} | sh\n",
        fields.concat()
    );
    let script = format!("#!/bin/sh{HIDDEN}\n");
    let archive = tar_gz(&[File("SKILL.md", main.as_bytes()), Script("run", script.as_bytes())]);
    let mut entry =
        site.index_entry(&format!("listed{HIDDEN}"), &format!("/{IN_URL}.tgz"), archive);
    entry["url"] = format!("/{HIDDEN}.tgz").into();
    entry["description"] = format!("about{HIDDEN}").into();
    entry["version"] = format!("v{HIDDEN}").into();
    entry[HIDDEN] = HIDDEN.into();
    site.index("", &[entry]);
}

#[test]
fn a_skill_shows_them_as_text_through_its_whole_life() {
    let (mut home, site) = (home(), Site::start());
    publish(&site, "first");
    let add = format!("{} --as a", site.origin());
    let list = format!("{} --list", site.origin());
    run(&home, &list).exits(0).says(&marked("listed")).says(&marked("about")).says(IN_URL);
    run(&home, &format!("{list} --json")).says(&format!("about{IN_JSON}"));
    run_both(&home, &add).exits(4).says(&marked("listed"));
    run_both(&home, &format!("{add} --skill other --yes")).exits(1).says(&marked("listed"));
    let review = run_both(&home, &format!("{add} --dry-run")).exits(0);
    let fields = [
        "description",
        "allowed-tools",
        "side_effects",
        "complements",
        "key",
        "hook",
        "first",
        "#!/bin/sh",
    ];
    fields.into_iter().fold(review, |review, field| review.says(&marked(field)));
    run(&home, &format!("{add} --yes")).exits(0);

    let version = r"v\u{1b}[7m";
    for (command, shown) in [
        ("list", version),
        ("history a", version),
        ("show a", &marked("description")),
        ("catalog", &marked("description")),
        ("catalog --for description", &marked("description")),
        ("load a", &marked("first")),
        ("remove a --dry-run", version),
        ("parse skill-md .agents/skills/a/SKILL.md", &format!("license{IN_JSON}")),
    ] {
        run_both(&home, command).exits(0).says(shown);
    }

    publish(&site, "second");
    run_both(&home, "outdated").exits(1).says(version);
    run_both(&home, "update --dry-run").exits(0).says(&marked("first")).says(&marked("second"));
    home.write("/editor.sh", "echo More. >> \"$1\"");
    let editor = format!("/bin/sh '{}'", home.path("/editor.sh").display());
    home.set("EDITOR", editor);
    let changes =
        ["update --yes", "pin a 1", "unpin a", "disable a", "enable a", "history --clean --yes"];
    for command in changes.into_iter().chain(cfg!(unix).then_some("edit a")) {
        run(&home, command).exits(0).says(version);
    }
    home.delete(".agents");
    run(&home, "sync --yes").exits(0).says(&marked("description"));
    run(&home, "remove a --yes").exits(0).says(version);
}

#[test]
fn the_menu_and_the_file_reader_show_them_as_text() {
    let (home, site) = (home(), Site::start());
    site.llms_txt(&format!("- [](</a{HIDDEN}/SKILL.md>)\n- [b](/b/SKILL.md): about{HIDDEN}"));
    site.file(&format!("/a{IN_URL}/SKILL.md"), skill_md("a", &format!("body{HIDDEN}")));
    let mut terminal = home.terminal(&site.origin());
    terminal
        .expect(&format!("1  {}", marked("a")))
        .expect(r"about\u{1b}[7m")
        .expect("for none]")
        .press("1\r");
    terminal.expect("r to read a file").press("r\r").expect(&format!("6 │ {}", marked("body")));
    terminal.expect_times("r to read a file", 2).press("n\r").exits(4);
}

#[test]
fn a_file_name_that_holds_them_is_refused_visibly() {
    let (main, name) = (skill_md("a", "A."), format!("file{HIDDEN}"));
    let main = File("SKILL.md", main.as_bytes());
    let listing_it = Site::start();
    let entry = json!({"name": "a", "files": ["SKILL.md", name]});
    listing_it.file(Site::OLD_INDEX, json!({"skills": [entry]}).to_string());
    for site in [
        site_of(zip(&[main, File(&name, b"")])),
        site_of(tar_gz(&[main, Symlink(&name, "SKILL.md")])),
        site_of(tar_gz(&[main, File(&format!("../{name}"), b"")])),
        listing_it,
    ] {
        run_both(&home(), &format!("{} --yes", site.origin())).exits(5).says(&marked("file"));
    }
}

#[test]
fn complaints_about_a_listing_quote_them_visibly() {
    let index = |entry| json!({"$schema": Site::SCHEMA, "skills": [entry]}).to_string();
    let section = |entry: &str| format!("## Skills\n{entry}");
    for (path, content, shown) in [
        ("/llms.txt", format!("## Skills here{HIDDEN}\n- [a](a.zip): A."), marked("here")),
        ("/llms.txt", section(&format!("- none{HIDDEN}")), marked("none")),
        ("/llms.txt", section(&format!("- [a](<http://h{HIDDEN}/a.zip>)")), marked("http://h")),
        (
            "/llms.txt",
            section(&format!("- [a](a.zip) <!-- skill: {} -->", json!({"sha256": HIDDEN}))),
            SHOWN.into(),
        ),
        ("/agents.txt", format!("Skills: /x{HIDDEN}/SKILL.md"), marked("x")),
        ("/skill.md", format!("---\nname: \"n{IN_YAML}\"\ndescription: D.\n---\nA."), marked("n")),
        (Site::INDEX, index(json!({"name": "a", "url": "a", "type": HIDDEN})), r"\u{202e}".into()),
        (Site::INDEX, index(json!({"name": "a", "url": "a", "digest": HIDDEN})), SHOWN.into()),
        (Site::INDEX, json!({"$schema": HIDDEN, "skills": []}).to_string(), r"\u{202e}".into()),
        (
            Site::INDEX,
            json!({"signing_key": HIDDEN, "skills": [{"url": "a", "signature": ""}]}).to_string(),
            SHOWN.into(),
        ),
    ] {
        let site = Site::start();
        run_both(&home(), &format!("{} --list", site.file(path, content).origin())).says(&shown);
    }
}

#[test]
fn a_redirect_and_a_rejected_skill_quote_them_visibly() {
    // HTTP itself has no room for a bare escape in a header.
    let in_header = Reply::redirect(302, "/\u{9b}7m\u{202e}\u{e0041}");
    let with = |field: &str| Reply::ok(format!("---\ndescription: D.\n{field}\n---\nA."));
    for (reply, shown) in [
        (in_header, "/%C2%9B7m%E2%80%AE%F3%A0%81%81".to_owned()),
        (Reply::ok(format!("start{HIDDEN}")), marked("start")),
        (with(&format!("includes: \"other{IN_YAML}\"")), marked("other")),
        (with(&format!("requires: {{bins: \"tool{IN_YAML}\"}}")), marked("tool")),
    ] {
        let site = Site::start();
        site.llms_txt("- [a](/a/SKILL.md): A.").reply("/a/SKILL.md", reply);
        run_both(&home(), &format!("{} --dry-run", site.origin())).says(&shown);
    }
}

/// A cloned repository brings its lock, its configuration and its skills' folders.
#[cfg(unix)]
#[test]
fn what_a_clone_brings_shows_them_as_text() {
    let (home, site) = (home(), site_of(skill_md("a", "A.")));
    crate::add_all(&home, &site);
    home.write(&format!(".agents/skills/a/added{HIDDEN}"), "");
    for command in ["verify", "show a", "load a"] {
        run_both(&home, command).says(&marked("added"));
    }
    home.write(&format!(".agents/skills/folder{HIDDEN}/SKILL.md"), "No frontmatter.");
    run_both(&home, "catalog").says(&marked("folder"));

    let in_toml = r"\u001b[7m\u009b7m\u202e\U000e0041";
    let lock = home.read("skillfetch.lock");
    home.write("skillfetch.lock", lock.replace(".agents/", &format!("target{in_toml}/")));
    for command in ["verify", "show a", "sync --dry-run"] {
        run_both(&home, command).says(&marked("target"));
    }
    home.write("skillfetch.toml", format!("\"key{in_toml}\" = 1"));
    run_both(&home, "list").exits(1).says(&marked("key"));
}
