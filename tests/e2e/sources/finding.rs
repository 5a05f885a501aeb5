//! Which skills a tree has. The rules are the same for repositories, folders and archives.

use serde_json::{Value, json};
use skillfetch_testkit::{Home, skill_md};

use super::{MAIN, locked, write_skills};
use crate::home;

fn listed(home: &Home) -> Vec<Value> {
    let output = home.run("./tree --list --json").exits(0);
    output.column("skills", "subtree").iter().map(|subtree| subtree["path"].clone()).collect()
}

fn installs(home: &Home, pick: &str) -> Vec<Value> {
    home.run(&format!("./tree {pick} --dry-run --json")).exits(0).column("skills", "name")
}

#[test]
fn skills_are_found_at_any_depth_and_the_best_placed_come_first() {
    let home = home();
    write_skills(
        &home,
        &[
            "tree/tests/fixtures/e",
            "tree/x/y/skills/a",
            "tree/skills/group/sub/b",
            "tree/skills/group/sub/b/inner",
            "tree/plugins/p/skills/c",
            "tree/skills/.curated/d",
        ],
    );
    home.write("tree/tests/broken/SKILL.md", "No frontmatter.");
    assert_eq!(
        listed(&home),
        [
            "skills/.curated/d",
            "skills/group/sub/b",
            "plugins/p/skills/c",
            "x/y/skills/a",
            "tests/fixtures/e"
        ]
    );
    home.run("./tree --all --yes -a cursor").exits(0).never_says("warning");
    assert_eq!(home.files(".agents/skills/b"), ["SKILL.md", "inner/SKILL.md"]);
    home.run("./tree -s broken --yes").exits(1).says("tests/broken/SKILL.md");
}

#[test]
fn copies_of_a_name_are_one_entry_and_a_path_picks_another() {
    let home = home();
    write_skills(&home, &["tree/examples/a", "tree/skills/a", "tree/.well-known/skills/a"]);
    assert_eq!(listed(&home), ["skills/a"]);
    let others = "also in examples/a, .well-known/skills/a; --path picks one";
    home.run("./tree --list").exits(0).says(others);
    home.run("./tree -s a --yes").exits(0).says(others);
    assert_eq!(home.read(MAIN), skill_md("a", "tree/skills/a"));
    home.run("./tree --path examples/a --yes").exits(0);
    home.run("update --yes").exits(0).says("up to date");
    assert_eq!(locked(&home, "a")["path"], "examples/a");
}

#[test]
fn a_marketplace_says_which_skills_each_plugin_gives() {
    let home = home();
    write_skills(
        &home,
        &[
            "tree/examples/a",
            "tree/kit/b",
            "tree/kit/more/c",
            "tree/kit/more/d",
            "tree/own/skills/e",
        ],
    );
    let plugins = json!({"plugins": [
        {"name": "first", "source": "./", "skills": ["./examples/a", "./kit/b"]},
        {"name": "second", "source": "./", "skills": ["./kit/b", "./kit/more"]},
        {"name": "third", "source": "./own"},
        {"name": "far", "source": {"source": "github", "repo": "other/far"}},
    ]});
    home.write("tree/.claude-plugin/marketplace.json", plugins.to_string());
    assert_eq!(listed(&home), ["examples/a", "kit/b", "kit/more/c", "kit/more/d", "own/skills/e"]);
    assert_eq!(installs(&home, "-s first"), ["a", "b"]);
    assert_eq!(installs(&home, "-s second"), ["b", "c", "d"]);
    assert_eq!(installs(&home, "-s third"), ["e"]);
    home.run("./tree --list").says("of the plugin first, second").says("kept elsewhere");

    home.write("tree/.claude-plugin/marketplace.json", "{ broken");
    assert_eq!(listed(&home).len(), 5);
    home.run("./tree -s first --yes").exits(1).says("marketplace.json is not read");
}

#[test]
fn an_internal_skill_is_hidden_unless_it_is_named() {
    let home = home();
    write_skills(&home, &["tree/a"]);
    home.write(
        "tree/b/SKILL.md",
        "---\nname: b\ndescription: Ours.\nmetadata:\n  internal: true\n---\n",
    );
    assert_eq!(installs(&home, "--all"), ["a"]);
    home.run("./tree -s b --yes").exits(0);
    home.run("outdated").exits(0);
    home.run("./tree --path b --yes").exits(3).says("--skill picks: b");
}

#[test]
fn skills_are_picked_by_glob_by_folder_and_with_the_flags_of_npm_skills() {
    let home = home();
    write_skills(&home, &["tree/pdf", "tree/pdf-read", "tree/pdf-write", "tree/sheets"]);
    home.write("tree/folder/SKILL.md", skill_md("titled", "Text."));
    assert_eq!(installs(&home, "-s 'pdf*'"), ["pdf", "pdf-read", "pdf-write"]);
    assert_eq!(installs(&home, "-s 'PDF-????' sheets"), ["pdf-read", "sheets"]);
    assert_eq!(installs(&home, "-s folder"), ["titled"]);
    home.run("./tree -s 'doc*' --yes").exits(1).says("no such skill");
    home.write(".claude/settings.json", "{}");
    home.run("add ./tree --skill pdf --agent '*' --copy --full-depth -y").exits(0);
    assert!(home.exists(".agents/skills/pdf") && home.exists(".claude/skills/pdf"));
}

#[test]
fn a_named_skill_brings_those_that_it_includes() {
    let home = home();
    write_skills(&home, &["tree/b", "tree/c"]);
    home.write("tree/a/SKILL.md", "---\nname: a\ndescription: Both.\nincludes: [b]\n---\n");
    assert_eq!(installs(&home, "-s a"), ["a", "b"]);
}
