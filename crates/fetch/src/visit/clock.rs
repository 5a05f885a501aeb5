//! The time that a host is charged for: what passes while we wait for it, and for nothing of ours.

use std::convert::Infallible;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::Instant;

const TICK: Duration = Duration::from_millis(25);
/// A timer is this late on an idle thread too.
const GRAIN: Duration = Duration::from_millis(2);

/// How long one thread has kept its tasks waiting, in all: for other tasks, for a busy machine, or
/// while the process was stopped.
#[derive(Debug, Default)]
pub struct Lag(Mutex<Ticks>);

#[derive(Debug, Default)]
struct Ticks {
    /// When the next one is late.
    due: Option<Instant>,
    lateness: Duration,
}

impl Ticks {
    fn lateness(&self, now: Instant) -> Duration {
        self.lateness + self.due.map_or(Duration::ZERO, |due| now - due)
    }
}

impl Lag {
    /// Spawn this on the thread, where it waits in line like any other task.
    pub async fn measure(self: Arc<Self>) -> Infallible {
        loop {
            let now = Instant::now();
            let lateness = self.0.lock().lateness(now);
            *self.0.lock() = Ticks { due: Some(now + TICK + GRAIN), lateness };
            tokio::time::sleep(TICK).await;
        }
    }
}

/// The clock of one visit. It stands still while its thread lags, and during [`Self::excusing`].
#[derive(Debug)]
pub struct HostClock {
    lag: Arc<Lag>,
    start: Instant,
    excuses: Mutex<Excuses>,
}

#[derive(Debug, Default)]
struct Excuses {
    open: usize,
    /// When the first of the open ones began.
    since: Duration,
    total: Duration,
}

impl HostClock {
    /// A clock for a visit on the thread of `lag`.
    pub fn new(lag: Arc<Lag>) -> Arc<Self> {
        let start = Instant::now();
        let start = start.checked_sub(lag.0.lock().lateness(start)).unwrap_or(start);
        Arc::new(Self { lag, start, excuses: Mutex::default() })
    }

    fn without_lag(&self) -> Duration {
        let now = Instant::now();
        (now - self.start).saturating_sub(self.lag.0.lock().lateness(now))
    }

    /// The time that has been charged so far.
    pub fn elapsed(&self) -> Duration {
        let excuses = self.excuses.lock();
        if excuses.open > 0 { excuses.since } else { self.without_lag() }
            .saturating_sub(excuses.total)
    }

    /// Waits for something of our own.
    pub async fn excusing<T>(&self, wait: impl Future<Output = T>) -> T {
        let _excuse = Excuse::new(self);
        wait.await
    }

    /// Gives up on `work` once [`Self::elapsed`] has reached `deadline`.
    pub async fn until<T>(&self, deadline: Duration, work: impl Future<Output = T>) -> Option<T> {
        let mut work = pin!(work);
        loop {
            let left = deadline.checked_sub(self.elapsed())?;
            if let Ok(outcome) = tokio::time::timeout(left.max(TICK), &mut work).await {
                return Some(outcome);
            }
        }
    }
}

struct Excuse<'a>(&'a HostClock);

impl<'a> Excuse<'a> {
    fn new(clock: &'a HostClock) -> Self {
        let mut excuses = clock.excuses.lock();
        if excuses.open == 0 {
            excuses.since = clock.without_lag();
        }
        excuses.open += 1;
        Self(clock)
    }
}

impl Drop for Excuse<'_> {
    fn drop(&mut self) {
        let mut excuses = self.0.excuses.lock();
        excuses.open -= 1;
        if excuses.open == 0 {
            let length = self.0.without_lag().saturating_sub(excuses.since);
            excuses.total += length;
        }
    }
}

#[cfg(test)]
mod tests {
    use tokio::time::{advance, sleep};

    use super::*;

    const LIMIT: Duration = Duration::from_secs(10);

    async fn clock() -> Arc<HostClock> {
        let lag = Arc::new(Lag::default());
        tokio::spawn(Arc::clone(&lag).measure());
        sleep(TICK).await;
        // Lag from before the visit is no credit.
        advance(LIMIT * 9).await;
        HostClock::new(lag)
    }

    #[tokio::test(start_paused = true)]
    async fn the_hosts_own_time_runs_out() {
        assert!(clock().await.until(LIMIT, sleep(LIMIT * 9 / 10)).await.is_some());
        assert!(clock().await.until(LIMIT, sleep(LIMIT * 11 / 10)).await.is_none());
    }

    #[tokio::test(start_paused = true)]
    async fn a_late_thread_and_our_own_waits_are_not_charged() {
        for (hosts_time, is_in_time) in [(LIMIT * 9 / 10, true), (LIMIT * 11 / 10, false)] {
            let clock = clock().await;
            let visit = async {
                advance(LIMIT * 2).await;
                tokio::join!(clock.excusing(sleep(LIMIT * 2)), clock.excusing(advance(LIMIT)));
                sleep(hosts_time).await;
            };
            assert_eq!(clock.until(LIMIT, visit).await.is_some(), is_in_time);
        }
    }
}
