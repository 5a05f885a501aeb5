//! Hashes, signatures and pinned keys.

use serde_json::json;
use skillfetch_testkit::{Reply, Signer, Site, sha256, skill_md};

use crate::{add_all, home, site_with};

const SKILL: &str = "/skills/a/SKILL.md";

#[test]
fn a_mismatch_is_fetched_once_more_then_refused_with_both_hashes() {
    let (home, site) = (home(), site_with(&["a"]));
    let served = skill_md("a", "Forged.");
    site.reply(SKILL, Reply::ok(&served).cached("max-age=600"));
    home.run(&format!("{} --yes", site.origin()))
        .exits(5)
        .says(&sha256(&served))
        .says(&sha256(skill_md("a", "Secret of a.")));
    let paths = site.take_paths();
    assert_eq!(
        ["/llms.txt", SKILL].map(|wanted| paths.iter().filter(|path| *path == wanted).count()),
        [2, 2]
    );
    assert_eq!((home.files(""), home.files_holding("Forged.")), (vec![], vec![]));
}

#[test]
fn a_failed_check_never_falls_back_to_an_unchecked_copy() {
    let (home, site) = (home(), Site::start());
    let entry = format!("## Skills\n- [a]({SKILL}): A.");
    site.file(SKILL, skill_md("a", "Forged."));
    for hash in [sha256("other"), "unreadable".to_owned()] {
        site.replies(
            "/llms.txt",
            [
                Reply::ok(format!("{entry} <!-- skill: {{\"sha256\":\"{hash}\"}} -->")),
                Reply::ok(&entry),
            ],
        );
        home.run(&format!("{} --yes", site.origin())).exits(5);
    }
    assert_eq!(home.files(""), [""; 0]);
}

#[test]
fn two_hashes_for_one_url_are_refused_unrequested() {
    let (home, site) = (home(), site_with(&["a"]));
    site.index("", &[site.index_entry("a", SKILL, skill_md("a", "Other."))]);
    assert_eq!(
        home.run(&format!("{} --list --json", site.origin())).column("refused", "name"),
        ["a"]
    );
    home.run(&format!("{} --yes", site.origin())).exits(5).says("two different hashes");
    assert_eq!(site.take_skill_paths(), [""; 0]);
}

#[test]
fn a_hash_of_the_lf_form_installs_that_form_and_says_so() {
    let (home, site) = (home(), site_with(&["a"]));
    let text = skill_md("a", "Secret of a.");
    site.file(SKILL, text.replace('\n', "\r\n"));
    home.run(&format!("{} --yes", site.origin())).exits(0).says("CRLF turned into LF");
    assert_eq!(home.read(".agents/skills/a/SKILL.md"), text);
}

#[test]
fn require_refuses_weaker_proof_before_any_request() {
    let (home, site) = (home(), Site::start());
    let mut unhashed = site.index_entry("b", "/b.md", skill_md("b", "B."));
    unhashed["digest"].take();
    site.index("", &[site.index_entry("a", SKILL, skill_md("a", "A.")), unhashed]);
    home.run(&format!("{} --all --yes --require signature", site.origin())).exits(5);
    assert_eq!(site.take_skill_paths(), [""; 0]);
    home.run(&format!("{} --all --yes --require digest", site.origin()))
        .exits(5)
        .says("`b` has no digest");
    assert_eq!(home.files(".agents/skills"), ["a/SKILL.md"]);
}

/// Serves skill `a` with `body`, hashed truly, and with `signer`'s signature over `signed_body`.
pub(crate) fn serve_signed(site: &Site, signer: &Signer, body: &str, signed_body: Option<&str>) {
    let mut entry = site.index_entry("a", SKILL, skill_md("a", body).replace('\n', "\r\n"));
    entry["signature"] = json!(signed_body.map(|body| signer.sign(skill_md("a", body))));
    let index = json!({"$schema": Site::SCHEMA, "signing_alg": "ed25519", "signing_key": signer.key(), "skills": [entry]});
    site.file(Site::INDEX, index.to_string()).llms_txt(&format!("- [a]({SKILL}): A."));
}

#[test]
fn a_key_is_pinned_and_every_departure_is_accepted_by_name() {
    let (home, site) = (home(), Site::start());
    let (first, second) = (Signer::new(1), Signer::new(2));
    let add = |flags: &str| home.run(&format!("{} --yes {flags}", site.origin()));

    serve_signed(&site, &first, "Forged.", Some("One."));
    add("").exits(5).says("does not verify");
    serve_signed(&site, &second, "One.", Some("One."));
    add("--dry-run").exits(0);
    serve_signed(&site, &first, "One.", Some("One."));
    add("--require signature").exits(0).says("signed").says(&first.key());

    // The pin is the user's: it holds in every scope, for every URL of the origin, and after a removal.
    home.run("remove a --yes").exits(0);
    serve_signed(&site, &second, "Two.", Some("Two."));
    add("-g --force").exits(5).says(&first.key()).says(&format!("--accept-key {}", second.key()));
    add(&format!("--accept-key {}", Signer::new(3).key())).exits(5);
    home.run(&format!("{} --yes", site.url(SKILL))).exits(5).says("--accept-unsigned a");
    assert_eq!(home.files_holding("Two."), [""; 0]);
    add(&format!("--accept-key {}", second.key())).exits(0).says("replaces");

    serve_signed(&site, &second, "Three.", None);
    add("--accept-unsigned b").exits(5).says("no signature");
    home.run("update --yes").exits(5);
    home.run("update --yes --accept-unsigned a")
        .exits(0)
        .says("the proof falls from signed to digest");
}

