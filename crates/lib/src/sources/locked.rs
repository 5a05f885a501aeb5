//! The skills that an update or a sync starts from.

use std::collections::BTreeSet;

use skillfetch_fetch::Download;
use skillfetch_format::{Error, ErrorKind, Origin, Result, Revision, SkillName, is_plain_web_url};
use skillfetch_install::{Record, Standing, State};

/// A skill of the lock, with the origins that this user has approved it from.
#[derive(Debug)]
pub(crate) struct Locked {
    pub(crate) name: SkillName,
    pub(crate) record: Record,
    pub(crate) origins: BTreeSet<Origin>,
    pub(crate) standing: Standing,
    /// Whether it is more than the lock's word that the locked commit or hash has the locked files.
    pub(crate) has_confirmed_files: bool,
    /// Whether, of an edit, the files that it started from are wanted in place of the locked ones.
    pub(crate) wants_base: bool,
}

impl Locked {
    /// The skills `names`, or all if there are none.
    pub(crate) fn select(state: &State, names: Vec<SkillName>) -> Result<Vec<Self>> {
        let names = if names.is_empty() {
            state.records().map(|(name, _)| name.clone()).collect()
        } else {
            distinct(names)
        };
        let locked = |name: SkillName| {
            let record = state.record(&name)?.clone();
            Ok(Self {
                standing: state.standing(&name)?,
                record,
                has_confirmed_files: state.has_confirmed_files(&name),
                wants_base: false,
                origins: state.approved_origins(&name),
                name,
            })
        };
        names.into_iter().map(locked).collect()
    }

    /// The approved origins that would else need a grant. Skills are fetched together only if they
    /// have the same, so that a lock cannot lend one skill's to another.
    pub(crate) fn own_grants(&self) -> BTreeSet<Origin> {
        let is_on_web = is_plain_web_url(self.record.publisher().source());
        let is_free = |origin: &Origin| is_on_web && *origin == self.record.origin();
        self.origins.iter().filter(|origin| !is_free(origin)).cloned().collect()
    }

    /// Whether its files are known to be those of `revision`, with no look at them.
    pub(crate) fn is_at(&self, revision: &Revision) -> bool {
        self.has_confirmed_files
            && self.record.revision() == Some(revision)
            && !self.standing.has_unclaimed_signature()
    }

    /// Fails if the locked files are an edit or an agent's draft, which no source has.
    pub(super) fn check_is_published(&self) -> Result<()> {
        if self.record.is_by_agent() {
            return Err(self.record.absent_draft());
        }
        if !self.record.is_edited() || self.wants_base {
            return Ok(());
        }
        Err(Error::new(
            ErrorKind::InvalidState,
            "the lock holds an edit of it that is neither in the project nor on this machine",
        )
        .with_hint(
            "have its author commit the skill's folder, or add the skill again with --force",
        ))
    }

    /// Fails unless `download` has every locked file.
    pub(super) fn hold_to_hashes(&self, mut download: Download) -> Result<Download> {
        download.keep_litter(|path| self.record.files().contains_key(path));
        if self.record.is_edited() && self.record.is_published_as(download.bundle()) {
            return Ok(download);
        }
        let files = download.bundle().files();
        let differing = (self.record.files().iter())
            .find(|(path, digest)| files.get(*path).is_none_or(|file| file.digest() != **digest));
        match differing {
            Some((path, _)) => Err(Error::new(
                ErrorKind::DigestMismatch,
                format!("{path} does not have its locked sha256"),
            )),
            None => Ok(download),
        }
    }
}

pub(crate) fn distinct(mut names: Vec<SkillName>) -> Vec<SkillName> {
    names.sort();
    names.dedup();
    names
}
