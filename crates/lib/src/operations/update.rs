//! Planning to install what the sites have changed.

use skillfetch_format::{
    Diagnostic, Error, ErrorKind, LocalCase, NextStep, Result, SigningKey, SkillName,
};
use skillfetch_install::{Compatibility, Record, ScopeKind, SkillState, State};

use super::base::split;
use super::outdated::Goal;
use super::sync::absent_draft_remark;
use crate::review::Draft;
use crate::sources::Locked;
use crate::{Client, Consent, Failure, Options, Proposal, UpdateCheck};

impl Client {
    /// Downloads what has changed of the skills `names`, or of all, and plans to install it.
    /// Pinned skills are passed over, except that [a merge](crate::Overwrite::Merge) takes a pinned edit that is named.
    pub async fn plan_update(
        &self,
        names: Vec<SkillName>,
        options: &Options,
        consent: &mut impl Consent,
    ) -> Result<Proposal> {
        let are_named = !names.is_empty();
        let locked = self.with_state(options.scope, |state| Locked::select(state, names)).await?;
        let merges = options.overwrite.merges();
        let is_held =
            |record: &Record| record.is_pinned() && !(merges && are_named && record.is_edited());
        let (pinned, locked): (Vec<_>, Vec<_>) =
            locked.into_iter().partition(|locked| is_held(&locked.record));
        let checks = self.compare(locked, Goal::Download, options, consent).await;
        let to_merge = checks.iter().filter(|check| merges && check.download.is_some());
        let to_merge = to_merge.map(|check| check.name().clone()).collect();
        let mut bases = self.missing_bases(to_merge, options.scope, consent).await?;
        let shared = self.add_options(options);
        let scope = options.scope;
        let compatibility = Compatibility::new(&self.scope(scope)?, self.configured_agents(scope));
        self.with_planner(self.scope(scope)?, self.policy(options), move |planner| {
            let mut draft = Draft::new(planner, Vec::new());
            let left_alone = (checks.iter().filter(|check| check.download.is_none()))
                .map(UpdateCheck::name)
                .chain(pinned.iter().map(|locked| &locked.name));
            for remark in point_to_sync(left_alone, draft.planner.state(), scope) {
                draft.planner.remark(remark);
            }
            for locked in pinned {
                pass_over(locked, are_named, scope, &mut draft);
            }
            for UpdateCheck { locked, error, download, is_less_proven, diagnostics, .. } in checks {
                for remark in diagnostics {
                    draft.planner.remark(remark);
                }
                let Locked { name, record, standing, .. } = locked;
                match (error, download) {
                    (Some(error), _) => draft.failures.push(Failure::new(name, error)),
                    // It may have been removed or pinned while the download ran.
                    _ if draft.planner.state().record(&name).ok() != Some(&record) => {
                        let error =
                            Error::new(ErrorKind::Conflict, "another command changed it meanwhile")
                                .with_hint("run the command again");
                        draft.failures.push(Failure::new(name, error));
                    }
                    (None, None) => {
                        if is_less_proven {
                            let message = format!(
                                "the site now gives less proof for `{name}` than the lock records; \
                                 its files are the same, so the lock stays as it is"
                            );
                            draft.planner.remark(Diagnostic::local(LocalCase::LessProof, message));
                        }
                        if let Some(key) = standing.unpinned_key() {
                            draft.planner.remark(point_to_pin(&name, key, scope));
                        }
                        draft.planner.leave(name);
                    }
                    (None, Some(download)) => {
                        let mut options = shared.clone();
                        options.name = Some(name.clone());
                        (options.base, options.base_failure) = split(bases.remove(&name));
                        options.asked = Some(record.publisher());
                        let (mut bundle, held) = download.into_parts();
                        let targets: Vec<_> = record.targets().collect();
                        for warning in compatibility.warnings(&bundle, &name, &targets, false) {
                            bundle.remark(warning);
                        }
                        let outcome = draft.planner.add(bundle, &options);
                        draft.note(name, outcome, Some(held));
                    }
                }
            }
            Ok(draft.finish())
        })
        .await
    }
}

/// Says that the skill is pinned, which is a failure if the user named it.
fn pass_over(
    Locked { name, record, .. }: Locked,
    is_named: bool,
    scope: ScopeKind,
    draft: &mut Draft,
) {
    let message = format!("`{name}` is pinned, and is passed over until `unpin`");
    let global = scope.is_global();
    let merge = record.is_edited().then(|| NextStep::Merge { name: name.clone(), global });
    let advice = merge.as_ref().map(|merge| format!("`{merge}` updates it and keeps your edit"));
    if !is_named {
        let message = [message].into_iter().chain(advice).collect::<Vec<_>>().join("; ");
        return draft.planner.remark(Diagnostic::local(LocalCase::Pinned, message));
    }
    let unpin = NextStep::Unpin { name: name.clone(), global };
    let mut error = Error::new(ErrorKind::Conflict, message)
        .suggest([unpin], |[unpin]| format!("run `{unpin}` first"));
    if let Some(advice) = advice {
        error = error.or_suggest(merge, &advice);
    }
    draft.failures.push(Failure::new(name, error));
}

/// If the site has changed its key, the pin still trusts the old one.
fn point_to_pin(name: &SkillName, key: SigningKey, scope: ScopeKind) -> Diagnostic {
    let message = format!(
        "`{name}` is signed with another key than you pinned; if the site now signs with it, \
         `skillfetch update{} {name} --accept-key {key}` moves the pin",
        scope.flag()
    );
    Diagnostic::local(LocalCase::OtherKey, message)
}

/// An update compares the lock with the sites, so "up to date" says nothing of the disk.
fn point_to_sync<'a>(
    names: impl Iterator<Item = &'a SkillName>,
    state: &State,
    scope: ScopeKind,
) -> Vec<Diagnostic> {
    let (mut remarks, mut unsynced) = (Vec::new(), Vec::new());
    let mut is_edited = false;
    for name in names {
        let Ok(skill) = state.inspect(name) else { continue };
        if matches!(skill.state(), SkillState::Missing | SkillState::Unsynced)
            || skill.has_earlier_base()
        {
            is_edited |= skill.state() == SkillState::Edited;
            match skill.check_draft_is_here() {
                Ok(()) => unsynced.push(name),
                Err(error) => remarks.push(absent_draft_remark(name, &error)),
            }
        }
    }
    let which = match unsynced.as_slice() {
        [] => return remarks,
        [name] => format!("`{name}` is"),
        [name, more @ ..] => format!("`{name}` and {} more are", more.len()),
    };
    let (flag, merge) = (scope.flag(), if is_edited { " --merge" } else { "" });
    let message =
        format!("{which} not on disk as the lock says; run `skillfetch sync{flag}{merge}`");
    remarks.push(Diagnostic::local(LocalCase::Unsynced, message));
    remarks
}
