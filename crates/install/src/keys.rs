//! Signing keys by publisher.

use std::collections::BTreeMap;

use skillfetch_format::{Publisher, SigningKey};

/// A key covers its publisher and the paths below it, and the most specific one wins.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Keys(BTreeMap<Publisher, SigningKey>);

impl Keys {
    pub(crate) fn covering(&self, publisher: &Publisher) -> Option<SigningKey> {
        let mut nearest_first = self.0.range(..=publisher).rev();
        nearest_first.find(|(owner, _)| owner.covers(publisher)).map(|(_, key)| *key)
    }

    pub(crate) fn insert(&mut self, publisher: Publisher, key: SigningKey) {
        self.0.insert(publisher, key);
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (&Publisher, &SigningKey)> {
        self.0.iter()
    }
}

/// Of several keys for one publisher, the last one stays.
impl FromIterator<(Publisher, SigningKey)> for Keys {
    fn from_iter<T: IntoIterator<Item = (Publisher, SigningKey)>>(keys: T) -> Self {
        let mut all = Self::default();
        all.0.extend(keys);
        all
    }
}
