//! skillfetch's own adapter. It runs the commands that a user would, so that those are tested.

use std::io;
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::{Value, json};
use skillfetch_lib::{Error, ErrorKind, Result};

use super::relay;
use crate::report::Report;

const PROTOCOL: u32 = 1;
const CAPABILITIES: [&str; 17] = [
    "parse-llms-txt",
    "parse-index",
    "parse-skill-md",
    "strict",
    "list",
    "install",
    "decline",
    "catalog",
    "llms-txt",
    "index",
    "other-places",
    "signatures",
    "dialects",
    "profiles",
    "any-schema",
    "mcp",
    "whole-signatures",
];

pub(super) fn answer() -> Result<Report> {
    let request: Value = serde_json::from_reader(io::stdin().lock())
        .map_err(|cause| bad_request(&format!("is not JSON: {cause}")))?;
    if request["protocol"] != PROTOCOL {
        return Err(bad_request(&format!("is not of protocol {PROTOCOL}")));
    }
    if request["action"] == "describe" {
        return Ok(Report::new(json!({
            "protocol": PROTOCOL,
            "name": concat!("skillfetch ", env!("CARGO_PKG_VERSION")),
            "capabilities": CAPABILITIES,
        })));
    }
    if request["action"] == "mcp" {
        return ask_server(&request).map(Report::new);
    }
    let arguments = arguments(&request)?;
    // `check` gives a dialect's verdict, and `parse` the fields of a file that has passed.
    if let (Some(profile), Some(file)) = (request["profile"].as_str(), request["file"].as_str()) {
        let file = std::path::absolute(file)?;
        let verdict = run(&["check", &file.to_string_lossy(), "--profile", profile])?;
        if verdict["ok"] == false {
            return Ok(Report::new(verdict));
        }
    }
    run(&arguments).map(Report::new)
}

fn ask_server(request: &Value) -> Result<Value> {
    let skills_dir = request["skills_dir"].as_str().map(Path::new);
    let project = (skills_dir.filter(|folder| folder.ends_with(".agents/skills")))
        .and_then(|folder| folder.ancestors().nth(2))
        .ok_or_else(|| bad_request("has no `skills_dir` that ends in .agents/skills"))?;
    // A notification would get no response to wait for.
    let message = Some(&request["request"])
        .filter(|message| message["method"].is_string() && !message["id"].is_null())
        .ok_or_else(|| bad_request("has no `request` with an `id` and a `method`"))?;
    Ok(json!({"ok": true, "response": relay::exchange(project, message)?}))
}

fn run(arguments: &[&str]) -> Result<Value> {
    let output = Command::new(std::env::current_exe()?)
        .args(arguments)
        .arg("--json")
        .stdin(Stdio::null())
        .output()?;
    let stderr = String::from_utf8_lossy(&output.stderr);
    // Wrong usage, a panic and a signal are no refusals.
    let (Some(code @ (0 | 1 | 3..=5)), Ok(mut reply @ Value::Object(_))) =
        (output.status.code(), serde_json::from_slice(&output.stdout))
    else {
        return Err(io::Error::other(format!("{}: {stderr}", output.status)).into());
    };
    // The warnings of a review stand with their skill.
    let holders = reply["skills"].as_array().into_iter().flatten().chain([&reply]);
    let diagnostics = holders.filter_map(|holder| holder["diagnostics"].as_array());
    let has_warned = diagnostics.flatten().any(|diagnostic| diagnostic["severity"] != "note")
        || stderr.lines().any(|line| line.trim_start().starts_with("warning"));
    reply["ok"] = (code == 0).into();
    reply["warned"] = has_warned.into();
    reply["message"] = stderr.into();
    Ok(reply)
}

fn arguments(request: &Value) -> Result<Vec<&str>> {
    let text =
        |key: &str| request[key].as_str().ok_or_else(|| bad_request(&format!("has no `{key}`")));
    let each = |flag: &'static str, key: &str| {
        let values = request[key].as_array().into_iter().flatten().filter_map(Value::as_str);
        values.flat_map(move |value| [flag, value])
    };
    Ok(match text("action")? {
        "parse" => {
            let mut words = vec!["parse", text("format")?, text("file")?, "--base", text("base")?];
            words.extend((request["strict"] == true).then_some("--strict"));
            words
        }
        "list" => vec!["add", text("url")?, "--list"],
        "catalog" => vec!["catalog", "--dir", text("skills_dir")?],
        "install" => {
            let mut words = vec!["add", text("url")?, "--dir", text("skills_dir")?];
            words.extend(each("--skill", "pick").chain(each("--allow-origin", "allow_origins")));
            words.extend(text("accept_key").into_iter().flat_map(|key| ["--accept-key", key]));
            words.extend((request["any_schema"] == true).then_some("--any-schema"));
            words.extend(match text("answer")? {
                "yes" => Some("--yes"),
                // Without a terminal, this is the way to see the review and then stop.
                "no" => Some("--dry-run"),
                _ => None,
            });
            words
        }
        action => return Err(bad_request(&format!("has the unknown action `{action}`"))),
    })
}

fn bad_request(fault: &str) -> Error {
    Error::new(ErrorKind::Usage, format!("the request {fault}"))
        .with_hint("`skillfetch conformance run` starts this command and writes its requests")
}
