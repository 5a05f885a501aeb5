//! Progress.

use std::path::Path;

use skillfetch_fetch::Source;
use skillfetch_format::{Diagnostic, Entry, Url};

/// What a [`Client`](crate::Client) is doing.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// The listings of a source are being read.
    #[non_exhaustive]
    Discovering {
        /// That source.
        source: &'a Source,
    },
    /// A download has been started.
    #[non_exhaustive]
    DownloadStarted {
        /// The skill.
        entry: &'a Entry,
    },
    /// A download has ended, well or not.
    #[non_exhaustive]
    DownloadEnded {
        /// The skill.
        entry: &'a Entry,
    },
    /// Something on disk that the user should hear of, such as an interrupted command that was undone.
    #[non_exhaustive]
    Remark {
        /// What to tell them.
        remark: &'a Diagnostic,
    },
    /// More of a repository has arrived.
    #[non_exhaustive]
    Receiving {
        /// That repository.
        repository: &'a Url,
        /// All that it has sent so far.
        bytes: usize,
    },
    /// `ssh` or git's credential helper may now prompt on the terminal, until the next event.
    Prompting,
    /// Another process has held a lock for a while, and this one goes on waiting for it.
    #[non_exhaustive]
    Waiting {
        /// The file or the project's folder that is locked.
        path: &'a Path,
    },
}
