//! `catalog` and `load`.

use skillfetch_testkit::skill_md;

use crate::robustness::run_within;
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
    let list = home.run("list").says("TOKENS LOADS").never_says("never").stdout;
    let loads: Vec<_> = list.lines().filter_map(|row| row.split_whitespace().last()).collect();
    assert_eq!(loads, ["LOADS", "2", "-"]);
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

#[test]
fn a_locked_skill_is_found_in_whichever_folder_is_left() {
    let site = site_with(&["a", "node_modules"]);
    for (agents, deleted) in
        [("claude-code roo", ".claude"), ("codex roo", ".agents"), ("codex roo", ".roo")]
    {
        let home = home();
        home.run(&format!("{} --all --yes -a {agents}", site.origin())).exits(0);
        home.delete(deleted);
        assert_eq!(home.run("catalog --json").column("skills", "name"), ["a", "node_modules"]);
    }
}

#[test]
fn only_the_user_loads_a_skill_that_the_model_may_not() {
    let home = home();
    let text = "---\ndescription: D.\ndisable-model-invocation: true\n---\nDeploy.\n";
    home.write(".agents/skills/deploy/SKILL.md", text);
    home.run("load deploy").exits(1).says("disable-model-invocation");
    assert_eq!(home.run("load deploy --as-user").exits(0).stdout, "Deploy.\n");
}

#[test]
fn a_raised_limit_holds_after_the_install_too() {
    let (home, site) = (home(), skillfetch_testkit::Site::start());
    let padding = "x".repeat(70_000);
    let text = format!(
        "---\nname: a\ndescription: Wide.\nallowed-tools: Bash\npad: {padding}\n---\nBody.\n"
    );
    site.publish(&[("a", text)]);
    home.configure("[limits]\nfrontmatter-bytes = 200_000");
    add_all(&home, &site);
    home.run("load a").exits(0);
    home.run("show a").exits(0).says("Wide.");
    home.delete(".agents");
    home.run("sync --dry-run").exits(0).says("Wide.").says("uses tools without asking");
    home.configure("");
    home.run("sync --dry-run").exits(0).says("frontmatter that could not be checked");
}

#[test]
fn the_catalog_holds_no_more_than_it_shows() {
    let home = home();
    let text =
        format!("---\ndescription: D.\n---\n{}The end.", ("word ".repeat(200) + "\n").repeat(3000));
    for number in 0..40 {
        home.write(&format!(".agents/skills/s{number}/SKILL.md"), &text);
    }
    for path in ["s0/data.bin", "huge/SKILL.md"] {
        home.write(&format!(".agents/skills/{path}"), &text);
        let file =
            fs_err::OpenOptions::new().write(true).open(home.path(".agents/skills").join(path));
        file.unwrap().set_len(300 << 20).unwrap();
    }
    let catalog = run_within(&home, 64, "catalog --json").exits(0).says("(limit `skill-md-bytes`)");
    assert_eq!(catalog.column("skills", "name").len(), 40);
    assert!(run_within(&home, 64, "load s0").exits(0).stdout.contains("The end.\n"));
}

#[test]
fn load_prints_a_bundled_file_and_no_other() {
    let home = home();
    let write = |path: &str, bytes: &[u8]| home.write(&format!(".agents/skills/a/{path}"), bytes);
    write("SKILL.md", skill_md("a", "A.").as_bytes());
    write("refs/guide.md", b"\xef\xbb\xbfOne\r\n\tTwo\x1b[2J");
    write("wide.txt", b"\xff\xfeO\0n\0e\0");
    write("logo.png", b"\x89PNG\0\xff");
    write(".env", b"KEY=1");
    assert_eq!(home.run("load a --file refs/guide.md").exits(0).stdout, "One\n\tTwo\\u{1b}[2J\n");
    assert_eq!(home.run("load a --file wide.txt").exits(0).stdout, "One\n");
    home.run("load --help").exits(0).says("no copy");
    home.run("load a --file logo.png").exits(1).says("--json");
    let logo = home.run("load a --file logo.png --json").exits(0).json();
    assert!(logo["text"].is_null() && logo["base64"] == "iVBORwD/", "{logo}");
    for path in [".env", "../a/SKILL.md", "refs", "absent"] {
        let output = home.run(&format!("load a --file {path}")).says("has no file");
        assert_eq!(output.stdout, "");
    }
}
