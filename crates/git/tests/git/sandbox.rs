//! A temporary home in which git and stand-ins for ssh run.

use std::path::{Path, PathBuf};
use std::process::Command;

use skillfetch_format::{Limits, Result};
use skillfetch_git::{Pipe, Remote, Surroundings};
use tempfile::TempDir;

pub(crate) struct Sandbox {
    pub(crate) surroundings: Surroundings,
    pub(crate) limits: Limits,
    home: TempDir,
}

impl Sandbox {
    pub(crate) fn new() -> Self {
        let home = TempDir::new().unwrap();
        let folder = home.path().to_owned();
        let surroundings = Surroundings { variables: Vec::new(), folder, may_prompt: false };
        let mut sandbox = Self { surroundings, limits: Limits::default(), home };
        sandbox.set("HOME", sandbox.path(""));
        sandbox.set("GIT_CONFIG_NOSYSTEM", "1");
        // Should a test not name its ssh, the real one must still not run.
        sandbox.set("GIT_SSH", sandbox.path("no-ssh"));
        let path = std::env::vars_os().filter(|(name, _)| name == "PATH");
        sandbox.surroundings.variables.extend(path);
        sandbox.write(".gitconfig", "[user]\nname = A\nemail = a@example.com\n");
        sandbox
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.home.path().join(name)
    }

    pub(crate) fn set(&mut self, name: &str, value: impl AsRef<Path>) {
        self.surroundings.variables.push((name.into(), value.as_ref().into()));
    }

    pub(crate) fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs_err::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs_err::write(self.path(name), content).unwrap();
    }

    pub(crate) fn read(&self, name: &str) -> String {
        fs_err::read_to_string(self.path(name)).unwrap_or_default()
    }

    /// Runs a shell script in the home, and returns its output.
    pub(crate) fn run(&self, script: &str) -> String {
        let mut shell = Command::new("/bin/sh");
        shell.env_clear().envs(self.surroundings.variables.iter().cloned());
        let output = shell.current_dir(&self.home).args(["-ec", script]).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap().trim().to_owned()
    }

    /// Makes `script` the ssh. It is sourced, so that its shell is the process that is killed.
    pub(crate) fn stub_ssh(&mut self, script: &str) {
        self.write("ssh.sh", script);
        self.set("GIT_SSH_COMMAND", ". ./ssh.sh; exit; :");
    }

    pub(crate) async fn open_ssh(&self, path: &str) -> Result<Remote> {
        let (surroundings, limits) = (&self.surroundings, &self.limits);
        let pipe = Pipe::ssh(Some("git"), "host.invalid", Some(2222), path, surroundings, limits)?;
        Remote::open(Box::new(pipe), limits).await
    }

    pub(crate) async fn open_local(&self, path: &str) -> Result<Remote> {
        let pipe = Pipe::local(Path::new(path), &self.surroundings, &self.limits)?;
        Remote::open(Box::new(pipe), &self.limits).await
    }
}
