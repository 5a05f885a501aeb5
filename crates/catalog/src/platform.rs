//! Everything that differs between operating systems.

use std::path::Path;

use tokio::process::{Child, Command};

pub(crate) const PROGRAM_ENDINGS: &[&str] =
    if cfg!(windows) { &[".exe", ".cmd", ".bat", ""] } else { &[""] };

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

/// Windows runs a batch file through its shell, which would read the arguments.
pub(crate) fn runs_without_shell(path: &Path) -> bool {
    let is_exe = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("exe"));
    is_executable(path) && (cfg!(unix) || is_exe)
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
