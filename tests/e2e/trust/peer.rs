//! The Python package `model-signing`, the reference for `skill.oms.sig`, and skillfetch verify each other's
//! signatures. Only its key and certificate modes are used, which need no network.

use std::process::Command;

use serde_json::Value;
use skillfetch_testkit::{Home, Output, Root, SkillSigner, skill_md};

use super::whole::SIGNATURE;
use crate::home;

/// The signed skill, on which both tools give their verdict.
const FOLDER: &str = "signed/orders";
/// The digest over all files depends on their order, which for these differs between sorting whole
/// paths and sorting them part by part.
const PATHS: [&str; 5] = ["a-b/x", "a.md", "a/x", "Z.md", "é.md"];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Tool {
    Reference,
    /// `skillfetch publish`, which signs an archive.
    Publish,
    /// `skillfetch sign`, which signs a folder in place.
    Sign,
}
use Tool::{Publish, Reference, Sign};

fn model_signing(home: &Home, arguments: &str) -> Output {
    let program = concat!(env!("CARGO_MANIFEST_DIR"), "/target/model-signing/bin/model_signing");
    Output::new(arguments, &home.command_of(Command::new(program), arguments).output().unwrap())
}

/// A skill that one tool has signed, and in `trusted.pem` the key or the root to verify it with.
struct Signed {
    home: Home,
    has_certificate: bool,
}

impl Signed {
    /// Beside SKILL.md and [`PATHS`], the skill has the `extra` files.
    fn new(tool: Tool, signer: &SkillSigner, trusted: &str, extra: &[&str]) -> Self {
        let (home, has_certificate) = (home(), !signer.chain.is_empty());
        let source = if tool == Publish { "site/skills/orders" } else { FOLDER };
        home.write(&format!("{source}/SKILL.md"), skill_md("orders", "Body."));
        for path in PATHS.iter().chain(extra) {
            home.write(&format!("{source}/{path}"), format!("# {path}\n"));
        }
        home.write("trusted.pem", trusted);
        home.write("key.pem", signer.private_pem());
        let chain = signer.chain_pem();
        home.write("chain.pem", &chain);
        let ours = if has_certificate { "--key key.pem --cert chain.pem" } else { "--key key.pem" };
        if tool == Publish {
            home.run(&format!("publish site {ours}")).exits(0);
            unpack(&home);
        } else if tool == Sign {
            home.run(&format!("sign {FOLDER} {ours}")).exits(0);
        } else {
            let mut mode = "key";
            if let Some(second) = chain.match_indices("-----BEGIN").nth(1) {
                let (leaf, issuers) = chain.split_at(second.0);
                home.write("leaf.pem", leaf);
                home.write("issuers.pem", issuers);
                mode = "certificate --signing_certificate leaf.pem --certificate_chain issuers.pem";
            }
            let flags = format!("--private_key key.pem --signature {FOLDER}/{SIGNATURE}");
            model_signing(&home, &format!("sign {mode} {flags} {FOLDER}")).exits(0);
        }
        Self { home, has_certificate }
    }

    fn reference(&self, flags: &str) -> Output {
        let mode = if self.has_certificate {
            "certificate --certificate_chain"
        } else {
            "key --public_key"
        };
        let signature = format!("--signature {FOLDER}/{SIGNATURE}");
        model_signing(
            &self.home,
            &format!("verify {mode} trusted.pem {signature} {flags} {FOLDER}"),
        )
    }

    /// Under a pinned signer, whatever is not signed by it is refused.
    fn skillfetch(&self) -> Output {
        let (user, folder) = (home(), self.home.path(FOLDER));
        user.write("trusted.pem", self.home.read("trusted.pem"));
        user.run(&format!("trust add '{}' trusted.pem", folder.display())).exits(0);
        user.run(&format!("add '{}' --yes", folder.display()))
    }

    #[track_caller]
    fn assert_both_verify(&self) -> Output {
        self.reference("").exits(0).says("Verification succeeded");
        self.skillfetch().exits(0).says("the signature covers every file")
    }

    #[track_caller]
    fn assert_both_refuse(&self, theirs: &str, ours: &str) {
        self.reference("").exits(1).says(theirs);
        self.skillfetch().exits(5).says(ours);
    }
}

