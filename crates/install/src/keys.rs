//! The signing key that each origin was first seen with.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use skillfetch_format::{Error, ErrorKind, Origin, Result, SigningKey, SkillName};

use crate::{Record, Scope, stored};

const VERSION: u32 = 1;
const HEADER: &str = "# Written by skillfetch: the signing key that is pinned for each origin.\n";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Keys {
    version: u32,
    #[serde(default, rename = "keys")]
    pub(crate) pinned: BTreeMap<Origin, SigningKey>,
}

impl Keys {
    pub(crate) fn path(scope: &Scope) -> PathBuf {
        scope.data_dir().join("keys.toml")
    }

    pub(crate) fn load(scope: &Scope) -> Result<Self> {
        let path = Self::path(scope);
        match stored::read(&path)? {
            None => Ok(Self { version: VERSION, pinned: BTreeMap::new() }),
            Some(bytes) => stored::parse_toml(&bytes, VERSION, &path, ErrorKind::InvalidState)
                .map_err(|error| {
                    error.or_hint(
                        "correct the file; without it, every origin's next key is trusted anew",
                    )
                }),
        }
    }

    pub(crate) fn to_bytes(&self) -> Result<Vec<u8>> {
        Ok(format!("{HEADER}{}", toml::to_string(self).map_err(stored::unwritable)?).into_bytes())
    }
}

/// The departures from a pinned key that the user has accepted, each by name.
#[derive(Clone, Debug, Default)]
pub struct KeyAcceptance {
    keys: Vec<SigningKey>,
    unsigned: Vec<String>,
}

impl KeyAcceptance {
    /// Lets `key` replace the one that is pinned.
    pub fn key(mut self, key: SigningKey) -> Self {
        self.keys.push(key);
        self
    }

    /// Lets the skill `name` come without a signature, though its origin has signed before.
    pub fn unsigned(mut self, name: impl Into<String>) -> Self {
        self.unsigned.push(name.into());
        self
    }

    /// Whether `key` may replace the one that is pinned.
    #[doc(hidden)]
    pub fn lets_key(&self, key: SigningKey) -> bool {
        self.keys.contains(&key)
    }

    /// Whether the skill that goes by any of `names` may come unsigned.
    pub(crate) fn lets_unsigned(&self, names: [&str; 2]) -> bool {
        self.unsigned
            .iter()
            .any(|accepted| names.iter().any(|name| accepted.eq_ignore_ascii_case(name)))
    }

    /// Checks the skill `name`, signed by `key` if by any, against the key that its origin is known by.
    pub(crate) fn check(
        &self,
        name: &SkillName,
        record: &Record,
        key: Option<SigningKey>,
        pinned: SigningKey,
    ) -> Result<()> {
        let origin = record.origin();
        match key {
            Some(key) if key == pinned || self.lets_key(key) => Ok(()),
            Some(key) => Err(Error::new(
                ErrorKind::KeyChanged,
                format!("{origin} signs with another key than before"),
            )
            .with_detail(format!("pinned {pinned}"))
            .with_detail(format!("now    {key}"))
            .with_hint(format!("if the publisher confirms the new key, pass --accept-key {key}"))),
            None if self.lets_unsigned([name.as_str(), record.listed_as()]) => Ok(()),
            None => Err(Error::new(
                ErrorKind::KeyChanged,
                format!("it has no signature, though {origin} has signed its skills before"),
            )
            .with_detail(format!("pinned {pinned}"))
            .with_hint(format!("if the publisher confirms that, pass --accept-unsigned {name}"))),
        }
    }
}
