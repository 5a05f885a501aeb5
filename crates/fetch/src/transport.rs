//! One request on the wire: connections, timeouts and retries. No redirects and no cache.

use std::time::Duration;

use bytes::Bytes;
use http::{HeaderMap, header};
use skillfetch_format::{Error, ErrorKind, Limit, Result, literal_address};
use tokio::sync::Semaphore;
use tokio::time::{Instant, timeout_at};
use url::Url;

use crate::address::{self, Reach};
use crate::answer::Answer;
use crate::backoff::{Backoffs, MAX_RETRY_AFTER, Ticket};
use crate::body::{Purpose, Sink};
use crate::clients::{Clients, Connections};
use crate::failure::{Failure, Fault, explain, explain_body};
use crate::visit::{HostClock, Reply, Visit};
use crate::{MemoryBudget, Settings};

/// A request with a connection of its own counts twice.
const MAX_OPEN_REQUESTS: usize = 32;
const MAX_ATTEMPTS: u32 = 3;
const FIRST_BACKOFF: Duration = Duration::from_millis(200);

/// Reading more of an error page, or for longer, costs more than a new connection.
const MAX_DRAINED_BYTES: usize = 256 << 10;
const MAX_DRAINING: Duration = Duration::from_secs(2);

pub(crate) struct Request<'a> {
    pub(crate) url: &'a Url,
    pub(crate) headers: HeaderMap,
    pub(crate) reach: Reach,
    pub(crate) purpose: Purpose,
    pub(crate) budget: &'a MemoryBudget,
    /// With this it is a POST, which must be as safe to repeat as a GET.
    pub(crate) body: Option<Bytes>,
    /// Is told how many bytes have arrived.
    pub(crate) progress: Option<&'a (dyn Fn(usize) + Sync)>,
}

impl<'a> Request<'a> {
    pub(crate) fn get(
        url: &'a Url,
        reach: Reach,
        purpose: Purpose,
        budget: &'a MemoryBudget,
    ) -> Self {
        Self { url, headers: HeaderMap::new(), reach, purpose, budget, body: None, progress: None }
    }
}

pub(crate) struct Transport {
    pub(crate) clients: Clients,
    pub(crate) visit: Option<Visit>,
    open_requests: Semaphore,
    backoffs: Backoffs,
}

impl Transport {
    pub(crate) fn new(clients: Clients, visit: Option<Visit>) -> Self {
        let open_requests = Semaphore::new(MAX_OPEN_REQUESTS);
        Self { clients, visit, open_requests, backoffs: Backoffs::default() }
    }

    /// Sends the request, again after a pause where the failure may pass.
    pub(crate) async fn get(&self, request: &Request<'_>, settings: &Settings) -> Result<Answer> {
        if let Some(visit) = &self.visit {
            return self.get_on_visit(visit, request, settings).await;
        }
        // Boxed, since a crawl would else carry its size in each of thousands of visits.
        Box::pin(self.get_with_backoff(request, settings)).await
    }

    async fn get_with_backoff(&self, request: &Request<'_>, settings: &Settings) -> Result<Answer> {
        let mut ticket = self.backoffs.of(request.url).begin();
        let mut attempt = 1;
        loop {
            let permit = ticket.turn(&self.open_requests).await?;
            // Whatever broke the last try may have been another request on the same connection.
            let least = if attempt > 1 { Connections::OnePerRequest } else { Connections::Shared };
            let connections = ticket.connections().max(least);
            let outcome = tokio::select! {
                biased;
                outcome = self.send(request, connections, Some(&ticket), settings) => outcome,
                error = ticket.abandoned() => return Err(error),
            };
            drop(permit);
            let backoff = (attempt < MAX_ATTEMPTS).then(|| FIRST_BACKOFF * 2_u32.pow(attempt - 1));
            let next = match &outcome {
                Ok(answer) => after_answer(answer, &ticket, backoff, settings),
                Err(failure) => after_failure(failure, &ticket, connections, backoff, settings),
            };
            match next {
                Next::Finish => return outcome.map_err(|failure| failure.error),
                Next::Requeue => {}
                Next::RetryAfter(pause) => {
                    tokio::time::sleep(pause).await;
                    attempt += 1;
                }
            }
        }
    }

