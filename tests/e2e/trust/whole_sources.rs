//! Skills that are signed whole, in a repository and in what another installer left.

use serde_json::json;
use skillfetch_testkit::{Forge, Home, Repository, Root, SkillSigner};

use super::LOCK;
use super::whole::{Files, proofs, signed, strict_home};
use crate::home;

const FOLDER: &str = ".agents/skills/orders";

/// A forge with one empty repository, and that repository's URL.
fn served() -> (Forge, Repository, String) {
    let forge = Forge::start();
    let (repository, url) = (forge.repository("shop.git"), forge.site().url("/shop.git"));
    (forge, repository, url)
}

fn commit(repository: &Repository, files: &Files) {
    let paths: Vec<_> = files.iter().map(|(path, _)| format!("skills/orders/{path}")).collect();
    let files = paths.iter().zip(files).map(|(path, (_, content))| (path.as_str(), content));
    repository.write(&files.collect::<Vec<_>>());
}

#[track_caller]
fn assert_a_strict_clone_syncs(home: &Home) {
    let clone = strict_home();
    clone.write(LOCK, home.read(LOCK));
    clone.run("sync --yes").exits(0);
    assert_eq!(proofs(&clone), ["signed"]);
    assert_eq!(clone.tree(FOLDER), home.tree(FOLDER));
}

#[test]
#[ignore = "needs git"]
fn a_skill_in_a_repository_is_signed_updates_and_syncs() {
    let (home, root, (_forge, repository, url)) = (strict_home(), Root::new("Root"), served());
    commit(&repository, &signed(&root.signer("First"), "orders", "First."));
    home.run(&format!("{url} --yes")).exits(0).says("first seen").never_says("warning");
    commit(&repository, &signed(&root.signer("Second"), "orders", "Second."));
    assert_a_strict_clone_syncs(&home);
    home.run("update --yes").exits(0).says("CN=Second").says("known for this publisher");

    let installed = home.tree("");
    repository.write(&[("skills/orders/scripts/run.py", "print(2)\n")]);
    home.run("update --yes").exits(5).says("scripts/run.py differs");
    commit(&repository, &signed(&Root::new("Root").signer("Third"), "orders", "Third."));
    home.run("update --yes").exits(5).says("another key");
    commit(&repository, &signed(&root.signer("Second"), "orders", "Third."));
    repository.write(&[("skills/orders/added.md", "Added.")]);
    home.run("update --yes").exits(5).says("added.md");
    assert_eq!(home.tree(""), installed);
    assert_a_strict_clone_syncs(&home);
}

#[test]
#[ignore = "needs git"]
fn a_key_that_is_pinned_later_counts_for_the_same_files() {
    let (home, (_forge, repository, url)) = (home(), served());
    let signer = SkillSigner::bare(&rcgen::PKCS_ECDSA_P256_SHA256);
    commit(&repository, &signed(&signer, "orders", "Body."));
    home.run(&format!("{url} --yes")).exits(0).says("key that is not known");
    assert_eq!(proofs(&home), ["undeclared"]);

    home.write("/key.pem", signer.public_pem());
    home.run(&format!("trust add {url} ../key.pem")).exits(0);
    home.run("update --yes").exits(0);
    assert_eq!(proofs(&home), ["signed"]);
    home.run("update --yes").exits(0).says("Unchanged");
    assert_a_strict_clone_syncs(&home);
}

#[test]
#[ignore = "needs git"]
fn an_import_is_signed_only_if_its_folder_is_what_was_signed() {
    let (root, (_forge, repository, url)) = (Root::new("Root"), served());
    let files = signed(&root.signer("Leaf"), "orders", "Body.");
    commit(&repository, &files);
    let left_by_npm_skills = |home: Home| {
        for (path, content) in &files {
            home.write(&format!("{FOLDER}/{path}"), content);
        }
        let entry =
            json!({"source": url, "sourceType": "git", "skillPath": "skills/orders/SKILL.md"});
        home.write(
            "skills-lock.json",
            json!({"version": 1, "skills": {"orders": entry}}).to_string(),
        );
        home
    };

    let untouched = left_by_npm_skills(strict_home());
    untouched.run("import --yes").exits(0).says("first seen");
    assert_eq!(proofs(&untouched), ["signed"]);
    assert_eq!(untouched.run("trust list --json").column("keys", "key"), [root.id()]);
    assert_a_strict_clone_syncs(&untouched);

    let script = format!("{FOLDER}/scripts/run.py");
    for (home, code, expected) in [(strict_home(), 5, &[][..]), (home(), 0, &["undeclared"])] {
        let edited = left_by_npm_skills(home);
        edited.write(&script, "print(2)\n");
        edited.run("import --yes").exits(code);
        assert_eq!(proofs(&edited), expected);
        assert_eq!(edited.read(&script), "print(2)\n");
    }
}
