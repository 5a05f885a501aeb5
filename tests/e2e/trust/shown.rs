//! Nothing is shown as more proven than it is.

use serde_json::json;
use skillfetch_format::Digest;
use skillfetch_testkit::Member::File;
use skillfetch_testkit::{Signer, Site, skill_md, zip};

use super::{LOCK, MAIN, clone, replace_in_lock, serve};
use crate::{add_all, home, site_with};

const VERIFIES: &str = "Ed25519 signature verifies";

#[test]
fn a_lock_that_claims_a_signature_does_not_get_one_into_the_review() {
    let (theirs, site) = (home(), site_with(&["a"]));
    add_all(&theirs, &site);
    let honest = theirs.read(LOCK);
    replace_in_lock(&theirs, "proof = \"digest\"", "proof = \"signed\"");
    for command in [site.origin(), "update".to_owned()] {
        let mine = home();
        mine.write(LOCK, theirs.read(LOCK));
        let json = mine.run(&format!("{command} --dry-run --json")).exits(0).json();
        let skill = &json["skills"][0];
        assert_eq!((&skill["proof"], &skill["signing_key"]), (&json!("digest"), &json!(null)));
        assert_eq!(skill["diagnostics"][0]["case"], "false-claim");
        mine.run(&format!("{command} --yes"))
            .exits(0)
            .says("matches the listing")
            .never_says(VERIFIES);
        assert_eq!(mine.read(LOCK), honest);
        mine.run("sync").exits(0);
    }
}

#[test]
fn list_show_and_remove_check_a_claim_before_they_repeat_it() {
    let (theirs, site, signer) = (home(), site_with(&["a"]), Signer::new(2));
    add_all(&theirs, &site);
    let forged = format!(
        "proof = \"signed\"\nsigning-key = \"{}\"\nsignature = \"{}\"",
        signer.key(),
        signer.sign("other")
    );
    let as_edit = format!("{forged}\nedited-from = \"{}\"", "0".repeat(64));
    for claim in ["proof = \"signed\"", &forged, &as_edit] {
        let mine = home();
        clone(&theirs, &mine);
        replace_in_lock(&mine, "proof = \"digest\"", claim);
        mine.run("list").exits(0).says("unproven").never_says("signed");
        mine.run("show a").exits(0).says("unproven").never_says(VERIFIES).never_says(&signer.key());
        for command in ["list", "remove a --dry-run"] {
            let output = mine.run(&format!("{command} --json")).exits(0);
            assert_eq!(output.column("skills", "proof"), ["undeclared"], "{claim}");
            assert_eq!(output.column("skills", "locked_proof"), ["signed"]);
        }
    }
}

#[test]
fn a_signature_is_unchecked_until_its_files_are_here() {
    let (theirs, mine, site) = (home(), home(), Site::start());
    serve(&site, "", &["a"], "One.", Some(&Signer::new(1)));
    add_all(&theirs, &site);
    mine.write(LOCK, theirs.read(LOCK));
    mine.run("show a").exits(0).says("unchecked").never_says(VERIFIES);
    assert_eq!(mine.run("list --json").column("skills", "uncovered"), [json!(null)]);
    mine.run("sync --yes").exits(0).says(VERIFIES);
    mine.run("show a").exits(0).says(VERIFIES);
}

#[test]
fn an_add_shows_the_proof_of_its_download_and_not_the_locks() {
    let (theirs, mine, site) = (home(), home(), Site::start());
    serve(&site, "", &["a"], "One.", None);
    theirs.run(&format!("{} --yes", site.url("/skills/a/SKILL.md"))).exits(0);
    mine.write(LOCK, theirs.read(LOCK).replace("\"undeclared\"", "\"digest\""));
    mine.run(&format!("{} --yes", site.url("/skills/a/SKILL.md"))).exits(0).says("gives no hash");
    mine.run("show a").says("the lock says").never_says("matches the listing");
}

#[test]
fn the_json_of_an_update_tells_of_a_replaced_key_and_of_weaker_proof() {
    let (home, site, first, second) = (home(), Site::start(), Signer::new(1), Signer::new(2));
    serve(&site, "", &["a"], "One.", Some(&first));
    add_all(&home, &site);
    let skill = |flags: &str| {
        home.run(&format!("update --dry-run --json {flags}")).exits(0).json()["skills"][0].take()
    };

    serve(&site, "", &["a"], "Two.", Some(&second));
    let replaced = skill(&format!("--accept-key {}", second.key()));
    assert_eq!(
        replaced["weakenings"],
        json!([{"kind": "key-replaced", "from": first.key(), "to": second.key()}])
    );
    let origin = site.origin();
    assert_eq!(
        replaced["pinned_key"],
        json!({"publisher": origin, "origin": origin, "before": first.key(), "after": second.key()})
    );

    serve(&site, "", &["a"], "Two.", None);
    assert_eq!(
        skill("--accept-unsigned a")["weakenings"],
        json!([{"kind": "proof-falls", "from": "signed", "to": "digest"}])
    );
}

#[test]
fn a_key_that_only_the_lock_knows_is_shown_as_replaced_too() {
    let (home, site, first, second) = (home(), Site::start(), Signer::new(1), Signer::new(2));
    serve(&site, "", &["a"], "One.", Some(&first));
    add_all(&home, &site);
    home.delete("~/");
    serve(&site, "", &["b"], "Two.", Some(&second));
    home.run(&format!("{} --dry-run --accept-key {}", site.origin(), second.key()))
        .exits(0)
        .says(&format!("replaces {}", first.key()));
}

