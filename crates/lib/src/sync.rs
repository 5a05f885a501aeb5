//! Making the disk match the lock.

use skillfetch_fetch::Download;
use skillfetch_format::{Error, ErrorKind, Result};
use skillfetch_install::ScopeKind;

use crate::draft::Draft;
use crate::locked::Locked;
use crate::{Client, Consent, Failure, Options, Proposal};

impl Client {
    /// Plans to put exactly the locked bytes into the recorded folders. What this machine lacks is
    /// downloaded, and must have the locked hashes. The lock itself never changes.
    pub async fn plan_sync(
        &self,
        options: &Options,
        consent: &mut impl Consent,
    ) -> Result<Proposal> {
        let scope = self.scope(options.scope)?;
        let required = self.required_proof(options);
        let (mut ready, lacking, mut failures) = self
            .with_planner(scope.clone(), move |planner| {
                let (mut ready, mut lacking, mut failures) = (Vec::new(), Vec::new(), Vec::new());
                for skill in Locked::select(planner.state(), Vec::new())? {
                    let allowed = required.map_or(Ok(()), |required| {
                        required.check(
                            skill.record.proof(),
                            !skill.record.file_urls().is_empty()
                                || planner.state().has_foreign_edit(&skill.name),
                        )
                    });
                    match allowed.and_then(|()| planner.has_locked_files(&skill.name)) {
                        Ok(true) => ready.push((skill.name, None)),
                        Ok(false) => lacking.push(skill),
                        Err(error) => failures.push(Failure::new(skill.name, error)),
                    }
                }
                Ok((ready, lacking, failures))
            })
            .await?;

        for (skill, outcome) in self.restore(lacking, consent).await {
            match outcome {
                Ok(download) => ready.push((skill.name, Some(download))),
                Err(error) => failures
                    .push(Failure::new(&skill.name, point_to_update(error, &skill, options.scope))),
            }
        }

        ready.sort_by(|first, second| first.0.cmp(&second.0));
        let policy = self.add_options(options);
        self.with_planner(scope, move |mut planner| {
            planner.remark_on_leftovers();
            let mut draft = Draft::new(planner, failures);
            for (name, download) in ready {
                let (bundle, held) = download.map(Download::into_parts).unzip();
                let outcome = draft.planner.sync(&name, bundle.as_ref(), &policy);
                draft.note(&name, outcome, held);
            }
            Ok(draft.finish())
        })
        .await
    }
}

fn point_to_update(error: Error, skill: &Locked, scope: ScopeKind) -> Error {
    if !matches!(error.kind(), ErrorKind::DigestMismatch | ErrorKind::NotFound) {
        return error;
    }
    error.context("the site no longer serves the locked bytes").with_hint(format!(
        "`skillfetch update{} {}` shows what it serves now{}",
        scope.flag(),
        skill.name,
        if skill.record.is_pinned() { ", once you `unpin` it" } else { "" }
    ))
}
