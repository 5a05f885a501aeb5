//! What a source offers, and picking from it.

use skillfetch_fetch::{Attempt, Discovery, Fetcher, Source};
use skillfetch_format::{Decision, Entry, Error, ErrorKind, Listing, Origin, Publisher, Result};

use crate::consent::Answers;
use crate::{Client, Consent, Event, Question};

/// The skills that a source offers. None of them has been requested.
#[derive(Debug)]
pub struct Offer {
    pub(crate) discovery: Discovery,
    pub(crate) answers: Answers,
}

impl Client {
    /// Finds what `source` offers. If it has no skills, the error says what was tried.
    pub async fn discover(&self, source: &Source, consent: &mut impl Consent) -> Result<Offer> {
        let offer = self
            .discover_by(&self.0.fetcher, source, Answers::new(self.0.grants.clone()), consent)
            .await?;
        let found = offer.publisher().source();
        if offer.discovery.is_wider()
            && consent.ask(Question::WiderScope { asked: source, found }).await != Decision::Approve
        {
            return Err(Error::new(
                ErrorKind::WiderScope,
                format!("{source} offers no skills, but the wider scope {found} does"),
            )
            .with_hint(format!("to use those, run `skillfetch {found}`")));
        }
        Ok(offer)
    }

    pub(crate) async fn discover_by(
        &self,
        fetcher: &Fetcher,
        source: &Source,
        mut answers: Answers,
        consent: &mut impl Consent,
    ) -> Result<Offer> {
        loop {
            self.emit(Event::Discovering { source });
            match fetcher.discover(source, &answers.grants).await {
                Ok(discovery) => return Ok(Offer { discovery, answers }),
                Err(error) if answers.resolve(&error, &source.origin(), consent).await => {}
                Err(error) => return Err(error),
            }
        }
    }
}

impl Offer {
    /// The skills, in the order listed.
    pub fn skills(&self) -> &[Entry] {
        self.listing().skills()
    }

    /// The skills, with the links that may be skills and the remarks on the listings.
    pub fn listing(&self) -> &Listing {
        self.discovery.listing()
    }

    /// Who offers them.
    pub fn publisher(&self) -> &Publisher {
        self.discovery.publisher()
    }

    /// Every URL that was tried, with what it gave.
    pub fn attempts(&self) -> &[Attempt] {
        self.discovery.attempts()
    }

    /// The origin of `entry`, if it is not the publisher's.
    pub fn other_origin(&self, entry: &Entry) -> Option<Origin> {
        Some(Origin::of(entry.url())).filter(|origin| !self.discovery.is_publishers(origin))
    }

    /// Fails if there are only links that may be skills, saying what was tried.
    pub fn require_skills(&self) -> Result<()> {
        if self.skills().is_empty() { Err(self.discovery.no_skills_error()) } else { Ok(()) }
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
            format!("{} lists no such skill", self.publisher().origin()),
        );
        Err(if names.is_empty() {
            error
        } else {
            error.with_hint(format!("it lists {}", names.join(", ")))
        })
    }
}
