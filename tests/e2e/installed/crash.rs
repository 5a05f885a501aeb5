//! A kill or a failed write at every step of a commit. Release builds have no such hook.

use std::any::Any;
use std::cell::Cell;
use std::collections::BTreeSet;

use serde_json::Value;
use skillfetch_testkit::{Home, Output, Site};

use super::{CLAUDE, DATA, Files, SHARED, installed, publish_second, published};

const STOPPED: i32 = 99;
const MAX_STEPS: u32 = 500;

/// What a commit must change whole or not at all.
#[derive(Debug, PartialEq)]
struct State {
    project: Files,
    /// Without the times, which differ from run to run.
    histories: Vec<Value>,
    /// Whatever else is in the data folder: a journal or a stage would show here.
    others: Vec<String>,
}

impl State {
    fn of(home: &Home) -> Self {
        let timeless = |bytes: Vec<u8>| {
            let mut history: Value = serde_json::from_slice(&bytes).unwrap();
            for version in history["skills"]["tides"]["versions"].as_array_mut().unwrap() {
                version["saved-at"].take();
            }
            history
        };
        let mut others = home.files(DATA);
        others.retain(|path| {
            !["history/", "objects/", "process.lock"].iter().any(|known| path.starts_with(known))
        });
        let histories = home.tree(&format!("{DATA}/history")).into_values().map(timeless).collect();
        Self { project: home.tree(""), histories, others }
    }
}

/// One command, run again and again from the same start.
struct Trial {
    home: Home,
    command: String,
    start: Files,
    old: State,
    new: State,
    new_objects: Files,
    /// Is called after each restore, and what it gives is kept until the next.
    prepare: fn(&Home) -> Box<dyn Any>,
    prepared: Cell<Option<Box<dyn Any>>>,
    _site: Site,
}

impl Trial {
    fn new(home: Home, site: Site, command: &str) -> Self {
        let (start, old) = (home.tree("/"), State::of(&home));
        home.run(command).exits(0);
        let (new, new_objects) = (State::of(&home), home.tree(&format!("{DATA}/objects")));
        assert_ne!(old.project, new.project);
        let (command, prepared) = (command.to_owned(), Cell::default());
        let prepare = |_: &Home| Box::new(()) as _;
        Self { home, command, start, old, new, new_objects, prepare, prepared, _site: site }
    }

    fn restore(&self, files: &Files) {
        self.prepared.take();
        self.home.delete("/home");
        self.home.delete("/project");
        fs_err::create_dir_all(self.home.path(".git")).unwrap();
        for (path, content) in files {
            match path.strip_suffix('/') {
                Some(folder) => {
                    fs_err::create_dir_all(self.home.path(&format!("/{folder}"))).unwrap();
                }
                None => self.home.write(&format!("/{path}"), content),
            }
        }
        self.prepared.set(Some((self.prepare)(&self.home)));
    }

    fn run_with_fault(&self, command: &str, fault: &str) -> Output {
        let output = self.home.command(command).env("SKILLFETCH_FAULT", fault).output().unwrap();
        Output::new(&format!("{command} [{fault}]"), &output)
    }

    fn start_with_fault(&self, fault: &str) -> Output {
        self.restore(&self.start);
        self.run_with_fault(&self.command, fault)
    }

    /// Stops the command at `step`, unless it has fewer steps.
    fn stop_at(&self, step: u32) -> bool {
        let output = self.start_with_fault(&format!("stop:{step}"));
        assert!(matches!(output.code, Some(0 | STOPPED)), "{output}");
        output.code == Some(STOPPED)
    }

    /// Stops the command at the first step at which the disk is as `is_reached` wants it.
    fn stop_when(&self, is_reached: impl Fn(&Home) -> bool) {
        let mut steps = (1..MAX_STEPS).take_while(|step| self.stop_at(*step));
        assert!(steps.any(|_| is_reached(&self.home)), "no step leaves the disk like that");
    }

    /// Runs the next command, and tells whether it found the new state rather than the old one.
    #[track_caller]
    fn ends_new(&self, fault: &str) -> bool {
        self.home.run("list").exits(0).never_says("was changed during a commit");
        let found = State::of(&self.home);
        if found == self.new {
            assert_eq!(self.home.tree(&format!("{DATA}/objects")), self.new_objects, "{fault}");
        } else {
            assert_eq!(found, self.old, "{fault} left neither the old state nor the new one");
        }
        found == self.new
    }

    fn survives_every_fault(&self) {
        let stops: Vec<bool> = (1..MAX_STEPS)
            .take_while(|step| self.stop_at(*step))
            .map(|step| self.ends_new(&format!("stop:{step}")))
            .collect();
        assert!(stops.is_sorted(), "there is not one commit point: {stops:?}");
        assert_eq!((stops.first(), stops.last()), (Some(&false), Some(&true)));

        for mode in ["fail", "full"] {
            let mut outcomes = BTreeSet::new();
            for step in 1..=stops.len() {
                let fault = format!("{mode}:{step}");
                let output = self.start_with_fault(&fault).says("no space left");
                let is_new = self.ends_new(&fault);
                output.exits(i32::from(!is_new));
                outcomes.insert(is_new);
            }
            assert_eq!(outcomes.len(), 2, "`{mode}` gave only one outcome");
        }
    }
}

