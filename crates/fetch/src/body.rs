//! Reading a body within the limits.

use std::io::Read as _;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use bytes::Bytes;
use flate2::bufread::MultiGzDecoder;
use skillfetch_format::{
    Bundle, Error, ErrorKind, FilePath, Limit, Limits, Result, is_archive, is_bare_tar,
};

use crate::spool::Spool;
use crate::visit::{Lane, Visit};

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

    /// Checks a body of `length` bytes that starts with `start`.
    pub(crate) fn check(self, start: &[u8], length: usize, limits: &Limits) -> Result<()> {
        self.limit(start).map_or(Ok(()), |limit| limits.check(limit, length))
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
    spool: Spool,
    purpose: Purpose,
    limits: &'a Limits,
    reservation: Reservation,
    visit: Option<&'a Visit>,
}

impl<'a> Sink<'a> {
    pub(crate) fn new(
        purpose: Purpose,
        limits: &'a Limits,
        budget: &MemoryBudget,
        visit: Option<&'a Visit>,
    ) -> Self {
        let (spool, reservation) = (Spool::new(visit.is_some()), budget.reserve());
        Self { spool, purpose, limits, reservation, visit }
    }

    pub(crate) fn len(&self) -> usize {
        self.spool.len()
    }

    /// Whether the rest of the body is of no interest.
    pub(crate) fn is_full(&self) -> bool {
        self.purpose == Purpose::Robots && self.len() >= ROBOTS_BYTES
    }

    pub(crate) fn push(&mut self, chunk: &[u8]) -> Result<()> {
        self.reservation.grow(chunk.len(), self.limits)?;
        self.spool.push(chunk)?;
        self.purpose.check(self.spool.start(), self.len(), self.limits)
    }

    /// The whole body, with its `Content-Encoding` undone.
    pub(crate) async fn finish(mut self, encoding: &str) -> Result<Bytes> {
        let (visit, is_gzip) = (self.visit, is_gzip(encoding)? && self.len() > 0);
        let plain = if is_gzip { None } else { self.spool.take_whole() };
        let mut body = match plain {
            Some(body) => body,
            None => Box::pin(self.unpack(is_gzip)).await?,
        };
        body.shrink_to_fit();
        Ok(match visit {
            Some(visit) => visit.holding.counting(body),
            None => body.into(),
        })
    }

    /// The size shows only while unpacking, so a visit tries one lane after the other.
    async fn unpack(self, is_gzip: bool) -> Result<Vec<u8>> {
        let Self { spool, purpose, visit, .. } = self;
        let mut least = Lane::of(spool.len());
        if least > Lane::Small && purpose == Purpose::Skill && is_archive(spool.start()) {
            least = Lane::Large;
        }
        let (limits, budget) = (self.limits.clone(), self.reservation.budget.clone());
        let packed = Arc::new(Packed { spool, is_gzip, purpose, limits, budget });
        if let Some(visit) = visit {
            for lane in Lane::ALL.into_iter().filter(|lane| *lane >= least) {
                let packed = Arc::clone(&packed);
                let body = visit.turn.run(lane, move || packed.unpack(lane.max_bytes())).await??;
                if body.len() <= lane.max_bytes() {
                    return Ok(body);
                }
            }
        }
        packed.unpack(usize::MAX)
    }
}

fn is_gzip(encoding: &str) -> Result<bool> {
    const CODINGS: [&str; 6] = ["gzip", "x-gzip", "br", "deflate", "zstd", "compress"];
    // Some servers put a character set here.
    let lower = encoding.to_ascii_lowercase();
    let codings: Vec<&str> =
        lower.split(',').map(str::trim).filter(|name| CODINGS.contains(name)).collect();
    match codings[..] {
        [] => Ok(false),
        ["gzip" | "x-gzip"] => Ok(true),
        _ => Err(Error::new(
            ErrorKind::InvalidContent,
            format!("the server used the encoding `{encoding}`, which was not asked for"),
        )),
    }
}

/// A body that has arrived, and is compressed or on disk.
struct Packed {
    spool: Spool,
    is_gzip: bool,
    purpose: Purpose,
    limits: Limits,
    budget: MemoryBudget,
}

impl Packed {
    /// Stops once it has more than `enough` bytes.
    fn unpack(&self, enough: usize) -> Result<Vec<u8>> {
        let encoded = self.spool.load()?;
        if !self.is_gzip {
            return Ok(encoded.into_owned());
        }
        let enough =
            if self.purpose == Purpose::Robots { enough.min(ROBOTS_BYTES) } else { enough };
        let mut reader = MultiGzDecoder::new(&encoded[..]);
        let (mut body, mut reservation) = (Vec::new(), self.budget.reserve());
        while body.len() <= enough {
            let added = (&mut reader).take(32 << 10).read_to_end(&mut body).map_err(|cause| {
                Error::new(
                    ErrorKind::Truncated,
                    format!("the compressed body is cut off or damaged: {cause}"),
                )
            })?;
            // Servers often label a .tar.gz as an encoded tar. Its hash is that of the .tar.gz.
            if added == body.len() && self.purpose == Purpose::Skill && is_bare_tar(&body) {
                drop(reader);
                return Ok(encoded.into_owned());
            }
            if added == 0 {
                break;
            }
            reservation.grow(added, &self.limits)?;
            self.purpose.check(&body, body.len(), &self.limits)?;
        }
        Ok(body)
    }
}