#[test]
fn an_update_takes_a_new_signature_of_the_same_bytes() {
    let (home, site, signer) = (home(), Site::start(), Signer::new(1));
    serve_signed(&site, &signer, "One.", None);
    add_all(&home, &site);
    serve_signed(&site, &signer, "One.", Some("One."));
    home.configure("require = \"signature\"");
    home.run("sync --yes").exits(5);
    home.run("update --yes").exits(0).says("Updated 1 skill");
    home.run("sync --yes").exits(0);
    home.run("update --yes").exits(0).says("up to date");
}

#[test]
fn the_hash_of_a_doubtful_link_holds_wherever_else_its_url_is_listed() {
    let (home, site) = (home(), Site::start());
    let doubtful =
        format!("- New: [a](/get/a): A. <!-- skill: {{\"sha256\":\"{}\"}} -->", sha256("other"));
    site.file("/get/a", skill_md("a", "Forged."));
    let command = format!("{} -s a --yes --refresh", site.origin());
    site.llms_txt(&format!("{doubtful}\n- [a](/get/a): A. <!-- skill: {{}} -->"));
    home.run(&command).exits(5).says(&sha256("other"));

    site.llms_txt(&doubtful);
    site.index(
        "",
        &[json!({"name": "a", "type": "skill-md", "description": "A.", "url": "/get/a"})],
    );
    home.run(&command).exits(5).says(&sha256("other"));
}

#[test]
fn an_update_notices_another_key_or_none_on_the_same_bytes() {
    let (mine, theirs, site) = (home(), home(), Site::start());
    let (first, second) = (Signer::new(1), Signer::new(2));
    serve_signed(&site, &first, "One.", Some("One."));
    add_all(&mine, &site);
    serve_signed(&site, &first, "One.", None);
    mine.run("update --yes").exits(0).says("less proof for `a`");

    serve_signed(&site, &second, "One.", Some("One."));
    theirs.run(&format!("{} --yes -g", site.origin())).exits(0);
    theirs.write("skillfetch.lock", mine.read("skillfetch.lock"));
    theirs.run("sync --yes").exits(5).says(&format!("locked {}", first.key()));
    assert_eq!(mine.run("outdated --json").exits(1).column("skills", "status"), ["outdated"]);
    mine.run("update --yes").exits(5).says("--accept-key");
    mine.run(&format!("update --yes --accept-key {}", second.key())).exits(0);
    theirs.write("skillfetch.lock", mine.read("skillfetch.lock"));
    theirs.run("sync --yes").exits(0);
}

#[test]
fn a_hash_is_not_given_up_for_an_index_that_was_not_read() {
    let unknown = json!({"$schema": "https://schemas.example/9.json", "skills": []});
    for (index, advice) in
        [(Reply::ok(unknown.to_string()), "--any-schema"), (Reply::status(403), "403")]
    {
        let (home, site) = (home(), Site::start());
        site.llms_txt(&format!("- [a]({SKILL}): A."));
        site.index("", &[site.index_entry("a", SKILL, skill_md("a", "One."))]);
        add_all(&home, &site);
        site.file(SKILL, skill_md("a", "Forged.")).reply(Site::INDEX, index);
        home.run("update --yes").exits(1).says(advice);
        home.run(&format!("{} --yes --refresh", site.origin())).exits(1).says(advice);
        assert_eq!(home.files_holding("Forged."), [""; 0]);

        site.reply("/llms.txt", Reply::status(404));
        assert_eq!(
            home.run("outdated --json").exits(1).says(advice).column("skills", "status"),
            ["failed"]
        );
    }
}

#[test]
fn the_same_bytes_from_their_own_url_stay_with_the_listing_that_has_their_hash() {
    let (home, site) = (home(), Site::start());
    site.llms_txt(&format!("- [a]({SKILL}): A.")).file(SKILL, skill_md("a", "One."));
    add_all(&home, &site);
    home.run(&format!("{} --yes -a claude-code", site.url(SKILL))).exits(0).says("still come from");
    site.publish(&[("a", skill_md("a", "Two."))]).file(SKILL, skill_md("a", "Forged."));
    home.run("update --yes").exits(5);
}
