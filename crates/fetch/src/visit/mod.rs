//! A crawler's visit to one site: the same discovery and checks, but one request at a time, on
//! connections that close when the visit ends, and only as its [`Conduct`] allows.

mod clock;
mod connecting;
mod lanes;
mod means;
mod memory;
mod pace;
mod validators;

use std::net::IpAddr;
use std::sync::Arc;

use bytes::Bytes;
use skillfetch_format::Result;
use url::Url;

pub use self::clock::{HostClock, Lag};
pub(crate) use self::connecting::connect_within;
pub use self::lanes::Lanes;
pub(crate) use self::lanes::{Lane, Turn};
pub use self::means::Means;
pub(crate) use self::means::Visit;
pub use self::memory::{Holding, MemoryPool};
pub use self::pace::{Pace, Reply};
pub use self::validators::Validators;
use crate::address::{self, Reach};
use crate::body::Purpose;
use crate::failure::explain_lookup;
use crate::policy::Route;
use crate::{Conduct, Fetcher, Grants, Lookup, MemoryBudget, Resolver, Source};

/// Where a host is, as far as it may be reached.
#[derive(Clone, Debug)]
pub struct Location {
    host: String,
    /// Empty behind a proxy, which does its own lookups.
    addresses: Vec<IpAddr>,
}

impl Location {
    /// One address that stands for the host, whichever order the resolver gave them in.
    pub fn address(&self) -> Option<IpAddr> {
        self.addresses.iter().min().copied()
    }
}

/// The last answer for a robots.txt.
#[derive(Debug)]
pub struct RobotsTxt {
    /// The URL that answered, after redirects.
    pub url: Url,
    /// The HTTP status.
    pub status: u16,
    /// The start of the file, if the status is a success.
    pub body: Bytes,
}

impl Fetcher {
    /// Looks up the host of `source`, unless the settings rule the source out.
    pub async fn locate(&self, source: &Source, resolver: &dyn Resolver) -> Result<Location> {
        let (url, reach) = (source.url(), self.first_reach());
        let route = Route { origins: Grants::from_iter([source.origin()]), site: None, reach };
        route.check(url, None, &self.settings)?;
        let host = url.host_str().unwrap_or_default().to_owned();
        let addresses = if url.domain().is_none() {
            skillfetch_format::literal_address(url).into_iter().collect()
        } else if self.settings.proxies.for_url(url)?.is_some() {
            Vec::new()
        } else {
            address::permitted(resolver.resolve(&host).await, reach)
                .map_err(|failure| explain_lookup(&failure, &host, &host))?
        };
        Ok(Location { host, addresses })
    }

    /// A fetcher for one visit to the host at `location`. Its discovery tries only llms.txt and
    /// the indexes, and its connections close when its last clone is dropped.
    pub fn visiting(
        &self,
        location: Location,
        conduct: Arc<dyn Conduct>,
        Means { holding, lanes, clock, resolver }: Means,
    ) -> Self {
        let is_public = location.addresses.iter().copied().all(address::is_public);
        let resolver = Arc::new(KnownFirst { location, others: resolver });
        let (pace, turn) = (conduct.clone(), Turn::new(lanes, Arc::clone(&clock)));
        self.with_visit(Visit { pace, holding, turn, clock, resolver, is_public }, conduct)
    }

    /// Runs `work` on a document of so many `bytes`: if they are many, on another thread, and on a
    /// visit only when it is its turn.
    pub async fn work<T: Send + 'static>(
        &self,
        bytes: usize,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T> {
        match self.visit() {
            Some(visit) => visit.turn.run(Lane::of(bytes), work).await,
            None => Lane::of(bytes).run(work).await,
        }
    }

    /// Requests the robots.txt of the origin of `url`. As RFC 9309 asks, it may redirect to any
    /// other origin, and a long one is cut off instead of refused.
    pub async fn robots_txt(&self, url: &Url) -> Result<RobotsTxt> {
        let mut url = url.clone();
        url.set_path("/robots.txt");
        url.set_query(None);
        let route = Route { origins: Grants::default(), site: None, reach: self.first_reach() };
        let response = self.get(&url, &route, Purpose::Robots, &MemoryBudget::default()).await?;
        let (status, body) = (response.answer.status.as_u16(), response.answer.body);
        Ok(RobotsTxt { url: response.url, status, body })
    }

    /// Loads the certificates and checks the proxies now, so that a fault in them is one error
    /// and not one for each site.
    pub fn prepare(&self) -> Result<()> {
        self.settings.proxies.check()?;
        if self.settings.ca_files.is_empty() { Ok(()) } else { self.load_certificates() }
    }

    pub(crate) fn first_reach(&self) -> Reach {
        let is_public = self.visit().is_some_and(|visit| visit.is_public);
        if self.settings.allow_private && !is_public { Reach::Anywhere } else { Reach::PublicOnly }
    }
}

/// Connects to the addresses that the visit was counted against, without a second lookup.
struct KnownFirst {
    location: Location,
    others: Arc<dyn Resolver>,
}

impl Resolver for KnownFirst {
    fn resolve(&self, host: &str) -> Lookup {
        if host == self.location.host && !self.location.addresses.is_empty() {
            Box::pin(std::future::ready(Ok(self.location.addresses.clone())))
        } else {
            self.others.resolve(host)
        }
    }
}
