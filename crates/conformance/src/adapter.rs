//! Running the adapter's process for one request.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read as _, Seek as _};
use std::process::{Child, Command, ExitStatus};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use serde::de::DeserializeOwned;

use crate::error::{Error, ErrorKind, Result};
use crate::protocol::{self, Envelope, Request};
use crate::sandbox::Sandbox;

const MAX_OUTPUT_BYTES: u64 = 16 << 20;
const MAX_QUOTED_CHARS: usize = 400;
const POLL_INTERVAL: Duration = Duration::from_millis(5);
/// All else is dropped: proxies, tokens, and the variables that move an agent's folders.
const INHERITED: [&str; 5] = ["PATH", "LANG", "PATHEXT", "SYSTEMROOT", "COMSPEC"];

/// A reply, or how the adapter failed to give one.
pub(crate) type Answered<T> = std::result::Result<T, String>;

#[derive(Clone, Debug)]
pub(crate) struct Adapter {
    pub(crate) program: OsString,
    pub(crate) arguments: Vec<OsString>,
    pub(crate) timeout: Duration,
    pub(crate) stop: Arc<AtomicBool>,
}

impl Adapter {
    pub(crate) fn ask<T: DeserializeOwned>(
        &self,
        request: &Request<'_>,
        sandbox: &Sandbox,
    ) -> Result<Answered<T>> {
        // Files, unlike pipes, cannot be held open by a process that the adapter leaves behind.
        let (mut input, stdout, stderr) =
            (tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?);
        serde_json::to_writer(&mut input, &Envelope { protocol: protocol::VERSION, request })
            .map_err(io::Error::from)?;
        input.rewind()?;
        let mut command = self.command(sandbox);
        command.stdin(input).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
        let mut child = command.spawn().map_err(|cause| {
            let message = format!("cannot start `{}`: {cause}", self.program.display());
            Error::new(ErrorKind::Adapter, message)
        })?;
        let ended = self.wait(&mut child, [&stdout, &stderr]);
        if !matches!(ended, Ok(Ok(_))) {
            kill(&mut child);
        }
        let fault = match ended? {
            Ok(status) if status.success() => match parse_reply(&read(stdout)?) {
                Ok(reply) => return Ok(Ok(reply)),
                Err(fault) => fault,
            },
            Ok(status) => format!("crashed ({status})"),
            Err(fault) => fault,
        };
        Ok(Err(match ending(&read(stderr)?) {
            "" => format!("the adapter {fault}"),
            words => format!("the adapter {fault}; its last words: {words}"),
        }))
    }

    fn command(&self, sandbox: &Sandbox) -> Command {
        let is_inherited =
            |name: &OsString| INHERITED.iter().any(|it| name.eq_ignore_ascii_case(it));
        let mut command = Command::new(&self.program);
        command.args(&self.arguments).current_dir(sandbox.project()).env_clear();
        command.envs(std::env::vars_os().filter(|(name, _)| is_inherited(name)));
        command.envs(sandbox.variables()).env("DO_NOT_TRACK", "1").env("NO_COLOR", "1");
        crate::platform::lead_group(&mut command);
        command
    }

    fn wait(&self, child: &mut Child, outputs: [&File; 2]) -> Result<Answered<ExitStatus>> {
        let start = Instant::now();
        loop {
            if self.stop.load(Ordering::SeqCst) {
                return Err(Error::new(ErrorKind::Interrupted, "the run was interrupted"));
            }
            if let Some(status) = child.try_wait()? {
                return Ok(Ok(status));
            }
            if start.elapsed() > self.timeout {
                return Ok(Err(format!("timed out after {:?}", self.timeout)));
            }
            for output in outputs {
                if output.metadata()?.len() > MAX_OUTPUT_BYTES {
                    return Ok(Err("printed over 16 MiB".to_owned()));
                }
            }
            std::thread::sleep(POLL_INTERVAL);
        }
    }
}

/// Ends the adapter and, where there are process groups, the client that it started.
fn kill(child: &mut Child) {
    crate::platform::kill_group(child);
    drop(child.kill());
    drop(child.wait());
}

fn read(mut file: File) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(MAX_OUTPUT_BYTES).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

fn parse_reply<T: DeserializeOwned>(stdout: &str) -> Answered<T> {
    if stdout.trim().is_empty() {
        return Err("printed no reply".to_owned());
    }
    serde_json::from_str(stdout)
        .map_err(|cause| format!("printed no valid reply ({})", ending(&cause.to_string())))
}

/// The end of `text`, where a program says why it gave up.
pub(crate) fn ending(text: &str) -> &str {
    let text = text.trim();
    text.char_indices().nth_back(MAX_QUOTED_CHARS).map_or(text, |(start, _)| &text[start..])
}
