//! Pinning a publisher's key or root by hand, and forgetting one.

use std::path::Path;

use skillfetch_format::{Error, ErrorKind, Publisher, Result, SigningKey, Source};
use skillfetch_install::{PinnedKey, ScopeKind, State};

use crate::client::{blocking, signers};
use crate::{Client, Event};

/// A pin that was added or removed.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PinChange {
    /// That pin.
    pub pin: PinnedKey,
    /// The key that covers its publisher without it: the one that it replaces, or that is left.
    pub otherwise: Option<SigningKey>,
}

impl Client {
    /// The user's pinned keys, by publisher.
    pub async fn pinned_keys(&self) -> Result<Vec<PinnedKey>> {
        self.with_state(ScopeKind::User, |state| Ok(state.pinned_keys())).await
    }

    /// Makes the publisher of `source` known by `key`, in place of any other. That is an Ed25519 key in
    /// base64, or the path of a PEM file with a public key or a root certificate. Nothing is requested.
    pub async fn pin_key(&self, source: &Source, key: &str) -> Result<PinChange> {
        let publisher = signers::publisher(self.locate(source)?)?;
        let (client, scope, key) = (self.clone(), self.scope(ScopeKind::User)?, key.to_owned());
        blocking(move || {
            let signer =
                signers::read(&key, client.environment().current_dir())?.1.ok_or_else(|| {
                    Error::new(ErrorKind::Usage, "a hash is too little to check a signature with")
                        .with_hint("give the PEM file with the public key or the root certificate")
                })?;
            let on_wait = |path: &Path| client.emit(Event::Waiting { path });
            let (pin, otherwise) = State::pin_key(&scope, &publisher, &signer, &on_wait)?;
            Ok(PinChange { pin, otherwise })
        })
        .await
    }

    /// Forgets the pin of `publisher`, so that its next key is taken on trust again.
    pub async fn unpin_key(&self, publisher: Publisher) -> Result<PinChange> {
        let (client, scope) = (self.clone(), self.scope(ScopeKind::User)?);
        blocking(move || {
            let on_wait = |path: &Path| client.emit(Event::Waiting { path });
            let (pin, otherwise) = State::unpin_key(&scope, &publisher, &on_wait)?;
            Ok(PinChange { pin, otherwise })
        })
        .await
    }
}
