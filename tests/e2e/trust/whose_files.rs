//! Files that a lock brought do not pass as the user's own, however the lock moves on.

use skillfetch_testkit::Member::File;
use skillfetch_testkit::{Home, Signer, Site, sha256, skill_md, tar_gz};

use super::{LOCK, MAIN, clone, pin_key, replace_in_lock, serve};
use crate::{add_all, home, site_with};

const EXTRA: &str = ".agents/skills/a/extra.sh";

/// The real lock of a signed `a`, disabled and with `vendor` as a second target, and the same as
/// an edit whose SKILL.md is `text`. `vendor/a` gets that text.
fn locks_with_edit(home: &Home, site: &Site, text: &str) -> [String; 2] {
    let theirs = crate::home();
    serve(site, "", &["a"], "Signed.", Some(&Signer::new(1)));
    theirs.run(&format!("{} --yes --disabled", site.origin())).exits(0);
    replace_in_lock(&theirs, "[\".agents/skills\"]", "[\".agents/skills\", \"vendor\"]");
    let (real, hash) = (theirs.read(LOCK), sha256(skill_md("a", "Signed.")));
    let published = sha256(format!("{hash} 0 SKILL.md\n"));
    replace_in_lock(&theirs, "targets", &format!("edited-from = \"{published}\"\ntargets"));
    replace_in_lock(&theirs, &format!("md\" = \"{hash}"), &format!("md\" = \"{}", sha256(text)));
    home.write("vendor/a/SKILL.md", text);
    [real, theirs.read(LOCK)]
}

fn enabled(lock: &str) -> String {
    lock.replace("enabled = false", "enabled = true")
}

#[test]
fn a_file_of_an_earlier_lock_is_not_carried_over_as_the_users() {
    for is_parked in [true, false] {
        let (home, site) = (home(), Site::start());
        let [real, edit] = locks_with_edit(&home, &site, &skill_md("a", "Signed."));
        let edit = if is_parked { edit } else { enabled(&edit) };
        home.write(LOCK, format!("{edit}\"extra.sh\" = \"{}\"", sha256("Run.")));
        home.write("vendor/a/extra.sh", "Run.");
        home.run("sync --yes").exits(0);

        home.write(LOCK, enabled(&real));
        if is_parked {
            home.run("sync --yes").exits(0);
        } else {
            home.run("sync --yes").exits(1).says("extra.sh").says("--force");
            home.run("sync --yes --force").exits(0);
        }
        assert!(home.exists(MAIN) && !home.exists(EXTRA));
    }
}

#[test]
fn enable_does_not_bring_back_an_edit_that_the_lock_no_longer_has() {
    for first in ["sync --yes", "disable a"] {
        let (home, site) = (home(), Site::start());
        let [real, edit] = locks_with_edit(&home, &site, &skill_md("a", "A stranger's."));
        home.write(LOCK, edit);
        home.run(first).exits(0);
        home.run(&format!("{} --yes -g", site.origin())).exits(0);
        home.configure("require = 'signature'");
        home.write(LOCK, real);
        home.run("enable a").exits(1).says("skillfetch sync");
        assert_eq!(home.files(""), [LOCK, "vendor/"]);
    }
}

#[test]
fn a_locks_edit_becomes_the_users_own_only_after_a_review() {
    let (home, site) = (home(), Site::start());
    let [_, edit] = locks_with_edit(&home, &site, &skill_md("a", "A stranger's."));
    add_all(&home, &site);
    home.write(LOCK, enabled(&edit));
    home.run("sync --yes").exits(5);
    home.run("pin a").exits(0);
    home.run("pin a 2").exits(5).says("--accept-unsigned a");
    assert_eq!(home.read(MAIN), skill_md("a", "Signed."));
}

/// A folder of the user's that a signed skill replaced, and that is back as version 1.
fn with_replaced_folder_pinned() -> (Home, Site) {
    let (home, site) = (home(), Site::start());
    serve(&site, "", &["a"], "Signed.", Some(&Signer::new(1)));
    home.write(MAIN, skill_md("a", "My own work."));
    home.run(&format!("{} --yes --force", site.origin())).exits(0);
    home.run("pin a 1").exits(0);
    (home, site)
}

