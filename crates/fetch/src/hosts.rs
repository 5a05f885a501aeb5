//! What can be known of a host without requesting anything from it.

use std::net::IpAddr;

use skillfetch_format::{Error, ErrorKind, Limit, Origin, Result, literal_address};
use url::Url;

use crate::address::{self, LookupFailure, Reach};
use crate::body::Purpose;
use crate::failure::explain_lookup;
use crate::policy::forbidden_address;
use crate::transport::Request;
use crate::{CacheMode, Fetcher, MemoryBudget};

impl Fetcher {
    /// Whether the host of `url` exists. Offline it is taken to, since its skills may be cached.
    pub async fn is_host(&self, url: &Url) -> Result<bool> {
        if self.settings.cache_mode == CacheMode::Offline {
            return Ok(true);
        }
        if self.settings.proxies.for_url(url)?.is_none() {
            return Ok(self.look_up(url).await.is_ok_and(|addresses| !addresses.is_empty()));
        }
        if self.settings.origin_lists.check(&Origin::of(url), url).is_err() {
            return Ok(false);
        }
        // Only the proxy knows the names behind it, and it tells by making the connection or not.
        let (budget, url) =
            (MemoryBudget::default(), url.join("/llms.txt").unwrap_or_else(|_| url.clone()));
        let request = Request::get(&url, self.first_reach(), Purpose::Listing, &budget);
        let outcome = self.transport.get_once(&request, &self.settings).await;
        Ok(match outcome {
            // A proxy that reads TLS answers in the place of a host that it cannot find.
            Ok(answer) => !matches!(answer.status.as_u16(), 502..=504),
            Err(error) => !matches!(error.kind(), ErrorKind::Connection | ErrorKind::Dns),
        })
    }

    /// Holds a repository that ssh will connect to to the rules of a request. The user's ssh
    /// configuration may still lead a name elsewhere.
    pub async fn check_ssh(&self, url: &Url) -> Result<()> {
        self.settings.origin_lists.check(&Origin::of(url), url)?;
        self.require_network(url)?;
        if self.first_reach() == Reach::Anywhere {
            return Ok(());
        }
        // Only as a web URL is a host such as `0x7f.1` read as the address that it is.
        let host = url.host_str().unwrap_or_default();
        let as_web = Url::parse(&format!("https://{host}"))
            .map_err(|cause| Error::new(ErrorKind::Usage, cause.to_string()))?;
        match self.look_up(&as_web).await?.into_iter().find(|found| !address::is_public(*found)) {
            Some(private) => Err(forbidden_address(url.as_str(), private)),
            None => Ok(()),
        }
    }

    /// Whether `url` is known to be on a private host. Behind a proxy or offline, a name is not.
    pub(crate) async fn is_private_host(&self, url: &Url) -> bool {
        let can_look_up = self.settings.cache_mode != CacheMode::Offline
            && self.settings.proxies.for_url(url).is_ok_and(|proxy| proxy.is_none());
        (can_look_up || literal_address(url).is_some())
            && (self.look_up(url).await)
                .is_ok_and(|all| !all.is_empty() && !all.into_iter().any(address::is_public))
    }

    async fn look_up(&self, url: &Url) -> Result<Vec<IpAddr>> {
        if let Some(address) = literal_address(url) {
            return Ok(vec![address]);
        }
        let (host, limits) = (url.host_str().unwrap_or_default(), self.limits());
        let lookup = tokio::time::timeout(
            limits.duration(Limit::ConnectSeconds),
            self.settings.resolver.resolve(host),
        );
        let outcome = lookup.await.map_err(|_| limits.exceeded(Limit::ConnectSeconds))?;
        outcome.map_err(|cause| explain_lookup(&LookupFailure::Failed(cause), host, host))
    }
}
