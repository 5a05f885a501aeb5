//! `verify` names each file that is not as the lock says.

use serde_json::json;

use super::{CLAUDE, SHARED, clone_of, installed, replace_in, run_without_effect};

#[test]
fn each_difference_in_each_folder_is_named_offline() {
    let (home, site) = installed();
    home.run("verify").exits(0);
    home.write(&format!("{SHARED}/ports.md"), "Cork\n");
    home.write(&format!("{SHARED}/deep/.hidden"), "mine");
    home.delete(&format!("{CLAUDE}/SKILL.md"));

    run_without_effect(&home, "verify")
        .exits(1)
        .says(&format!("modified {SHARED}/ports.md"))
        .says(&format!("added {SHARED}/deep/.hidden"))
        .says(&format!("missing {CLAUDE}/SKILL.md"))
        .never_says(&format!("{CLAUDE}/ports.md"));
    let skill = &home.run("verify tides --json").exits(1).json()["skills"][0];
    assert_eq!(skill["intact"], false);
    assert_eq!(
        skill["folders"][1]["differences"],
        json!([{"path": "SKILL.md", "kind": "missing"}])
    );
    assert!(site.take_paths().is_empty());
}

#[test]
fn a_checkout_with_other_line_endings_is_reported_as_that() {
    let (original, _site) = installed();
    let clone = clone_of(&original);
    for folder in [SHARED, CLAUDE] {
        super::copy(&original, &clone, folder);
        replace_in(&clone, &format!("{folder}/SKILL.md"), "\n", "\r\n");
    }
    run_without_effect(&clone, "verify")
        .exits(1)
        .says(&format!("line-endings {SHARED}/SKILL.md"))
        .says(".gitattributes")
        .never_says("modified");

    clone.run("sync --yes --force").exits(0);
    assert_eq!(clone.tree(SHARED), original.tree(SHARED));
}

#[test]
fn a_clone_that_was_never_synced_differs() {
    let (original, _site) = installed();
    run_without_effect(&clone_of(&original), "verify").exits(1).says("skillfetch sync");
}

#[test]
fn an_unknown_name_is_an_error() {
    let (home, _site) = installed();
    for command in ["verify", "show", "history", "history --clean", "pin", "update", "outdated"] {
        run_without_effect(&home, &format!("{command} tids")).exits(1).says("no skill `tids`");
    }
}

#[cfg(unix)]
#[test]
fn an_execute_bit_and_a_link_in_place_of_a_file_are_differences() {
    let (home, _site) = installed();
    super::set_mode(&home, &format!("{SHARED}/ports.md"), 0o755);
    home.delete(&format!("{CLAUDE}/SKILL.md"));
    super::symlink(&home, &format!("{CLAUDE}/SKILL.md"), home.path(&format!("{SHARED}/SKILL.md")));

    home.run("verify")
        .exits(1)
        .says(&format!("mode {SHARED}/ports.md"))
        .says(&format!("modified {CLAUDE}/SKILL.md"));
    home.run("sync --yes --force").exits(0);
    home.run("verify").exits(0);
}
