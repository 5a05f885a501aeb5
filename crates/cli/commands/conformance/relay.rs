//! Putting one JSON-RPC request to `skillfetch mcp`, for the adapter.

use std::io::{self, BufRead as _, BufReader, Write as _};
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::Value;

/// The response of a server that is started in `project`.
pub(super) fn exchange(project: &Path, request: &Value) -> io::Result<Value> {
    let mut server = Command::new(std::env::current_exe()?)
        .args(["mcp", "--project", "."])
        .current_dir(project)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()?;
    let mut response = None;
    // The end of its input ends the server, so that stays open until the response is there.
    if let (Some(mut input), Some(output)) = (server.stdin.take(), server.stdout.as_mut()) {
        writeln!(input, "{request}")?;
        for line in BufReader::new(output).lines() {
            let message: Value = serde_json::from_str(&line?)?;
            if message.get("method").is_none() {
                response = Some(message);
                break;
            }
        }
    }
    let status = server.wait()?;
    response.ok_or_else(|| io::Error::other(format!("the server gave no response: {status}")))
}
