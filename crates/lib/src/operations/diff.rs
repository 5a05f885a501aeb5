//! Showing the user's edits of a skill, or what its source has changed. Nothing here writes.

use serde::Serialize;
use skillfetch_format::{Diagnostic, Error, ErrorKind, LocalCase, Result, SkillName};
use skillfetch_install::{ScopeKind, State, Target};

use super::outdated::Goal;
use crate::sources::Locked;
use crate::{Client, Consent, FileDiff, FolderDiff, Options};

/// What [`Client::diff`] or [`Client::diff_upstream`] found.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SkillDiff {
    /// The skill.
    pub name: SkillName,
    /// Whose it is.
    pub scope: ScopeKind,
    /// All the folders of skills that it is in.
    pub targets: Vec<Target>,
    /// The files that differ, by path.
    pub changes: Vec<FolderDiff>,
    /// The differences that the changes leave out.
    pub diagnostics: Vec<Diagnostic>,
}

impl Client {
    /// How the folders of `name` differ from the files that its publisher gave. That includes an edit
    /// which the lock holds, and those of a disabled skill. It is found as by [`show`](Self::show).
    pub async fn diff(&self, name: SkillName, scope: Option<ScopeKind>) -> Result<SkillDiff> {
        let scope = self.scope_of(&name, scope).await?;
        self.with_state(scope, move |state| {
            let edits = state.edits(&name)?;
            let others = edits.others.iter().map(|(target, difference)| {
                let message = format!(
                    "{target}/{name}/{difference}; a link, a huge file or one with an unportable name has no diff"
                );
                Diagnostic::local(LocalCase::NotCompared, message)
            });
            let diagnostics = others.chain(edits.lacks_base.then(base_is_unknown)).collect();
            SkillDiff::new(state, name, scope, FolderDiff::all(&edits), diagnostics)
        })
        .await
    }

    /// What the source of `name` has changed since the locked version, be that pinned or edited. The
    /// download is held to its declared hash and stays in memory; only an update applies the trust rules.
    pub async fn diff_upstream(
        &self,
        name: SkillName,
        options: &Options,
        consent: &mut impl Consent,
    ) -> Result<SkillDiff> {
        let (scope, names) = (options.scope, vec![name.clone()]);
        let locked = self.with_state(scope, |state| Locked::select(state, names)).await?;
        let check = self.compare(locked, Goal::Download, options, consent).await.pop();
        let check = check.ok_or_else(|| Error::new(ErrorKind::UnknownSkill, "no such skill"))?;
        if let Some(error) = check.error {
            return Err(error);
        }
        self.with_state(scope, move |state| {
            let mut diff = SkillDiff::new(state, name, scope, Vec::new(), check.diagnostics)?;
            let Some(download) = check.download else { return Ok(diff) };
            for file in state.upstream_changes(&diff.name, download.bundle())? {
                diff.changes
                    .push(FolderDiff { file: FileDiff::of(file), targets: diff.targets.clone() });
            }
            diff.diagnostics
                .extend((!state.knows_published_files(&diff.name)).then(base_is_unknown));
            Ok(diff.with_shared_lines())
        })
        .await
    }
}

impl SkillDiff {
    fn new(
        state: &State,
        name: SkillName,
        scope: ScopeKind,
        changes: Vec<FolderDiff>,
        diagnostics: Vec<Diagnostic>,
    ) -> Result<Self> {
        let targets = state.record(&name)?.targets().cloned().collect();
        Ok(Self { name, scope, targets, changes, diagnostics }.with_shared_lines())
    }

    fn with_shared_lines(mut self) -> Self {
        FileDiff::share_lines(self.changes.iter_mut().map(|change| &mut change.file));
        self
    }
}

fn base_is_unknown() -> Diagnostic {
    let message = "the lock holds an edit, and the publisher's files that it started from are not on \
                   this machine; this diff starts from the edit";
    Diagnostic::local(LocalCase::NotCompared, message)
}
