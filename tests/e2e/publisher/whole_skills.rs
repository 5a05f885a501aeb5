//! `publish --key` and `sign`, as the users of a signed skill meet them.

use serde_json::json;
use skillfetch_testkit::{Home, Repository, Root, Signer, Site, SkillSigner};

use super::signing::{KEY_FILE, pem};
use super::{ARCHIVE, INDEX, ORDERS, bytes, deploy, edit, index, problems, refused, two_skills};
use crate::home;

const COLUMNS: &str = "site/skills/reports/references/columns.md";
const IN_PLACE: &str = "site/skills/reports/skill.oms.sig";
const CERTIFIED: &str = "--key key.pem --cert chain.pem";

fn hand_over(home: &Home, signer: &SkillSigner) {
    home.write("key.pem", signer.private_pem());
    home.write("chain.pem", signer.chain_pem());
}

pub(super) fn author(signer: &SkillSigner) -> Home {
    let home = two_skills();
    hand_over(&home, signer);
    home
}

pub(super) fn ec_key() -> SkillSigner {
    SkillSigner::bare(&rcgen::PKCS_ECDSA_P256_SHA256)
}

pub(super) fn strict_home() -> Home {
    let home = home();
    home.configure("require = \"signature\"");
    home
}

fn release(author: &Home, site: &Site, flags: &str) {
    author.run(&format!("publish site {flags}")).exits(0).never_says("warning");
    let published = author.tree("site");
    for again in [flags, "", "--check"] {
        author.run(&format!("publish site {again}")).exits(0).says("Up to date");
    }
    assert!(author.tree("site") == published);
    deploy(author, site, "/");
    for target in ["site", &site.origin()] {
        assert_eq!(problems(&author.run(&format!("check {target} --json")).exits(0)), [""; 0]);
    }
}

/// Installs, lets the author make a `change` and a second release, updates, and syncs elsewhere.
fn live_through(author: &Home, flags: &str, change: impl FnOnce()) {
    let (site, user, teammate) = (Site::start(), strict_home(), strict_home());
    release(author, &site, flags);
    user.run(&format!("add {} --all --yes", site.origin())).exits(0).never_says("warning");
    edit(author, COLUMNS, "Columns", "Rows");
    edit(author, ORDERS, "Secret", "News");
    refused(author, "", 1, "pass --key FILE");
    change();
    release(author, &site, flags);
    user.run("update --yes").exits(0).never_says("warning");
    teammate.write("skillfetch.lock", user.read("skillfetch.lock"));
    teammate.run("sync --yes").exits(0).never_says("warning");
    for home in [user, teammate] {
        assert_eq!(home.run("list --json").column("skills", "proof"), ["signed", "signed"]);
        assert_eq!(home.read(".agents/skills/reports/references/columns.md"), "Rows.\n");
        assert!(home.read(".agents/skills/orders/SKILL.md").contains("News"));
    }
}

#[test]
fn a_site_with_an_ed25519_key_needs_no_flag() {
    let author = two_skills();
    author.write("key.pem", pem());
    live_through(&author, "--key key.pem", || ());
    let skills = &index(&author)["skills"];
    assert_eq!((&skills[0]["type"], &skills[1]["type"]), (&json!("skill-md"), &json!("archive")));
    let main = author.read("site/skills/reports/SKILL.md");
    assert_eq!(skills[1]["signature"], Signer::new(7).sign(&main));
}

#[test]
fn a_site_with_a_bare_ec_key_needs_no_flag() {
    let author = author(&ec_key());
    live_through(&author, "--key key.pem", || ());
    let index = index(&author);
    assert_eq!(index["signing_alg"], "ecdsa");
    assert_eq!(index["signing_key"], author.read(KEY_FILE).trim());
    assert!(!author.read(INDEX).contains("\"signature\""));
}

#[test]
fn a_site_with_certificates_needs_no_flag_while_its_leaf_rotates() {
    let root = Root::new("Shop Root");
    let author = author(&root.signer("Shop 1"));
    let next = root.intermediate("Issuing", |_| ()).signer("Shop 2");
    live_through(&author, CERTIFIED, || hand_over(&author, &next));
    assert_eq!(author.run("publish site --check --json").json()["signing_key"], root.id());
}

