//! The memory that the visits of a crawl share. A large body waits for room instead of failing.

use std::pin::pin;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use skillfetch_format::{ByteSize, Error, ErrorKind, Result};
use tokio::sync::{Notify, OwnedSemaphorePermit, Semaphore};
use tokio::time::Instant;

/// A visit that holds no more than this never waits, so large bodies cannot stall the others.
const FREE_BYTES: usize = 64 << 10;
const POOL_BYTES: usize = 32 << 20;
/// With the pool full of unfinished bodies, this many visits may go on all the same. Without them
/// every body could be waiting for another.
const OVERDRAFTS: usize = 2;
/// What is read from a body can be many times its size, and is there before it can be waited for.
const MAX_BYTES: usize = 256 << 20;

/// The memory of all visits.
#[derive(Debug)]
pub struct BodyPool {
    used: AtomicUsize,
    freed: Notify,
    overdrafts: Arc<Semaphore>,
}

/// The memory of one visit, given back when dropped.
#[derive(Debug)]
pub struct Holding {
    pool: Arc<BodyPool>,
    share: Mutex<Share>,
}

#[derive(Debug, Default)]
struct Share {
    bytes: usize,
    overdraft: Option<OwnedSemaphorePermit>,
}

/// The memory of one body on its way in.
pub(crate) struct Loan<'a> {
    holding: &'a Holding,
    bytes: usize,
    pub(crate) waited: Duration,
}

impl BodyPool {
    /// An empty pool.
    pub fn new() -> Arc<Self> {
        let overdrafts = Arc::new(Semaphore::new(OVERDRAFTS));
        Arc::new(Self { used: AtomicUsize::new(0), freed: Notify::new(), overdrafts })
    }

    /// The share of a new visit.
    pub fn holding(self: &Arc<Self>) -> Arc<Holding> {
        Arc::new(Holding { pool: Arc::clone(self), share: Mutex::default() })
    }
}

impl Holding {
    fn share(&self) -> MutexGuard<'_, Share> {
        self.share.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Counts `bytes` that the visit keeps until it ends, or fails if they should be dropped.
    pub fn keep(&self, bytes: usize) -> Result<()> {
        if !self.fits(bytes, MAX_BYTES) {
            let size = ByteSize(MAX_BYTES as u64);
            let message = format!("the sites that were being read together took over {size}");
            return Err(Error::new(ErrorKind::Limit, message));
        }
        self.add(bytes);
        Ok(())
    }

    /// Gives back the overdraft between two requests, unless what is kept still needs it.
    pub(crate) fn settle(&self) {
        let mut share = self.share();
        if share.bytes <= FREE_BYTES || self.pool.used.load(Ordering::SeqCst) <= POOL_BYTES {
            share.overdraft = None;
        }
    }

    pub(crate) fn loan(&self) -> Loan<'_> {
        Loan { holding: self, bytes: 0, waited: Duration::ZERO }
    }

    fn fits(&self, bytes: usize, room: usize) -> bool {
        let share = self.share();
        share.bytes + bytes <= FREE_BYTES
            || share.overdraft.is_some()
            || self.pool.used.load(Ordering::SeqCst) + bytes <= room
    }

    async fn wait_for(&self, bytes: usize) {
        // Made once, so that it keeps its place in the line.
        let mut overdraft = pin!(Arc::clone(&self.pool.overdrafts).acquire_owned());
        loop {
            let freed = self.pool.freed.notified();
            if self.fits(bytes, POOL_BYTES) {
                return;
            }
            tokio::select! {
                () = freed => {}
                permit = &mut overdraft => {
                    self.share().overdraft = permit.ok();
                    return;
                }
            }
        }
    }

    fn add(&self, bytes: usize) {
        self.share().bytes += bytes;
        self.pool.used.fetch_add(bytes, Ordering::SeqCst);
    }

    fn give_back(&self, bytes: usize) {
        self.share().bytes -= bytes;
        self.pool.used.fetch_sub(bytes, Ordering::SeqCst);
        if bytes > FREE_BYTES {
            self.pool.freed.notify_waiters();
        }
    }
}

