//! Taking over from npm `skills` and `gh skill`.

use std::fs::Permissions;
use std::os::unix::fs::{PermissionsExt as _, symlink};
use std::process::Command;

use serde_json::{Value, json};
use skillfetch_testkit::Member::{File, Script, Symlink};
use skillfetch_testkit::{Home, Output, Site, skill_md};

use super::{LOCK, MAIN, locked, revise, served, teammate_of, write_skills};
use crate::home;

fn npm_skills(home: &Home, arguments: &str) {
    let program = concat!(env!("CARGO_MANIFEST_DIR"), "/target/peers/bin/skills");
    let mut command = home.command_of(Command::new(program), arguments);
    Output::new(arguments, &command.output().unwrap()).exits(0);
}

fn mode_in_a(home: &Home, name: &str) -> u32 {
    let path = home.path(&format!(".agents/skills/a/{name}"));
    fs_err::metadata(path).unwrap().permissions().mode() & 0o777
}

fn write_npm_lock(home: &Home, skills: &Value) {
    home.write("skills-lock.json", json!({"version": 1, "skills": skills}).to_string());
}

#[test]
#[ignore = "needs git, and the peer that tests/peers/install installs"]
fn what_npm_skills_installed_is_imported_verifies_updates_and_keeps_its_edit() {
    for (flag, root) in [("", ""), ("-g", "~/")] {
        let (home, (_forge, repository, url), site) =
            (home().with_programs(), served(), Site::start());
        repository.commit(
            "main",
            &[Script("skills/a/run.sh", b"echo a"), Script("skills/a/metadata.json", b"{}")],
            "",
        );
        let publish =
            |body| site.index("", &[site.index_entry("c", "/c/SKILL.md", skill_md("c", body))]);
        publish("First of c.");
        write_skills(&home, &["mine/d"]);
        for source in [url.as_str(), &site.origin(), "./mine"] {
            npm_skills(
                &home,
                &format!("add {source} --skill '*' --agent claude-code codex -y {flag}"),
            );
        }
        let path = |rest: &str| format!("{root}.agents/skills/{rest}");
        home.write(&path("b/SKILL.md"), skill_md("b", "My own words."));
        // The repository moves on before the import, which must not make `a` look edited.
        revise(&repository, "a", "Second of a.");
        let theirs =
            if flag.is_empty() { "skills-lock.json" } else { "~/.agents/.skill-lock.json" };
        let (their_lock, links) = (home.read(theirs), home.tree(&format!("{root}.claude")));
        assert!(links["skills/a"].starts_with(b"-> "));

        assert_eq!(home.run("list --json").column("unmanaged", "name"), ["a", "b", "c", "d"]);
        home.run("list").says(&format!("`skillfetch import {flag}`").replace(" `", "`"));
        let import = home.run(&format!("import {flag} --yes --json")).exits(0);
        assert_eq!(import.column("skills", "pinned"), [false, true, false, false]);
        assert_eq!(home.run("list --json").json()["unmanaged"], json!([]));
        home.run(&format!("verify {flag}")).exits(0);

        revise(&repository, "b", "Second of b.");
        publish("Second of c.");
        home.write("mine/d/SKILL.md", skill_md("d", "Second of d."));
        home.run(&format!("update {flag} --yes"))
            .exits(0)
            .says("Updated 3 skills")
            .says("`b` is pinned");
        for (name, body) in [
            ("a", "Second of a."),
            ("b", "My own words."),
            ("c", "Second of c."),
            ("d", "Second of d."),
        ] {
            assert_eq!(
                home.read(&format!("{root}.claude/skills/{name}/SKILL.md")),
                skill_md(name, body)
            );
        }
        home.run(&format!("verify {flag}")).exits(0);
        assert_eq!((home.read(theirs), home.tree(&format!("{root}.claude"))), (their_lock, links));
    }
}

