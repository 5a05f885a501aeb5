//! Archives that hold several skills. Each is requested once, however many are taken from it.

use std::sync::Arc;

use skillfetch_format::{Artifact, FilePath, Result};
use tokio::sync::Mutex;
use url::Url;

use crate::address::Reach;
use crate::body::Purpose;
use crate::fetcher::Response;
use crate::policy::Route;
use crate::{CacheMode, Download, Fetcher, Held, MemoryBudget};

/// What a skill's URL gave.
#[derive(Debug)]
pub(crate) struct Served {
    pub(crate) artifact: Artifact,
    /// How far requests that it leads to may go.
    pub(crate) reach: Reach,
    pub(crate) held: Held,
}

impl Served {
    pub(crate) fn of(Response { url, answer, reach, held, .. }: Response) -> Self {
        Self { artifact: Artifact::new(answer.body, url), reach, held }
    }
}

/// The archive that was requested last. Keeping just one bounds the memory, and skills are asked
/// for in the order of their archives. Its clones share it.
#[derive(Clone, Debug, Default)]
pub(crate) struct OpenArchive(Arc<Mutex<Option<(Url, CacheMode, Served)>>>);

impl OpenArchive {
    /// Requests the archive that `url` is or lies in, unless that has been done. The first skill
    /// that `is_for_review` gets its cache entry.
    pub(crate) async fn open(
        &self,
        fetcher: &Fetcher,
        url: &Url,
        route: &Route,
        is_for_review: bool,
    ) -> Result<Served> {
        let (url, mode) = (without_fragment(url), fetcher.settings.cache_mode);
        let mut open = self.0.lock().await;
        open.take_if(|(known, earlier, served)| {
            *known != url
                || mode == CacheMode::Refresh && *earlier != mode
                || route.reach > served.reach
        });
        let served = if let Some((.., served)) = &mut *open {
            // It was requested for another skill, which may have had other grants.
            route.check(&url, None, &fetcher.settings)?;
            route.check(served.artifact.served_from(), Some(&url), &fetcher.settings)?;
            served
        } else {
            let response =
                fetcher.get(&url, route, Purpose::Skill, &MemoryBudget::default()).await?;
            fetcher.success(&response)?;
            &mut open.insert((url, mode, Served::of(response))).2
        };
        let held = if is_for_review { std::mem::take(&mut served.held) } else { Held::default() };
        Ok(Served { artifact: served.artifact.clone(), reach: served.reach, held })
    }

    /// Whether the skill at `url` comes from an archive that is open, or that others may come from too.
    pub(crate) fn serves(&self, url: &Url) -> bool {
        url.fragment().is_some()
            || self
                .0
                .try_lock()
                .is_ok_and(|open| open.as_ref().is_some_and(|(known, ..)| known == url))
    }
}

pub(crate) fn without_fragment(url: &Url) -> Url {
    let mut url = url.clone();
    url.set_fragment(None);
    url
}

impl Download {
    /// Takes back the archive's litter that a lock lists.
    pub fn keep_litter(&mut self, is_locked: impl Fn(&FilePath) -> bool) {
        self.bundle.keep_litter(is_locked);
    }
}
