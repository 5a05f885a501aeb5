use serde_json::{Value, json};
use skillfetch_format::{ErrorKind, Limits, Listing, Proof, Result, UnknownSchema};
use skillfetch_testkit::{Signer, Site, utf16};

use crate::{HASH, codes, llms_txt, paths, url};

fn read(bytes: &[u8], schema: UnknownSchema) -> Result<Listing> {
    Listing::from_index(bytes, &url(Site::OLD_INDEX), schema, &Limits::default())
}

fn index(document: &Value) -> Listing {
    read(format!("{document:#}").as_bytes(), UnknownSchema::Skip).unwrap()
}

fn entry(name: &str, path: &str, hash: &str) -> Value {
    json!({"name": name, "type": "skill-md", "description": "D.", "url": path, "digest": format!("sha256:{hash}")})
}

fn version_2(skills: &[Value]) -> Value {
    json!({"$schema": Site::SCHEMA, "skills": skills})
}

#[test]
fn version_2_reads_the_same_however_it_is_saved() {
    let text = format!("{:#}", version_2(&[entry("a", "a/SKILL.md", HASH)]));
    for bytes in [
        text.clone().into_bytes(),
        format!("\u{feff}{}", text.replace('\n', "\r\n")).into_bytes(),
        utf16(&text),
    ] {
        let listing = read(&bytes, UnknownSchema::Skip).unwrap();
        assert_eq!(paths(listing.skills()), ["/.well-known/skills/a/SKILL.md"]);
        assert_eq!(listing.skills()[0].sha256().unwrap().to_string(), HASH);
    }
}

#[test]
fn each_bad_entry_gets_its_own_reason() {
    let mut unknown_type = entry("b", "/b", HASH);
    unknown_type["type"] = json!("bundle");
    let no_digest = json!({"name": "c", "type": "archive", "description": "D.", "url": "/c.zip"});
    let listing = index(&version_2(&[
        json!(7),
        unknown_type,
        no_digest,
        entry("d", "/d", "abc"),
        json!({"name": "e", "type": "archive"}),
    ]));
    assert_eq!(
        codes(listing.diagnostics()),
        ["index-entry", "unknown-type", "missing-digest", "invalid-digest", "index-entry"]
    );
    assert_eq!(listing.diagnostics()[1].line(), Some(5));
    let read: Vec<_> = listing
        .skills()
        .iter()
        .map(|entry| (entry.name(), entry.declared_proof(), entry.defect().is_some()))
        .collect();
    assert_eq!(read, [("c", Proof::Undeclared, false), ("d", Proof::Undeclared, true)]);
}

#[test]
fn an_unknown_schema_is_read_only_on_request() {
    let text = json!({"$schema": "https://shop.example/v9", "skills": [{"name": "a", "type": "skill", "description": "D.", "url": "/a.md", "sha256": HASH}]});
    let skipped = index(&text);
    assert_eq!((skipped.skills().len(), codes(skipped.diagnostics())), (0, vec!["unknown-schema"]));
    assert_eq!(
        read(text.to_string().as_bytes(), UnknownSchema::Read).unwrap().skills()[0]
            .declared_proof(),
        Proof::Digest
    );
}

#[test]
fn version_1_files_may_be_plain_prefixed_or_absolute() {
    for (files, folder) in [
        (json!(["SKILL.md", "refs/é #1.md"]), "/.well-known/skills/a"),
        (json!(["a/refs/é #1.md", "a/SKILL.md", "b/shared.md"]), "/.well-known/skills/a"),
        (
            json!([
                "https://cdn.example/x/SKILL.md",
                "https://cdn.example/x/refs/%C3%A9%20%231.md"
            ]),
            "/x",
        ),
    ] {
        let listing =
            index(&json!({"skills": [{"name": "a", "description": "D.", "files": files}]}));
        let entry = &listing.skills()[0];
        assert_eq!(entry.url().path(), format!("{folder}/SKILL.md"));
        let files: Vec<_> = entry
            .files()
            .iter()
            .map(|(path, url)| (path.as_str(), url.path().to_owned()))
            .collect();
        assert_eq!(files, [("refs/é #1.md", format!("{folder}/refs/%C3%A9%20%231.md"))]);
    }
}

#[test]
fn a_file_that_could_escape_refuses_its_skill() {
    for file in ["../b/SKILL.txt", "a:b.svg", "x\\y", ".git/config"] {
        let listing = index(
            &json!({"skills": [{"name": "a", "description": "D.", "files": ["SKILL.md", file]}]}),
        );
        assert_eq!(
            listing.skills()[0].defect().unwrap().kind(),
            ErrorKind::UnsafeArchive,
            "{file}"
        );
    }
}

