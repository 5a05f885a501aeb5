//! Random sequences of commands and edits, checked against a model of what the user has written.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use skillfetch_testkit::{Home, Site, sha256};

use super::{CLAUDE, Files, LOCK, SHARED, disk, installed, set_editor, tides};

/// Starts each line that the user writes.
const MARK: &str = "mine-";

#[derive(Clone, Debug)]
enum Step {
    /// The site changes SKILL.md, and offers these other files.
    Publish(&'static [&'static str]),
    Append(&'static str, &'static str),
    Delete(&'static str, &'static str),
    /// Version control brings back one of the earlier locks.
    CheckOut(prop::sample::Index),
    /// A command that installs files, and whether it has `--force`.
    Install(String, bool),
    Edit,
    Merge,
    Run(&'static str),
}

fn step() -> impl Strategy<Value = Step> {
    // The user's names and the site's overlap, also as a file against a folder.
    let file = || (select(&[SHARED, CLAUDE]), select(&["SKILL.md", "ports.md", "x", "y/z", "own"]));
    let editions: &[&[&str]] = &[&[], &["ports.md"], &["ports.md", "x"], &["x/z", "y"]];
    let install = prop_oneof![
        3 => select(&["add", "update --yes", "sync --yes"]).prop_map(str::to_owned),
        1 => (1..5).prop_map(|number| format!("pin tides {number}")),
    ];
    let others = &[
        "disable tides",
        "enable tides",
        "pin tides",
        "unpin tides",
        "remove tides --yes",
        "remove tides -a claude-code --yes",
        "history --clean --yes",
    ];
    prop_oneof![
        2 => select(editions).prop_map(Step::Publish),
        5 => file().prop_map(|(folder, path)| Step::Append(folder, path)),
        1 => file().prop_map(|(folder, path)| Step::Delete(folder, path)),
        1 => any::<prop::sample::Index>().prop_map(Step::CheckOut),
        6 => (install, any::<bool>()).prop_map(|(command, force)| Step::Install(command, force)),
        1 => Just(Step::Edit),
        3 => Just(Step::Merge),
        5 => select(others).prop_map(Step::Run),
    ]
}

fn marked_lines(content: &[u8]) -> Vec<String> {
    let text = String::from_utf8_lossy(content);
    text.lines().filter(|line| line.starts_with(MARK)).map(str::to_owned).collect()
}

struct World {
    home: Home,
    site: Site,
    locks: Vec<String>,
    /// The model: each line that the user wrote and did not delete.
    written: BTreeSet<String>,
}

impl World {
    fn take(&mut self, step: &Step, number: usize) {
        let line = format!("{MARK}{number}");
        match step {
            Step::Publish(paths) => {
                let body = format!("Edition {number}.\n\nEnd.\n");
                let files: Vec<_> = paths.iter().map(|path| (*path, body.as_str())).collect();
                self.site.publish(&[("tides", tides(&body, &files))]);
            }
            Step::Append(folder, path) => {
                let path = self.home.path(&format!("{folder}/{path}"));
                let text = fs_err::read_to_string(&path).unwrap_or_default();
                // It fails where a file is in the way of a folder, or the reverse.
                if fs_err::create_dir_all(path.parent().unwrap())
                    .and_then(|()| fs_err::write(&path, format!("{text}{line}\n")))
                    .is_ok()
                {
                    self.written.insert(line);
                }
            }
            Step::Delete(folder, path) => {
                let path = format!("{folder}/{path}");
                if let Ok(content) = fs_err::read(self.home.path(&path)) {
                    self.written.retain(|line| !marked_lines(&content).contains(line));
                    self.home.delete(&path);
                }
            }
            Step::CheckOut(index) => self.home.write(LOCK, index.get(&self.locks)),
            Step::Install(command, is_forced) => self.install(command, *is_forced),
            Step::Edit => {
                set_editor(&mut self.home, &format!("echo {line} >> \"$1\""));
                if self.run("edit tides") {
                    self.written.insert(line);
                }
            }
            Step::Merge => drop(self.run("update tides --merge --yes")),
            Step::Run(command) => {
                if self.run(command) && *command == "disable tides" {
                    let is_seen = |folder| self.home.exists(&format!("{folder}/SKILL.md"));
                    assert!(!self.targets().into_iter().any(is_seen));
                }
            }
        }
    }