/// Unpacks what `publish` wrote with the system's `tar`, as a user of the reference would.
fn unpack(home: &Home) {
    let index: Value =
        serde_json::from_str(&home.read("site/.well-known/agent-skills/index.json")).unwrap();
    let name = index["skills"][0]["url"].as_str().unwrap().rsplit('/').next().unwrap();
    let archive = home.files("site").into_iter().find(|path| path.ends_with(name)).unwrap();
    fs_err::create_dir_all(home.path(FOLDER)).unwrap();
    let mut tar = Command::new("tar");
    tar.arg("-xzf").arg(home.path(&format!("site/{archive}"))).current_dir(home.path(FOLDER));
    assert!(tar.status().unwrap().success());
}

#[test]
#[ignore = "needs the peer that tests/peers/install installs"]
fn both_verify_a_signature_by_a_key_on_each_curve_and_under_no_other_key() {
    for curve in [
        &rcgen::PKCS_ECDSA_P256_SHA256,
        &rcgen::PKCS_ECDSA_P384_SHA384,
        &rcgen::PKCS_ECDSA_P521_SHA512,
    ] {
        for tool in [Reference, Publish] {
            let signer = SkillSigner::bare(curve);
            let skill = Signed::new(tool, &signer, &signer.public_pem(), &[]);
            skill.assert_both_verify();
            skill.home.write("trusted.pem", SkillSigner::bare(curve).public_pem());
            skill.assert_both_refuse("Key mismatch", "key that is not known");
        }
    }
}

#[test]
#[ignore = "needs the peer that tests/peers/install installs"]
fn both_verify_a_chain_and_refuse_another_root_and_a_changed_added_or_removed_file() {
    let root = Root::new("Root");
    let signer = root.intermediate("Issuing", |_| ()).signer("Leaf");
    for tool in [Reference, Publish] {
        let skill = Signed::new(tool, &signer, &root.pem(), &[]);
        let (home, file) = (&skill.home, format!("{FOLDER}/a/x"));
        skill.assert_both_verify().says("CN=Leaf under CN=Root");

        let content = home.read(&file);
        home.write(&file, "Changed.");
        skill.assert_both_refuse("Hash mismatch", "a/x differs");
        home.delete(&file);
        skill.assert_both_refuse("Missing files", "a/x is missing");
        home.write(&file, content);
        home.write(&format!("{FOLDER}/added.md"), "Added.");
        skill.assert_both_refuse("Extra files", "does not cover added.md");
        home.delete(&format!("{FOLDER}/added.md"));
        home.write("trusted.pem", Root::new("Root").pem());
        skill.assert_both_refuse("certificate", "another key");
    }
}

#[test]
#[ignore = "needs the peer that tests/peers/install installs"]
fn both_take_an_expired_certificate_and_refuse_one_that_is_not_for_signing() {
    let root = Root::new("Root");
    let expired = root.signer_with("Leaf", |it| it.not_after = rcgen::date_time_ymd(2001, 2, 3));
    let skill = Signed::new(Reference, &expired, &root.pem(), &[]);
    skill.assert_both_verify().says("expired on 2001-02-03");

    let with_purposes = |purposes| {
        let signer = root.signer_with("Leaf", |it| {
            it.key_usages = vec![rcgen::KeyUsagePurpose::KeyAgreement];
            it.extended_key_usages = purposes;
        });
        Signed::new(Reference, &signer, &root.pem(), &[])
    };
    with_purposes(vec![rcgen::ExtendedKeyUsagePurpose::CodeSigning]).assert_both_verify();
    with_purposes(vec![]).assert_both_refuse("cannot be used for signing", "not for signing");
}

#[test]
#[ignore = "needs the peer that tests/peers/install installs"]
fn a_gitignore_is_signed_only_in_place_and_the_reference_must_be_told_to_read_it() {
    let signer = SkillSigner::bare(&rcgen::PKCS_ECDSA_P256_SHA256);
    let by = |tool| Signed::new(tool, &signer, &signer.public_pem(), &[".gitignore"]);
    let published = by(Publish);
    assert!(!published.home.exists(&format!("{FOLDER}/.gitignore")));
    published.assert_both_verify();

    let (in_place, flag) = (by(Sign), "--no-ignore-git-paths");
    in_place.reference("").exits(1).says("Missing files").says(".gitignore");
    in_place.reference(flag).exits(0);
    in_place.skillfetch().exits(0).says("the signature covers every file");
    in_place.home.write(&format!("{FOLDER}/.gitignore"), "Changed.");
    in_place.reference(flag).exits(1).says("Hash mismatch");
    in_place.skillfetch().exits(5).says(".gitignore differs");

    let theirs = by(Reference);
    theirs.reference("").exits(0);
    theirs.skillfetch().exits(5).says("does not cover .gitignore");
}
