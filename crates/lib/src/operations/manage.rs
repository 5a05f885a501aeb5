//! Planning the changes to installed skills that need no download.

use skillfetch_format::{Bytes, Error, ErrorKind, FilePath, Publisher, Result, SkillName};
use skillfetch_install::{Planner, ScopeKind};

use crate::review::Draft;
use crate::sources::distinct;
use crate::{Client, Options, Proposal};

/// One file of an installed skill, as it was when the user began to edit it.
#[derive(Clone, Debug)]
pub struct Editing {
    name: SkillName,
    scope: ScopeKind,
    path: FilePath,
    original: Bytes,
    is_unsaved: bool,
}

impl Editing {
    /// The content to start from, with any edits that it has on disk.
    pub fn original(&self) -> &Bytes {
        &self.original
    }

    /// Whether that content is worth saving as it is: it is an edit of an agent's draft, made in its
    /// folder. With no source to update from, nothing else brings that into the lock.
    pub fn is_unsaved(&self) -> bool {
        self.is_unsaved
    }
}

impl Client {
    /// Plans to remove the skills `names`, or with none of them every skill that `from` covers. If
    /// `options` name agents or a folder, the skills leave only those.
    pub async fn plan_remove(
        &self,
        mut names: Vec<SkillName>,
        from: Option<Publisher>,
        options: &Options,
    ) -> Result<Proposal> {
        let (scope, targets) = self.destination(options)?;
        if let Some(from) = from.clone().filter(|_| names.is_empty()) {
            let covered = self.with_state(scope.kind(), move |state| {
                let records =
                    state.records().filter(|(_, record)| from.covers(&record.publisher()));
                let names: Vec<_> = records.map(|(name, _)| name.clone()).collect();
                if names.is_empty() {
                    let message = format!("no skill here is from {from}");
                    return Err(Error::new(ErrorKind::UnknownSkill, message)
                        .with_hint("`skillfetch list` shows where each skill is from"));
                }
                Ok(names)
            });
            names = covered.await?;
        }
        self.plan_each(scope.kind(), names, move |planner, name| {
            let publisher = planner.state().record(name)?.publisher();
            match from.as_ref().filter(|from| !from.covers(&publisher)) {
                Some(from) => Err(Error::new(
                    ErrorKind::UnknownSkill,
                    format!("it is from {publisher}, not from {from}"),
                )),
                None => planner.remove(name, &targets),
            }
        })
        .await
    }

    /// Plans to make updates pass over `name`: at the version `number` of its history, which also
    /// brings back a removed skill, or else at the locked one.
    pub async fn plan_pin(
        &self,
        name: SkillName,
        number: Option<u32>,
        options: &Options,
    ) -> Result<Proposal> {
        let overwrite = options.overwrite;
        self.plan_with(options, vec![name], move |planner, name| match number {
            Some(number) => planner.pin_version(name, number, overwrite),
            None => planner.set_pinned(name, true),
        })
        .await
    }

    /// Plans to let updates reach `name` again.
    pub async fn plan_unpin(&self, name: SkillName, options: &Options) -> Result<Proposal> {
        self.plan_with(options, vec![name], |planner, name| planner.set_pinned(name, false)).await
    }

    /// Plans to put `name` back where agents see it.
    pub async fn plan_enable(&self, name: SkillName, options: &Options) -> Result<Proposal> {
        self.plan_with(options, vec![name], |planner, name| planner.set_enabled(name, true)).await
    }

    /// Plans to take `name` out of the agents' sight.
    pub async fn plan_disable(&self, name: SkillName, options: &Options) -> Result<Proposal> {
        self.plan_with(options, vec![name], |planner, name| planner.set_enabled(name, false)).await
    }

    /// Reads the file `path` of `name`, for [`plan_edit`](Self::plan_edit).
    pub async fn begin_edit(
        &self,
        name: SkillName,
        path: FilePath,
        scope: ScopeKind,
    ) -> Result<Editing> {
        self.with_state(scope, move |state| {
            let skill = state.inspect(&name)?;
            skill.check_editable()?;
            let original = skill.record().files().get(&path).and_then(|_| skill.read(&path));
            let original = original.ok_or_else(|| {
                Error::new(ErrorKind::UnknownSkill, format!("`{name}` has no file {path}")).with_hint(
                    "`skillfetch show` lists its files, and `skillfetch sync` restores missing ones",
                )
            })?;
            Ok(Editing { name, scope, path, original, is_unsaved: skill.is_draft_edited_by_hand() })
        })
        .await
    }

    /// Plans to save `edited` as a new version that is pinned, in the scope that the edit began in.
    pub async fn plan_edit(
        &self,
        editing: Editing,
        edited: Bytes,
        options: &Options,
    ) -> Result<Proposal> {
        let (Editing { name, scope, path, original, .. }, overwrite) = (editing, options.overwrite);
        self.plan_with(&options.clone().scope(scope), vec![name], move |planner, name| {
            planner.edit(name, &path, &original, edited.clone(), overwrite)
        })
        .await
    }

    /// Plans to forget the versions of `only`, or of every skill, that nothing uses.
    pub async fn plan_clean(&self, only: Option<SkillName>, options: &Options) -> Result<Proposal> {
        let overwrite = options.overwrite;
        self.with_planner(self.scope(options.scope)?, self.policy(options), move |mut planner| {
            planner.clean(only.as_ref(), overwrite)?;
            Ok(Draft::new(planner, Vec::new()).finish())
        })
        .await
    }

    /// Plans changes of your own choosing, by calling `plan` for each of `names`. A name for which
    /// it fails is left out. The configuration's rules hold.
    pub async fn plan_each(
        &self,
        scope: ScopeKind,
        names: Vec<SkillName>,
        plan: impl FnMut(&mut Planner, &SkillName) -> Result<()> + Send + 'static,
    ) -> Result<Proposal> {
        self.plan_with(&Options::default().scope(scope), names, plan).await
    }

    async fn plan_with(
        &self,
        options: &Options,
        names: Vec<SkillName>,
        mut plan: impl FnMut(&mut Planner, &SkillName) -> Result<()> + Send + 'static,
    ) -> Result<Proposal> {
        self.with_planner(self.scope(options.scope)?, self.policy(options), move |planner| {
            let mut draft = Draft::new(planner, Vec::new());
            for name in distinct(names) {
                let outcome = plan(&mut draft.planner, &name);
                draft.note(&name, outcome, None);
            }
            Ok(draft.finish())
        })
        .await
    }
}
