//! Slips of a publisher that must not pass unnoticed.

use serde_json::json;
use skillfetch_testkit::{Home, skill_md};

use super::{INDEX, LLMS_TXT, ORDERS, edit, index, one_skill, problems, refused, two_skills};

fn found(home: &Home, target: &str) -> Vec<String> {
    problems(&home.run(&format!("check {target} --json")))
}

fn published() -> Home {
    let home = two_skills();
    home.run("publish site").exits(0);
    home
}

#[test]
fn a_private_key_is_found_wherever_it_stands_in_a_file() {
    let armour = format!("-----BEGIN RSA {} KEY-----", "PRIVATE");
    let key = format!("{armour}\n{}\n", "A".repeat(64));
    for text in [format!("Bag Attributes\n{key}"), json!({"private_key": key}).to_string()] {
        let home = two_skills();
        home.write("site/skills/reports/account.txt", text);
        refused(&home, "", 1, "private-key");
    }
    let home = two_skills();
    home.write("site/skills/reports/help.txt", format!("A key starts so:\n{armour}\nMIIE...\n"));
    home.run("publish site").exits(0);
}

#[cfg(unix)]
#[test]
fn a_key_in_a_folder_that_the_site_links_is_refused() {
    let home = one_skill();
    home.write("secrets/readme", "");
    std::os::unix::fs::symlink("../secrets", home.path("site/assets")).unwrap();
    refused(&home, "--key secrets/k.pem --new-key", 2, "inside the folder that gets deployed");
}

#[test]
fn deleting_the_index_does_not_end_the_signing() {
    let home = one_skill();
    home.run("publish site --key k.pem --new-key").exits(0);
    let signed = index(&home);
    home.delete(INDEX);
    refused(&home, "", 1, "missing-signature");
    home.run("publish site --key k.pem").exits(0);
    assert_eq!(index(&home), signed);

    let mut unsigned = signed;
    unsigned.as_object_mut().unwrap().retain(|key, _| !key.starts_with("signing"));
    unsigned["skills"][0].as_object_mut().unwrap().remove("signature");
    home.write(INDEX, unsigned.to_string());
    assert_eq!(found(&home, "site"), ["warning key-file"]);
}

#[test]
fn a_site_that_was_never_published_lists_nothing() {
    assert_eq!(found(&one_skill(), "site"), ["error no-skills", "warning unlisted-skill"]);
}

#[test]
fn a_missing_skills_folder_unlists_nothing() {
    let home = published();
    home.delete("site/skills");
    refused(&home, "", 1, "make an empty one to unlist every skill");
}

#[test]
fn a_withdrawn_skill_is_named_and_what_the_user_added_to_its_entry_stays() {
    for (from, to) in [
        ("-->\n- [reports", "--> <!-- mine -->\n- [reports"),
        ("\n- [reports", "\n  - mine\n- [reports"),
    ] {
        let home = published();
        edit(&home, LLMS_TXT, from, to);
        let before = home.read(LLMS_TXT);
        home.delete("site/skills/orders");
        home.run("publish site").exits(0).says("Withdrew orders").says("kept your entry");
        assert_eq!(home.read(LLMS_TXT), before);
    }
}

#[test]
fn a_base_named_like_the_skills_folder_can_be_left_again() {
    let home = one_skill();
    home.run("publish site --base /skills/").exits(0);
    home.run("publish site --base /").exits(0);
    assert_eq!(index(&home)["skills"][0]["url"], "/skills/orders/SKILL.md");
}

#[test]
fn a_skill_that_holds_an_llms_txt_is_still_checked() {
    let home = one_skill();
    edit(&home, ORDERS, "name: orders", "name: Bad Name");
    home.write(
        "site/skills/orders/llms.txt",
        "# A\n\n## Skills\n\n- [a](https://a.invalid/a/SKILL.md): A.\n",
    );
    assert!(found(&home, "site/skills/orders").contains(&"error invalid-name".to_owned()));
}

#[test]
fn a_file_added_beside_a_lone_skill_md_is_stale_output() {
    let home = published();
    home.write("site/skills/orders/run.py", "");
    assert_eq!(found(&home, "site"), ["warning stale-output"]);
}

#[test]
fn an_empty_index_disagrees_with_llms_txt() {
    let home = published();
    let mut emptied = index(&home);
    emptied["skills"] = json!([]);
    home.write(INDEX, emptied.to_string());
    assert_eq!(found(&home, "site"), ["warning listings-disagree"; 2]);
}

#[test]
fn two_entries_may_not_install_under_one_name() {
    let home = crate::home();
    home.write("site/skills/first.md", skill_md("same", "One."));
    home.write("site/skills/second.md", skill_md("same", "Two."));
    home.write(LLMS_TXT, "# A\n\n## Skills\n\n- [first](skills/first.md): Use for same.\n- [second](skills/second.md): Use for same.\n");
    assert!(found(&home, "site").contains(&"error duplicate-entry".to_owned()));
}
