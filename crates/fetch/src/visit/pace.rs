//! What the connections need to know of a visit.

use std::sync::Arc;
use std::time::Duration;

use skillfetch_format::{Error, Result};

use super::memory::Holding;
use crate::Resolver;

/// Decides when a visit sends its requests.
pub trait Pace: Send + Sync {
    /// How long to wait before the next request is sent, or why none may be.
    fn pause(&self) -> Result<Duration>;

    /// Learns how a request ended, and says whether to send it once more.
    fn should_repeat(&self, outcome: Result<Reply, &Error>) -> bool;
}

/// What a [`Pace`] learns of an answer.
#[derive(Clone, Copy, Debug)]
pub struct Reply {
    /// The HTTP status.
    pub status: u16,
    /// How long the server asks to be left alone.
    pub retry_after: Option<Duration>,
}

pub(crate) struct Visit {
    pub(crate) pace: Arc<dyn Pace>,
    pub(crate) holding: Arc<Holding>,
    pub(crate) resolver: Arc<dyn Resolver>,
    /// Known from the start, so that the first answer does not call for a second connection.
    pub(crate) is_public: bool,
}
