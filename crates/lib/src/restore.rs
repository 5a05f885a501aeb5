//! Downloading the bytes that a lock records.

use std::collections::HashMap;

use futures_util::stream::{self, StreamExt as _};
use skillfetch_fetch::{
    CacheMode, Download, DownloadOptions, Fetcher, Grants, LinkedFiles, Source,
};
use skillfetch_format::{Error, ErrorKind, Origin, Result, Url};
use skillfetch_install::Record;

use crate::consent::Answers;
use crate::download::DOWNLOADS_AT_ONCE;
use crate::locked::Locked;
use crate::successors::Successors;
use crate::{Client, Consent, Event, Offer, RefuseFurtherConsent};

/// What each source offers now, so that it is asked at most once for all its skills.
#[derive(Default)]
struct Offers(HashMap<Url, Option<Offer>>);

impl Offers {
    async fn of(&mut self, record: &Record, client: &Client) -> Option<&Offer> {
        let url = record.publisher().source().clone();
        if !self.0.contains_key(&url) {
            let (source, answers) =
                (url.as_str().parse::<Source>().ok()?, Answers::new(client.0.grants.clone()));
            let offer = client
                .discover_by(&client.0.fetcher, &source, answers, &mut RefuseFurtherConsent)
                .await;
            self.0.insert(url.clone(), offer.ok());
        }
        self.0.get(&url)?.as_ref()
    }

    /// Whether the source's listing redirects to `origin`, as from `example.com` to `www.example.com`.
    async fn is_publishers(&mut self, record: &Record, origin: &Origin, client: &Client) -> bool {
        Origin::of(record.discovery()) == *origin
            && self
                .of(record, client)
                .await
                .is_some_and(|offer| offer.discovery.is_publishers(origin))
    }
}

impl Client {
    /// Downloads each skill with exactly its locked files.
    pub(crate) async fn restore(
        &self,
        skills: Vec<Locked>,
        consent: &mut impl Consent,
    ) -> Vec<(Locked, Result<Download>)> {
        let mut shared = DownloadOptions::default();
        shared.linked_files = LinkedFiles::Never;
        let mut answers = Answers::new(self.0.grants.clone());
        let mut started = Vec::new();
        for skill in &skills {
            started.push(self.download_locked(skill, options_for(skill, &answers.grants, &shared)));
        }
        let outcomes: Vec<Result<Download>> =
            stream::iter(started).buffered(DOWNLOADS_AT_ONCE).collect().await;
        let mut restored: Vec<_> = skills.into_iter().zip(outcomes).collect();
        let mut offers = Offers::default();
        for (skill, outcome) in &mut restored {
            // A lock grants no origin: either the publisher still redirects there, or the user is asked.
            while let Err(error) = &*outcome
                && let Some(origin) = error.origin()
            {
                if offers.is_publishers(&skill.record, origin, self).await {
                    skill.origins.insert(origin.clone());
                } else if !answers.resolve(error, &skill.record.origin(), consent).await {
                    break;
                }
                *outcome =
                    self.download_locked(skill, options_for(skill, &answers.grants, &shared)).await;
            }
            while outcome.as_ref().is_err_and(may_be_elsewhere)
                && let Some(offer) = offers.of(&skill.record, self).await
            {
                let options = options_for(skill, &answers.grants, &shared);
                match self.download_relisted(&skill.record, offer, options).await {
                    Some(Ok(download)) => *outcome = Ok(download),
                    Some(Err(error)) if error.origin().is_some() => {
                        if !answers.resolve(&error, &skill.record.origin(), consent).await {
                            *outcome = Err(error);
                        }
                    }
                    // The locked URL's failure says more.
                    _ => break,
                }
            }
        }
        restored
    }

    async fn download_locked(&self, skill: &Locked, options: DownloadOptions) -> Result<Download> {
        let record = &skill.record;
        if record.is_edited() {
            return Err(Error::new(
                ErrorKind::InvalidState,
                "the lock holds an edit of it that is neither in the project nor on this machine",
            )
            .with_hint(
                "have its author commit the skill's folder, or add the skill again with --force",
            ));
        }
        let (entry, publisher) = (record.to_entry(), record.publisher());
        let attempt = async |fetcher: &Fetcher| {
            as_locked(
                Box::pin(fetcher.download_locked(&publisher, &entry, &options)).await?,
                record,
            )
        };
        self.emit(Event::DownloadStarted { entry: &entry });
        let mut outcome = attempt(&self.0.fetcher).await;
        if outcome.as_ref().is_err_and(|error| error.kind() == ErrorKind::DigestMismatch) {
            outcome = attempt(&self.0.fetcher.with_cache_mode(CacheMode::Refresh)).await;
        }
        self.emit(Event::DownloadEnded { entry: &entry });
        outcome
    }

    /// The locked files from where the listing has the skill now. They may have moved, or their URL
    /// may need a parameter that the lock leaves out.
    async fn download_relisted(
        &self,
        record: &Record,
        offer: &Offer,
        mut options: DownloadOptions,
    ) -> Option<Result<Download>> {
        let entry = Successors::of(offer).find(record).ok()?;
        let has_linked_files = !record.file_urls().is_empty();
        let is_other_skill = entry.sha256().is_some_and(|digest| digest != record.sha256());
        if is_other_skill || entry.url() == record.url() && !has_linked_files {
            return None;
        }
        if has_linked_files {
            options.linked_files = LinkedFiles::Always;
        }
        let download = Box::pin(self.0.fetcher.download(&offer.discovery, entry, &options)).await;
        // A further file would reach the cache without a review.
        let is_other = |download: &Download| {
            let bundle = download.bundle();
            bundle.sha256() != record.sha256() || bundle.files().len() != record.files().len()
        };
        (!download.as_ref().is_ok_and(is_other)).then(|| as_locked(download?, record))
    }
}

fn options_for(skill: &Locked, grants: &Grants, shared: &DownloadOptions) -> DownloadOptions {
    let mut options = shared.clone();
    options.grants = grants.clone();
    options.grants.extend(skill.origins.clone());
    options
}

/// Whether the server answered, but not with the skill.
fn may_be_elsewhere(error: &Error) -> bool {
    use ErrorKind::{Blocked, DigestMismatch, HtmlPage, HttpStatus, NotFound};
    matches!(error.kind(), NotFound | Blocked | HttpStatus | HtmlPage | DigestMismatch)
}

fn as_locked(download: Download, record: &Record) -> Result<Download> {
    let files = download.bundle().files();
    let differing = (record.files().iter())
        .find(|(path, digest)| files.get(*path).is_none_or(|file| file.digest() != **digest));
    match differing {
        Some((path, _)) => Err(Error::new(
            ErrorKind::DigestMismatch,
            format!("{path} does not have its locked sha256"),
        )),
        None => Ok(download),
    }
}
