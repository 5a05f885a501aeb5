//! Which agents a skill is installed for, and what they are known to do with it.

use skillfetch_testkit::{Home, Member, Output, Site, skill_md, tar_gz};

use crate::{home, site_with};

/// The folders of skills that an install with `flags` would write to.
fn targets(home: &Home, flags: &str) -> Vec<String> {
    let site = site_with(&["a"]);
    let plan = home.run(&format!("{} --dry-run --json {flags}", site.origin())).exits(0).json();
    let folders = plan["skills"][0]["destinations"].as_array().unwrap();
    folders.iter().map(|folder| folder["target"].as_str().unwrap().to_owned()).collect()
}

fn home_with(folders: &[&str]) -> Home {
    let home = home();
    for folder in folders {
        fs_err::create_dir_all(home.path(folder)).unwrap();
    }
    home
}

fn warnings(output: Output) -> Vec<String> {
    let json = output.exits(0).json();
    (json["skills"][0]["diagnostics"].as_array().unwrap().iter())
        .filter(|remark| remark["code"] == "agent-compatibility")
        .inspect(|remark| assert_eq!(remark["severity"], "warning"))
        .map(|remark| remark["message"].as_str().unwrap().to_owned())
        .collect()
}

/// The warnings of an install of a skill with these lines of frontmatter.
fn warnings_for(home: &Home, frontmatter: &str, flags: &str) -> Vec<String> {
    let site = Site::start();
    site.publish(&[("a", format!("---\n{frontmatter}\ndescription: Use it.\n---\nBody.\n"))]);
    warnings(home.run(&format!("{} --dry-run --json {flags}", site.origin())))
}

/// Publishes the skill `a` with a further SKILL.md in each of `folders`.
fn publish_nested(site: &Site, folders: &[&str]) {
    let (main, other) = (skill_md("a", "Body."), skill_md("other", "Body."));
    let paths: Vec<_> = folders.iter().map(|folder| format!("{folder}/SKILL.md")).collect();
    let mut members = vec![Member::File("SKILL.md", main.as_bytes())];
    members.extend(paths.iter().map(|path| Member::File(path, other.as_bytes())));
    site.index("", &[site.index_entry("a", "/a.tar.gz", tar_gz(&members))]);
}

#[test]
fn an_agent_is_detected_only_by_a_folder_that_is_its_own() {
    let ordinary = [
        "data/skills",
        "agent/skills",
        "skills",
        ".agents/skills",
        ".posit",
        "~/.agents/skills",
        "~/.config/agents/skills",
        "~/.gemini/config",
        "~/.snowflake",
    ];
    let cases: [(&[&str], &[&str], &[&str]); 9] = [
        (&ordinary, &[], &[]),
        (&["~/.gemini/antigravity"], &[], &["~/.gemini/config/skills"]),
        (&["~/.astrbot"], &[], &["~/.astrbot/data/skills"]),
        (&["~/.config/crush"], &[".crush/skills"], &["~/.config/crush/skills"]),
        (&[".augment"], &[".augment/skills"], &["~/.augment/skills"]),
        (&[".trae"], &[".trae/skills"], &["~/.trae/skills"]),
        (&[".trae", "~/.trae-cn"], &[".trae/skills"], &["~/.trae-cn/skills"]),
        (
            &["~/.qoder", "~/.qoder-cn"],
            &[".qoder/skills"],
            &["~/.qoder-cn/skills", "~/.qoder/skills"],
        ),
        (&["~/.zencoder"], &[".zencoder/skills"], &["~/.zencoder/skills"]),
    ];
    for (folders, project, user) in cases {
        let home = home_with(folders);
        assert_eq!(targets(&home, ""), [&[".agents/skills"], project].concat(), "{folders:?}");
        assert_eq!(targets(&home, "-g"), [&["~/.agents/skills"], user].concat(), "{folders:?}");
    }
}

#[test]
fn a_variable_moves_the_user_folder() {
    let mut home = home_with(&["~/copilot", "~/qwen"]);
    assert_eq!(targets(&home, "-g -a github-copilot"), ["~/.agents/skills"]);
    let (copilot, qwen) = (home.path("~/copilot"), home.path("~/qwen"));
    home.set("COPILOT_HOME", copilot).set("QWEN_HOME", qwen);
    assert_eq!(targets(&home, "-g -a github-copilot"), ["~/copilot/skills"]);
    assert_eq!(targets(&home, "-g"), ["~/.agents/skills", "~/copilot/skills", "~/qwen/skills"]);
}

