//! What a skill's own `skill.oms.sig` proves, from every source and again offline.

use serde_json::{Value, json};
use skillfetch_testkit::{Home, Member, Root, Site, SkillSigner, skill_md, tar_gz};

use super::LOCK;
use crate::{add_all, home};

pub(super) const SIGNATURE: &str = "skill.oms.sig";
const FOLDER: &str = ".agents/skills/orders";

pub(super) type Files = Vec<(String, String)>;

/// The skill `name`, with a script and its signature.
pub(super) fn signed(signer: &SkillSigner, name: &str, body: &str) -> Files {
    let main = skill_md(name, body);
    let files = [("SKILL.md", &*main), ("scripts/run.py", "print(1)\n")];
    let signature = signer.sign(name, &files).to_string();
    let all = files.into_iter().chain([(SIGNATURE, &*signature)]);
    all.map(|(path, content)| (path.to_owned(), content.to_owned())).collect()
}

pub(super) fn archive(files: &Files) -> Vec<u8> {
    tar_gz(
        &files.iter().map(|(path, text)| Member::File(path, text.as_bytes())).collect::<Vec<_>>(),
    )
}

pub(super) fn site_of(files: &Files) -> Site {
    let site = Site::start();
    site.publish(&[("orders", archive(files))]);
    site
}

pub(super) fn strict_home() -> Home {
    let home = home();
    home.configure("require = \"signature\"");
    home
}

#[track_caller]
pub(super) fn proofs(home: &Home) -> Vec<Value> {
    home.run("list --json").exits(0).column("skills", "proof")
}

fn edit_signature(files: &mut Files, edit: impl FnOnce(&mut Value)) {
    let mut signature = serde_json::from_str(&files[2].1).unwrap();
    edit(&mut signature);
    files[2].1 = signature.to_string();
}

#[test]
fn a_signed_site_installs_updates_and_syncs_with_no_flag_while_its_leaf_rotates() {
    let (home, root) = (strict_home(), Root::new("Shop Root"));
    let site = site_of(&signed(&root.signer("Shop 2026"), "orders", "First."));
    let first = home.run(&format!("{} --yes", site.origin())).exits(0).never_says("warning");
    first
        .says("signed: the signature covers every file")
        .says("signer CN=Shop 2026 under CN=Shop Root")
        .says("first seen");
    home.run("update --yes").exits(0).says("Unchanged").never_says("warning");

    let next = root.intermediate("Shop Issuing", |_| ()).signer("Shop 2027");
    site.publish(&[("orders", archive(&signed(&next, "orders", "Second.")))]);
    home.run("outdated").exits(1);
    let update = home.run("update --yes").exits(0).says("CN=Shop 2027");
    update.says(&format!("{} known for this publisher", root.id())).never_says("weaker");
    for command in ["disable orders", "enable orders", "pin orders 1", "verify", "load orders"] {
        home.run(command).exits(0);
    }
    home.run("pin orders 2").exits(0);

    let clone = strict_home();
    clone.write(LOCK, home.read(LOCK));
    clone.run("sync --yes").exits(0).says("not pinned");
    let shown = clone.run("show orders --json").json();
    assert_eq!((&shown["proof"], &shown["signing_key"]), (&json!("signed"), &json!(root.id())));
    assert_eq!(
        shown["signer"],
        json!({"name": "CN=Shop 2027", "root": "CN=Shop Root", "signed_as": "orders"})
    );
}

#[test]
fn a_folder_an_archive_and_a_list_of_files_are_signed_alike() {
    let files = signed(&Root::new("Root").signer("Leaf"), "orders", "Body.");
    let site = Site::start();
    for (path, content) in &files {
        site.file(&format!("/.well-known/skills/orders/{path}"), content);
    }
    let paths: Vec<_> = files.iter().map(|(path, _)| path).collect();
    let index = json!({"skills": [{"name": "orders", "description": "Orders.", "files": paths}]});
    site.file("/.well-known/skills/index.json", index.to_string());
    site.file("/download/v1.tar.gz", archive(&files));

    for source in ["./source", "./orders.tar.gz", &site.origin(), &site.url("/download/v1.tar.gz")]
    {
        let home = strict_home();
        home.write("orders.tar.gz", archive(&files));
        for (path, content) in &files {
            home.write(&format!("source/skills/orders/{path}"), content);
        }
        home.run(&format!("use {source} --yes")).exits(0).says("Body.");
        home.run(&format!("add {source} --yes")).exits(0).never_says("not covered");
        home.run("update --yes").exits(0).says("Unchanged").never_says("warning");
        home.delete(FOLDER);
        home.run("sync --yes").exits(0);
        assert_eq!(proofs(&home), ["signed"], "{source}");
        assert_eq!(home.run("trust list --json").exits(0).column("keys", "name"), ["CN=Root"]);
    }
}

