//! Finding what a source offers.

mod attempt;
mod forbidden;
mod nothing_found;
mod probe;
mod search;

use std::collections::BTreeSet;
use std::sync::Arc;

use skillfetch_format::{Entry, Error, Listing, Origin, Publisher, Result, UnknownSchema};
use tokio::sync::OnceCell;

pub use self::attempt::{Attempt, Outcome};
use crate::address::Reach;
use crate::archives::{OpenArchive, without_fragment};
use crate::policy::Route;
use crate::{CacheMode, Fetcher, Grants, Source, Validators};

/// What a source offers, and how it was found.
#[derive(Debug)]
pub struct Discovery {
    source: Source,
    publisher: Publisher,
    listing: Listing,
    /// The typed origin, and those inside its registrable domain that its documents redirected to.
    origins: BTreeSet<Origin>,
    reach: Reach,
    attempts: Vec<Attempt>,
    is_wider: bool,
    unknown_schema: UnknownSchema,
    /// The archive that the source named, if it did.
    pub(crate) archive: OpenArchive,
    /// The same discovery past the cache, made at most once however many hashes fail.
    reloaded: OnceCell<Option<Box<Discovery>>>,
}

impl Fetcher {
    /// Reads the source's llms.txt and indexes, and tries the other places if they give nothing.
    /// It fails if there is neither a skill nor a link that may be one, except on a visit.
    pub async fn discover(&self, source: &Source, grants: &Grants) -> Result<Discovery> {
        Box::pin(search::run(self, source, grants)).await
    }

    /// The same fetcher, treating an index of an unknown `$schema` as `unknown_schema` says.
    pub fn with_unknown_schema(&self, unknown_schema: UnknownSchema) -> Self {
        let mut fetcher = self.clone();
        Arc::make_mut(&mut fetcher.settings).unknown_schema = unknown_schema;
        fetcher
    }

    /// If the source is the URL of an archive, looks inside: it may hold several skills. Whatever
    /// keeps it from being read is left for the download to report.
    pub async fn look_into_archive(
        &self,
        discovery: &mut Discovery,
        grants: &Grants,
    ) -> Result<()> {
        let source = discovery.source.clone();
        // A SKILL.md that was read while probing has given its entry a description.
        let is_archive = |entry: &Entry| {
            entry.url() == source.url()
                && (source.is_archive_url()
                    || !discovery.attempts.is_empty() && entry.description().is_empty())
        };
        let ([entry], limits) = (discovery.listing.skills(), self.limits().clone()) else {
            return Ok(());
        };
        if !is_archive(entry) {
            return Ok(());
        }
        let route = discovery.route(entry, grants);
        let artifact = match discovery.archive.open(self, source.url(), &route, false).await {
            Ok(served) => served.artifact,
            Err(error) if error.origin().is_some() || !source.selection().path.is_root() => {
                return Err(error);
            }
            Err(_) => return Ok(()),
        };
        let list = move || artifact.list(source.url(), source.selection(), &limits);
        if let Ok(Some(listing)) = tokio::task::spawn_blocking(list).await {
            discovery.listing = listing?;
        }
        Ok(())
    }
}

impl Discovery {
    /// The skills, the doubtful links and the remarks.
    pub fn listing(&self) -> &Listing {
        &self.listing
    }

    /// Who offers them. Its source is the scope in which they were found.
    pub fn publisher(&self) -> &Publisher {
        &self.publisher
    }

    /// Every URL that was tried, with what it gave.
    pub fn attempts(&self) -> &[Attempt] {
        &self.attempts
    }

    /// What each URL gave, in the order tried. Only a visit keeps validators.
    pub fn outcomes(&self) -> impl Iterator<Item = (&Outcome, Option<&Validators>)> {
        self.attempts.iter().map(|attempt| (&attempt.outcome, attempt.validators.as_ref()))
    }

    /// Whether the skills belong to a wider scope than the one asked for, which had none.
    pub fn is_wider(&self) -> bool {
        self.is_wider
    }

    /// Whether `origin` counts as the publisher's, and so needs no grant.
    pub fn is_publishers(&self, origin: &Origin) -> bool {
        self.origins.contains(origin)
    }

    /// Says that there are no skills, with what was tried, for a listing of only doubtful links.
    pub fn no_skills_error(&self) -> Error {
        nothing_found::error(&self.source, &self.attempts, &self.listing)
    }

    /// Why a place that may declare hashes could not be read, if one could not.
    pub fn obstacle(&self) -> Option<Error> {
        let failure = self.attempts.iter().find_map(Attempt::obstacle).cloned();
        // A 403 that is taken as absent is the least likely cause.
        let (absent, others): (Vec<_>, Vec<_>) =
            self.attempts.iter().partition(|attempt| attempt.is_taken_as_absent);
        failure.or_else(|| others.into_iter().chain(absent).find_map(Attempt::hidden_proof))
    }

    pub(crate) fn route(&self, entry: &Entry, grants: &Grants) -> Route {
        let mut origins = grants.clone();
        origins.extend(self.origins.iter().cloned());
        // A skill that was named by its URL is its own discovery document.
        let site = Some(without_fragment(entry.url())).filter(|url| url == self.source.url());
        Route { origins, site, reach: self.reach }
    }

    /// What the site now says of `entry`, past the cache.
    pub(crate) async fn reloaded(
        &self,
        fetcher: &Fetcher,
        entry: &Entry,
        grants: &Grants,
    ) -> Option<(&Self, &Entry)> {
        let discover = async || {
            fetcher
                .with_cache_mode(CacheMode::Refresh)
                .with_unknown_schema(self.unknown_schema)
                .discover(&self.source, grants)
                .await
                .ok()
                .map(Box::new)
        };
        let reloaded = self.reloaded.get_or_init(discover).await.as_deref()?;
        let entries = || reloaded.listing.skills().iter().chain(reloaded.listing.other_links());
        let is_namesake =
            |other: &&Entry| other.name() == entry.name() && other.may_share_scope(entry);
        let found = (entries().find(|other| other.url() == entry.url()))
            .or_else(|| entries().find(is_namesake))?;
        // The user has been asked about the first answer's scope, and its names decide the keys.
        let is_same_scope = reloaded.publisher.names().eq(self.publisher.names())
            && reloaded.is_wider == self.is_wider;
        is_same_scope.then_some((reloaded, found))
    }
}
