//! The results that the docs give for the npm package `skills`.

use super::{adapter, cases, checkout};
use crate::home;

#[test]
#[ignore = "needs the peer that tests/peers/install installs"]
fn the_docs_give_the_results_of_npm_skills() {
    let paths = [
        "target/peers/node_modules/node/bin/node",
        "tests/adapters/npm-skills.mjs",
        "target/peers/bin/skills",
    ]
    .map(|path| checkout(path).display().to_string());
    let adapter = adapter(&paths.each_ref().map(String::as_str));
    // Whether it drains that answer within its own ten seconds depends on the machine.
    let skip = "--skip limit/endless-listing";
    let output =
        home().run(&format!("conformance run --json {skip} {adapter}")).never_says("the adapter");
    let json = output.json();
    assert_eq!(json["client"], "npm skills 1.7.4");

    let page = fs_err::read_to_string(checkout("docs/conformance.md")).unwrap();
    let section = page.split("\n## ").find(|it| it.starts_with("Results")).unwrap();
    for (level, tally) in json["summary"].as_object().unwrap() {
        let [passed, failed, unsupported] =
            ["passed", "failed", "unsupported"].map(|key| &tally[key]);
        let row = format!("| `{level}` | {passed} | {failed} | {unsupported} |");
        assert!(section.contains(&row), "the docs lack {row}");
    }
    for case in cases(&output).iter().filter(|case| case["level"] != "lenient") {
        let is_named = section.contains(&format!("`{}`", case["id"].as_str().unwrap()));
        assert_eq!(is_named, case["verdict"] == "failed", "{case:#}");
    }
}
