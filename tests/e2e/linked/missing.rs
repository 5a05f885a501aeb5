//! What a skill refers to and will not have is named.

use skillfetch_testkit::Member::File;
use skillfetch_testkit::{Output, Reply, Site, skill_md, zip};

use super::related;
use crate::home;

/// The messages with `code` in the review of the first skill.
fn remarks(output: &Output, code: &str) -> Vec<String> {
    let all = output.json()["skills"][0]["diagnostics"].as_array().unwrap().clone();
    let with_code = all.iter().filter(|remark| remark["code"] == code);
    with_code.map(|remark| remark["message"].as_str().unwrap().to_owned()).collect()
}

fn add_lone(site: &Site, body: &str) -> String {
    format!("{} --yes --json", site.file("/a/SKILL.md", skill_md("a", body)).url("/a/SKILL.md"))
}

#[test]
fn a_folder_beside_a_lone_skill_md_cannot_be_listed() {
    for path in
        ["references/styles/", "references/items/{slug}.md", "templates/*.html", "references/"]
    {
        let (site, body) = (Site::start(), format!("Read {path} first."));
        site.publish(&[("a", skill_md("a", &body))]);
        for add in [add_lone(&site, &body), format!("{} --yes --json", site.origin())] {
            let [remark] = &remarks(&home().run(&add).exits(0), "linked-file")[..] else {
                panic!("{path}")
            };
            assert!(
                remark.contains(path) && remark.contains("cannot be listed over HTTP"),
                "{remark}"
            );
        }
        assert!(site.take_skill_paths().iter().all(|path| path.ends_with("/SKILL.md")));
    }
}

#[test]
fn paths_in_bold_and_from_the_skills_root_are_followed() {
    for naming in ["references/b.md", "[b](references/b.md)", "[b](b.md)", "see b.md"] {
        let (home, site) = (home(), Site::start());
        site.file("/a/reference/x.md", "X.")
            .file("/a/references/a.md", naming)
            .file("/a/references/b.md", "B.");
        let output =
            home.run(&add_lone(&site, "Read **reference/x.md** and references/a.md.")).exits(0);
        assert_eq!(remarks(&output, "linked-file"), [""; 0], "{naming}");
        let files = ["SKILL.md", "reference/x.md", "references/a.md", "references/b.md"];
        assert_eq!(home.files(".agents/skills/a"), files);
        assert_eq!(site.take_skill_paths(), files.map(|path| format!("/a/{path}")));
    }
}

#[test]
fn a_doubtful_path_is_taken_if_it_is_there_and_never_fails_the_skill() {
    let (home, site) = (home(), Site::start());
    site.file("/a/agents/grader.md", "G.").file("/a/references/aws.md", "A.");
    let body = "Read agents/grader.md and docs/notes.md. Pick one (e.g. references/aws.md, references/gcp.md).";
    let output = home.run(&add_lone(&site, body)).exits(0);
    assert_eq!(remarks(&output, "linked-file"), [""; 0]);
    assert_eq!(
        home.files(".agents/skills/a"),
        ["SKILL.md", "agents/grader.md", "references/aws.md"]
    );
    site.reply("/a/docs/notes.md", Reply::status(400));
    home.run(&format!("{} -g --refresh", add_lone(&site, body))).exits(0).says("docs/notes.md");
}

#[test]
fn an_archive_a_folder_and_a_list_of_files_are_held_to_their_references() {
    let (site, text) =
        (Site::start(), skill_md("a", "Read [one](one.md), then run scripts/go.sh."));
    let archive =
        zip(&[File("SKILL.md", text.as_bytes()), File("one.md", b"On to [two](two.md).")]);
    site.file("/a.zip", archive)
        .file(Site::OLD_INDEX, r#"{"skills": [{"name": "a", "files": ["SKILL.md", "one.md"]}]}"#)
        .file("/.well-known/skills/a/SKILL.md", &text)
        .file("/.well-known/skills/a/one.md", "On to [two](two.md).");
    for source in [&site.url("/a.zip"), &site.origin(), "./a"] {
        let home = home();
        home.write("a/SKILL.md", &text);
        home.write("a/one.md", "On to [two](two.md).");
        assert_eq!(
            remarks(&home.run(&format!("{source} --yes --json")).exits(0), "linked-file"),
            ["it refers to files that are missing from it: scripts/go.sh, two.md"]
        );
    }
}

#[test]
fn a_file_of_another_skill_is_named_unless_that_skill_comes_too() {
    let home = home();
    home.write(
        "all/a/SKILL.md",
        skill_md("a", "See [b](../b/SKILL.md) and [rules](../../RULES.md)."),
    );
    home.write("all/b/SKILL.md", skill_md("b", "B."));
    home.run("./all -s a --dry-run").exits(0).says("../b/SKILL.md").says("../../RULES.md");
    home.run("./all --all --dry-run").exits(0).never_says("../b/SKILL.md").says("../../RULES.md");
}

#[test]
fn a_required_skill_is_shown_in_the_review() {
    let site = Site::start();
    for field in
        ["requires: [helper-skill]", "requires: helper-skill", "requires: {skills: [helper-skill]}"]
    {
        site.publish(&[related("a", field), related("helper-skill", "")]);
        for (source, advice) in [
            (format!("{} -s a", site.origin()), "; add that with --skill helper-skill"),
            (format!("{} --all", site.origin()), ", which is installed with it"),
            (site.url("/skills/a/SKILL.md"), ", which the site does not list"),
        ] {
            let output = home().run(&format!("{source} --dry-run --json")).exits(0);
            assert_eq!(
                remarks(&output, "related-skill"),
                [format!("it requires `helper-skill`{advice}")]
            );
        }
    }
}

#[test]
fn every_file_that_a_template_links_comes_along() {
    let (home, site) = (home(), Site::start());
    let link = |number: usize| {
        site.file(&format!("/a/examples/{number}.txt"), "X.");
        format!("[]({number}.txt)")
    };
    site.file("/a/examples/index.md", (0..120).map(link).collect::<String>());
    home.run(&add_lone(&site, "Pick from examples/index.md.")).exits(0);
    assert_eq!(home.files(".agents/skills/a").len(), 122);
}
