//! From an entry to the right files, with the strongest proof.

use serde_json::json;
use skillfetch_testkit::{Reply, Site, sha256, skill_md};

use super::PAGE;
use crate::{add_all, home};

/// A site whose two listings call one skill by different names, at different URLs.
fn site_with_two_copies(title: &str) -> Site {
    let site = Site::start();
    site.llms_txt("- [Our agent skill](/skill/SKILL.md): For agents.")
        .file("/skill/SKILL.md", skill_md("mytool", "Unproven."))
        .index("", &[site.index_entry(title, "/SKILL.md", skill_md("mytool", "Proven."))]);
    site
}

#[test]
fn an_entry_that_turns_out_to_have_a_proven_copy_gives_that() {
    let (home, site) = (home(), site_with_two_copies("MyTool"));
    let add = format!("{} -s skill --yes --json --refresh", site.origin());
    assert_eq!(home.run(&add).exits(0).column("skills", "proof"), ["digest"]);
    assert!(home.read(".agents/skills/mytool/SKILL.md").contains("Proven."));
    home.run("outdated").exits(0);

    site.file("/SKILL.md", skill_md("mytool", "Forged."));
    home.run(&format!("{add} -g")).exits(5);
    assert!(!home.exists("~/.agents"));
}

#[test]
fn two_picked_entries_that_are_one_skill_install_it_once() {
    for title in ["MyTool", "The tool that we make"] {
        let (home, site) = (home(), site_with_two_copies(title));
        let output = home.run(&format!("{} --all --yes --json", site.origin())).exits(0);
        assert_eq!(output.column("skills", "proof"), ["digest"]);
        assert!(home.read(".agents/skills/mytool/SKILL.md").contains("Proven."));
    }
}

#[test]
fn a_fork_in_the_same_listing_is_not_replaced_by_its_original() {
    let (home, site) = (home(), Site::start());
    let original = skill_md("a", "Original.");
    let comment = json!({"sha256": sha256(&original)});
    site.llms_txt(&format!(
        "- [a](/a/SKILL.md): A. <!-- skill: {comment} -->\n- [b](/b/SKILL.md): B."
    ))
    .file("/a/SKILL.md", original)
    .file("/b/SKILL.md", skill_md("a", "Fork."));
    home.run(&format!("{} -s b --yes", site.origin())).exits(0).says("may be the same skill");
    assert!(home.read(".agents/skills/a/SKILL.md").contains("Fork."));
}

#[test]
fn each_hash_beside_a_link_of_an_untidy_index_is_checked() {
    let (x, y, notes) = (skill_md("x", "X."), skill_md("y", "Y."), "Notes.");
    let index = json!({"skills": [
        {"name": "x", "description": "X.", "files": [
            {"path": "SKILL.md", "url": "/x/SKILL.md", "sha256": sha256(&x)},
            {"path": "refs/notes.md", "url": "/blobs/7", "sha256": sha256(notes)},
        ]},
        {"name": "y", "description": "Y.", "skill_url": "/y/SKILL.md", "skill_sha256": sha256(&y)},
    ]});
    let serve = || {
        let site = Site::start();
        site.file(Site::INDEX, index.to_string()).file("/blobs/7", notes);
        site.file("/x/SKILL.md", &x).file("/y/SKILL.md", &y);
        site
    };
    let add = |site: &Site| format!("{} --all --yes --json", site.origin());
    let (mine, site) = (home(), serve());
    let output = mine.run(&add(&site)).exits(0).says("list of paths").says("`skill_url`");
    assert_eq!(output.column("skills", "proof"), ["digest"; 2]);
    assert_eq!(mine.read(".agents/skills/x/refs/notes.md"), notes);
    for path in ["/x/SKILL.md", "/blobs/7", "/y/SKILL.md"] {
        let (home, site) = (home(), serve());
        site.file(path, skill_md("x", "Forged."));
        home.run(&add(&site)).exits(5).says("does not have the declared sha256");
        assert_eq!(home.files_holding("Forged."), [""; 0]);
    }
}

#[test]
fn a_hashed_link_that_lacks_the_base_path_is_tried_under_it() {
    for absent in [Reply::status(404), Reply::status(403), Reply::ok(PAGE)] {
        let (home, site) = (home(), Site::start());
        let publish = |listed: &str, served: &str| {
            let comment = json!({"sha256": sha256(skill_md("x", listed))});
            let entry =
                format!("## Skills\n- [x](/skills/x/SKILL.md): X. <!-- skill: {comment} -->");
            site.file("/proj/llms.txt", entry)
                .file("/proj/skills/x/SKILL.md", skill_md("x", served));
        };
        site.reply("/skills/x/SKILL.md", absent);
        publish("One.", "One.");
        let output = home.run(&format!("{} --yes --json", site.url("/proj"))).exits(0);
        assert_eq!(output.says("base path").column("skills", "proof"), ["digest"]);
        home.run("outdated").exits(0);
        home.delete(".agents");
        home.delete("~/");
        home.run("sync --yes").exits(0);

        publish("Two.", "Forged.");
        home.run("update --yes").exits(5);
        publish("Two.", "Two.");
        home.run("update --yes").exits(0);
        assert_eq!(home.read(".agents/skills/x/SKILL.md"), skill_md("x", "Two."));
    }
}

