//! The memory and the work that one repository may cost.

use skillfetch_format::{ByteSize, Limit, Limits, Result};

/// How many times `memory-bytes` may be unpacked, counting what is only hashed.
const WORK_FACTOR: u64 = 4;

#[derive(Clone, Debug)]
pub(crate) struct Budget {
    limits: Limits,
    kept: u64,
    unpacked: u64,
}

impl Budget {
    pub(crate) fn new(limits: &Limits) -> Self {
        Self { limits: limits.clone(), kept: 0, unpacked: 0 }
    }

    pub(crate) fn limits(&self) -> &Limits {
        &self.limits
    }

    pub(crate) fn largest_object(&self) -> u64 {
        self.limits.get(Limit::UnpackedBytes)
    }

    /// Fails if an object of `size` may not be unpacked while `in_use` bytes are.
    pub(crate) fn check_object(&self, size: u64, in_use: u64) -> Result<()> {
        if size > self.largest_object() {
            return Err(self.object_too_large());
        }
        self.check_room(size.saturating_add(in_use))
    }

    pub(crate) fn object_too_large(&self) -> skillfetch_format::Error {
        let size = ByteSize(self.largest_object());
        let cause = format!("an object in the repository is larger than {size}");
        self.limits.exceeded_because(Limit::UnpackedBytes, &cause)
    }

    /// Counts memory that stays in use.
    pub(crate) fn keep(&mut self, size: u64) -> Result<()> {
        self.check_room(size)?;
        self.kept = self.kept.saturating_add(size);
        Ok(())
    }

    /// Counts bytes that are about to be inflated, or made from a delta.
    pub(crate) fn spend(&mut self, size: u64) -> Result<()> {
        let allowed = self.limits.get(Limit::MemoryBytes).saturating_mul(WORK_FACTOR);
        let unpacked = self.unpacked.saturating_add(size);
        if unpacked > allowed {
            let cause = format!("the repository unpacks to more than {}", ByteSize(allowed));
            return Err(self.limits.exceeded_because(Limit::MemoryBytes, &cause));
        }
        self.unpacked = unpacked;
        Ok(())
    }

    fn check_room(&self, size: u64) -> Result<()> {
        let allowed = self.limits.get(Limit::MemoryBytes);
        if self.kept.saturating_add(size) > allowed {
            let cause = format!("the repository needs more than {} of memory", ByteSize(allowed));
            return Err(self.limits.exceeded_because(Limit::MemoryBytes, &cause));
        }
        Ok(())
    }
}
