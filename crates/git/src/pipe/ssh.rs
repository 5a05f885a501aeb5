//! The command line of the user's ssh.

use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::process::Stdio;

use skillfetch_format::{Error, ErrorKind, Limit, Limits, Result, excerpt};
use tokio::process::Command;

use crate::Surroundings;

/// The programs that take different options.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Variant {
    OpenSsh,
    Plink,
}

impl Variant {
    fn of(program: &OsStr) -> Self {
        let name = Path::new(program).file_stem().unwrap_or_default().to_ascii_lowercase();
        if name == "plink" || name == "tortoiseplink" { Self::Plink } else { Self::OpenSsh }
    }
}

/// A repository whose parts neither ssh nor a shell can take for anything else.
#[derive(Debug)]
pub(super) struct SshTarget {
    destination: String,
    port: Option<u16>,
    remote_command: String,
}

impl SshTarget {
    pub(super) fn new(
        user: Option<&str>,
        host: &str,
        port: Option<u16>,
        path: &str,
    ) -> Result<Self> {
        let host = host.strip_prefix('[').and_then(|host| host.strip_suffix(']')).unwrap_or(host);
        // As in git, the path of `ssh://host/~user/a` starts from that user's home.
        let path = if path.starts_with("/~") { &path[1..] } else { path };
        // A `ProxyCommand` hands the host and the user to a shell, unquoted.
        check("host", host, |c| c.is_alphanumeric() || "-._:%".contains(c))?;
        if let Some(user) = user {
            check("user", user, |c| c.is_alphanumeric() || "-._+@=".contains(c))?;
        }
        check("path", path, |c| !c.is_control())?;
        // `!` is special to csh even in quotes, and `git-shell` reads only this form of quoting.
        let quoted = path.replace('\'', r"'\''").replace('!', r"'\!'");
        Ok(Self {
            destination: user.map_or_else(|| host.to_owned(), |user| format!("{user}@{host}")),
            port,
            remote_command: format!("git-upload-pack '{quoted}'"),
        })
    }

    pub(super) async fn command(&self, surroundings: &Surroundings, limits: &Limits) -> Command {
        let line = match surroundings.variable("GIT_SSH_COMMAND") {
            Some(line) => Some(line.to_owned()),
            None => configured_command(surroundings).await,
        };
        let (mut command, variant) = if let Some(line) = line {
            shell_command(&line, surroundings)
        } else {
            let program = surroundings.variable("GIT_SSH").unwrap_or(OsStr::new("ssh"));
            (surroundings.command(program), Variant::of(program))
        };
        command.args(self.arguments(variant, surroundings.may_prompt, limits));
        command
    }

    fn arguments(&self, variant: Variant, may_prompt: bool, limits: &Limits) -> Vec<String> {
        let seconds = limits.duration(Limit::ConnectSeconds).as_secs();
        let timeout = format!("ConnectTimeout={seconds}");
        let (always, unattended, port_option): (&[&str], &[&str], _) = match variant {
            Variant::OpenSsh => {
                (&["-o", "SendEnv=GIT_PROTOCOL", "-o", &timeout], &["-o", "BatchMode=yes"], "-p")
            }
            Variant::Plink => (&[], &["-batch"], "-P"),
        };
        let port = self.port.map(|port| port.to_string());
        let mut arguments = always.to_vec();
        arguments.extend(if may_prompt { &[] } else { unattended });
        arguments.extend(port.iter().flat_map(|port| [port_option, port]));
        arguments.extend([self.destination.as_str(), &self.remote_command]);
        arguments.into_iter().map(str::to_owned).collect()
    }
}

fn check(part: &str, text: &str, is_allowed: impl Fn(char) -> bool) -> Result<()> {
    if text.is_empty() || text.starts_with('-') || !text.chars().all(is_allowed) {
        let message = format!("`{}` cannot be the {part} of an SSH URL", excerpt(text, 80));
        return Err(Error::new(ErrorKind::Usage, message).with_hint("check the repository's URL"));
    }
    Ok(())
}

async fn configured_command(surroundings: &Surroundings) -> Option<OsString> {
    let mut git = surroundings.git();
    git.args(["config", "--get", "core.sshCommand"]).stdin(Stdio::null());
    let line = String::from_utf8(git.output().await.ok()?.stdout).ok()?;
    Some(line.trim()).filter(|line| !line.is_empty()).map(OsString::from)
}

/// Runs `line` as git does: through a shell, with further arguments after it.
fn shell_command(line: &OsStr, surroundings: &Surroundings) -> (Command, Variant) {
    let words = shlex::split(&line.to_string_lossy()).unwrap_or_default();
    let (program, arguments) =
        words.split_first().map_or((line, &[][..]), |(first, rest)| (first.as_ref(), rest));
    // Git for Windows brings a shell, but does not put it on the PATH.
    let mut command = surroundings.command(if cfg!(unix) { "/bin/sh".as_ref() } else { program });
    if cfg!(unix) {
        let mut script = line.to_owned();
        script.push(r#" "$@""#);
        command.arg("-c").arg(script).arg("ssh");
    } else {
        command.args(arguments);
    }
    (command, Variant::of(program))
}
