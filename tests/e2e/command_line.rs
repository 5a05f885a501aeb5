//! Arguments, streams, JSON, and `parse`.

use serde_json::json;
use skillfetch_testkit::{Site, sha256, skill_md};

use crate::{home, site_with};

#[test]
fn the_source_may_stand_anywhere_with_or_without_add() {
    let site = site_with(&["a", "b"]);
    for arguments in [
        "add SOURCE -s a -y",
        "-y -s a SOURCE",
        "-q add -y -a codex cursor -s A SOURCE",
        "--dir ./.agents/skills SOURCE/ -ys a",
    ] {
        let home = home();
        home.run(&arguments.replace("SOURCE", &site.origin().to_uppercase())).exits(0);
        assert_eq!(home.files(".agents/skills"), ["a/SKILL.md"], "{arguments}");
    }
}

#[test]
fn wrong_usage_exits_2_also_as_json() {
    let (home, site) = (home(), site_with(&["a", "b"]));
    for (arguments, message) in [
        ("lsit", "list"),
        ("add", "<SOURCE>"),
        ("./skills", "./skills does not exist"),
        ("ftp://shop.test", "not supported"),
        ("https://me:hunter2@shop.test", "--token-env"),
        ("SOURCE --dryrun", "--dry-run"),
        ("SOURCE -a emacs", "claude-code"),
        ("SOURCE -y -s a --as ../x", "not a skill name"),
        ("SOURCE -y -s '*' --as x", "--as names one skill"),
        ("SOURCE --offline --refresh", "cannot be used with"),
    ] {
        let output = home
            .run(&format!("{} --json", arguments.replace("SOURCE", &site.origin())))
            .exits(2)
            .says(message)
            .never_says("hunter2");
        assert_eq!(output.json()["error"]["code"], "usage");
    }
    assert_eq!((site.take_skill_paths(), home.files("")), (vec![], vec![]));
}

#[test]
fn remote_text_never_reaches_the_terminal_as_an_escape() {
    let (home, site) = (home(), Site::start());
    let nasty = r"\u001b]0;x\u0007\u009b2J\u202e";
    let index = format!(
        r#"{{"skills": [{{"name": "a{nasty}", "description": "{nasty}", "version": "{nasty}", "url": "/a.md"}}, {{"name": "{nasty}"}}]}}"#
    );
    site.file(Site::OLD_INDEX, index).file(
        "/a.md",
        format!("---\nname: \"a {nasty}\"\ndescription: \"{nasty}\"\n\"{nasty}\": 1\n---\nBody."),
    );
    for arguments in [
        "SOURCE --list",
        "SOURCE --dry-run -v",
        "SOURCE --yes --as a",
        "list",
        "show a",
        "history a",
        "remove a --dry-run",
    ] {
        for format in ["--color always", "--json"] {
            let output = home
                .run(&format!("{} {format}", arguments.replace("SOURCE", &site.origin())))
                .exits(0);
            let text = format!("{}{}", output.stdout, output.stderr);
            assert!(
                !text.contains("\x1b]") && !text.contains(['\x07', '\u{9b}', '\u{202e}']),
                "{output}"
            );
        }
    }
    home.run("show a").says(r"\u{1b}]0;x\u{7}\u{9b}2J\u{202e}");
}

#[test]
fn colour_follows_the_flag_and_no_color() {
    let (mut home, site) = (home(), site_with(&["a"]));
    let list = format!("{} --list", site.origin());
    let has_colour = |home: &skillfetch_testkit::Home, flags: &str| {
        home.run(&format!("{list} {flags}")).exits(0).stdout.contains('\x1b')
    };
    assert!(!has_colour(&home, "") && has_colour(&home, "--color always"));
    assert!(has_colour(home.set("CLICOLOR_FORCE", "1"), ""));
    assert!(!has_colour(home.set("NO_COLOR", "1"), ""));
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let (home, site) = (home(), site_with(&["a"]));
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output =
        home.command(&format!("{} --list -q", site.origin())).stdout(writer).output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), vec![]));
}

