//! A crawler's visit to one site: the same discovery and checks, but one request at a time, on
//! connections that close when the visit ends, and only as its [`Conduct`] allows.

mod memory;
mod pace;
mod validators;

use std::net::IpAddr;
use std::sync::Arc;

use bytes::Bytes;
use skillfetch_format::{Limit, Result};
use url::Url;

pub(crate) use self::memory::Loan;
pub use self::memory::{BodyPool, Holding};
pub(crate) use self::pace::Visit;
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
    pub async fn locate(&self, source: &Source) -> Result<Location> {
        let (url, reach) = (source.url(), self.first_reach());
        let route = Route { origins: Grants::from_iter([source.origin()]), site: None, reach };
        route.check(url, None, &self.settings)?;
        let host = url.host_str().unwrap_or_default().to_owned();
        let addresses = if url.domain().is_none() {
            address::literal(url).into_iter().collect()
        } else if self.settings.proxies.for_url(url)?.is_some() {
            Vec::new()
        } else {
            let patience = self.limits().duration(Limit::ConnectSeconds);
            let lookup = tokio::time::timeout(patience, self.settings.resolver.resolve(&host));
            let found = lookup.await.unwrap_or_else(|_| Err(std::io::ErrorKind::TimedOut.into()));
            address::permitted(found, reach)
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
        holding: Arc<Holding>,
    ) -> Self {
        let is_public = location.addresses.iter().copied().all(address::is_public);
        let others = Arc::clone(&self.settings.resolver);
        let resolver = Arc::new(KnownFirst { location, others });
        self.with_visit(Visit { pace: conduct.clone(), holding, resolver, is_public }, conduct)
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
