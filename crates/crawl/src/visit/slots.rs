//! How many visits may go on at once: in all, and at one address.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::net::IpAddr;
use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

/// Visits that wait for their address hold no slot, so that a crowded one stalls no other.
const MAX_WAITING: usize = 8192;
/// Two open connections, and two for IPv6 and IPv4: to look up or connect. A body's file needs less.
const FILES_PER_VISIT: usize = 4;
const FILES_PER_THREAD: usize = 4;
/// The standard streams, the list, the database, NATS, and what the parent process left open.
const OTHER_FILES: usize = 32;

/// Raises the open-file limit as far as needed and allowed, and gives the concurrency that fits.
pub(super) fn fit_open_files(wanted: usize, threads: usize) -> usize {
    let reserved = OTHER_FILES + threads * FILES_PER_THREAD;
    let needed = wanted * FILES_PER_VISIT + reserved;
    let limit = rlimit::increase_nofile_limit(needed as u64).ok();
    let limit = limit.and_then(|limit| usize::try_from(limit).ok()).unwrap_or(needed);
    (limit.saturating_sub(reserved) / FILES_PER_VISIT).min(wanted).max(1)
}

pub(super) struct Slots {
    visits: Arc<Semaphore>,
    active: Arc<Semaphore>,
    per_address: usize,
    /// Only addresses that a visit is at, or waits for.
    addresses: Mutex<HashMap<IpAddr, Gate>>,
}

struct Gate {
    permits: Arc<Semaphore>,
    users: usize,
}

/// The right to make one visit, given back when dropped. The semaphores are never closed.
pub(crate) struct Admission {
    slots: Arc<Slots>,
    _visit: Option<OwnedSemaphorePermit>,
    active: Option<OwnedSemaphorePermit>,
    address: Option<IpAddr>,
    turn: Option<OwnedSemaphorePermit>,
}

impl Slots {
    pub(super) fn new(concurrency: usize, per_address: usize) -> Arc<Self> {
        Arc::new(Self {
            visits: Arc::new(Semaphore::new(concurrency + MAX_WAITING)),
            active: Arc::new(Semaphore::new(concurrency)),
            per_address,
            addresses: Mutex::default(),
        })
    }

    pub(super) async fn admit(self: &Arc<Self>) -> Admission {
        let visit = Arc::clone(&self.visits).acquire_owned().await.ok();
        let active = Arc::clone(&self.active).acquire_owned().await.ok();
        Admission { slots: Arc::clone(self), _visit: visit, active, address: None, turn: None }
    }
}

impl Admission {
    /// Waits for a turn at `address`.
    pub(super) async fn enter(&mut self, address: IpAddr) {
        let permits = {
            let mut addresses = self.slots.addresses.lock();
            let new =
                || Gate { permits: Arc::new(Semaphore::new(self.slots.per_address)), users: 0 };
            let gate = addresses.entry(address).or_insert_with(new);
            gate.users += 1;
            Arc::clone(&gate.permits)
        };
        self.address = Some(address);
        self.turn = Arc::clone(&permits).try_acquire_owned().ok();
        if self.turn.is_none() {
            self.active = None;
            self.turn = permits.acquire_owned().await.ok();
            self.active = Arc::clone(&self.slots.active).acquire_owned().await.ok();
        }
    }
}

impl Drop for Admission {
    fn drop(&mut self) {
        let Some(address) = self.address else { return };
        if let Entry::Occupied(mut gate) = self.slots.addresses.lock().entry(address) {
            gate.get_mut().users -= 1;
            if gate.get().users == 0 {
                gate.remove();
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt as _;

    use super::*;

    #[tokio::test]
    async fn a_visit_that_waits_for_its_address_leaves_its_slot_to_another() {
        let (slots, crowded) = (Slots::new(2, 1), IpAddr::from([127, 0, 0, 1]));
        let (mut first, mut second) = (slots.admit().await, slots.admit().await);
        assert!(slots.admit().now_or_never().is_none());
        first.enter(crowded).await;
        let mut waiting = Box::pin(second.enter(crowded));
        assert!(waiting.as_mut().now_or_never().is_none());
        assert!(slots.admit().now_or_never().is_some());

        drop(first);
        assert!(waiting.now_or_never().is_some());
        drop(second);
        assert!(slots.addresses.lock().is_empty());
    }
}
