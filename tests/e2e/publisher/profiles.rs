//! The dialects of SKILL.md.

use super::problems;
use crate::home;

#[track_caller]
fn check(profile: &str, yaml: &str, body: &str, expected: &[&str]) {
    let home = home();
    home.write("a/SKILL.md", format!("---\n{yaml}\n---\n{body}"));
    let output = home.run(&format!("check a --json --profile {profile}"));
    assert_eq!(problems(&output), expected, "{output}");
}

#[test]
fn a_i_skills_has_required_fields_sets_and_lists() {
    let sound =
        "name: a\ndescription: Twenty characters or more.\nlicense: MIT\ntier: core\ntags: [b]";
    check("a-i--skills", sound, "Body.", &[]);
    check(
        "agent-skills",
        sound,
        "Body.",
        &["error unknown-key", "error unknown-key", "error yaml-feature"],
    );
    for (from, to, expected) in [
        ("Twenty characters or more.", "Short.", "error invalid-field"),
        ("Twenty", &"x".repeat(600), "error field-too-long"),
        ("license: MIT\n", "", "error invalid-field"),
        ("core", "gold", "error invalid-field"),
        ("tier: core", "complexity: hard", "error invalid-field"),
        ("tier: core", "time_to_learn: 2min", "error invalid-field"),
        ("tier: core", "side_effects: [explodes]", "error invalid-field"),
        ("[b]", "b", "error invalid-field"),
        ("tier", "author", "note unknown-key"),
    ] {
        check("a-i--skills", &sound.replace(from, to), "Body.", &[expected]);
    }
    check(
        "a-i--skills",
        &sound.replace("name: a", "name: é"),
        "Body.",
        &["error invalid-name", "error name-mismatch"],
    );
}

#[test]
fn requirements_must_have_a_known_shape() {
    for (needs, expected) in [
        ("requires: {programs: [jq], environment: [KEY]}", &[][..]),
        ("prerequisites:\n  commands: [jq]\n  env_vars: [KEY]", &[]),
        ("metadata:\n  acme:\n    requires: {bins: [jq], config: [x]}", &[]),
        ("requires: {programmes: [jq]}", &["error invalid-field"]),
        ("requires: jq", &["error invalid-field"]),
        ("metadata:\n  acme:\n    requires: {bins: 3}", &["error invalid-field"]),
    ] {
        check("requirements", &format!("name: a\ndescription: A.\n{needs}"), "Body.", expected);
    }
}

#[test]
fn stella_needs_a_body_and_no_name() {
    check("stella", "description: A.\ndomains: [rust]", "Body.", &[]);
    check("stella", "description: A.", "", &["error empty-body"]);
    check("stella", "description: A.\ndomains: rust", "Body.", &["error invalid-field"]);
    let home = home();
    home.write("flat/a.md", "---\ndescription: A.\n---\nBody.\n");
    home.run("check flat --profile stella").exits(0).says("Checked 1 skill");
}

#[test]
fn lenient_fails_only_what_cannot_be_installed() {
    check(
        "lenient",
        "name: a\ndescription: Use when: ordering",
        "Body.",
        &["warning invalid-yaml"],
    );
    check("lenient", "name: a", "Body.", &["error missing-description"]);
}

#[test]
fn a_site_that_was_published_leniently_passes_only_leniently() {
    let home = home();
    home.write("site/skills/a_b/SKILL.md", skillfetch_testkit::skill_md("a_b", "Body."));
    home.run("publish site").exits(1);
    home.run("publish site --profile lenient").exits(0);
    let check =
        |profile: &str| problems(&home.run(&format!("check site --json --profile {profile}")));
    assert_eq!(check("lenient"), ["warning invalid-name"; 2]);
    assert_eq!(check("agent-skills"), ["error invalid-name"; 2]);
}

#[test]
fn a_missing_include_is_an_error_and_a_missing_complement_a_warning() {
    let home = home();
    let skill = |name: &str, more: &str| {
        format!(
            "---\nname: {name}\ndescription: Twenty characters or more.\nlicense: MIT\n{more}---\nBody.\n"
        )
    };
    home.write("all/a/SKILL.md", skill("a", "includes: [b, c]\ncomplements: [b, d]\n"));
    home.write("all/b/SKILL.md", skill("b", ""));
    let output = home.run("check all --json --profile a-i--skills").exits(1);
    assert_eq!(problems(&output), ["error related-skill", "warning related-skill"]);
    home.run("check all/a --profile a-i--skills").exits(0);
}
