//! The publisher's files that an edit started from, where this machine lacks them: in a clone that came
//! with its folders, after an import, or after a clean.

use std::collections::BTreeMap;

use skillfetch_format::{Bundle, Result, SkillName};
use skillfetch_install::ScopeKind;

use crate::sources::{Locked, Sources};
use crate::{Client, Consent};

impl Client {
    /// Downloads those of the skills `names` that are lacking. One that its source has no more is left
    /// out, since a diff or a merge may do without it, and else says what it lacks.
    pub(super) async fn missing_bases(
        &self,
        mut names: Vec<SkillName>,
        scope: ScopeKind,
        consent: &mut impl Consent,
    ) -> Result<BTreeMap<SkillName, Bundle>> {
        let lacking = self.with_state(scope, move |state| {
            names.retain(|name| state.lacks_base(name));
            if names.is_empty() { Ok(Vec::new()) } else { Locked::select(state, names) }
        });
        let lacking = lacking.await?.into_iter().map(|skill| Locked { wants_base: true, ..skill });
        let downloads = Box::pin(Sources::new(self).get_locked(lacking.collect(), consent)).await;
        let bases = (downloads.into_iter())
            .filter_map(|(skill, download)| Some((skill.name, download.ok()?.into_parts().0)));
        Ok(bases.collect())
    }
}
