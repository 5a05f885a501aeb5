//! Everything that differs between operating systems.

use std::ffi::OsString;
use std::path::Path;

use tokio::process::{Child, Command};

pub(crate) const PROGRAM_ENDINGS: &[&str] =
    if cfg!(windows) { &[".exe", ".cmd", ".bat", ""] } else { &[""] };

/// Windows takes `Path` and `PATH` for the same variable.
pub(crate) fn variable_key(name: OsString) -> OsString {
    if cfg!(windows) { name.to_ascii_uppercase() } else { name }
}

pub(crate) fn is_executable(path: &Path) -> bool {
    #[cfg(unix)]
    return path.metadata().is_ok_and(|found| {
        found.is_file() && std::os::unix::fs::MetadataExt::mode(&found) & 0o111 != 0
    });
    #[cfg(not(unix))]
    return path.is_file()
        && path.extension().is_some_and(|extension| {
            ["exe", "cmd", "bat"].iter().any(|known| extension.eq_ignore_ascii_case(known))
        });
}

/// A process and all that it starts. Dropping this ends them, so a cancelled run leaves none.
pub(crate) struct ProcessGroup(Option<u32>);

impl ProcessGroup {
    pub(crate) fn spawn(command: &mut Command) -> std::io::Result<(Child, Self)> {
        #[cfg(unix)]
        command.process_group(0);
        let child = command.kill_on_drop(true).spawn()?;
        let group = Self(child.id());
        Ok((child, group))
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        // A failure means that the group has already ended.
        #[cfg(unix)]
        if let Some(group) =
            self.0.and_then(|id| rustix::process::Pid::from_raw(id.try_into().ok()?))
        {
            let _ = rustix::process::kill_process_group(group, rustix::process::Signal::KILL);
        }
        #[cfg(windows)]
        if let Some(id) = self.0 {
            drop(
                std::process::Command::new("taskkill")
                    .args(["/F", "/T", "/PID", &id.to_string()])
                    .output(),
            );
        }
    }
}