/// An update that replaces both folders, and must first save an edit.
fn forced_update() -> Trial {
    let (home, site) = installed();
    home.write(&format!("{CLAUDE}/ports.md"), "Cork\n");
    publish_second(&site);
    Trial::new(home, site, "update --force --yes")
}

#[test]
fn add_survives_every_fault() {
    let (home, site) = published();
    let command = format!("{} --all --yes", site.origin());
    Trial::new(home, site, &command).survives_every_fault();
}

#[test]
fn update_survives_every_fault() {
    forced_update().survives_every_fault();
}

#[test]
fn pin_survives_every_fault() {
    let (home, site) = installed();
    publish_second(&site);
    home.run("update --yes").exits(0);
    Trial::new(home, site, "pin tides 1").survives_every_fault();
}

#[test]
fn disable_survives_every_fault() {
    let (home, site) = installed();
    home.write(&format!("{SHARED}/notes.md"), "mine\n");
    Trial::new(home, site, "disable tides").survives_every_fault();
}

#[test]
fn remove_survives_every_fault() {
    let (home, site) = installed();
    home.write(&format!("{SHARED}/notes.md"), "mine\n");
    Trial::new(home, site, "remove tides --yes").survives_every_fault();
}

#[test]
fn a_recovery_can_itself_be_stopped_at_every_step() {
    let trial = forced_update();
    let commit_point =
        (1..MAX_STEPS).find(|step| trial.stop_at(*step) && trial.ends_new("stop")).unwrap();
    // The most to undo, and the most to finish.
    for (crash, is_new) in [(commit_point - 1, false), (commit_point, true)] {
        assert!(trial.stop_at(crash));
        let crashed = trial.home.tree("/");
        for step in 1..MAX_STEPS {
            trial.restore(&crashed);
            let fault = format!("stop:{step}");
            let code = trial.run_with_fault("list", &fault).code;
            assert_eq!(trial.ends_new(&fault), is_new, "{fault}");
            if code != Some(STOPPED) {
                assert!(step > 5, "the recovery had only {step} steps");
                break;
            }
        }
    }
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs to mount, in a user namespace"]
fn on_an_overlay_every_fault_is_survived_as_well() {
    use super::mounts::{Overlay, in_namespace};

    in_namespace(|| {
        for command in ["update --force --yes", "disable tides", "remove tides --yes"] {
            let (home, site) = installed();
            home.write(&format!("{SHARED}/notes/mine.md"), "Mine.");
            publish_second(&site);
            let mut trial = Trial::new(home, site, command);
            trial.prepare = |home| Box::new(Overlay::on_project(home));
            trial.survives_every_fault();
            if command.starts_with("update") {
                keeps_a_late_file(&trial);
            }
            // Even before any recovery, a folder that has its SKILL.md is whole.
            for step in (1..MAX_STEPS).take_while(|step| trial.stop_at(*step)) {
                let files = trial.home.files(SHARED);
                assert!(files.len() == 3 || !files.contains(&"SKILL.md".into()), "stop:{step}");
            }
            trial.prepared.take();
        }
    });
}

#[test]
fn a_file_written_between_crash_and_recovery_is_kept_and_the_skill_is_whole() {
    keeps_a_late_file(&forced_update());
}

fn keeps_a_late_file(trial: &Trial) {
    let (home, mut rescues) = (&trial.home, 0);
    for step in (1..MAX_STEPS).take_while(|step| trial.stop_at(*step)) {
        home.write(&format!("{SHARED}/late.md"), "written after the crash");
        let output = home.run("list").exits(0);

        let kept = home.files_holding("written after the crash");
        assert_eq!(kept.len(), 1, "after stop:{step} and {output}");
        if !home.exists(&format!("{SHARED}/late.md")) {
            output.says(kept[0].split('/').nth(1).unwrap());
            rescues += 1;
        }
        let mut found = State::of(home);
        found.project.retain(|path, _| !path.contains("-rescued-") && !path.ends_with("late.md"));
        assert!(found == trial.old || found == trial.new, "stop:{step} left {found:?}");
    }
    assert!(rescues > 0);
}

#[test]
fn whichever_command_recovers_says_where_it_put_a_late_edit() {
    let trial = forced_update();
    trial.stop_when(|home| home.exists(&format!("{SHARED}/moon.md")));
    trial.home.write(&format!("{SHARED}/moon.md"), "New\n");
    let crashed = trial.home.tree("/");
    for command in [
        "verify",
        "show tides",
        "history tides",
        "outdated",
        "update --dry-run",
        "sync --dry-run",
        "unpin tides",
        "remove --from https://other.example",
    ] {
        trial.restore(&crashed);
        trial.home.run(command).says("was interrupted").says("-rescued-");
    }
}

#[test]
fn a_large_skill_is_never_seen_in_part() {
    let (home, site) = published();
    let paths: Vec<String> = (0..100).map(|number| format!("pages/{number}.md")).collect();
    let files: Vec<(&str, &str)> = paths.iter().map(|path| (&**path, &**path)).collect();
    site.publish(&[("tides", super::tides("Body.", &files))]);
    let command = format!("{} --all --yes", site.origin());
    let trial = Trial::new(home, site, &command);

    for step in (1..MAX_STEPS).step_by(70).take_while(|step| trial.stop_at(*step)) {
        // Even before any recovery.
        assert!([0, 101].contains(&trial.home.files(SHARED).len()), "stop:{step}");
        trial.ends_new(&format!("stop:{step}"));
    }
}
