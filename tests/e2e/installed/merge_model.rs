//! Random edits in two folders, through a run of merges: no line of either side is lost in silence.
//! `text_merge` has the same property for one file, with many more cases.

use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed, TestRunner};
use skillfetch_testkit::{Home, Site};

use super::{CLAUDE, SHARED, disk, published, tides};
use crate::add_all;

type Texts = BTreeMap<String, Vec<String>>;

#[derive(Clone, Debug)]
enum Edit {
    Insert(&'static str, Index),
    Replace(&'static str, Index),
    DeleteLine(&'static str, Index),
    DeleteFile(&'static str),
}

fn edits() -> impl Strategy<Value = Vec<Edit>> {
    let place = || (select(&["a.md", "a.md", "b.md", "b.md", "new.md"]), any::<Index>());
    let edit = prop_oneof![
        4 => place().prop_map(|(file, line)| Edit::Insert(file, line)),
        4 => place().prop_map(|(file, line)| Edit::Replace(file, line)),
        2 => place().prop_map(|(file, line)| Edit::DeleteLine(file, line)),
        1 => Just(Edit::DeleteFile("b.md")),
    ];
    prop::collection::vec(edit, 1..3)
}

/// Each line that it writes is unique, and starts with `mark`.
fn apply(texts: &mut Texts, edits: &[Edit], mark: &str) {
    for (number, edit) in edits.iter().enumerate() {
        let line = format!("{mark}.{number}");
        match edit {
            Edit::Insert(file, at) => {
                let lines = texts.entry((*file).to_owned()).or_default();
                lines.insert(at.index(lines.len() + 1), line);
            }
            Edit::Replace(file, at) | Edit::DeleteLine(file, at) => {
                if let Some(lines) = texts.get_mut(*file).filter(|lines| !lines.is_empty()) {
                    let at = at.index(lines.len());
                    lines.splice(at..=at, matches!(edit, Edit::Replace(..)).then_some(line));
                }
            }
            Edit::DeleteFile(file) => drop(texts.remove(*file)),
        }
    }
}

fn joined(lines: &[String]) -> String {
    lines.iter().flat_map(|line| [line, "\n"]).collect()
}

fn publish(site: &Site, texts: &Texts) {
    let texts: Vec<_> = texts.iter().map(|(path, lines)| (path.as_str(), joined(lines))).collect();
    let files: Vec<_> = texts.iter().map(|(path, text)| (*path, text.as_str())).collect();
    site.publish(&[("tides", tides("Body.", &files))]);
}

fn read(home: &Home, folder: &str) -> Texts {
    let paths = home.files(folder).into_iter().filter(|path| path != "SKILL.md");
    let lines =
        |path: &str| home.read(&format!("{folder}/{path}")).lines().map(Into::into).collect();
    paths.map(|path| (path.clone(), lines(&path))).collect()
}

fn write(home: &Home, folder: &str, texts: &Texts) {
    for path in read(home, folder).keys() {
        home.delete(&format!("{folder}/{path}"));
    }
    for (path, lines) in texts {
        home.write(&format!("{folder}/{path}"), joined(lines));
    }
}

fn lines_of(texts: &Texts) -> BTreeSet<(&String, &String)> {
    texts.iter().flat_map(|(path, lines)| lines.iter().map(move |line| (path, line))).collect()
}

#[test]
fn a_merge_never_loses_a_line_of_either_side_in_silence() {
    let config = Config {
        cases: 16,
        rng_seed: RngSeed::Fixed(18),
        failure_persistence: None,
        max_shrink_iters: 50,
        ..Config::default()
    };
    let exits = std::cell::RefCell::new(Vec::new());
    let rounds = prop::collection::vec([edits(), edits(), edits()], 3);
    let outcome = TestRunner::new(config).run(&rounds, |rounds| {
        let (home, site) = published();
        let file = |name: &str| (name.to_owned(), (0..30).map(|n| format!("base {n}")).collect());
        let mut base: Texts = [file("a.md"), file("b.md")].into();
        publish(&site, &base);
        add_all(&home, &site);
        for (round, [shared, claude, upstream]) in rounds.iter().enumerate() {
            let folders = [(SHARED, shared), (CLAUDE, claude)].map(|(folder, edits)| {
                let mut ours = read(&home, folder);
                apply(&mut ours, edits, &format!("{folder} {round}"));
                write(&home, folder, &ours);
                (folder, ours)
            });
            let mut theirs = base.clone();
            apply(&mut theirs, upstream, &format!("site {round}"));
            publish(&site, &theirs);

            let before = disk(&home);
            let output = home.run("update --merge --yes");
            exits.borrow_mut().push(output.code);
            if output.code != Some(0) {
                output.exits(1).says("cannot be merged").says(".md:");
                prop_assert!(disk(&home) == before);
                continue;
            }
            for (folder, ours) in folders {
                let merged = read(&home, folder);
                let [base, ours, theirs] = [&base, &ours, &theirs].map(lines_of);
                let added = &(&ours | &theirs) - &base;
                prop_assert_eq!(lines_of(&merged), &added | &(&ours & &theirs), "{}", output);
            }
            base = theirs;
        }
        Ok(())
    });
    outcome.unwrap();
    // Refusing everything would lose nothing either.
    let count = |code| exits.borrow().iter().filter(|exit| **exit == Some(code)).count();
    assert!(count(0) >= 15 && count(1) >= 5, "{exits:?}");
}
