//! One request on the wire: connections, timeouts and retries. No redirects and no cache.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::Duration;

use bytes::Bytes;
use http::{HeaderMap, StatusCode, header};
use hyper_util::client::proxy::matcher::Intercept;
use skillfetch_format::{Error, ErrorKind, Limit, Origin, Result, looks_like_html};
use tokio::sync::Semaphore;
use url::Url;

use crate::address::{self, GuardedResolver, Reach};
use crate::body::{Purpose, Sink};
use crate::failure::{explain, explain_body, root_cause};
use crate::tls::{trusting_nobody, trusting_the_system};
use crate::{MemoryBudget, Settings, proxy};

const USER_AGENT: &str = concat!("skillfetch/", env!("CARGO_PKG_VERSION"));
const MAX_OPEN_REQUESTS: usize = 16;
const MAX_ATTEMPTS: u32 = 3;
const FIRST_BACKOFF: Duration = Duration::from_millis(200);
/// A longer `Retry-After` is reported instead of waited for.
const MAX_RETRY_AFTER: Duration = Duration::from_secs(30);

pub(crate) struct Request<'a> {
    pub(crate) url: &'a Url,
    pub(crate) headers: HeaderMap,
    pub(crate) reach: Reach,
    pub(crate) purpose: Purpose,
    pub(crate) budget: &'a MemoryBudget,
}

/// What a server answered. Only a success has a body.
#[derive(Clone, Debug)]
pub(crate) struct Answer {
    pub(crate) status: StatusCode,
    pub(crate) headers: HeaderMap,
    pub(crate) body: Bytes,
    pub(crate) is_from_private_host: bool,
}

impl Answer {
    /// Whether the body is a web page, by its content or, for a mere fragment, its Content-Type.
    pub(crate) fn is_html(&self) -> bool {
        let is_labelled = self.header("content-type").is_some_and(|kind| kind.contains("html"));
        let start = self.body.trim_ascii_start();
        looks_like_html(&self.body)
            || is_labelled && start.starts_with(b"<") && !start.starts_with(b"<!--")
    }

    pub(crate) fn header(&self, name: &str) -> Option<&str> {
        str::from_utf8(self.headers.get(name)?.as_bytes()).ok()
    }
}

/// Clients do not share connections, so one made for a private host never serves a guarded request.
#[derive(PartialEq, Eq, Hash)]
struct ClientKind {
    uses_tls: bool,
    reach: Reach,
    proxy: Option<http::Uri>,
}

pub(crate) struct Transport {
    clients: Mutex<HashMap<ClientKind, reqwest::Client>>,
    /// Loaded on first use: reading the system's roots is slow, and fails where there are none.
    trust: OnceLock<Result<rustls::ClientConfig>>,
    open_requests: Semaphore,
}

impl Transport {
    pub(crate) fn new() -> Self {
        Self {
            clients: Mutex::default(),
            trust: OnceLock::new(),
            open_requests: Semaphore::new(MAX_OPEN_REQUESTS),
        }
    }

    /// Sends a GET, again after a pause where the failure may pass.
    pub(crate) async fn get(&self, request: &Request<'_>, settings: &Settings) -> Result<Answer> {
        let mut attempt = 1;
        loop {
            let outcome = {
                let _permit = self.open_requests.acquire().await;
                let deadline = settings.limits.duration(Limit::RequestSeconds);
                (tokio::time::timeout(deadline, self.get_once(request, settings)).await)
                    .unwrap_or_else(|_| Err(settings.limits.exceeded(Limit::RequestSeconds)))
            };
            let backoff = FIRST_BACKOFF * 2_u32.pow(attempt - 1);
            let pause = match &outcome {
                Ok(answer)
                    if matches!(answer.status.as_u16(), 408 | 429 | 500 | 502 | 503 | 504) =>
                {
                    Some(retry_after(answer, settings).unwrap_or_default().max(backoff))
                }
                Err(error)
                    if matches!(error.kind(), ErrorKind::Connection | ErrorKind::Truncated) =>
                {
                    Some(backoff)
                }
                _ => None,
            };
            match pause.filter(|pause| attempt < MAX_ATTEMPTS && *pause <= MAX_RETRY_AFTER) {
                Some(pause) => tokio::time::sleep(pause).await,
                None => return outcome,
            }
            attempt += 1;
        }
    }