    async fn get_on_visit(
        &self,
        visit: &Visit,
        request: &Request<'_>,
        settings: &Settings,
    ) -> Result<Answer> {
        loop {
            visit.turn.leave();
            visit.holding.settle()?;
            let pause = visit.pace.pause()?;
            if pause.is_zero() {
                // The connection's own task has to run to put it back, or a second one is opened.
                tokio::task::yield_now().await;
            } else {
                tokio::time::sleep(pause).await;
            }
            let outcome = self.get_once(request, settings).await;
            let reply = outcome.as_ref().map(|answer| Reply {
                status: answer.status.as_u16(),
                retry_after: retry_after(answer, settings),
            });

            if !visit.pace.should_repeat(reply) {
                return outcome;
            }
        }
    }

    pub(crate) async fn get_once(
        &self,
        request: &Request<'_>,
        settings: &Settings,
    ) -> Result<Answer> {
        let outcome = self.send(request, Connections::Shared, None, settings).await;
        outcome.map_err(|failure| failure.error)
    }

    async fn send(
        &self,
        request: &Request<'_>,
        connections: Connections,
        ticket: Option<&Ticket>,
        settings: &Settings,
    ) -> Result<Answer, Failure> {
        let Request { url, purpose, .. } = *request;
        let proxy = settings.proxies.for_url(url)?;
        let visit = self.visit.as_ref();
        let client =
            self.clients.get(url, request.reach, proxy.as_ref(), connections, visit, settings)?;
        let builder = match &request.body {
            Some(body) => client.post(url.clone()).body(body.clone()),
            None => client.get(url.clone()),
        };
        let mut builder =
            builder.headers(request.headers.clone()).header(header::ACCEPT_ENCODING, "gzip");
        if let Some(token) =
            settings.token(url).filter(|_| !request.headers.contains_key(header::AUTHORIZATION))
        {
            builder = builder.header(header::AUTHORIZATION, token.header());
        }
        let deadline = Deadline::after(settings.limits.duration(Limit::RequestSeconds), visit);
        let too_slow = || settings.limits.exceeded(Limit::RequestSeconds);
        let mut response = (deadline.bound(builder.send()).await.ok_or_else(too_slow)?)
            .map_err(|error| explain(&error, url, proxy.as_ref(), settings))?;
        ticket.inspect(|ticket| ticket.answered_in(response.version()));

        // Through a proxy, the peer is the proxy and a name's address is unknown: take it as public.
        let peer = literal_address(url)
            .or(response.remote_addr().filter(|_| proxy.is_none()).map(|peer| peer.ip()));
        let mut answer = Answer {
            status: response.status(),
            headers: std::mem::take(response.headers_mut()),
            body: Bytes::new(),
            is_from_private_host: peer.is_some_and(|peer| !address::is_public(peer)),
        };
        if !answer.status.is_success() {
            if visit.is_some() {
                Deadline::after(MAX_DRAINING, visit).bound(drain(response)).await;
            }
            return Ok(answer);
        }
        if let Some(limit) = purpose.limit(&[]) {
            let declared = response.content_length().unwrap_or(0);
            settings.limits.check(limit, usize::try_from(declared).unwrap_or(usize::MAX))?;
        }
        let mut sink = Sink::new(purpose, &settings.limits, request.budget, visit);
        while !sink.is_full() {
            let chunk = deadline.bound(response.chunk()).await.ok_or_else(too_slow)?;
            match chunk.map_err(|error| explain_body(&error, settings))? {
                Some(chunk) => sink.push(&chunk)?,
                None => break,
            }
            ticket.inspect(|ticket| ticket.heard());
            request.progress.inspect(|progress| progress(sink.len()));
        }
        answer.body = sink.finish(answer.header("content-encoding").unwrap_or_default()).await?;
        Ok(answer)
    }
}