#[test]
fn a_new_leaf_signs_anew_and_another_root_or_none_must_be_meant() {
    let root = Root::new("Shop Root");
    let author = author(&root.signer("Shop 1"));
    author.run(&format!("publish site {CERTIFIED}")).exits(0);
    let first = bytes(&author, ARCHIVE);
    hand_over(&author, &root.signer("Shop 2"));
    author.run(&format!("publish site {CERTIFIED}")).exits(0);
    assert_ne!(bytes(&author, ARCHIVE), first);
    refused(&author, "--key key.pem", 1, "add --cert");
    hand_over(&author, &Root::new("Shop Root").signer("Shop 3"));
    refused(&author, CERTIFIED, 1, "another root");
    author.run(&format!("publish site {CERTIFIED} --replace-key")).exits(0);
}

#[test]
fn an_unchanged_skill_is_not_signed_anew_beside_a_changed_one() {
    let author = author(&ec_key());
    author.run("publish site --key key.pem").exits(0);
    let first = bytes(&author, ARCHIVE);
    edit(&author, ORDERS, "Secret", "News");
    author.run("publish site --key key.pem").exits(0).says("orders.tar.gz");
    assert_eq!(bytes(&author, ARCHIVE), first);
    author.run("publish site --unsigned").exits(0).says("Removed site/skills/orders.tar.gz");
    assert_eq!(index(&author)["skillfetch"]["format"], 1);
    author.run("check site --deny warnings").exits(0);
}

pub(super) fn expired(root: &Root) -> SkillSigner {
    root.signer_with("Old", |it| it.not_after = rcgen::date_time_ymd(2001, 2, 3))
}

#[test]
fn a_certificate_that_clients_would_not_take_signs_nothing() {
    let root = Root::new("Shop Root");
    let mut alone = root.signer("Alone");
    alone.chain.truncate(1);
    let mut broken = root.signer("Broken");
    broken.chain[1] = Root::new("Shop Root").signer("Other").chain.remove(1);
    let early = root.signer_with("Early", |it| it.not_before = rcgen::date_time_ymd(3000, 1, 1));
    let for_tls =
        root.signer_with("Web", |it| it.key_usages = vec![rcgen::KeyUsagePurpose::KeyAgreement]);
    for (signer, text) in [
        (expired(&root), "expired on 2001-02-03"),
        (early, "not valid until 3000-01-01"),
        (for_tls, "not for signing"),
        (alone, "up to the root"),
        (broken, "broken chain"),
        (ec_key(), "no certificate"),
    ] {
        refused(&author(&signer), CERTIFIED, 1, text);
    }
    let author = author(&root.signer("Shop"));
    author.write("key.pem", ec_key().private_pem());
    refused(&author, CERTIFIED, 2, "not that of the key");
}

#[test]
fn a_signature_outlives_its_certificate_with_a_warning() {
    let signer = expired(&Root::new("Shop Root"));
    let (author, main) = (author(&signer), "site/skills/reports/SKILL.md");
    let (main, columns) = (author.read(main), author.read(COLUMNS));
    let files = [("SKILL.md", &*main), ("references/columns.md", &*columns)];
    author.write(IN_PLACE, signer.sign("reports", &files).to_string());
    let flags = format!("{CERTIFIED} --exclude orders");
    let output = author.run(&format!("publish site {flags} --json")).exits(0);
    assert_eq!(problems(&output), ["warning certificate-date"]);
    author.run("publish site --exclude orders --check").exits(0);
    edit(&author, COLUMNS, "Columns", "Rows");
    refused(&author, &flags, 1, "error[certificate-date]");
}

#[test]
fn an_ec_key_among_the_sites_files_is_caught() {
    let signer = Root::new("Shop Root").signer("Shop");
    let with_chain = signer.chain_pem().repeat(3) + &signer.private_pem();
    for (path, content) in [("site/.key", signer.private_pem()), ("site/all.pem", with_chain)] {
        let home = two_skills();
        home.write(path, content);
        refused(&home, "", 1, "error[private-key]");
    }
}

/// A site whose archive has the index's signature over SKILL.md, and no other.
pub(super) fn partly_signed() -> Home {
    let (home, signer) = (two_skills(), Signer::new(7));
    home.run("publish site").exits(0);
    let mut index = index(&home);
    (index["signing_alg"], index["signing_key"]) = ("ed25519".into(), signer.key().into());
    for entry in index["skills"].as_array_mut().unwrap() {
        let main = home.read(&format!("site/skills/{}/SKILL.md", entry["name"].as_str().unwrap()));
        entry["signature"] = signer.sign(&main).into();
    }
    home.write(INDEX, index.to_string());
    home.write(KEY_FILE, signer.key());
    home.write("key.pem", pem());
    home
}

