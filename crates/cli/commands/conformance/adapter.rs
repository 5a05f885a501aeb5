//! skillfetch's own adapter. It runs the commands that a user would, so that those are tested.

use std::io;
use std::process::{Command, Stdio};

use serde_json::{Value, json};
use skillfetch_lib::{Error, ErrorKind, Result};

use crate::report::Report;

const PROTOCOL: u32 = 1;
const CAPABILITIES: [&str; 13] = [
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
    let output = Command::new(std::env::current_exe()?)
        .args(arguments(&request)?)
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
    let mut diagnostics = reply["diagnostics"].as_array().into_iter().flatten();
    let has_warned = diagnostics.any(|diagnostic| diagnostic["severity"] != "note")
        || stderr.lines().any(|line| line.trim_start().starts_with("warning"));
    reply["ok"] = (code == 0).into();
    reply["warned"] = has_warned.into();
    reply["message"] = stderr.into();
    Ok(Report::new(reply))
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