#[derive(Clone, Copy)]
enum Deadline<'a> {
    Wall(Instant),
    OfVisit(&'a HostClock, Duration),
}

impl<'a> Deadline<'a> {
    fn after(length: Duration, visit: Option<&'a Visit>) -> Self {
        match visit {
            Some(visit) => Self::OfVisit(&visit.clock, visit.clock.elapsed() + length),
            None => Self::Wall(Instant::now() + length),
        }
    }

    async fn bound<T>(self, work: impl Future<Output = T>) -> Option<T> {
        match self {
            Self::Wall(at) => timeout_at(at, work).await.ok(),
            Self::OfVisit(clock, at) => clock.until(at, work).await,
        }
    }
}

/// What follows one try of a request.
enum Next {
    Finish,
    /// The host has been slowed down or gets other connections. The try does not count.
    Requeue,
    RetryAfter(Duration),
}

/// `backoff` is the least pause before another try, if one is left.
fn after_answer(
    answer: &Answer,
    ticket: &Ticket,
    backoff: Option<Duration>,
    settings: &Settings,
) -> Next {
    let (status, asked) = (answer.status.as_u16(), retry_after(answer, settings));
    if status == 429 || status == 503 && asked.is_some() {
        return after_refusal(&status_error(answer, settings), asked, ticket, settings);
    }
    ticket.answered(answer.status.is_success());
    backoff
        .filter(|_| matches!(status, 408 | 500 | 502 | 503 | 504))
        .map(|backoff| backoff.max(asked.unwrap_or_default()))
        .filter(|pause| *pause <= MAX_RETRY_AFTER)
        .map_or(Next::Finish, Next::RetryAfter)
}

fn after_refusal(
    error: &Error,
    asked: Option<Duration>,
    ticket: &Ticket,
    settings: &Settings,
) -> Next {
    let asked = asked.unwrap_or_default();
    if ticket.refused(asked, settings.limits.duration(Limit::SilenceSeconds)) {
        return Next::Requeue;
    }
    ticket.failed(error, asked);
    Next::Finish
}

fn after_failure(
    Failure { error, fault }: &Failure,
    ticket: &Ticket,
    used: Connections,
    backoff: Option<Duration>,
    settings: &Settings,
) -> Next {
    let needed = match fault {
        Fault::GoAway => Connections::OnePerRequest,
        Fault::NeedsHttp1 => Connections::Http1,
        _ => Connections::Shared,
    };
    if needed > used {
        ticket.fall_back_to(needed);
        return Next::Requeue;
    }
    let may_pass = matches!(error.kind(), ErrorKind::Connection | ErrorKind::Truncated);
    match (fault, backoff) {
        (Fault::Overload, _) => return after_refusal(error, None, ticket, settings),
        (Fault::Silence, _) => {
            let limit = error.limit().unwrap_or(Limit::SilenceSeconds);
            ticket.timed_out(error, settings.limits.duration(limit));
        }
        (_, Some(backoff)) if may_pass => return Next::RetryAfter(backoff),
        (Fault::Unreachable | Fault::GoAway, _) => {
            ticket.failed(error, Duration::ZERO);
        }
        _ => {}
    }
    Next::Finish
}

/// The error for a status that has no more particular meaning.
pub(crate) fn status_error(answer: &Answer, settings: &Settings) -> Error {
    let hint = match retry_after(answer, settings) {
        Some(pause) => format!("the server asks to try again in {} s", pause.as_secs()),
        None => "try again later".to_owned(),
    };
    Error::new(ErrorKind::HttpStatus, answer.status_line()).with_hint(hint)
}

/// Reads a body that nobody wants, since only then can its connection carry the next request.
async fn drain(mut response: reqwest::Response) {
    let mut bytes = 0;
    while bytes <= MAX_DRAINED_BYTES
        && let Ok(Some(chunk)) = response.chunk().await
    {
        bytes += chunk.len();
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
