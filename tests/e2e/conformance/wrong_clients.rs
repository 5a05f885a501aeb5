//! Deliberately wrong clients, each of which must fail the cases about its flaw.

use std::process::Command;

use skillfetch_testkit::Output;

use super::{adapter, cases, checkout, ids, shell_adapter};
use crate::home;

/// Runs `script` on all cases, as a client that claims every capability.
fn run_shell_client(script: &str) -> Output {
    let home = home();
    let request = r#"{"protocol": 1, "action": "describe"}"#;
    let ours = home.run_with_input("conformance adapter", request).exits(0).json();
    let all: Vec<_> =
        ours["capabilities"].as_array().unwrap().iter().filter_map(|it| it.as_str()).collect();
    // That one archive takes longer to build than all other cases take to fail.
    let run = format!("conformance run --json --skip bomb {}", shell_adapter(&all, script));
    let output = home.run(&run).exits(1);
    assert_eq!(ids(&output, "unsupported"), [""; 0]);
    output
}

#[test]
fn a_client_that_always_exits_1_fails_every_case() {
    assert_eq!(ids(&run_shell_client("exit 1"), "passed"), [""; 0]);
}

#[test]
fn a_client_that_does_nothing_and_claims_success_fails_every_case() {
    assert_eq!(ids(&run_shell_client(r#"echo '{"ok": true}'"#), "passed"), [""; 0]);
}

#[test]
fn a_client_that_refuses_everything_passes_only_where_a_file_is_invalid() {
    for case in cases(&run_shell_client(r#"echo '{"ok": false}'"#)) {
        let may_pass = case["kind"] == "parser" && case["side"] == "negative";
        assert!(may_pass || case["verdict"] == "failed", "{case}");
    }
}

#[test]
fn a_client_that_asks_for_any_page_and_gives_up_passes_no_case_of_consent() {
    let program = shlex::try_quote(env!("CARGO_BIN_EXE_skillfetch")).unwrap();
    let script = format!(
        "origin=$(printf %s \"$request\" | grep -o 'http://127[0-9.:]*' | head -1)
         {program} add \"$origin/icon.json\" --list >&2; echo '{{\"ok\": false}}'"
    );
    let adapter = shell_adapter(&["install", "decline", "llms-txt", "index"], &script);
    let output = home().run(&format!("conformance run consent/ --json {adapter}")).exits(1);
    assert_eq!(ids(&output, "passed"), [""; 0]);
}

/// Runs the cases of `filter` on our own adapter, between `sed` scripts for its input and output.
fn run_edited(filter: &str, request_edit: &str, reply_edit: &str) -> Output {
    let program = shlex::try_quote(env!("CARGO_BIN_EXE_skillfetch")).unwrap();
    let script = format!(
        "printf %s \"$request\" | sed '{request_edit}' | {program} conformance adapter \
         | sed '{reply_edit}'"
    );
    let adapter = shell_adapter(&["mcp", "parse-skill-md", "profiles"], &script);
    home().run(&format!("conformance run {filter} --json {adapter}")).never_says("the adapter")
}

#[test]
fn a_server_with_one_flaw_fails_the_cases_about_it() {
    let manifests =
        ["mcp-manifest/every-file", "mcp-manifest/raw-bytes", "mcp-manifest/no-neighbour"];
    for (edit, expected) in [
        ("s/sha256://g", &manifests[..]),
        (r#"s/"size": */&1/g"#, &manifests),
        ("s,modelcontextprotocol/skills,example/skills,", &["mcp-declare/capabilities"]),
        ("s/-32602/-32603/", &["mcp-get/unknown", "mcp-get/other-file", "mcp-read/unknown"]),
    ] {
        assert_eq!(ids(&run_edited("mcp-", "", edit).exits(1), "failed"), expected, "{edit}");
    }
}

#[test]
fn a_server_with_another_scheme_breaks_no_must() {
    let output = run_edited("mcp-", "s,shop://,skill://,g", "s,skill://,shop://,g").exits(0);
    assert_eq!(ids(&output, "failed"), ["mcp-scheme/skill", "mcp-scheme/nested-file"]);
}

#[test]
fn a_validator_that_ignores_the_profile_fails_what_the_dialect_forbids() {
    let output = run_edited("ai-skills-", r#"s/"a-i--skills"/null/"#, "").exits(0);
    for case in cases(&output) {
        assert_eq!(case["verdict"] == "failed", case["side"] == "negative", "{case}");
    }
}

/// Checks that the client in flawed.py fails exactly `expected` of the rules that it knows.
#[track_caller]
fn fails(flaw: &[&str], exit_code: i32, expected: &[&str]) {
    // `python3` may be a shim that needs the real home.
    let python = Command::new("python3").args(["-c", "import sys; print(sys.executable)"]).output();
    let python = String::from_utf8(python.unwrap().stdout).unwrap();
    let script = checkout("tests/adapters/flawed.py");
    let adapter = adapter(&[&[python.trim(), script.to_str().unwrap()], flaw].concat());
    let run = format!("conformance run consent/ hash-llms/ origin/ cache-reuse/ --json {adapter}");
    let output = home().run(&run).exits(exit_code).never_says("the adapter");
    assert_eq!(ids(&output, "failed"), expected);
    assert_eq!(ids(&output, "unsupported"), [""; 0]);
}

#[test]
#[ignore = "needs Python 3.11"]
fn without_a_flaw_the_small_client_passes() {
    fails(&[], 0, &[]);
}

#[test]
#[ignore = "needs Python 3.11"]
fn a_client_that_skips_the_hash() {
    let cases = [
        "hash-llms/mismatch",
        "hash-llms/one-byte",
        "hash-llms/archive",
        "hash-llms/granted-origin",
    ];
    fails(&["skips-the-hash"], 1, &cases);
}

#[test]
#[ignore = "needs Python 3.11"]
fn a_client_that_installs_unasked() {
    fails(&["installs-unasked"], 1, &["consent/no", "consent/no-answer", "consent/changed-skill"]);
}

#[test]
#[ignore = "needs Python 3.11"]
fn a_client_that_ignores_the_origin() {
    fails(&["ignores-the-origin"], 0, &["origin/not-granted", "origin/not-granted-archive"]);
}

#[test]
#[ignore = "needs Python 3.11"]
fn a_client_that_never_caches() {
    let cases = [
        "cache-reuse/fresh",
        "cache-reuse/expires",
        "cache-reuse/etag",
        "cache-reuse/last-modified",
    ];
    fails(&["never-caches"], 0, &cases);
}

#[test]
#[ignore = "needs Python 3.11"]
fn a_client_that_caches_forever() {
    let cases = [
        "cache-reuse/etag",
        "cache-reuse/last-modified",
        "cache-reuse/changed",
        "cache-reuse/withdrawn",
    ];
    fails(&["caches-forever"], 0, &cases);
}