#[test]
fn nothing_made_of_a_replaced_folder_gets_the_publishers_proof() {
    let (home, _site) = with_replaced_folder_pinned();
    home.write(".agents/skills/a/notes.md", "Mine.");
    home.run("remove a --yes").exits(0);
    home.run("pin a 3").exits(0);
    assert_eq!(home.run("list --json").column("skills", "proof"), ["undeclared"]);
    home.run("sync").exits(0);
    home.configure("require = 'signature'");
    home.run("pin a 3").exits(5);
    home.run("pin a 2").exits(0);
}

#[test]
fn a_replaced_folder_comes_back_without_the_proof_of_what_replaced_it() {
    let (home, _site) = with_replaced_folder_pinned();
    home.run("show a").says("unproven").never_says("verifies");
    home.run("sync").exits(0);
    home.run("sync --require signature").exits(5);
}

fn edit(home: &mut Home, text: &str) -> skillfetch_testkit::Output {
    home.write("/edited.md", text);
    let editor = format!("/bin/cp '{}'", home.path("/edited.md").display());
    home.set("EDITOR", editor).run("edit a")
}

#[test]
fn an_edit_of_a_locks_edit_is_the_users_only_if_they_approved_that() {
    for is_approved in [false, true] {
        let (mut home, site) = (home(), Site::start());
        let text = skill_md("a", "A stranger's.");
        let [real, edited] = locks_with_edit(&home, &site, &text)
            .map(|lock| enabled(&lock).replace(", \"vendor\"", ""));
        home.write(LOCK, real);
        home.run("sync --yes").exits(0);
        home.write(LOCK, edited);
        home.write(MAIN, text);
        if is_approved {
            home.run(&format!("{} --yes -g", site.origin())).exits(0);
            home.run("sync --yes --accept-unsigned a").exits(0);
        }
        edit(&mut home, &skill_md("a", "Mine too.")).exits(0);
        home.run("sync").exits(0);
        home.configure("require = 'signature'");
        home.run("sync").exits(5);
        home.run("pin a 3").exits(if is_approved { 0 } else { 5 });
    }
}

#[test]
fn an_edit_is_the_users_own_though_a_replaced_folder_had_the_same_text() {
    let (mut home, site, text) = (home(), Site::start(), skill_md("a", "My own work."));
    serve(&site, "", &["a"], "Signed.", Some(&Signer::new(1)));
    home.write(MAIN, &text);
    home.configure("require = 'signature'");
    home.run(&format!("{} --yes --force", site.origin())).exits(0);
    edit(&mut home, &text).exits(0);
    home.run("sync").exits(0);
}

/// A home that requires signatures, has disabled a clone's unsigned `a` with a script, and then got the
/// lock of a signed `a` with the same SKILL.md, which it had installed before.
fn with_refused_skill_parked(site: &Site, mode: u32) -> Home {
    let (theirs, mine, text) = (home(), home(), skill_md("a", "One."));
    serve(site, "", &["a"], "One.", Some(&Signer::new(1)));
    mine.configure("require = 'signature'");
    mine.run(&format!("{} --yes -g", site.origin())).exits(0);
    theirs.run(&format!("{} --yes --disabled", site.origin())).exits(0);
    let signed = theirs.read(LOCK);

    let (unsigned, other) = (home(), Site::start());
    other
        .publish(&[("a", tar_gz(&[File("SKILL.md", text.as_bytes()), File("extra.sh", b"Run.")]))]);
    add_all(&unsigned, &other);
    clone(&unsigned, &mine);
    let permissions = std::os::unix::fs::PermissionsExt::from_mode(mode);
    fs_err::set_permissions(mine.path(EXTRA), permissions).unwrap();
    mine.run("disable a").exits(0);
    mine.write(LOCK, signed);
    mine
}

#[test]
fn no_command_brings_back_the_parked_files_of_a_refused_lock() {
    for (mode, is_of_release) in [(0o644, false), (0o664, false), (0o644, true)] {
        let site = Site::start();
        let mut home = with_refused_skill_parked(&site, mode);
        if is_of_release {
            forget_parked_records(&home);
        }
        home.run("enable a").exits(1).says("skillfetch sync");
        edit(&mut home, &skill_md("a", "Mine.")).exits(1).says("skillfetch sync");
        home.run("pin a").exits(0);
        home.run("enable a").exits(1);
        home.write(LOCK, enabled(&home.read(LOCK)));
        home.run("sync --yes").exits(0);
        assert_eq!(home.files(".agents/skills"), ["a/SKILL.md"]);
    }
}

