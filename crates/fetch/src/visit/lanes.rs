//! Unpacking and parsing, away from the threads that serve connections. The lanes bound the memory
//! for it, and keep ordinary documents from waiting behind huge ones.

use std::sync::Arc;

use parking_lot::Mutex;
use skillfetch_format::{Error, ErrorKind, Result};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::HostClock;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Lane {
    /// Done on the spot, which takes less time than handing it over.
    Small,
    /// As many at once as there are cores.
    Medium,
    /// One at a time. An archive is always here, since it may unpack to anything.
    Large,
}

impl Lane {
    pub(crate) const ALL: [Self; 3] = [Self::Small, Self::Medium, Self::Large];

    pub(crate) const fn max_bytes(self) -> usize {
        match self {
            Self::Small => 32 << 10,
            Self::Medium => 1 << 20,
            Self::Large => usize::MAX,
        }
    }

    pub(crate) fn of(bytes: usize) -> Self {
        Self::ALL.into_iter().find(|lane| bytes <= lane.max_bytes()).unwrap_or(Self::Large)
    }

    /// Runs `work` with no regard to others.
    pub(crate) async fn run<T: Send + 'static>(
        self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T> {
        if self == Self::Small {
            return Ok(work());
        }
        (tokio::task::spawn_blocking(work).await)
            .map_err(|cause| Error::new(ErrorKind::InvalidContent, cause.to_string()))
    }
}

/// The lanes that all visits share.
#[derive(Clone, Debug)]
pub struct Lanes {
    medium: Arc<Semaphore>,
    large: Arc<Semaphore>,
}

impl Lanes {
    /// Lanes for a machine with so many cores.
    pub fn new(cores: usize) -> Self {
        Self { medium: Arc::new(Semaphore::new(cores)), large: Arc::new(Semaphore::new(1)) }
    }
}

/// A visit's place in a lane. It is kept from unpacking a body until the next request, so that the
/// body and all that is made of it count as one.
pub(crate) struct Turn {
    lanes: Lanes,
    clock: Arc<HostClock>,
    place: Mutex<Option<(Lane, Arc<OwnedSemaphorePermit>)>>,
}

impl Turn {
    pub(crate) fn new(lanes: Lanes, clock: Arc<HostClock>) -> Self {
        Self { lanes, clock, place: Mutex::default() }
    }

    pub(crate) fn leave(&self) {
        *self.place.lock() = None;
    }

    pub(crate) async fn run<T: Send + 'static>(
        &self,
        lane: Lane,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T> {
        let places = match lane {
            Lane::Small => return Ok(work()),
            Lane::Medium => &self.lanes.medium,
            Lane::Large => &self.lanes.large,
        };
        if self.place.lock().as_ref().is_none_or(|(held, _)| *held < lane) {
            self.leave();
            let permit = self.clock.excusing(Arc::clone(places).acquire_owned()).await;
            *self.place.lock() = permit.ok().map(|permit| (lane, Arc::new(permit)));
        }
        // The work goes on if the visit runs out of time, and so does its turn.
        let place = self.place.lock().clone();
        lane.run(move || (work(), place).0).await
    }
}

#[cfg(test)]
mod tests {
    use std::pin::pin;

    use futures_util::FutureExt as _;

    use super::*;

    #[tokio::test]
    async fn a_large_document_holds_up_only_large_ones_and_only_until_its_next_request() {
        let lanes = Lanes::new(1);
        let [first, second, third] =
            std::array::from_fn(|_| Turn::new(lanes.clone(), HostClock::new(Arc::default())));
        let thread = || std::thread::current().id();
        assert_ne!(first.run(Lane::Large, thread).await.unwrap(), thread());

        second.run(Lane::Medium, thread).await.unwrap();
        let mut waiting = pin!(second.run(Lane::Large, thread));
        assert!(waiting.as_mut().now_or_never().is_none());
        assert!(second.place.lock().is_none());
        assert_ne!(third.run(Lane::Medium, thread).await.unwrap(), thread());
        first.leave();
        waiting.await.unwrap();
    }
}
