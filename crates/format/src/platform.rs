//! Everything that differs between operating systems.

use std::ffi::OsString;

/// The form in which names of environment variables are compared. Windows takes `Path` and `PATH`
/// for the same.
pub fn variable_key(name: OsString) -> OsString {
    if cfg!(windows) { name.to_ascii_uppercase() } else { name }
}