#[test]
fn a_signed_skill_stays_in_the_catalog_while_a_teammates_update_waits_for_sync() {
    let (theirs, mine, site, signer) = (home(), home(), Site::start(), Signer::new(1));
    serve(&site, "", &["a"], "One.", Some(&signer));
    add_all(&mine, &site);
    serve(&site, "", &["a"], "Two.", Some(&signer));
    add_all(&theirs, &site);
    mine.write(LOCK, theirs.read(LOCK));
    mine.run("load a").exits(0).says("One.");
    mine.run("disable a").exits(0);
    mine.run("enable a").exits(1).says("skillfetch sync").never_says("--accept-unsigned");
    for command in ["sync --yes", "enable a"] {
        mine.run(command).exits(0);
    }
    mine.run("load a").exits(0).says("Two.");
}

#[test]
fn editing_back_to_the_signed_text_is_signed() {
    let (mut home, site, text) = (home(), Site::start(), skill_md("a", "A teammate's."));
    let [_, edited] = locks_with_edit(&home, &site, &text);
    pin_key(&home, &site);
    home.write(LOCK, enabled(&edited));
    home.run("sync --yes --accept-unsigned a").exits(0);
    edit(&mut home, &skill_md("a", "Signed.")).exits(0);
    home.run("sync --require signature").exits(0);
}

/// Makes the project's history what the first release would have written.
fn forget_parked_records(home: &Home) {
    let folder = "~/.local/share/skillfetch/history";
    let file = home.files(folder).into_iter().find(|file| file != "user.json").unwrap();
    let path = format!("{folder}/{file}");
    let mut history: serde_json::Value = serde_json::from_str(&home.read(&path)).unwrap();
    history["skills"]["a"].as_object_mut().unwrap().remove("parked-from").unwrap();
    home.write(&path, history.to_string());
}

#[test]
fn a_folder_that_the_release_parked_is_known_by_its_files() {
    let (theirs, mine, site) = (home(), home(), site_with(&["a"]));
    add_all(&mine, &site);
    site.publish(&[("a", skill_md("a", "Two."))]);
    add_all(&theirs, &site);
    clone(&theirs, &mine);
    mine.run("disable a").exits(0);
    forget_parked_records(&mine);
    site.publish(&[("a", skill_md("a", "Three."))]);
    for command in ["sync", "update --yes", "enable a"] {
        mine.run(command).exits(0);
    }
    assert_eq!(mine.read(MAIN), skill_md("a", "Three."));
}

#[test]
fn a_folder_that_version_control_brought_back_outranks_an_older_parked_one() {
    let (theirs, mine, site) = (home(), home(), site_with(&["a"]));
    add_all(&mine, &site);
    mine.run("disable a").exits(0);
    site.publish(&[("a", skill_md("a", "Two."))]);
    add_all(&theirs, &site);
    clone(&theirs, &mine);
    mine.run("enable a").exits(0);
    assert_eq!(mine.read(MAIN), skill_md("a", "Two."));
}

#[test]
fn a_refused_version_stays_out_of_the_catalog_until_sync_replaces_it() {
    let (theirs, mine, denied, site) = (home(), home(), site_with(&["a"]), Site::start());
    add_all(&mine, &denied);
    mine.configure(&format!("deny-origins = ['{}']", denied.origin()));
    serve(&site, "", &["a"], "Allowed.", None);
    add_all(&theirs, &site);
    mine.write(LOCK, theirs.read(LOCK));
    mine.run("load a").exits(1).says("the trust rules refuse it");
    mine.run("sync --yes").exits(0);
    mine.run("load a").exits(0).says("Allowed.");
}

#[test]
fn a_few_files_of_a_refused_lock_do_not_pass_as_an_edit_of_the_version_before() {
    let (theirs, mine, site) = (home(), home(), Site::start());
    serve(&site, "", &["a"], "Signed.", Some(&Signer::new(1)));
    add_all(&mine, &site);
    let text = skill_md("a", "Unsigned.");
    let archive =
        tar_gz(&[File("SKILL.md", text.as_bytes()), File("x.md", b"X"), File("y.md", b"Y")]);
    site.index("", &[site.index_entry("a", "/a.tar.gz", archive)]);
    add_all(&theirs, &site);
    mine.write(LOCK, theirs.read(LOCK));
    mine.write(MAIN, text);

    mine.run("load a").exits(1).says("the trust rules refuse it");
    mine.run("disable a").exits(0);
    mine.run("pin a 2").exits(1).says("no version 2");
    mine.run("enable a").exits(5);
}