impl Drop for Holding {
    fn drop(&mut self) {
        let bytes = self.share().bytes;
        self.give_back(bytes);
    }
}

impl Loan<'_> {
    pub(crate) async fn grow(&mut self, bytes: usize) {
        if !self.holding.fits(bytes, POOL_BYTES) {
            let start = Instant::now();
            Box::pin(self.holding.wait_for(bytes)).await;
            self.waited += start.elapsed();
        }
        self.holding.add(bytes);
        self.bytes += bytes;
    }
}

impl Drop for Loan<'_> {
    fn drop(&mut self) {
        self.holding.give_back(self.bytes);
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt as _;
    use futures_util::future::BoxFuture;
    use skillfetch_format::{Limit, Limits};
    use skillfetch_testkit::Site;

    use super::*;
    use crate::{Conduct, Fetcher, Grants, Pace, Reply, Settings, Validators};

    #[tokio::test]
    async fn with_the_pool_full_small_bodies_pass_and_large_ones_take_turns() {
        let pool = BodyPool::new();
        let [full, small, first, second, third] = std::array::from_fn(|_| pool.holding());
        full.keep(POOL_BYTES).unwrap();
        assert!(small.loan().grow(FREE_BYTES).now_or_never().is_some());
        assert!(first.loan().grow(POOL_BYTES).now_or_never().is_some());
        assert!(second.loan().grow(POOL_BYTES).now_or_never().is_some());

        let mut loan = third.loan();
        let mut waiting = pin!(loan.grow(FREE_BYTES + 1));
        assert!(waiting.as_mut().now_or_never().is_none());
        first.settle();
        assert!(waiting.now_or_never().is_some());
    }

    #[tokio::test]
    async fn what_is_given_back_wakes_a_waiting_body() {
        let pool = BodyPool::new();
        let _taken = pool.overdrafts.try_acquire_many(2).unwrap();
        let (full, late) = (pool.holding(), pool.holding());
        full.keep(MAX_BYTES).unwrap();
        assert_eq!(late.keep(FREE_BYTES + 1).unwrap_err().kind(), ErrorKind::Limit);

        let mut loan = late.loan();
        let mut waiting = pin!(loan.grow(1 << 20));
        assert!(waiting.as_mut().now_or_never().is_none());
        drop(full);
        assert!(waiting.now_or_never().is_some());
    }

    struct Carefree;

    impl Conduct for Carefree {
        fn admit<'a>(
            &'a self,
            _: &'a Fetcher,
            _: &'a url::Url,
        ) -> BoxFuture<'a, Result<Option<Validators>>> {
            Box::pin(async { Ok(None) })
        }
    }

    impl Pace for Carefree {
        fn pause(&self) -> Result<Duration> {
            Ok(Duration::ZERO)
        }

        fn should_repeat(&self, _: Result<Reply, &Error>) -> bool {
            false
        }
    }

    #[tokio::test]
    async fn waiting_for_memory_is_no_timeout() {
        let (site, pool) = (Site::start(), BodyPool::new());
        site.llms_txt(&format!("- [a](/a/SKILL.md): A.\n\n{}", "x".repeat(4 << 20)));
        let _taken = pool.overdrafts.try_acquire_many(2).unwrap();
        let full = pool.holding();
        full.keep(POOL_BYTES).unwrap();

        let limits =
            Limits::default().with(Limit::RequestSeconds, 3).with(Limit::SilenceSeconds, 3);
        let fetcher = Fetcher::new(Settings { allow_private: true, limits, ..Settings::default() });
        let (source, grants) = (site.origin().parse().unwrap(), Grants::default());
        let location = fetcher.locate(&source).await.unwrap();
        let visit = fetcher.visiting(location, Arc::new(Carefree), pool.holding());
        let mut discovery = pin!(visit.discover(&source, &grants));
        assert!(tokio::time::timeout(Duration::from_secs(4), &mut discovery).await.is_err());
        drop(full);
        assert_eq!(discovery.await.unwrap().listing().skills().len(), 1);
    }
}
