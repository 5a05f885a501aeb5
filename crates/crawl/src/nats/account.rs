//! What a NATS account allows, and the streams that fit into it.

use std::collections::BTreeMap;

use async_nats::jetstream::stream::{self, DiscardPolicy, StorageType};
use serde::Deserialize;

/// Far more than the backlog of batches. Results take it up only while their coordinator is away.
const STREAM_BYTES: i64 = 256 << 20;
/// Each of the two streams takes this part of a quota, which leaves half to the account's other uses.
const QUOTA_PARTS: i64 = 4;

/// The server's answer to `$JS.API.INFO`. The library's own type refuses that of older servers.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Account {
    limits: Limits,
    /// In the place of `limits`: those for each number of replicas, as `R1` or `R3`.
    tiers: BTreeMap<String, Tier>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Tier {
    limits: Limits,
}

/// A negative size is no limit. Zero forbids a kind of storage, and is no limit for one stream.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Limits {
    max_storage: i64,
    max_memory: i64,
    storage_max_stream_bytes: i64,
    memory_max_stream_bytes: i64,
    max_bytes_required: bool,
}

impl Account {
    /// The storage, the replicas and the size of one stream.
    pub(super) fn stream(&self) -> stream::Config {
        let tiers = self.tiers.iter().filter_map(|(name, Tier { limits })| {
            let replicas = name.strip_prefix('R')?.parse::<u8>().ok().filter(|count| *count > 0)?;
            (limits.max_storage != 0 || limits.max_memory != 0).then_some((replicas, limits))
        });
        let (replicas, limits) = tiers.min_by_key(|(count, _)| *count).unwrap_or((1, &self.limits));
        let (storage, quota, for_one) = if limits.max_storage == 0 && limits.max_memory != 0 {
            (StorageType::Memory, limits.max_memory, limits.memory_max_stream_bytes)
        } else {
            (StorageType::File, limits.max_storage, limits.storage_max_stream_bytes)
        };
        // Some servers hold all streams together to the limit for one.
        let bounds = [quota, for_one].map(|bytes| bytes / QUOTA_PARTS / i64::from(replicas));
        let bound = bounds.into_iter().filter(|bytes| *bytes > 0).min();
        let bound = bound.or(limits.max_bytes_required.then_some(STREAM_BYTES));
        stream::Config {
            storage,
            num_replicas: replicas.into(),
            max_bytes: bound.map_or(-1, |bytes| bytes.min(STREAM_BYTES)),
            // A full stream makes the sender wait, instead of dropping what nobody has read.
            discard: DiscardPolicy::New,
            ..stream::Config::default()
        }
    }
}

#[cfg(test)]
mod tests {
    use StorageType::{File, Memory};
    use serde_json::json;

    use super::*;

    #[test]
    fn a_stream_fits_the_account() {
        let limits = |limits| json!({"limits": limits});
        let tiers = json!({"R1": limits(json!({})), "R3": limits(json!({"max_storage": 1200}))});
        for (account, expected) in [
            (limits(json!({"max_storage": -1, "storage_max_stream_bytes": -1})), (File, 1, -1)),
            (limits(json!({"max_storage": -1, "max_bytes_required": true})), (File, 1, 256 << 20)),
            (limits(json!({"max_storage": 1_i64 << 40})), (File, 1, 256 << 20)),
            (limits(json!({"max_storage": 4000})), (File, 1, 1000)),
            (limits(json!({"max_storage": 4000, "storage_max_stream_bytes": 80})), (File, 1, 20)),
            (limits(json!({"max_storage": 0, "max_memory": 800})), (Memory, 1, 200)),
            (json!({"tiers": tiers}), (File, 3, 100)),
        ] {
            let stream = Account::deserialize(&account).unwrap().stream();
            assert_eq!(
                (stream.storage, stream.num_replicas, stream.max_bytes),
                expected,
                "{account}"
            );
        }
    }
}
