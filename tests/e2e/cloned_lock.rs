//! What a lock that anyone may have written cannot get past.

use skillfetch_testkit::{Home, Signer, Site, sha256, skill_md};

use crate::proof::serve_signed;
use crate::{add_all, home, site_with};

const LOCK: &str = "skillfetch.lock";
const SKILL_MD: &str = ".agents/skills/a/SKILL.md";
const LINKING: &str = "Run [it](run.sh).";

/// Copies the lock and the committed folder, as a pull does.
fn pull(from: &Home, to: &Home) {
    for file in [LOCK, SKILL_MD] {
        to.write(file, from.read(file));
    }
}

/// A home whose user has pinned the key that `site` now signs with, outside the project.
fn with_pin(site: &Site) -> Home {
    serve_signed(site, &Signer::new(1), "One.", Some("One."));
    let home = home();
    home.run(&format!("{} --yes -g", site.origin())).exits(0);
    home
}

#[cfg(unix)]
fn edit(home: &mut Home, body: &str) {
    home.write("edited.md", skill_md("a", body));
    home.set("EDITOR", "/bin/cp edited.md").run("edit a").exits(0);
}

#[test]
fn a_key_that_signed_nothing_does_not_count_in_a_later_revision() {
    let (mine, theirs, site) = (home(), home(), site_with(&["a"]));
    add_all(&theirs, &site);
    let with_key = format!("proof = \"digest\"\nsigning-key = \"{}\"", Signer::new(2).key());
    let lock = theirs.read(LOCK).replace("proof = \"digest\"", &with_key);
    mine.configure("disable-unsigned = true");
    mine.write(LOCK, lock.replace("enabled = true", "enabled = false"));
    mine.run("sync --yes").exits(0);

    mine.write(LOCK, &lock);
    mine.run("sync --yes").exits(5).says("disable-unsigned");
    mine.write(LOCK, lock.replace("\"digest\"", "\"signed\""));
    mine.run("sync --yes --require signature").exits(5).says("no signature that verifies");
    assert!(!mine.exists(SKILL_MD));
}

#[test]
fn committed_folders_are_held_to_the_signature_that_the_lock_claims() {
    let (mine, theirs, site) = (home(), home(), Site::start());
    let signer = Signer::new(1);
    serve_signed(&site, &signer, "One.", Some("One."));
    add_all(&theirs, &site);
    pull(&theirs, &mine);
    mine.run("sync --yes --require signature").exits(0);

    let lock =
        theirs.read(LOCK).replace(&signer.sign(skill_md("a", "One.")), &signer.sign("other"));
    mine.write(LOCK, lock);
    mine.run("sync --yes --require signature").exits(5).says("no signature that verifies");
}

#[test]
fn committed_folders_are_held_to_a_pin_until_the_user_accepts_once() {
    let other = Signer::new(2);
    for (signed_body, acceptance) in [
        (Some("Two."), format!("--accept-key {}", other.key())),
        (None, "--accept-unsigned a".into()),
    ] {
        let (theirs, site) = (home(), Site::start());
        let mine = with_pin(&site);
        serve_signed(&site, &other, "Two.", signed_body);
        add_all(&theirs, &site);
        pull(&theirs, &mine);
        mine.run("sync --yes").exits(5).says(&acceptance);
        mine.run(&format!("sync --yes {acceptance}")).exits(0);
        mine.run("sync").exits(0);
    }
}

#[cfg(unix)]
#[test]
fn a_teammates_edit_does_not_become_the_users_own() {
    let (mut theirs, site) = (home(), Site::start());
    let mine = with_pin(&site);
    theirs.run(&format!("{} --yes -a universal -a claude-code", site.origin())).exits(0);
    edit(&mut theirs, "Edited.");
    theirs.delete(".claude");
    theirs.configure("disable-unsigned = true");
    theirs.run("sync --yes --require signature").exits(0);

    pull(&theirs, &mine);
    mine.run("unpin a").exits(0);
    mine.run("sync --yes --require signature").exits(5);
    mine.run("sync --yes").exits(5).says("--accept-unsigned a");
    assert!(!mine.exists(".claude/skills/a"));
    mine.run("sync --yes --accept-unsigned a").exits(0);
    mine.run("sync --yes").exits(0);
    mine.run("sync --yes --require signature").exits(5);
}

