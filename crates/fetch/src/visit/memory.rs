//! The memory that visits keep while they wait for their hosts: listings, rules and bodies.
//!
//! No visit waits for more while it holds some, or a stalled host could hold up all the others. One
//! that finds the pool full gives up everything, waits for its whole need, and starts again.

use std::sync::Arc;

use bytes::Bytes;
use parking_lot::Mutex;
use skillfetch_format::{Error, ErrorKind, Result};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

/// So much is a visit's own, whatever the others hold.
const FREE_KIB: u32 = 128;
const POOL_KIB: u32 = 128 << 10;

/// The memory of all visits.
#[derive(Clone, Debug)]
pub struct MemoryPool(Arc<Semaphore>);

/// The memory of one visit, given back when dropped.
#[derive(Debug)]
pub struct Holding {
    pool: MemoryPool,
    share: Mutex<Share>,
}

#[derive(Debug, Default)]
struct Share {
    bytes: usize,
    taken: Vec<OwnedSemaphorePermit>,
    taken_kib: u32,
    /// What it needed when the pool was full.
    refused_kib: Option<u32>,
}

impl Default for MemoryPool {
    fn default() -> Self {
        Self(Arc::new(Semaphore::new(POOL_KIB as usize)))
    }
}

impl MemoryPool {
    /// The share of a new visit.
    pub fn holding(&self) -> Arc<Holding> {
        Arc::new(Holding { pool: self.clone(), share: Mutex::default() })
    }
}

impl Holding {
    /// Counts `bytes` until the visit ends.
    pub fn keep(&self, bytes: usize) {
        self.share.lock().bytes += bytes;
    }

    /// Counts `body` until its last clone is dropped.
    pub(crate) fn counting(self: &Arc<Self>, body: Vec<u8>) -> Bytes {
        self.keep(body.len());
        Bytes::from_owner(Counted { body, holding: Arc::clone(self) })
    }

    /// Takes what has been counted from the pool. If that fails, the visit's result is void, and
    /// [`Self::for_another_try`] follows.
    pub fn settle(&self) -> Result<()> {
        let mut share = self.share.lock();
        let kib = u32::try_from(share.bytes >> 10).unwrap_or(u32::MAX);
        // Whoever has the whole pool is bound by the limits on one host alone.
        let needed = kib.saturating_sub(FREE_KIB).min(POOL_KIB);
        if share.refused_kib.is_none() && needed > share.taken_kib {
            match Arc::clone(&self.pool.0).try_acquire_many_owned(needed - share.taken_kib) {
                Ok(permit) => {
                    share.taken.push(permit);
                    share.taken_kib = needed;
                }
                Err(_) => share.refused_kib = Some(needed),
            }
        }
        match share.refused_kib {
            Some(_) => Err(Error::new(ErrorKind::Io, "the crawl's memory is in use")),
            None => Ok(()),
        }
    }

    /// Gives back everything, and waits for twice what was refused, since more may follow.
    pub async fn for_another_try(&self) {
        let kib = {
            let mut share = self.share.lock();
            let refused = std::mem::take(&mut *share).refused_kib;
            (2 * refused.unwrap_or_default()).min(POOL_KIB)
        };
        let permit = Arc::clone(&self.pool.0).acquire_many_owned(kib).await;
        let mut share = self.share.lock();
        share.taken.extend(permit);
        share.taken_kib = kib;
    }
}

struct Counted {
    body: Vec<u8>,
    holding: Arc<Holding>,
}

impl AsRef<[u8]> for Counted {
    fn as_ref(&self) -> &[u8] {
        &self.body
    }
}

impl Drop for Counted {
    fn drop(&mut self) {
        let mut share = self.holding.share.lock();
        share.bytes = share.bytes.saturating_sub(self.body.len());
    }
}

#[cfg(test)]
mod tests {
    use std::pin::pin;

    use futures_util::FutureExt as _;

    use super::*;

    #[tokio::test]
    async fn with_the_pool_full_a_small_visit_goes_on_and_a_large_one_starts_again() {
        let pool = MemoryPool::default();
        let [huge, small, large] = std::array::from_fn(|_| pool.holding());
        huge.keep(1 << 30);
        huge.settle().unwrap();

        small.keep((FREE_KIB as usize) << 10);
        drop(small.counting(vec![0; 1 << 20]));
        small.settle().unwrap();

        let body = large.counting(vec![0; 1 << 20]);
        large.settle().unwrap_err();
        drop(body);
        large.settle().unwrap_err();
        let mut waiting = pin!(large.for_another_try());
        assert!(waiting.as_mut().now_or_never().is_none());
        drop(huge);
        assert!(waiting.now_or_never().is_some());

        // Its room is its own now.
        let _rest = pool.0.try_acquire_many(pool.0.available_permits().try_into().unwrap());
        large.keep(1 << 20);
        large.settle().unwrap();
    }
}