#[test]
fn parse_prints_the_listing_as_json() {
    let home = home();
    let hash = sha256("a");
    let text = format!(
        "## Skills\n- [a](a/SKILL.md): A. <!-- skill: {{\"version\":\"1\",\"sha256\":\"{}\"}} -->\n- [b](/b.html): B.",
        hash.to_uppercase()
    );
    let output = home
        .run_with_input("parse llms-txt --base https://shop.test/docs/llms.txt", &text)
        .exits(0);
    let json = output.json();
    for (field, value) in [
        ("name", "a"),
        ("description", "A."),
        ("url", "https://shop.test/docs/a/SKILL.md"),
        ("sha256", &hash),
        ("version", "1"),
    ] {
        assert_eq!(json["skills"][0][field], value);
    }
    assert_eq!(output.column("other_links", "url"), ["https://shop.test/b.html"]);
    let remark = &json["diagnostics"][0];
    assert_eq!(
        json!([remark["code"], remark["severity"], remark["line"], remark["column"]]),
        json!(["unclear-link", "warning", 3, 3])
    );

    home.run_with_input("parse llms-txt --strict", &text).exits(1);
    let unhashed = json!({"$schema": Site::SCHEMA, "skills": [{"name": "a", "type": "archive", "description": "A.", "url": "a.zip"}]});
    assert_eq!(
        home.run_with_input("parse index --strict", unhashed.to_string())
            .exits(1)
            .column("diagnostics", "code"),
        ["missing-digest"]
    );
    assert_eq!(
        home.run_with_input("parse llms-txt", "# No section").exits(0).json()["skills"],
        json!([])
    );
    assert_eq!(
        home.run_with_input("parse index", "<html>").exits(1).column("diagnostics", "code"),
        ["html-page"]
    );
    let index = r#"{"skills": [{"name": "a", "description": "A.", "files": ["SKILL.md"]}]}"#;
    assert_eq!(
        home.run_with_input("parse index --base shop.test", index).column("skills", "url"),
        ["https://shop.test/.well-known/skills/a/SKILL.md"]
    );
}

#[test]
fn parse_skill_md_is_lenient_unless_strict() {
    let home = home();
    home.write("other/SKILL.md", skill_md("a", "A."));
    assert_eq!(
        home.run("parse skill-md other/SKILL.md").exits(0).json()["frontmatter"],
        json!({"name": "a", "description": "Use for a."})
    );
    assert_eq!(
        home.run("parse skill-md other/SKILL.md --strict").exits(1).column("diagnostics", "code"),
        ["name-mismatch"]
    );

    let invalid = "---\nname: My Skill\ndescription: Use when: deploying\n---\nBody.";
    assert_eq!(home.run_with_input("parse skill-md", invalid).exits(0).json()["name"], "My Skill");
    home.run_with_input("parse skill-md --strict", invalid).exits(1);
    assert_eq!(
        home.run("parse skill-md absent.md").exits(1).says("absent.md").json()["name"],
        json!(null)
    );
}

#[test]
fn a_list_of_origins_never_lends_the_source() {
    let (home, site, other) = (home(), site_with(&["a"]), site_with(&["b"]));
    let origins = format!("--allow-origin {0} {0}", other.origin());
    home.run(&format!("-y {origins} -s a {}", site.origin())).exits(2);
    home.run(&format!("-y {origins} {}", site.origin())).exits(0);
    assert_eq!(
        (home.files(".agents/skills"), other.take_paths()),
        (vec!["a/SKILL.md".to_owned()], vec![])
    );
}

#[test]
fn every_skipped_entry_is_named() {
    let (home, site) = (home(), Site::start());
    let entries: Vec<String> = (1..=5)
        .map(|number| format!("- [old{number}](ftp://shop.test/{number}.zip): Old."))
        .collect();
    site.llms_txt(&format!("{}\n- [a](/a.zip): A.", entries.join("\n")));
    home.run(&format!("{} --list", site.origin()))
        .exits(0)
        .says("skipped `old1`")
        .says("skipped `old5`");
}

#[test]
fn a_token_in_a_pasted_url_stays_out_of_the_lock() {
    let (home, site) = (home(), Site::start());
    site.file("/a/SKILL.md?ref=main&token=hunter2", skill_md("a", "A."));
    home.run(&format!("'{}' --yes", site.url("/a/SKILL.md?ref=main&token=hunter2"))).exits(0);
    assert_eq!(home.files_holding("hunter2"), [""; 0]);
    assert!(home.read("skillfetch.lock").contains("/a/SKILL.md?ref=main\""));
}

