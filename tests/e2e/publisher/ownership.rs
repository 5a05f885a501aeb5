//! `publish` changes only what it wrote.

use serde_json::json;
use skillfetch_testkit::{Site, sha256, skill_md, utf16};

use super::{
    ARCHIVE, INDEX, LLMS_TXT, ORDERS, bytes, edit, index, one_skill, problems, refused, two_skills,
};

#[test]
fn the_rest_of_llms_txt_stays_byte_for_byte() {
    // `«…»` marks what is inserted, and `ENTRY` the entry.
    for marked in [
        "# Shop  \n\n> Blurb.\n«\n## Skills\n\nENTRY\n»",
        "# Shop«\n\n## Skills\n\nENTRY\n»",
        "\u{feff}# Shop\r\n\r\n«## Skills\r\n\r\nENTRY\r\n\r\n»## Optional\r\n- [a](/a)",
        "\u{feff}## skills\n«\nENTRY\n\n»## Docs\n",
        "## Skills\n\nOur prose.\n\n«ENTRY\n\n»## Docs\n\n- [more](/more/SKILL.md): More.\n",
        "## Skills\n\n* [far](https://far.invalid/far.zip): Far.\n  - A remark.\n«ENTRY\n\n»Closing words.\n",
        "## Skills\n\n- [far](https://far.invalid/far.zip): Far.«\nENTRY\n»",
        "# Shop\n\n```\n## Skills\n```\n«\n## Skills\n\nENTRY\n»",
        "## Docs\n\n- [orders](skills/orders/SKILL.md): See this.\n«\n## Skills\n\nENTRY\n»",
    ] {
        let home = one_skill();
        let hash = json!({"sha256": sha256(bytes(&home, ORDERS))});
        let entry =
            format!("- [orders](skills/orders/SKILL.md): Use for orders. <!-- skill: {hash} -->");
        home.write(LLMS_TXT, marked.split(['«', '»']).step_by(2).collect::<String>());
        home.run("publish site").exits(0);
        assert_eq!(home.read(LLMS_TXT), marked.replace(['«', '»'], "").replace("ENTRY", &entry));
        home.run("publish site --check").exits(0);
    }
}

#[test]
fn an_entry_of_the_users_gets_its_hash_and_keeps_the_rest() {
    for marked in [
        "* [Ordering](/skills/orders/SKILL.md \"t\"): My words. <!-- todo --> <!-- skill: {\"tool\":\"/t.js\",\"version\":\"7\",\"sha256\":\"HASH\"} -->\r\n",
        "1. [orders](./skills/orders/SKILL.md): My\n   words.\n   <!-- skill: {\"sha256\":\"HASH\"} -->\n",
    ] {
        let home = one_skill();
        home.write(LLMS_TXT, format!("## Skills\n{}", marked.replace("HASH", "stale")));
        assert_eq!(
            problems(&home.run("publish site --json").exits(0)),
            ["warning description-mismatch"]
        );
        assert_eq!(
            home.read(LLMS_TXT),
            format!("## Skills\n{}", marked.replace("HASH", &sha256(bytes(&home, ORDERS))))
        );
    }
}

#[test]
fn a_generated_description_follows_the_skill_until_it_is_edited() {
    let home = one_skill();
    home.run("publish site").exits(0);
    edit(&home, ORDERS, "Use for orders.", "Second.");
    home.run("publish site").exits(0).never_says("warning");
    edit(&home, LLMS_TXT, "Second.", "Mine.");
    edit(&home, ORDERS, "Second.", "Third.");
    home.run("publish site").exits(0).says("kept your description");
    assert!(home.read(LLMS_TXT).contains(": Mine. <!--"));
    assert_eq!(index(&home)["skills"][0]["description"], "Third.");
    home.delete("site/skills/orders");
    home.run("publish site").exits(0).says("kept your entry");
    assert!(home.read(LLMS_TXT).contains(": Mine. <!--"));
}

#[test]
fn only_its_own_stale_output_is_removed() {
    let home = two_skills();
    let own_text = "## Skills\n\n- [later](skills/later.tar.gz): Built by another tool.\n";
    home.write(LLMS_TXT, own_text);
    home.run("publish site").exits(0);
    home.write("site/skills/reports-v1.tar.gz", bytes(&home, ARCHIVE));
    home.write("site/skills/orders.tar.gz", "mine");

    home.delete("site/skills/reports/references");
    home.run("publish site").exits(0).says(&format!("Removed {ARCHIVE}"));
    assert_eq!(index(&home)["skills"][1]["type"], "skill-md");
    home.delete("site/skills/reports");
    home.delete("site/skills/orders");
    home.run("publish site").exits(0);
    assert_eq!(home.read(LLMS_TXT), own_text);
    assert_eq!(index(&home)["skills"], json!([]));
    assert_eq!(home.files("site/skills"), ["orders.tar.gz", "reports-v1.tar.gz"]);
}

#[test]
fn an_index_keeps_the_entries_and_fields_of_others() {
    let home = one_skill();
    let far = json!({"name": "far", "type": "archive", "description": "Far.", "url": "https://far.invalid/far.zip"});
    let own = json!({"name": "orders", "url": "/skills/orders/SKILL.md", "tool": "/t.js", "sha256": "stale"});
    home.write(
        INDEX,
        json!({"$schema": Site::SCHEMA, "owner": "shop", "skills": [far, own]}).to_string(),
    );
    home.run("publish site").exits(0);
    let (index, hash) = (index(&home), sha256(bytes(&home, ORDERS)));
    assert_eq!((&index["owner"], &index["skills"][0]), (&json!("shop"), &far));
    assert_eq!(
        (&index["skills"][1]["tool"], &index["skills"][1]["sha256"]),
        (&json!("/t.js"), &json!(hash))
    );
}

