//! Planning to install what the sites have changed.

use skillfetch_format::{
    Diagnostic, Error, ErrorKind, LocalCase, NextStep, Result, SigningKey, SkillName,
};
use skillfetch_install::{Compatibility, ScopeKind, SkillState, State};

use super::outdated::Goal;
use crate::review::Draft;
use crate::sources::Locked;
use crate::{Client, Consent, Failure, Options, Proposal, UpdateCheck};

impl Client {
    /// Downloads what has changed of the skills `names`, or of all, and plans to install it.
    /// Pinned skills are passed over.
    pub async fn plan_update(
        &self,
        names: Vec<SkillName>,
        options: &Options,
        consent: &mut impl Consent,
    ) -> Result<Proposal> {
        let are_named = !names.is_empty();
        let locked = self.with_state(options.scope, |state| Locked::select(state, names)).await?;
        let (pinned, locked): (Vec<_>, Vec<_>) =
            locked.into_iter().partition(|locked| locked.record.is_pinned());
        let checks = self.compare(locked, Goal::Download, options, consent).await;
        let shared = self.add_options(options);
        let scope = options.scope;
        let compatibility = Compatibility::new(&self.scope(scope)?, self.configured_agents(scope));
        self.with_planner(self.scope(scope)?, self.policy(options), move |planner| {
            let mut draft = Draft::new(planner, Vec::new());
            let left_alone = (checks.iter().filter(|check| check.download.is_none()))
                .map(UpdateCheck::name)
                .chain(pinned.iter().map(|locked| &locked.name));
            if let Some(remark) = point_to_sync(left_alone, draft.planner.state(), scope) {
                draft.planner.remark(remark);
            }
            for Locked { name, .. } in pinned {
                let message = format!("`{name}` is pinned, and is passed over until `unpin`");
                if are_named {
                    let unpin = NextStep::Unpin { name: name.clone(), global: scope.is_global() };
                    let error = Error::new(ErrorKind::Conflict, message)
                        .suggest([unpin], |[unpin]| format!("run `{unpin}` first"));
                    draft.failures.push(Failure::new(name, error));
                } else {
                    draft.planner.remark(Diagnostic::local(LocalCase::Pinned, message));
                }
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
) -> Option<Diagnostic> {
    let mut unsynced = names.filter(|name| {
        (state.inspect(name))
            .is_ok_and(|skill| matches!(skill.state(), SkillState::Missing | SkillState::Unsynced))
    });
    let which = match (unsynced.next()?, unsynced.count()) {
        (name, 0) => format!("`{name}` is"),
        (name, more) => format!("`{name}` and {more} more are"),
    };
    let message =
        format!("{which} not on disk as the lock says; run `skillfetch sync{}`", scope.flag());
    Some(Diagnostic::local(LocalCase::Unsynced, message))
}
