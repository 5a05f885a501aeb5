//! Stored answers, one file each. A file appears by rename, so processes can share the folder
//! without a lock.

mod entry;

use std::io;
use std::path::{Path, PathBuf};

use skillfetch_format::{Digest, Limits, Result};
use url::Url;

pub(crate) use self::entry::Stored;
use crate::Settings;
use crate::body::Reservation;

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

    /// The stored answer. Like one from the network, it counts towards the memory of the run.
    pub(crate) async fn load(
        &self,
        reservation: &mut Reservation,
        limits: &Limits,
    ) -> Result<Option<Stored>> {
        // A miss is not worth starting a thread for.
        let Ok(file) = self.0.metadata() else { return Ok(None) };
        reservation.grow(usize::try_from(file.len()).unwrap_or(usize::MAX / 2), limits)?;
        let path = self.0.clone();
        let read = move || Stored::parse(&fs_err::read(path).ok()?.into());
        Ok(tokio::task::spawn_blocking(read).await.ok().flatten())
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
        // This also fails if the folder is there, and is removed before it has been looked at.
        fs_err::create_dir_all(folder).or_else(|error| match folder.symlink_metadata() {
            Err(_) if error.kind() == io::ErrorKind::AlreadyExists => Ok(()),
            Ok(found) if found.is_dir() => Ok(()),
            _ => Err(error),
        })?;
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
        self.0.iter().try_for_each(|(slot, stored)| match write(&slot.0, stored) {
            // `cache clean` has taken the folder or the unfinished file, as it would the entry.
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            outcome => outcome,
        })
    }
}
