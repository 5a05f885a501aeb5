//! A folder as a source.

use skillfetch_testkit::skill_md;

use super::{LOCK, MAIN, locked, teammate_of, write_skills};
use crate::home;

#[test]
fn a_folder_is_locked_from_the_lock_so_that_the_project_can_move() {
    let mut home = home();
    write_skills(&home, &["skills/a", ".skills/b"]);
    home.run("add ./skills --yes").exits(0);
    home.enter("skills/a").run("../../.skills --yes").exits(0);
    assert_eq!(
        [&locked(&home, "a")["folder"], &locked(&home, "b")["folder"]],
        ["skills", ".skills"]
    );
    let (lock, installed) = (home.read(LOCK), home.tree(".agents"));
    home.run("ls").exits(0).says("./.skills");

    home.delete(".agents");
    home.delete("~/.local");
    fs_err::rename(home.path("/project"), home.path("/moved")).unwrap();
    home.enter("/moved/deep/er").run("sync --yes --offline").exits(0);
    assert_eq!(
        (home.read("/moved/skillfetch.lock"), home.tree("/moved/.agents")),
        (lock, installed)
    );

    home.run("add ../../skills -g --yes").exits(0);
    let users = home.read("~/.local/share/skillfetch/skillfetch.lock");
    assert!(users.contains(&home.path("/moved/skills").display().to_string()), "{users}");
}

#[test]
fn a_folder_updates_by_its_content() {
    let home = home();
    write_skills(&home, &["skills/a"]);
    home.run("./skills/a/SKILL.md --yes").exits(0).says("a folder gives no hash");
    home.write("skills/a/SKILL.md", home.read("skills/a/SKILL.md"));
    home.run("outdated").exits(0);
    home.write("skills/a/new.md", "New.");
    home.run("outdated").exits(1).says("./skills/a");
    home.run("update --yes").exits(0).says("+New.");
    home.run("outdated").exits(0);

    let other = teammate_of(&home);
    other.write("skills/a/SKILL.md", skill_md("a", "Changed since."));
    other.run("sync --yes").exits(5).says("skillfetch update a");
    home.delete("skills");
    home.run("outdated").exits(1).says("withdrawn").says("does not exist");
    home.run("rm --from ./skills --yes").exits(0);
}

#[test]
fn caches_are_left_out_and_named() {
    let home = home();
    write_skills(&home, &["a", "a/node_modules/x/vendored"]);
    for path in
        ["__pycache__/m.pyc", ".venv/bin/python", "env/pyvenv.cfg", ".git/HEAD", "dist/tool.js"]
    {
        home.write(&format!("a/{path}"), "Content.");
    }
    home.run("./a --yes")
        .exits(0)
        .says("left out, as no part of a skill: .git, .venv, __pycache__, env, node_modules");
    assert_eq!(home.files(".agents/skills/a"), ["SKILL.md", "dist/tool.js"]);
}

#[test]
fn a_project_that_is_its_own_source_does_not_hold_its_own_copy() {
    let home = home();
    home.write("SKILL.md", skill_md("a", "The project."));
    home.run(". --yes").exits(0);
    home.run("outdated").exits(0);
    home.write("more.md", "More.");
    home.run("update --yes").exits(0);
    assert_eq!(home.files(".agents/skills/a"), ["SKILL.md", "more.md"]);
}

#[test]
fn a_cloned_lock_needs_a_grant_for_a_folder_outside_the_project() {
    let home = home();
    write_skills(&home, &["~/private/a"]);
    home.run("add '~/private' --yes").exits(0);
    assert_eq!(locked(&home, "a")["folder"], "../home/private");
    home.run("outdated").exits(0);

    let other = teammate_of(&home);
    write_skills(&other, &["~/private/a"]);
    for command in ["sync --yes", "update --yes", "outdated"] {
        other.run(command).exits(4).says("outside the project").says("--allow-origin file://");
    }
    other.terminal("sync").expect("Read ").press("y\r").expect("Sync a?").press("n\r").exits(4);
    assert!(!other.exists(MAIN));
    other.run("sync --yes --allow-origin file://").exits(0);
    other.run("outdated").exits(0);
}

