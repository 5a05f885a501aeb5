//! A skill's entry, as the lock and the history spell it.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use skillfetch_format::{Digest, FilePath, Proof, Signature, SigningKey, Source, Url};

use crate::record::Claim;
use crate::{Record, Target};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields, expecting = "a skill's table")]
pub(super) struct RecordV1 {
    source: Url,
    discovery: Url,
    listed_as: String,
    url: Url,
    sha256: Digest,
    proof: Proof,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    signing_key: Option<SigningKey>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    signature: Option<Signature>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    version: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    edited_from: Option<Digest>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    linked_files: Option<bool>,
    targets: BTreeSet<Target>,
    enabled: bool,
    pinned: bool,
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    executable: BTreeSet<FilePath>,
    files: BTreeMap<FilePath, Digest>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    file_urls: BTreeMap<FilePath, Url>,
}

impl From<RecordV1> for Record {
    fn from(wire: RecordV1) -> Self {
        Self {
            source: Source::site(wire.source),
            claim: Claim { proof: wire.proof, key: wire.signing_key, signature: wire.signature },
            discovery: wire.discovery,
            listed_as: wire.listed_as,
            url: wire.url,
            sha256: wire.sha256,
            version: wire.version,
            edited_from: wire.edited_from,
            linked_files: wire.linked_files,
            targets: wire.targets,
            enabled: wire.enabled,
            pinned: wire.pinned,
            executable: wire.executable,
            files: wire.files,
            file_urls: wire.file_urls,
        }
    }
}

impl From<&Record> for RecordV1 {
    fn from(record: &Record) -> Self {
        let record = record.clone();
        Self {
            source: record.source.url().clone(),
            proof: record.claim.proof,
            signing_key: record.claim.key,
            signature: record.claim.signature,
            discovery: record.discovery,
            listed_as: record.listed_as,
            url: record.url,
            sha256: record.sha256,
            version: record.version,
            edited_from: record.edited_from,
            linked_files: record.linked_files,
            targets: record.targets,
            enabled: record.enabled,
            pinned: record.pinned,
            executable: record.executable,
            files: record.files,
            file_urls: record.file_urls,
        }
    }
}

impl Serialize for Record {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        RecordV1::from(self).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Record {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        RecordV1::deserialize(deserializer).map(Self::from)
    }
}
