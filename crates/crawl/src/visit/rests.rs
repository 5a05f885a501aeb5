//! What hosts have asked for that outlasts a visit: a list may name one host several times.

use std::collections::HashMap;

use parking_lot::Mutex;
use skillfetch_format::Error;
use tokio::time::Instant;
use url::Origin;

/// A time in which a host is left alone.
#[derive(Clone)]
pub(super) struct Rest {
    pub(super) until: Instant,
    /// With one, a visit in that time ends with it. Without, it waits.
    pub(super) dismissal: Option<Error>,
}

#[derive(Default)]
pub(super) struct Rests(Mutex<HashMap<Origin, Rest>>);

impl Rests {
    pub(super) fn of(&self, origin: &Origin) -> Option<Rest> {
        self.0.lock().get(origin).filter(|rest| rest.until > Instant::now()).cloned()
    }

    pub(super) fn grant(&self, origin: Origin, rest: Rest) {
        let mut hosts = self.0.lock();
        // Only when the map would grow, which keeps the cost for each host constant.
        if hosts.len() == hosts.capacity() {
            let now = Instant::now();
            hosts.retain(|_, rest| rest.until > now);
            let room = hosts.len();
            hosts.reserve(room);
        }
        hosts.insert(origin, rest);
    }
}