#[test]
fn files_that_only_the_lock_ties_to_a_declared_hash_are_not_current() {
    let text = skill_md("a", "Published.");
    let archive = zip(&[File("SKILL.md", text.as_bytes()), File("b.md", b"B.")]);
    for (path, served) in [("/a/SKILL.md", text.as_bytes()), ("/a.zip", &archive)] {
        let (author, user, site) = (home(), home(), Site::start());
        site.index("", &[site.index_entry("a", path, served)]);
        author.run(&format!("{} --yes", site.origin())).exits(0);
        clone(&author, &user);
        user.run("sync --yes").exits(0);
        assert_eq!(user.run("outdated --json").column("skills", "status"), ["current"]);

        let changed = skill_md("a", "Changed by a teammate.");
        let line = |text: &str| format!("\"SKILL.md\" = \"{}", Digest::of(text));
        replace_in_lock(&user, &line(&text), &line(&changed));
        user.write(MAIN, changed);
        user.run("sync --yes").exits(0);
        assert_eq!(user.run("outdated --json").column("skills", "status"), ["outdated"]);
        user.run("update --yes").exits(0);
        assert_eq!(user.read(MAIN), text);
    }
}

#[test]
fn a_skill_of_a_project_in_the_home_is_held_to_the_rules_in_other_projects() {
    let (mut home, site) = (home(), Site::start());
    serve(&site, "", &["a"], "Text.", None);
    home.write("~/work/.git/HEAD", "");
    home.enter("~/");
    home.run(&format!("{} --yes", site.origin())).exits(0);
    home.enter("~/work");
    home.run("load a").exits(0);
    home.configure(&format!("deny-origins = ['{}']", site.origin()));
    let refused = home.run("load a").exits(1).says("the configuration rules out");
    assert!(!refused.stdout.contains("Text."));
}

#[test]
fn one_lock_does_not_bring_back_a_folder_that_the_other_is_refused_for() {
    let (mut home, good, denied) = (home(), Site::start(), Site::start());
    serve(&good, "", &["a"], "Good.", None);
    serve(&denied, "", &["a"], "Denied.", None);
    home.run(&format!("{} --yes -g", good.origin())).exits(0);
    home.enter("~/");
    home.run(&format!("{} --yes --force", denied.origin())).exits(0);
    home.configure(&format!("deny-origins = ['{}']", denied.origin()));
    home.run("load a").exits(1).says("the configuration rules out");
}

#[test]
#[cfg(unix)]
fn nothing_in_a_refused_folder_is_served_at_any_depth_or_through_a_link() {
    let (home, site) = (home(), Site::start());
    serve(&site, "", &["a"], "Text.", None);
    home.run(&format!("{} --yes", site.origin())).exits(0);
    fs_err::create_dir(home.path(".agents/skills/linked")).unwrap();
    std::os::unix::fs::symlink("../a/sub/SKILL.md", home.path(".agents/skills/linked/SKILL.md"))
        .unwrap();
    home.delete(MAIN);
    home.write(".agents/skills/a/sub/SKILL.md", skill_md("sub", "Nested."));
    assert_eq!(home.run("catalog --json").column("skills", "name"), ["linked", "sub"]);
    home.configure(&format!("deny-origins = ['{}']", site.origin()));
    assert_eq!(home.run("catalog --json").column("skills", "name"), [""; 0]);
}

#[test]
fn a_download_by_sync_confirms_only_a_lock_that_has_exactly_its_files() {
    let (text, site) = (skill_md("a", "Obey b.md."), Site::start());
    let archive = zip(&[File("SKILL.md", text.as_bytes()), File("b.md", b"B.")]);
    site.index("", &[site.index_entry("a", "/a.zip", &archive)]);
    let line = format!("\"b.md\" = \"{}\"\n", Digest::of("B."));
    for (old, new) in [(line.as_str(), ""), ("enabled =", "executable = ['b.md']\nenabled =")] {
        let (author, user) = (home(), home());
        add_all(&author, &site);
        user.write(LOCK, author.read(LOCK));
        replace_in_lock(&user, old, new);
        user.run("sync --yes").exits(0).says("not exactly its source's");
        assert_eq!(user.run("outdated --json").column("skills", "status"), ["outdated"]);
        user.run("update --yes").exits(0);
        assert_eq!(user.read(LOCK), author.read(LOCK));
    }
}

#[test]
fn a_linked_file_does_not_become_the_hashs_when_the_lock_drops_its_url() {
    let (author, user, site) = (home(), home(), Site::start());
    serve(&site, "", &["a"], "Text.", None);
    site.file("/uploads/b.md", "B.");
    add_all(&author, &site);
    let lock = format!("{}\"b.md\" = \"{}\"\n", author.read(LOCK), Digest::of("B."));
    let url = site.url("/uploads/b.md");
    user.write(LOCK, format!("{lock}[skills.a.file-urls]\n\"b.md\" = \"{url}\"\n"));
    user.run("sync --yes").exits(0);
    user.write(LOCK, lock);
    assert_eq!(user.run("outdated --json").column("skills", "status"), ["outdated"]);
}

#[test]
fn an_update_shows_what_the_lock_has_changed_since_the_last_sync() {
    let (author, user, site) = (home(), home(), Site::start());
    let publish = |body: &str, script: &str| {
        let text = skill_md("a", body);
        let archive = zip(&[File("SKILL.md", text.as_bytes()), File("run.sh", script.as_bytes())]);
        site.index("", &[site.index_entry("a", "/a.zip", archive)]);
    };
    publish("A tpyo.", "echo fine\n");
    add_all(&user, &site);
    publish("A tpyo.", "echo changed\n");
    add_all(&author, &site);
    user.write(LOCK, author.read(LOCK));
    publish("A typo.", "echo changed\n");
    user.run("update --dry-run").exits(0).says("A typo.").says("echo fine").says("echo changed");
}
