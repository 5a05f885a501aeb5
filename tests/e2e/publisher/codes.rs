//! One small fault for each code, and the table of codes in the manual.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};
use skillfetch_testkit::{
    Home, Member, Output, Reply, Root, Signer, Site, SkillSigner, sha256, skill_md, tar_gz, utf16,
};

use super::whole_skills::{ec_key, expired, partly_signed};
use super::{INDEX, LLMS_TXT, ORDERS, deploy, edit, one_skill, problems, served, two_skills};
use crate::home;

type Case = (&'static str, fn() -> Output);

fn file(name: &str, content: impl AsRef<[u8]>) -> Output {
    let home = home();
    home.write(name, content);
    home.run(&format!("check {name} --json"))
}

fn frontmatter(yaml: &str) -> Output {
    file("a/SKILL.md", format!("---\n{yaml}\n---\nBody.\n"))
}

fn section(items: &str) -> Output {
    file("llms.txt", format!("# Site\n\n## Skills\n\n{items}\n"))
}

/// An index of one sound entry, with `changes` made to that entry.
fn entry(changes: &Value) -> Output {
    let mut entry = json!({"name": "a", "type": "skill-md", "description": "A.", "url": "/a/SKILL.md", "digest": format!("sha256:{}", sha256(""))});
    entry.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    file("index.json", json!({"$schema": Site::SCHEMA, "skills": [entry]}).to_string())
}

/// Publishes `home` with `flags`, spoils it, and checks the folder.
fn spoiled(home: &Home, flags: &str, spoil: impl FnOnce(&Home)) -> Output {
    home.run(&format!("publish site {flags}")).exits(0);
    spoil(home);
    home.run("check site --json")
}

fn folder(spoil: impl FnOnce(&Home)) -> Output {
    spoiled(&two_skills(), "", spoil)
}

fn signed(spoil: impl FnOnce(&Home)) -> Output {
    spoiled(&one_skill(), "--key key.pem --new-key", spoil)
}

/// A site that lists `a`, which was signed as `name` before the file `later` was written.
fn whole(signer: &SkillSigner, name: &str, later: &str) -> Output {
    let (site, main) = (Site::start(), skill_md("a", "Body."));
    let mut files = BTreeMap::from([("SKILL.md", &*main), ("notes.txt", "Notes.")]);
    let signature = signer.sign(name, &Vec::from_iter(files.clone())).to_string();
    files.insert("skill.oms.sig", &signature);
    files.extend((!later.is_empty()).then_some((later, "Later.")));
    let members: Vec<_> =
        files.iter().map(|(path, text)| Member::File(path, text.as_bytes())).collect();
    let entry = site.index_entry("a", "/a.tar.gz", tar_gz(&members));
    site.index("", &[entry]);
    home().run(&format!("check {} --json", site.origin()))
}

/// A sound site, live, that answers `path` with `reply`.
fn live(path: &str, reply: Reply) -> Output {
    let (home, site) = (one_skill(), Site::start());
    home.run("publish site").exits(0);
    deploy(&home, &site, "/");
    site.reply(path, reply);
    home.run(&format!("check {} --json", site.origin()))
}

fn orders() -> String {
    skill_md("orders", "Secret of orders.")
}

fn redirected() -> Output {
    let (site, other) = (Site::start(), Site::start());
    site.reply("/llms.txt", Reply::redirect(301, &other.url("/llms.txt")));
    other.publish(&[("a", skill_md("a", "Body."))]);
    home().run(&format!("check {} --json --allow-origin {}", site.origin(), other.origin()))
}

const SKILL_MD: &[Case] = &[
    ("error encoding", || file("a/SKILL.md", utf16(&skill_md("a", "Body.")))),
    ("error byte-order-mark", || file("a/SKILL.md", format!("\u{feff}{}", skill_md("a", "Body.")))),
    ("error html-page", || file("a/SKILL.md", "<!doctype html><p>Hello")),
    ("error limit", || frontmatter(&format!("name: a\ndescription: {}", "x".repeat(70_000)))),
    ("error missing-frontmatter", || file("a/SKILL.md", "# Only a title\n")),
    ("error text-before-frontmatter", || {
        file("a/SKILL.md", format!("Hi\n{}", skill_md("a", "Body.")))
    }),
    ("error invalid-yaml", || frontmatter("name: a\ndescription: Use when: ordering")),
    ("error yaml-feature", || frontmatter("name: a\ndescription: A.\nmetadata: {b: c}")),
    ("warning description-comment", || frontmatter("name: a\ndescription: Use #tags")),
    ("error missing-name", || frontmatter("description: A.")),
    ("error invalid-name", || frontmatter("name: A_\ndescription: A.")),
    ("error name-mismatch", || frontmatter("name: b\ndescription: A.")),
    ("error missing-description", || frontmatter("name: a")),
    ("error field-too-long", || {
        frontmatter(&format!("name: a\ndescription: {}", "é".repeat(1025)))
    }),
    ("error invalid-field", || frontmatter("name: a\ndescription: A.\ncompatibility:\n  - linux")),
    ("error unknown-key", || frontmatter("name: a\ndescription: A.\nauthor: me")),
    ("warning empty-body", || file("a/SKILL.md", skill_md("a", ""))),
    ("warning hidden-text", || file("a/SKILL.md", skill_md("a", "Hi\u{e0041}"))),
    ("warning linked-file", || file("a/SKILL.md", skill_md("a", "Read [this](references/b.md)."))),
];

const LISTINGS: &[Case] = &[
    ("note no-skills-section", || file("llms.txt", "# Site\n")),
    ("error no-skills", || section("")),
    ("error heading-variant", || file("llms.txt", "## Agent Skills\n- [a](/a/SKILL.md): A.\n")),
    ("error outside-section", || file("llms.txt", "## Docs\n- [a](/a/SKILL.md): A.\n")),
    ("error entry-syntax", || section("- [a](/a/SKILL.md)")),
    ("error entry-without-link", || section("- Knitting")),
    ("error unclear-link", || section("- [a](/about.html): A.")),
    ("error invalid-url", || section("- [a](ftp://files.example/a/SKILL.md): A.")),
    ("error rewritten-url", || section("- [a](https://github.com/o/r/blob/main/a/SKILL.md): A.")),
    ("error duplicate-entry", || section("- [a](/a/SKILL.md): A.\n- [a](/b/SKILL.md): B.")),
    ("error invalid-comment", || section("- [a](/a/SKILL.md): A. <!-- skill: {oops} -->")),
    ("error invalid-digest", || {
        section(r#"- [a](/a/SKILL.md): A. <!-- skill: {"sha256":"12"} -->"#)
    }),
    ("warning missing-digest", || section("- [a](/a/SKILL.md): A.")),
    ("error missing-digest", || entry(&json!({"digest": null}))),
    ("error invalid-signature", || entry(&json!({"signature": "abc"}))),
    ("error invalid-index", || file("index.json", "{\"skills\": [")),
    ("error index-entry", || entry(&json!({"type": null}))),
    ("error unknown-schema", || file("index.json", r#"{"$schema": "mine", "skills": []}"#)),
    ("error unknown-type", || entry(&json!({"type": "plugin"}))),
];

const ARCHIVES: &[Case] = &[
    ("error archive-layout", || {
        file("a.tar.gz", tar_gz(&[Member::File("a/SKILL.md", orders().as_bytes())]))
    }),
    ("error invalid-archive", || file("a.tar.gz", tar_gz(&[Member::File("README.md", b"Hi")]))),
    ("error unsafe-archive", || file("a.tar.gz", tar_gz(&[Member::File("../SKILL.md", b"Hi")]))),
    ("warning dropped-file", || {
        file(
            "a.tar.gz",
            tar_gz(&[
                Member::File("SKILL.md", orders().as_bytes()),
                Member::File(".git/config", b""),
            ]),
        )
    }),
];

const FOLDERS: &[Case] = &[
    ("error dead-link", || folder(|home| home.delete(ORDERS))),
    ("error digest-mismatch", || folder(|home| edit(home, ORDERS, "Secret", "News"))),
    ("warning line-endings", || folder(|home| edit(home, ORDERS, "\n", "\r\n"))),
    ("error type-mismatch", || folder(|home| edit(home, INDEX, "\"archive\"", "\"skill-md\""))),
    ("warning description-mismatch", || {
        folder(|home| edit(home, LLMS_TXT, "Use for orders", "Buy"))
    }),
    ("error listings-disagree", || {
        folder(|home| edit(home, LLMS_TXT, &sha256(orders()), &sha256("")))
    }),
    ("warning listings-disagree", || {
        folder(|home| edit(home, LLMS_TXT, "- [reports]", "## Docs\n- [reports]"))
    }),
    ("note no-index", || folder(|home| home.delete("site/.well-known"))),
    ("warning other-origin", || {
        folder(|home| edit(home, LLMS_TXT, "(skills/o", "(https://cdn.invalid/skills/o"))
    }),
    ("warning unlisted-skill", || {
        folder(|home| home.write("site/skills/a/SKILL.md", skill_md("a", "Body.")))
    }),
    ("warning stale-output", || folder(|home| home.write("site/skills/reports/new.txt", "New."))),
    ("error related-skill", || {
        folder(|home| edit(home, ORDERS, "\n---", "\nmetadata:\n  includes: gone\n---"))
    }),
    ("warning version-mismatch", || {
        let home = one_skill();
        edit(&home, ORDERS, "\n---", "\nmetadata:\n  version: '1.10'\n---");
        spoiled(&home, "", |home| edit(home, LLMS_TXT, "1.10", "1.9"))
    }),
    ("error local-files", || {
        let home = two_skills();
        home.write(super::ARCHIVE, "mine");
        home.run("publish site --json")
    }),
];

const SIGNATURES: &[Case] = &[
    ("error bad-signature", || signed(|home| edit(home, ORDERS, "Secret", "News"))),
    ("warning missing-signature", || signed(|home| edit(home, INDEX, "\"signature\"", "\"note\""))),
    ("error key-file", || {
        signed(|home| {
            home.write("site/.well-known/agent-skills/signing-key.pub", Signer::new(1).key());
        })
    }),
    ("warning key-file", || {
        signed(|home| home.delete("site/.well-known/agent-skills/signing-key.pub"))
    }),
    ("error private-key", || signed(|home| home.write("site/.secrets/key", home.read("key.pem")))),
    ("warning partial-signature", || partly_signed().run("check site --json")),
    ("warning partial-signature", || whole(&Root::new("R").signer("S"), "b", "")),
    ("warning partial-signature", || whole(&Root::new("R").signer("S"), "a", "more.txt")),
    ("error bad-signature", || whole(&Root::new("R").signer("S"), "a", "notes.txt")),
    ("warning unchecked-signature", || whole(&ec_key(), "a", "")),
    ("warning certificate-date", || whole(&expired(&Root::new("R")), "a", "")),
    ("warning missing-signature", || {
        let key = ec_key().public_pem();
        let key: String = key.lines().filter(|line| !line.starts_with('-')).collect();
        let fields = format!(r#""signing_alg": "ecdsa", "signing_key": "{key}", "$schema""#);
        folder(|home| edit(home, INDEX, "\"$schema\"", &fields))
    }),
];

const SERVERS: &[Case] = &[
    ("error dead-link", || live("/skills/orders/SKILL.md", Reply::status(410))),
    ("error soft-404", || live("/skills/orders/SKILL.md", served("a.md", "<html><p>Not found"))),
    ("warning soft-404", || live("*", Reply::ok("<html><p>Welcome"))),
    ("warning soft-404", || live("*", Reply::ok(r#"{"error": "no such page"}"#))),
    ("warning content-type", || live("/skills/orders/SKILL.md", served("a.txt", orders()))),
    ("error content-type", || {
        live("/skills/orders/SKILL.md", Reply::ok(orders()).header("content-type", "text/html"))
    }),
    ("warning cache-headers", || live("/skills/orders/SKILL.md", Reply::ok(orders()))),
    ("warning cache-headers", || {
        live("/skills/orders/SKILL.md", Reply::ok(orders()).cached("no-store"))
    }),
    ("warning cache-headers", || {
        live("/skills/orders/SKILL.md", Reply::ok(orders()).cached("max-age=31536000"))
    }),
    ("error unreadable-listing", || live(Site::INDEX, Reply::status(501))),
    ("warning unreadable-listing", || live("*", Reply::status(403))),
    ("note redirected", redirected),
];

fn trigger(cases: &[Case]) {
    for (expected, run) in cases {
        let output = run();
        let found = problems(&output);
        assert!(found.iter().any(|problem| problem == expected), "no `{expected}` in {output}");
        let has_error = found.iter().any(|problem| problem.starts_with("error"));
        assert!(
            output
                .column("diagnostics", "fix")
                .iter()
                .all(|fix| fix.as_str().is_some_and(|fix| !fix.is_empty()))
        );
        output.exits(has_error.into());
    }
}

#[test]
fn faults_of_a_skill_md() {
    trigger(SKILL_MD);
}

#[test]
fn faults_of_a_listing() {
    assert_eq!(problems(&entry(&json!({})).exits(0)), [""; 0]);
    trigger(LISTINGS);
}

#[test]
fn faults_of_an_archive() {
    trigger(ARCHIVES);
}

#[test]
fn faults_of_a_folder() {
    assert_eq!(problems(&folder(|_| {}).exits(0)), [""; 0]);
    trigger(FOLDERS);
}

#[test]
fn faults_of_a_signed_site() {
    assert_eq!(problems(&signed(|_| {}).exits(0)), [""; 0]);
    trigger(SIGNATURES);
}

#[test]
fn faults_of_a_server() {
    assert_eq!(problems(&live("*", Reply::status(404)).exits(0)), [""; 0]);
    trigger(SERVERS);
}

#[test]
fn the_manual_has_a_row_for_each_code_and_no_other() {
    let cases = [SKILL_MD, LISTINGS, ARCHIVES, FOLDERS, SIGNATURES, SERVERS].concat();
    let triggered: BTreeSet<&str> =
        cases.iter().filter_map(|(name, _)| name.split(' ').nth(1)).collect();
    let (_, table) = include_str!("../../../docs/publishing.md").split_once("\n## Codes").unwrap();
    let documented: BTreeSet<&str> =
        table.lines().filter_map(|row| row.strip_prefix("| `")?.split('`').next()).collect();
    assert_eq!(triggered, documented);

    // The usage error lists every code there is. Some only an install reports.
    let of_installs = [
        "cache",
        "source-layout",
        "moved-tag",
        "ambiguous-ref",
        "new-skill",
        "agent-compatibility",
        "accepted-finding",
    ];
    let error =
        home().run("check . --allow '?' --json").exits(2).json()["error"]["message"].clone();
    let all = error.as_str().unwrap().rsplit(": ").next().unwrap().split(", ");
    assert_eq!(all.filter(|code| !of_installs.contains(code)).collect::<BTreeSet<_>>(), documented);
}
