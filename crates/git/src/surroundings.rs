//! Where git and ssh run.

use std::ffi::{OsStr, OsString};
use std::fmt;
use std::path::PathBuf;
use std::process::Stdio;

use skillfetch_format::variable_key;
use tokio::process::Command;

/// Git sets these for its hooks. They would point a child at that repository, or at a part of one.
const REPOSITORY_VARIABLES: [&str; 14] = [
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_CONFIG",
    "GIT_DIR",
    "GIT_GRAFT_FILE",
    "GIT_IMPLICIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_NAMESPACE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_QUARANTINE_PATH",
    "GIT_REPLACE_REF_BASE",
    "GIT_SHALLOW_FILE",
    "GIT_WORK_TREE",
];

const NO_PROMPTS: [(&str, &str); 5] = [
    ("GCM_INTERACTIVE", "never"),
    // Empty rather than absent, since git would fall back on `core.askPass`.
    ("GIT_ASKPASS", ""),
    ("GIT_TERMINAL_PROMPT", "0"),
    ("SSH_ASKPASS", ""),
    ("SSH_ASKPASS_REQUIRE", "never"),
];

/// All that a child program inherits. This crate never reads the environment of its own process.
#[derive(Clone)]
pub struct Surroundings {
    /// The whole environment.
    pub variables: Vec<(OsString, OsString)>,
    /// The working folder.
    pub folder: PathBuf,
    /// Whether someone is there to type a password or to accept a host key.
    pub may_prompt: bool,
}

impl Surroundings {
    /// The value of a variable, unless it is empty.
    pub(crate) fn variable(&self, name: &str) -> Option<&OsStr> {
        let (_, value) =
            self.variables.iter().rfind(|(key, _)| variable_key(key.clone()) == name)?;
        Some(value.as_os_str()).filter(|value| !value.is_empty())
    }

    /// A command with three pipes, whose process is killed when it is dropped.
    pub(crate) fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().envs(self.variables.iter().cloned()).current_dir(&self.folder);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command.kill_on_drop(true);
        for name in REPOSITORY_VARIABLES {
            command.env_remove(name);
        }
        if !self.may_prompt {
            command.envs(NO_PROMPTS);
            // Outside the terminal's process group, nothing can read from it: not even the ssh of
            // a jump host, which is not told `BatchMode`.
            #[cfg(unix)]
            command.process_group(0);
        }
        command
    }

    /// Git, for reading the user's configuration.
    pub(crate) fn git(&self) -> Command {
        let mut git = self.command("git");
        // A cloned folder can look like a bare repository, whose configuration names programs.
        git.args(["-c", "safe.bareRepository=explicit"]);
        git
    }
}

impl fmt::Debug for Surroundings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<_> = self.variables.iter().map(|(name, _)| name).collect();
        (f.debug_struct("Surroundings").field("variables", &names))
            .field("folder", &self.folder)
            .field("may_prompt", &self.may_prompt)
            .finish()
    }
}
