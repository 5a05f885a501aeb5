//! When a visit sends its requests.

use std::time::Duration;

use skillfetch_format::{Error, Result};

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
