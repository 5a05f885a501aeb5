//! Signing keys by publisher.

use std::collections::{BTreeMap, BTreeSet};

use skillfetch_format::{Origin, Publisher, SigningKey};
use skillfetch_oms::Signer;

/// A key covers its publisher and the paths below it, and the most specific one wins.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Keys {
    ids: BTreeMap<Publisher, SigningKey>,
    /// The keys and roots behind the ids that are only hashes.
    signers: Vec<Signer>,
}

impl Keys {
    pub(crate) fn covering(&self, publisher: &Publisher) -> Option<SigningKey> {
        let mut nearest_first = self.ids.range(..=publisher).rev();
        nearest_first.find(|(owner, _)| owner.covers(publisher)).map(|(_, key)| *key)
    }

    /// What checks a signature of `id`, if that is at hand.
    pub(crate) fn signer(&self, id: SigningKey) -> Option<Signer> {
        Signer::from_id(id).or_else(|| self.signers.iter().find(|one| one.id() == id).cloned())
    }

    pub(crate) fn add_signer(&mut self, signer: &Signer) {
        if self.signer(signer.id()).is_none() {
            self.signers.push(signer.clone());
        }
    }

    /// Those that must be stored beside the ids.
    pub(crate) fn signers_in_use(&self) -> impl Iterator<Item = &Signer> {
        self.signers.iter().filter(|signer| self.ids.values().any(|id| *id == signer.id()))
    }

    pub(crate) fn remove(&mut self, publisher: &Publisher) -> Option<SigningKey> {
        self.ids.remove(publisher)
    }

    pub(crate) fn insert(&mut self, publisher: Publisher, key: SigningKey) {
        self.ids.insert(publisher, key);
    }

    /// What gives `key` to those names of `publisher` that have none yet, or another.
    pub(crate) fn pin_for(&self, publisher: &Publisher, signer: &Signer) -> Option<KeyPin> {
        let key = signer.id();
        let mut seen = BTreeSet::new();
        let is_lacking = |name: &&Publisher| self.covering(name) != Some(key);
        let lacking =
            publisher.names_with(key).filter(is_lacking).filter(|name| seen.insert(*name));
        let names: Vec<Publisher> = lacking.cloned().collect();
        let (first, aliases) = names.split_first()?;
        Some(KeyPin {
            publisher: first.clone(),
            origin: first.origin(),
            before: names.iter().find_map(|name| self.covering(name)),
            after: key,
            aliases: aliases.to_vec(),
            signer: signer.clone(),
        })
    }

    pub(crate) fn pin(&mut self, pin: &KeyPin) {
        let names = pin.aliases.iter().chain([&pin.publisher]);
        self.ids.extend(names.map(|name| (name.clone(), pin.after)));
        self.add_signer(&pin.signer);
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (&Publisher, &SigningKey)> {
        self.ids.iter()
    }
}

/// Of several keys for one publisher, the last one stays.
impl FromIterator<(Publisher, SigningKey)> for Keys {
    fn from_iter<T: IntoIterator<Item = (Publisher, SigningKey)>>(keys: T) -> Self {
        let mut all = Self::default();
        all.ids.extend(keys);
        all
    }
}

/// A key that a publisher will be known by.
#[derive(Clone, Debug, serde::Serialize)]
#[non_exhaustive]
pub struct KeyPin {
    /// The publisher, and with it the paths below it.
    pub publisher: Publisher,
    /// The publisher's origin.
    pub origin: Origin,
    /// The pinned key that covers it now.
    pub before: Option<SigningKey>,
    /// The key that will be.
    pub after: SigningKey,
    /// Who else gets the key, because the publisher's listing redirects there.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub aliases: Vec<Publisher>,
    #[serde(skip)]
    signer: Signer,
}
