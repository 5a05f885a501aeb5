//! Signers that are named in advance: with `trust`, and under `[signers]`.

use skillfetch_testkit::{Root, Signer, SkillSigner, utf16};

use super::LOCK;
use super::whole::{archive, proofs, signed, site_of, strict_home};
use crate::{add_all, home, site_with};

#[test]
fn a_bare_key_of_each_kind_counts_once_it_is_pinned_and_travels_in_the_lock() {
    for algorithm in [
        &rcgen::PKCS_ED25519,
        &rcgen::PKCS_ECDSA_P256_SHA256,
        &rcgen::PKCS_ECDSA_P384_SHA384,
        &rcgen::PKCS_ECDSA_P521_SHA512,
    ] {
        let (home, signer) = (home(), SkillSigner::bare(algorithm));
        let site = site_of(&signed(&signer, "orders", "First."));
        add_all(&home, &site);
        home.write("key.pem", signer.public_pem());
        home.run(&format!("trust add {} key.pem", site.origin())).exits(0);
        home.run("update --yes").exits(0).says("known for this publisher");
        assert_eq!(proofs(&home), ["signed"]);

        let clone = strict_home();
        clone.write(LOCK, home.read(LOCK));
        clone.run("sync --yes").exits(0);
        site.publish(&[("orders", archive(&signed(&signer, "orders", "Second.")))]);
        clone.run("update --yes").exits(0).says("first seen");
    }
}

#[test]
fn a_bare_key_that_the_index_declares_is_first_seen() {
    let signer = SkillSigner::bare(&rcgen::PKCS_ECDSA_P256_SHA256);
    let (site, pem) = (skillfetch_testkit::Site::start(), signer.public_pem());
    let entry =
        site.index_entry("orders", "/orders.tar.gz", archive(&signed(&signer, "orders", "")));
    let key: String = pem.lines().filter(|line| !line.starts_with('-')).collect();
    let index = serde_json::json!({"signing_alg": "ecdsa", "signing_key": key, "skills": [entry]});
    site.file("/.well-known/agent-skills/index.json", index.to_string());
    let id = format!("ecdsa:{}", skillfetch_testkit::sha256(pem));
    strict_home()
        .run(&format!("{} --yes", site.origin()))
        .exits(0)
        .says(&format!("{id} first seen"));
}

#[test]
fn a_pinned_root_need_not_be_in_the_chain_and_keeps_out_every_other() {
    let (home, root) = (strict_home(), Root::new("Root"));
    let mut signer = root.intermediate("Issuing", |_| ()).signer("Leaf");
    signer.chain.pop();
    let site = site_of(&signed(&Root::new("Root").signer("Leaf"), "orders", "Body."));
    home.write("root.pem", root.pem());
    home.run(&format!("trust add {} root.pem", site.origin())).exits(0).says(&root.id());
    assert!(site.take_requests().is_empty());
    home.run(&format!("{} --yes", site.origin())).exits(5).says("another key");

    site.publish(&[("orders", archive(&signed(&signer, "orders", "Body.")))]);
    home.run(&format!("{} --yes", site.origin()))
        .exits(0)
        .says("under CN=Root")
        .never_says("first seen");
    let clone = strict_home();
    clone.write(LOCK, home.read(LOCK));
    clone.run("sync --yes").exits(0).says("covers every file");
}

#[test]
fn pins_are_listed_replaced_and_removed() {
    let (home, [first, second]) = (home(), [1, 2].map(|seed| Signer::new(seed).key()));
    home.run("trust list").exits(0).says("no key is pinned");
    for source in ["shop.example", "https://shop.example/docs", "https://git.example/a/b.git", "."]
    {
        home.run(&format!("trust add {source} {first}")).exits(0);
    }
    home.run(&format!("trust add shop.example/docs {second}"))
        .exits(0)
        .says(&format!("in place of {first}"));
    assert_eq!(
        home.run("trust list --json").column("keys", "key"),
        [&*first, &first, &first, &second]
    );

    home.run("trust remove shop.example/docs/deep").exits(1).says("trust list");
    home.run("trust remove shop.example/docs").exits(0).says("wider path");
    for source in ["shop.example", "https://git.example/a/b", "."] {
        home.run(&format!("trust remove {source}")).exits(0);
    }
    assert!(home.run("trust list --json").column("keys", "key").is_empty());
}

#[test]
fn a_key_file_is_read_however_it_was_saved_and_a_wrong_one_names_its_fault() {
    let (home, root) = (home(), Root::new("Root"));
    let (pem, signer) = (root.pem(), root.signer("Leaf"));
    let add = "trust add shop.example key.pem";
    for bytes in [
        utf16(&pem),
        format!("\u{feff}subject=CN = Root\n{}", pem.replace('\n', "\r\n")).into(),
        pem.replace('\n', " ").into(),
        signer.chain[1].clone(),
    ] {
        home.write("key.pem", bytes);
        assert_eq!(home.run(&format!("{add} --json")).exits(0).json()["key"], root.id());
    }
    let secret = signer.private_pem();
    for (text, cause) in
        [(&*secret, "private key"), (&signer.chain_pem(), "holds 2"), ("", "neither")]
    {
        home.write("key.pem", text);
        home.run(add).exits(1).says(cause).never_says(secret.lines().nth(1).unwrap());
    }
    home.run(&format!("trust add shop.example '{secret}'")).exits(2).never_says(&secret[30..60]);
    home.run(&format!("trust add shop.example {}", root.id())).exits(2).says("PEM file");
}

#[test]
fn a_project_can_demand_a_signer_and_no_flag_gets_round_it() {
    let (root, other) = (Root::new("Root"), Root::new("Root"));
    let by = |root: &Root| site_of(&signed(&root.signer("Leaf"), "orders", "Body."));
    for value in ["keys/root.pem", &root.id()] {
        for (site, code) in [(by(&root), 0), (by(&other), 5), (site_with(&["orders"]), 5)] {
            let home = home();
            home.write("keys/root.pem", root.pem());
            let demand = format!("[signers]\n\"{}\" = \"{value}\"\n", site.origin());
            home.write("skillfetch.toml", &demand);
            let flags = format!("--yes --accept-unsigned orders --accept-key {}", other.id());
            home.run(&format!("{} {flags}", site.origin())).exits(code);

            home.delete("skillfetch.toml");
            add_all(&home, &site);
            home.write("skillfetch.toml", &demand);
            home.run(&format!("sync {flags}")).exits(code);
            add_all(&home, &site_with(&["unrelated"]));
        }
    }
}

#[test]
fn a_projects_signer_does_not_replace_the_users_pin() {
    let (home, root) = (home(), Root::new("Root"));
    let site = site_of(&signed(&root.signer("Leaf"), "orders", "Body."));
    home.run(&format!("trust add {} {}", site.origin(), Signer::new(1).key())).exits(0);
    home.write("skillfetch.toml", format!("signers.\"{}\" = \"{}\"", site.origin(), root.id()));
    home.run(&format!("{} --yes", site.origin())).exits(5).says("another key");

    for (line, cause) in
        [("\"a/b\" = \"x\"", "whole URL"), ("\"shop.example\" = \"gone.pem\"", "nor a file")]
    {
        home.write("skillfetch.toml", format!("[signers]\n{line}"));
        home.run("list").exits(1).says("skillfetch.toml").says(cause);
    }
}
