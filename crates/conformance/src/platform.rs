//! Everything that differs between operating systems.

use std::path::Path;
use std::process::{Child, Command};

/// Lets [`kill_group`] reach what the command starts, where there are process groups.
pub(crate) fn lead_group(command: &mut Command) {
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
    #[cfg(not(unix))]
    let _ = command;
}

pub(crate) fn kill_group(leader: &Child) {
    #[cfg(unix)]
    {
        use rustix::process::{Pid, Signal, kill_process_group};
        let _ = kill_process_group(Pid::from_child(leader), Signal::KILL);
    }
    #[cfg(not(unix))]
    let _ = leader;
}

/// `None` where files have no execute bit.
pub(crate) fn is_executable(path: &Path) -> Option<bool> {
    let permissions = path.metadata().ok()?.permissions();
    #[cfg(unix)]
    return Some(std::os::unix::fs::PermissionsExt::mode(&permissions) & 0o100 != 0);
    #[cfg(not(unix))]
    {
        let _ = permissions;
        None
    }
}
