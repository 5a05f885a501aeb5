//! How the runner treats an adapter that misbehaves.

use std::process::Command;
use std::time::{Duration, Instant};

use serde_json::json;
use skillfetch_testkit::Home;

use super::{adapter, ids, shell_adapter};
use crate::home;

const PARSER: &[&str] = &["parse-llms-txt"];
const CASE: &str = "llms-optional/empty-section";
const PASS: &str = r#"echo '{"ok": true, "skills": []}'"#;

fn wait_for(what: &str, condition: impl Fn() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < Duration::from_mins(1), "waited in vain for {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// An adapter that hangs, waiting for a child whose process id it has written to `pid`.
fn hanging_adapter(home: &Home) -> String {
    let file = home.path("pid").display().to_string();
    shell_adapter(
        PARSER,
        &format!("sleep 300 & echo $! >'{file}.new'; mv '{file}.new' '{file}'; wait"),
    )
}

fn wait_for_the_childs_end(home: &Home) {
    let stat = format!("/proc/{}/stat", home.read("pid").trim());
    wait_for("the child's end", || {
        fs_err::read_to_string(&stat).map_or(true, |it| it.contains(") Z"))
    });
}

#[test]
fn a_missing_capability_is_unsupported_and_never_passed() {
    let home = home();
    let adapter = shell_adapter(PARSER, PASS);
    let output = home.run(&format!("conformance run {CASE} consent/yes {adapter} --json")).exits(0);
    assert_eq!(ids(&output, "unsupported"), ["consent/yes"]);
    assert_eq!(
        output.json()["summary"]["must"],
        json!({"passed": 1, "failed": 0, "unsupported": 1})
    );
    home.run(&format!("conformance run consent/yes -v {adapter}"))
        .exits(1)
        .says("lacks install, llms-txt")
        .says("supports none of these cases");
}

#[test]
fn anything_but_a_reply_is_a_failure() {
    for (script, reason) in [
        (&*format!("{PASS}; echo out of luck >&2; exit 3"), "its last words: out of luck"),
        ("kill -9 $$", "crashed (signal: 9"),
        ("echo done", "printed no valid reply"),
        ("echo {}", "missing field `ok`"),
        ("exec yes", "printed over 16 MiB"),
    ] {
        home()
            .run(&format!("conformance run {CASE} {}", shell_adapter(PARSER, script)))
            .exits(1)
            .says(reason);
    }
}

#[test]
fn a_timeout_is_a_failure_and_ends_the_client_too() {
    let home = home();
    let run = format!("conformance run {CASE} --timeout 5 {}", hanging_adapter(&home));
    home.run(&run).exits(1).says("found the adapter timed out after 5s");
    wait_for_the_childs_end(&home);
}

#[test]
fn an_interrupt_leaves_no_process_and_no_file() {
    let home = home();
    let run = home
        .command(&format!("conformance run {CASE} {}", hanging_adapter(&home)))
        .spawn()
        .unwrap();
    wait_for("the adapter", || home.exists("pid"));
    Command::new("/bin/sh").args(["-c", &format!("kill -INT {}", run.id())]).status().unwrap();
    assert_eq!(run.wait_with_output().unwrap().status.code(), Some(1));
    wait_for_the_childs_end(&home);
    assert_eq!(home.files("/tmp"), [""; 0]);
}

#[test]
fn an_adapter_that_cannot_describe_itself_is_one_error() {
    let later = r#"echo '{"protocol": 2, "name": "x", "capabilities": ["new"]}'"#;
    for (flag, code, complaint) in [
        (adapter(&["/no/such/program"]), 1, "cannot start `/no/such/program`"),
        (adapter(&["/bin/sh", "-c", "exit 1"]), 1, "asked to describe itself, the adapter crashed"),
        (adapter(&["/bin/sh", "-c", ":"]), 1, "printed no reply"),
        (adapter(&["/bin/sh", "-c", later]), 1, "speaks protocol 2"),
        (shell_adapter(&["llmstxt"], ":"), 1, "`llmstxt`, which is no capability"),
        ("--adapter ''".to_owned(), 2, "--adapter is empty"),
    ] {
        let output =
            home().run(&format!("conformance run --json {flag}")).exits(code).says(complaint);
        assert_eq!(output.json()["cases"], json!([]));
    }
}

#[test]
fn an_adapters_text_stays_text() {
    let home = home();
    let adapter = shell_adapter(PARSER, r"printf '\033[2J\377\000]]><b>&' >&2; exit 1");
    let run = format!("conformance run {CASE} --color always --junit out.xml {adapter}");
    home.run(&run).exits(1).says("<b>").never_says("\x1b[2J");
    let xml = home.read("out.xml");
    assert!(xml.contains("]]&gt;&lt;b&gt;&amp;</failure>"), "{xml}");
    assert!(!xml.contains(['\0', '\x1b']));
}

#[test]
fn the_adapter_gets_a_throwaway_home_and_no_proxy() {
    let mut home = home();
    home.set("https_proxy", "http://127.0.0.1:9").set("CLAUDE_CONFIG_DIR", "elsewhere");
    let script = format!("/usr/bin/env >'{}'; {PASS}", home.path("env").display());
    // The script is named by a relative path, though it runs in another folder.
    let words = shlex::split(&shell_adapter(PARSER, &script)).unwrap();
    home.write("adapter.sh", &shlex::split(&words[1]).unwrap()[2]);
    home.run(&format!("conformance run {CASE} --adapter '/bin/sh adapter.sh'")).exits(0);

    let variables = home.read("env");
    assert!(!variables.contains("proxy=") && !variables.contains("CLAUDE"), "{variables}");
    let temporary = dunce::canonicalize(home.path("/tmp")).unwrap();
    for name in ["HOME", "XDG_CACHE_HOME", "TMPDIR", "PWD"] {
        let start = format!("{name}={}/skills-conformance-", temporary.display());
        assert!(variables.lines().any(|line| line.starts_with(&start)), "{name} in {variables}");
    }
}
