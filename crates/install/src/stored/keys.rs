//! `keys.toml`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use skillfetch_format::{Error, ErrorKind, Origin, Publisher, Result, SigningKey};
use skillfetch_oms::Signer;

use super::read;
use crate::Scope;
use crate::keys::Keys;

const NEWEST_VERSION: u32 = 2;
const HEADER: &str =
    "# Written by skillfetch: the signing key that is pinned for each publisher.\n";

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, bound(deserialize = "Owner: Ord + Deserialize<'de>"))]
struct KeysFile<Owner> {
    version: u32,
    /// Since version 2: the ECDSA keys and the root certificates that `keys` has the hashes of.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    signers: Vec<Signer>,
    #[serde(default)]
    keys: BTreeMap<Owner, SigningKey>,
}

/// A key covers its whole origin.
type KeysV1 = KeysFile<Origin>;
/// A key covers its publisher, and the paths below it.
type KeysV2 = KeysFile<Publisher>;

pub(crate) fn path(scope: &Scope) -> PathBuf {
    scope.data_dir().join("keys.toml")
}

pub(crate) fn load(scope: &Scope) -> Result<Keys> {
    let path = path(scope);
    let Some(bytes) = read::bytes(&path)? else { return Ok(Keys::default()) };
    let read = || {
        if parse::<KeysFile<String>>(&bytes, &path)?.version == 1 {
            let keys = parse::<KeysV1>(&bytes, &path)?.keys.into_iter();
            keys.map(|(origin, key)| Ok((Publisher::of(origin.as_str().parse()?), key))).collect()
        } else {
            let file = parse::<KeysV2>(&bytes, &path)?;
            let mut keys: Keys = file.keys.into_iter().collect();
            file.signers.iter().for_each(|signer| keys.add_signer(signer));
            Ok(keys)
        }
    };
    read().map_err(|error: Error| {
        error.or_hint("correct the file; without it, every publisher's next key is trusted anew")
    })
}

fn parse<T: DeserializeOwned>(bytes: &[u8], path: &Path) -> Result<T> {
    read::parse_toml(bytes, NEWEST_VERSION, path, ErrorKind::InvalidState)
}

/// The file stays at version 1 until a key is pinned for a path or is no Ed25519 key, which that
/// version would misread.
pub(crate) fn to_bytes(keys: &Keys) -> Result<Vec<u8>> {
    let is_new = |(publisher, key): (&Publisher, &SigningKey)| {
        publisher.as_str() != publisher.origin().as_str() || key.ed25519_bytes().is_none()
    };
    let file = KeysV2 {
        version: if keys.iter().any(is_new) { 2 } else { 1 },
        signers: keys.signers_in_use().cloned().collect(),
        keys: keys.iter().map(|(publisher, key)| (publisher.clone(), *key)).collect(),
    };
    Ok(format!("{HEADER}{}", toml::to_string(&file).map_err(read::unwritable)?).into_bytes())
}
