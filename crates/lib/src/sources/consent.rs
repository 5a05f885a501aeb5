//! The questions that come before the review.

use std::collections::BTreeSet;

use skillfetch_fetch::Grants;
use skillfetch_format::{Decision, Error, Origin, Source, Url};

/// Something that approving a plan does not cover.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Question<'a> {
    /// May requests go to an origin that is not the publisher's? None has gone there yet.
    #[non_exhaustive]
    OtherOrigin {
        /// The origin that the user went to.
        publisher: &'a Origin,
        /// The origin that it links or redirects to.
        origin: &'a Origin,
    },
    /// The source has no skills of its own. May those of a wider scope be offered?
    #[non_exhaustive]
    WiderScope {
        /// What the user asked for.
        asked: &'a Source,
        /// The scope that has skills.
        found: &'a Url,
    },
    /// May a source be read that only a lock names, and that is reached over SSH or lies on this
    /// machine outside the project? Anyone may have written the lock.
    #[non_exhaustive]
    RecordedSource {
        /// That source.
        source: &'a Source,
    },
    /// The source's skills are in an index whose `$schema` is not known. May it be read anyway?
    /// Its hashes are then checked as usual.
    #[non_exhaustive]
    UnknownSchema {
        /// What a no ends with. It names the index and the schema.
        cause: &'a Error,
    },
}

/// Whoever answers [`Question`]s; usually a person.
pub trait Consent {
    /// Puts `question` and waits for the answer.
    fn ask(&mut self, question: Question<'_>) -> impl Future<Output = Decision> + Send;
}

impl<T: Consent> Consent for &mut T {
    fn ask(&mut self, question: Question<'_>) -> impl Future<Output = Decision> + Send {
        (**self).ask(question)
    }
}

impl<T: Consent> Consent for Box<T> {
    fn ask(&mut self, question: Question<'_>) -> impl Future<Output = Decision> + Send {
        (**self).ask(question)
    }
}

/// Says no to every question, so only the publisher's own origin and scope are used.
#[derive(Clone, Copy, Debug)]
pub struct RefuseFurtherConsent;

impl Consent for RefuseFurtherConsent {
    async fn ask(&mut self, _: Question<'_>) -> Decision {
        Decision::Decline
    }
}

/// The answers about origins so far, so that none is asked for twice.
#[derive(Clone, Debug, Default)]
pub(crate) struct Answers {
    pub(crate) grants: Grants,
    refused: BTreeSet<Origin>,
}

impl Answers {
    pub(crate) fn new(grants: Grants) -> Self {
        Self { grants, refused: BTreeSet::new() }
    }

    /// Takes over the refusals of `other`, and its grants that are not among those `approved` for
    /// one skill alone.
    pub(crate) fn learn(&mut self, other: Self, approved: &BTreeSet<Origin>) {
        self.refused = other.refused;
        self.grants.extend(other.grants.into_iter().filter(|origin| !approved.contains(origin)));
    }

    /// Whether `error` is for want of a grant that is given now, so that another try makes sense.
    pub(crate) async fn resolve(
        &mut self,
        error: &Error,
        publisher: &Origin,
        consent: &mut impl Consent,
    ) -> bool {
        let Some(origin) = error.origin().filter(|origin| !self.refused.contains(origin)) else {
            return false;
        };
        if self.grants.contains(origin)
            || consent.ask(Question::OtherOrigin { publisher, origin }).await == Decision::Approve
        {
            self.grants.allow(origin.clone());
            return true;
        }
        self.refused.insert(origin.clone());
        false
    }
}
