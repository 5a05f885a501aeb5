//! What a source offers.

use skillfetch_fetch::{Attempt, Discovery};
use skillfetch_format::{Entry, Error, Listing, Origin, Publisher, Result, Revision};

use super::consent::Answers;
use super::tree::TreeOffer;

/// The skills that a source offers. None of a site's has been requested; of a repository's or a
/// folder's, each SKILL.md has been read into memory.
#[derive(Debug)]
pub struct Offer {
    pub(super) listed: Listed,
    /// The publisher of the source as it was typed. The listing may have been found above it.
    pub(crate) asked: Publisher,
    pub(crate) answers: Answers,
}

// Programs may rely on this. The locks around a tree's reader would take it away, though a reading
// that is cut short only leaves files to be fetched again.
impl std::panic::UnwindSafe for Offer {}

/// What listing gave, for each kind of source.
#[derive(Debug)]
pub(super) enum Listed {
    Site(Box<Discovery>),
    Tree(Box<TreeOffer>),
}

impl Offer {
    pub(super) fn of_tree(tree: TreeOffer, answers: Answers) -> Self {
        Self { asked: tree.publisher.clone(), listed: Listed::Tree(Box::new(tree)), answers }
    }

    /// The skills, in the order listed.
    pub fn skills(&self) -> &[Entry] {
        self.listing().skills()
    }

    /// The skills, with the links that may be skills and the remarks on the listings.
    pub fn listing(&self) -> &Listing {
        match &self.listed {
            Listed::Site(discovery) => discovery.listing(),
            Listed::Tree(tree) => &tree.listing,
        }
    }

    /// Who offers them.
    pub fn publisher(&self) -> &Publisher {
        match &self.listed {
            Listed::Site(discovery) => discovery.publisher(),
            Listed::Tree(tree) => &tree.publisher,
        }
    }

    /// The commit that they are listed from, if the source is a repository.
    pub fn revision(&self) -> Option<&Revision> {
        match &self.listed {
            Listed::Site(_) => None,
            Listed::Tree(tree) => tree.revision(),
        }
    }

    /// Every URL that was tried, with what it gave.
    pub fn attempts(&self) -> &[Attempt] {
        match &self.listed {
            Listed::Site(discovery) => discovery.attempts(),
            Listed::Tree(_) => &[],
        }
    }

    /// The origin of `entry`, if it is not the publisher's.
    pub fn other_origin(&self, entry: &Entry) -> Option<Origin> {
        Some(Origin::of(entry.url())).filter(|origin| !self.is_publishers(origin))
    }

    /// Whether `origin` counts as the publisher's, and so needs no grant.
    pub(super) fn is_publishers(&self, origin: &Origin) -> bool {
        match &self.listed {
            Listed::Site(discovery) => discovery.is_publishers(origin),
            Listed::Tree(tree) => *origin == tree.publisher.origin(),
        }
    }

    /// Whether the skills belong to a wider scope than the one asked for, which had none.
    pub(crate) fn is_wider(&self) -> bool {
        match &self.listed {
            Listed::Site(discovery) => discovery.is_wider(),
            Listed::Tree(_) => false,
        }
    }

    /// Why a place that may list skills or their proof could not be read, if one could not.
    pub(crate) fn unread_listing(&self) -> Option<Error> {
        match &self.listed {
            Listed::Site(discovery) => discovery.obstacle(),
            Listed::Tree(_) => None,
        }
    }

    /// Fails if there are only links that may be skills, saying what was tried.
    pub fn require_skills(&self) -> Result<()> {
        match &self.listed {
            _ if !self.skills().is_empty() => Ok(()),
            Listed::Site(discovery) => Err(discovery.no_skills_error()),
            Listed::Tree(tree) => Err(tree.no_skills_error()),
        }
    }
}