#[test]
fn a_site_signed_by_skill_md_alone_passes_with_a_note_until_it_is_signed_whole() {
    let home = partly_signed();
    for flags in ["--check", "--check --key key.pem", ""] {
        let output = home.run(&format!("publish site {flags} --json")).exits(0);
        assert_eq!(problems(&output), ["note partial-signature"]);
        assert_eq!(output.json()["changes"], json!([]));
    }
    release(&home, &Site::start(), "--key key.pem");
    home.delete(ARCHIVE);
    refused(&home, "", 1, "pass --key FILE");
}

#[test]
fn a_folder_signed_in_place_installs_as_signed() {
    let root = Root::new("Shop Root");
    let (author, user) = (author(&root.signer("Shop")), strict_home());
    author.write("site/skills/reports/.env.example", "TOKEN=\n");
    author.write("site/skills/reports/__pycache__/a.pyc", "cache");
    let sign = format!("sign site/skills {CERTIFIED}");
    author.run(&sign).exits(0).says("Signed 2 skills").says(&root.id()).says(".env.example");
    author.run(&sign).exits(0).says("Up to date");
    author.run("check site/skills --deny warnings").exits(0);
    let folder = author.path("site");
    user.run(&format!("add '{}' --all --yes", folder.display())).exits(0);
    assert_eq!(user.run("list --json").column("skills", "proof"), ["signed", "signed"]);

    edit(&author, COLUMNS, "Columns", "Rows");
    author.run("check site/skills").exits(1).says("references/columns.md differs");
    author.run(&sign).exits(0).says("Signed 1 skill ");
    user.run("update --yes").exits(0);
    assert_eq!(user.read(".agents/skills/reports/references/columns.md"), "Rows.\n");
}

#[test]
#[ignore = "needs git"]
fn a_repository_signed_in_place_installs_as_signed() {
    let (author, user) = (author(&Root::new("Shop Root").signer("Shop")), strict_home());
    author.write("site/skills/reports/.gitignore", "out\n");
    author.run(&format!("sign site/skills {CERTIFIED}")).exits(0);
    let (repository, tree) = (Repository::create(author.path("shop.git")), author.tree("site"));
    repository.write(&tree.iter().map(|(path, bytes)| (&**path, bytes)).collect::<Vec<_>>());
    user.run(&format!("add 'file://{}' --all --yes", repository.path().display())).exits(0);
    assert_eq!(user.run("list --json").column("skills", "proof"), ["signed", "signed"]);
}

#[test]
fn signing_in_place_writes_nothing_beside_a_key_or_a_link() {
    let home = author(&ec_key());
    home.run("sign . --key key.pem").exits(2).says("private key is inside");
    home.run("sign site --key key.pem").exits(1).says("there is no skill in site");
    home.write("site/skills/orders/.id", pem());
    home.run("sign site/skills --key key.pem").exits(1).says("error[private-key]");
    home.delete("site/skills/orders/.id");
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("SKILL.md", home.path("site/skills/orders/a.md")).unwrap();
        home.run("sign site/skills --key key.pem").exits(1).says("only plain files");
    }
    assert!(!home.exists(IN_PLACE));
}

#[test]
fn a_signature_in_the_sources_is_published_unless_the_site_has_its_own() {
    let (author, site) = (author(&Root::new("Shop Root").signer("Shop")), Site::start());
    author.run(&format!("sign site/skills {CERTIFIED}")).exits(0);
    let in_place = bytes(&author, IN_PLACE);
    for flags in ["", CERTIFIED, "--key other.pem --new-key --replace-key"] {
        let output = author.run(&format!("publish site {flags} --json")).exits(0);
        let is_replaced = flags.contains("other");
        assert_eq!(problems(&output).contains(&"note dropped-file".to_owned()), is_replaced);
        author.run("check site --deny warnings").exits(0);
        deploy(&author, &site, "/");
        let user = strict_home();
        user.run(&format!("add {} --all --yes", site.origin())).exits(0);
        assert_eq!(bytes(&user, ".agents/skills/reports/skill.oms.sig") != in_place, is_replaced);
        assert_eq!(bytes(&author, IN_PLACE), in_place);
    }
    edit(&author, COLUMNS, "Columns", "Rows");
    refused(&author, "--unsigned", 1, "references/columns.md differs");
    author.run("publish site --key other.pem").exits(0);
}
