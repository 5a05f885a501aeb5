//! One child process, and where each of its responses ends.

use std::io;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use bytes::Bytes;
use skillfetch_format::{Error, Limit, Limits, Result};
use tokio::io::{AsyncReadExt as _, AsyncWriteExt as _};
use tokio::process::{Child, ChildStderr, Command};
use tokio::task::JoinHandle;
use tokio::time::timeout;

use super::failure::{self, Program};
use crate::protocol::{Packet, Packets};

const READ_BYTES: usize = 64 * 1024;
/// The cause of a failure is in the last lines, after any banner.
const KEPT_STDERR_BYTES: usize = 8 * 1024;
/// How long to wait for the exit and the last words of a process that has closed its output. The
/// master of a shared ssh connection can keep stderr open for hours.
const EXIT_TIMEOUT: Duration = Duration::from_secs(2);

/// What ends a response.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Until {
    Flush,
    /// In version 0 a process serves one request, and its response has several flushes or none.
    Exit,
}

#[derive(Debug)]
pub(super) struct Connection {
    child: Child,
    program: Program,
    limits: Limits,
    stderr: Arc<Mutex<Vec<u8>>>,
    stderr_reader: JoinHandle<()>,
    is_ready: bool,
}

impl Connection {
    pub(super) fn spawn(mut command: Command, program: Program, limits: &Limits) -> Result<Self> {
        let mut child = (command.spawn())
            .map_err(|error| failure::cannot_start(program, command.as_std(), &error))?;
        let stderr = Arc::default();
        let stderr_reader = tokio::spawn(keep_end(child.stderr.take(), Arc::clone(&stderr)));
        Ok(Self { child, program, limits: limits.clone(), stderr, stderr_reader, is_ready: false })
    }

    /// Whether the process waits for a further request.
    pub(super) fn is_ready(&self) -> bool {
        self.is_ready
    }

    pub(super) async fn read_advertisement(&mut self, awaits_person: bool) -> Result<Bytes> {
        let limit = if awaits_person { Limit::RequestSeconds } else { Limit::SilenceSeconds };
        self.read(Until::Flush, limit).await
    }

    pub(super) async fn exchange(&mut self, request: &[u8], until: Until) -> Result<Bytes> {
        self.is_ready = false;
        let Some(mut stdin) = self.child.stdin.take() else { return Err(self.failure().await) };
        for piece in request.chunks(READ_BYTES) {
            // If the process has stopped reading, its output says why.
            let write = stdin.write_all(piece);
            if within(&self.limits, Limit::SilenceSeconds, write).await?.is_err() {
                break;
            }
        }
        self.child.stdin = (until == Until::Flush).then_some(stdin);
        self.read(until, Limit::SilenceSeconds).await
    }

    async fn read(&mut self, until: Until, silence: Limit) -> Result<Bytes> {
        let mut response = Vec::new();
        let mut framed = 0;
        while self.read_more(&mut response, silence).await? {
            let mut packets = Packets { rest: &response[framed..] };
            loop {
                match packets.try_next() {
                    Ok(Some(Packet::Flush)) if until == Until::Flush => {
                        self.is_ready = true;
                        return Ok(response.into());
                    }
                    Ok(Some(Packet::Failure(_))) => return Ok(response.into()),
                    Ok(Some(_)) => {}
                    Err(error) if until == Until::Flush => {
                        return Err(failure::stray_output(self.program, error));
                    }
                    // A pack without side-bands has no frames.
                    Ok(None) | Err(_) => break,
                }
            }
            framed = response.len() - packets.rest.len();
        }
        if until == Until::Exit && !response.is_empty() && !self.has_failed().await {
            return Ok(response.into());
        }
        Err(self.failure().await)
    }

    /// Returns false at the end of the output.
    async fn read_more(&mut self, response: &mut Vec<u8>, silence: Limit) -> Result<bool> {
        let Some(stdout) = &mut self.child.stdout else { return Ok(false) };
        response.reserve(READ_BYTES);
        let read = within(&self.limits, silence, stdout.read_buf(response)).await?;
        self.limits.check(Limit::DownloadBytes, response.len())?;
        Ok(read.is_ok_and(|length| length > 0))
    }

    async fn has_failed(&mut self) -> bool {
        matches!(timeout(EXIT_TIMEOUT, self.child.wait()).await, Ok(Ok(exit)) if !exit.success())
    }

    /// Why the process ended early.
    async fn failure(&mut self) -> Error {
        if !self.stderr_reader.is_finished() {
            timeout(EXIT_TIMEOUT, &mut self.stderr_reader).await.ok();
        }
        let stderr = self.stderr.lock().map(|kept| kept.clone()).unwrap_or_default();
        failure::from_stderr(self.program, &String::from_utf8_lossy(&stderr))
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.stderr_reader.abort();
    }
}

async fn within<T>(
    limits: &Limits,
    limit: Limit,
    work: impl Future<Output = io::Result<T>>,
) -> Result<io::Result<T>> {
    timeout(limits.duration(limit), work).await.map_err(|_| limits.exceeded(limit))
}

/// Drains `stderr`, since a process stops when that pipe is full.
async fn keep_end(stderr: Option<ChildStderr>, kept: Arc<Mutex<Vec<u8>>>) {
    let Some(mut stderr) = stderr else { return };
    let mut piece = [0; 1024];
    while let Ok(length @ 1..) = stderr.read(&mut piece).await {
        let Ok(mut kept) = kept.lock() else { return };
        kept.extend_from_slice(&piece[..length]);
        let excess = kept.len().saturating_sub(KEPT_STDERR_BYTES);
        kept.drain(..excess);
    }
}
