//! The crawl, on a generated web. Only Linux routes all of 127.0.0.0/8 to loopback.
#![cfg(target_os = "linux")]

mod copies;
mod database;
mod isolation;
mod lists;
mod mixed_web;
mod names;
mod nats;
mod politeness;
mod refresh;
mod results;
mod resume;
mod statuses;
mod verify;

use std::io::{BufRead as _, BufReader};
use std::process::Child;
use std::time::{Duration, Instant};

use serde_json::Value;
use skillfetch_testkit::{Home, Output, Reply};

use crate::home;

const CRAWL: &str = "crawl list.txt --allow-private";

/// A home whose `list.txt` is `list`.
fn listing(list: impl AsRef<[u8]>) -> Home {
    let home = home();
    home.write("list.txt", list);
    home
}

fn export(home: &Home) -> Vec<Value> {
    let lines = home.run("export").exits(0).stdout;
    lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// One field of every domain.
fn exported(home: &Home, field: &str) -> Vec<Value> {
    export(home).iter().map(|domain| domain[field].clone()).collect()
}

fn llms_txt(entries: &str) -> Reply {
    Reply::ok(format!("# Site\n\n## Skills\n\n{entries}\n"))
}

fn missing() -> Reply {
    Reply::status(404).body("nothing here")
}

#[track_caller]
fn wait_until(mut condition: impl FnMut() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < Duration::from_mins(3), "it never happened");
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// A command in the background, which is killed if the test ends first.
struct Running(Option<Child>);

impl Running {
    fn start(home: &Home, arguments: &str) -> Self {
        Self(Some(home.command(arguments).spawn().unwrap()))
    }

    fn send(&self, signal: &str) {
        let id = self.0.as_ref().unwrap().id();
        let sent =
            std::process::Command::new("sh").args(["-c", &format!("kill -{signal} {id}")]).status();
        assert!(sent.unwrap().success());
    }

    fn signal(self, name: &str) -> Output {
        self.send(name);
        self.end()
    }

    /// Waits for its first warning, which must have `text`.
    #[track_caller]
    fn warns(&mut self, text: &str) {
        let stderr = BufReader::new(self.0.as_mut().unwrap().stderr.as_mut().unwrap());
        let mut warnings = stderr.lines().map(Result::unwrap).filter(|it| it.contains("warning"));
        let first = warnings.next().unwrap();
        assert!(first.contains(text), "{first}");
    }

    fn end(mut self) -> Output {
        wait_until(|| self.0.as_mut().unwrap().try_wait().unwrap().is_some());
        Output::new("(in the background)", &self.0.take().unwrap().wait_with_output().unwrap())
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if let Some(mut process) = self.0.take() {
            drop(process.kill());
            drop(process.wait());
        }
    }
}
