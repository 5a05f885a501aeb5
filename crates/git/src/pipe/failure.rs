//! Turns what ssh and git print into a cause and a next step.

use std::io;
use std::process::Command;

use skillfetch_format::{Error, ErrorKind, excerpt};

use crate::protocol::not_our_ref;

const SHOWN_LINES: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Program {
    Ssh,
    Git,
}

struct Cause {
    /// In lower case.
    phrases: &'static [&'static str],
    kind: ErrorKind,
    message: &'static str,
    hint: &'static str,
}

/// The first that matches is taken.
const CAUSES: [Cause; 9] = [
    Cause {
        phrases: &["host identification has changed"],
        kind: ErrorKind::Blocked,
        message: "the server's SSH host key has changed",
        hint: "ask the server's owner for the new key before you replace it in known_hosts",
    },
    Cause {
        phrases: &["host key verification failed", "host key is not cached"],
        kind: ErrorKind::Blocked,
        message: "the server's SSH host key is not known",
        hint: "connect once with `ssh`, compare the key's fingerprint, and accept it",
    },
    Cause {
        phrases: &["could not resolve hostname", "host does not exist"],
        kind: ErrorKind::Dns,
        message: "ssh cannot find the host",
        hint: "check the host's name and your network",
    },
    Cause {
        phrases: &["connect to host", "connection refused", "timed out", "network is unreachable"],
        kind: ErrorKind::Connection,
        message: "ssh cannot connect to the server",
        hint: "check the host, the port and your network, or use the repository's https URL",
    },
    Cause {
        phrases: &["dubious ownership"],
        kind: ErrorKind::Blocked,
        message: "git refuses a repository that belongs to another user",
        hint: "if you trust it, add it to `safe.directory` in git's configuration",
    },
    Cause {
        phrases: &[
            "does not appear to be a git repository",
            "not a git repository",
            "repository not found",
            "repository does not exist",
            "could not be found",
            "cannot find repository",
        ],
        kind: ErrorKind::NotFound,
        message: "there is no git repository at that path",
        hint: "check the path, and that your account may read the repository",
    },
    Cause {
        phrases: &["permission denied", "access denied", "denied to", "authentication failures"],
        kind: ErrorKind::Blocked,
        message: "access to the repository was denied",
        hint: "load a key that may read it with `ssh-add`, or use the repository's https URL",
    },
    Cause {
        phrases: &["git-upload-pack: command not found", "git-upload-pack: not found"],
        kind: ErrorKind::Connection,
        message: "the server has no git",
        hint: "check the host, or have git installed there",
    },
    Cause {
        phrases: &["command not found", ": not found"],
        kind: ErrorKind::Io,
        message: "the ssh command cannot be run",
        hint: "check GIT_SSH_COMMAND and git's `core.sshCommand`",
    },
];

pub(super) fn from_stderr(program: Program, stderr: &str) -> Error {
    let lower = stderr.to_lowercase();
    let cause = CAUSES.iter().find(|cause| cause.phrases.iter().any(|text| lower.contains(text)));
    let error = match (cause, program) {
        _ if lower.contains("not our ref") => not_our_ref("the server refuses the commit"),
        (Some(cause), _) => Error::new(cause.kind, cause.message).with_hint(cause.hint),
        (None, Program::Ssh) => {
            Error::new(ErrorKind::Connection, "the SSH connection ended before the whole answer")
                .with_hint("try again, and see whether `git ls-remote` can read the URL")
        }
        (None, Program::Git) => Error::new(ErrorKind::Io, "git could not read the repository")
            .with_hint("see whether `git ls-remote` can read it"),
    };
    let lines: Vec<_> = stderr.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    let last = &lines[lines.len().saturating_sub(SHOWN_LINES)..];
    last.iter().fold(error, |error, line| error.with_detail(excerpt(line, 300)))
}

pub(super) fn cannot_start(program: Program, command: &Command, error: &io::Error) -> Error {
    let name = command.get_program().display();
    let message = match error.kind() {
        io::ErrorKind::NotFound => format!("the program `{name}` was not found"),
        _ => format!("the program `{name}` cannot be run: {error}"),
    };
    Error::new(ErrorKind::Io, message).with_hint(match program {
        Program::Ssh => "install OpenSSH, or use the repository's https URL",
        Program::Git => "install git, or add the folder by its path instead of a file: URL",
    })
}

pub(super) fn stray_output(program: Program, error: Error) -> Error {
    match program {
        Program::Ssh => error.with_hint("check that your shell on the server prints nothing"),
        Program::Git => error,
    }
}
