//! What one request learns of a host, all the others heed: how fast it may be asked, on which
//! connections, and whether it is worth asking at all. A crawl's visits have a `Pace` instead.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use skillfetch_format::{Error, Result};
use tokio::sync::{Notify, Semaphore, SemaphorePermit};
use tokio::time::{Instant, sleep_until};
use url::Url;

use crate::clients::Connections;

/// A longer `Retry-After` is reported instead of waited for.
pub(crate) const MAX_RETRY_AFTER: Duration = Duration::from_secs(30);
/// The pause after a refusal. It doubles with each further one in a row.
const FIRST_PAUSE: Duration = Duration::from_millis(250);
/// So many refusals in a row are waited out, however long that takes.
const MIN_PAUSES: u32 = 2;
/// How long a host that has served nothing yet is waited for. It is more likely to block this
/// client than to limit its rate.
const FIRST_CONTACT_PATIENCE: Duration = Duration::from_secs(4);

/// The time between two requests to a host that has refused one. It doubles whenever the host
/// starts to refuse again, up to the maximum; the pauses alone meet an even lower limit.
const FIRST_INTERVAL: Duration = Duration::from_millis(50);
const MAX_INTERVAL: Duration = Duration::from_millis(250);
/// Each answer takes this part off the interval.
const RECOVERY_DIVISOR: u32 = 64;

/// A host is given up once so many requests in a row have failed. Fewer may be dead URLs: discovery
/// alone guesses three at once.
const MAX_FAILED_REQUESTS: u32 = 4;

/// The hosts that have been asked, by origin.
#[derive(Default)]
pub(crate) struct Backoffs(Mutex<HashMap<url::Origin, Arc<Backoff>>>);

impl Backoffs {
    pub(crate) fn of(&self, url: &Url) -> Arc<Backoff> {
        let mut hosts = self.0.lock();
        Arc::clone(hosts.entry(url.origin()).or_insert_with(|| Arc::new(Backoff::new(url))))
    }
}

/// The state of one host.
pub(crate) struct Backoff {
    host: String,
    state: Mutex<State>,
    /// Wakes the requests that wait for their turn.
    rescheduled: Notify,
    /// Ends the requests that wait for an answer.
    fell_silent: Notify,
}

struct State {
    connections: Connections,
    /// How many requests have begun, and the number of the latest one that was answered.
    begun: u64,
    latest_answered: u64,
    last_heard: Instant,
    has_served: bool,
    speaks_http2: bool,

    paused_until: Instant,
    next_turn: Instant,
    interval: Duration,
    /// Counts the slowdowns. Requests that were sent together are refused together, and count once.
    round: u64,
    refusals_in_a_row: u32,
    refusing_since: Instant,

    failed_in_a_row: u32,
    /// Until when requests fail unsent, and with what.
    given_up: Option<(Instant, Error)>,
}

/// One request to a host, over all its tries.
pub(crate) struct Ticket {
    backoff: Arc<Backoff>,
    number: u64,
    begun: Instant,
    /// The round in which it was last sent.
    round: u64,
}

impl Backoff {
    fn new(url: &Url) -> Self {
        let now = Instant::now();
        let state = State {
            connections: Connections::Shared,
            begun: 0,
            latest_answered: 0,
            last_heard: now,
            has_served: false,
            speaks_http2: false,
            paused_until: now,
            next_turn: now,
            interval: Duration::ZERO,
            round: 0,
            refusals_in_a_row: 0,
            refusing_since: now,
            failed_in_a_row: 0,
            given_up: None,
        };
        Self {
            host: url.host_str().unwrap_or_default().to_owned(),
            state: Mutex::new(state),
            rescheduled: Notify::new(),
            fell_silent: Notify::new(),
        }
    }

    pub(crate) fn begin(self: Arc<Self>) -> Ticket {
        let mut state = self.state.lock();
        state.begun += 1;
        let number = state.begun;
        drop(state);
        Ticket { backoff: self, number, begun: Instant::now(), round: 0 }
    }
}

impl State {
    fn check(&self) -> Result<()> {
        match &self.given_up {
            Some((until, error)) if Instant::now() < *until => Err(error.clone()),
            _ => Ok(()),
        }
    }
}

