//! `--verify`.

use serde_json::json;
use skillfetch_testkit::{Member, Reply, Signer, Site, sha256, skill_md, tar_gz};

use super::{CRAWL, export, listing};

#[test]
fn same_origin_skills_are_verified_in_memory() {
    let (site, other, owner) = (Site::start(), Site::start(), Signer::new(1));
    let body = |name: &str| skill_md(name, "A secret body. See [notes](references/notes.md).");
    let entry = |name: &str| site.index_entry(name, &format!("/{name}/SKILL.md"), body(name));
    let (mut signed, mut forged, mut foreign) =
        (entry("signed"), entry("forged"), entry("foreign"));
    signed["signature"] = owner.sign(body("signed")).into();
    forged["signature"] = owner.sign("other text").into();
    foreign["url"] = other.url("/foreign/SKILL.md").into();
    let escaping =
        tar_gz(&[Member::File("SKILL.md", body("escaping").as_bytes()), Member::File("../x", b"")]);
    let entries = [
        signed,
        forged,
        foreign,
        entry("changed"),
        entry("gone"),
        entry("down"),
        entry("private"),
        site.index_entry("escaping", "/escaping.tar.gz", escaping),
    ];
    let index = json!({"$schema": Site::SCHEMA, "signing_alg": "ed25519", "signing_key": owner.key(), "skills": entries});
    site.file(Site::INDEX, index.to_string()).llms_txt("- [plain](/plain/SKILL.md): Plain.");
    site.file("/plain/SKILL.md", body("plain")).file("/changed/SKILL.md", body("other"));
    site.reply("/gone/SKILL.md", Reply::status(404)).reply("/down/SKILL.md", Reply::status(500));
    site.file("/robots.txt", "User-agent: *\nDisallow: /private/\n");

    let home = listing(site.origin());
    home.run(CRAWL).exits(0);
    assert_eq!(site.take_skill_paths(), ["/robots.txt"]);
    home.run(&format!("{CRAWL} --verify")).exits(0).says("9 skills, 4 invalid");
    let skills = export(&home)[0]["skills"].take();
    let verdicts: Vec<_> = (skills.as_array().unwrap().iter())
        .map(|skill| {
            json!([skill["name"], skill["valid"], skill["verified_proof"], skill["error"]])
        })
        .collect();
    assert_eq!(
        json!(verdicts),
        json!([
            ["plain", true, "undeclared", null],
            ["signed", true, "signed", null],
            ["forged", false, null, "bad-signature"],
            ["foreign", null, null, "origin-not-granted"],
            ["changed", false, null, "digest-mismatch"],
            ["gone", false, null, "not-found"],
            ["down", null, null, "http-status"],
            ["private", null, null, "disallowed"],
            ["escaping", false, null, "unsafe-archive"],
        ])
    );
    assert_eq!(skills[0]["verified_sha256"], sha256(body("plain")));
    assert_eq!(skills[1]["signing_key"], owner.key());
    assert!(skills[4]["detail"].as_str().unwrap().contains(&sha256(body("other"))));
    assert!(
        !site.take_paths().iter().any(|path| path.contains("private") || path.contains("notes"))
    );
    assert!(other.take_requests().is_empty());
    assert_eq!(home.files_holding("secret body"), [""; 0]);

    // What may pass is tried again, and a refresh without --verify forgets no hash.
    site.file("/down/SKILL.md", body("down"));
    home.run(&format!("{CRAWL} --verify")).exits(0).says("Crawled 1 domain ");
    home.run(&format!("{CRAWL} --verify")).exits(0).says("1 done before");
    home.run(&format!("{CRAWL} --refresh")).exits(0).says("0 changed");
    site.file("/plain/SKILL.md", skill_md("plain", "Changed under the same listing."));
    let refresh = home.run(&format!("{CRAWL} --verify --refresh --json")).exits(0);
    assert_eq!(
        refresh.json()["changes"],
        json!([{"domain": site.origin(), "name": "plain", "change": "changed"}])
    );
}
