//! The publisher's files that an edit started from, where this machine lacks them: in a clone that came
//! with its folders, or after an import.

use std::collections::BTreeMap;

use skillfetch_format::{Bundle, Error, ErrorKind, Result, SkillName};
use skillfetch_install::ScopeKind;

use crate::sources::{Locked, Sources};
use crate::{Client, Consent};

impl Client {
    /// Downloads those of the skills `names` that are lacking. One that its source has no more is left
    /// out, since a diff or a merge may do without it, and else says what it lacks. Any other failure
    /// is given, to be reported if the files turn out to be needed.
    pub(super) async fn missing_bases(
        &self,
        mut names: Vec<SkillName>,
        scope: ScopeKind,
        consent: &mut impl Consent,
    ) -> Result<BTreeMap<SkillName, Result<Bundle>>> {
        let lacking = self.with_state(scope, move |state| {
            names.retain(|name| state.lacks_base(name));
            if names.is_empty() { Ok(Vec::new()) } else { Locked::select(state, names) }
        });
        let lacking = lacking.await?.into_iter().map(|skill| Locked { wants_base: true, ..skill });
        let downloads = Box::pin(Sources::new(self).get_locked(lacking.collect(), consent)).await;
        let is_gone = [ErrorKind::NotFound, ErrorKind::DigestMismatch, ErrorKind::HtmlPage];
        let bases = downloads.into_iter().filter_map(|(skill, download)| match download {
            Ok(download) => Some((skill.name, Ok(download.into_parts().0))),
            Err(error) if is_gone.contains(&error.kind()) => None,
            Err(error) => {
                Some((skill.name, Err(error.context("cannot get the version to compare with"))))
            }
        });
        Ok(bases.collect())
    }
}

/// One of [`Client::missing_bases`], as the download and the failure.
pub(super) fn split(base: Option<Result<Bundle>>) -> (Option<Bundle>, Option<Error>) {
    base.transpose().map_or_else(|error| (None, Some(error)), |bundle| (bundle, None))
}
