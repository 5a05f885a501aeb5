//! `update --merge` keeps both sides, or changes nothing.

use serde_json::json;
use skillfetch_testkit::{Home, Reply, Site, skill_md, utf16};

use super::{
    CLAUDE, SHARED, clone_of, copy, published, replace_in, run_without_effect, states, tides,
    version_kinds,
};
use crate::add_all;

const MERGE: &str = "update --merge --yes";
const FIRST: &str = "One.\n\nTwo.\n\nThree.";
const SECOND: &str = "One.\n\nTwo.\n\nTheir three.";
const MERGED: &str = "My one.\n\nTwo.\n\nTheir three.";

fn publish(site: &Site, body: &str, files: &[(&str, &str)]) {
    site.publish(&[("tides", tides(body, files))]);
}

fn installed_with(files: &[(&str, &str)]) -> (Home, Site) {
    let (home, site) = published();
    publish(&site, FIRST, files);
    add_all(&home, &site);
    (home, site)
}

fn main_of(folder: &str) -> String {
    format!("{folder}/SKILL.md")
}

#[test]
fn each_folder_keeps_its_own_edits_through_review_and_history() {
    let (home, site) = installed_with(&[("gone.md", "a\n"), ("kept.md", "a\n")]);
    replace_in(&home, &main_of(SHARED), "One.", "My one.");
    home.write(&format!("{CLAUDE}/kept.md"), "mine\n");
    home.write(&format!("{CLAUDE}/notes.md"), "private\n");
    home.delete(&format!("{CLAUDE}/gone.md"));
    let edited = home.tree(SHARED);
    publish(&site, SECOND, &[("gone.md", "a\n"), ("kept.md", "a\n"), ("new.md", "b\n")]);

    let refusal = run_without_effect(&home, "update --yes --json").exits(1).says("tides --merge");
    assert!(refusal.stdout.contains(r#""action": "merge""#));
    run_without_effect(&home, "update --merge --force").exits(2);
    (run_without_effect(&home, "update --merge").exits(4))
        .says("+Their three.")
        .says("Your edits, merged onto the new version SKILL.md changed, in .agents/skills")
        .says("-One. +My one.")
        .never_says("private");
    home.run("update --merge --dry-run --format markdown")
        .says("`kept.md` changed, in `.claude/skills`");
    let plan = run_without_effect(&home, "update --merge --dry-run --json").exits(0).json();
    assert_eq!(plan["skills"][0]["merged"][1]["targets"], json!([".claude/skills"]));

    let digest = plan["review_digest"].as_str().unwrap();
    home.run(&format!("update --merge --expect {digest}")).exits(0).says("pin tides 2 --force");
    assert_eq!(home.read(&main_of(SHARED)), skill_md("tides", MERGED));
    assert_eq!(home.read(&main_of(CLAUDE)), skill_md("tides", SECOND));
    assert_eq!(home.files(CLAUDE), ["SKILL.md", "kept.md", "new.md", "notes.md"]);
    assert_eq!(home.read(&format!("{CLAUDE}/kept.md")), "mine\n");
    assert_eq!(version_kinds(&home), ["installed", "edited", "edited", "installed"]);
    assert_eq!(states(&home), ["edited"]);
    run_without_effect(&home, MERGE).exits(0).says("up to date");

    // The next merge starts from the version that this one brought.
    publish(&site, "One.\n\nTwo.\n\nThird three.", &[("kept.md", "a\n")]);
    home.run(MERGE).exits(0);
    assert_eq!(home.read(&main_of(SHARED)), skill_md("tides", "My one.\n\nTwo.\n\nThird three."));
    home.run("pin tides 2 --force").exits(0);
    assert_eq!(home.tree(SHARED), edited);
}

#[test]
fn a_conflict_changes_nothing_and_names_each_place() {
    let long = |first: &str, last: &str| format!("{first}\n{}{last}\n", "x\n".repeat(50_000));
    let (base, theirs) = (long("a", "z"), long("a", "Z"));
    let (home, site) = installed_with(&[
        ("binary", "\0\na\nb\nc\n"),
        ("dropped.md", "a\n"),
        ("deleted.md", "a\n"),
        ("long.csv", &base),
    ]);
    replace_in(&home, &main_of(SHARED), "One.", "My one.");
    replace_in(&home, &main_of(CLAUDE), "Three.", "My three.");
    let mine = long("A", "z");
    for (path, text) in [
        ("binary", "\0\nA\nb\nc\n"),
        ("dropped.md", "b\n"),
        ("added.md", "a\n"),
        ("long.csv", &mine),
    ] {
        home.write(&format!("{CLAUDE}/{path}"), text);
    }
    home.delete(&format!("{CLAUDE}/deleted.md"));
    let files = [
        ("binary", "\0\na\nb\nC\n"),
        ("deleted.md", "b\n"),
        ("added.md", "b\n"),
        ("long.csv", &theirs),
    ];
    publish(&site, SECOND, &files);

    let output = (run_without_effect(&home, &format!("{MERGE} --json")).exits(1))
        .says(&format!("the edits of {CLAUDE} cannot be merged"))
        .says("SKILL.md:10: you and the new version both changed")
        .says("binary: you and the new version both changed it, and it is not text")
        .says("dropped.md: you changed it, and the new version deletes it")
        .says("deleted.md: you deleted it, and the new version changes it")
        .says("added.md: you added it")
        .says("over 50000 lines");
    assert!(output.stdout.contains(r#""code": "merge-conflict""#));
    assert!(home.files_holding("<<<<<<<").is_empty());

    let mine = home.tree(CLAUDE);
    (home.run(&format!("{MERGE} --keep-mine")).exits(0))
        .says(&format!("kept yours in {CLAUDE}: SKILL.md:10"))
        .says("deleted.md: you deleted it")
        .says("-Their three. +My three.");
    assert_eq!(home.tree(CLAUDE), mine);
    assert_eq!(home.read(&main_of(SHARED)), skill_md("tides", MERGED));
}

#[test]
fn a_conflict_is_resolved_by_hand_and_the_rest_is_still_merged() {
    let (home, site) = installed_with(&[]);
    for folder in [SHARED, CLAUDE] {
        replace_in(&home, &main_of(folder), "Three.", "Three.\nMine.");
    }
    publish(&site, "Their one.\n\nTwo.\n\nThree.\nTheirs.", &[]);
    (run_without_effect(&home, MERGE).exits(1))
        .says(&format!("in {CLAUDE}, SKILL.md:11"))
        .says("merge with --keep-mine");
    replace_in(&home, &main_of(SHARED), "Mine.", "Theirs.\nMine.");
    run_without_effect(&home, "update --keep-mine --yes").exits(2);
    home.run(&format!("{MERGE} --keep-mine")).exits(0).says("-Theirs. +Mine.");
    for (folder, end) in [(SHARED, "Theirs.\nMine."), (CLAUDE, "Mine.")] {
        let body = format!("Their one.\n\nTwo.\n\nThree.\n{end}");
        assert_eq!(home.read(&main_of(folder)), skill_md("tides", &body));
    }
}

#[cfg(unix)]
#[test]
fn an_edit_in_the_lock_outlives_a_clean_and_a_conflict_and_never_goes_unsaid() {
    let (mut home, site) = installed_with(&[]);
    super::set_editor(&mut home, r#"sed 's/^One/My one/' "$1" > "$1.new" && mv "$1.new" "$1""#);
    home.run("edit tides").exits(0);
    let merge = "update tides --merge --yes";
    for last in ["Second.", "Their three."] {
        home.run("history --clean --yes").exits(0);
        publish(&site, &format!("Their {last}\n\nTwo.\n\n{last}"), &[]);
        home.run("diff tides").exits(0).says("+My one.");
        run_without_effect(&home, merge).exits(1).says("make yours with `edit`");
        home.run(&format!("{merge} --keep-mine"))
            .exits(0)
            .says("kept yours in `tides`: SKILL.md:6");
    }
    assert_eq!(home.read(&main_of(CLAUDE)), skill_md("tides", MERGED));
    home.run("verify").exits(0);

    publish(&site, MERGED, &[("new.md", "a\n")]);
    home.run("update tides --merge --dry-run").exits(0).says("has all of your edit");
    publish(&site, FIRST, &[]);
    home.run("unpin tides").exits(0);
    home.run("update --yes").exits(0).says("this replaces your edit, which stays as version");
}

#[test]
fn a_merged_skill_md_must_be_valid() {
    let (home, site) = installed_with(&[]);
    replace_in(&home, &main_of(SHARED), "name:", "license: MIT\nname:");
    let theirs = skill_md("tides", FIRST).replace("tides.\n", "tides.\nlicense: ISC\n");
    site.publish(&[("tides", theirs)]);
    run_without_effect(&home, MERGE).exits(1).says("SKILL.md: the merged file would not be valid");
    home.delete(&main_of(SHARED));
    home.write(&format!("{SHARED}/notes.md"), "mine");
    run_without_effect(&home, MERGE).exits(1).says("SKILL.md: you deleted it");
}

#[test]
fn a_file_merges_however_the_editor_saved_it() {
    let [mine, merged] = ["My one.\n\nTwo.\n\nThree.", MERGED].map(|body| skill_md("tides", body));
    let crlf = |text: &str| text.replace('\n', "\r\n");
    for (saved, expected) in [
        (utf16(&crlf(&mine)), crlf(&merged)),
        (mine.replace('\n', "\r").into(), merged.clone()),
        (format!("\u{feff}{}", mine.trim_end()).into(), merged.trim_end().to_owned()),
    ] {
        let (home, site) = installed_with(&[("dropped.md", "a\n")]);
        home.write(&main_of(SHARED), saved);
        home.write(&format!("{SHARED}/dropped.md"), "a\r\n");
        publish(&site, SECOND, &[]);
        home.run(MERGE).exits(0);
        assert_eq!(home.read(&main_of(SHARED)), expected);
        assert_eq!(home.files(SHARED), ["SKILL.md"]);
    }
}

#[test]
fn a_disabled_skill_is_merged_out_of_sight_and_a_missing_folder_is_no_edit() {
    let (home, site) = installed_with(&[]);
    replace_in(&home, &main_of(SHARED), "One.", "My one.");
    home.delete(&main_of(CLAUDE));
    home.run("disable tides").exits(0);
    publish(&site, SECOND, &[]);
    home.run(MERGE).exits(0).says("+My one.");
    assert!(!home.exists(SHARED));
    home.run("enable tides").exits(0);
    assert_eq!(home.read(&main_of(SHARED)), skill_md("tides", MERGED));
    assert_eq!(home.read(&main_of(CLAUDE)), skill_md("tides", SECOND));
}

#[test]
fn a_base_that_is_not_here_is_downloaded_while_the_source_has_it() {
    let (origin, site) = published();
    let serve = |path: &str, text: &str| {
        site.index("", &[site.index_entry("tides", path, tides(FIRST, &[("list.md", text)]))]);
    };
    site.llms_txt("");
    serve("/1.tar.gz", "a\nb\nc\n");
    add_all(&origin, &site);
    let [home, late] = [(); 2].map(|()| {
        let clone = clone_of(&origin);
        copy(&origin, &clone, SHARED);
        clone.write(&format!("{SHARED}/list.md"), "A\nb\nc\n");
        replace_in(&clone, &main_of(SHARED), "One.", "My one.");
        clone
    });
    serve("/2.tar.gz", "a\nb\nC\n");
    for command in ["diff tides --offline", "diff tides --offline --json"] {
        run_without_effect(&home, command).says("cannot get the version to compare with");
    }
    site.reply("/1.tar.gz", Reply::status(401));
    for command in ["diff tides", "diff tides --upstream", MERGE] {
        let output = run_without_effect(&home, command).says("401").never_says("--force");
        assert_ne!(output.code, Some(0));
    }
    site.file("/1.tar.gz", tides(FIRST, &[("list.md", "a\nb\nc\n")]));
    run_without_effect(&home, "diff tides").exits(0).says("-a +A b");
    run_without_effect(&home, "diff tides --upstream").exits(0).says("a b -c +C");
    home.run(MERGE).exits(0);
    assert_eq!(home.read(&format!("{SHARED}/list.md")), "A\nb\nC\n");
    assert!(home.read(&main_of(SHARED)).contains("My one."));

    site.file("/1.tar.gz", "gone");
    run_without_effect(&late, MERGE).exits(1).says("list.md: the file that your edit started from");
}

#[cfg(unix)]
#[test]
fn execute_bits_and_links_of_either_side_are_kept() {
    use skillfetch_testkit::{Member, tar_gz};

    let (home, site) =
        installed_with(&[("mine", "a\nb\nc\n"), ("theirs", "a\nb\nc\n"), ("link", "")]);
    let path = |name: &str| format!("{SHARED}/{name}");
    home.write(&path("mine"), "A\nb\nc\n");
    home.write(&path("theirs"), "A\nb\nc\n");
    super::set_mode(&home, &path("mine"), 0o700);
    home.delete(&path("link"));
    super::symlink(&home, &path("link"), "mine");
    let main = skill_md("tides", SECOND);
    let archive = tar_gz(&[
        Member::File("SKILL.md", main.as_bytes()),
        Member::File("mine", b"a\nb\nC\n"),
        Member::Script("theirs", b"a\nb\nc\n"),
        Member::File("link", b""),
    ]);
    site.publish(&[("tides", archive)]);
    home.run(MERGE).exits(0);
    assert_eq!(["mine", "theirs"].map(|name| super::mode(&home, &path(name))), [0o700, 0o755]);
    assert_eq!(["link", "theirs"].map(|name| home.read(&path(name))), ["A\nb\nC\n", "A\nb\nc\n"]);
}

#[cfg(unix)]
#[test]
fn an_edit_in_the_lock_stays_there_and_stays_pinned() {
    let (mut home, site) = installed_with(&[]);
    super::set_editor(&mut home, r#"sed 's/^One/My one/' "$1" > "$1.new" && mv "$1.new" "$1""#);
    home.run("edit tides").exits(0);
    publish(&site, SECOND, &[]);
    run_without_effect(&home, MERGE).exits(0).says("is pinned").says("update tides --merge");

    let merge = "update tides --merge --yes";
    home.run(merge).exits(0).says("+Their three.").says("+My one.");
    assert_eq!(home.read(&main_of(CLAUDE)), skill_md("tides", MERGED));
    home.run("verify").exits(0);
    home.run("list").says("pinned");
    assert_eq!(version_kinds(&home), ["installed", "edited", "installed", "edited"]);
    run_without_effect(&home, merge).exits(0).says("up to date");

    // An edit by hand on top of it.
    replace_in(&home, &main_of(SHARED), "Two.", "My two.");
    publish(&site, "Their one.\n\nTwo.\n\nTheir three.", &[]);
    run_without_effect(&home, merge).exits(1).says("SKILL.md:6");
    publish(&site, "One.\n\nTwo.\n\nLast.", &[]);
    home.run(merge).exits(0);
    assert_eq!(home.read(&main_of(SHARED)), skill_md("tides", "My one.\n\nMy two.\n\nLast."));
    assert_eq!(home.read(&main_of(CLAUDE)), skill_md("tides", "My one.\n\nTwo.\n\nLast."));

    // A pin of the publisher's files is no edit.
    home.run("pin tides 3 --force").exits(0);
    run_without_effect(&home, merge).exits(1).says("is pinned");
}

#[test]
fn an_imported_edit_is_merged_with_the_files_that_it_added() {
    let (home, site) = (crate::home(), Site::start());
    let serve = |path: &str, body: &str| {
        site.index("", &[site.index_entry("tides", path, skill_md("tides", body))]);
    };
    serve("/1/SKILL.md", FIRST);
    home.write(&main_of(SHARED), skill_md("tides", "My one.\n\nTwo.\n\nThree."));
    home.write(&format!("{SHARED}/notes.md"), "Mine.\n");
    let entry =
        json!({"source": "127.0.0.1", "sourceType": "well-known", "sourceUrl": site.origin()});
    home.write("skills-lock.json", json!({"version": 1, "skills": {"tides": entry}}).to_string());
    home.run("import --yes").exits(0).says("kept as your edit");
    run_without_effect(&home, "diff tides").exits(0).says("-One. +My one.").says("+Mine.");

    for (path, last) in [("/2/SKILL.md", "Second."), ("/3/SKILL.md", "Third.")] {
        serve(path, &FIRST.replace("Three.", last));
        home.run("update tides --merge --yes").exits(0);
        assert_eq!(
            home.read(&main_of(SHARED)),
            skill_md("tides", &MERGED.replace("Their three.", last))
        );
        assert_eq!(home.files(SHARED), ["SKILL.md", "notes.md"]);
        home.run("verify").exits(0);
        let shown = home.run("show tides --json").json();
        assert_eq!([&shown["proof"], &shown["uncovered"]], ["undeclared", "own-edit"]);
        home.run("history --clean --yes").exits(0);
    }
}

#[test]
fn the_full_screen_review_has_the_merged_edits() {
    let (home, site) = installed_with(&[]);
    replace_in(&home, &main_of(SHARED), "One.", "My one.");
    publish(&site, SECOND, &[]);
    let mut terminal = home.full_screen("update --merge", (160, 50));
    terminal.expect("merged; your files").press("r").expect("your edit SKILL.md");
    terminal.press("\t").expect("changed, in .agents/skills").expect("+My one.");
}
