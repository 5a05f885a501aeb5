//! Diffs are capped, and say so.

use super::{installed, tides};

#[test]
fn a_long_diff_is_cut_in_every_output_and_a_short_one_is_not() {
    let (home, site) = installed();
    let long = "\n".repeat(200_000);
    site.publish(&[("tides", tides("Second edition.", &[("long.txt", &long)]))]);
    let text = home.run("update --dry-run").exits(0).says("The diff is cut here");
    assert!(text.stdout.lines().count() < 5_100 && text.stdout.contains("+Second edition."));

    // The JSON is made after the commit, when the old folder is gone.
    let json = home.run("update --yes --json").exits(0).json();
    let changes = json["skills"][0]["changes"].as_array().unwrap();
    let cut: Vec<_> = changes.iter().map(|file| (&file["path"], &file["cut"])).collect();
    let expected = serde_json::json!([["SKILL.md", null], ["long.txt", true], ["ports.md", null]]);
    assert_eq!(serde_json::json!(cut), expected);
    assert_eq!(changes[2]["diff"], "@@ -1 +0,0 @@\n-Brest");
}

#[test]
fn many_files_share_one_cap_and_take_nothing_from_skill_md() {
    let (home, site) = installed();
    let (body, content) = ("A step.\n".repeat(2_000), "\n".repeat(1_000));
    let paths: Vec<String> = (0..200).map(|number| format!("{number}.txt")).collect();
    let files: Vec<(&str, &str)> = paths.iter().map(|path| (&**path, &*content)).collect();
    site.publish(&[("tides", tides(&body, &files))]);
    let text = home.run("update --dry-run").exits(0).stdout;
    assert_eq!(text.matches("+A step.").count(), 2_000);
    assert_eq!(text.matches("The diff is cut here").count(), 200);
    assert!(text.lines().count() < 54_000);
}
