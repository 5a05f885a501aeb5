//! The formats, on one project that has every kind of alert.

use serde_json::{Value, json};
use skillfetch_testkit::sha256;

use super::{PIPED, put, troubled};
use crate::home;

#[test]
fn annotations_point_at_files_and_the_failing_ones_lead() {
    let (home, _site) = troubled();
    let output = home.run("audit --format github").exits(1).never_says("\x1b");
    let heads: Vec<_> =
        output.stdout.lines().map(|line| line.split("::").nth(1).unwrap()).collect();
    assert_eq!(
        heads,
        [
            "error file=.agents/skills/edited/added {1}.md,title=drift",
            "error file=skillfetch.lock,title=drift",
            "error file=.claude/skills/a%2C b#%25/SKILL.md,line=6,title=inline-command",
            "error file=broken/skillfetch.lock,title=unreadable",
            "warning file=.claude/skills/a%2C b#%25/SKILL.md,title=unmanaged",
            "warning file=.claude/skills/a%2C b#%25/SKILL.md,line=6,title=terminal-escapes",
            "notice file=.agents/skills/orders/SKILL.md,line=7,title=download-and-run",
            "notice file=examples/stray,title=not-audited",
        ]
    );
    output.says("%250A").says("%0A[[accept]]%0A").says("%0Aaccepted: It is our own installer.");
}

#[test]
fn sarif_has_a_rule_for_each_result_and_suppresses_what_is_accepted() {
    let (home, _site) = troubled();
    let run = home.run("audit --format sarif").exits(1).json()["runs"][0].take();
    let results = run["results"].as_array().unwrap();
    for result in results {
        let index = usize::try_from(result["ruleIndex"].as_u64().unwrap()).unwrap();
        assert_eq!(run["tool"]["driver"]["rules"][index]["id"], result["ruleId"]);
    }
    let of = |rule: &str| results.iter().find(|result| result["ruleId"] == rule).unwrap();
    assert_eq!(
        of("download-and-run")["suppressions"][0]["justification"],
        "It is our own installer."
    );
    let denied = of("inline-command");
    assert_eq!(json!([denied["level"], denied["suppressions"]]), json!(["error", []]));
    assert_eq!(
        denied["locations"][0]["physicalLocation"],
        json!({
            "artifactLocation":
                {"uri": ".claude/skills/a%2C%20b%23%25/SKILL.md", "uriBaseId": "%SRCROOT%"},
            "region": {"startLine": 6},
        })
    );
    let message = denied["message"]["text"].as_str().unwrap();
    assert!(message.contains("{{0}}") && !message.contains("]("), "{message}");
}

#[test]
fn a_sarif_result_keeps_its_fingerprint_when_it_moves() {
    let home = home();
    let fingerprint = |body: &str| {
        put(&home, ".claude/skills/a", body);
        let log = home.run("audit --format sarif --deny download-and-run").exits(1).json();
        log["runs"][0]["results"][1]["partialFingerprints"].clone()
    };
    assert_eq!(fingerprint(PIPED), fingerprint(&format!("First.\n\n{PIPED}")));
    assert_ne!(fingerprint(PIPED), fingerprint(&PIPED.replace("tools", "other")));
}

#[test]
fn the_bill_has_sources_hashes_and_licences() {
    let (home, site) = troubled();
    let output = home.run("audit --format cyclonedx").exits(1);
    assert_eq!(output.stdout, home.run("audit --format cyclonedx").stdout);
    assert_eq!(output.column("components", "name"), ["edited", "gone", "orders", "a, b#%"]);
    assert_eq!(
        output.column("components", "licenses"),
        [
            json!([{"expression": "MIT OR Apache-2.0"}]),
            Value::Null,
            json!([{"license": {"id": "Apache-2.0"}}]),
            json!([{"license": {"name": "See LICENSE.txt"}}]),
        ]
    );
    let hashes = |path: &str| json!([{"alg": "SHA-256", "content": sha256(home.read(path))}]);
    let (components, main) =
        (&output.json()["components"], hashes(".agents/skills/orders/SKILL.md"));
    assert_eq!(components[2]["hashes"], main);
    assert_eq!(
        components[2]["externalReferences"][0],
        json!({"type": "distribution", "url": site.url("/skills/orders/SKILL.md"), "hashes": main})
    );
    assert_eq!(
        components[0]["components"][1]["hashes"],
        hashes(".agents/skills/edited/added {1}.md")
    );
    assert_eq!(output.json()["compositions"][0]["aggregate"], "incomplete");
}

#[test]
fn the_bill_is_the_same_in_a_clone_of_another_name() {
    let mut home = home();
    let bills = ["one", "two"].map(|clone| {
        home.enter("").write(&format!("{clone}/.git/HEAD"), "");
        put(&home, &format!("{clone}/.claude/skills/a"), "Body.");
        home.enter(clone).run("audit --format cyclonedx").exits(0).says("SKILL.md").stdout
    });
    assert_eq!(bills[0], bills[1]);
}

#[cfg(unix)]
#[test]
fn an_edit_in_the_lock_is_marked_and_has_not_the_hash_of_the_download() {
    let (mut home, _site) = super::managed("Body.");
    home.write("/editor.sh", "echo More. >> \"$1\"");
    let editor = format!("/bin/sh '{}'", home.path("/editor.sh").display());
    home.set("EDITOR", editor).run("edit orders").exits(0);
    home.delete("~/");
    home.write("~/.profile", "");
    (home.run("audit --format github").exits(0))
        .says("::warning file=.agents/skills/orders/SKILL.md,title=edited");
    for format in ["text", "markdown", "sarif"] {
        home.run(&format!("audit --format {format}")).exits(0).says("the lock holds an edit");
    }
    let skill = home.run("audit --format cyclonedx").exits(0).json()["components"][0].take();
    assert_eq!(
        skill["hashes"][0]["content"],
        json!(sha256(home.read(".agents/skills/orders/SKILL.md")))
    );
    let mark = json!({"name": "skillfetch:edited", "value": "true"});
    assert!(skill["properties"].as_array().unwrap().contains(&mark));
    home.write("skillfetch.toml", "require = 'digest'");
    home.run("audit").exits(1).says("in breach of policy");
}

#[test]
fn markdown_keeps_outside_text_in_code() {
    let (home, _site) = troubled();
    let output = (home.run("audit --format markdown").exits(1))
        .says("**Failed: 1 denied finding, 2 skills with drift from the lock, 1 unreadable path.**")
        .says("Reason: `It is our own installer.`")
        .says("`examples/stray` is a skill, but in no agent's folder")
        .says("<img src=x>");
    for event in pulldown_cmark::Parser::new(&output.stdout) {
        use pulldown_cmark::{Event, Tag};
        let is_markup = match &event {
            Event::Html(_) | Event::InlineHtml(_) | Event::Start(Tag::Link { .. }) => true,
            Event::Text(text) => text.contains("@team") || text.contains("b.example"),
            _ => false,
        };
        assert!(!is_markup, "{event:?}");
    }
}

#[test]
fn markdown_fits_a_comment_and_starts_with_what_fails() {
    let home = home();
    for number in 0..120 {
        put(&home, &format!(".claude/skills/a{number}"), &format!("!`echo {}`", "a".repeat(600)));
    }
    put(&home, ".claude/skills/z", PIPED);
    let output = home.run("audit --format markdown --deny download-and-run").exits(1);
    assert!(output.stdout.len() < 65_536);
    output.says("`--deny` denies download-and-run ### `z`").says("There is no room for");
}
