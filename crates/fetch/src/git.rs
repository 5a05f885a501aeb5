//! Git's requests over HTTP, under the same checks as a site's. None is cached.

use base64::Engine as _;
use bytes::Bytes;
use http::{HeaderMap, HeaderValue, StatusCode, header};
use skillfetch_format::{Error, ErrorKind, Limit, NextStep, Origin, Result};
use url::Url;

use crate::address::Reach;
use crate::answer::Answer;
use crate::body::Purpose;
use crate::fetcher::{Response, redirect_target};
use crate::policy::Route;
use crate::transport::{Request, retry_after};
use crate::{CacheMode, Fetcher, Grants, Held, MemoryBudget};

/// The forges take a token as the password of any user, and GitHub's own tools use this one.
const TOKEN_USER: &[u8] = b"x-access-token";

/// One repository on a git server.
pub struct GitEndpoint {
    fetcher: Fetcher,
    route: Route,
    /// The repository, after redirects.
    url: Url,
    /// It goes to its own origin alone.
    login: Option<(Origin, HeaderValue)>,
}

/// A server's first answer.
pub enum Greeting {
    /// What it can do, or its refs.
    Advertisement(Bytes),
    /// It wants a login, or a better one. The error is for when none can be found.
    LoginNeeded(Error),
}

impl Fetcher {
    /// The repository at `url`, with no request yet. If a site links it, it must be granted, and public.
    pub fn git_endpoint(&self, url: &Url, grants: &Grants, is_linked: bool) -> Result<GitEndpoint> {
        let mut origins = grants.clone();
        origins.extend((!is_linked).then(|| Origin::of(url)));
        let reach = if is_linked { Reach::PublicOnly } else { self.first_reach() };
        let route = Route { origins, site: Some(url.clone()), reach };
        route.check(url, None, &self.settings)?;
        self.require_network(url)?;
        Ok(GitEndpoint { fetcher: self.clone(), route, url: url.clone(), login: None })
    }

    pub(crate) fn require_network(&self, repository: &Url) -> Result<()> {
        if self.settings.cache_mode != CacheMode::Offline {
            return Ok(());
        }
        Err(Error::new(
            ErrorKind::Offline,
            format!("{repository}: a repository is never in the cache"),
        )
        .with_hint("run again without --offline"))
    }
}

impl GitEndpoint {
    /// The repository's URL, after any redirect.
    pub fn url(&self) -> &Url {
        &self.url
    }

    /// Sends this login from now on.
    pub fn log_in(&mut self, user: &[u8], password: &[u8]) {
        let encoded =
            base64::engine::general_purpose::STANDARD.encode([user, b":", password].concat());
        self.login = HeaderValue::try_from(format!("Basic {encoded}")).ok().map(|mut value| {
            value.set_sensitive(true);
            (Origin::of(&self.url), value)
        });
    }

    /// Asks what the server can do. Only this request follows redirects, as in git.
    pub async fn greet(&mut self) -> Result<Greeting> {
        let fetcher = self.fetcher.clone();
        let mut redirects = 0;
        loop {
            let url = self.below("info/refs", Some("service=git-upload-pack"));
            let answer = self.send(&url, None, true, None).await?;
            if !answer.is_from_private_host {
                self.route.reach = Reach::PublicOnly;
            }
            if answer.is_redirect() {
                redirects += 1;
                fetcher
                    .limits()
                    .check(Limit::Redirects, redirects)
                    .map_err(|error| error.context(&self.url))?;
                self.follow(&url, &answer)?;
                continue;
            }
            let has_login = self.login().is_some();
            match (answer.status, fetcher.settings.token(&url)) {
                // Some servers take a bearer token, and the large forges only a password.
                (StatusCode::UNAUTHORIZED, Some(token)) if !has_login => {
                    self.log_in(TOKEN_USER, token.secret());
                }
                (StatusCode::UNAUTHORIZED, None) => {
                    return self
                        .body_of(answer)
                        .map(Greeting::Advertisement)
                        .or_else(|error| Ok(Greeting::LoginNeeded(error)));
                }
                _ => return self.body_of(answer).map(Greeting::Advertisement),
            }
        }
    }

    /// Sends one request of the fetch protocol. `progress` is told how many bytes have arrived.
    pub async fn upload_pack(
        &self,
        body: Bytes,
        is_v2: bool,
        progress: &(dyn Fn(usize) + Sync),
    ) -> Result<Bytes> {
        let url = self.below("git-upload-pack", None);
        self.body_of(self.send(&url, Some(body), is_v2, Some(progress)).await?)
    }

