//! Reading a body within the limits.

use std::io::Read as _;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use std::time::Duration;

use bytes::Bytes;
use flate2::bufread::MultiGzDecoder;
use skillfetch_format::{
    Bundle, Error, ErrorKind, FilePath, Limit, Limits, Result, is_archive, is_bare_tar,
};

use crate::visit::{Holding, Loan};

/// RFC 9309 wants 500 KiB of a robots.txt read. The rest shows that its last line is cut off.
const ROBOTS_BYTES: usize = 501 << 10;

// What the plan, the review and its JSON hold for a skill and for a file, as measured.
const SKILL_OVERHEAD: usize = 32 << 10;
const FILE_OVERHEAD: usize = 4 << 10;
const PATH_COPIES: usize = 12;
const FRONTMATTER_FACTOR: usize = 32;
/// Up to this much is not counted, so that a small limit is one on the skills' own bytes.
const FREE_OVERHEAD: usize = 16 << 20;

/// What a request is for, which decides its limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Purpose {
    Listing,
    /// A SKILL.md or an archive.
    Skill,
    /// A file beside a SKILL.md, or an answer of a git server.
    File,
    Robots,
}

impl Purpose {
    /// The limit for a body that starts with `start`. A robots.txt is cut off instead.
    pub(crate) fn limit(self, start: &[u8]) -> Option<Limit> {
        match self {
            Self::Listing => Some(Limit::ListingBytes),
            Self::Skill if start.len() >= 4 && !is_archive(start) => Some(Limit::SkillMdBytes),
            Self::Skill | Self::File => Some(Limit::DownloadBytes),
            Self::Robots => None,
        }
    }

    pub(crate) fn check(self, body: &[u8], limits: &Limits) -> Result<()> {
        self.limit(body).map_or(Ok(()), |limit| limits.check(limit, body.len()))
    }
}

/// The memory that the downloads of one run share.
#[derive(Clone, Debug, Default)]
pub struct MemoryBudget {
    used: Arc<AtomicUsize>,
    /// The overhead so far, whether or not it was counted.
    overhead: Arc<AtomicUsize>,
}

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
        limits.get(Limit::MemoryBytes).saturating_sub(self.used.load(Ordering::Relaxed) as u64)
    }
}

impl Reservation {
    pub(crate) fn grow(&mut self, bytes: usize, limits: &Limits) -> Result<()> {
        self.bytes += bytes;
        limits
            .check(Limit::MemoryBytes, self.budget.used.fetch_add(bytes, Ordering::Relaxed) + bytes)
    }

    /// Counts what a skill costs beside its bytes until it is installed. Without that, a site could
    /// fill the memory with empty files.
    pub(crate) fn grow_by_overhead(&mut self, bundle: &Bundle, limits: &Limits) -> Result<()> {
        let main = bundle.files().get(&FilePath::skill_md()).map_or(0, |file| file.bytes().len());
        let body = bundle.skill_md().body().len();
        let files =
            bundle.files().keys().map(|path| FILE_OVERHEAD + PATH_COPIES * path.as_str().len());
        let bytes = SKILL_OVERHEAD
            + 2 * body
            + FRONTMATTER_FACTOR * main.saturating_sub(body)
            + files.sum::<usize>();
        let total = self.budget.overhead.fetch_add(bytes, Ordering::Relaxed) + bytes;
        self.grow(bytes.min(total.saturating_sub(FREE_OVERHEAD)), limits)
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        self.budget.used.fetch_sub(self.bytes, Ordering::Relaxed);
    }
}

/// A body that is checked against its limits as it grows.
pub(crate) struct Sink<'a> {
    bytes: Vec<u8>,
    purpose: Purpose,
    limits: &'a Limits,
    reservation: Reservation,
    loan: Option<Loan<'a>>,
}

impl<'a> Sink<'a> {
    pub(crate) fn new(
        purpose: Purpose,
        limits: &'a Limits,
        budget: &MemoryBudget,
        holding: Option<&'a Holding>,
    ) -> Self {
        let (reservation, loan) = (budget.reserve(), holding.map(Holding::loan));
        Self { bytes: Vec::new(), purpose, limits, reservation, loan }
    }

    pub(crate) fn len(&self) -> usize {
        self.bytes.len()
    }

    /// Whether the rest of the body is of no interest.
    pub(crate) fn is_full(&self) -> bool {
        self.purpose == Purpose::Robots && self.bytes.len() >= ROBOTS_BYTES
    }

    /// The time spent waiting for memory.
    pub(crate) fn waited(&self) -> Duration {
        self.loan.as_ref().map_or(Duration::ZERO, |loan| loan.waited)
    }

    pub(crate) async fn push(&mut self, chunk: &[u8]) -> Result<()> {
        if let Some(loan) = &mut self.loan {
            loan.grow(chunk.len()).await;
        }
        self.reservation.grow(chunk.len(), self.limits)?;
        self.bytes.extend_from_slice(chunk);
        self.purpose.check(&self.bytes, self.limits)
    }

    /// Undoes the `Content-Encoding`, if there is one.
    pub(crate) async fn finish(mut self, encoding: &str) -> Result<Bytes> {
        const CODINGS: [&str; 6] = ["gzip", "x-gzip", "br", "deflate", "zstd", "compress"];
        // Some servers put a character set here.
        let lower = encoding.to_ascii_lowercase();
        let codings: Vec<&str> =
            lower.split(',').map(str::trim).filter(|name| CODINGS.contains(name)).collect();
        match codings[..] {
            [] => {}
            ["gzip" | "x-gzip"] if self.bytes.is_empty() => {}
            ["gzip" | "x-gzip"] => Box::pin(self.gunzip()).await?,
            _ => {
                let message =
                    format!("the server used the encoding `{encoding}`, which was not asked for");
                return Err(Error::new(ErrorKind::InvalidContent, message));
            }
        }
        self.bytes.shrink_to_fit();
        Ok(self.bytes.into())
    }

    async fn gunzip(&mut self) -> Result<()> {
        let encoded = std::mem::take(&mut self.bytes);
        let mut reader = MultiGzDecoder::new(encoded.as_slice());
        while !self.is_full() {
            let mut chunk = Vec::new();
            (&mut reader).take(32 * 1024).read_to_end(&mut chunk).map_err(|cause| {
                Error::new(
                    ErrorKind::Truncated,
                    format!("the compressed body is cut off or damaged: {cause}"),
                )
            })?;
            // Servers often label a .tar.gz as an encoded tar. Its hash is that of the .tar.gz.
            if self.bytes.is_empty() && self.purpose == Purpose::Skill && is_bare_tar(&chunk) {
                drop(reader);
                self.bytes = encoded;
                break;
            }
            if chunk.is_empty() {
                break;
            }
            self.push(&chunk).await?;
        }
        Ok(())
    }
}