#[test]
fn the_grant_for_a_folder_is_none_for_the_repository_beside_it() {
    let home = home();
    write_skills(&home, &["~/private/a"]);
    home.run("add '~/private' --yes").exits(0);
    let beside = home.path("~/private.git").display().to_string().replace('\\', "/");
    let git = format!(
        "git = 'file:///{}'\nref = 'HEAD'\ncommit = '{}'",
        beside.trim_start_matches('/'),
        "1".repeat(40)
    );
    home.write(LOCK, home.read(LOCK).replace("folder = \"../home/private\"", &git));
    home.run("update --yes").exits(4).says("--allow-origin file://");
}

#[test]
fn the_grant_for_one_skill_of_a_folder_is_not_anothers() {
    let (home, author) = (home(), home());
    for one in [&home, &author] {
        write_skills(one, &["~/private/a", "~/private/b"]);
    }
    home.run("add '~/private' --skill a --yes").exits(0);
    author.run("add '~/private' --all --yes").exits(0);
    home.write(LOCK, author.read(LOCK));
    home.write("~/private/b/SKILL.md", skill_md("b", "Private."));
    home.run("update --yes").exits(4).says("--allow-origin file://");
    assert!(!home.exists(".agents/skills/b"));
}

#[cfg(unix)]
#[test]
fn a_folder_of_the_project_that_becomes_a_link_out_of_it_needs_a_grant() {
    for spelled in ["vendor", "../home/way-back/vendor"] {
        let home = home();
        write_skills(&home, &["vendor/a", "~/private/a"]);
        std::os::unix::fs::symlink(home.path(""), home.path("~/way-back")).unwrap();
        home.run("add ./vendor --yes").exits(0);
        home.write(LOCK, home.read(LOCK).replace("\"vendor\"", &format!("\"{spelled}\"")));
        home.delete(".agents");
        home.delete("~/.local");
        home.run("sync --yes").exits(0);
        home.delete("vendor");
        std::os::unix::fs::symlink(home.path("~/private"), home.path("vendor")).unwrap();
        home.run("update --yes").exits(4).says("outside the project");
    }
}

#[cfg(unix)]
#[test]
fn no_link_leads_out_of_a_folder_or_out_of_the_project() {
    use std::os::unix::fs::symlink;
    let home = home();
    write_skills(&home, &["skills/a"]);
    home.write("skills/shared.md", "Shared.");
    home.write("~/key", "Private.");
    symlink(home.path("skills/shared.md"), home.path("skills/a/inside.md")).unwrap();
    symlink(home.path("~/key"), home.path("skills/a/outside.md")).unwrap();
    std::os::unix::net::UnixListener::bind(home.path("skills/a/socket")).unwrap();
    home.run("./skills --yes").exits(0).says("`outside.md` is left out").says("socket");
    assert_eq!(home.files(".agents/skills/a"), ["SKILL.md", "inside.md"]);

    let other = teammate_of(&home);
    symlink(home.path("skills"), other.path("skills")).unwrap();
    other.run("sync --yes").exits(4).says("outside the project");
}

#[test]
fn a_path_that_has_no_skills_is_named() {
    let home = home();
    home.write("empty/notes.txt", "Notes.");
    home.run("./nope --yes").exits(2).says("./nope does not exist");
    home.run("./empty --yes").exits(3).says("offers no skills");
    home.run("./empty/notes.txt --yes").exits(1).says("is not a folder");
    home.run("./empty --path ../x --yes").exits(2).says("leads out of its source");
    write_skills(&home, &["empty/a"]);
    home.configure("[limits]\ntree-entries = 2");
    home.run("./empty --yes").exits(1).says("`tree-entries`");
    home.configure("[limits]\ntree-entries = 3");
    home.run("./empty --yes").exits(0);
}
