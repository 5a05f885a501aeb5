//! Keys and signatures.

use std::process::Command;

use skillfetch_testkit::{Home, Signer, Site, utf16};

use super::{INDEX, ORDERS, deploy, edit, index, one_skill, problems, refused};

pub(super) const KEY_FILE: &str = "site/.well-known/agent-skills/signing-key.pub";
/// PKCS#8 for the seed of `Signer::new(7)`: a fixed prefix, then 32 bytes of 7.
const SEVENS: &str = "MC4CAQAwBQYDK2VwBCIEIAcHBwcHBwcHBwcHBwcHBwcHBwcHBwcHBwcHBwcHBwcH";

pub(super) fn pem() -> String {
    format!("-----BEGIN PRIVATE KEY-----\n{SEVENS}\n-----END PRIVATE KEY-----\n")
}

fn signed() -> Home {
    let home = one_skill();
    home.write("key.pem", pem());
    home.run("publish site --key key.pem").exits(0);
    home
}

#[test]
fn the_signature_is_over_skill_md_with_lf_endings() {
    let (home, signer) = (one_skill(), Signer::new(7));
    let with_lf = home.read(ORDERS);
    edit(&home, ORDERS, "\n", "\r\n");
    let forms = [
        pem().into_bytes(),
        utf16(&pem().replace('\n', "\r\n")),
        format!("\u{feff}  {}", pem().replace('\n', " ")).into_bytes(),
    ];
    for form in forms {
        home.write("key.pem", form);
        home.run("publish site --key key.pem").exits(0);
        let index = index(&home);
        assert_eq!(
            (&index["signing_alg"], &index["signing_key"]),
            (&"ed25519".into(), &signer.key().into())
        );
        assert_eq!(index["skills"][0]["signature"], signer.sign(&with_lf));
        assert_eq!(home.read(KEY_FILE).trim(), signer.key());
    }
}

#[test]
fn a_new_key_is_private_unprinted_and_never_replaced() {
    let home = one_skill();
    let output = home.run("publish site --key keys/key.pem --new-key --verbose").exits(0);
    let secret = home.read("keys/key.pem").lines().nth(1).unwrap().to_owned();
    output.never_says(&secret[24..]);
    assert_eq!(home.files_holding(&secret), ["project/keys/key.pem"]);
    #[cfg(unix)]
    assert_eq!(
        std::os::unix::fs::MetadataExt::mode(&home.path("keys/key.pem").metadata().unwrap())
            & 0o777,
        0o600
    );
    refused(&home, "--key keys/key.pem --new-key", 1, "already exists");
    home.run("check keys/key.pem").exits(1).says("private-key").never_says(&secret[24..]);

    let other = one_skill();
    other.run("publish site --key key.pem --new-key").exits(0);
    assert_ne!(index(&home)["signing_key"], index(&other)["signing_key"]);
}

#[test]
fn a_key_inside_the_site_is_refused() {
    let home = one_skill();
    refused(&home, "--key site/keys/new.pem --new-key", 2, "inside the folder that gets deployed");
    refused(
        &home,
        "--key gone/../site/new.pem --new-key",
        2,
        "inside the folder that gets deployed",
    );
    home.write("site/.key", pem());
    refused(&home, "--key site/.key", 2, "inside the folder that gets deployed");
    refused(&home, "", 1, "error[private-key]");
    home.delete("site/.key");
    home.write("site/skills/orders/id", pem().replace("PRIVATE", "OPENSSH PRIVATE"));
    home.run("publish site").exits(1).says("error[private-key]").never_says(SEVENS);
}

#[cfg(unix)]
#[test]
fn links_do_not_hide_a_key_inside_the_site() {
    let home = one_skill();
    home.write("key.pem", pem());
    std::os::unix::fs::symlink("site", home.path("alias")).unwrap();
    refused(&home, "--key alias/new.pem --new-key", 2, "inside the folder");
    std::os::unix::fs::symlink("../key.pem", home.path("site/key.pem")).unwrap();
    refused(&home, "--key site/key.pem", 2, "inside the folder");
    refused(&home, "--key key.pem", 2, "inside the folder");
    refused(&home, "", 1, "error[private-key]");
}

#[test]
fn a_file_that_is_no_key_is_not_quoted() {
    let home = one_skill();
    refused(&home, "--key key.pem", 1, "--new-key");
    for content in [pem().replace("MC4C", "MC4!"), SEVENS.to_owned(), String::new()] {
        home.write("key.pem", content);
        home.run("publish site --key key.pem --json").exits(1).says("PKCS#8").never_says("BwcH");
    }
}

#[test]
fn signatures_are_never_dropped_by_accident() {
    let home = signed();
    home.run("publish site --check").exits(0);
    edit(&home, ORDERS, "Secret", "News");
    refused(&home, "", 1, "pass --key FILE, or --unsigned");
    home.run("publish site --unsigned").exits(0);
    let index = index(&home);
    assert!(index.get("signing_key").is_none() && index["skills"][0].get("signature").is_none());
    assert!(!home.exists(KEY_FILE));
}

#[test]
fn a_damaged_key_in_the_index_does_not_end_the_signing() {
    let home = signed();
    edit(&home, INDEX, r#""signing_key": ""#, r#""signing_key": "!"#);
    refused(&home, "", 1, "`signing_key` cannot be read");
    refused(&home, "--key other.pem --new-key", 1, "`signing_key` cannot be read");
}

#[test]
fn a_private_key_that_is_served_for_the_public_one_is_named() {
    for author in [signed(), one_skill()] {
        let site = Site::start();
        author.run("publish site").exits(0);
        author.write(KEY_FILE, pem());
        deploy(&author, &site, "/");
        let output = crate::home().run(&format!("check {} --json", site.origin()));
        assert_eq!(problems(&output.exits(1).never_says(SEVENS)), ["error private-key"]);
    }
}

#[test]
fn another_key_must_be_meant() {
    let home = signed();
    refused(&home, "--key other.pem --new-key", 1, "--replace-key");
    home.run("publish site --key other.pem --new-key --replace-key").exits(0);
    assert_ne!(index(&home)["signing_key"], Signer::new(7).key());
    home.run("check site --deny warnings").exits(0);
    home.write(KEY_FILE, "My notes.");
    refused(&home, "--key other.pem", 1, "error[key-file]");
}

#[test]
#[ignore = "needs openssl"]
fn keys_pass_between_skillfetch_and_openssl() {
    let home = one_skill();
    let openssl = |arguments: &str| {
        let output = Command::new("openssl")
            .args(arguments.split(' '))
            .current_dir(home.path(""))
            .output()
            .unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    };
    openssl("genpkey -algorithm ed25519 -out theirs.pem");
    for (file, flags) in [("theirs.pem", ""), ("ours.pem", "--new-key --replace-key")] {
        home.run(&format!("publish site --key {file} {flags}")).exits(0);
        // The 12 bytes before the key fill whole base64 groups, so its text is the same.
        assert!(openssl(&format!("pkey -in {file} -pubout")).contains(home.read(KEY_FILE).trim()));
    }
}
