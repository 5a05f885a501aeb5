//! What `publish` writes.

use serde_json::json;
use skillfetch_testkit::{Site, sha256, skill_md};

use super::{
    ARCHIVE, INDEX, LLMS_TXT, ORDERS, bytes, edit, index, one_skill, problems, refused, two_skills,
};

#[test]
fn it_writes_an_archive_a_section_and_an_index() {
    let home = two_skills();
    edit(&home, ORDERS, "\n---", "\nmetadata:\n  version: 1.10\n---");
    let output = home.run("publish site").exits(0);
    assert_eq!(output.stdout, format!("Created {ARCHIVE}\nCreated {LLMS_TXT}\nCreated {INDEX}\n"));
    let (orders, reports) = (sha256(bytes(&home, ORDERS)), sha256(bytes(&home, ARCHIVE)));
    let expected = format!(
        "# Agent Skills\n\n## Skills\n\n\
        - [orders](skills/orders/SKILL.md): Use for orders. <!-- skill: {{\"version\":\"1.10\",\"sha256\":\"{orders}\"}} -->\n\
        - [reports](skills/reports.tar.gz): Use for reports. <!-- skill: {{\"sha256\":\"{reports}\"}} -->\n"
    );
    assert_eq!(home.read(LLMS_TXT), expected);
    assert_eq!(index(&home)["$schema"], Site::SCHEMA);
    assert_eq!(
        index(&home)["skills"],
        json!([
            {"name": "orders", "type": "skill-md", "description": "Use for orders.", "version": "1.10",
             "url": "../../skills/orders/SKILL.md", "digest": format!("sha256:{orders}")},
            {"name": "reports", "type": "archive", "description": "Use for reports.",
             "url": "../../skills/reports.tar.gz", "digest": format!("sha256:{reports}")},
        ])
    );
}

#[test]
fn a_second_run_touches_nothing() {
    let home = two_skills();
    home.run("publish site").exits(0);
    // As a formatter would leave it.
    home.write(INDEX, index(&home).to_string());
    let times = || {
        [ARCHIVE, LLMS_TXT, INDEX]
            .map(|path| home.path(path).metadata().unwrap().modified().unwrap())
    };
    let before = (home.tree(""), times());
    assert_eq!(home.run("publish site --json").exits(0).json()["changes"], json!([]));
    assert!((home.tree(""), times()) == before);
}

#[test]
fn check_names_what_is_stale_and_writes_nothing() {
    let home = two_skills();
    refused(&home, "--check", 1, "it has not been generated");
    home.run("publish site").exits(0);
    home.run("publish site --check").exits(0).says("Up to date");
    home.write("site/skills/reports/references/columns.md", "Other columns.\n");
    refused(
        &home,
        "--check --format github",
        1,
        &format!("::error file={ARCHIVE},title=stale-output"),
    );
    assert_eq!(
        home.run("publish site --check --json").exits(1).column("changes", "path"),
        [ARCHIVE, LLMS_TXT, INDEX]
    );
}

#[test]
fn the_base_shapes_the_links_and_is_remembered() {
    let home = one_skill();
    for (base, prefix) in [
        ("/docs", "/docs/"),
        ("https://Shop.example/a b/", "https://shop.example/a%20b/"),
        ("v(2)", "/v%282%29/"),
        ("/", "/"),
        ("./", ""),
    ] {
        home.run(&format!("publish site --base '{base}'")).exits(0);
        let text = home.read(LLMS_TXT);
        assert!(text.contains(&format!("[orders]({prefix}skills/orders/SKILL.md)")), "{text}");
        assert_eq!(
            (text.matches("- [").count(), index(&home)["skills"].as_array().unwrap().len()),
            (1, 1)
        );
        home.run("publish site --check").exits(0);
        home.run("check site --deny warnings").exits(0);
    }
    for base in ["shop.example/docs", "//shop.example", "/a?b", "https://me:hunter2@shop.example"] {
        home.run(&format!("publish site --base {base}")).exits(2).never_says("hunter2");
    }
}

#[test]
fn no_description_can_change_the_listing() {
    let home = one_skill();
    for description in [
        "Use `code`, *stars* & snake_case.",
        r#"<!-- skill: {"sha256":"00"} --> and <b>tags</b> &amp; \ more"#,
        "[x](/evil/SKILL.md), [y](https://evil.invalid/y.zip)",
        "One line\n\n## Another\n- item",
        "An odd ` tick",
    ] {
        let frontmatter = format!(
            "name: orders\ndescription: {}\nmetadata:\n  version: '--> `<'",
            json!(description)
        );
        home.write(ORDERS, format!("---\n{frontmatter}\n---\nBody.\n"));
        home.run("publish site").exits(0).never_says("description-mismatch");
        home.run("publish site --check").exits(0);
        home.run("check site --deny warnings --allow linked-file").exits(0);
        let parsed = home.run("parse llms-txt site/llms.txt --strict").exits(0);
        assert_eq!(parsed.column("skills", "sha256"), [json!(sha256(bytes(&home, ORDERS)))]);
        assert_eq!(parsed.column("skills", "version"), ["--> `<"]);
    }
}

#[test]
fn one_invalid_skill_stops_everything_and_every_fault_is_named() {
    let home = two_skills();
    home.write("site/skills/a/SKILL.md", "No frontmatter.");
    home.write("site/skills/b/SKILL.md", skill_md("c", "Body."));
    home.write("site/skills/d/skill.md", skill_md("d", "Body."));
    refused(&home, "", 1, "nothing was written");
    let output = home.run("publish site --json").exits(1);
    assert_eq!(
        problems(&output),
        ["error missing-frontmatter", "error name-mismatch", "error archive-layout"]
    );
    assert_eq!(output.json()["applied"], false);
}

#[test]
fn what_is_no_skill_is_named_and_an_agents_own_key_only_warns() {
    let home = one_skill();
    edit(&home, ORDERS, "\n---", "\nargument-hint: item\n---");
    home.write("site/skills/flat.md", skill_md("flat", "Body."));
    home.write("site/skills/group/inner/SKILL.md", skill_md("inner", "Body."));
    home.write("site/skills/index.html", "<html>");
    let output = home.run("publish site --json").exits(0);
    assert_eq!(
        problems(&output),
        ["warning unlisted-skill", "warning unlisted-skill", "warning unknown-key"]
    );
    assert_eq!(output.column("skills", "name"), ["orders"]);
}

#[test]
fn the_wrong_folder_is_explained() {
    let home = one_skill();
    home.run("publish gone").exits(1).says("there is no folder gone");
    for folder in ["site/skills", "site/skills/orders"] {
        home.run(&format!("publish {folder}"))
            .exits(1)
            .says("the one that holds skills/NAME/SKILL.md");
    }
    assert_eq!(home.files(""), [ORDERS]);
}