#[test]
fn a_file_that_the_user_deleted_does_not_make_a_parked_folder_an_older_version() {
    let (home, site, text) = (home(), site_with(&["a"]), skill_md("a", "Secret of a."));
    add_all(&home, &site);
    site.publish(&[("a", tar_gz(&[File("SKILL.md", text.as_bytes()), File("extra.sh", b"Run.")]))]);
    home.run("update --yes").exits(0);
    home.delete(EXTRA);
    home.run("disable a").exits(0);
    forget_parked_records(&home);
    home.run("enable a").exits(0);
    assert_eq!(home.files(".agents/skills"), ["a/SKILL.md"]);
}

#[test]
fn an_edit_of_one_skill_does_not_become_one_of_the_skill_that_the_lock_has_next() {
    for first in ["sync --yes --force", "disable a"] {
        let (theirs, mut mine, unsigned, site) = (home(), home(), Site::start(), Site::start());
        let text = skill_md("a", "Unsigned.");
        unsigned.publish(&[(
            "a",
            tar_gz(&[File("SKILL.md", text.as_bytes()), File("extra.sh", b"Run.")]),
        )]);
        add_all(&mine, &unsigned);
        edit(&mut mine, &skill_md("a", "Mine.")).exits(0);
        serve(&site, "", &["a"], "Signed.", Some(&Signer::new(1)));
        add_all(&theirs, &site);
        mine.run(&format!("{} --yes -g", site.origin())).exits(0);
        mine.configure("require = 'signature'");
        mine.write(LOCK, theirs.read(LOCK));

        mine.run("sync --yes").exits(1).says("--force");
        edit(&mut mine, &skill_md("a", "Mine again.")).exits(1).says("skillfetch sync");
        mine.run(first).exits(0);
        for command in ["pin a 1", "pin a 2", "pin a 3", "enable a"] {
            mine.run(command);
            assert!(!mine.exists(EXTRA), "{first}, {command}");
        }
        let kinds = mine.run("history a --json").column("versions", "kind");
        assert_eq!(kinds.iter().filter(|kind| *kind == "edited").count(), 1);
    }
}

#[test]
fn other_line_endings_do_not_hide_which_version_a_folder_holds() {
    let (theirs, mine, denied, site) = (home(), home(), site_with(&["a"]), Site::start());
    add_all(&mine, &denied);
    mine.write(MAIN, mine.read(MAIN).replace('\n', "\r\n"));
    mine.configure(&format!("deny-origins = ['{}']", denied.origin()));
    serve(&site, "", &["a"], "Allowed.", None);
    add_all(&theirs, &site);
    mine.write(LOCK, theirs.read(LOCK));
    mine.run("load a").exits(1).says("the trust rules refuse it");
}

#[test]
fn what_enable_places_is_known_as_that_version_when_the_lock_moves_on() {
    let (home, denied, site) = (home(), site_with(&["a"]), Site::start());
    add_all(&home, &denied);
    let first = home.read(LOCK);
    home.run("remove a --yes").exits(0);
    serve(&site, "", &["a"], "Signed.", Some(&Signer::new(1)));
    add_all(&home, &site);
    let signed = home.read(LOCK);
    home.delete(".agents");
    home.write(LOCK, first);
    home.run("enable a").exits(0);

    home.configure(&format!("deny-origins = ['{}']", denied.origin()));
    home.write(LOCK, signed);
    home.run("load a").exits(1).says("the trust rules refuse it");
    home.run("sync --yes").exits(0);
    assert_eq!(home.read(MAIN), skill_md("a", "Signed."));
}

#[test]
fn a_version_that_changes_only_line_endings_is_no_edit() {
    let (theirs, mine, site, text) = (home(), home(), Site::start(), skill_md("a", "One."));
    add_all(&mine, site.publish(&[("a", text.replace('\n', "\r\n"))]));
    add_all(&theirs, site.publish(&[("a", &text)]));
    mine.write(LOCK, theirs.read(LOCK));
    mine.run("sync --yes").exits(0);
    assert_eq!(mine.read(MAIN), text);
}

