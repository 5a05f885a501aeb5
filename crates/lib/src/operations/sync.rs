//! Making the disk match the lock.

use skillfetch_fetch::Download;
use skillfetch_format::{Diagnostic, Error, ErrorKind, LocalCase, NextStep, Result, SkillName};
use skillfetch_install::{Installed, ScopeKind, SkillState};

use crate::review::Draft;
use crate::sources::{Locked, Sources};
use crate::{Client, Consent, Failure, Options, Proposal};

/// Whether anybody is there to approve a sync.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Confirmation {
    /// A person can be asked, has said yes in advance, or has asked to see the plan.
    Possible,
    /// Nobody. A lock is no consent, so none of its URLs is requested.
    Impossible,
}

impl Confirmation {
    /// The error of a change that nobody can confirm.
    #[doc(hidden)]
    pub fn missing() -> Error {
        Error::new(ErrorKind::Declined, "there is no terminal to confirm in; nothing was changed")
            .suggest([NextStep::Confirm, NextStep::DryRun], |[yes, dry_run]| {
                format!("pass {yes} to confirm, or {dry_run} to see the plan")
            })
    }
}

impl Client {
    /// Plans to put exactly the locked bytes into the recorded folders. What this machine lacks is
    /// downloaded, and must have the locked hashes. The lock itself never changes.
    ///
    /// Calling it is your consent to requests to the lock's sources, and a scope without a lock has
    /// an empty plan. [`plan_checked_sync`](Self::plan_checked_sync) assumes neither.
    pub async fn plan_sync(
        &self,
        options: &Options,
        consent: &mut impl Consent,
    ) -> Result<Proposal> {
        self.plan_locked_files(options, Confirmation::Possible, consent).await
    }

    /// [`plan_sync`](Self::plan_sync) as the command does it. A scope without a lock is an error.
    /// If no `confirmation` is possible, nothing is requested, and anything that is left to do is an
    /// error of the kind [`Declined`](ErrorKind::Declined).
    pub async fn plan_checked_sync(
        &self,
        options: &Options,
        confirmation: Confirmation,
        consent: &mut impl Consent,
    ) -> Result<Proposal> {
        let proposal = self.plan_locked_files(options, confirmation, consent).await?;
        self.require_lock(options.scope)?;
        Ok(proposal)
    }

    async fn plan_locked_files(
        &self,
        options: &Options,
        confirmation: Confirmation,
        consent: &mut impl Consent,
    ) -> Result<Proposal> {
        let (scope, policy) = (self.scope(options.scope)?, self.policy(options));
        if confirmation == Confirmation::Impossible {
            require_synced(&self.inspect(options.scope, Vec::new()).await?)?;
        }
        let (screen, overwrite) = (policy.clone(), options.overwrite);
        let (mut ready, lacking, absent, mut failures) = self
            .with_planner(scope.clone(), policy.clone(), move |planner| {
                let (mut ready, mut lacking, mut failures) = (Vec::new(), Vec::new(), Vec::new());
                let mut absent = Vec::new();
                for skill in Locked::select(planner.state(), Vec::new())? {
                    let outcome = planner.check_committed(&skill.name, overwrite).and_then(|()| {
                        if planner.has_locked_files(&skill.name)? {
                            Ok(true)
                        } else {
                            screen.screen_locked(&skill.record).map(|()| false)
                        }
                    });
                    match outcome {
                        Ok(true) => ready.push((skill.name, None)),
                        Ok(false) if is_disabled_draft(&planner.state().inspect(&skill.name)?) => {
                            absent.push(skill);
                        }
                        Ok(false) => lacking.push(skill),
                        Err(error) => failures.push(Failure::new(skill.name, error)),
                    }
                }
                Ok((ready, lacking, absent, failures))
            })
            .await?;
        if confirmation == Confirmation::Impossible && !lacking.is_empty() {
            return Err(Confirmation::missing());
        }

        for (skill, outcome) in Sources::new(self).get_locked(lacking, consent).await {
            match outcome {
                Ok(download) => ready.push((skill.name, Some(download))),
                Err(error) => failures
                    .push(Failure::new(&skill.name, point_to_update(error, &skill, options.scope))),
            }
        }

        ready.sort_by(|first, second| first.0.cmp(&second.0));
        self.with_planner(scope, policy, move |mut planner| {
            planner.remark_on_leftovers();
            for Locked { name, record, .. } in absent {
                planner.remark(absent_draft_remark(&name, &record.absent_draft()));
                planner.leave(name);
            }
            let mut draft = Draft::new(planner, failures);
            for (name, download) in ready {
                let (bundle, held) = download.map(Download::into_parts).unzip();
                let outcome = draft.planner.sync(&name, bundle.as_ref(), overwrite);
                draft.note(&name, outcome, held);
            }
            Ok(draft.finish())
        })
        .await
    }
}

/// Fails for want of a confirmation, and names the skills, unless all are as the lock says.
fn require_synced(skills: &[Installed]) -> Result<()> {
    let unsynced = skills.iter().filter(|skill| match skill.state() {
        SkillState::Intact => false,
        // `enable` needs its files on this machine.
        SkillState::Disabled => skill.version_number().is_none() && !is_disabled_draft(skill),
        _ => true,
    });
    let error = unsynced.fold(Confirmation::missing(), |error, skill| {
        error.with_detail(format!(
            "{} from {} is {}",
            skill.name(),
            skill.record().publisher(),
            skill.state()
        ))
    });
    if error.details().is_empty() { Ok(()) } else { Err(error) }
}

/// A disabled draft has no folder to commit and no source, so a clone goes without its files.
fn is_disabled_draft(skill: &Installed) -> bool {
    skill.record().is_by_agent() && skill.state() == SkillState::Disabled
}

pub(super) fn absent_draft_remark(name: &SkillName, error: &Error) -> Diagnostic {
    let message = format!("`{name}` has no files: {error}; {}", error.hint().unwrap_or_default());
    Diagnostic::local(LocalCase::Unsynced, message)
}

fn point_to_update(error: Error, skill: &Locked, scope: ScopeKind) -> Error {
    if !matches!(error.kind(), ErrorKind::DigestMismatch | ErrorKind::NotFound) {
        return error;
    }
    let update = NextStep::Update { name: skill.name.clone(), global: scope.is_global() };
    let caveat = if skill.record.is_pinned() { ", once you `unpin` it" } else { "" };
    let source = if skill.record.subtree().is_some() { "its source" } else { "the site" };
    let error = error.context(format_args!("{source} no longer serves the locked bytes"));
    if skill.record.revision().is_some_and(|at| at.reference.as_str() == at.commit.to_string()) {
        return error.with_hint("it follows only that commit; add it again with another ref");
    }
    error.suggest([update], |[update]| format!("`{update}` shows what it serves now{caveat}"))
}