#[test]
fn a_false_signature_or_a_file_that_differs_is_refused() {
    let root = Root::new("Root");
    let with = |signer: &SkillSigner, change: &dyn Fn(&mut Files)| {
        let mut files = signed(signer, "orders", "Body.");
        change(&mut files);
        files
    };
    let (good, other) = (root.signer("Leaf"), Root::new("Root").signer("Leaf"));
    let mut forged = root.signer("Leaf");
    forged.chain[1].clone_from(&other.chain[1]);
    let mut stolen = root.signer("Thief");
    stolen.chain.clone_from(&good.chain);
    let lapsed = root.intermediate("Lapsed", |it| it.not_after = rcgen::date_time_ymd(2001, 1, 1));
    let late = lapsed.signer_with("Leaf", |it| it.not_before = rcgen::date_time_ymd(2002, 1, 1));
    let no_authority = root.intermediate("Leaf too", |it| it.is_ca = rcgen::IsCa::ExplicitNoCa);
    let for_encryption =
        root.signer_with("Leaf", |it| it.key_usages = vec![rcgen::KeyUsagePurpose::KeyAgreement]);
    let unknown = SkillSigner::bare(&rcgen::PKCS_ECDSA_P256_SHA256);
    for (files, cause) in [
        (with(&good, &|files| files[1].1.push('#')), "scripts/run.py differs"),
        (with(&unknown, &|files| files[1].1.push('#')), "scripts/run.py differs"),
        (with(&good, &|files| drop(files.remove(1))), "scripts/run.py is missing"),
        (
            with(&good, &|files| files[2] = signed(&good, "refunds", "Body.").remove(2)),
            "SKILL.md differs",
        ),
        (with(&good, &|files| files[2].1.truncate(50)), "cannot be read"),
        (with(&stolen, &|_| ()), "does not verify"),
        (with(&forged, &|_| ()), "not signed by its issuer"),
        (with(&late, &|_| ()), "was not valid when"),
        (with(&no_authority.signer("Leaf"), &|_| ()), "may not issue"),
        (with(&for_encryption, &|_| ()), "not for signing"),
    ] {
        let (home, site) = (home(), site_of(&files));
        let output = home.run(&format!("{} --yes --accept-unsigned orders --json", site.origin()));
        assert_eq!(
            output.exits(5).says(cause).column("failures", "error")[0]["code"],
            "bad-signature"
        );
        assert!(!home.exists(FOLDER));
    }
}

#[test]
fn a_signature_that_falls_short_is_shown_and_is_never_proof() {
    let root = Root::new("Root");
    let good = root.signer("Leaf");
    let with = |change: &dyn Fn(&mut Files)| {
        let mut files = signed(&good, "orders", "Body.");
        change(&mut files);
        files
    };
    let renamed = |files: &mut Files| {
        let same = [0, 1].map(|index| (&*files[index].0, &*files[index].1));
        files[2].1 = good.sign("refunds", &same).to_string();
    };
    let keyless = |it: &mut Value| it["verificationMaterial"]["tlogEntries"] = json!([{}]);
    let mut orphan = Root::new("Unknown").signer("Leaf");
    orphan.chain.truncate(1);
    for (files, cause) in [
        (with(&|files| files.push(("extra.sh".into(), "x".into()))), "does not cover extra.sh"),
        (with(&|files| files.push((".gitignore".into(), "x".into()))), "does not cover .gitignore"),
        (with(&renamed), "for another skill, `refunds`"),
        (with(&|files| edit_signature(files, keyless)), "keyless"),
        (
            signed(&SkillSigner::bare(&rcgen::PKCS_ED25519), "orders", "Body."),
            "key that is not known",
        ),
        (signed(&orphan, "orders", "Body."), "issuer of its certificate is not known"),
    ] {
        let (home, site) = (home(), site_of(&files));
        let add = format!("{} --yes", site.origin());
        home.run(&format!("{add} --require signature")).exits(5);
        home.write("/root.pem", root.pem());
        home.run(&format!("trust add {} ../root.pem", site.origin())).exits(0);
        home.run(&add).exits(5).says(cause);
        home.run(&format!("trust remove {}", site.origin())).exits(0);

        let output = home.run(&add).exits(0).says(cause);
        assert_eq!(output.stderr.contains("not covered"), files.len() == 4, "{output}");
        assert_eq!(proofs(&home), ["digest"]);
        assert!(home.run("trust list --json").column("keys", "key").is_empty());
    }
}

#[test]
fn one_signed_skill_cannot_pass_for_another() {
    let (home, signer) = (home(), Root::new("Root").signer("Leaf"));
    let site = site_of(&signed(&signer, "orders", "Body."));
    let direct = site.url("/skills/orders.tar.gz");
    home.run(&format!("{direct} --as mine --yes")).exits(0).says("signed as orders");
    add_all(&home, &site);
    site.publish(&[("orders", archive(&signed(&signer, "refunds", "Body.")))]);
    let update = home.run("update --yes").exits(5);
    assert_eq!(update.stderr.matches("for another skill, `refunds`").count(), 2, "{update}");
}

