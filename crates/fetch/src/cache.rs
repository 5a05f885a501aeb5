//! Stored answers, one file each. A file appears by rename, so processes can share the folder
//! without a lock, and it carries its body's hash, so a torn or altered one is only a miss.

use std::io::{self, Write as _};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use bytes::Bytes;
use serde::{Deserialize, Serialize};
use skillfetch_format::{Digest, Origin};
use url::Url;

use crate::Settings;
use crate::transport::Answer;

/// The folder inside the cache folder that holds all entries. Its name has the format's version.
pub const CACHE_FOLDER: &str = "http-v1";

/// Only these are stored, which keeps cookies off the disk.
const KEPT_HEADERS: [&str; 12] = [
    "age",
    "cache-control",
    "content-type",
    "date",
    "etag",
    "expires",
    "last-modified",
    "link",
    "location",
    "pragma",
    "vary",
    "x-llms-txt",
];

#[derive(Clone, Debug)]
pub(crate) struct Stored {
    pub(crate) answer: Answer,
    pub(crate) received: SystemTime,
}

/// The first line of a file. The body follows.
#[derive(Serialize, Deserialize)]
struct Head {
    status: u16,
    headers: Vec<(String, String)>,
    received: SystemTime,
    private: bool,
    sha256: Digest,
}

/// The place of one URL in the cache.
#[derive(Clone, Debug)]
pub(crate) struct Slot(PathBuf);

impl Slot {
    pub(crate) fn of(url: &Url, settings: &Settings) -> Option<Self> {
        let key = match settings.tokens.get(&Origin::of(url)) {
            Some(token) => token.cache_key(url.as_str()),
            None => Digest::of(url.as_str()),
        };
        Some(Self(settings.cache_dir.as_ref()?.join(CACHE_FOLDER).join(key.to_string())))
    }

    pub(crate) async fn load(&self) -> Option<Stored> {
        // A miss is not worth starting a thread for.
        let path = self.0.exists().then(|| self.0.clone())?;
        tokio::task::spawn_blocking(move || read(&path)).await.ok()?
    }

    pub(crate) fn evict(&self) {
        // If this fails, the entry is stale or gets overwritten; neither is worth an error.
        drop(fs_err::remove_file(&self.0));
    }
}

fn read(path: &Path) -> Option<Stored> {
    let bytes = Bytes::from(fs_err::read(path).ok()?);
    let end = bytes.iter().position(|byte| *byte == b'\n')?;
    let head: Head = serde_json::from_slice(&bytes[..end]).ok()?;
    let body = Some(bytes.slice(end + 1..)).filter(|body| Digest::of(body) == head.sha256)?;
    let headers = head
        .headers
        .into_iter()
        .filter_map(|(name, value)| Some((name.parse().ok()?, value.try_into().ok()?)));
    let answer = Answer {
        status: head.status.try_into().ok()?,
        headers: headers.collect(),
        body,
        is_from_private_host: head.private,
    };
    Some(Stored { answer, received: head.received })
}

fn write(path: &Path, Stored { answer, received }: &Stored) -> io::Result<()> {
    let kept = answer.headers.iter().filter(|(name, _)| KEPT_HEADERS.contains(&name.as_str()));
    let head = Head {
        status: answer.status.as_u16(),
        headers: kept
            .map(|(name, value)| {
                (name.to_string(), String::from_utf8_lossy(value.as_bytes()).into())
            })
            .collect(),
        received: *received,
        private: answer.is_from_private_host,
        sha256: Digest::of(&answer.body),
    };
    let folder = path.parent().unwrap_or(path);
    // A temporary file is readable by its owner alone, which suits answers from private sites.
    let mut file = tempfile::NamedTempFile::new_in(folder).or_else(|_| {
        fs_err::create_dir_all(folder)?;
        tempfile::NamedTempFile::new_in(folder)
    })?;
    file.write_all(format!("{}\n", serde_json::to_string(&head)?).as_bytes())?;
    file.write_all(&answer.body)?;
    file.persist(path)?;
    Ok(())
}

/// Answers that may be cached, held in memory until the user has approved their content.
/// Dropping this stores nothing.
#[derive(Debug, Default)]
pub struct Held(Vec<(Slot, Stored)>);

impl Held {
    pub(crate) fn push(&mut self, slot: Slot, stored: Stored) {
        self.0.push((slot, stored));
    }

    pub(crate) fn append(&mut self, other: &mut Self) {
        self.0.append(&mut other.0);
    }

    /// Writes the answers to the cache. This blocks.
    pub fn store(self) -> io::Result<()> {
        self.0.iter().try_for_each(|(slot, stored)| write(&slot.0, stored))
    }
}