#[test]
fn a_signature_that_cannot_be_checked_refuses_its_skill() {
    let signer = Signer::new(1);
    for (algorithm, key, signature) in [
        (json!("ed25519"), json!(null), signer.sign("x")),
        (json!("rsa"), json!(signer.key()), signer.sign("x")),
        (json!("ed25519"), json!("AAAA"), signer.sign("x")),
        (json!("ed25519"), json!(signer.key()), "not base64".to_owned()),
    ] {
        let mut document = version_2(&[entry("a", "/a.md", HASH)]);
        (document["signing_alg"], document["signing_key"], document["skills"][0]["signature"]) =
            (algorithm, key, json!(signature));
        assert_eq!(index(&document).skills()[0].defect().unwrap().kind(), ErrorKind::BadSignature);
    }
}

#[test]
fn what_is_no_index_is_rejected_with_a_position() {
    for (text, line) in
        [("[]", 1), ("{\"skills\": 3}", 1), ("{\n\"skills\": [\n{},]}", 3), ("{}", 1)]
    {
        assert_eq!(
            read(text.as_bytes(), UnknownSchema::Skip).unwrap_err().diagnostics()[0].line(),
            Some(line),
            "{text}"
        );
    }
}

#[test]
fn one_skill_in_several_places_is_one_entry_with_the_strongest_proof() {
    let other = HASH.replace('0', "1");
    let mut listing = llms_txt(format!(
        "## Skills\n- [same-url](/a/SKILL.md): A.\n- [same-name](/b/SKILL.md): B.\n- [only-here](/c/SKILL.md): C.\n\
         - [conflict](/d/SKILL.md): D. <!-- skill: {{\"sha256\":\"{other}\"}} -->\n\
         - [broken](/e/SKILL.md): E. <!-- skill: {{\"sha256\":\"e\"}} -->"
    ));
    let entries = [
        entry("same-url", "/a/SKILL.md", HASH),
        entry("same-name", "/b.zip", HASH),
        entry("conflict", "/d/SKILL.md", HASH),
    ];
    listing.merge(index(&version_2(&entries)), &url(Site::INDEX));
    let unchecked = ["same-name", "broken"]
        .map(|name| json!({"name": name, "description": "D.", "files": ["SKILL.md"]}));
    listing.merge(index(&json!({"skills": unchecked})), &url(Site::OLD_INDEX));

    let read: Vec<_> = listing
        .skills()
        .iter()
        .map(|entry| (entry.url().path(), entry.sha256().is_some(), entry.defect().is_some()))
        .collect();
    let expected = [
        ("/a/SKILL.md", true, false),
        ("/b.zip", true, false),
        ("/c/SKILL.md", false, false),
        ("/d/SKILL.md", true, true),
        ("/e/SKILL.md", false, true),
    ];
    assert_eq!(read, expected);
}

#[test]
fn invented_names_for_the_url_and_the_hash_are_read() {
    let listing = index(&json!({"Skills": [{"name": "a", "path": "/a/SKILL.md", "hash": HASH}]}));
    assert_eq!(
        (paths(listing.skills()), listing.skills()[0].declared_proof()),
        (vec!["/a/SKILL.md"], Proof::Digest)
    );
}

#[test]
fn a_doubtful_link_that_an_index_lists_is_that_skill() {
    let mut listing = llms_txt("## Skills\n- [b](/get/7): B.");
    listing.merge(index(&version_2(&[entry("bee", "/get/7", HASH)])), &url(Site::INDEX));
    assert!(listing.other_links().is_empty() && listing.skills()[0].answers_to("b"));
}

#[test]
fn a_value_that_the_specification_forbids_is_read_with_a_warning() {
    for (field, value, expected) in [
        ("name", "Orders!".to_owned(), &["invalid-name"][..]),
        ("name", "a".repeat(65), &["invalid-name"]),
        ("description", "é".repeat(1024), &[]),
        ("description", "é".repeat(1025), &["field-too-long"]),
        ("description", " ".to_owned(), &["missing-description"]),
        ("type", "Skill-MD".to_owned(), &["index-entry"]),
    ] {
        let mut skill = entry("a", "a/SKILL.md", HASH);
        skill[field] = value.into();
        let listing = index(&version_2(&[skill]));
        assert_eq!(listing.skills().len(), 1);
        assert_eq!(codes(listing.diagnostics()), expected, "{field}");
    }
}