    async fn get_once(&self, request: &Request<'_>, settings: &Settings) -> Result<Answer> {
        let Request { url, purpose, .. } = *request;
        let proxy = settings.proxies.for_url(url)?;
        let mut builder =
            (self.client(url, request.reach, proxy.as_ref(), settings)?.get(url.clone()))
                .headers(request.headers.clone())
                .header(header::ACCEPT_ENCODING, "gzip");
        if let Some(token) = settings.tokens.get(&Origin::of(url)) {
            builder = builder.header(header::AUTHORIZATION, token.header());
        }
        let mut response =
            builder.send().await.map_err(|error| explain(&error, url, proxy.as_ref(), settings))?;

        // Through a proxy, the peer is the proxy and a name's address is unknown: take it as public.
        let peer = address::literal(url)
            .or(response.remote_addr().filter(|_| proxy.is_none()).map(|peer| peer.ip()));
        let mut answer = Answer {
            status: response.status(),
            headers: response.headers().clone(),
            body: Bytes::new(),
            is_from_private_host: peer.is_some_and(|peer| !address::is_public(peer)),
        };
        if answer.status.is_success() {
            let declared = response.content_length().unwrap_or(0);
            settings
                .limits
                .check(purpose.limit(&[]), usize::try_from(declared).unwrap_or(usize::MAX))?;
            let mut sink = Sink::new(purpose, &settings.limits, request.budget);
            while let Some(chunk) =
                response.chunk().await.map_err(|error| explain_body(&error, settings))?
            {
                sink.push(&chunk)?;
            }
            answer.body = sink.finish(answer.header("content-encoding").unwrap_or_default())?;
        }
        Ok(answer)
    }

    fn client(
        &self,
        url: &Url,
        reach: Reach,
        proxy: Option<&Intercept>,
        settings: &Settings,
    ) -> Result<reqwest::Client> {
        let kind = ClientKind {
            uses_tls: url.scheme() == "https"
                || proxy.is_some_and(|proxy| proxy.uri().scheme_str() == Some("https")),
            // The only name that is looked up then is the proxy's, which the user chose.
            reach: if proxy.is_some() { Reach::Anywhere } else { reach },
            proxy: proxy.map(|proxy| proxy.uri().clone()),
        };
        let mut clients = self.clients.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(client) = clients.get(&kind) {
            return Ok(client.clone());
        }
        let tls = if kind.uses_tls {
            self.trust.get_or_init(|| trusting_the_system(settings)).clone()?
        } else {
            trusting_nobody()?
        };
        let unusable = |cause: reqwest::Error| {
            Error::new(
                ErrorKind::InvalidConfig,
                format!("no HTTP client can be set up: {}", root_cause(&cause)),
            )
        };
        let builder = reqwest::Client::builder()
            .tls_backend_preconfigured(tls)
            .user_agent(USER_AGENT)
            .redirect(reqwest::redirect::Policy::none())
            .dns_resolver(GuardedResolver {
                inner: Arc::clone(&settings.resolver),
                reach: kind.reach,
            })
            .connect_timeout(settings.limits.duration(Limit::ConnectSeconds))
            .read_timeout(settings.limits.duration(Limit::SilenceSeconds))
            // Another crate's features could switch these on, and change the bytes that we hash.
            .no_gzip()
            .no_brotli()
            .no_deflate()
            .no_zstd();
        let builder = match proxy {
            Some(proxy) => builder.proxy(proxy::to_reqwest(proxy).map_err(unusable)?),
            None => builder.no_proxy(),
        };
        let client = builder.build().map_err(unusable)?;
        Ok(clients.entry(kind).or_insert(client).clone())
    }
}

/// How long the server asks us to wait.
pub(crate) fn retry_after(answer: &Answer, settings: &Settings) -> Option<Duration> {
    let value = answer.header("retry-after")?.trim();
    match value.parse() {
        Ok(seconds) => Some(Duration::from_secs(seconds)),
        Err(_) => httpdate::parse_http_date(value).ok()?.duration_since((settings.clock)()).ok(),
    }
}
