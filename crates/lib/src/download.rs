//! Downloading the picked skills, with those that they include.

use futures_util::stream::{self, StreamExt as _};
use skillfetch_fetch::{Download, DownloadOptions, Fetcher};
use skillfetch_format::{Bundle, Entry, Error, Result, SkillName};

use crate::consent::Answers;
use crate::family::{Family, Ties};
use crate::options::linked_files;
use crate::wanted::Wanted;
use crate::{Client, Consent, Event, Failure, Offer, Options, RequiredProof};

pub(crate) const DOWNLOADS_AT_ONCE: usize = 16;

/// Verified skills in memory, and those that failed. Nothing of them is on disk.
#[derive(Debug)]
pub struct Downloads {
    pub(crate) skills: Vec<(Ties, Download)>,
    pub(crate) failures: Vec<Failure>,
    /// Why a listing that may declare proof for them could not be read.
    pub(crate) obstacle: Option<Error>,
}

impl Downloads {
    /// The skills that verified.
    pub fn bundles(&self) -> impl Iterator<Item = &Bundle> {
        self.skills.iter().map(|(_, download)| download.bundle())
    }

    /// The skills that did not.
    pub fn failures(&self) -> &[Failure] {
        &self.failures
    }
}

/// Downloads from one offer that share their grants and their memory.
pub(crate) struct Batch<'a> {
    pub(crate) client: &'a Client,
    pub(crate) fetcher: &'a Fetcher,
    pub(crate) offer: &'a Offer,
    pub(crate) answers: Answers,
    pub(crate) shared: DownloadOptions,
    pub(crate) required_proof: Option<RequiredProof>,
}

impl Client {
    /// Downloads and verifies `picked`, concurrently, with the skills that they include. One that
    /// fails does not stop the others. `consent` is asked before a request goes to another origin.
    pub async fn download(
        &self,
        offer: &Offer,
        picked: &[&Entry],
        options: &Options,
        consent: &mut impl Consent,
    ) -> Downloads {
        let mut batch = Batch {
            client: self,
            fetcher: &self.0.fetcher,
            offer,
            answers: offer.answers.clone(),
            shared: DownloadOptions::default(),
            required_proof: self.required_proof(options),
        };
        let copies = self.copies(offer, options).await;
        let mut family = Family::new(offer, picked);
        let mut round = family.admit(picked.iter().copied());
        while !round.is_empty() {
            // A skill is installed under the name in its SKILL.md, which is nearly always the listed one.
            let mut guesses = Vec::new();
            for entry in &round {
                guesses.push(copies.wanted(
                    entry,
                    SkillName::slug(entry.name()).as_ref(),
                    family.is_picked(entry),
                ));
            }
            let mut outcomes = batch.download_all(&guesses, consent).await;
            for (guess, outcome) in guesses.iter().zip(&mut outcomes) {
                let Ok(download) = outcome else { continue };
                let wanted = copies.wanted(
                    guess.entry,
                    Some(download.bundle().name()),
                    family.is_picked(guess.entry),
                );
                if wanted != *guess {
                    *outcome = batch.download_all(&[wanted], consent).await.remove(0);
                }
            }
            round = family.record(round, outcomes);
        }
        family.finish()
    }

    pub(crate) fn required_proof(&self, options: &Options) -> Option<RequiredProof> {
        options.required_proof.max(self.0.config.require)
    }
}

impl Batch<'_> {
    /// Downloads each skill, and answers in the same order.
    pub(crate) async fn download_all(
        &mut self,
        wanted: &[Wanted<'_>],
        consent: &mut impl Consent,
    ) -> Vec<Result<Download>> {
        let publisher = self.offer.publisher().origin();
        // The origins that the listing names are asked about first, so downloads run undisturbed.
        for Wanted { entry, .. } in wanted {
            while let Err(error) = self.check(entry)
                && self.answers.resolve(&error, &publisher, consent).await
            {}
        }
        let mut started = Vec::new();
        for skill in wanted {
            started.push(self.download(skill));
        }
        let mut outcomes: Vec<Result<Download>> =
            stream::iter(started).buffered(DOWNLOADS_AT_ONCE).collect().await;
        // Those that a redirect leads to are known only now.
        for (skill, outcome) in wanted.iter().zip(&mut outcomes) {
            while let Err(error) = &*outcome
                && self.answers.resolve(error, &publisher, consent).await
            {
                *outcome = self.download(skill).await;
            }
        }
        outcomes
    }

    fn check(&self, entry: &Entry) -> Result<()> {
        if let Some(required) = self.required_proof.filter(|_| entry.defect().is_none()) {
            required.check(entry.declared_proof(), !entry.files().is_empty())?;
        }
        self.fetcher.check(&self.offer.discovery, entry, &self.answers.grants)
    }

    async fn download(&self, skill: &Wanted<'_>) -> Result<Download> {
        let entry = skill.entry;
        self.check(entry)?;
        let mut options = self.shared.clone();
        options.grants = self.answers.grants.clone();
        options.linked_files = linked_files(skill.linked_files);
        options.installed_files.clone_from(&skill.installed_files);
        self.client.emit(Event::DownloadStarted { entry });
        let outcome = Box::pin(self.fetcher.download(&self.offer.discovery, entry, &options)).await;
        self.client.emit(Event::DownloadEnded { entry });
        let download = outcome?;
        if let Some(required) = self.required_proof {
            let bundle = download.bundle();
            required.check(
                bundle.proof(),
                bundle.files().values().any(|file| file.uncovered_url().is_some()),
            )?;
        }
        Ok(download)
    }
}