/// The path, the hash and whether it is refused, of the one skill that `entry` gives.
fn near(entry: &Value) -> Option<(String, Option<String>, bool)> {
    let listing = index(&json!({"skills": [entry]}));
    assert!(codes(listing.diagnostics()).contains(&"index-entry"), "{entry}");
    let skill = listing.skills().first()?;
    let hash = skill.sha256().map(|hash| hash.to_string());
    Some((skill.url().path().to_owned(), hash, skill.defect().is_some()))
}

#[test]
fn a_link_and_its_hash_are_read_under_any_plain_name() {
    let (link, tagged) = ("/x/SKILL.md", format!("sha256:{HASH}"));
    let integrity = "sha256-ABEiM0RVZneImaq7zN3u/wARIjNEVWZ3iJmqu8zd7v8=";
    for mut entry in [
        json!({"skill_url": link, "sha256": HASH}),
        json!({"skillUrl": link, "skillSha256": HASH, "homepage_url": "/y/SKILL.md"}),
        json!({"skill_md_url": link, "skill_md_sha256": HASH, "tool_sha256": "0".repeat(64)}),
        json!({"href": link, "integrity": integrity, "icon_url": "/icon.png"}),
        json!({"Download-URL": link, "SHA-256": HASH}),
        json!({"skill": link, "content_hash": tagged, "link": "/about"}),
        json!({"manifest_url": link, "manifest_digest": tagged}),
        json!({"source": {"url": link, "sha256": HASH}}),
        json!({"links": {"raw": link, "docs": "/docs/x.md"}, "digest": {"sha256": HASH}}),
        json!({"url": link, "checksum": {"algorithm": "sha256", "value": HASH}}),
        json!({"files": [{"path": "SKILL.md", "url": link, "sha256": HASH}]}),
        json!({"files": [{"name": "SKILL.md", "href": link}], "digest": tagged}),
        json!({"files": [{"url": link, "hash": HASH}]}),
        json!({"files": {"SKILL.md": {"url": link, "digest": tagged}}}),
        json!({"files": {"SKILL.md": link}, "sha256": HASH}),
    ] {
        entry["name"] = "x".into();
        assert_eq!(near(&entry), Some((link.into(), Some(HASH.into()), false)), "{entry}");
    }
    assert_eq!(near(&json!(link)), Some((link.into(), None, false)));
}

#[test]
fn a_link_or_a_hash_that_is_ambiguous_is_not_guessed() {
    for entry in [
        json!({"name": "x", "skill_url": "/x/SKILL.md", "archive_url": "/x.zip"}),
        json!({"name": "x", "homepage": "/x/SKILL.md", "docs_url": "/skills/x.md"}),
        json!({"name": "x", "source_url": "https://shop.example/code"}),
        json!({"name": "x", "files": [{"size": 3}]}),
    ] {
        assert_eq!(near(&entry), None, "{entry}");
    }
    let other = HASH.replace('0', "1");
    for entry in [
        json!({"name": "x", "href": "/x.zip", "skill_sha256": "abc"}),
        json!({"name": "x", "href": "/x.zip", "file_hash": HASH, "content_hash": other}),
        json!({"name": "x", "href": "/x.zip", "digest": {"md5": "abc"}}),
        json!({"name": "x", "files": [{"path": "SKILL.md", "sha256": HASH}], "sha256": other}),
        json!({"name": "x", "files": ["SKILL.md", {"path": "b.md", "sha256": "abc"}]}),
    ] {
        assert!(near(&entry).unwrap().2, "{entry}");
    }
    let listing = index(&json!({"skills": [{"name": "x", "href": "/x.zip", "hash": "0badc0de"}]}));
    assert!(listing.diagnostics().iter().any(|remark| remark.message().contains("is not checked")));
}

#[test]
fn a_name_and_a_description_are_read_under_near_names() {
    let listing = index(&json!({"skills": [{"id": "x", "summary": "Does x.", "url": "/7.zip"}]}));
    assert_eq!((listing.skills()[0].name(), listing.skills()[0].description()), ("x", "Does x."));
}

