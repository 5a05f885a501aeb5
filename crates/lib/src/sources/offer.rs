//! What a source offers, and picking from it.

use skillfetch_fetch::{Attempt, Discovery};
use skillfetch_format::{Entry, Error, ErrorKind, Listing, Origin, Publisher, Result};

use super::consent::Answers;

/// The skills that a source offers. None of them has been requested.
#[derive(Debug)]
pub struct Offer {
    pub(super) listed: Listed,
    /// The publisher of the source as it was typed. The listing may have been found above it.
    pub(crate) asked: Publisher,
    pub(crate) answers: Answers,
}

/// What listing gave, for each kind of source.
#[derive(Debug)]
pub(super) enum Listed {
    Site(Discovery),
}

impl Offer {
    /// The skills, in the order listed.
    pub fn skills(&self) -> &[Entry] {
        self.listing().skills()
    }

    /// The skills, with the links that may be skills and the remarks on the listings.
    pub fn listing(&self) -> &Listing {
        match &self.listed {
            Listed::Site(discovery) => discovery.listing(),
        }
    }

    /// Who offers them.
    pub fn publisher(&self) -> &Publisher {
        match &self.listed {
            Listed::Site(discovery) => discovery.publisher(),
        }
    }

    /// Every URL that was tried, with what it gave.
    pub fn attempts(&self) -> &[Attempt] {
        match &self.listed {
            Listed::Site(discovery) => discovery.attempts(),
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
        }
    }

    /// Whether the skills belong to a wider scope than the one asked for, which had none.
    pub(crate) fn is_wider(&self) -> bool {
        match &self.listed {
            Listed::Site(discovery) => discovery.is_wider(),
        }
    }

    /// Why a place that may list skills or their proof could not be read, if one could not.
    pub(crate) fn unread_listing(&self) -> Option<Error> {
        match &self.listed {
            Listed::Site(discovery) => discovery.obstacle(),
        }
    }

    /// Fails if there are only links that may be skills, saying what was tried.
    pub fn require_skills(&self) -> Result<()> {
        match &self.listed {
            _ if !self.skills().is_empty() => Ok(()),
            Listed::Site(discovery) => Err(discovery.no_skills_error()),
        }
    }

    /// The skill, or else the doubtful link, whose name, title or URL is `wanted`.
    pub fn find(&self, wanted: &str) -> Result<&Entry> {
        let tests: [fn(&Entry, &str) -> bool; 2] =
            [|entry, wanted| entry.name() == wanted, Entry::answers_to];
        for entries in [self.skills(), self.listing().other_links()] {
            for test in tests {
                match entries.iter().filter(|entry| test(entry, wanted)).collect::<Vec<_>>()[..] {
                    [] => {}
                    [entry] => return Ok(entry),
                    ref several => {
                        let error = Error::new(
                            ErrorKind::Conflict,
                            "several skills of the listing have that name",
                        )
                        .with_hint("give the URL of one in place of the name");
                        return Err(several
                            .iter()
                            .take(10)
                            .fold(error, |error, entry| error.with_detail(entry.url())));
                    }
                }
            }
        }
        let mut names: Vec<&str> = self.skills().iter().take(10).map(Entry::name).collect();
        names.extend((self.skills().len() > names.len()).then_some("and more, which --list shows"));
        let error = Error::new(
            ErrorKind::UnknownSkill,
            format!("{} lists no such skill", self.publisher()),
        );
        Err(if names.is_empty() {
            error
        } else {
            error.with_hint(format!("it lists {}", names.join(", ")))
        })
    }
}
