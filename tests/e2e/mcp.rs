//! `skillfetch mcp`: through the official SDK, and on the bare wire for what no SDK would send.

mod changes;
mod drafts;
mod projects;
mod sdk;
mod searching;
mod session;
mod wire;

use std::io::{BufRead as _, BufReader, Write as _};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use serde_json::{Value, json};
use skillfetch_lib::Url;
use skillfetch_testkit::Site;

const PATIENCE: Duration = Duration::from_mins(1);

/// A process that reads and writes lines of JSON, and writes nothing else.
struct Pipe {
    child: Child,
    lines: Receiver<String>,
}

impl Pipe {
    fn open(mut command: Command) -> Self {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::inherit());
        let mut child = command.spawn().unwrap();
        let output = BufReader::new(child.stdout.take().unwrap());
        let (sender, lines) = mpsc::channel();
        std::thread::spawn(move || {
            output.lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        Self { child, lines }
    }

    fn send(&mut self, message: &impl std::fmt::Display) {
        writeln!(self.child.stdin.as_mut().unwrap(), "{message}").unwrap();
    }

    #[track_caller]
    fn receive(&mut self) -> Value {
        serde_json::from_str(&self.lines.recv_timeout(PATIENCE).unwrap()).unwrap()
    }

    #[track_caller]
    fn exchange(&mut self, message: &Value) -> Value {
        self.send(message);
        self.receive()
    }
}

impl Drop for Pipe {
    fn drop(&mut self) {
        drop(self.child.stdin.take());
        if std::thread::panicking() {
            drop(self.child.kill());
        }
        drop(self.child.wait());
    }
}

fn yes() -> Value {
    json!({"action": "accept", "content": {"approve": true}})
}

fn no() -> Value {
    json!({"action": "decline"})
}

#[track_caller]
fn assert_has(text: &Value, parts: &[&str]) {
    for part in parts {
        assert!(text.as_str().is_some_and(|text| text.contains(part)), "no `{part}` in {text:#}");
    }
}

#[track_caller]
fn assert_succeeds(result: &Value, parts: &[&str]) {
    assert_eq!(result["isError"], false, "{result:#}");
    assert_has(&result["content"][0]["text"], parts);
}

#[track_caller]
fn assert_fails(result: &Value, parts: &[&str]) {
    assert_eq!(result["isError"], true, "{result:#}");
    assert_has(&result["content"][0]["text"], parts);
}

/// Lists `task-0` and so on, of which only `task-230` is about invoices.
fn large_site(skills: usize) -> Site {
    let link = |number| {
        let about = if number == 230 { "Refunds invoices." } else { "Does a chore." };
        format!("- [task-{number}](/skills/task-{number}/SKILL.md): {about}")
    };
    let site = Site::start();
    site.llms_txt(&(0..skills).map(link).collect::<Vec<_>>().join("\n"));
    site
}

/// A client's answer to the request for its roots.
fn roots(folders: &[PathBuf]) -> Value {
    let root = |folder| json!({"uri": Url::from_file_path(folder).unwrap()});
    json!({"roots": folders.iter().map(root).collect::<Value>()})
}