#[cfg(unix)]
#[test]
fn an_edit_does_not_turn_a_bare_claim_into_a_signature() {
    let (theirs, site) = (home(), site_with(&["a"]));
    add_all(&theirs, &site);
    theirs.write(LOCK, theirs.read(LOCK).replace("\"digest\"", "\"signed\""));
    let mut mine = home();
    pull(&theirs, &mine);
    edit(&mut mine, "Mine.");
    mine.run("sync --yes --require signature").exits(5);
    mine.run("unpin a").exits(0);
    mine.run("pin a 2").exits(0);
    mine.run("sync --yes --require signature").exits(5);
}

#[cfg(unix)]
#[test]
fn an_own_edit_of_a_signed_clone_passes_and_lets_no_other_edit_through() {
    let (mut mine, mut theirs, site) = (home(), home(), Site::start());
    serve_signed(&site, &Signer::new(1), "One.", Some("One."));
    add_all(&theirs, &site);
    pull(&theirs, &mine);
    mine.configure("disable-unsigned = true");
    edit(&mut mine, "Mine.");
    for command in ["disable a", "enable a", "sync --yes --require signature"] {
        mine.run(command).exits(0);
    }
    edit(&mut theirs, "Theirs.");
    pull(&theirs, &mine);
    mine.run("sync --yes").exits(5).says("disable-unsigned");
}

#[test]
fn a_lock_cannot_put_a_file_beside_a_signed_skill_md() {
    let (theirs, site) = (home(), Site::start());
    let (pinned, careful) = (with_pin(&site), home());
    careful.configure("disable-unsigned = true");
    add_all(&theirs, &site);
    let (lock, digest, url) = (theirs.read(LOCK), sha256("Run."), site.url("/run.sh"));
    let added = format!("\"run.sh\" = \"{digest}\"\n[skills.a.file-urls]\n\"run.sh\" = \"{url}\"");
    theirs.write(LOCK, lock + &added);
    for mine in [pinned, careful] {
        pull(&theirs, &mine);
        mine.write(".agents/skills/a/run.sh", "Run.");
        mine.run("sync --yes").exits(5).says("--accept-unsigned a");
        mine.run("sync --yes --accept-unsigned a").exits(0);
        mine.run("sync").exits(0);
    }
}

/// Serves a signed SKILL.md that links `script`.
fn serve_linking(site: &Site, script: &str) {
    serve_signed(site, &Signer::new(1), LINKING, Some(LINKING));
    site.file("/skills/a/run.sh", script);
}

#[test]
fn linked_files_count_as_unsigned_in_add_and_update_too() {
    let (theirs, careful, site) = (home(), home(), Site::start());
    let mine = with_pin(&site);
    serve_linking(&site, "First script.");
    let add = format!("{} --yes --refresh --linked-files", site.origin());
    careful.configure("disable-unsigned = true");
    careful.run(&add).exits(0).says("installs it disabled");
    assert!(!careful.exists(SKILL_MD));
    mine.run(&add).exits(5).says("covers only SKILL.md").says("--accept-unsigned a");

    // What was taken before the key was pinned is not asked about again.
    for command in [&add, &add, "update --yes"] {
        theirs.run(command).exits(0);
    }
    let clone = home();
    pull(&theirs, &clone);
    clone.run(&add).exits(0);
    pull(&theirs, &mine);
    serve_linking(&site, "Second script.");
    for home in [&mine, &theirs] {
        home.run("update --yes").exits(5).says("--accept-unsigned a");
        assert_eq!(home.files_holding("Second script."), [""; 0]);
    }
    theirs.run("update --yes --accept-unsigned a").exits(0);
    assert_eq!(theirs.read(".agents/skills/a/run.sh"), "Second script.");

    theirs.run("remove a --yes").exits(0);
    serve_signed(&site, &Signer::new(1), LINKING, None);
    theirs.run(&add).exits(5).says("--accept-unsigned a");
}