#[test]
#[ignore = "needs git"]
fn what_gh_installed_is_found_at_its_commit_and_updates() {
    let (home, (_forge, repository, url)) = (home(), served());
    let first = repository.commit("main", &[Script("skills/a/run.sh", b"echo a")], "");
    let tree = repository.git("rev-parse main:skills/a");
    let rewritten = format!(
        "---\ndescription: Use for a.\nmetadata:\n  github-path: skills/a\n  github-ref: refs/heads/main\n  \
         github-repo: {url}\n  github-tree-sha: {tree}\nname: a\n---\nFirst of a.\n"
    );
    home.write(MAIN, &rewritten);
    home.write(".agents/skills/a/notes/more.md", "More of a.");
    home.write(".agents/skills/a/run.sh", "echo a");
    revise(&repository, "a", "Second of a.");

    home.run("import --yes").exits(0).says("its installer rewrote its frontmatter");
    assert_eq!((home.read(MAIN), &locked(&home, "a")["commit"]), (rewritten, &json!(first)));
    assert_eq!(locked(&home, "a")["executable"], json!(["run.sh"]));
    assert_eq!(mode_in_a(&home, "run.sh") & 0o100, 0o100);
    home.run("verify").exits(0);
    home.run("update --yes").exits(0);
    assert_eq!(home.read(MAIN), skill_md("a", "Second of a."));
    assert_eq!(locked(&home, "a")["executable"], json!(["run.sh"]));
}

#[test]
#[ignore = "needs git, and the peer that tests/peers/install installs"]
fn an_untouched_copy_is_no_edit_however_its_source_has_changed() {
    let (home, (_forge, repository, url)) = (home().with_programs(), served());
    let names = ["cache", "crlf", "dot", "link", "moved"];
    for name in names {
        revise(&repository, name, "First.");
    }
    let members = [
        File(".gitattributes", b"skills/crlf/* text eol=crlf"),
        File("skills/crlf/latin-1.txt", b"caf\xe9\n"),
        File("skills/cache/__pycache__/a.pyc", b"1"),
        File("skills/dot/.env.example", b"1"),
        File("shared/notes.md", b"1"),
        Symlink("skills/link/notes.md", "../../shared/notes.md"),
    ];
    repository.commit("main", &members, "D skills/a\nD skills/b");
    npm_skills(&home, &format!("add {url} --skill '*' --agent codex -y"));
    for name in ["crlf", "moved"] {
        revise(&repository, name, "Second.");
    }
    repository.write(&[("skills/dot/.env.example", "2"), ("shared/notes.md", "2")]);
    repository.commit("main", &[], "R skills/moved skills/group/moved");

    let import = home.run("import --yes --json").exits(0);
    assert_eq!(import.column("skills", "name"), names);
    assert_eq!(import.column("skills", "pinned"), [false; 5]);
    teammate_of(&home).run("sync --yes").says("Synced 4 skills");
    home.run("update --yes").exits(0).says("Updated 4 skills");
    for (path, content) in [
        ("crlf/SKILL.md", skill_md("crlf", "Second.").as_str()),
        ("moved/SKILL.md", &skill_md("moved", "Second.")),
        ("dot/.env.example", "2"),
        ("link/notes.md", "2"),
    ] {
        assert_eq!(home.read(&format!(".agents/skills/{path}")), content);
    }
}

#[test]
#[ignore = "needs git"]
fn an_edit_is_locked_at_the_commit_that_it_started_from() {
    for (own, is_of_oldest) in [("One.\nTwo.\nMine.", false), ("Mine.", true)] {
        let (home, (_forge, repository, url)) = (home(), served());
        let oldest = repository.git("rev-parse main");
        let copied = revise(&repository, "b", "One.\nTwo.");
        revise(&repository, "b", "One.\nTwo, corrected.");
        home.write(".agents/skills/b/SKILL.md", skill_md("b", own));
        write_npm_lock(&home, &json!({"b": {"source": url, "sourceType": "git"}}));
        home.run("import --yes").exits(0).says("kept as your edit");
        assert_eq!(locked(&home, "b")["commit"], if is_of_oldest { oldest } else { copied });
        assert_eq!(home.run("outdated --json").column("skills", "status"), ["outdated"]);
    }
}

