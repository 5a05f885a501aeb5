//! Random edits in two folders, through a run of merges while version control moves the lock: no line
//! of either side is lost in silence. `text_merge` has the same property for one file, with many more cases.

use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed, TestRunner};
use skillfetch_testkit::{Home, Site, sha256};

use super::{CLAUDE, LOCK, SHARED, clone_of, disk, published, pull, tides, track};
use crate::add_all;

type Texts = BTreeMap<String, Vec<String>>;

#[derive(Clone, Debug)]
enum Edit {
    Insert(&'static str, Index),
    Replace(&'static str, Index),
    DeleteLine(&'static str, Index),
    DeleteFile(&'static str),
}

/// What version control does before a merge.
#[derive(Clone, Copy, Debug, PartialEq)]
enum LockMove {
    Stays,
    /// To a teammate's update.
    Forward,
    /// The same, and the folders are replaced too if they are committed.
    ForwardWithFolders,
    /// To the first version.
    Back,
}

#[derive(Clone, Debug)]
struct Round {
    lock_move: LockMove,
    /// Those of the teammate's update, of the two folders, and of the next version.
    edits: [Vec<Edit>; 4],
    chores: &'static [&'static str],
    /// Whether the merge is onto the locked version, in place of the next.
    is_sync: bool,
}

fn round() -> impl Strategy<Value = Round> {
    use LockMove::{Back, Forward, ForwardWithFolders, Stays};
    const CHORES: &[&[&str]] =
        &[&[], &[], &["history --clean --force --yes"], &["pin tides", "unpin tides"]];
    let moves = select(&[Stays, Forward, Forward, ForwardWithFolders, Back]);
    (moves, [edits(), edits(), edits(), edits()], select(CHORES), prop::bool::weighted(0.3))
        .prop_map(|(lock_move, edits, chores, is_sync)| Round { lock_move, edits, chores, is_sync })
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
    // Earlier versions stay where they are.
    let archive = tides("Body.", &files);
    site.index("", &[site.index_entry("tides", &format!("/{}.tar.gz", sha256(&archive)), archive)]);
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

/// Runs a merge of the folders, which started as `base`, onto `theirs`. A refusal is resolved with
/// `--keep-mine`, and gives `false`.
fn merge(home: &Home, command: &str, base: &Texts, theirs: &Texts) -> Result<bool, TestCaseError> {
    let (before, folders) =
        (disk(home), [SHARED, CLAUDE].map(|folder| (folder, read(home, folder))));
    let mut output = home.run(command);
    let is_clean = output.code == Some(0);
    if !is_clean {
        output.exits(1).says("cannot be merged").says("--keep-mine");
        prop_assert!(disk(home) == before);
        output = home.run(&format!("{command} --keep-mine")).exits(0).says("kept yours");
    }
    for (folder, ours) in folders {
        let merged = read(home, folder);
        let [base, ours, theirs, merged] = [base, &ours, theirs, &merged].map(lines_of);
        let added = &(&ours | &theirs) - &base;
        if is_clean {
            prop_assert_eq!(merged, &added | &(&ours & &theirs), "{}", output);
            continue;
        }
        for line in &added - &merged {
            let is_shown = output.to_string().contains(&format!("-{}\n", line.1));
            prop_assert!(!ours.contains(&line) && is_shown, "{line:?} is lost: {output}");
        }
    }
    Ok(is_clean)
}

#[test]
fn a_merge_never_loses_a_line_of_either_side_in_silence() {
    let config = Config {
        cases: 12,
        rng_seed: RngSeed::Fixed(18),
        failure_persistence: None,
        max_shrink_iters: 4,
        ..Config::default()
    };
    let merges = std::cell::RefCell::new(Vec::new());
    let cases = (prop::bool::weighted(0.4), prop::collection::vec(round(), 3));
    let outcome = TestRunner::new(config).run(&cases, |(is_committed, rounds)| {
        let (home, site) = published();
        site.llms_txt("");
        let file = |name: &str| (name.to_owned(), (0..60).map(|n| format!("base {n}")).collect());
        let first: Texts = [file("a.md"), file("b.md")].into();
        publish(&site, &first);
        add_all(&home, &site);
        let tracked = [SHARED, CLAUDE].map(|folder| format!("{folder}/SKILL.md"));
        let tracked = tracked.each_ref().map(String::as_str);
        track(&home, if is_committed { &tracked } else { &[] });
        let (teammate, first_lock, mut base) = (clone_of(&home), home.read(LOCK), first.clone());
        for (number, Round { lock_move, edits, chores, is_sync }) in rounds.iter().enumerate() {
            let mut locked = base.clone();
            match lock_move {
                LockMove::Stays => {}
                LockMove::Back => {
                    home.write(LOCK, &first_lock);
                    locked = first.clone();
                }
                LockMove::Forward | LockMove::ForwardWithFolders => {
                    apply(&mut locked, &edits[0], &format!("pulled {number}"));
                    publish(&site, &locked);
                    teammate.run("update --force --yes").exits(0);
                    pull(&home, &teammate);
                }
            }
            let moves_folders = is_committed && *lock_move == LockMove::ForwardWithFolders;
            if moves_folders {
                base = locked.clone();
            }
            for (folder, edits) in [(SHARED, &edits[1]), (CLAUDE, &edits[2])] {
                let mut ours = if moves_folders { locked.clone() } else { read(&home, folder) };
                apply(&mut ours, edits, &format!("{folder} {number}"));
                write(&home, folder, &ours);
            }
            for chore in *chores {
                home.run(chore).exits(0);
            }
            let mut theirs = locked.clone();
            if !is_sync || locked == base {
                apply(&mut theirs, &edits[3], &format!("site {number}"));
                publish(&site, &theirs);
            }
            let command =
                if theirs == locked { "sync --merge --yes" } else { "update --merge --yes" };
            merges.borrow_mut().push((locked != base, merge(&home, command, &base, &theirs)?));
            base = theirs;
        }
        Ok(())
    });
    outcome.unwrap();
    // Refusing everything would lose nothing either, whether or not the lock has moved.
    let count = |kind| merges.borrow().iter().filter(|merge| **merge == kind).count();
    let kinds = [(false, true), (true, true), (true, false)];
    assert!(kinds.into_iter().all(|kind| count(kind) >= 5), "{merges:?}");
}