#[test]
fn what_cannot_be_changed_safely_is_left_alone() {
    let newer =
        json!({"$schema": Site::SCHEMA, "skills": [], "skillfetch": {"format": 3}}).to_string();
    let twice_marked = "\u{feff}\u{feff}# Shop\n\n## Skills\n\n- [far](/far.zip): 語語語\n";
    let cases: [(&str, &[u8], &str); 11] = [
        (ARCHIVE, b"mine", "`publish` did not write it"),
        (INDEX, b"{ broken", "not a skill index"),
        (INDEX, br#"{"skills": []}"#, "not an index of version 0.2.0"),
        (INDEX, newer.as_bytes(), "a newer skillfetch"),
        (LLMS_TXT, &utf16("# Shop\n"), "not UTF-8"),
        (LLMS_TXT, b"# Caf\xe9 of the shop\n", "not UTF-8"),
        (LLMS_TXT, twice_marked.as_bytes(), "two byte order marks"),
        (LLMS_TXT, b"# Shop\n\n```\nnever closed\n", "close any open code fence"),
        (LLMS_TXT, b"## Skills\n\nGet [orders](skills/orders/SKILL.md).\n", "cannot be updated"),
        (
            LLMS_TXT,
            b"## Skills\n\n- [orders](https://far.invalid/skills/orders/SKILL.md): Far.\n",
            "--base",
        ),
        ("site/llms.txt/inner", b"", "not a plain file"),
    ];
    for (path, content, text) in cases {
        let home = two_skills();
        home.write(path, content);
        refused(&home, "", 1, text);
    }
}

#[test]
fn an_index_of_the_first_record_format_is_still_understood() {
    let home = one_skill();
    let record = json!({"format": 1, "base": "/docs/", "skills": {"orders": {"description": sha256("oldwords")[..12]}}});
    let entry = json!({"name": "orders", "description": "Old words.", "url": "/docs/skills/orders/SKILL.md"});
    home.write(
        INDEX,
        json!({"$schema": Site::SCHEMA, "skills": [entry], "skillfetch": record}).to_string(),
    );
    home.write("site/skills/b/SKILL.md", skill_md("b", "Body."));
    home.run("publish site").exits(0).never_says("warning");
    assert_eq!(index(&home)["skills"][0]["description"], "Use for orders.");
    assert_eq!(index(&home)["skills"][1]["url"], "/docs/skills/b/SKILL.md");
}

#[cfg(unix)]
#[test]
fn links_and_modes_of_the_users_files_survive() {
    use std::os::unix::fs::{PermissionsExt as _, symlink};

    let home = one_skill();
    let mode = |path: &str| home.path(path).metadata().unwrap().permissions().mode() & 0o777;
    home.write("outside.txt", "# Outside\n");
    symlink("../outside.txt", home.path(LLMS_TXT)).unwrap();
    refused(&home, "", 1, "not a plain file inside the site's folder");

    home.delete(LLMS_TXT);
    home.write("site/real.txt", "# Shop\n");
    fs_err::set_permissions(home.path("site/real.txt"), std::fs::Permissions::from_mode(0o640))
        .unwrap();
    symlink("real.txt", home.path(LLMS_TXT)).unwrap();
    home.run("publish site").exits(0);
    assert!(home.path(LLMS_TXT).is_symlink() && home.read("site/real.txt").contains("[orders]"));
    assert_eq!((mode("site/real.txt"), mode(INDEX)), (0o640, mode(ORDERS)));
}

#[test]
fn a_write_that_fails_changes_nothing() {
    let home = two_skills();
    // The index is written last, and its folder cannot be made.
    home.write("site/.well-known", "A file.");
    refused(&home, "", 1, ".well-known");
}

#[test]
fn a_run_that_stopped_between_two_renames_is_finished_by_the_next() {
    let home = two_skills();
    home.run("publish site --key key.pem --new-key").exits(0);
    edit(&home, ORDERS, "Use for orders.", "Second.");
    home.write("site/skills/orders/notes.txt", "Notes.");
    home.delete("site/skills/reports");
    let before = home.tree("");
    let arguments = "publish site --unsigned --base /docs --json";
    let changes = home.run(arguments).exits(0).column("changes", "path");
    let after = home.tree("");
    assert_eq!(changes.len(), 5);
    for done in 1..changes.len() {
        for path in changes[done..].iter().map(|path| path.as_str().unwrap()) {
            match before.get(path) {
                Some(content) => home.write(path, content),
                None => home.delete(path),
            }
        }
        home.run(arguments).exits(0);
        assert!(home.tree("") == after, "stopped after {done}");
    }
}

#[cfg(unix)]
#[test]
fn the_temporary_file_of_a_killed_run_is_removed_and_no_other() {
    let home = two_skills();
    let before = home.files("site");
    // The system kills a program at its first write past this limit.
    let killed =
        home.command_within("ulimit -c 0 && ulimit -f 0", "publish site").output().unwrap();
    assert_eq!(killed.status.code(), None);
    let new = home.files("site").into_iter().find(|file| !before.contains(file));
    let leftover = format!("site/{}", new.unwrap());

    let (start, checksum) = leftover.rsplit_once('-').unwrap();
    let alike = [
        format!("{start}-{}", "0".repeat(checksum.len())),
        format!("{leftover}.bak"),
        "site/.skillfetch-notes".to_owned(),
    ];
    for path in &alike {
        home.write(path, "Mine.");
    }
    home.run("check site").says("left this temporary file");
    refused(&home, "--check", 1, &leftover);
    home.run("publish site").exits(0).says(&format!("Removed {leftover}"));
    assert!(!home.exists(&leftover) && alike.iter().all(|path| home.exists(path)));
    home.run("check site --deny warnings").exits(0);
}