#[test]
fn a_token_that_the_site_passes_on_stays_out_too() {
    let (mut home, site, moved) = (home(), Site::start(), "/docs/llms.txt?t=hunter%2F2%2Bhunter");
    for typed in ["/llms.txt?token=hunter/2+hunter", "/llms.txt"] {
        let target = if typed.contains('?') { moved } else { "/docs/llms.txt" };
        site.reply(typed, skillfetch_testkit::Reply::redirect(302, target));
        site.file(target, "## Skills\n- [a](/a/SKILL.md?author=ann&sig=hunter3): A.");
    }
    let source = site.url("/llms.txt?token=hunter/2+hunter");
    home.set("TOKEN", "hunter/2+hunter");
    for command in [format!("'{source}'"), format!("update --token-env {}=TOKEN", site.origin())] {
        site.file("/a/SKILL.md?author=ann&sig=hunter3", skill_md("a", &command.len().to_string()));
        home.run(&format!("{command} --yes")).exits(0).says("left out of the lock");
        assert!(!home.read("skillfetch.lock").contains("hunter"), "{command}");
        assert!(home.read("skillfetch.lock").contains("/a/SKILL.md?author=ann\""));
    }
}

#[test]
fn a_failure_has_the_fields_of_a_success() {
    let (home, site) = (home(), site_with(&["a"]));
    let (origin, add) = (site.origin(), format!("{} --yes", site.origin()));
    home.write("list.txt", "a.invalid");
    home.write("index.json", r#"{"skills": []}"#);
    for (success, failure) in [
        (add.as_str(), origin.as_str()),
        (&format!("{origin} --list"), "a.invalid --list"),
        ("outdated", "outdated b"),
        ("verify", "verify b"),
        ("history a", "history b"),
        ("history a --clean --yes", "history b --clean --yes"),
        ("catalog", "catalog --dir absent"),
        ("load a", "load b"),
        ("parse index index.json", "parse index absent"),
        ("crawl list.txt", "crawl absent"),
        ("remove a --yes", "remove --from b.invalid --yes"),
    ] {
        let [success, failure] =
            [success, failure].map(|command| home.run(&format!("{command} --json")));
        assert_ne!(failure.code, Some(0), "{failure}");
        for field in success.exits(0).json().as_object().unwrap().keys() {
            assert!(failure.json().get(field).is_some(), "no `{field}` in {failure}");
        }
    }
}

#[test]
fn names_beside_a_star_and_names_of_commands_are_skills() {
    let (home, site) = (home(), site_with(&["search", "add"]));
    for name in ["search", "add"] {
        home.run(&format!("-s {name} {} --yes", site.origin())).exits(0).says(&format!("+ {name}"));
    }
    home.run(&format!("-a roo add {} -s add --yes", site.origin()))
        .exits(0)
        .says(".roo/skills/add");
    home.run(&format!("install {} -s '*' absent --yes", site.origin())).exits(1).says("`absent`");
}

#[test]
fn verify_fails_where_there_is_no_lock() {
    home().run("verify").exits(1).says("there is no");
}

#[test]
fn a_table_that_is_too_wide_for_the_terminal_becomes_paragraphs() {
    let name = "a-skill-with-quite-a-long-name";
    let (home, site) = (home(), site_with(&[name]));
    crate::add_all(&home, &site);
    site.publish(&[(name, skillfetch_testkit::skill_md(name, "New."))]);
    let mut terminal = home.terminal("outdated");
    terminal.exits(1).expect("origin http").expect(", installed ");
    assert!(!terminal.has_overflowed(), "{}", terminal.screen());
    home.run("outdated").says("NAME ORIGIN");
}

#[test]
fn each_command_gets_a_man_page() {
    let home = home();
    home.run("man-pages man1").exits(0);
    assert!(home.read("man1/skillfetch.1").contains(r"skillfetch\-add(1)"));
    assert!(home.read("man1/skillfetch-add.1").contains(r"\-\-allow\-origin"));
    assert!(home.exists("man1/skillfetch-cache-clean.1"));
}

#[test]
fn the_help_groups_the_commands_by_task() {
    let home = home();
    for (arguments, code) in [("--help", 0), ("-h", 0), ("help", 0), ("", 2)] {
        let output = home.run(arguments).exits(code).says("Find and install: add Pick skills");
        output
            .says("[alias: ls]")
            .says("--offline")
            .never_says("Commands:")
            .never_says("man-pages");
    }
    home.run("trust --help").exits(0).says("Commands: add").says("--json");
}