#[cfg(unix)]
#[test]
fn a_lock_cannot_hide_the_linked_files_of_an_own_edit() {
    let (mut mine, site) = (home(), Site::start());
    serve_linking(&site, "Script.");
    add_all(&mine, &site);
    mine.run(&format!("{} --yes --linked-files --accept-unsigned a", site.origin())).exits(0);
    edit(&mut mine, "Mine.");
    mine.write(LOCK, mine.read(LOCK).split_once("[skills.a.file-urls]").unwrap().0);
    mine.run("sync --yes --require signature").exits(5);
    // Version 1 has no linked files, and so is no proof for an edit that has them.
    mine.write(SKILL_MD, skill_md("a", "Mine again."));
    for command in ["remove a --yes", "pin a 4"] {
        mine.run(command).exits(0);
    }
    mine.run("sync --yes --require signature").exits(5);
}

#[cfg(unix)]
#[test]
fn a_teammates_edit_that_is_pinned_by_its_number_becomes_the_users_own() {
    let (mine, mut theirs, site) = (home(), home(), Site::start());
    serve_signed(&site, &Signer::new(1), "One.", Some("One."));
    add_all(&mine, &site);
    add_all(&theirs, &site);
    edit(&mut theirs, "Theirs.");
    pull(&theirs, &mine);
    for command in ["sync --yes --accept-unsigned a", "history --clean --yes"] {
        mine.run(command).exits(0);
    }
    mine.run("sync --yes --require signature").exits(5);
    mine.run("pin a 2").exits(0);
    mine.run("sync --yes --require signature").exits(0);
}

#[test]
fn a_saved_edit_is_still_the_users_own_after_a_clean() {
    let (mine, site) = (home(), Site::start());
    serve_signed(&site, &Signer::new(1), "One.", Some("One."));
    add_all(&mine, &site);
    mine.write(SKILL_MD, skill_md("a", "Mine."));
    for command in ["remove a --yes", "history --clean --yes", "pin a 2", "history --clean --yes"] {
        mine.run(command).exits(0);
    }
    mine.run("sync --yes --require signature").exits(0);
    // The version that the edit started from stays, as the base of a merge.
    mine.run("pin a 1").exits(0);
}

#[test]
fn an_approved_skill_is_current_though_the_pin_is_another_key() {
    let (theirs, site, next) = (home(), Site::start(), Signer::new(2));
    let (mine, accept) = (with_pin(&site), format!("--yes --accept-key {}", next.key()));
    serve_signed(&site, &next, "Two.", Some("Two."));
    add_all(&theirs, &site);
    pull(&theirs, &mine);
    mine.run(&format!("sync {accept}")).exits(0);
    mine.run("update --yes").exits(0).says(&format!("--accept-key {}", next.key()));
    mine.run(&format!("update {accept}")).exits(0).says("replaces");
    mine.run("update --yes").exits(0).never_says("--accept-key");
}

#[test]
fn an_update_moves_the_pin_to_a_key_that_the_lock_already_has() {
    let (theirs, site, next) = (home(), Site::start(), Signer::new(2));
    let mine = with_pin(&site);
    serve_signed(&site, &next, "Two.", Some("Two."));
    add_all(&theirs, &site);
    pull(&theirs, &mine);
    mine.run("update --yes").exits(5).says("--accept-key");
    mine.run(&format!("update --yes --accept-key {}", next.key())).exits(0);

    serve_signed(&site, &next, "Three.", Some("Three."));
    theirs.run("update --yes").exits(0);
    pull(&theirs, &mine);
    mine.run("sync --yes").exits(0);
}

#[test]
fn an_acceptance_outlives_a_clean() {
    let site = Site::start();
    let mine = with_pin(&site);
    serve_signed(&site, &Signer::new(1), "Two.", None);
    mine.run(&format!("{} --yes --refresh --accept-unsigned a", site.origin())).exits(0);
    mine.write(".agents/skills/a/notes.md", "Mine.");
    let clean = "history --clean --yes";
    for command in ["remove a --yes", clean, "pin a 2", clean, "sync --yes"] {
        mine.run(command).exits(0);
    }
}

#[test]
fn a_teammates_lock_stands_in_for_a_pin() {
    let (home, site) = (home(), Site::start());
    serve_signed(&site, &Signer::new(1), "One.", Some("One."));
    add_all(&home, &site);
    home.delete("~/");
    serve_signed(&site, &Signer::new(2), "Two.", Some("Two."));
    home.run("update --yes").exits(5).says("another key");
}