#[test]
fn a_skill_is_never_managed_in_the_folder_that_is_its_source() {
    let home = home();
    write_skills(&home, &[".agents/skills/a", "skills/b"]);
    write_npm_lock(&home, &json!({"a": {"source": "./.agents/skills", "sourceType": "local"}}));
    for command in ["import", "./.agents/skills --force", "./skills/b --agent openclaw --force"] {
        home.run(&format!("{command} --yes")).exits(1).says("is its own source");
    }
    assert!(!home.exists(LOCK));
}

#[test]
fn a_folder_is_matched_with_its_record_and_its_clutter_stays_out_of_the_lock() {
    let home = home();
    for (name, folder) in [("Foo_Bar", "foo_bar"), ("a", "a"), ("linked", "linked")] {
        home.write(&format!("mine/{folder}/SKILL.md"), skill_md(name, "Text."));
        home.write(&format!(".agents/skills/{folder}/SKILL.md"), skill_md(name, "Text."));
    }
    let local = json!({"source": "./mine", "sourceType": "local"});
    write_npm_lock(&home, &json!({"Foo_Bar": local, "a": local, "linked": local}));
    home.write(".agents/skills/a/env/pyvenv.cfg", "");
    home.write(".agents/skills/a/env/bin/activate", "");
    let linked = home.path(".agents/skills/linked/SKILL.md");
    fs_err::remove_file(&linked).unwrap();
    symlink(home.path("mine/linked/SKILL.md"), linked).unwrap();

    let import = home.run("import --yes --json").exits(1).says("SKILL.md is a link");
    assert_eq!(import.column("skills", "name"), ["a", "foo_bar"]);
    assert_eq!(import.column("skills", "pinned"), [false, false]);
    assert!(!home.read(LOCK).contains("activate"));
    assert!(home.exists(".agents/skills/a/env/bin/activate"));
}

#[test]
fn a_link_that_remove_leaves_behind_is_named() {
    let home = home();
    write_skills(&home, &["mine/a"]);
    home.write(MAIN, home.read("mine/a/SKILL.md"));
    fs_err::create_dir_all(home.path(".claude/skills")).unwrap();
    symlink("../../.agents/skills/a", home.path(".claude/skills/a")).unwrap();
    write_npm_lock(&home, &json!({"a": {"source": "mine", "sourceType": "local"}}));
    home.run("import --yes").exits(0).says("commit them for your team");
    home.run("remove a --yes").exits(0).says("the link .claude/skills/a will lead nowhere");
    home.run("./mine --agent claude-code --yes").exits(1).says("a link that leads nowhere");
}

#[test]
fn what_cannot_be_imported_is_named_and_stays_as_it_is() {
    let home = home();
    write_skills(&home, &["mine/a", "mine/absent"]);
    for name in ["a", "gone", "odd", "unknown", "with.dot"] {
        home.write(&format!(".agents/skills/{name}/SKILL.md"), skill_md(name, "mine/a"));
    }
    let local = |source| json!({"source": source, "sourceType": "local"});
    write_npm_lock(
        &home,
        &json!({
            "a": local("./mine"), "absent": local("./mine"), "with.dot": local("./mine"),
            "gone": local("./deleted"), "odd": {"source": "x", "sourceType": "carrier-pigeon"},
        }),
    );
    let before = home.tree(".agents");
    home.run("import --yes")
        .exits(1)
        .says("Imported 1 skill")
        .says("skipped `gone`: its source is gone")
        .says("carrier-pigeon")
        .says("skipped `with.dot`")
        .says("no record says where `unknown` is from")
        .says("`absent` is recorded but not on disk");
    assert_eq!(home.tree(".agents"), before);
    let list = home.run("list --json");
    assert_eq!(
        (list.column("skills", "name").len(), list.column("unmanaged", "name").len()),
        (1, 4)
    );

    home.write("skills-lock.json", "{\n<<<<<<< ours");
    home.run("import --yes").exits(1).says("skills-lock.json").says("line 2");
}

