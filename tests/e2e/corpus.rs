//! Public files that nobody here wrote. They are served on loopback or parsed; none of their URLs is requested.

use std::collections::BTreeSet;

use serde_json::Value;
use skillfetch_lib::Url;
use skillfetch_testkit::{Home, Output, Signer, Site, corpus};

use crate::home;

fn read(path: &str) -> String {
    fs_err::read_to_string(corpus().join(path)).unwrap()
}

fn parse(home: &Home, arguments: &str, path: &str) -> Output {
    home.run_with_input(&format!("parse {arguments}"), fs_err::read(corpus().join(path)).unwrap())
}

#[test]
#[ignore = "needs the corpus in SKILLFETCH_CORPUS"]
fn the_registry_site_installs_with_its_hashes_verified() {
    let (home, site) = (home(), Site::start());
    site.folder(&corpus().join("sites/registry"));
    let output = home.run(&format!("{} --all --yes --json", site.origin())).exits(0);
    assert_eq!(output.column("skills", "proof"), ["digest"; 3]);
    for name in ["get_concept", "list_concepts", "search_knowledge"] {
        assert_eq!(
            home.read(&format!(".agents/skills/{name}/SKILL.md")),
            read(&format!("sites/registry/skills/{name}/SKILL.md"))
        );
    }
}

#[test]
#[ignore = "needs the corpus in SKILLFETCH_CORPUS"]
fn the_signed_site_verifies_and_each_tampering_is_refused() {
    const SKILL: &str = "/skills/validate_skill_line/SKILL.md";
    let (home, site) = (home(), Site::start());
    site.folder(&corpus().join("sites/signed"));
    let add = |flags: &str| {
        home.run(&format!("{} -s validate_skill_line --yes --json {flags}", site.origin()))
    };
    assert_eq!(add("--require signature").exits(0).column("skills", "proof"), ["signed"]);

    let text = read(&format!("sites/signed{SKILL}"));
    let index: Value =
        serde_json::from_str(&read(&format!("sites/signed{}", Site::INDEX))).unwrap();
    let refusal = |text: &str, change: &dyn Fn(&mut Value)| {
        let mut index = index.clone();
        change(&mut index);
        site.file(SKILL, text).file(Site::INDEX, index.to_string());
        add("-g").exits(5).json()["failures"][0]["error"]["code"].clone()
    };
    let (changed, other) = (text.replacen('a', "b", 1), Signer::new(1));
    assert_eq!(refusal(&changed, &|_| {}), "digest-mismatch");
    assert_eq!(
        refusal(&changed, &|index| ["digest", "sha256"]
            .iter()
            .for_each(|key| index["skills"][0][key] = skillfetch_testkit::sha256(&changed).into())),
        "bad-signature"
    );
    assert_eq!(
        refusal(&text, &|index| (index["signing_key"], index["skills"][0]["signature"]) =
            (other.key().into(), other.sign(&text).into())),
        "key-changed"
    );
    assert_eq!(
        refusal(&text, &|index| drop(index["skills"][0]["signature"].take())),
        "key-changed"
    );
    assert!(!home.exists("~/.agents"));
}

#[test]
#[ignore = "needs the corpus in SKILLFETCH_CORPUS"]
#[expect(clippy::print_stdout, reason = "the docs quote these figures")]
fn the_expected_links_are_offered_and_few_others() {
    let (home, base) = (home(), Url::parse("https://corpus.invalid/llms.txt").unwrap());
    let labels: serde_json::Map<String, Value> =
        serde_json::from_str(&read("llms/expected.json")).unwrap();
    let (mut expected, mut found, mut offered, mut stray) = (0, 0, 0, 0);
    for (file, label) in &labels {
        let urls = |links: &[Value]| -> BTreeSet<Url> {
            links.iter().map(|link| base.join(link.as_str().unwrap()).unwrap()).collect()
        };
        let offers = urls(
            &parse(&home, &format!("llms-txt --base {base}"), &format!("llms/{file}"))
                .exits(0)
                .column("skills", "url"),
        );
        let (skills, either_way) = (
            urls(label["skills"].as_array().unwrap()),
            urls(label["either_way"].as_array().unwrap()),
        );
        expected += skills.len();
        found += skills.intersection(&offers).count();
        offered += offers.len();
        stray += offers.difference(&(&skills | &either_way)).count();
    }
    println!(
        "{} files: {found} of {expected} expected links offered; {stray} of {offered} offers stray",
        labels.len()
    );
    assert!(expected > 0 && found * 100 >= expected * 98 && stray * 100 <= offered * 2);
}

/// The value of a top-level key, read without a YAML parser and reduced to its letters and digits.
fn written(text: &str, key: &str) -> String {
    let is_key = |line: &str| {
        line.split_once(':').is_some_and(|(key, _)| {
            key.chars().all(|c| c.is_ascii_alphabetic() || "-_".contains(c))
        })
    };
    let mut lines = text
        .lines()
        .filter(|line| !line.starts_with('#'))
        .skip_while(|line| !line.starts_with(&format!("{key}:")));
    let first = lines.next().unwrap()[key.len()..].to_owned();
    letters(
        &lines
            .take_while(|line| !is_key(line) && line.trim() != "---")
            .fold(first, |text, line| text + line),
    )
}

fn letters(text: &str) -> String {
    text.replace("\\n", "").chars().filter(|c| c.is_alphanumeric()).collect()
}

#[test]
#[ignore = "needs the corpus in SKILLFETCH_CORPUS"]
fn every_skill_md_is_read_whole_or_rejected_by_its_cause() {
    let (home, oddities) = (home(), read("skill-md/ODDITIES.tsv"));
    let rows: Vec<_> = oddities.lines().skip(1).filter_map(|line| line.split_once('\t')).collect();
    assert!(!rows.is_empty());
    for (file, oddities) in rows {
        let path = format!("skill-md/{file}");
        let output = parse(&home, "skill-md", &path);
        let causes =
            [("no_frontmatter", "missing-frontmatter"), ("no_description", "missing-description")];
        if let Some((_, code)) = causes.into_iter().find(|(oddity, _)| oddities.contains(oddity)) {
            assert_eq!(output.exits(1).column("diagnostics", "code"), [code], "{file}");
            continue;
        }
        let json = output.exits(0).json();
        for key in ["name", "description"] {
            assert_eq!(letters(json[key].as_str().unwrap()), written(&read(&path), key), "{file}");
        }
    }
}

#[test]
#[ignore = "needs the corpus in SKILLFETCH_CORPUS"]
fn every_index_gives_its_entries_or_a_reason() {
    let home = home();
    let files: Vec<_> = fs_err::read_dir(corpus().join("index"))
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect();
    assert!(!files.is_empty());
    for file in files {
        let text = read(&format!("index/{file}"));
        let Ok(index) = serde_json::from_str::<Value>(&text) else {
            let site = Site::start();
            site.file("/agents.txt", text);
            assert_eq!(
                home.run(&format!("{} --list --json", site.origin()))
                    .exits(0)
                    .column("skills", "found_in"),
                ["agents-txt"]
            );
            continue;
        };
        let names: Vec<Value> =
            index["skills"].as_array().unwrap().iter().map(|entry| entry["name"].clone()).collect();
        let plain = parse(&home, "index", &format!("index/{file}")).exits(0);
        assert!(
            plain.column("skills", "name") == names
                || plain.column("diagnostics", "code") == ["unknown-schema"],
            "{plain}"
        );
        assert_eq!(
            parse(&home, "index --any-schema", &format!("index/{file}")).column("skills", "name"),
            names
        );
    }
}