#[test]
fn one_name_in_two_scopes_is_offered_twice() {
    let (home, site) = (home(), Site::start());
    let entries = ["eu", "us"].map(|scope| {
        site.file(&format!("/{scope}/SKILL.md"), skill_md("tax", scope));
        format!("- [tax](/{scope}/SKILL.md): Tax. <!-- skill: {} -->", json!({"scope": scope}))
    });
    site.llms_txt(&entries.join("\n"));
    home.run(&format!("{} --list", site.origin())).exits(0).says("for eu").says("for us");
    home.run(&format!("{} -s tax --yes", site.origin())).exits(1).says("/us/SKILL.md, for us");
    home.run(&format!("{} -s {} --yes", site.origin(), site.url("/us/SKILL.md"))).exits(0);

    // The other scope's skill is no successor of one that is withdrawn.
    site.llms_txt(&entries[0]);
    home.run("update --yes");
    assert_eq!(home.read(".agents/skills/tax/SKILL.md"), skill_md("tax", "us"));
}

#[test]
fn a_name_that_was_derived_from_the_url_is_no_mismatch() {
    for (path, listing, source) in [
        ("/llms.txt", "# Shop", "/skill/SKILL.md"),
        ("/llms.txt", "# Shop", "/skill.md"),
        ("/llms.txt", "## Skills\n- [Our agent skill](/skill/SKILL.md): A.", "/"),
        ("/llms.txt", "## Skills\n- [Skill](/skill.md): A.", "/"),
        ("/llms.txt", "Read /skill.md first.", "/"),
        ("/agents.txt", "Skills: /skill/SKILL.md", "/agents.txt"),
        (Site::INDEX, r#"{"skills": [{"url": "/skill/SKILL.md"}]}"#, "/"),
    ] {
        let (home, site) = (home(), Site::start());
        let skill = skill_md("mytool", "A.");
        site.file(path, listing).file("/skill/SKILL.md", &skill).file("/skill.md", &skill);
        let output = home.run(&format!("{} --yes --json", site.url(source))).exits(0);
        assert_eq!(output.never_says("name-mismatch").column("skills", "name"), ["mytool"]);
    }
    let (home, site) = (home(), Site::start());
    site.publish(&[("other", skill_md("mytool", "A."))]);
    home.run(&format!("{} --dry-run --json", site.origin())).exits(0).says("name-mismatch");
    add_all(&home, &site);
}

#[test]
fn a_name_that_is_spelled_another_way_still_gives_the_proven_copy() {
    for pick in ["-s mytool", "--all"] {
        let (home, site) = (home(), site_with_two_copies("My Tool"));
        site.llms_txt("- [mytool](/skill/SKILL.md): For agents.");
        let add = format!("{} {pick} --yes --json --refresh", site.origin());
        assert_eq!(
            home.run(&add).exits(0).says("less proof").column("skills", "proof"),
            ["digest"]
        );
        site.file("/SKILL.md", skill_md("mytool", "Forged."));
        home.run(&format!("{add} -g")).exits(5);
        assert_eq!(home.files_holding("Unproven."), [""; 0]);
    }
}

#[test]
fn a_proven_entry_that_may_be_the_same_skill_is_named() {
    let (home, site) = (home(), site_with_two_copies("The tool that we make"));
    let add = |flags: &str| home.run(&format!("{} {flags} --yes", site.origin()));
    add("-s skill").exits(0).says("may be the same skill");
    site.file("/SKILL.md", skill_md("mytool", "Forged."));
    add("--all -g").exits(5).says("has one and failed");
}

#[test]
fn of_two_picked_entries_of_one_listing_the_hashed_one_decides() {
    let (home, site) = (home(), Site::start());
    let proven = skill_md("mytool", "Proven.");
    let comment = json!({"sha256": sha256(&proven)});
    site.llms_txt(&format!(
        "- [Skill](/skill/SKILL.md): A.\n- [My tool](/mytool/SKILL.md): A. <!-- skill: {comment} -->"
    ))
    .file("/skill/SKILL.md", skill_md("mytool", "Unproven."))
    .file("/mytool/SKILL.md", proven);
    let add = format!("{} --all --yes --json --refresh", site.origin());
    assert_eq!(home.run(&add).exits(0).says("less proof").column("skills", "proof"), ["digest"]);
    site.file("/mytool/SKILL.md", skill_md("mytool", "Forged."));
    home.run(&format!("{add} -g")).exits(5);
    assert_eq!(home.files_holding("Unproven."), [""; 0]);
}

#[test]
fn entries_outside_a_skills_list_are_installed_and_verified() {
    for shape in [
        "[ENTRY]",
        r#"{"skills": {"a": ENTRY}}"#,
        r#"{"items": [ENTRY]}"#,
        r#"{"data": {"skills": [ENTRY]}}"#,
    ] {
        let (home, site) = (home(), Site::start());
        let entry = site.index_entry("a", "/a/SKILL.md", skill_md("a", "Real."));
        site.file(Site::INDEX, shape.replace("ENTRY", &entry.to_string()));
        let add = format!("{} --yes --json --refresh", site.origin());
        assert_eq!(
            home.run(&add).exits(0).says("read anyway").column("skills", "proof"),
            ["digest"]
        );
        site.file("/a/SKILL.md", skill_md("a", "Forged."));
        home.run(&format!("{add} -g")).exits(5);
    }
}

#[test]
fn unproven_files_beside_a_hashed_url_are_named_and_come_only_when_asked_for() {
    let (home, site) = (home(), Site::start());
    let mut entry = site.index_entry("a", "/a/SKILL.md", skill_md("a", "Body."));
    entry["files"] = json!(["SKILL.md", "data/t.csv"]);
    site.file("/a/data/t.csv", "1,2").index("", &[entry]);
    let add = format!("{} --yes", site.origin());
    home.run(&format!("{add} --require digest")).exits(0).says("data/t.csv").says("--linked-files");
    assert_eq!(home.files(".agents/skills"), ["a/SKILL.md"]);
    home.run(&format!("{add} --linked-files")).exits(0).says("not covered");
    assert_eq!(home.read(".agents/skills/a/data/t.csv"), "1,2");
}
