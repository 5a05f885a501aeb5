//! Running one program within a time limit, and keeping the start of what it prints.

use std::fmt;
use std::process::Stdio;
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncReadExt as _};
use tokio::process::Command;
use tokio::sync::oneshot;
use tokio::time::{sleep, timeout};

use crate::platform::ProcessGroup;

/// How long the pipes are read after the end. A process that has left the group may keep them open.
const LAST_WORDS: Duration = Duration::from_secs(1);

/// How a script ended. It displays as the text for the model.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ScriptOutput {
    /// Its exit code, unless it was killed.
    pub exit_code: Option<i32>,
    /// Whether the time limit ended it.
    pub timed_out: bool,
    /// The start of its standard output.
    pub stdout: Vec<u8>,
    /// The start of its standard error.
    pub stderr: Vec<u8>,
    /// Whether either stream went over the limit.
    pub is_cut: bool,
}

impl fmt::Display for ScriptOutput {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.exit_code {
            _ if self.timed_out => writeln!(f, "The script was ended at its time limit.")?,
            Some(code) => writeln!(f, "The script exited with {code}.")?,
            None => writeln!(f, "The script was killed.")?,
        }
        for (name, bytes) in [("stdout", &self.stdout), ("stderr", &self.stderr)] {
            if !bytes.is_empty() {
                writeln!(f, "\n{name}:\n{}", String::from_utf8_lossy(bytes).trim_end())?;
            }
        }
        if self.is_cut { writeln!(f, "\nThe output was cut at its limit.") } else { Ok(()) }
    }
}

pub(crate) async fn supervise(
    command: &mut Command,
    time_limit: Duration,
    output_bytes: usize,
) -> std::io::Result<ScriptOutput> {
    let (mut child, group) = ProcessGroup::spawn(
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()),
    )?;
    let (stdout, stderr) = (child.stdout.take(), child.stderr.take());
    let mut output = ScriptOutput::default();
    let (end, has_ended) = oneshot::channel();
    let wait = async {
        match timeout(time_limit, child.wait()).await {
            Ok(status) => output.exit_code = status?.code(),
            Err(_) => output.timed_out = true,
        }
        // What it left in the background would hold the pipes open.
        drop(group);
        let _ = end.send(());
        Ok(())
    };
    // One byte more than the limit shows that something was cut.
    let kept = output_bytes.saturating_add(1);
    let read = async {
        let both = async {
            tokio::try_join!(
                drain(stdout, &mut output.stdout, kept),
                drain(stderr, &mut output.stderr, kept)
            )
        };
        tokio::select! {
            outcome = both => outcome.map(drop),
            () = async { drop(has_ended.await); sleep(LAST_WORDS).await } => Ok(()),
        }
    };
    tokio::try_join!(wait, read)?;
    for stream in [&mut output.stdout, &mut output.stderr] {
        output.is_cut |= stream.len() > output_bytes;
        stream.truncate(output_bytes);
    }
    Ok(output)
}

/// Keeps the first `limit` bytes, and reads on so that the script is not blocked.
async fn drain(
    stream: Option<impl AsyncRead + Unpin>,
    kept: &mut Vec<u8>,
    limit: usize,
) -> std::io::Result<()> {
    let Some(mut stream) = stream else { return Ok(()) };
    let mut chunk = vec![0; 8192];
    while let count @ 1.. = stream.read(&mut chunk).await? {
        kept.extend_from_slice(&chunk[..count.min(limit - kept.len())]);
    }
    Ok(())
}