#[test]
fn another_root_of_the_same_name_needs_the_users_word() {
    let (home, other) = (home(), Root::new("Root"));
    let site = site_of(&signed(&Root::new("Root").signer("Leaf"), "orders", "First."));
    add_all(&home, &site);
    site.publish(&[("orders", archive(&signed(&other.signer("Leaf"), "orders", "Second.")))]);
    let accept = format!("--accept-key {}", other.id());
    home.run("update --yes").exits(5).says("another key").says(&accept);
    home.run(&format!("update --yes {accept}")).exits(0).says("replaces");
    assert_eq!(home.run("trust list --json").column("keys", "key"), [other.id()]);
}

#[test]
fn a_certificate_out_of_its_dates_verifies_as_in_the_reference_and_is_warned_of() {
    let root = Root::new("Root");
    let expired = root.signer_with("Leaf", |it| it.not_after = rcgen::date_time_ymd(2001, 2, 3));
    let early = root.signer_with("Leaf", |it| it.not_before = rcgen::date_time_ymd(3001, 2, 3));
    for (signer, warning) in
        [(expired, "expired on 2001-02-03"), (early, "not valid until 3001-02-03")]
    {
        let site = site_of(&signed(&signer, "orders", "Body."));
        strict_home().run(&format!("{} --yes", site.origin())).exits(0).says(warning);
    }
}

#[test]
fn no_date_in_a_certificate_is_too_odd_for_the_review() {
    for (start, end, code, words) in [
        ("99991231235959Z", "99991231235959Z", 0, "not valid until 9999-12-31"),
        ("00010101000000Z", "19000101000000Z", 0, "expired on"),
        ("99991231235959Z", "20500101000000Z", 0, "not valid until 9999-12-31"),
        // In UTC this is the year 10000.
        ("9999123123-2359", "99991231235959Z", 5, "cannot be read"),
        ("99991231235960Z", "99991231235959Z", 5, "cannot be read"),
        ("99999999999999Z", "99991231235959Z", 5, "cannot be read"),
    ] {
        // A certificate that is its own issuer is its own root, so nothing else checks its dates.
        let mut signer = Root::new("Same").signer_with("Same", |it| {
            it.not_before = rcgen::date_time_ymd(3001, 1, 1);
            it.not_after = rcgen::date_time_ymd(3002, 1, 1);
        });
        signer.chain.truncate(1);
        for (old, new) in [(b"30010101000000Z", start), (b"30020101000000Z", end)] {
            let at = signer.chain[0].windows(old.len()).position(|bytes| bytes == old).unwrap();
            signer.chain[0][at..][..old.len()].copy_from_slice(new.as_bytes());
        }
        let site = site_of(&signed(&signer, "orders", "Body."));
        home().run(&format!("{} --yes", site.origin())).exits(code).says(words);
    }
}

#[test]
fn a_committed_folder_is_verified_offline_and_the_lock_is_not_believed() {
    let (home, root) = (home(), Root::new("Root"));
    let site = site_of(&signed(&root.signer("Leaf"), "orders", "Body."));
    add_all(&home, &site);
    drop(site);
    let (script, hash) = ("print(1)\n", skillfetch_testkit::sha256);
    let (own_id, other_id) = (root.id(), Root::new("Root").id());
    for (old, new, content, is_true) in [
        ("version", "version", script, true),
        (&*hash(script), &*hash("evil()"), "evil()", false),
        (&*own_id, &*other_id, script, false),
        ("signed-as = \"orders\"", "signed-as = \"refunds\"", script, false),
        ("\"skill.oms.sig\" =", "\"other.sig\" =", script, false),
    ] {
        let clone = strict_home();
        for (path, bytes) in home.tree("") {
            clone.write(&path, bytes);
        }
        assert!(home.read(LOCK).contains(old));
        clone.write(LOCK, home.read(LOCK).replace(old, new));
        clone.write(&format!("{FOLDER}/scripts/run.py"), content);
        assert_eq!(proofs(&clone) == ["signed"], is_true, "{new}");
        assert_eq!(clone.run("sync --offline --yes").code == Some(0), is_true, "{new}");
        assert_eq!(clone.run("load orders").code == Some(0), is_true, "{new}");
    }
}

#[test]
#[ignore = "needs the corpus in SKILLFETCH_CORPUS"]
fn the_corpus_skill_verifies_under_its_root() {
    let (home, folder) = (strict_home(), skillfetch_testkit::corpus().join("oms"));
    let (skill, root) =
        (folder.join("mcore-linting-and-formatting"), folder.join("nv-agent-root-cert.pem"));
    home.run(&format!("trust add '{}' '{}'", skill.display(), root.display())).exits(0);
    let output = home.run(&format!("add '{}' --yes", skill.display())).exits(0);
    output.says("Skills Signing 001").says("known for this publisher");
    assert_eq!(proofs(&home), ["signed"]);
}
