//! The transport that talks to `git upload-pack` through a child's standard input and output.

mod connection;
mod failure;
mod ssh;

use std::path::{Path, PathBuf};

use bytes::Bytes;
use futures_util::future::BoxFuture;
use skillfetch_format::{Error, ErrorKind, Limit, Limits, Result};

use self::connection::{Connection, Until};
use self::failure::Program;
use self::ssh::SshTarget;
use crate::protocol::requested_depth;
use crate::{Surroundings, Transport, Version};

/// A [`Transport`] over SSH, or to a repository on this computer.
///
/// Its process starts when it is needed, starts again if it cannot serve a further request, and is
/// killed when the pipe is dropped.
#[derive(Debug)]
pub struct Pipe {
    target: Target,
    surroundings: Surroundings,
    limits: Limits,
    /// A process that waits for a request. It is taken out for each, so that a request that fails
    /// or is cancelled leaves no half of a response behind.
    idle: Option<Connection>,
    /// Whether that process has cut history short. Git remembers the cut until it exits.
    is_shallow: bool,
}

#[derive(Debug)]
enum Target {
    Ssh(SshTarget),
    Local(PathBuf),
}

impl Pipe {
    /// A pipe through the user's ssh: `GIT_SSH_COMMAND`, git's `core.sshCommand`, `GIT_SSH`, or
    /// else `ssh`.
    pub fn ssh(
        user: Option<&str>,
        host: &str,
        port: Option<u16>,
        path: &str,
        surroundings: &Surroundings,
        limits: &Limits,
    ) -> Result<Self> {
        Ok(Self::new(Target::Ssh(SshTarget::new(user, host, port, path)?), surroundings, limits))
    }

    /// A pipe to the repository at `path`, which needs the git program.
    pub fn local(path: &Path, surroundings: &Surroundings, limits: &Limits) -> Result<Self> {
        let path = std::path::absolute(surroundings.folder.join(path))?;
        Ok(Self::new(Target::Local(path), surroundings, limits))
    }

    fn new(target: Target, surroundings: &Surroundings, limits: &Limits) -> Self {
        let (surroundings, limits) = (surroundings.clone(), limits.clone());
        Self { target, surroundings, limits, idle: None, is_shallow: false }
    }

    /// Starts a process, and reads its advertisement.
    async fn start(&mut self) -> Result<(Connection, Bytes)> {
        let (program, mut command) = match &self.target {
            Target::Ssh(ssh) => (Program::Ssh, ssh.command(&self.surroundings, &self.limits).await),
            Target::Local(path) => {
                let mut git = self.surroundings.command("git");
                git.args(["-c", "uploadpack.allowFilter=true"]);
                git.args(["-c", "uploadpack.allowAnySHA1InWant=true"]);
                git.args(["upload-pack", "--"]).arg(path);
                // A partial clone would fetch what it lacks, with programs that it names itself.
                git.env("GIT_NO_LAZY_FETCH", "1");
                // Its messages are recognised in English.
                git.env("LC_ALL", "C");
                (Program::Git, git)
            }
        };
        let folder = &self.surroundings.folder;
        if !folder.is_dir() {
            let message = format!("the working folder {} does not exist", folder.display());
            return Err(Error::new(ErrorKind::Io, message));
        }
        command.env("GIT_PROTOCOL", "version=2");
        let mut connection = Connection::spawn(command, program, &self.limits)?;
        self.is_shallow = false;
        let awaits_person = self.surroundings.may_prompt && program == Program::Ssh;
        let advertisement = connection.read_advertisement(awaits_person).await?;
        Ok((connection, advertisement))
    }

    async fn exchange(&mut self, request: &[u8], version: Version) -> Result<Bytes> {
        let until = if version == Version::V2 { Until::Flush } else { Until::Exit };
        let depth = requested_depth(request);
        let needs_uncut_history = self.is_shallow && depth.is_some_and(|depth| depth > 1);
        let mut idle = self.idle.take().filter(|_| !needs_uncut_history);
        loop {
            let is_reused = idle.is_some();
            let mut connection = match idle.take() {
                Some(connection) => connection,
                None => self.start().await?.0,
            };
            match connection.exchange(request, until).await {
                // Servers hang up on a connection that was idle, as while the user picks skills.
                Err(error) if is_reused && error.kind() == ErrorKind::Connection => {}
                outcome => {
                    self.is_shallow |= depth.is_some();
                    self.idle = connection.is_ready().then_some(connection);
                    return outcome;
                }
            }
        }
    }
}

impl Transport for Pipe {
    fn connect(&mut self) -> BoxFuture<'_, Result<Bytes>> {
        Box::pin(async move {
            self.idle = None;
            let (connection, advertisement) = in_time(self.limits.clone(), self.start()).await?;
            self.idle = connection.is_ready().then_some(connection);
            Ok(advertisement)
        })
    }

    fn request(&mut self, body: Bytes, version: Version) -> BoxFuture<'_, Result<Bytes>> {
        Box::pin(async move { in_time(self.limits.clone(), self.exchange(&body, version)).await })
    }
}

async fn in_time<T>(limits: Limits, request: impl Future<Output = Result<T>>) -> Result<T> {
    let outcome = tokio::time::timeout(limits.duration(Limit::RequestSeconds), request).await;
    outcome.map_err(|_| limits.exceeded(Limit::RequestSeconds))?
}
