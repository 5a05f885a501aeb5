//! Downloading the bytes that a lock records.

use std::collections::HashMap;

use futures_util::stream::{self, StreamExt as _};
use skillfetch_fetch::{
    CacheMode, Download, DownloadOptions, Fetcher, Grants, LinkedFiles, MemoryBudget,
};
use skillfetch_format::{Error, ErrorKind, Origin, Result, Source};
use skillfetch_install::Record;

use super::{DOWNLOADS_AT_ONCE, Sites};
use crate::sources::consent::{Answers, Consent, RefuseFurtherConsent};
use crate::sources::entries::EntryIndex;
use crate::sources::locked::Locked;
use crate::sources::offer::{Listed, Offer};
use crate::{Client, Event};

/// What each source offers now, so that it is asked at most once for all its skills.
struct Offers<'a> {
    /// A cached listing may be older than the lock.
    revalidating: Sites<'a>,
    known: HashMap<Source, Option<Offer>>,
}

impl<'a> Offers<'a> {
    fn new(client: &'a Client) -> Self {
        let fetcher = client.0.fetcher.with_cache_mode(CacheMode::Revalidate);
        Self {
            revalidating: Sites::new(client, fetcher, MemoryBudget::default()),
            known: HashMap::new(),
        }
    }

    async fn of(&mut self, skill: &Locked, grants: &Grants) -> Option<&Offer> {
        let source = skill.record.publisher().to_source();
        if !self.known.contains_key(&source) {
            let answers = Answers::new(grants_for(skill, grants));
            let offer = self.revalidating.list(&source, answers, &mut RefuseFurtherConsent).await;
            // Another skill of this source may have the grant that this one lacks.
            if offer.as_ref().is_err_and(|error| error.origin().is_some()) {
                return None;
            }
            self.known.insert(source.clone(), offer.ok());
        }
        self.known.get(&source)?.as_ref()
    }

    /// Whether the source's listing redirects to `origin`, as from `example.com` to `www.example.com`.
    async fn is_publishers(&mut self, skill: &Locked, origin: &Origin, grants: &Grants) -> bool {
        Origin::of(skill.record.discovery()) == *origin
            && (self.of(skill, grants).await).is_some_and(|offer| offer.is_publishers(origin))
    }
}

impl Sites<'_> {
    /// Downloads each skill with exactly its locked files.
    pub(in crate::sources) async fn get_locked(
        &self,
        skills: Vec<Locked>,
        consent: &mut impl Consent,
    ) -> Vec<(Locked, Result<Download>)> {
        let mut shared = self.shared.clone();
        shared.linked_files = LinkedFiles::Never;
        let mut answers = Answers::new(self.client.0.grants.clone());
        let mut started = Vec::new();
        for skill in &skills {
            started.push(self.download_locked(skill, options_for(skill, &answers.grants, &shared)));
        }
        let outcomes: Vec<Result<Download>> =
            stream::iter(started).buffered(DOWNLOADS_AT_ONCE).collect().await;
        let mut restored: Vec<_> = skills.into_iter().zip(outcomes).collect();
        let mut offers = Offers::new(self.client);
        for (skill, outcome) in &mut restored {
            // A lock grants no origin: either the publisher still redirects there, or the user is asked.
            while let Err(error) = &*outcome
                && let Some(origin) = error.origin()
            {
                if offers.is_publishers(skill, origin, &answers.grants).await {
                    skill.origins.insert(origin.clone());
                } else if !answers.resolve(error, &skill.record.origin(), consent).await {
                    break;
                }
                *outcome =
                    self.download_locked(skill, options_for(skill, &answers.grants, &shared)).await;
            }
            while outcome.as_ref().is_err_and(|error| may_be_elsewhere(error, &skill.record))
                && let Some(offer) = offers.of(skill, &answers.grants).await
            {
                let options = options_for(skill, &answers.grants, &shared);
                match self.download_relisted(skill, offer, options).await {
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
        let (entry, publisher) = (record.to_entry(), record.publisher());
        let attempt = async |fetcher: &Fetcher| {
            skill.hold_to_hashes(
                Box::pin(fetcher.download_locked(&publisher, &entry, &options)).await?,
            )
        };
        self.client.emit(Event::DownloadStarted { entry: &entry });
        let mut outcome = attempt(&self.fetcher).await;
        if outcome.as_ref().is_err_and(|error| error.kind() == ErrorKind::DigestMismatch) {
            outcome = attempt(&self.fetcher.with_cache_mode(CacheMode::Refresh)).await;
        }
        self.client.emit(Event::DownloadEnded { entry: &entry });
        outcome
    }

    /// The locked files from where the listing has the skill now. They may have moved, or their URL
    /// may need a parameter that the lock leaves out.
    async fn download_relisted(
        &self,
        skill: &Locked,
        offer: &Offer,
        mut options: DownloadOptions,
    ) -> Option<Result<Download>> {
        let record = &skill.record;
        let entry = EntryIndex::of(offer).find(record).ok()?;
        let has_linked_files = !record.file_urls().is_empty();
        let is_other_skill = entry.sha256().is_some_and(|digest| digest != record.sha256());
        if is_other_skill || entry.url() == record.url() && !has_linked_files {
            return None;
        }
        if has_linked_files {
            options.linked_files = LinkedFiles::Always;
        }
        let Listed::Site(discovery) = &offer.listed else { return None };
        let download = Box::pin(self.fetcher.download(discovery, entry, &options)).await;
        // A further file would reach the cache without a review.
        let is_other = |download: &Download| {
            let bundle = download.bundle();
            bundle.sha256() != record.sha256() || bundle.files().len() != record.files().len()
        };
        (!download.as_ref().is_ok_and(is_other)).then(|| skill.hold_to_hashes(download?))
    }
}

fn grants_for(skill: &Locked, grants: &Grants) -> Grants {
    let mut grants = grants.clone();
    grants.extend(skill.origins.clone());
    grants
}

fn options_for(skill: &Locked, grants: &Grants, shared: &DownloadOptions) -> DownloadOptions {
    let mut options = shared.clone();
    options.grants = grants_for(skill, grants);
    options
}

/// Whether the server answered, but not with the skill, or is gone and was not the source's own.
fn may_be_elsewhere(error: &Error, record: &Record) -> bool {
    use ErrorKind::{
        Blocked, Connection, DigestMismatch, Dns, HtmlPage, HttpStatus, NotFound, Timeout, Tls,
    };
    match error.kind() {
        NotFound | Blocked | HttpStatus | HtmlPage | DigestMismatch => true,
        Dns | Connection | Tls | Timeout => (record.file_urls().values())
            .chain([record.url()])
            .any(|url| Origin::of(url) != record.origin()),
        _ => false,
    }
}