impl Ticket {
    /// Waits until the request may be sent, or fails if the host is given up. It holds none of the
    /// `open_requests` meanwhile, so other hosts go on.
    pub(crate) async fn turn<'a>(
        &mut self,
        open_requests: &'a Semaphore,
    ) -> Result<Option<SemaphorePermit<'a>>> {
        loop {
            let rescheduled = self.backoff.rescheduled.notified();
            let (turn, is_stream) = {
                let mut state = self.backoff.state.lock();
                state.check()?;
                let turn = Instant::now().max(state.paused_until).max(state.next_turn);
                state.next_turn = turn + state.interval;
                self.round = state.round;
                (turn, state.speaks_http2 && state.connections == Connections::Shared)
            };
            if turn > Instant::now() {
                tokio::select! {
                    () = sleep_until(turn) => {}
                    () = rescheduled => continue,
                }
            }
            let permit = open_requests.acquire_many(if is_stream { 1 } else { 2 }).await.ok();
            let state = self.backoff.state.lock();
            state.check()?;
            if state.round == self.round && state.paused_until <= Instant::now() {
                return Ok(permit);
            }
        }
    }

    pub(crate) fn connections(&self) -> Connections {
        self.backoff.state.lock().connections
    }

    /// From now on, all requests to the host use `connections`, or what is plainer still.
    pub(crate) fn fall_back_to(&self, connections: Connections) {
        let mut state = self.backoff.state.lock();
        state.connections = state.connections.max(connections);
    }

    /// Ends, with the error to report, if the host is given up for its silence.
    pub(crate) async fn abandoned(&self) -> Error {
        loop {
            self.backoff.fell_silent.notified().await;
            if let Err(error) = self.backoff.state.lock().check() {
                return error;
            }
        }
    }

    pub(crate) fn answered_in(&self, version: http::Version) {
        self.backoff.state.lock().speaks_http2 = version == http::Version::HTTP_2;
    }

    /// Notes that a part of a body has arrived.
    pub(crate) fn heard(&self) {
        self.backoff.state.lock().last_heard = Instant::now();
    }

    /// Notes an answer that is no refusal.
    pub(crate) fn answered(&self, is_success: bool) {
        let mut state = self.backoff.state.lock();
        state.latest_answered = state.latest_answered.max(self.number);
        state.has_served |= is_success;
        (state.refusals_in_a_row, state.failed_in_a_row) = (0, 0);
        state.interval = state.interval.saturating_sub(state.interval / RECOVERY_DIVISOR);
    }

    /// Slows all requests to the host down, and says whether this one should be sent again. It
    /// should not once the host has refused everything for about as long as `patience`.
    pub(crate) fn refused(&self, retry_after: Duration, patience: Duration) -> bool {
        if retry_after > MAX_RETRY_AFTER {
            return false;
        }
        let (mut state, now) = (self.backoff.state.lock(), Instant::now());
        let mut pause = retry_after;
        if self.round == state.round {
            if state.refusals_in_a_row == 0 {
                state.refusing_since = now;
                state.interval = (state.interval * 2).clamp(FIRST_INTERVAL, MAX_INTERVAL);
            }
            let doubled = FIRST_PAUSE.saturating_mul(2_u32.saturating_pow(state.refusals_in_a_row));
            pause = pause.max(doubled.min(MAX_RETRY_AFTER));
            let patience =
                if state.has_served { patience } else { patience.min(FIRST_CONTACT_PATIENCE) };
            if state.refusals_in_a_row >= MIN_PAUSES
                && now + pause > state.refusing_since + patience
            {
                return false;
            }
            state.refusals_in_a_row += 1;
            state.round += 1;
        }
        state.paused_until = state.paused_until.max(now + pause);
        // The turns that were given out are void.
        state.next_turn = now;
        self.backoff.rescheduled.notify_waiters();
        true
    }

    /// Notes that the request has failed for good, in a way that may be the whole host's, and says
    /// whether the host is now given up. That lasts as long as it took to find out, or as the host
    /// asked, so a program that keeps running will try it again.
    pub(crate) fn failed(&self, error: &Error, retry_after: Duration) -> bool {
        let mut state = self.backoff.state.lock();
        // The host has answered a later request, so the fault is this URL's.
        if self.number < state.latest_answered {
            return false;
        }
        state.failed_in_a_row += 1;
        if state.failed_in_a_row < MAX_FAILED_REQUESTS {
            return false;
        }
        let until = Instant::now() + self.begun.elapsed().max(retry_after.min(MAX_RETRY_AFTER));
        let until = state.given_up.as_ref().map_or(until, |(earlier, _)| until.max(*earlier));
        let error = error.clone().context(format_args!("gave up on {}", self.backoff.host));
        state.given_up = Some((until, error));
        (state.refusals_in_a_row, state.failed_in_a_row) = (0, 0);
        self.backoff.rescheduled.notify_waiters();
        true
    }

    /// Like [`failed`](Self::failed), for a request that got nothing for as long as `waited`.
    pub(crate) fn timed_out(&self, error: &Error, waited: Duration) {
        // On a slow line, one large download can keep the others waiting.
        let is_busy = self.backoff.state.lock().last_heard.elapsed() < waited / 2;
        if !is_busy && self.failed(error, Duration::ZERO) {
            self.backoff.fell_silent.notify_waiters();
        }
    }
}
