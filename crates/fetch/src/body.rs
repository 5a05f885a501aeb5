//! Reading a body within the limits.

use std::io::Read as _;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use bytes::Bytes;
use flate2::bufread::MultiGzDecoder;
use skillfetch_format::{Error, ErrorKind, Limit, Limits, Result, is_archive, is_bare_tar};

/// What a request is for, which decides its limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Purpose {
    Listing,
    /// A SKILL.md or an archive.
    Skill,
    /// A file beside a SKILL.md.
    File,
}

impl Purpose {
    /// The limit for a body that starts with `start`.
    pub(crate) fn limit(self, start: &[u8]) -> Limit {
        match self {
            Self::Listing => Limit::ListingBytes,
            Self::Skill if start.len() >= 4 && !is_archive(start) => Limit::SkillMdBytes,
            Self::Skill | Self::File => Limit::DownloadBytes,
        }
    }
}

/// The memory that the downloads of one run share.
#[derive(Clone, Debug, Default)]
pub struct MemoryBudget(Arc<AtomicUsize>);

/// A part of the budget, given back when dropped.
#[derive(Debug)]
pub(crate) struct Reservation {
    budget: MemoryBudget,
    bytes: usize,
}

impl MemoryBudget {
    pub(crate) fn reserve(&self) -> Reservation {
        Reservation { budget: self.clone(), bytes: 0 }
    }

    pub(crate) fn left(&self, limits: &Limits) -> u64 {
        limits.get(Limit::MemoryBytes).saturating_sub(self.0.load(Ordering::Relaxed) as u64)
    }
}

impl Reservation {
    pub(crate) fn grow(&mut self, bytes: usize, limits: &Limits) -> Result<()> {
        self.bytes += bytes;
        limits.check(Limit::MemoryBytes, self.budget.0.fetch_add(bytes, Ordering::Relaxed) + bytes)
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        self.budget.0.fetch_sub(self.bytes, Ordering::Relaxed);
    }
}

/// A body that is checked against its limits as it grows.
pub(crate) struct Sink<'a> {
    bytes: Vec<u8>,
    purpose: Purpose,
    limits: &'a Limits,
    reservation: Reservation,
}

impl<'a> Sink<'a> {
    pub(crate) fn new(purpose: Purpose, limits: &'a Limits, budget: &MemoryBudget) -> Self {
        Self { bytes: Vec::new(), purpose, limits, reservation: budget.reserve() }
    }

    pub(crate) fn push(&mut self, chunk: &[u8]) -> Result<()> {
        self.reservation.grow(chunk.len(), self.limits)?;
        self.bytes.extend_from_slice(chunk);
        self.limits.check(self.purpose.limit(&self.bytes), self.bytes.len())
    }

    /// Undoes the `Content-Encoding`, if there is one.
    pub(crate) fn finish(mut self, encoding: &str) -> Result<Bytes> {
        match encoding.trim().to_ascii_lowercase().as_str() {
            "gzip" | "x-gzip" if !self.bytes.is_empty() => self.gunzip(),
            "br" | "deflate" | "zstd" | "compress" => {
                let message =
                    format!("the server used the encoding `{encoding}`, which was not asked for");
                Err(Error::new(ErrorKind::InvalidContent, message))
            }
            // Some servers put a character set here.
            _ => {
                self.bytes.shrink_to_fit();
                Ok(self.bytes.into())
            }
        }
    }

    fn gunzip(self) -> Result<Bytes> {
        let mut decoded = Sink::new(self.purpose, self.limits, &self.reservation.budget);
        let mut reader = MultiGzDecoder::new(self.bytes.as_slice());
        loop {
            let mut chunk = Vec::new();
            (&mut reader).take(64 * 1024).read_to_end(&mut chunk).map_err(|cause| {
                Error::new(
                    ErrorKind::Truncated,
                    format!("the compressed body is cut off or damaged: {cause}"),
                )
            })?;
            // Servers often label a .tar.gz as an encoded tar. Its hash is that of the .tar.gz.
            if decoded.bytes.is_empty() && self.purpose == Purpose::Skill && is_bare_tar(&chunk) {
                drop(reader);
                return self.finish("");
            }
            if chunk.is_empty() {
                return decoded.finish("");
            }
            decoded.push(&chunk)?;
        }
    }
}
