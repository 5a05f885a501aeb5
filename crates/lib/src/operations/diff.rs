//! Showing the user's edits of a skill, or what its source has changed. Nothing here writes.

use serde::Serialize;
use skillfetch_format::{Bundle, Diagnostic, Error, LocalCase, Result, SkillName};
use skillfetch_install::{ChangedFile, ScopeKind, State, Target};

use super::base::split;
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
    /// which the lock holds, and those of a disabled skill. Only if this machine lacks the publisher's
    /// files are they requested.
    pub async fn diff(
        &self,
        name: SkillName,
        options: &Options,
        consent: &mut impl Consent,
    ) -> Result<SkillDiff> {
        let scope = options.scope;
        let (base, failure) =
            split(self.missing_bases(vec![name.clone()], scope, consent).await?.remove(&name));
        self.with_state(scope, move |state| {
            let edits = state.edits(&name, base.as_ref())?;
            require_base(failure, state, &name, edits.files().map(|(file, _)| file))?;
            let mut diff = SkillDiff::empty(state, &name, scope, base.as_ref())?;
            diff.diagnostics.extend(edits.unknown_bases.iter().map(|target| {
                let message = format!(
                    "the lock has moved, and it cannot be told whether {target}/{name} moved with it; \
                     this diff starts from the lock, so it may show the publisher's changes undone"
                );
                Diagnostic::local(LocalCase::NotCompared, message)
            }));
            diff.diagnostics.extend(edits.others.iter().map(|(target, difference)| {
                let message = format!(
                    "{target}/{name}/{difference}; there is no diff of a link, an unportable name, or a \
                     file that is huge or not on this machine"
                );
                Diagnostic::local(LocalCase::NotCompared, message)
            }));
            Ok(diff.with(FolderDiff::all(&edits)))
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
        let (mut download, mut news) = (None, Vec::new());
        for check in self.compare(locked, Goal::Download, options, consent).await {
            check.error.map_or(Ok(()), Err)?;
            (download, news) = (check.download, check.diagnostics);
        }
        let changed = download.iter().map(|_| name.clone()).collect();
        let (base, failure) =
            split(self.missing_bases(changed, scope, consent).await?.remove(&name));
        self.with_state(scope, move |state| {
            let mut diff = SkillDiff::empty(state, &name, scope, base.as_ref())?;
            let Some(download) = download else {
                return Ok(SkillDiff { diagnostics: news, ..diff });
            };
            diff.diagnostics.extend(news);
            let files = state.upstream_changes(&name, base.as_ref(), download.bundle())?;
            require_base(failure, state, &name, files.iter())?;
            let in_all =
                |file| FolderDiff { file: FileDiff::of(file), targets: diff.targets.clone() };
            let diffs = files.into_iter().map(in_all).collect();
            Ok(diff.with(diffs))
        })
        .await
    }
}

/// Fails if the base could not be downloaded, and the diff of `files` would be wrong without it.
fn require_base<'a>(
    failure: Option<Error>,
    state: &State,
    name: &SkillName,
    mut files: impl Iterator<Item = &'a ChangedFile>,
) -> Result<()> {
    let is_needed =
        !state.knows_base(name, None) || files.any(|file| file.existed && file.old.is_none());
    failure.filter(|_| is_needed).map_or(Ok(()), Err)
}

impl SkillDiff {
    fn empty(
        state: &State,
        name: &SkillName,
        scope: ScopeKind,
        base: Option<&Bundle>,
    ) -> Result<Self> {
        let targets = state.record(name)?.targets().cloned().collect();
        let message = "the lock holds an edit, and the files that it started from are neither on this \
                       machine nor at the source; this diff starts from the edit";
        let remark = (!state.knows_base(name, base))
            .then(|| Diagnostic::local(LocalCase::NotCompared, message));
        let diagnostics = remark.into_iter().collect();
        Ok(Self { name: name.clone(), scope, targets, changes: Vec::new(), diagnostics })
    }

    fn with(self, mut changes: Vec<FolderDiff>) -> Self {
        FileDiff::share_lines(changes.iter_mut().map(|change| &mut change.file));
        Self { changes, ..self }
    }
}
