//! Progress.

use skillfetch_fetch::Source;
use skillfetch_format::Entry;

/// What a [`Client`](crate::Client) is doing.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// The listings of a source are being read.
    Discovering(&'a Source),
    /// A download has been started.
    DownloadStarted(&'a Entry),
    /// A download has ended, well or not.
    DownloadEnded(&'a Entry),
}