#[test]
fn one_name_in_two_scopes_is_two_skills() {
    let mut listing = llms_txt(
        "## Skills\n- [a](/eu/SKILL.md): A. <!-- skill: {\"scope\":\"eu\"} -->\n\
         - [a](/us/SKILL.md): A. <!-- skill: {\"scope\":\"us\"} -->",
    );
    let entries = ["us", "jp"].map(|scope| {
        let mut entry = entry("a", &format!("/{scope}.zip"), HASH);
        entry["scope"] = scope.into();
        entry
    });
    listing.merge(index(&version_2(&entries)), &url(Site::INDEX));
    assert_eq!(paths(listing.skills()), ["/eu/SKILL.md", "/us.zip", "/jp.zip"]);
}

#[test]
fn an_entry_with_a_url_keeps_its_files() {
    for (link, files) in [
        ("/x/SKILL.md", json!(["SKILL.md", "data/t.csv"])),
        ("/x/SKILL.md", json!(["./data/t.csv"])),
        ("/x/SKILL.md", json!(["a/SKILL.md", "a/data/t.csv"])),
        ("/x/SKILL.md", json!(["/x/SKILL.md", "https://shop.example/x/data/t.csv"])),
        ("/x/", json!([{"path": "SKILL.md"}, {"path": "data/t.csv"}])),
    ] {
        let entry = json!({"name": "a", "description": "D.", "url": link, "files": files});
        let listing = index(&json!({"skills": [entry]}));
        assert_eq!(paths(listing.skills()), ["/x/SKILL.md"], "{entry}");
        let files = listing.skills()[0].files().iter();
        let files: Vec<_> = files.map(|(path, url)| (path.as_str(), url.path())).collect();
        assert_eq!(files, [("data/t.csv", "/x/data/t.csv")], "{entry}");
        assert_eq!(codes(listing.diagnostics()), [""; 0], "{entry}");
    }
}

#[test]
fn the_files_of_an_archive_are_not_requested_but_keep_their_hashes() {
    let entry = json!({"name": "a", "url": "/a.zip", "files": {"SKILL.md": HASH}});
    let listing = index(&json!({"skills": [entry]}));
    let skill = &listing.skills()[0];
    assert_eq!((skill.sha256(), skill.files().len(), skill.file_hashes().len()), (None, 0, 1));
}

#[test]
fn a_hash_beside_a_url_is_checked_or_said_not_to_be() {
    for (mut entry, is_checked) in [
        (json!({"files": [{"path": "SKILL.md", "sha256": HASH}]}), true),
        (json!({"files": {"SKILL.md": HASH}}), true),
        (json!({"sha256sum": HASH}), true),
        (json!({"sha": HASH}), true),
        (json!({"hashes": ["md5:00", format!("sha256:{HASH}")]}), true),
        (json!({"hashes": [{"algorithm": "sha256", "value": HASH}]}), true),
        (json!({"metadata": {"sha256": HASH}}), true),
        (json!({"verification": {"checksums": {"sha256": HASH}}}), true),
        (json!({"sha": &HASH[..40]}), false),
        (json!({"fingerprint": HASH}), false),
        (json!({"versions": [{"sha256": HASH}]}), false),
        (json!({"archive": {"url": "/a.zip", "sha256": HASH}}), false),
        (json!({"hashes": [{"path": "notes.md", "sha256": HASH}]}), false),
    ] {
        (entry["name"], entry["url"]) = ("a".into(), "/a/SKILL.md".into());
        let listing = index(&json!({"skills": [entry]}));
        let hash = listing.skills()[0].sha256().map(|hash| hash.to_string());
        let warns = listing.diagnostics().iter().any(|one| one.message().contains("not checked"));
        assert_eq!((hash.as_deref(), warns), (is_checked.then_some(HASH), !is_checked), "{entry}");
    }
}

#[test]
fn another_shape_is_read_only_if_it_gives_a_skill() {
    let served = |text: &str| {
        let (base, limits) = (url(Site::INDEX), Limits::default());
        Listing::from_served_index(text.as_bytes(), &base, UnknownSchema::Skip, &limits)
    };
    let by_name = r#"{"skills": {"b": {"url": "/1.zip"}, "a": "/2/SKILL.md"}}"#;
    let listing = served(by_name).unwrap();
    assert_eq!(
        listing.skills().iter().map(|skill| skill.name().to_owned()).collect::<Vec<_>>(),
        ["b", "a"]
    );
    let refusals = ["[]", r#"{"skills": {"total": 0}}"#, r#"{"items": 3}"#].map(served);
    for refusal in refusals.into_iter().chain([read(by_name.as_bytes(), UnknownSchema::Skip)]) {
        assert!(refusal.unwrap_err().to_string().contains("with a `skills` list"));
    }
}
