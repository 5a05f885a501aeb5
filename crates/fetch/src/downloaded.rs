//! What a download is asked for, and what it gives.

use std::collections::BTreeSet;

use skillfetch_format::{Bundle, Diagnostic, FilePath, Limits, Result};

use crate::archives::OpenArchive;
use crate::body::Reservation;
use crate::{Grants, Held, MemoryBudget};

/// Whether the files that a lone SKILL.md refers to are downloaded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum LinkedFiles {
    /// Only if the skill declares no proof, since they would weaken one.
    #[default]
    UnlessProven,
    /// Always; the review marks them as not covered.
    Always,
    /// Never.
    Never,
}

/// What the downloads of one run have in common.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct DownloadOptions {
    /// The origins beside the publisher's that may be requested.
    pub grants: Grants,
    /// Whether the files that a lone SKILL.md refers to are downloaded.
    pub linked_files: LinkedFiles,
    /// The linked files that an installed copy has. If they are wanted at all, only the site's word
    /// that one is gone drops it.
    pub installed_files: BTreeSet<FilePath>,
    /// The memory that the downloads share.
    pub budget: MemoryBudget,
    pub(crate) archive: OpenArchive,
}

/// A verified skill, with the cache entries that wait for its approval.
#[derive(Debug)]
pub struct Download {
    pub(crate) bundle: Bundle,
    pub(crate) held: Held,
    pub(crate) reservation: Reservation,
}

impl Download {
    /// A skill that came with no request of a site's, and takes its share of `budget`.
    pub fn of(bundle: Bundle, budget: &MemoryBudget, limits: &Limits) -> Result<Self> {
        let mut reservation = budget.reserve();
        reservation.grow(bundle.size(), limits)?;
        reservation.grow_by_overhead(&bundle, limits)?;
        Ok(Self { bundle, held: Held::default(), reservation })
    }

    /// The skill.
    pub fn bundle(&self) -> &Bundle {
        &self.bundle
    }

    /// Adds a remark for the review.
    pub fn remark(&mut self, diagnostic: Diagnostic) {
        self.bundle.remark(diagnostic);
    }

    /// The skill, and what to store once the user has approved it.
    pub fn into_parts(self) -> (Bundle, Held) {
        (self.bundle, self.held)
    }
}
