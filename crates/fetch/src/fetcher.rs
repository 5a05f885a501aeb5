//! Following one URL through its redirects, by way of the checks and the cache.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;

use futures_util::future::BoxFuture;
use http::{HeaderValue, StatusCode, header};
use parking_lot::Mutex;
use skillfetch_format::{
    Error, ErrorKind, Limit, Limits, NextStep, Origin, Result, is_plain_web_url,
};
use url::Url;

use crate::address::Reach;
use crate::answer::Answer;
use crate::body::Purpose;
use crate::cache::{Slot, Stored};
use crate::clients::Clients;
use crate::policy::Route;
use crate::transport::{self, Transport};
use crate::visit::{Pace, Validators, Visit};
use crate::{CacheMode, Held, MemoryBudget, Settings, freshness};

/// Decides what a visit may request, and when.
pub trait Conduct: Pace {
    /// Fails if `url` may not be requested, and else gives what is known of an earlier answer.
    /// It is asked at every hop but those of [`Fetcher::robots_txt`].
    fn admit<'a>(
        &'a self,
        fetcher: &'a Fetcher,
        url: &'a Url,
    ) -> BoxFuture<'a, Result<Option<Validators>>>;
}

/// Discovers and downloads skills. It is cheap to clone, and clones share their connections.
#[derive(Clone)]
pub struct Fetcher {
    pub(crate) settings: Arc<Settings>,
    pub(crate) transport: Arc<Transport>,
    /// On a visit, who admits each request.
    conduct: Option<Arc<dyn Conduct>>,
    /// While revalidating, the listings that have answered, since several sources may share one.
    revalidated: Option<Arc<Mutex<HashMap<Url, Answer>>>>,
    /// Archives are unpacked one at a time, so that each sees what the others left of the memory.
    pub(crate) unpacking: Arc<tokio::sync::Mutex<()>>,
}

/// The last answer for a URL.
pub(crate) struct Response {
    pub(crate) url: Url,
    /// The URLs that redirected on the way to it, in order.
    pub(crate) via: Vec<Url>,
    pub(crate) answer: Answer,
    /// How far requests that this answer leads to may go.
    pub(crate) reach: Reach,
    pub(crate) is_from_cache: bool,
    pub(crate) held: Held,
}

impl Fetcher {
    /// A fetcher with these settings. Nothing is read or requested yet.
    pub fn new(settings: Settings) -> Self {
        Self {
            settings: Arc::new(settings),
            transport: Arc::new(Transport::new(Clients::default(), None)),
            conduct: None,
            revalidated: None,
            unpacking: Arc::default(),
        }
    }

    /// The same fetcher, trusting the cache less. An offline one stays offline. One that is to
    /// revalidate asks for each listing once, so make a new one for each run.
    pub fn with_cache_mode(&self, mode: CacheMode) -> Self {
        let cache_mode = match self.settings.cache_mode {
            CacheMode::Normal | CacheMode::Revalidate => mode,
            fixed @ (CacheMode::Offline | CacheMode::Refresh) => fixed,
        };
        Self {
            settings: Arc::new(Settings { cache_mode, ..Settings::clone(&self.settings) }),
            revalidated: (mode == CacheMode::Revalidate).then(Arc::default),
            ..self.clone()
        }
    }

    /// The bounds that it keeps.
    pub fn limits(&self) -> &Limits {
        &self.settings.limits
    }

