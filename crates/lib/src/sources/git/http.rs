//! Git's protocol over our own HTTP client, with a login from git's credential helper if need be.

use futures_util::future::BoxFuture;
use skillfetch_fetch::{GitEndpoint, Grants, Greeting};
use skillfetch_format::{Bytes, Result, Url};
use skillfetch_git::{Transport, Version, ask_credential_helper, confirm_credential};

use crate::{Client, Event};

pub(super) struct Http {
    client: Client,
    endpoint: GitEndpoint,
    may_log_in: bool,
    /// The bytes of the responses so far.
    received: usize,
}

impl Http {
    pub(super) fn new(
        client: &Client,
        url: &Url,
        grants: &Grants,
        is_linked: bool,
    ) -> Result<Self> {
        Ok(Self {
            client: client.clone(),
            endpoint: client.0.fetcher.git_endpoint(url, grants, is_linked)?,
            may_log_in: client.0.access.git_logins && !is_linked,
            received: 0,
        })
    }

    /// The helper is asked only once the server has wanted a login, as git does it.
    async fn greet(&mut self) -> Result<Bytes> {
        let refusal = match self.endpoint.greet().await? {
            Greeting::Advertisement(bytes) => return Ok(bytes),
            Greeting::LoginNeeded(refusal) if !self.may_log_in => return Err(refusal),
            Greeting::LoginNeeded(refusal) => refusal,
        };
        let (url, surroundings) = (self.endpoint.url().clone(), self.client.surroundings());
        if surroundings.may_prompt {
            self.client.emit(Event::Prompting);
        }
        let login = ask_credential_helper(&url, &surroundings).await?.ok_or(refusal)?;
        self.endpoint.log_in(login.username.as_bytes(), login.password.as_bytes());
        let outcome = match self.endpoint.greet().await? {
            Greeting::Advertisement(bytes) => Ok(bytes),
            Greeting::LoginNeeded(refusal) => Err(refusal),
        };
        // After a redirect, it was another host that refused.
        if self.endpoint.url().origin() == url.origin() {
            confirm_credential(&url, &login, outcome.is_ok(), &surroundings).await;
        }
        outcome
    }
}

impl Transport for Http {
    fn connect(&mut self) -> BoxFuture<'_, Result<Bytes>> {
        Box::pin(self.greet())
    }

    fn request(&mut self, body: Bytes, version: Version) -> BoxFuture<'_, Result<Bytes>> {
        Box::pin(async move {
            let (client, repository, earlier) = (&self.client, self.endpoint.url(), self.received);
            let progress =
                |bytes: usize| client.emit(Event::Receiving { repository, bytes: earlier + bytes });
            let response =
                self.endpoint.upload_pack(body, version == Version::V2, &progress).await?;
            self.received += response.len();
            Ok(response)
        })
    }
}
