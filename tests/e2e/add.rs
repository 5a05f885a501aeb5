//! What `add` writes, and where.

use serde_json::json;
use skillfetch_testkit::Member::{File, Script};
use skillfetch_testkit::{Reply, Site, sha256, skill_md, tar_gz, zip};

use crate::{add_all, home, site_with};

#[test]
fn the_transcript_and_the_lock_of_an_install() {
    let (home, site) = (home(), Site::start());
    let text = skill_md("orders", "Status: !`git status`");
    site.publish(&[("orders", &text)]);
    let (origin, hash) = (site.origin(), sha256(&text));

    let output = home.run(&format!("{origin} --yes")).exits(0);
    let review = format!(
        "Found 1 skill at {origin}/llms.txt

orders
  about     Use for orders.
  origin    {origin}
  url       /skills/orders/SKILL.md
  proof     digest: sha256 {} matches the listing
  files     SKILL.md       73 B
  tokens    about 6 in every prompt, and 19 when loaded
  into      .agents/skills/orders
  reach     runs git (SKILL.md:6)
  findings  SKILL.md:6 runs a command when the skill loads
            │ !`git status`

",
        &hash[..12]
    );
    assert_eq!(output.stderr, review);
    assert_eq!(output.stdout, "Installed 1 skill\n + orders  .agents/skills/orders\n");
    assert_eq!(home.files(""), [".agents/skills/orders/SKILL.md", "skillfetch.lock"]);
    assert_eq!(home.read(".agents/skills/orders/SKILL.md"), text);
    let lock = format!(
        r#"# Written by skillfetch. `skillfetch sync` installs exactly what is listed here.
version = 1

[skills.orders]
source = "{origin}/"
discovery = "{origin}/llms.txt"
listed-as = "orders"
url = "{origin}/skills/orders/SKILL.md"
sha256 = "{hash}"
proof = "digest"
targets = [".agents/skills"]
enabled = true
pinned = false

[skills.orders.files]
"SKILL.md" = "{hash}"
"#
    );
    assert_eq!(home.read("skillfetch.lock"), lock);
}

#[test]
fn picking_one_of_twenty_requests_one() {
    let names: Vec<String> = (1..=20).map(|number| format!("s{number}")).collect();
    let (home, site) = (home(), site_with(&names.iter().map(String::as_str).collect::<Vec<_>>()));
    home.run(&format!("{} --list", site.origin())).exits(0).says("s20");
    assert_eq!(site.take_skill_paths(), [""; 0]);
    home.run(&format!("{} --skill s7 --yes", site.origin())).exits(0);
    assert_eq!(site.take_skill_paths(), ["/skills/s7/SKILL.md"]);
}

#[test]
fn picked_skills_are_downloaded_at_the_same_time() {
    let (home, site) = (home(), site_with(&["a", "b", "c"]));
    for name in ["a", "b", "c"] {
        site.reply(
            &format!("/skills/{name}/SKILL.md"),
            Reply::ok(skill_md(name, &format!("Secret of {name}."))).needs_company(3),
        );
    }
    add_all(&home, &site);
    assert_eq!(home.files(".agents/skills").len(), 3);
}

#[test]
fn archives_keep_their_files_and_the_execute_bit() {
    let (home, site) = (home(), Site::start());
    let (first, second) = (skill_md("a", "A."), skill_md("b", "B."));
    let others = [Script("scripts/run.sh", b"#!/bin/sh\n"), File("logo.png", b"\x89\0\xff")];
    site.publish(&[
        ("a", tar_gz(&[&[File("SKILL.md", first.as_bytes())], &others[..]].concat())),
        ("b", zip(&[&[File("SKILL.md", second.as_bytes())], &others[..]].concat())),
    ]);
    home.run(&format!("{} --all --yes", site.origin()))
        .exits(0)
        .says("scripts/run.sh 10 B executable");
    for name in ["a", "b"] {
        assert_eq!(home.tree(&format!(".agents/skills/{name}"))["logo.png"], b"\x89\0\xff");
        #[cfg(unix)]
        for (file, mode) in [("scripts/run.sh", 0o755), ("SKILL.md", 0o644), ("scripts", 0o755)] {
            let metadata =
                home.path(&format!(".agents/skills/{name}/{file}")).symlink_metadata().unwrap();
            assert_eq!(std::os::unix::fs::MetadataExt::mode(&metadata) & 0o7777, mode, "{file}");
        }
    }
}

#[test]
fn one_failing_skill_is_named_and_stops_no_other() {
    let (home, site) = (home(), Site::start());
    let good = skill_md("good", "Good.");
    site.llms_txt("- [gone](/gone/SKILL.md): G.\n- [link](/link/SKILL.md): L.\n- [evil](/evil.tar.gz): E.\n- [good](/good/SKILL.md): G.")
        .file("/link/SKILL.md", "../../x/SKILL.md")
        .file("/evil.tar.gz", tar_gz(&[File("SKILL.md", good.as_bytes()), File("../../escaped", b"x")]))
        .file("/good/SKILL.md", &good);
    let output =
        home.run(&format!("{} -s gone link evil good absent -y --json", site.origin())).exits(5);
    let failures: Vec<_> =
        output.column("failures", "error").iter().map(|error| error["code"].clone()).collect();
    assert_eq!(failures, ["unknown-skill", "not-found", "invalid-content", "unsafe-archive"]);
    assert_eq!(output.column("failures", "name"), ["absent", "gone", "link", "evil"]);
    output.says("the file starts with `../../x/SKILL.md`");
    assert_eq!(home.files(""), [".agents/skills/good/SKILL.md", "skillfetch.lock"]);
}

