//! Keeping two runs on one site apart.

use std::fs::{File, TryLockError};
use std::path::Path;

use skillfetch_format::Result;

use crate::platform;

/// While it lives, no other can be had for the same site. The system frees it if the process dies.
#[derive(Debug)]
pub struct SiteLock {
    _handle: File,
}

impl SiteLock {
    pub(super) fn take(site: &Path, on_wait: impl FnOnce()) -> Result<Self> {
        let handle = platform::lock_handle(site)?;
        // Some filesystems have no locks. There, writing still stops at a file that has changed.
        if let Err(TryLockError::WouldBlock) = handle.try_lock() {
            on_wait();
            handle.lock()?;
        }
        Ok(Self { _handle: handle })
    }
}