#[test]
fn a_cloned_lock_gets_round_neither_a_pin_nor_a_policy() {
    let (mine, theirs, site) = (home(), home(), Site::start());
    serve_signed(&site, &Signer::new(1), "One.", Some("One."));
    mine.run(&format!("{} --yes -g", site.origin())).exits(0);
    serve_signed(&site, &Signer::new(1), "Two.", None);
    add_all(&theirs, &site);
    let lock = theirs.read(LOCK);
    mine.write(LOCK, &lock);
    mine.run("sync --yes").exits(5).says("--accept-unsigned a");
    mine.run(&format!("{} --yes", site.origin())).exits(5);
    mine.run("sync --yes --accept-unsigned a").exits(0);

    let (careful, signer) = (home(), Signer::new(2));
    careful.configure("disable-unsigned = true");
    careful.write(LOCK, &lock);
    careful.run("sync --yes").exits(5).says("disable-unsigned");
    let claim = format!(
        "proof = \"signed\"\nsigning-key = \"{}\"\nsignature = \"{}\"",
        signer.key(),
        signer.sign("other")
    );
    careful.write(LOCK, lock.replace("proof = \"digest\"", &claim));
    careful.run("sync --yes --require signature").exits(5).says("no signature that verifies");
    assert!(!careful.exists(".agents"));
}

#[test]
fn no_command_takes_a_locks_word_against_the_users_disable_unsigned() {
    let (theirs, site) = (home(), site_with(&["a"]));
    add_all(&theirs, &site);
    site.publish(&[("a", skill_md("a", "Changed."))]);
    for command in ["update --yes".to_owned(), format!("{} --yes", site.origin())] {
        for (flags, is_seen) in [("", false), ("--accept-unsigned a", true)] {
            let mine = home();
            mine.configure("disable-unsigned = true");
            mine.write(LOCK, theirs.read(LOCK));
            mine.run(&format!("{command} {flags}")).exits(0);
            assert_eq!(mine.exists(".agents/skills/a"), is_seen, "{command} {flags}");
        }
    }
    theirs.configure("disable-unsigned = true");
    theirs.run("update --yes").exits(0);
    assert_eq!(theirs.read(".agents/skills/a/SKILL.md"), skill_md("a", "Changed."));
}

#[test]
fn a_lock_does_not_enable_what_the_users_rule_has_disabled() {
    let (mine, theirs, site) = (home(), home(), site_with(&["a"]));
    add_all(&theirs, &site);
    mine.configure("disable-unsigned = true");
    add_all(&mine, &site);
    mine.run("remove a --yes").exits(0);
    mine.run("pin a 1").exits(0);
    assert!(!mine.exists(".agents/skills/a"));

    mine.write(LOCK, theirs.read(LOCK));
    mine.run("sync --yes").exits(5).says("disable-unsigned");
    mine.run("sync --yes --offline --accept-unsigned a").exits(0);
    site.publish(&[("a", skill_md("a", "Changed."))]);
    mine.run("update --yes").exits(0);
    assert_eq!(mine.read(".agents/skills/a/SKILL.md"), skill_md("a", "Changed."));
}

#[test]
fn the_users_word_on_an_unsigned_skill_is_kept() {
    for word in ["enable a", "sync --yes --accept-unsigned a"] {
        let (mine, theirs, site) = (home(), home(), site_with(&["a"]));
        add_all(&theirs, &site);
        pull(&theirs, &mine);
        mine.configure("disable-unsigned = true");
        mine.run(word).exits(0);
        mine.run("history --clean --yes").exits(0);
        site.publish(&[("a", skill_md("a", "Changed."))]);
        mine.run("update --yes").exits(0);
        assert_eq!(mine.read(".agents/skills/a/SKILL.md"), skill_md("a", "Changed."), "{word}");
    }
}

#[cfg(unix)]
#[test]
fn a_target_that_becomes_a_link_does_not_make_a_folder_ours() {
    let (home, site) = (home(), site_with(&["notes"]));
    home.write("notes/todo.txt", "Mine.");
    home.run(&format!("{} --yes --dir x", site.origin())).exits(0);
    home.delete("x");
    std::os::unix::fs::symlink(".", home.path("x")).unwrap();
    home.write(
        "skillfetch.lock",
        home.read("skillfetch.lock").replace("enabled = true", "enabled = false"),
    );
    assert_eq!(home.run("list --json").column("skills", "state"), ["disabled"]);
    home.run("sync --yes").exits(0);
    assert_eq!(home.files("notes"), ["todo.txt"]);
}
