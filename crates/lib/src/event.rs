//! Progress.

use skillfetch_fetch::Source;
use skillfetch_format::{Diagnostic, Entry};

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
    /// Something on disk that the user should hear of, such as an interrupted command that was undone.
    Remark(&'a Diagnostic),
}
