//! Downloading the picked skills, with those that they include.

use std::collections::{BTreeSet, HashMap};

use futures_util::stream::{self, StreamExt as _};
use skillfetch_fetch::{Download, DownloadOptions, Fetcher};
use skillfetch_format::{Bundle, Entry, Error, FilePath, Result, SkillName};
use skillfetch_install::Record;

use crate::consent::Answers;
use crate::family::{Family, Ties};
use crate::options::linked_files;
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

/// One skill to download.
pub(crate) struct Wanted<'a> {
    entry: &'a Entry,
    linked_files: Option<bool>,
    installed_files: BTreeSet<FilePath>,
}

impl<'a> Wanted<'a> {
    /// Without a `choice` on linked files, that of the `installed` copy holds.
    pub(crate) fn new(entry: &'a Entry, choice: Option<bool>, installed: Option<&Record>) -> Self {
        let files = installed.into_iter().flat_map(|record| record.file_urls().keys().cloned());
        let linked_files = choice.or(installed.and_then(Record::linked_files));
        Self { entry, linked_files, installed_files: files.collect() }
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
        // A lock that cannot be read fails the plan.
        let installed = self.installed_from(offer, options).await.unwrap_or_default();
        let mut family = Family::new(offer, picked);
        let mut round = family.admit(picked.iter().copied());
        while !round.is_empty() {
            let mut wanted = Vec::new();
            for entry in &round {
                let is_picked = family.is_picked(entry);
                let is_meant = |name: &SkillName| {
                    !is_picked || options.name.as_ref().is_none_or(|given| given == name)
                };
                let copy = installed
                    .get(entry.name())
                    .into_iter()
                    .flatten()
                    .find(|(name, _)| is_meant(name));
                let choice = options.linked_files.filter(|_| is_picked || copy.is_none());
                wanted.push(Wanted::new(entry, choice, copy.map(|(_, record)| record)));
            }
            let outcomes = batch.download_all(&wanted, consent).await;
            round = family.record(round, outcomes);
        }
        family.finish()
    }

    /// The publisher's skills that are installed where `options` point, by their names in its listing.
    async fn installed_from(
        &self,
        offer: &Offer,
        options: &Options,
    ) -> Result<HashMap<String, Vec<(SkillName, Record)>>> {
        let origin = offer.publisher().origin();
        self.with_state(self.destination(options)?.0.kind(), move |state| {
            let mut installed: HashMap<_, Vec<_>> = HashMap::new();
            for (name, record) in state.records().filter(|(_, record)| record.origin() == origin) {
                installed
                    .entry(record.listed_as().to_owned())
                    .or_default()
                    .push((name.clone(), record.clone()));
            }
            Ok(installed)
        })
        .await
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
