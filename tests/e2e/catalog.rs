//! `catalog` and `load`.

use skillfetch_testkit::skill_md;

use crate::{add_all, home, site_with};

#[test]
fn the_catalog_has_what_is_installed_by_anyone_and_says_what_it_leaves_out() {
    let (home, site) = (home(), site_with(&["a", "off", "own"]));
    assert_eq!(home.run("catalog").exits(0).stdout, "");
    home.run(&format!("{} -s a off --yes", site.origin())).exits(0);
    home.run(&format!("{} -s own --yes --as renamed -a claude-code", site.origin())).exits(0);
    home.run("disable off").exits(0);
    home.write("~/.agents/skills/a/SKILL.md", skill_md("a", "The user's."));
    home.write("~/.agents/skills/by-hand.md", skill_md("by-hand", "Mine."));
    home.write(".agents/skills/broken/SKILL.md", "No frontmatter.");

    let output = home.run("catalog --json").exits(0);
    assert_eq!(output.column("skills", "name"), ["a", "by-hand", "renamed"]);
    assert_eq!(output.column("hidden", "reason"), ["invalid", "disabled", "shadowed"]);
    let text = home.run("catalog --for 'something by hand'").exits(0).says("it is disabled").stdout;
    assert!(
        text.starts_with("<available_skills>\n")
            && text.matches("<name>").count() == 1
            && text.contains("<name>by-hand<")
    );
    assert_eq!(
        home.run("catalog --json --dir ../home/.agents/skills").column("skills", "name"),
        ["a", "by-hand"]
    );

    home.write("skillfetch.lock", "<<<<<<< ours");
    home.run("catalog").exits(0).says("merge conflict").says("<name>a</name>");
}

#[test]
fn loads_are_counted_for_list() {
    let (home, site) = (home(), site_with(&["a", "b"]));
    add_all(&home, &site);
    assert_eq!(home.run("load a one two").exits(0).stdout, "Secret of a.\n\nArguments: one two\n");
    assert_eq!(home.run("load a --json").exits(0).json()["instructions"], "Secret of a.");
    home.run("load absent").exits(1).says("there is no skill `absent`");
    assert_eq!(home.run("list --json").column("skills", "loads"), [2, 0]);
    home.run("list").says("never");
}

#[test]
fn nothing_is_left_out_or_displaced_in_silence() {
    let (home, site) = (home(), site_with(&["mine"]));
    home.write("~/.agents/skills/mine/SKILL.md", skill_md("mine", "By hand."));
    home.write("~/.agents/skills/mine/notes.md", "");
    home.run(&format!("{} --dry-run", site.origin()))
        .exits(0)
        .says("mine/SKILL.md has the same name");
    home.run("catalog --for mine --budget 10").exits(0).says("--budget leaves out 1 skill");
    home.run("catalog --dir typo").exits(1).says("typo");
    home.run("load mine --dir ../home/.agents/skills/mine").exits(0).says("- notes.md");
}
