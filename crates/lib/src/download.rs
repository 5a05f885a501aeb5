//! Downloading the picked skills, with those that they include.

use std::collections::{HashMap, HashSet};

use futures_util::stream::{self, StreamExt as _};
use skillfetch_fetch::{Download, DownloadOptions, Fetcher};
use skillfetch_format::{Bundle, Code, Diagnostic, Entry, Error, ErrorKind, Result, Url};

use crate::consent::Answers;
use crate::options::linked_files;
use crate::{Client, Consent, Event, Failure, Offer, Options, RequiredProof};

pub(crate) const DOWNLOADS_AT_ONCE: usize = 16;

/// Verified skills in memory, and those that failed. Nothing of them is on disk.
#[derive(Debug, Default)]
pub struct Downloads {
    /// Each skill, and whether the user picked it rather than another skill including it.
    pub(crate) skills: Vec<(Download, bool)>,
    pub(crate) failures: Vec<Failure>,
}

impl Downloads {
    /// The skills that verified.
    pub fn bundles(&self) -> impl Iterator<Item = &Bundle> {
        self.skills.iter().map(|(download, _)| download.bundle())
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
        let mut downloads = Downloads::default();
        let mut seen: HashSet<&Url> = HashSet::new();
        let mut failed: HashMap<&Url, Error> = HashMap::new();
        let mut includes: Vec<Vec<&Entry>> = Vec::new();
        let mut entries: Vec<&Entry> = Vec::new();
        let mut round: Vec<(&Entry, Option<String>)> = Vec::new();
        for entry in picked {
            round.extend(seen.insert(entry.url()).then_some((*entry, None)));
        }
        // Each round fetches what the last one includes. `seen` ends cycles.
        while !round.is_empty() {
            let mut wanted = Vec::new();
            for (entry, _) in &round {
                wanted.push((*entry, options.linked_files));
            }
            let outcomes = batch.download_all(&wanted, consent).await;
            for ((entry, parent), outcome) in std::mem::take(&mut round).into_iter().zip(outcomes) {
                match outcome
                    .and_then(|download| Ok((included_by(download.bundle(), offer)?, download)))
                {
                    Ok((included, mut download)) => {
                        let name = download.bundle().name().to_string();
                        round.extend(
                            included
                                .iter()
                                .filter(|other| seen.insert(other.url()))
                                .map(|other| (*other, Some(name.clone()))),
                        );
                        if let Some(parent) = &parent {
                            download.remark(Diagnostic::warning(
                                Code::RelatedSkill,
                                format!("you did not pick it; `{parent}` includes it"),
                            ));
                        }
                        downloads.skills.push((download, parent.is_none()));
                        includes.push(included);
                        entries.push(entry);
                    }
                    Err(error) => {
                        downloads.failures.push(Failure::new(entry.name(), error.clone()));
                        failed.insert(entry.url(), error);
                    }
                }
            }
        }
        // Skills that are installed together fail together.
        while let Some((index, lacking)) =
            includes.iter().enumerate().find_map(|(index, included)| {
                Some((index, *included.iter().find(|other| failed.contains_key(other.url()))?))
            })
        {
            let error = Error::new(
                failed[lacking.url()].kind(),
                format!("it includes `{}`, which failed", lacking.name()),
            );
            let entry = entries.remove(index);
            includes.remove(index);
            downloads.skills.remove(index);
            downloads.failures.push(Failure::new(entry.name(), error.clone()));
            failed.insert(entry.url(), error);
        }
        // What only a failed skill included was never the user's wish.
        if !downloads.skills.iter().any(|(_, is_picked)| *is_picked) {
            downloads.skills.clear();
        }
        for (download, _) in &mut downloads.skills {
            suggest_related(download, offer, &seen);
        }
        downloads
    }

    pub(crate) fn required_proof(&self, options: &Options) -> Option<RequiredProof> {
        options.required_proof.max(self.0.config.require)
    }
}

impl Batch<'_> {
    /// Downloads each entry, with the choice on its linked files, and answers in the same order.
    pub(crate) async fn download_all(
        &mut self,
        wanted: &[(&Entry, Option<bool>)],
        consent: &mut impl Consent,
    ) -> Vec<Result<Download>> {
        let publisher = self.offer.publisher().origin();
        // The origins that the listing names are asked about first, so downloads run undisturbed.
        for (entry, _) in wanted {
            while let Err(error) = self.check(entry)
                && self.answers.resolve(&error, &publisher, consent).await
            {}
        }
        let mut started = Vec::new();
        for (entry, linked) in wanted {
            started.push(self.download(entry, *linked));
        }
        let mut outcomes: Vec<Result<Download>> =
            stream::iter(started).buffered(DOWNLOADS_AT_ONCE).collect().await;
        // Those that a redirect leads to are known only now.
        for ((entry, linked), outcome) in wanted.iter().zip(&mut outcomes) {
            while let Err(error) = &*outcome
                && self.answers.resolve(error, &publisher, consent).await
            {
                *outcome = self.download(entry, *linked).await;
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

    async fn download(&self, entry: &Entry, linked: Option<bool>) -> Result<Download> {
        self.check(entry)?;
        let mut options = self.shared.clone();
        options.grants = self.answers.grants.clone();
        options.linked_files = linked_files(linked);
        self.client.emit(Event::DownloadStarted(entry));
        let outcome = Box::pin(self.fetcher.download(&self.offer.discovery, entry, &options)).await;
        self.client.emit(Event::DownloadEnded(entry));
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

/// The skills of the same listing that `bundle` includes.
pub(crate) fn included_by<'a>(bundle: &Bundle, offer: &'a Offer) -> Result<Vec<&'a Entry>> {
    let find = |name: String| {
        sibling(offer, &name).ok_or_else(|| {
            Error::new(
                ErrorKind::UnknownSkill,
                format!("it includes `{name}`, which {} does not list", offer.publisher().source()),
            )
            .with_hint(
                "if you gave the skill's own URL, give the site's; otherwise tell the site's owner",
            )
        })
    };
    bundle.skill_md().includes().into_iter().map(find).collect()
}

/// A name from a skill's frontmatter. It is matched as a name only: no URL there is ever followed.
fn sibling<'a>(offer: &'a Offer, name: &str) -> Option<&'a Entry> {
    offer.find(name).ok().filter(|entry| offer.skills().contains(entry))
}

fn suggest_related(download: &mut Download, offer: &Offer, planned: &HashSet<&Url>) {
    let skill = download.bundle().skill_md();
    for (names, relation, warn_if_absent) in
        [(skill.prerequisites(), "builds on", false), (skill.complements(), "goes well with", true)]
    {
        for name in names.into_iter().take(20) {
            let remark = match sibling(offer, &name) {
                Some(entry) if planned.contains(entry.url()) => continue,
                Some(entry) => Diagnostic::warning(
                    Code::RelatedSkill,
                    format!("it {relation} `{name}`; add that with --skill {}", entry.name()),
                ),
                None if warn_if_absent => Diagnostic::warning(
                    Code::RelatedSkill,
                    format!("it {relation} `{name}`, which the site does not list"),
                ),
                None => Diagnostic::note(
                    Code::RelatedSkill,
                    format!("it {relation} `{name}`, which the site does not list"),
                ),
            };
            download.remark(remark);
        }
    }
}