    fn below(&self, path: &str, query: Option<&str>) -> Url {
        let mut url = self.url.clone();
        url.set_path(&format!("{}/{path}", self.url.path().trim_end_matches('/')));
        url.set_query(query);
        url
    }

    fn login(&self) -> Option<&HeaderValue> {
        self.login
            .as_ref()
            .filter(|(origin, _)| *origin == Origin::of(&self.url))
            .map(|(_, value)| value)
    }

    fn follow(&mut self, from: &Url, answer: &Answer) -> Result<()> {
        let target = redirect_target(from, answer)?;
        self.route.check(&target, Some(from), &self.fetcher.settings)?;
        let Some(path) = target.path().strip_suffix("/info/refs") else {
            let message = format!(
                "{} redirects to {}{}, which is no repository",
                self.url,
                Origin::of(&target),
                target.path()
            );
            return Err(self.suggest_token(Error::new(ErrorKind::Blocked, message)));
        };
        self.url = target.clone();
        self.url.set_path(path);
        self.url.set_query(None);
        Ok(())
    }

    async fn send(
        &self,
        url: &Url,
        body: Option<Bytes>,
        is_v2: bool,
        progress: Option<&(dyn Fn(usize) + Sync)>,
    ) -> Result<Answer> {
        let mut headers = HeaderMap::new();
        if is_v2 {
            headers.insert("git-protocol", HeaderValue::from_static("version=2"));
        }
        if body.is_some() {
            headers.insert(
                header::CONTENT_TYPE,
                HeaderValue::from_static("application/x-git-upload-pack-request"),
            );
            headers.insert(
                header::ACCEPT,
                HeaderValue::from_static("application/x-git-upload-pack-result"),
            );
        }
        // Some servers answer with a web page, or with the old protocol, unless the client says so.
        let agent = format!("git/2.0 ({})", self.fetcher.settings.user_agent);
        headers.extend(HeaderValue::try_from(agent).ok().map(|agent| (header::USER_AGENT, agent)));
        headers.extend(self.login().map(|login| (header::AUTHORIZATION, login.clone())));
        let budget = MemoryBudget::default();
        let request = Request {
            headers,
            body,
            progress,
            ..Request::get(url, self.route.reach, Purpose::File, &budget)
        };
        let outcome = self.fetcher.transport.get(&request, &self.fetcher.settings).await;
        outcome.map_err(|error| error.context(&self.url))
    }

    fn suggest_token(&self, error: Error) -> Error {
        error.suggest([NextStep::SendToken { origin: Origin::of(&self.url) }], |[send]| {
            format!("check the name; for a private one pass {send}, store a login in git's credential helper, or use its ssh URL")
        })
    }

    /// The body of a success, or what the status means for a repository.
    fn body_of(&self, answer: Answer) -> Result<Bytes> {
        let (url, settings, status) = (&self.url, &self.fetcher.settings, answer.status.as_u16());
        let pause = retry_after(&answer, settings);
        let is_spent = ["x-ratelimit-remaining", "ratelimit-remaining"]
            .iter()
            .any(|name| answer.header(name) == Some("0"));
        let has_login = self.login().is_some() || settings.token(url).is_some();
        let is_token_unset = settings.unset_token_variables.contains_key(&Origin::of(url));
        let error = |kind, fault: &str| Error::new(kind, format!("{url}: {fault} (HTTP {status})"));
        Err(match status {
            403 | 429 if status == 429 || is_spent || pause.is_some() => {
                let when =
                    pause.map_or("later".to_owned(), |pause| format!("in {} s", pause.as_secs()));
                error(ErrorKind::HttpStatus, "the server's rate limit is reached").with_hint(
                    format!("try again {when}; a token, with --token-env, may raise the limit"),
                )
            }
            401 | 403 if has_login => {
                error(ErrorKind::Blocked, "the server did not accept the login").with_hint(
                    "check the token or the stored password, and its rights to this repository",
                )
            }
            // The forges do not tell a stranger which of the two it is.
            401 | 403 if !is_token_unset => self.suggest_token(error(
                ErrorKind::Blocked,
                "it needs a login, or there is no such repository",
            )),
            404 | 410 => {
                self.suggest_token(error(ErrorKind::NotFound, "there is no such repository"))
            }
            _ => {
                let response = Response {
                    via: Vec::new(),
                    url: url.clone(),
                    answer,
                    reach: self.route.reach,
                    is_from_cache: false,
                    held: Held::default(),
                };
                return self.fetcher.success(&response).map(|()| response.answer.body);
            }
        })
    }
}