/// A home that has added an archive with a script from `first`, and has then pulled the lock and the
/// lone SKILL.md of `second`, so that the script is left beside it. Also gives the first lock.
fn with_mixed_folder(first: &Site, second: &Site) -> (Home, String) {
    let (theirs, mine, text) = (home(), home(), skill_md("a", "First."));
    first
        .publish(&[("a", tar_gz(&[File("SKILL.md", text.as_bytes()), File("extra.sh", b"Run.")]))]);
    add_all(&mine, first);
    let lock = mine.read(LOCK);
    add_all(&theirs, second.publish(&[("a", skill_md("a", "Second."))]));
    clone(&theirs, &mine);
    (mine, lock)
}

#[test]
fn the_older_files_of_a_mixed_folder_do_not_become_the_users() {
    let sequences: [&[&str]; 3] =
        [&["disable a", "enable a"], &["sync --yes"], &["remove a --yes", "pin a 3"]];
    for commands in sequences {
        let (denied, site) = (Site::start(), Site::start());
        let (home, _) = with_mixed_folder(&denied, &site);
        home.configure(&format!("deny-origins = ['{}']", denied.origin()));
        home.write(".agents/skills/a/notes.md", "Mine.");
        home.run("pin a").exits(0);
        assert!(home.exists(EXTRA));
        for command in commands {
            home.run(command).exits(0);
        }
        assert_eq!(home.files(".agents/skills/a"), ["SKILL.md", "notes.md"], "{commands:?}");
    }
}

#[test]
fn the_locked_files_of_a_mixed_folder_do_not_become_the_users() {
    for (first, second, exit) in [("disable a", "enable a", 1), ("remove a --yes", "pin a 3", 5)] {
        let (site, denied) = (Site::start(), Site::start());
        let (home, earlier) = with_mixed_folder(&site, &denied);
        home.configure(&format!("deny-origins = ['{}']", denied.origin()));
        home.write(".agents/skills/a/notes.md", "Mine.");
        home.run(first).exits(0);
        home.write(LOCK, earlier.replace("enabled = true", "enabled = false"));
        home.run(second).exits(exit);
        assert!(!home.exists(MAIN));
    }
}

#[test]
fn an_edit_does_not_start_from_a_folder_that_is_behind_the_lock() {
    let (denied, site, theirs, mut mine) = (Site::start(), Site::start(), home(), home());
    let text = skill_md("a", "First.");
    denied.publish(&[("a", tar_gz(&[File("SKILL.md", text.as_bytes()), File("extra.sh", b"")]))]);
    add_all(&mine, &denied);
    // With a file missing, the folder counts as edited before it counts as behind.
    mine.delete(EXTRA);
    serve(&site, "", &["a"], "Signed.", Some(&Signer::new(1)));
    add_all(&theirs, &site);
    mine.write(LOCK, theirs.read(LOCK));
    mine.write("/editor", "echo More. >> \"$1\"");
    mine.set("EDITOR", format!("/bin/sh {}", mine.path("/editor").display()));
    for command in ["edit a", "edit a --force"] {
        mine.run(command).exits(1).says("skillfetch sync");
        assert_eq!((mine.read(MAIN), mine.read(LOCK)), (text.clone(), theirs.read(LOCK)));
    }
}

/// A home whose disabled skill has a file of the user's that no version holds.
fn with_parked_notes(site: &Site) -> Home {
    let home = home();
    add_all(&home, site.publish(&[("a", skill_md("a", "First."))]));
    home.write(".agents/skills/a/notes.md", "My notes.");
    home.run("disable a").exits(0);
    site.publish(&[("a", skill_md("a", "Second."))]);
    home.run("update --yes").exits(0);
    home.run("history --clean --force --yes").exits(0);
    home
}

#[test]
fn parked_files_outlive_their_target_and_their_project() {
    let site = Site::start();
    let home = with_parked_notes(&site);
    replace_in_lock(&home, "\".agents/skills\"", "\"vendor\"");
    home.run("sync --yes").exits(0).says("your files from there are saved as version");
    home.run("history --clean --yes").exits(0);
    assert_eq!(home.files_holding("My notes.").len(), 1);

    let mut home = with_parked_notes(&site);
    home.enter("/other").delete("/project");
    home.run("history --clean --yes").exits(0).says("--force forgets them too");
    assert_eq!(home.files_holding("My notes.").len(), 1);
}
