//! The user's own changes to the pinned keys.

use serde::Serialize;
use skillfetch_format::{Error, ErrorKind, Publisher, Result, SigningKey};
use skillfetch_oms::Signer;

use crate::journal::{Guard, OnWait};
use crate::keys::Keys;
use crate::{Scope, State, commit};

/// The key or the root certificate that a publisher is known by.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct PinnedKey {
    /// The publisher, and with it the paths below it.
    pub publisher: Publisher,
    /// What its signer is known by.
    pub key: SigningKey,
    /// The subject of a root certificate. Whoever made it chose that text.
    pub name: Option<String>,
}

fn describe(keys: &Keys, publisher: &Publisher, key: SigningKey) -> PinnedKey {
    let name = keys.signer(key).and_then(|signer| signer.name().map(str::to_owned));
    PinnedKey { publisher: publisher.clone(), key, name }
}

impl State {
    /// The user's pinned keys, by publisher. They hold in every scope.
    pub fn pinned_keys(&self) -> Vec<PinnedKey> {
        self.keys.iter().map(|(publisher, key)| describe(&self.keys, publisher, *key)).collect()
    }

    /// Pins `signer` for `publisher`. Gives the new pin, and the key that covered the publisher before.
    #[doc(hidden)]
    pub fn pin_key(
        scope: &Scope,
        publisher: &Publisher,
        signer: &Signer,
        on_wait: OnWait<'_>,
    ) -> Result<(PinnedKey, Option<SigningKey>)> {
        Self::change_keys(scope, on_wait, |keys| {
            let before = keys.covering(publisher);
            keys.insert(publisher.clone(), signer.id());
            keys.add_signer(signer);
            Ok((describe(keys, publisher, signer.id()), before))
        })
    }

    /// Forgets the pin of exactly `publisher`. Gives it, and the key that covers the publisher now.
    #[doc(hidden)]
    pub fn unpin_key(
        scope: &Scope,
        publisher: &Publisher,
        on_wait: OnWait<'_>,
    ) -> Result<(PinnedKey, Option<SigningKey>)> {
        Self::change_keys(scope, on_wait, |keys| {
            let key = keys.remove(publisher).ok_or_else(|| {
                Error::new(ErrorKind::NotFound, format!("no key is pinned for {publisher} itself"))
                    .with_hint("`skillfetch trust list` shows the pinned keys")
            })?;
            Ok((describe(keys, publisher, key), keys.covering(publisher)))
        })
    }

    fn change_keys<T>(
        scope: &Scope,
        on_wait: OnWait<'_>,
        change: impl FnOnce(&mut Keys) -> Result<T>,
    ) -> Result<T> {
        let state = Self::under(scope, Guard::for_writing(scope, on_wait)?)?;
        let mut keys = state.keys.clone();
        let outcome = change(&mut keys)?;
        if keys != state.keys {
            commit::keys(&state, &keys)?;
        }
        Ok(outcome)
    }
}