    fn install(&mut self, command: &str, is_forced: bool) {
        let add = format!("{} --all --yes", self.site.origin());
        let command = if command == "add" { &add } else { command };
        let lock = self.home.read(LOCK);
        let mut loose = self.users_files();
        loose.retain(|_, content| !lock.contains(&sha256(content)));

        let is_done = self.run(&format!("{command} {}", if is_forced { "--force" } else { "" }));
        let is_enabled = !self.home.read(LOCK).contains("enabled = false");
        if command.starts_with("sync") {
            assert_eq!(self.home.read(LOCK), lock);
        }
        if !is_forced && is_enabled {
            let after = self.users_files();
            assert!(loose.iter().all(|(path, content)| after.get(path) == Some(content)));
        }
        // An update that finds nothing new does not look at the folders.
        if is_done && is_enabled && !command.starts_with("update") {
            self.assert_locked_files_are_there();
        }
    }

    /// Tells whether the command succeeded. One that did not must have changed nothing.
    fn run(&mut self, command: &str) -> bool {
        let state = |home| {
            let mut files = disk(home);
            files.retain(|path, _| !path.starts_with("tmp/"));
            files
        };
        let before = state(&self.home);
        let output = self.home.run(command);
        assert!(matches!(output.code, Some(0 | 1 | 5)), "{output}");
        assert!(output.code == Some(0) || state(&self.home) == before, "{output}");
        self.locks.push(self.home.read(LOCK));
        output.code == Some(0)
    }

    fn targets(&self) -> Vec<&'static str> {
        let lock = self.home.read(LOCK);
        let is_locked = |folder: &&str| lock.contains(folder.trim_end_matches("/tides"));
        [SHARED, CLAUDE].into_iter().filter(is_locked).collect()
    }

    fn assert_locked_files_are_there(&self) {
        let lock: toml::Table = self.home.read(LOCK).parse().unwrap();
        for folder in self.targets() {
            for (path, hash) in lock["skills"]["tides"]["files"].as_table().unwrap() {
                let found = sha256(self.home.read(&format!("{folder}/{path}")));
                assert_eq!(hash.as_str(), Some(&*found), "{folder}/{path}");
            }
        }
    }

    fn users_files(&self) -> Files {
        let mut files = self.home.tree("");
        files.retain(|_, content| !marked_lines(content).is_empty());
        files
    }

    /// The lines that are on disk, or that `enable` or a `pin` brings back.
    fn recover(&self) -> BTreeSet<String> {
        let mut found = BTreeSet::new();
        let mut harvest = || {
            found.extend(self.users_files().values().flat_map(|content| marked_lines(content)));
            for folder in [SHARED, CLAUDE].into_iter().filter(|folder| self.home.exists(folder)) {
                self.home.delete(folder);
            }
        };
        harvest();
        self.home.run("enable tides");
        harvest();
        self.home.run("remove tides --yes");
        let history = self.home.run("history tides --json");
        for number in history.json()["versions"].as_array().into_iter().flatten() {
            self.home.run(&format!("pin tides {}", number["number"])).exits(0);
            harvest();
        }
        found
    }
}

proptest! {
    #![proptest_config(Config {
        cases: 32,
        rng_seed: RngSeed::Fixed(4),
        failure_persistence: None,
        max_shrink_iters: 100,
        ..Config::default()
    })]

    #[test]
    fn no_sequence_of_commands_loses_a_byte(steps in prop::collection::vec(step(), 1..40)) {
        let (home, site) = installed();
        let locks = vec![home.read(LOCK)];
        let mut world = World { home, site, locks, written: BTreeSet::new() };
        for (number, step) in steps.iter().enumerate() {
            world.take(step, number);
        }
        let found = world.recover();
        let lost: Vec<&String> = world.written.difference(&found).collect();
        prop_assert!(lost.is_empty(), "lost {lost:?}");
    }
}