#[test]
fn an_agent_without_a_user_folder_is_refused_for_the_user() {
    let (home, site) = (home(), site_with(&["a"]));
    home.run(&format!("{} --yes -g -a eve", site.origin()))
        .exits(2)
        .says("`eve` has no folder for the user")
        .says("leave out -g");
    assert!(!home.exists("~/.agents"));
    home.configure("agents = ['eve']");
    assert_eq!(targets(&home, "-g -a codex"), ["~/.agents/skills"]);
    home.run(&format!("{} --yes", site.origin())).exits(0);
    assert!(home.exists("agent/skills/a/SKILL.md"));
}

#[test]
fn an_unknown_agent_is_answered_with_the_nearest_ids() {
    let home = home();
    for (typed, advice) in [
        ("claude", "did you mean `claude-code`?"),
        ("copilot", "did you mean `github-copilot`?"),
        ("windsruf", "did you mean `windsurf`?"),
        ("技能", "`skillfetch add --help` lists them"),
    ] {
        home.run(&format!("add ./a -a {typed}")).exits(2).says(advice).never_says("zencoder");
    }
    home.run("add --help").exits(0).says("zencoder");
}

#[test]
fn a_skill_that_an_agent_skips_has_a_warning_that_names_the_agent() {
    let home = home();
    let hint = "name: a\nargument-hint: [file]";
    let cases: [(&str, &str, &[&str]); 13] = [
        ("name: a", "", &[]),
        ("name: a\nargument-hint: '[file]'", "", &[]),
        (hint, "", &["(github-copilot in the terminal) will skip this skill: YAML reads"]),
        (hint, "-g", &["github-copilot"]),
        (hint, "--dir .agents/skills", &["github-copilot"]),
        (hint, "-a codex universal", &["github-copilot"]),
        (hint, "-a codex claude-code", &[]),
        ("license: MIT", "", &["(gemini-cli) will skip this skill: it needs a `name`"]),
        ("name: a_b", "", &["(github-copilot in VS Code, zed) will skip"]),
        ("name: A B", "-a roo", &["(roo) will skip this skill: its name, `A B`, differs"]),
        ("name: A B", "", &["(cline, github-copilot in VS Code, roo)", "zed"]),
        ("name: synced", "", &[]),
        ("name: synced", "-a claude-code", &["(claude-code) will skip"]),
    ];
    for (frontmatter, flags, expected) in cases {
        let found = warnings_for(&home, frontmatter, flags);
        assert_eq!(found.len(), expected.len(), "{frontmatter} {flags}: {found:?}");
        for (warning, text) in found.iter().zip(expected) {
            assert!(warning.contains(text), "{frontmatter} {flags}: {warning}");
        }
    }
}

#[test]
fn configured_and_detected_agents_count_as_chosen() {
    let home = home_with(&["~/.claude"]);
    assert_eq!(warnings_for(&home, "name: synced", "").len(), 1);
    home.configure("agents = ['zed']");
    assert!(warnings_for(&home, "name: synced", "").is_empty());
    assert!(warnings_for(&home, "name: a_b", "")[0].contains("(zed)"));
}

#[test]
fn a_byte_order_mark_is_warned_of_once() {
    let (home, site) = (home(), Site::start());
    site.publish(&[("a", format!("\u{feff}{}", skill_md("a", "Body.")))]);
    let output = home.run(&format!("{} --dry-run --json -a gemini-cli", site.origin()));
    assert!(warnings(output.says("byte-order-mark")).is_empty());
}

#[test]
fn a_new_name_is_answered_with_every_agent_that_skips_the_folder() {
    let home = home();
    assert_eq!(
        warnings_for(&home, "name: a", "--as b -a claude-code"),
        ["some agents (cline, github-copilot in VS Code, roo) will skip this skill: \
          its name, `a`, differs from its folder, `b`"]
    );
    assert!(warnings_for(&home, "name: a", "--as synced -a codex")[1].contains("claude-code"));
    assert!(warnings_for(&home, "name: a", "--as a").is_empty());
}

#[test]
fn the_review_says_that_a_nested_skill_will_be_loaded() {
    let (home, site) = (home(), Site::start());
    publish_nested(&site, &["vendor/x"]);
    home.run(&format!("{} --dry-run -a claude-code", site.origin())).exits(0).never_says("second");
    home.run(&format!("{} --yes", site.origin()))
        .exits(0)
        .says("some agents (codex) will load a second skill from `vendor/x/SKILL.md`");
}

#[test]
fn an_update_that_brings_such_a_thing_warns() {
    let (home, site) = (home(), Site::start());
    publish_nested(&site, &[]);
    assert!(warnings(home.run(&format!("{} --yes --json", site.origin()))).is_empty());
    publish_nested(&site, &["b", "c", "d", "e"]);
    assert_eq!(
        warnings(home.run("update --yes --refresh --json")),
        ["some agents (codex) will load 4 more skills from `b/SKILL.md`, `c/SKILL.md`, \
          `d/SKILL.md` and others"]
    );
}
