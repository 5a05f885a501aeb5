//! The conformance suite: that skillfetch passes it, and that wrong clients do not.

mod commands;
#[cfg(unix)]
mod peer;
// It reads /proc to see that a process has ended.
#[cfg(target_os = "linux")]
mod runner;
#[cfg(unix)]
mod wrong_clients;

use std::path::{Path, PathBuf};

use serde_json::Value;
use skillfetch_testkit::Output;

use crate::home;

fn checkout(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn cases(output: &Output) -> Vec<Value> {
    output.json()["cases"].as_array().unwrap().clone()
}

/// The ids of the cases that had `verdict`.
fn ids(output: &Output, verdict: &str) -> Vec<String> {
    let cases = cases(output).into_iter().filter(|case| case["verdict"] == verdict);
    cases.map(|case| case["id"].as_str().unwrap().to_owned()).collect()
}

/// `--adapter`, with `words` quoted for it and then for the test's own command line.
#[cfg(unix)]
fn adapter(words: &[&str]) -> String {
    let command = shlex::try_join(words.iter().copied()).unwrap();
    format!("--adapter {}", shlex::try_quote(&command).unwrap())
}

/// `--adapter` for a shell script that has `capabilities`, and runs `script` for each `$request`.
#[cfg(unix)]
fn shell_adapter(capabilities: &[&str], script: &str) -> String {
    let description =
        serde_json::json!({"protocol": 1, "name": "sh", "capabilities": capabilities});
    let script = format!(
        "PATH=/usr/bin:/bin; request=$(cat)\n\
         case $request in *'\"action\":\"describe\"'*) echo '{description}'; exit;; esac\n{script}"
    );
    adapter(&["/bin/sh", "-c", &script])
}

#[test]
fn skillfetch_passes_every_case() {
    let home = home();
    let output = home.run("conformance run --json --fail-on lenient");
    let mut others = cases(&output);
    others.retain(|case| case["verdict"] != "passed");
    assert!(others.is_empty(), "{:#}", Value::from(others));
    let output = output.exits(0);
    let listed = home.run("conformance list --json").exits(0).column("cases", "id");
    assert_eq!(ids(&output, "passed"), listed);
    assert!(listed.len() >= 200);
    assert_eq!(home.files("/"), ["home/", "tmp/"], "the run leaves nothing behind");
}
