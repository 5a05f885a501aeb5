//! What a site asks of a visitor: robots.txt, pauses, and being left alone.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;
use parking_lot::Mutex;
use skillfetch_fetch::{Conduct, Fetcher, Holding, Pace, Reply, RobotsTxt, Validators};
use skillfetch_format::{Error, ErrorKind, Limit, Result};
use tokio::time::Instant;
use url::{Origin, Url};

use super::rests::{Rest, Rests};
use super::robots::Rules;

/// A site that asks for a longer wait is left for the next crawl.
const MAX_RETRY_AFTER: Duration = Duration::from_secs(30);
const MAX_RETRIES: u32 = 2;
/// `Crawl-delay` is no part of RFC 9309, and some sites give hours.
const MAX_CRAWL_DELAY: Duration = Duration::from_secs(10);
const USUAL_URL_BYTES: usize = 256;

/// How long a dismissal holds for the host's other entries in the list, if it does not say, and at most.
const USUAL_REST: Duration = Duration::from_mins(1);
const MAX_REST: Duration = Duration::from_hours(1);

pub(super) struct Etiquette {
    rests: Arc<Rests>,
    holding: Arc<Holding>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    rules: Vec<(Origin, Result<Arc<Rules>>)>,
    validators: Vec<Validators>,
    delay: Duration,
    not_before: Option<Instant>,
    retries: u32,
    last_request_ended: Option<Instant>,
    was_answered: bool,
    /// Why no further request is made.
    end: Option<Error>,
}

impl Etiquette {
    pub(super) fn new(
        url: &Url,
        delay: Duration,
        rests: Arc<Rests>,
        holding: Arc<Holding>,
    ) -> Self {
        let rest = rests.of(&url.origin());
        let not_before = rest.as_ref().map(|rest| rest.until);
        let state = State {
            delay,
            not_before,
            end: rest.and_then(|rest| rest.dismissal),
            ..State::default()
        };
        Self { rests, holding, state: Mutex::new(state) }
    }

    /// Makes the requests for these documents conditional, and no others.
    pub(super) fn expect(&self, validators: Vec<Validators>) {
        self.state.lock().validators = validators;
    }

    /// The site's demand to be left alone, if it made one.
    pub(super) fn dismissal(&self) -> Option<Error> {
        self.state.lock().end.clone().filter(|error| error.kind() == ErrorKind::Blocked)
    }

    async fn rules(&self, fetcher: &Fetcher, url: &Url) -> Result<Arc<Rules>> {
        let origin = url.origin();
        if let Some((_, rules)) = self.state.lock().rules.iter().find(|(known, _)| *known == origin)
        {
            return rules.clone();
        }
        let answer = fetcher.robots_txt(url).await;
        // `example.com` often leads to `www.example.com`, whose file is then known as well.
        let last = answer.as_ref().ok().filter(|answer| answer.url.path() == "/robots.txt");
        let also = last.map(|answer| answer.url.origin()).filter(|last| *last != origin);
        let rules = self.parse(fetcher, answer).await.map(Arc::new);
        let mut state = self.state.lock();
        let crawl_delay = rules.as_ref().ok().map(|rules| rules.crawl_delay);
        state.delay = state.delay.max(crawl_delay.unwrap_or_default().min(MAX_CRAWL_DELAY));
        state.rules.extend([origin].into_iter().chain(also).map(|origin| (origin, rules.clone())));
        rules
    }

    /// RFC 9309, section 2.3.1.
    async fn parse(&self, fetcher: &Fetcher, answer: Result<RobotsTxt>) -> Result<Rules> {
        match answer {
            Ok(RobotsTxt { status: 200..300, body, .. }) => {
                let rules = fetcher.work(body.len(), move || Rules::parse(&body)).await?;
                self.holding.keep(rules.size());
                Ok(rules)
            }
            Ok(RobotsTxt { status: status @ 500.., url, .. }) => Err(Error::new(
                ErrorKind::Disallowed,
                format!("{url} answers {status}, which disallows everything"),
            )),
            Ok(_) => Ok(Rules::none()),
            Err(error) if error.limit() == Some(Limit::Redirects) => Ok(Rules::none()),
            Err(error) => Err(error),
        }
    }
}

impl State {
    fn next_request(&self) -> Option<Instant> {
        self.not_before.max(self.last_request_ended.map(|end| end + self.delay))
    }
}

impl Drop for Etiquette {
    fn drop(&mut self) {
        let state = self.state.lock();
        let Some(until) = state.next_request().filter(|until| *until > Instant::now()) else {
            return;
        };
        let is_dismissal =
            |error: &Error| matches!(error.kind(), ErrorKind::Blocked | ErrorKind::HttpStatus);
        for (origin, _) in &state.rules {
            self.rests.grant(
                origin.clone(),
                Rest { until, dismissal: state.end.clone().filter(is_dismissal) },
            );
        }
    }
}

impl Conduct for Etiquette {
    fn admit<'a>(
        &'a self,
        fetcher: &'a Fetcher,
        url: &'a Url,
    ) -> BoxFuture<'a, Result<Option<Validators>>> {
        Box::pin(async move {
            let (rules, asked) = (self.rules(fetcher, url).await?, url.clone());
            // Each rule is held against the whole URL.
            let effort = rules.size().saturating_mul(url.as_str().len().div_ceil(USUAL_URL_BYTES));
            if !fetcher.work(effort, move || rules.allow(&asked)).await? {
                return Err(Error::new(
                    ErrorKind::Disallowed,
                    format!("robots.txt disallows {url}"),
                ));
            }
            Ok(self.state.lock().validators.iter().find(|known| known.url() == url).cloned())
        })
    }
}

impl Pace for Etiquette {
    fn pause(&self) -> Result<Duration> {
        let state = self.state.lock();
        if let Some(error) = &state.end {
            return Err(error.clone().context("not requested"));
        }
        Ok(state.next_request().map_or(Duration::ZERO, |next| next - Instant::now()))
    }

    fn should_repeat(&self, outcome: Result<Reply, &Error>) -> bool {
        let mut state = self.state.lock();
        state.last_request_ended = Some(Instant::now());

        let was_answered = std::mem::replace(&mut state.was_answered, outcome.is_ok());
        match outcome {
            Ok(Reply { status: 429 | 503, retry_after: Some(wait) })
                if wait <= MAX_RETRY_AFTER && state.retries < MAX_RETRIES =>
            {
                state.retries += 1;
                state.not_before = Some(Instant::now() + wait);
                return true;
            }
            Ok(Reply { status, retry_after })
                if status == 429 || status == 503 && retry_after.is_some() =>
            {
                let wait =
                    retry_after.map(|wait| format!(", and asks to wait {} s", wait.as_secs()));
                let message = format!("the server answers {status}{}", wait.unwrap_or_default());
                let kind = if status == 429 { ErrorKind::Blocked } else { ErrorKind::HttpStatus };
                state.end = Some(Error::new(kind, message));
                state.not_before =
                    Some(Instant::now() + retry_after.unwrap_or(USUAL_REST).min(MAX_REST));
            }
            // A server may close an idle connection just as the next request leaves.
            Err(error) if error.kind() == ErrorKind::Connection && was_answered => return true,
            Err(error)
                if matches!(
                    error.kind(),
                    ErrorKind::Dns | ErrorKind::Tls | ErrorKind::Connection | ErrorKind::Timeout
                ) =>
            {
                state.end = Some(error.clone());
            }
            _ => {}
        }
        false
    }
}
