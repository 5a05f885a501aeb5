//! Websites as sources.

mod get;
mod locked;
mod stronger;

use skillfetch_fetch::{Discovery, DownloadOptions, Fetcher, Grants, MemoryBudget};
use skillfetch_format::{Decision, NextStep, Publisher, Result, Source, UnknownSchema};

pub(super) use self::stronger::drop_weaker;
use super::consent::{Answers, Consent, Question};
use super::offer::{Listed, Offer};
use crate::{Client, Event};

const DOWNLOADS_AT_ONCE: usize = 32;

pub(super) struct Sites<'a> {
    client: &'a Client,
    fetcher: Fetcher,
    /// Its clones share their budget of memory.
    shared: DownloadOptions,
}

impl<'a> Sites<'a> {
    pub(super) fn new(client: &'a Client, fetcher: Fetcher, budget: MemoryBudget) -> Self {
        let mut shared = DownloadOptions::default();
        shared.budget = budget;
        Self { client, fetcher, shared }
    }

    pub(super) async fn list(
        &self,
        source: &Source,
        mut answers: Answers,
        consent: &mut impl Consent,
    ) -> Result<Offer> {
        let mut fetcher = self.fetcher.clone();
        loop {
            self.client.emit(Event::Discovering { source });
            match discover(&fetcher, source, &answers.grants).await {
                Ok(discovery) => {
                    let asked = Publisher::of(source.clone());
                    return Ok(Offer { listed: Listed::Site(Box::new(discovery)), asked, answers });
                }
                Err(error) if answers.resolve(&error, &source.origin(), consent).await => {}
                Err(error)
                    if error.next_steps().contains(&NextStep::AnySchema)
                        && fetcher.settings().unknown_schema == UnknownSchema::Skip
                        && consent.ask(Question::UnknownSchema { cause: &error }).await
                            == Decision::Approve =>
                {
                    fetcher = fetcher.with_unknown_schema(UnknownSchema::Read);
                }
                Err(error) => return Err(error),
            }
        }
    }
}

async fn discover(fetcher: &Fetcher, source: &Source, grants: &Grants) -> Result<Discovery> {
    let mut discovery = fetcher.discover(source, grants).await?;
    Box::pin(fetcher.look_into_archive(&mut discovery, grants)).await?;
    Ok(discovery)
}
