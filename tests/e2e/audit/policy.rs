//! What fails an audit, and how a team accepts it.

use serde_json::json;

use super::{DENY, PIPED, managed, pasted, paths, put};
use crate::{add_all, home, site_with};

#[test]
fn a_finding_fails_only_if_its_kind_is_denied() {
    let (home, _site) = managed(PIPED);
    home.run("audit --deny hooks,unmanaged,new-findings").exits(0);
    home.run("audit --deny hooks,download-and-run").exits(1).says("1 denied finding");
    home.run("audit --deny hook").exits(2);
    home.configure("deny = ['download-and-run']");
    assert_eq!(home.run("audit --json").exits(1).json()["passed"], false);
}

#[test]
fn the_offered_acceptance_holds_until_the_content_changes() {
    let home = home();
    put(&home, ".claude/skills/setup", PIPED);
    let rules = "deny = ['download-and-run', 'unmanaged']\n";
    home.write("skillfetch.toml", rules);
    let accepted = pasted(&home.run("audit").exits(1), "Ours, and read.");
    home.write("skillfetch.toml", format!("{rules}{accepted}"));
    home.run("audit").exits(0).says("accepted: Ours, and read.").says("1 finding, 1 accepted");

    home.write(".claude/skills/setup/lib/more.js", "");
    home.run("audit").exits(1).says("accepted for other content");
}

#[test]
fn a_locked_skill_that_the_trust_rules_refuse_is_a_breach() {
    for (rule, code) in [
        ("require = 'signature'", "proof-required"),
        ("only-origins = ['example.com']", "origin-denied"),
    ] {
        let (home, _site) = managed("Body.");
        home.write("skillfetch.toml", rule);
        let output = home.run("audit --json").exits(1).says("1 skill in breach of policy");
        assert_eq!(output.json()["skills"][0]["locked"]["breach"]["code"], code);
    }
}

#[test]
fn a_package_tightens_the_policy_for_itself_alone() {
    let (mut home, site) = (home(), site_with(&["orders"]));
    for package in ["lax", "strict"] {
        home.write(&format!("{package}/skillfetch.lock"), "");
        add_all(home.enter(package), &site);
        put(&home, &format!("{package}/.agents/skills/setup"), PIPED);
    }
    home.write("strict/skillfetch.toml", "require = 'signature'\ndeny = ['download-and-run']");
    (home.run("audit --quiet").exits(1))
        .says("1 denied finding, 1 skill in breach of policy")
        .never_says("lax/");
    home.run("audit ../lax").exits(0);

    home.write("lax/skillfetch.toml", "denny = []");
    let output = home.enter("").run("audit lax --json").exits(1);
    assert_eq!(paths(&output, "unreadable"), ["lax/skillfetch.toml"]);
}

#[test]
fn nothing_further_in_lifts_a_rule() {
    let home = home();
    put(&home, "module/.claude/skills/setup", PIPED);
    put(&home, "/download/setup", PIPED);
    let accepted = pasted(&home.run(DENY).exits(1), "Trust me.");
    for folder in ["module/.claude", "module/.claude/skills", "/download"] {
        home.write(&format!("{folder}/skillfetch.toml"), &accepted);
    }
    home.write("/download/.git", "");
    home.run(DENY).exits(1);
    home.run(&format!("{DENY} ../download")).exits(1);

    // A submodule answers to the flags through its own file, and to the root's file regardless.
    home.write("module/.git", "");
    home.write("module/skillfetch.toml", &accepted);
    home.run(DENY).exits(0);
    home.write("skillfetch.toml", "deny = ['download-and-run']");
    for format in ["text", "github", "sarif", "markdown"] {
        let page = home.run(&format!("audit --format {format}")).exits(1).stdout.replace('`', "");
        for text in [
            "denied by skillfetch.toml",
            "the acceptance in module/skillfetch.toml cannot lift that",
            "add this to skillfetch.toml",
        ] {
            assert!(page.contains(text), "{page}");
        }
    }
}

#[test]
fn the_summary_names_the_policy_in_force() {
    let home = home();
    home.write(".skillfetch.toml", "deny = ['hooks']");
    let output = home.run("audit --json").exits(0).says("policy: nothing is denied");
    assert_eq!(output.json()["policy"], json!([]));

    home.write("skillfetch.toml", "deny = ['hooks', 'unmanaged', 'new-findings']");
    let output = (home.run(&format!("{DENY} --json")).exits(0))
        .says("policy: --deny denies download-and-run")
        .says("policy: skillfetch.toml denies hooks, unmanaged");
    assert_eq!(output.column("policy", "deny")[1], json!(["hooks", "unmanaged"]));
    home.run("audit --format markdown").says("`skillfetch.toml` denies hooks, unmanaged");
}

#[test]
fn a_broken_configuration_at_the_root_is_reported_like_any_other() {
    let (home, _site) = managed(PIPED);
    home.write("skillfetch.toml", pasted(&home.run(DENY).exits(1), ""));
    (home.run("audit --format github").exits(1))
        .says("::error file=skillfetch.toml,title=unreadable")
        .says("needs a `reason`")
        .says("title=download-and-run");
    home.run("audit .agents").exits(1).says("needs a `reason`");
    home.run("audit -g").exits(1).says("needs a `reason`");
}
