//! A pin, a lock and a demand that name different levels of one chain, and folders that a clone brings.

use skillfetch_testkit::{Home, Root, Site, SkillSigner};

use super::LOCK;
use super::whole::{archive, proofs, signed, site_of, strict_home};
use crate::{add_all, home};

fn demand(home: &Home, site: &Site, pem: &str) {
    home.write("demanded.pem", pem);
    home.write("skillfetch.toml", format!("signers.\"{}\" = \"demanded.pem\"", site.origin()));
}

#[test]
fn any_level_of_a_chain_satisfies_a_pin_or_a_demand() {
    let root = Root::new("Root");
    let issuing = root.intermediate("Issuing", |_| ());
    let mut signer = issuing.signer("Leaf");
    signer.chain.pop();
    let site = site_of(&signed(&signer, "orders", "Body."));
    let levels = [root.pem(), issuing.pem(), signer.public_pem()];
    for (pinned, demanded) in [(0, 1), (1, 0), (0, 2), (2, 0)] {
        let home = home();
        add_all(&home, &site);
        home.write("pinned.pem", &levels[pinned]);
        home.run(&format!("trust add {} pinned.pem", site.origin())).exits(0);
        demand(&home, &site, &levels[demanded]);
        for command in ["sync", "update", "load orders", &format!("{} --yes", site.origin())] {
            home.run(command).exits(0).never_says("warning").never_says("weaker");
        }
    }
}

#[test]
fn neither_a_project_nor_its_lock_chooses_what_is_pinned() {
    let root = Root::new("Root");
    let signer = root.signer("Leaf");
    let site = site_of(&signed(&signer, "orders", "First."));
    let (home, author) = (home(), home());
    demand(&home, &site, &signer.public_pem());
    home.run(&format!("{} --yes", site.origin()))
        .exits(0)
        .says(&format!("{} first seen", root.id()));

    author.write("leaf.pem", signer.public_pem());
    author.run(&format!("trust add {} leaf.pem", site.origin())).exits(0);
    add_all(&author, &site);
    let clone = crate::home();
    clone.write(LOCK, author.read(LOCK));
    site.publish(&[("orders", archive(&signed(&signer, "orders", "Second.")))]);
    clone.run("update --yes").exits(0);
    assert_eq!(clone.run("trust list --json").column("keys", "key"), [root.id()]);
}

#[test]
fn a_demanded_bare_key_makes_an_installed_skill_checkable() {
    let (home, signer) = (home(), SkillSigner::bare(&rcgen::PKCS_ECDSA_P256_SHA256));
    let site = site_of(&signed(&signer, "orders", "Body."));
    home.run(&format!("{} --yes --require signature", site.origin())).exits(5).says("trust add");
    add_all(&home, &site);
    demand(&home, &site, &signer.public_pem());
    home.run("sync --yes").exits(5).says("skillfetch update");
    home.run("update --yes").exits(0);
    assert_eq!(proofs(&home), ["signed"]);
}

#[test]
fn a_stray_file_does_not_hide_another_signer() {
    let (home, other) = (home(), Root::new("Root"));
    let mut files = signed(&other.signer("Leaf"), "orders", "Body.");
    files.push((".gitignore".into(), "x".into()));
    let site = site_of(&files);
    let fingerprint: Vec<_> =
        other.id()[5..].to_uppercase().as_bytes().chunks(2).map(<[u8]>::to_vec).collect();
    let as_openssl = String::from_utf8(fingerprint.join(&b':')).unwrap();
    home.configure(&format!("signers.\"other.example\" = \"root:{as_openssl}\""));
    home.write("root.pem", Root::new("Root").pem());
    home.run(&format!("trust add {} root.pem", site.origin())).exits(0);
    home.run(&format!("{} --yes", site.origin()))
        .exits(5)
        .says(&format!("another signer, {}", other.id()));
}

#[test]
fn a_skill_at_a_sources_root_may_be_signed_as_that_folder() {
    let (home, signer) = (strict_home(), Root::new("Root").signer("Leaf"));
    let main = skillfetch_testkit::skill_md("orders", "Body.");
    home.write("/shop/SKILL.md", &main);
    home.write("/shop/skill.oms.sig", signer.sign("shop", &[("SKILL.md", &main)]).to_string());
    home.run("add ../shop --yes").exits(0);
    home.run("show orders").says("signed as shop");
}

#[test]
fn a_chain_that_cannot_be_judged_is_unchecked_and_no_refusal() {
    let is_ca = rcgen::IsCa::Ca(rcgen::BasicConstraints::Unconstrained);
    let site = site_of(&signed(
        &Root::new("Root").signer_with("Leaf", |it| it.is_ca = is_ca),
        "orders",
        "",
    ));
    let home = home();
    home.run(&format!("{} --yes", site.origin())).exits(0).says("not checked").says("CA:TRUE");
    assert_eq!(proofs(&home), ["digest"]);
}

#[test]
fn a_committed_folder_that_is_not_what_was_signed_is_named_and_refused() {
    let author = home();
    add_all(&author, &site_of(&signed(&Root::new("Root").signer("Leaf"), "orders", "Body.")));
    for (path, fault) in [("scripts/run.py", "was modified"), ("scripts/new.sh", "was added")] {
        let (clone, file) = (strict_home(), format!(".agents/skills/orders/{path}"));
        for (path, bytes) in author.tree("") {
            clone.write(&path, bytes);
        }
        clone.write(&file, "evil()");
        let cause = format!("{path} {fault}");
        clone.run("sync --offline --yes").exits(5).says(&cause);
        assert_ne!(clone.run("load orders").says(&cause).code, Some(0));
        clone.run("show orders").exits(0).says("unproven: its folder is not what was signed");
        clone.configure("");
        clone.run("sync --offline --yes").says(&cause);

        author.write(&file, "mine()");
        author.run("show orders").says("before it was edited");
        author.delete(".agents/skills/orders");
        author.run("sync --offline --yes").exits(0);
    }
}
