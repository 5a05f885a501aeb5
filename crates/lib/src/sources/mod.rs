//! The seam between the operations and the kinds of source.
//!
//! A source does three things: it [lists](Sources::list) what it offers, [gets](Sources::get) skills
//! of that list, and [gets again](Sources::get_locked) what a lock records. Each kind has a folder
//! here with those three functions. What they return is verified and in memory, and nothing beyond
//! this folder asks which kind it came from.

mod consent;
mod entries;
mod locked;
mod offer;
mod site;
mod wanted;

use skillfetch_fetch::{CacheMode, Download};
use skillfetch_format::{Result, Source, SourceKind};
use skillfetch_install::Policy;

pub(crate) use self::consent::Answers;
pub use self::consent::{Consent, Question, RefuseFurtherConsent};
pub(crate) use self::entries::EntryIndex;
pub(crate) use self::locked::{Locked, distinct};
use self::offer::Listed;
pub use self::offer::Offer;
use self::site::Sites;
pub(crate) use self::wanted::Wanted;
use crate::Client;

/// One operation's way to its sources. All that it gets shares one budget of memory.
pub(crate) struct Sources<'a> {
    sites: Sites<'a>,
}

impl<'a> Sources<'a> {
    pub(crate) fn new(client: &'a Client) -> Self {
        Self { sites: Sites::new(client, client.0.fetcher.clone()) }
    }

    /// Asks each source for its present state, once, whatever the cache has.
    pub(crate) fn revalidating(client: &'a Client) -> Self {
        Self { sites: Sites::new(client, client.0.fetcher.with_cache_mode(CacheMode::Revalidate)) }
    }

    /// What `source` offers. No skill is requested.
    pub(crate) async fn list(
        &self,
        source: &Source,
        answers: Answers,
        consent: &mut impl Consent,
    ) -> Result<Offer> {
        match source.kind() {
            SourceKind::Site(_) => self.sites.list(source, answers, consent).await,
        }
    }

    /// Each of the `wanted` skills of `offer`, in the same order. One that cannot meet the `policy`
    /// is not requested.
    pub(crate) async fn get(
        &self,
        offer: &Offer,
        wanted: &[Wanted<'_>],
        policy: &Policy,
        answers: &mut Answers,
        consent: &mut impl Consent,
    ) -> Vec<Result<Download>> {
        match &offer.listed {
            Listed::Site(discovery) => {
                self.sites.get(discovery, wanted, policy, answers, consent).await
            }
        }
    }

    /// Each of `skills` with exactly its locked files.
    pub(crate) async fn get_locked(
        &self,
        skills: Vec<Locked>,
        consent: &mut impl Consent,
    ) -> Vec<(Locked, Result<Download>)> {
        let mut of_sites = Vec::new();
        for skill in skills {
            match skill.record.publisher().to_source().kind() {
                SourceKind::Site(_) => of_sites.push(skill),
            }
        }
        self.sites.get_locked(of_sites, consent).await
    }
}