#[test]
fn an_edit_is_kept_byte_for_byte_and_can_be_given_up_and_had_back() {
    let home = home();
    write_skills(&home, &["mine/a"]);
    home.write("mine/a/dropped.md", "Deleted by the user.");
    home.write(MAIN, "\u{feff}---\r\nname: a\r\ndescription: Mine.\r\n---\r\nMine.");
    home.write(".agents/skills/a/added.md", "Added.");
    home.write(".agents/skills/a/.env", "TOKEN=1");
    fs_err::create_dir_all(home.path(".claude/skills")).unwrap();
    symlink("../../.agents/skills/a", home.path(".claude/skills/a")).unwrap();
    write_npm_lock(&home, &json!({"a": {"source": "mine", "sourceType": "local"}}));
    let edit = home.tree(".agents");

    home.run("import --yes").exits(0).says("kept as your edit");
    assert_eq!(home.tree(".agents"), edit);
    assert!(!home.read(LOCK).contains(".env"));
    home.run("sync --yes").exits(0).says("as the lock says");
    home.run("import --yes").exits(0).says("there is no skill to import");
    home.run("./mine --yes --force").exits(0);
    assert_eq!(home.read(".claude/skills/a/SKILL.md"), skill_md("a", "mine/a"));
    home.run("pin a 1").exits(0);
    assert_eq!(home.tree(".agents"), edit);
}

#[test]
fn a_cloned_record_is_no_consent() {
    let (home, site) = (home(), crate::site_with(&["b"]));
    write_skills(&home, &["~/private/a", ".agents/skills/a", ".agents/skills/b"]);
    write_npm_lock(
        &home,
        &json!({
            "a": {"source": "../home/private", "sourceType": "local"},
            "b": {"source": "127.0.0.1", "sourceUrl": site.origin(), "sourceType": "well-known"},
        }),
    );
    home.run("import").exits(4).says("b is from");
    assert_eq!(site.take_paths().len(), 0);
    home.run("import a --yes").exits(4).says("--allow-origin file://");
    home.configure("require = 'digest'");
    home.run("import b --yes").exits(5);
    assert!(!home.exists(LOCK));
}

#[test]
fn an_import_only_adds_to_a_folder() {
    let home = home();
    let set_mode = |path: &str, mode| {
        fs_err::set_permissions(home.path(path), Permissions::from_mode(mode)).unwrap();
    };
    for (folder, [own, script]) in
        [("mine/a", [0o644, 0o755]), (".agents/skills/a", [0o700, 0o600])]
    {
        home.write(&format!("{folder}/SKILL.md"), skill_md("a", "Text."));
        for (name, mode) in [("own.sh", own), ("script.sh", script)] {
            home.write(&format!("{folder}/{name}"), "true");
            set_mode(&format!("{folder}/{name}"), mode);
        }
    }
    home.write("mine/a/metadata.json", "{}");
    home.write(".agents/skills/a/metadata.json/.mine", "Mine.");
    write_npm_lock(&home, &json!({"a": {"source": "mine", "sourceType": "local"}}));
    home.run("import --yes").exits(0);
    assert_eq!(home.read(".agents/skills/a/metadata.json/.mine"), "Mine.");
    assert_eq!(["own.sh", "script.sh"].map(|name| mode_in_a(&home, name)), [0o700, 0o700]);
}

#[test]
fn a_folder_over_the_limit_on_a_skill_is_refused_before_it_is_read() {
    let home = home();
    write_skills(&home, &["mine/a", "mine/b", ".agents/skills/a", ".agents/skills/b"]);
    let record = json!({"source": "./mine", "sourceType": "local"});
    write_npm_lock(&home, &json!({"a": record, "b": record}));
    home.configure("[limits]\nunpacked-bytes = 1000");
    home.write(".agents/skills/a/data/large.bin", [0; 1000]);
    home.write(".agents/skills/b/node_modules/large.bin", [0; 1000]);
    home.run("import --yes").exits(1).says("(limit `unpacked-bytes`)").says("move the large files");
    assert_eq!(home.run("list --json").column("skills", "name"), ["b"]);
    assert!(home.exists(".agents/skills/a/data/large.bin"));
}