    /// The settings that it was made with.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    pub(crate) fn with_visit(&self, visit: Visit, conduct: Arc<dyn Conduct>) -> Self {
        let transport = Transport::new(self.transport.clients.apart(), Some(visit));
        Self {
            settings: Arc::clone(&self.settings),
            transport: Arc::new(transport),
            conduct: Some(conduct),
            revalidated: None,
            // Its turn in a lane keeps the visits apart.
            unpacking: Arc::default(),
        }
    }

    pub(crate) fn visit(&self) -> Option<&Visit> {
        self.transport.visit.as_ref()
    }

    /// How many of `wanted` requests may be open together.
    pub(crate) fn at_once(&self, wanted: usize) -> usize {
        if self.visit().is_some() { 1 } else { wanted }
    }

    pub(crate) fn load_certificates(&self) -> Result<()> {
        self.transport.clients.tls(&self.settings).map(drop)
    }

    /// Requests `url` and follows its redirects. Any status is an answer; see [`Self::success`].
    pub(crate) async fn get(
        &self,
        url: &Url,
        route: &Route,
        purpose: Purpose,
        budget: &MemoryBudget,
    ) -> Result<Response> {
        let mut route = Cow::Borrowed(route);
        let (mut current, mut via) = (url.clone(), Vec::new());
        let mut held = Held::default();
        for _ in 0..=self.limits().get(Limit::Redirects) {
            if purpose == Purpose::Robots {
                route.to_mut().origins.allow(Origin::of(&current));
            }
            route.check(&current, via.last(), &self.settings)?;
            let validators = match self.conduct.as_ref().filter(|_| purpose != Purpose::Robots) {
                Some(conduct) => conduct.admit(self, &current).await?,
                None => None,
            };
            let request = transport::Request {
                headers: validators.map(Validators::into_conditions).unwrap_or_default(),
                ..transport::Request::get(&current, route.reach, purpose, budget)
            };
            let (answer, is_from_cache) =
                self.hop_once(request, &mut held).await.map_err(|error| error.context(&current))?;
            if !answer.is_from_private_host && route.reach == Reach::Anywhere {
                route.to_mut().reach = Reach::PublicOnly;
            }
            if !answer.is_redirect() {
                return Ok(Response {
                    url: current,
                    via,
                    answer,
                    reach: route.reach,
                    is_from_cache,
                    held,
                });
            }
            let next = redirect_target(&current, &answer)?;
            via.push(std::mem::replace(&mut current, next));
        }
        Err(self.limits().exceeded(Limit::Redirects).context(url))
    }

    /// Like [`hop`](Self::hop), but a listing that this run has revalidated is not asked for again.
    async fn hop_once(
        &self,
        request: transport::Request<'_>,
        held: &mut Held,
    ) -> Result<(Answer, bool)> {
        let Some(known) = self.revalidated.as_ref().filter(|_| request.purpose == Purpose::Listing)
        else {
            return self.hop(request, held).await;
        };
        let url = request.url;
        let earlier = known.lock().get(url).cloned();
        if let Some(answer) = earlier
            .filter(|answer| request.reach == Reach::Anywhere || !answer.is_from_private_host)
        {
            return Ok((answer, false));
        }
        let outcome = self.hop(request, held).await?;
        known.lock().insert(url.clone(), outcome.0.clone());
        Ok(outcome)
    }

    /// One hop, and whether the cache answered it alone.
    async fn hop(
        &self,
        mut request: transport::Request<'_>,
        held: &mut Held,
    ) -> Result<(Answer, bool)> {
        let settings = &*self.settings;
        let slot = Slot::of(request.url, settings);
        let mut reservation = request.budget.reserve();
        let stored = match &slot {
            Some(slot) if settings.cache_mode != CacheMode::Refresh => {
                slot.load(&mut reservation, self.limits()).await?
            }
            _ => None,
        };
        // What a private host said is as much out of reach as the host.
        let stored = stored.filter(|stored| {
            request.reach == Reach::Anywhere || !stored.answer.is_from_private_host
        });
        if let Some(Stored { answer, received }) = &stored {
            request.purpose.check(&answer.body, answer.body.len(), self.limits())?;
            if settings.cache_mode == CacheMode::Offline
                || settings.cache_mode == CacheMode::Normal
                    && freshness::is_fresh(answer, *received, (settings.clock)())
            {
                return Ok((answer.clone(), true));
            }
            request.headers = freshness::validators(answer);
        }
        // Caches on the way are asked to look again too.
        let directive = match settings.cache_mode {
            CacheMode::Offline => {
                return Err(Error::new(ErrorKind::Offline, "it is not in the cache")
                    .with_hint("run again without --offline"));
            }
            CacheMode::Normal => None,
            CacheMode::Revalidate => Some("max-age=0"),
            CacheMode::Refresh => Some("no-cache"),
        };
        request.headers.extend(
            directive.map(|directive| (header::CACHE_CONTROL, HeaderValue::from_static(directive))),
        );

        // A new body must not be refused for the room that the old one takes.
        drop(reservation);
        // An answer's age counts from the request (RFC 9111, section 4.2.3).
        let received = (settings.clock)();
        let answer = match (self.transport.get(&request, settings).await?, stored) {
            (answer, Some(stored)) if answer.status == StatusCode::NOT_MODIFIED => {
                freshness::revalidated(stored.answer, answer)
            }
            (answer, _) => answer,
        };
        if let Some(slot) = slot {
            // Withdrawn content goes at once, whether or not its successor is ever stored.
            let stored = Stored::new(&answer, received).filter(|_| freshness::is_storable(&answer));
            let is_successor = answer.status.is_success() || answer.is_redirect();
            if freshness::is_gone(answer.status) || is_successor && stored.is_none() {
                slot.evict();
            }
            if let Some(stored) = stored {
                held.push(slot, stored);
            }
        }
        Ok((answer, false))
    }

    /// Fails unless `response` is a whole, successful answer.
    pub(crate) fn success(&self, response: &Response) -> Result<()> {
        let status = response.answer.status;
        if matches!(status.as_u16(), 200 | 203) {
            return Ok(());
        }
        let origin = Origin::of(&response.url);
        let has_token = self.settings.tokens.contains_key(&origin);
        let error = |kind: ErrorKind| {
            Error::new(kind, response.answer.status_line()).context(&response.url)
        };
        Err(match status.as_u16() {
            404 | 410 if response.is_from_cache => error(ErrorKind::NotFound)
                .suggest([NextStep::Refresh], |[refresh]| {
                    format!("that answer is from the cache; {refresh} asks again")
                }),
            404 | 410 => {
                error(ErrorKind::NotFound).with_hint("check the URL, or tell the site's owner")
            }
            401 | 403 if has_token => error(ErrorKind::Blocked)
                .with_hint("the server did not accept the token; check its value and rights"),
            401 | 403 if let Some(name) = self.settings.unset_token_variables.get(&origin) => {
                error(ErrorKind::Blocked).with_hint(format!(
                    "the configuration takes its token from {name}, which is not set"
                ))
            }
            401 => error(ErrorKind::Blocked).suggest([NextStep::SendToken { origin }], |[send]| {
                format!("put a token in a variable, and pass {send}")
            }),
            403 => error(ErrorKind::Blocked).suggest([NextStep::SendToken { origin }], |[send]| {
                format!("the site refuses this client; if it takes a token, pass {send}")
            }),
            407 => error(ErrorKind::Blocked)
                .with_hint("put the proxy's user name and password in the proxy variable"),
            _ => transport::status_error(&response.answer, &self.settings).context(&response.url),
        })
    }
}

pub(crate) fn redirect_target(from: &Url, answer: &Answer) -> Result<Url> {
    let target = answer.header("location").and_then(|location| from.join(location).ok());

    let mut target = target.filter(is_plain_web_url).ok_or_else(|| {
        Error::new(
            ErrorKind::HttpStatus,
            format!("{from}: it redirects to no usable http or https URL"),
        )
        .of_the_site()
    })?;
    target.set_fragment(None);
    Ok(target)
}

#[cfg(test)]
mod tests;
