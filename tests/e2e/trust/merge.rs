//! A merge is no way round the trust rules.

use skillfetch_testkit::{Home, Root, Signer, Site, SkillSigner};

use super::clone;
use super::whole::{archive, proofs, signed, site_of, strict_home};
use crate::{add_all, home};

const MAIN: &str = ".agents/skills/orders/SKILL.md";
const MERGE: &str = "update orders --merge --yes";

fn signer(name: &str) -> SkillSigner {
    Root::new(name).signer("Leaf")
}

fn edit(home: &mut Home) {
    home.write("/editor.sh", r#"echo Mine. >> "$1""#);
    let editor = format!("/bin/sh '{}'", home.path("/editor.sh").display());
    home.set("EDITOR", editor).run("edit orders").exits(0);
}

#[test]
fn the_download_is_judged_and_the_users_edit_keeps_its_proof() {
    for is_in_lock in [false, true] {
        let (mut home, shop) = (strict_home(), signer("Shop"));
        let site = site_of(&signed(&shop, "orders", "First.\n\nEnd."));
        add_all(&home, &site);
        if is_in_lock {
            edit(&mut home);
        } else {
            home.write(MAIN, home.read(MAIN) + "Mine.\n");
        }
        site.publish(&[(
            "orders",
            archive(&signed(&signer("Other"), "orders", "Forged.\n\nEnd.")),
        )]);
        let refusal = home.run(&format!("{MERGE} --json")).exits(5).json();
        assert!(home.read(MAIN).ends_with("First.\n\nEnd.\nMine.\n"));

        let key = refusal["failures"][0]["error"]["next_steps"][0]["key"].as_str().unwrap();
        home.run(&format!("{MERGE} --accept-key {key}")).exits(0).says("replaces");
        assert!(home.read(MAIN).ends_with("Forged.\n\nEnd.\nMine.\n"));
        assert_eq!(proofs(&home), ["signed"]);
        assert_eq!(home.run("trust list --json").column("keys", "key"), [key]);
        assert_eq!(home.run("show orders --json").json()["uncovered"], "own-edit");
        home.run("disable orders").exits(0);
        home.run("enable orders").exits(0);
    }
}

#[test]
fn a_teammates_change_does_not_become_the_users() {
    let (mut author, shop) = (home(), signer("Shop"));
    let site = site_of(&signed(&shop, "orders", "First.\n\nEnd."));
    add_all(&author, &site);
    let (tampered, teammate) = (home(), home());
    clone(&author, &tampered);
    tampered.write(".agents/skills/orders/scripts/run.py", "print(2)\n");
    teammate.write(super::LOCK, author.read(super::LOCK));
    teammate.run("sync --yes").exits(0);
    edit(&mut author);
    clone(&author, &teammate);
    site.publish(&[("orders", archive(&signed(&shop, "orders", "Second.\n\nEnd.")))]);

    tampered.run(MERGE).exits(1).says("anyone may have made them");
    teammate
        .run(MERGE)
        .exits(1)
        .says("you have not reviewed them")
        .says("--accept-unsigned orders");

    let accepting = format!("{MERGE} --accept-unsigned orders");
    teammate.run(&format!("{accepting} --require signature")).exits(5);
    teammate.run(&accepting).exits(0).says("+Mine.");
    assert!(teammate.read(MAIN).ends_with("Second.\n\nEnd.\nMine.\n"));
    assert_eq!(teammate.run("show orders --json").json()["uncovered"], "foreign-edit");
}

#[test]
fn a_clones_change_of_a_signed_skill_md_is_not_merged() {
    let (author, teammate, site, key) = (home(), home(), Site::start(), Signer::new(1));
    super::serve(&site, "", &["a"], "First.\n\nEnd.", Some(&key));
    add_all(&author, &site);
    author.write(super::MAIN, author.read(super::MAIN) + "Unsigned.\n");
    clone(&author, &teammate);
    super::serve(&site, "", &["a"], "Second.\n\nEnd.", Some(&key));
    teammate.run("update --merge --yes").exits(1).says("anyone may have made them");
    assert_eq!(teammate.tree(""), author.tree(""));
    // It is the download's signature that counts, and not the lock's word.
    super::replace_in_lock(&teammate, r#"proof = "signed""#, r#"proof = "digest""#);
    teammate.run("update --merge --yes").exits(1).says("anyone may have made them");
    author.run("update --merge --yes").exits(0);
}
