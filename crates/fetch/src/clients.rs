//! The HTTP clients, and with them the open connections.

use std::sync::{Arc, OnceLock};

use hyper_util::client::proxy::matcher::Intercept;
use parking_lot::Mutex;
use skillfetch_format::{Error, ErrorKind, Limit, Result};
use tower::util::MapFutureLayer;
use url::Url;

use crate::address::{GuardedResolver, Reach};
use crate::failure::root_cause;
use crate::first_connection::FirstConnection;
use crate::tls::{trusting_nobody, trusting_the_system};
use crate::visit::{Visit, connect_within};
use crate::{Settings, proxy};

pub(crate) type BoxError = Box<dyn std::error::Error + Send + Sync>;

/// A visit keeps a connection to a site and one to where it redirects, and closes older ones.
const MAX_VISITED_HOSTS: usize = 2;
/// For a program that keeps running. Requests that are under way outlive their client.
const MAX_CLIENTS: usize = 64;

/// How the requests to a host travel, from the quickest way to the one that asks least of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Connections {
    /// They are kept open, and HTTP/2 carries many requests on one.
    Shared,
    /// For a host that closes a connection while other requests are on it.
    OnePerRequest,
    /// The same, without HTTP/2.
    Http1,
}

/// Clients do not share connections, so one made for a private host never serves a guarded request.
#[derive(PartialEq, Eq)]
struct ClientKind {
    uses_tls: bool,
    reach: Reach,
    proxy: Option<http::Uri>,
    connections: Connections,
    /// A pool has no cap across hosts, and a connector is not told which it connects to.
    origin: url::Origin,
}

/// Loaded on first use: reading the system's roots is slow, and fails where there are none.
#[derive(Default)]
struct Trust {
    system: OnceLock<Result<rustls::ClientConfig>>,
    nobody: OnceLock<Result<rustls::ClientConfig>>,
}

#[derive(Default)]
pub(crate) struct Clients {
    open: Mutex<Vec<(ClientKind, reqwest::Client)>>,
    trust: Arc<Trust>,
}

impl Clients {
    /// The same certificates, and no connection.
    pub(crate) fn apart(&self) -> Self {
        Self { open: Mutex::default(), trust: Arc::clone(&self.trust) }
    }

    pub(crate) fn tls(&self, settings: &Settings) -> Result<rustls::ClientConfig> {
        self.trust.system.get_or_init(|| trusting_the_system(settings)).clone()
    }

    pub(crate) fn get(
        &self,
        url: &Url,
        reach: Reach,
        proxy: Option<&Intercept>,
        connections: Connections,
        visit: Option<&Visit>,
        settings: &Settings,
    ) -> Result<reqwest::Client> {
        let kind = ClientKind {
            uses_tls: url.scheme() == "https"
                || proxy.is_some_and(|proxy| proxy.uri().scheme_str() == Some("https")),
            // The only name that is looked up then is the proxy's, which the user chose.
            reach: if proxy.is_some() { Reach::Anywhere } else { reach },
            proxy: proxy.map(|proxy| proxy.uri().clone()),
            connections,
            origin: url.origin(),
        };
        let mut open = self.open.lock();
        if let Some((_, client)) = open.iter().find(|(known, _)| *known == kind) {
            return Ok(client.clone());
        }
        if visit.is_some() && open.len() == MAX_VISITED_HOSTS {
            open.pop();
        } else if open.len() == MAX_CLIENTS {
            open.remove(0);
        }
        let client = self.build(&kind, proxy, visit, settings)?;
        open.push((kind, client.clone()));
        Ok(client)
    }

    fn build(
        &self,
        kind: &ClientKind,
        proxy: Option<&Intercept>,
        visit: Option<&Visit>,
        settings: &Settings,
    ) -> Result<reqwest::Client> {
        let mut tls = if kind.uses_tls {
            self.tls(settings)?
        } else {
            self.trust.nobody.get_or_init(trusting_nobody).clone()?
        };
        let mut builder = reqwest::Client::builder();
        // With one request at a time HTTP/2 gains nothing, and its windows would let each host of
        // a crawl park megabytes in our memory.
        if visit.is_some() || kind.connections == Connections::Http1 {
            tls.alpn_protocols.retain(|protocol| protocol != b"h2");
        }
        if kind.connections != Connections::Shared {
            builder = builder.pool_max_idle_per_host(0);
        }
        let limit = settings.limits.duration(Limit::ConnectSeconds);
        if let Some(visit) = visit {
            tls.resumption = rustls::client::Resumption::disabled();
            builder = builder.pool_idle_timeout(None).tcp_keepalive(None);
            // reqwest repeats only what HTTP/2 refuses, and would copy each request for that.
            builder = builder.retry(reqwest::retry::never().max_retries_per_request(0));
            let clock = Arc::clone(&visit.clock);
            builder = builder.connector_layer(MapFutureLayer::new(move |connecting| {
                connect_within(limit, Arc::clone(&clock), connecting)
            }));
        } else {
            let silence = settings.limits.duration(Limit::SilenceSeconds);
            builder = builder.connect_timeout(limit).read_timeout(silence);
            if kind.uses_tls && kind.connections == Connections::Shared {
                let first = FirstConnection::default();
                builder = builder.connector_layer(MapFutureLayer::new(move |connecting| {
                    first.in_turn(connecting)
                }));
            }
        }
        let unusable = |cause: reqwest::Error| {
            Error::new(
                ErrorKind::InvalidConfig,
                format!("no HTTP client can be set up: {}", root_cause(&cause)),
            )
        };
        let resolver = visit.map_or(&settings.resolver, |visit| &visit.resolver);
        let builder = builder
            .tls_backend_preconfigured(tls)
            .user_agent(&settings.user_agent)
            .redirect(reqwest::redirect::Policy::none())
            .dns_resolver(GuardedResolver { inner: Arc::clone(resolver), reach: kind.reach })
            // Another crate's features could switch these on, and change the bytes that we hash.
            .no_gzip()
            .no_brotli()
            .no_deflate()
            .no_zstd();
        let builder = match proxy {
            Some(proxy) => builder.proxy(proxy::to_reqwest(proxy).map_err(unusable)?),
            None => builder.no_proxy(),
        };
        builder.build().map_err(unusable)
    }
}
