//! How many lookups may be open, and how fast they may start. As in TCP, trouble halves the rate and
//! each answer raises it.

use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::time::Instant;

/// In lookups a second. From the highest on, they are not paced at all.
const HIGHEST_RATE: u32 = 2000;
const LOWEST_RATE: u32 = 4;

pub(super) struct Throttle {
    open: Semaphore,
    /// When the last paced lookup started. Those that wait for their time line up at this lock.
    last_start: tokio::sync::Mutex<Instant>,
    pace: Mutex<Pace>,
}

struct Pace {
    rate: u32,
    slowed_at: Instant,
    /// Since when nothing has been answered, and the last reason.
    outage: Option<(Instant, String)>,
}

impl Throttle {
    pub(super) fn new(at_once: usize) -> Self {
        let now = Instant::now();
        let pace = Pace { rate: HIGHEST_RATE, slowed_at: now, outage: None };
        Self { open: Semaphore::new(at_once), last_start: now.into(), pace: pace.into() }
    }

    pub(super) async fn turn(&self) -> Option<SemaphorePermit<'_>> {
        let permit = self.open.acquire().await.ok();
        if self.is_slowed() {
            let mut last_start = self.last_start.lock().await;
            let gap = Duration::from_secs(1) / self.pace.lock().rate;
            *last_start = (*last_start + gap).max(Instant::now());
            tokio::time::sleep_until(*last_start).await;
        }
        permit
    }

    pub(super) fn speed_up(&self) {
        let mut pace = self.pace.lock();
        pace.rate = (pace.rate + 1).min(HIGHEST_RATE);
        pace.outage = None;
    }

    /// For a lookup that was `asked` then. Those that were open together count once.
    pub(super) fn slow_down(&self, asked: Instant, why: &str) {
        let mut pace = self.pace.lock();
        if asked >= pace.slowed_at {
            pace.rate = (pace.rate / 2).max(LOWEST_RATE);
            pace.slowed_at = Instant::now();
        }
        let since = pace.outage.as_ref().map_or_else(Instant::now, |(since, _)| *since);
        pace.outage = Some((since, why.to_owned()));
    }

    pub(super) fn is_slowed(&self) -> bool {
        self.pace.lock().rate < HIGHEST_RATE
    }

    pub(super) fn outage(&self) -> Option<(Duration, String)> {
        self.pace.lock().outage.as_ref().map(|(since, why)| (since.elapsed(), why.clone()))
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt as _;

    use super::*;

    async fn lookups_in_a_second(throttle: &Throttle) -> u32 {
        let (end, mut count) = (Instant::now() + Duration::from_secs(1), 0);
        while Instant::now() < end && count < 10_000 {
            throttle.turn().await;
            count += 1;
        }
        count
    }

    #[tokio::test(start_paused = true)]
    async fn trouble_lowers_the_rate_and_answers_restore_it() {
        let throttle = Throttle::new(1);
        let turn = throttle.turn().await;
        assert!(throttle.turn().now_or_never().is_none());
        drop(turn);

        let together = Instant::now();
        tokio::time::sleep(Duration::from_secs(1)).await;
        (0..100).for_each(|_| throttle.slow_down(together, "no"));
        assert_eq!(lookups_in_a_second(&throttle).await, 1001);
        (0..100).for_each(|_| throttle.slow_down(Instant::now(), "no"));
        assert_eq!(lookups_in_a_second(&throttle).await, LOWEST_RATE);
        assert_eq!(throttle.outage(), Some((Duration::from_secs(2), "no".into())));

        (0..HIGHEST_RATE).for_each(|_| throttle.speed_up());
        assert_eq!((lookups_in_a_second(&throttle).await, throttle.outage()), (10_000, None));
    }
}
