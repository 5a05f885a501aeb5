//! Skills land where the user expects them.

#[cfg(unix)]
use super::{CLAUDE, installed, mode, publish_second, set_mode, states, symlink};
use super::{LOCK, SHARED, published};
use crate::add_all;

#[test]
fn the_search_for_a_project_never_reaches_the_home() {
    for marker in ["~/.git/HEAD", "~/skillfetch.lock", "/.git/HEAD"] {
        let (mut home, site) = published();
        home.write(marker, "");
        home.write("~/skillfetch.toml", "agents = [\"roo\"]");
        add_all(home.enter("~/work/new"), &site);
        assert!(home.exists(&format!("~/work/new/{SHARED}")), "{marker}");
        assert!(!home.exists("~/.agents"), "{marker}");
    }
}

#[cfg(unix)]
#[test]
fn a_home_behind_a_link_is_no_project_either() {
    let (mut home, site) = published();
    symlink(&home, "/link", home.path("/home"));
    let link = home.path("/link");
    home.write("~/.git/HEAD", "");
    add_all(home.set("HOME", link).enter("~/work"), &site);
    assert!(home.exists(&format!("~/work/{LOCK}")));
}

#[test]
fn an_add_in_the_home_names_the_flag_and_leaves_later_projects_alone() {
    let (mut home, site) = published();
    let add = format!("{} --yes", site.origin());
    home.enter("/home").run(&add).exits(0).says("every project").says("-g");
    home.run("verify").exits(0).says("1 skill");
    home.run(&format!("{add} -g")).exits(1).says("in your home may know it");
    home.enter("~/.claude/skills").run(&format!("{add} --dry-run")).exits(0).says("use -g");
    home.enter("~/work/new").run(&add).exits(0).never_says("-g");
    assert!(home.exists(&format!("~/work/new/{SHARED}")));
}

#[test]
fn a_project_above_the_current_folder_is_named() {
    let (mut home, site) = published();
    let root = home.path("/project").display().to_string();
    let add = format!("{} --yes", site.origin());
    home.run(&format!("{add} --dry-run")).exits(0).never_says(&root);
    home.enter("src/deep").run(&format!("{add} --dry-run")).exits(0).says(&root);
    home.run(&format!("{add} --quiet")).exits(0).says(&format!("Installed 1 skill in {root}"));
    home.run("disable tides").exits(0).says(&root);
}

#[cfg(unix)]
#[test]
fn an_unusable_folder_is_skipped_if_detected_and_an_error_if_named() {
    type Spoil = fn(&skillfetch_testkit::Home);
    let cases: [(&str, Spoil); 8] = [
        ("leads out of the project", |home| {
            symlink(home, ".claude/skills", home.path("~/.agents/skills"));
        }),
        ("inside `.git`", |home| symlink(home, ".claude/skills", "../.git")),
        ("symbolic links", |home| symlink(home, ".claude/skills", "skills")),
        ("is not a folder", |home| home.write(".claude/skills", "../.agents/skills")),
        ("Permission denied", |home| set_mode(home, ".claude", 0o555)),
        ("Permission denied", |home| {
            home.write(&format!("{CLAUDE}/SKILL.md"), "");
            set_mode(home, CLAUDE, 0);
        }),
        ("leads nowhere", |home| symlink(home, CLAUDE, "gone")),
        ("a link or a file", |home| home.write(CLAUDE, "../../.agents/skills/tides")),
    ];
    for (cause, spoil) in cases {
        let (home, site) = published();
        spoil(&home);
        let (user, add) = (super::Unprivileged::new(&home), format!("{} --yes", site.origin()));
        user.run(&home, &format!("{add} -a claude-code")).exits(1).says(cause).says("hint:");
        assert!(!home.exists(LOCK));
        user.run(&home, &add).exits(0).says("warning").says(".claude/skills").says(cause);
        assert!(home.exists(SHARED) && !home.read(LOCK).contains(".claude"), "{cause}");
        user.run(&home, &format!("{add} -a '*'")).exits(0).says(cause);
        set_mode(&home, ".claude", 0o755);
    }
}

#[cfg(unix)]
#[test]
fn a_link_to_our_own_copy_is_a_satisfied_target() {
    for (link, copy) in [(CLAUDE, SHARED), (SHARED, CLAUDE)] {
        let (home, site) = installed();
        home.delete(link);
        symlink(&home, link, format!("../../{copy}"));
        assert_eq!(states(&home), ["ok"]);
        publish_second(&site);
        for command in ["update --yes", "sync", "disable tides", "enable tides", "verify"] {
            home.run(command).exits(0).never_says("warning");
        }
        assert!(home.path(link).is_symlink());
        assert_eq!(home.read(&format!("{link}/moon.md")), "Full\n");
        assert!(home.read(LOCK).contains(r#"[".agents/skills", ".claude/skills"]"#));

        let folder = link.strip_suffix("/tides").unwrap();
        let agent = if folder == ".claude/skills" { "claude-code" } else { "universal" };
        let other = if agent == "universal" { "claude-code" } else { "universal" };
        home.run(&format!("remove tides -a {other} --yes")).exits(1).says("only a link");
        home.run(&format!("remove tides -a {agent} --yes")).exits(0).says("delete the link");
        home.run("remove tides --yes").exits(0).says("will lead nowhere");
    }
}

#[cfg(unix)]
#[test]
fn the_lock_keeps_its_mode() {
    for kept in [0o664, 0o600] {
        let (home, _site) = installed();
        set_mode(&home, LOCK, kept);
        home.run("pin tides").exits(0);
        assert_eq!(mode(&home, LOCK), kept);
    }
}
