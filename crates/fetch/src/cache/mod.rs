//! Stored answers, one file each. A file appears by rename, so processes can share the folder
//! without a lock.

mod entry;

use std::io;
use std::path::{Path, PathBuf};

use skillfetch_format::Digest;
use url::Url;

pub(crate) use self::entry::Stored;
use crate::Settings;

/// The folder inside the cache folder that holds all entries. Its name has the format's version.
pub const CACHE_FOLDER: &str = "http-v1";

/// The place of one URL in the cache.
#[derive(Clone, Debug)]
pub(crate) struct Slot(PathBuf);

impl Slot {
    pub(crate) fn of(url: &Url, settings: &Settings) -> Option<Self> {
        let folder = settings.cache_dir.as_ref()?.join(CACHE_FOLDER);
        let key = match settings.token(url) {
            Some(token) => token.cache_key(url.as_str()),
            None => Digest::of(url.as_str()),
        };
        Some(Self(folder.join(key.to_string())))
    }

    pub(crate) async fn load(&self) -> Option<Stored> {
        // A miss is not worth starting a thread for.
        let path = self.0.exists().then(|| self.0.clone())?;
        tokio::task::spawn_blocking(move || Stored::parse(&fs_err::read(path).ok()?.into()))
            .await
            .ok()?
    }

    pub(crate) fn evict(&self) {
        // If this fails, the entry is stale or gets overwritten; neither is worth an error.
        drop(fs_err::remove_file(&self.0));
    }
}

fn write(path: &Path, stored: &Stored) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    // A temporary file is readable by its owner alone, which suits answers from private sites.
    let mut file = tempfile::NamedTempFile::new_in(folder).or_else(|_| {
        fs_err::create_dir_all(folder)?;
        tempfile::NamedTempFile::new_in(folder)
    })?;
    stored.write_to(&mut file)?;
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
