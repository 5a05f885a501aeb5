//! `list`, `export`, the filters and bad input.

use serde_json::{Value, json};

use super::{cases, checkout, ids};
use crate::home;

#[test]
fn filters_narrow_the_list() {
    let home = home();
    let listed = |filters: &str| home.run(&format!("conformance list --json {filters}")).exits(0);
    assert_eq!(
        listed("hash-llms/m origin/ --skip granted").column("cases", "id"),
        ["hash-llms/match", "hash-llms/mismatch", "origin/same"]
    );
    let narrow = cases(&listed("--level should --kind parser"));
    assert!(narrow.iter().all(|case| case["level"] == "should" && case["kind"] == "parser"));
    home.run("conformance list consent/no-answer").exits(0).says("must Silence is not consent.");

    let output = home.run("conformance run consent/ consnet --json").exits(2).says("`consnet`");
    assert_eq!(output.json()["cases"], json!([]));
    home.run("conformance run consent/ --level should").exits(2).says("leave no case");
}

#[test]
fn the_table_of_rules_is_fresh() {
    let home = home();
    home.run("conformance export out").exits(0);
    assert!(
        home.read("out/rules.md")
            == fs_err::read_to_string(checkout("docs/conformance-rules.md")).unwrap(),
        "run `skillfetch conformance export DIR`, and copy DIR/rules.md to docs/conformance-rules.md"
    );
}

#[test]
fn an_export_is_a_suite_that_can_be_changed_and_run() {
    let home = home();
    home.run("conformance export out").exits(0);
    let list = |flags: &str| cases(&home.run(&format!("conformance list --json {flags}")).exits(0));
    assert_eq!(list("--suite out"), list(""));

    let folder = "out/parser/skill-name/other-folder";
    let case: Value = serde_json::from_str(&home.read(&format!("{folder}/case.json"))).unwrap();
    assert_eq!((&case["file"], &case["rejected"]), (&json!("refunds/SKILL.md"), &json!(true)));
    assert!(home.read(&format!("{folder}/refunds/SKILL.md")).starts_with("---\nname: orders\n"));

    let changed =
        home.read("out/llms-txt.toml").replace(r#""version": "1.2.0""#, r#""version": "9""#);
    home.write("out/llms-txt.toml", &changed);
    home.run("conformance run --suite out hash-and-version")
        .exits(1)
        .says(r#".skills[0].version is "1.2.0", not "9""#);

    home.run("conformance export out").exits(1).says("out is not empty");
    assert_eq!(home.read("out/llms-txt.toml"), changed);
    home.write("out/mine.toml", "\n[[rule]]\nlevel = 'may'");
    home.run("conformance list --suite out").exits(1).says("mine.toml:3");
}

/// Each expectation is put to skillfetch where it is false, so that none can be a check that
/// never fails.
#[test]
fn every_kind_of_expectation_can_fail() {
    let wrong_steps = [
        ("ok = false, disk = 'skill'", "it reported success"),
        ("pick = ['none'], ok = true, disk = 'empty'", "it reported a failure"),
        ("disk = 'skill', warns = true", "it gave no warning"),
        ("action = 'list', offers = []", r#"it offered [\"orders\"]"#),
        ("disk = 'empty'", "it installed orders/SKILL.md"),
        ("disk = 'bundle'", "orders/references/notes.md is missing"),
        ("disk = { 'orders/SKILL.md' = '{{tampered}}' }", "has other bytes"),
        ("disk = 'skill', absent = ['SKILL.md']", "SKILL.md exists"),
        ("disk = 'skill', nowhere = ['Confirm']", "bytes are in home/"),
        ("disk = 'skill', requested = ['other:*']", "it never requested other:*"),
        ("disk = 'skill', not-requested = ['*']", "it requested /llms.txt"),
        ("disk = 'skill', revalidated = ['/orders/SKILL.md']", "stored validator"),
        ("action = 'mcp', method = 'skills/list', json = '{}'", "it listed no URI"),
        (
            "action = 'mcp', place.'orders/SKILL.md' = '{{orders}}', method = 'skills/list', \
             json = '{}', present = ['colour']",
            "the result has no `colour`",
        ),
        #[cfg(unix)]
        ("disk = 'skill', executable = ['orders/SKILL.md']", "is not executable"),
    ];
    let mut rule = vec![
        "[[rule]]\nid = 'mine'\nlevel = 'lenient'\nsource = 'practice'\ntext = 'Mine.'".to_owned(),
        "positive = [{ id = 'mine/true', point = 'P.', skill-md = '', rejected = true }]"
            .to_owned(),
    ];
    rule.extend(wrong_steps.iter().enumerate().map(|(index, (step, _))| {
        format!(
            "[[rule.negative]]\nid = 'mine/{index}'\npoint = 'P.'\n\
             sites = ['skill', 'llms']\nsteps = [{{ {step} }}]"
        )
    }));
    let home = home();
    home.write(
        "suite/suite.toml",
        fs_err::read(checkout("fixtures/conformance/suite.toml")).unwrap(),
    );
    home.write("suite/mine.toml", rule.join("\n"));
    // No `must` fails, so the exit is 0.
    let output = home.run("conformance run --suite suite --json").exits(0);
    assert_eq!(ids(&output, "passed"), ["mine/true"]);
    for (case, (_, reason)) in cases(&output)[1..].iter().zip(wrong_steps) {
        assert!(case["reasons"].to_string().contains(reason), "{reason}: {case}");
    }
    home.run("conformance run --suite suite mine/0 --fail-on should").exits(0);
    home.run("conformance run --suite suite mine/0 --fail-on lenient").exits(1);
}

#[test]
fn the_built_in_adapter_refuses_what_it_does_not_understand() {
    let home = home();
    for (request, complaint) in [
        ("", "is not JSON"),
        ("[]", "is not of protocol 1"),
        (r#"{"protocol": 2, "action": "describe"}"#, "is not of protocol 1"),
        (r#"{"protocol": 1, "action": "list"}"#, "has no `url`"),
        (r#"{"protocol": 1, "action": "mcp"}"#, "has no `skills_dir`"),
        (r#"{"protocol": 1, "action": "mcp", "skills_dir": "a/.agents/skills"}"#, "no `request`"),
        (r#"{"protocol": 1, "action": "dance"}"#, "unknown action"),
    ] {
        home.run_with_input("conformance adapter", request).exits(2).says(complaint);
    }
}
