//! Microsoft's SARIF Multitool and the CycloneDX project's Python library judge our documents. Both
//! run in a namespace that has no network.

use std::process::Command;

use serde_json::Value;
use skillfetch_testkit::{Home, Output};

use super::{PIPED, put, troubled};
use crate::home;

const VALIDATORS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/target/validators");
const CYCLONEDX: &str = "
import sys
from cyclonedx.schema import SchemaVersion
from cyclonedx.validation.json import JsonStrictValidator
sys.exit(JsonStrictValidator(SchemaVersion.V1_6).validate_str(open('../bill.json').read()) and 'invalid')
";

fn offline(home: &Home, program: &str, arguments: &[&str]) -> Output {
    let mut unshare = Command::new("unshare");
    unshare.args(["--user", "--map-root-user", "--net", &format!("{VALIDATORS}/{program}")]);
    unshare.args(arguments);
    let mut command = home.command_of(unshare, "");
    command.env("DOTNET_SYSTEM_GLOBALIZATION_INVARIANT", "1");
    Output::new(program, &command.output().unwrap())
}

/// The rules that `log` breaks. The Multitool exits with 0 whatever it finds.
fn sarif_errors(home: &Home, log: &Value) -> Vec<Value> {
    home.write("/log.sarif", format!("{log:#}"));
    let program = "sarif/node_modules/@microsoft/sarif-multitool-linux/Sarif.Multitool";
    let arguments = "validate ../log.sarif --level Error --log ForceOverwrite -o ../verdict.sarif";
    offline(home, program, &arguments.split(' ').collect::<Vec<_>>()).exits(0);
    let verdict: Value = serde_json::from_str(&home.read("/verdict.sarif")).unwrap();
    let results = verdict["runs"][0]["results"].as_array().unwrap();
    results.iter().map(|result| result["ruleId"].clone()).collect()
}

fn check_bill(home: &Home, bill: &Value) -> Output {
    home.write("/bill.json", bill.to_string());
    offline(home, "cyclonedx/bin/python", &["-c", CYCLONEDX])
}

/// The troubled project in `format`, with a skill from a folder and one outside the repository.
fn troubled_as(format: &str) -> (Home, Value) {
    let (home, _site) = troubled();
    put(&home, "/else[wh|ere]/local", PIPED);
    put(&home, "/sour[c|e]/from-folder", "Body.");
    home.run("add '../sour[c|e]' --yes").exits(0);
    let document =
        home.run(&format!("audit . '../else[wh|ere]' --format {format}")).exits(1).json();
    (home, document)
}

#[test]
#[ignore = "needs tests/peers/install-validators, and user namespaces"]
fn the_sarif_multitool_accepts_our_logs_and_rejects_broken_ones() {
    let empty = home().run("audit --format sarif").exits(0).json();
    let (home, log) = troubled_as("sarif");
    assert_eq!(sarif_errors(&home, &empty), [""; 0]);
    assert_eq!(sarif_errors(&home, &log), [""; 0]);
    for (field, value) in [("ruleIndex", 99.into()), ("unknown", Value::from(1))] {
        let mut broken = log.clone();
        broken["runs"][0]["results"][0][field] = value;
        assert_ne!(sarif_errors(&home, &broken), [""; 0], "{field}");
    }
}

#[test]
#[ignore = "needs tests/peers/install-validators, and user namespaces"]
fn the_cyclonedx_library_accepts_our_bills_and_rejects_broken_ones() {
    let empty = home().run("audit --format cyclonedx").exits(0).json();
    let (home, bill) = troubled_as("cyclonedx");
    check_bill(&home, &empty).exits(0);
    check_bill(&home, &bill).exits(0);
    for pointer in ["/components/0/hashes/0/content", "/components/1/externalReferences/0/url"] {
        let mut broken = bill.clone();
        *broken.pointer_mut(pointer).unwrap() = "not valid".into();
        check_bill(&home, &broken).exits(1).says("invalid");
    }
}