#[test]
fn the_same_bytes_again_change_nothing() {
    let (home, site) = (home(), site_with(&["a"]));
    add_all(&home, &site);
    let modified = || {
        ["skillfetch.lock", ".agents/skills/a/SKILL.md"]
            .map(|path| home.path(path).metadata().unwrap().modified().unwrap())
    };
    let before = (home.tree(""), home.tree("~/.local"), modified());
    home.run(&format!("{}/ --yes", site.origin())).exits(0).says("a is already installed");
    assert_eq!((home.tree(""), home.tree("~/.local"), modified()), before);
}

#[test]
fn the_bytes_are_installed_as_served_with_a_warning_where_agents_may_skip_them() {
    let (home, site) = (home(), Site::start());
    let text = "\u{feff}---\r\nname: Acme:Design\r\ndescription: Use when: drawing\r\nversion: 1.10\r\nrequires: {programs: [jq]}\r\n---\r\nBody.\r\n";
    site.publish(&[("design", text)]);
    (home.run(&format!("{} --yes", site.origin())).exits(0))
        .says("acme-design 1.10")
        .says("byte order mark; some agents skip")
        .says("SKILL.md:3:22: invalid YAML")
        .says("requires jq (programs)")
        .says("`Acme:Design`, listed as `design`");
    assert_eq!(home.read(".agents/skills/acme-design/SKILL.md"), text);
}

#[test]
fn destinations_follow_the_agents_and_the_scope() {
    let site = site_with(&["a"]);
    for (present, flags, written) in [
        ("", "", vec!["project/.agents/skills"]),
        ("~/.claude/settings.json", "", vec!["project/.agents/skills", "project/.claude/skills"]),
        (".roo/rules.md", "", vec!["project/.agents/skills", "project/.roo/skills"]),
        ("~/.openclaw/config", "", vec!["project/.agents/skills"]),
        ("", "-a openclaw codex cursor", vec!["project/.agents/skills", "project/skills"]),
        ("", "--dir ../vendor", vec!["project/vendor"]),
        ("", "--dir ../../elsewhere", vec!["elsewhere"]),
        (
            "~/.codeium/windsurf/x",
            "-g",
            vec!["home/.agents/skills", "home/.codeium/windsurf/skills"],
        ),
        ("", "-g -a claude-code,hermes-agent", vec!["hermes/skills", "home/.claude/skills"]),
    ] {
        let mut home = home();
        let hermes = home.path("/hermes");
        home.set("HERMES_HOME", hermes).enter("src");
        if !present.is_empty() {
            home.write(present, "");
        }
        home.run(&format!("{} --yes {flags}", site.origin())).exits(0);
        let files = home.files("/");
        assert_eq!(
            files.iter().filter_map(|file| file.strip_suffix("/a/SKILL.md")).collect::<Vec<_>>(),
            written,
            "{flags}"
        );
        let is_project = written[0].starts_with("project");
        assert_eq!(
            (
                home.exists("skillfetch.lock"),
                home.exists("~/.local/share/skillfetch/skillfetch.lock")
            ),
            (is_project, !is_project)
        );
        let listed = home.run("list --json").exits(0);
        assert_eq!(listed.column("skills", "scope"), [if is_project { "project" } else { "user" }]);
        assert_eq!(listed.json()["skills"][0]["paths"].as_array().unwrap().len(), written.len());
    }
}

#[cfg(unix)]
#[test]
fn targets_that_are_one_folder_are_one_target() {
    let (home, site) = (home(), site_with(&["a"]));
    home.write(".claude/settings.json", "");
    std::os::unix::fs::symlink("../.agents/skills", home.path(".claude/skills")).unwrap();
    add_all(&home, &site);
    assert!(home.read("skillfetch.lock").contains("targets = [\".agents/skills\"]"));
    assert!(home.path(".claude/skills").is_symlink() && home.exists(".claude/skills/a/SKILL.md"));
}

#[test]
fn a_name_that_is_taken_is_a_conflict_that_as_resolves() {
    let (home, first, second) = (home(), site_with(&["ui"]), site_with(&["ui"]));
    add_all(&home, &first);
    let before = home.tree("");
    home.run(&format!("{} --yes --force", second.origin()))
        .exits(1)
        .says(&first.origin())
        .says("--as");
    assert_eq!(home.tree(""), before);
    home.run(&format!("{} --yes --as other-ui", second.origin())).exits(0);
    assert_eq!(
        home.run("list --json").column("skills", "origin"),
        [json!(second.origin()), json!(first.origin())]
    );
}

#[test]
fn a_folder_of_the_users_is_replaced_only_by_force_and_saved_first() {
    let (home, site) = (home(), site_with(&["a"]));
    home.write(".agents/skills/a/SKILL.md", "My own work.");
    home.run(&format!("{} --yes", site.origin())).exits(1).says("--as").says("--force");
    assert_eq!(home.files("").len(), 1);
    home.run(&format!("{} --yes --force", site.origin())).exits(0).says("saved as version 1");
    assert!(home.read(".agents/skills/a/SKILL.md").contains("Secret of a."));
    home.run("pin a 1").exits(0);
    assert_eq!(home.read(".agents/skills/a/SKILL.md"), "My own work.");
}

#[test]
fn show_and_remove_follow_an_install() {
    let (home, site) = (home(), site_with(&["a", "b"]));
    add_all(&home, &site);
    home.run("show a").exits(0).says("Use for a.").says(&site.url("/skills/a/SKILL.md"));
    home.run("remove a").exits(4).says("--yes");
    home.run("remove a --yes").exits(0);
    assert_eq!(home.files(".agents/skills"), ["b/SKILL.md"]);
    home.run("show a").exits(1).says("no skill `a` is installed");
}
