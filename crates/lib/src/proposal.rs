//! From downloads to a plan, and from an approved plan to the disk.

use skillfetch_fetch::{Download, Held};
use skillfetch_format::{Code, Diagnostic, Error, ErrorKind, Proof, Result, SkillName};
use skillfetch_install::{
    AddOptions, ApproveWithoutAsking, Approver, Committed, Plan, Planner, Scope, ScopeKind, Target,
};

use crate::client::blocking;
use crate::namesakes::Namesakes;
use crate::{Client, Downloads, Failure, Options};

/// A plan that waits for approval, and the skills that could not be part of it.
#[derive(Debug)]
pub struct Proposal {
    pub(crate) plan: Plan,
    pub(crate) failures: Vec<Failure>,
    /// The cache entries of the planned downloads, stored only once those are approved.
    pub(crate) held: Vec<Held>,
}

impl Proposal {
    /// What would change.
    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    /// The skills that were left out.
    pub fn failures(&self) -> &[Failure] {
        &self.failures
    }
}

/// What an approved proposal did.
#[derive(Debug)]
pub struct Outcome {
    committed: Committed,
    failures: Vec<Failure>,
    remarks: Vec<Diagnostic>,
}

impl Outcome {
    /// What was changed.
    pub fn plan(&self) -> &Plan {
        self.committed.plan()
    }

    /// The skills that were left out.
    pub fn failures(&self) -> &[Failure] {
        &self.failures
    }

    /// What came up while writing.
    pub fn remarks(&self) -> &[Diagnostic] {
        &self.remarks
    }

    /// How much stored content a clean deleted.
    pub fn freed_bytes(&self) -> u64 {
        self.committed.freed_bytes()
    }
}

/// A proposal in the making.
pub(crate) struct Draft {
    pub(crate) planner: Planner,
    pub(crate) failures: Vec<Failure>,
    pub(crate) held: Vec<Held>,
}

impl Draft {
    pub(crate) fn new(planner: Planner, failures: Vec<Failure>) -> Self {
        Self { planner, failures, held: Vec::new() }
    }

    pub(crate) fn add(
        &mut self,
        download: Download,
        mut options: AddOptions,
        disable_unsigned: bool,
    ) {
        let (mut bundle, held) = download.into_parts();
        let name = options.name.clone().unwrap_or_else(|| bundle.name().clone());
        // An unsigned skill that the user has already let through stays as it is.
        let is_let_through =
            self.planner.state().record(&name).is_ok_and(|record| record.proof() < Proof::Signed);
        if disable_unsigned && bundle.proof() < Proof::Signed && !is_let_through {
            options.disabled = true;
            bundle.remark(Diagnostic::warning(
                Code::LocalFiles,
                "it is not signed, so `disable-unsigned` installs it disabled",
            ));
        }
        // Two entries may claim one folder, so a failure goes by the name that the user picked.
        let picked =
            options.name.as_ref().map_or(bundle.entry().name(), SkillName::as_str).to_owned();
        let outcome = self.planner.add(bundle, &options);
        self.note(picked, outcome, Some(held));
    }

    pub(crate) fn note(
        &mut self,
        name: impl std::fmt::Display,
        outcome: Result<()>,
        held: Option<Held>,
    ) {
        match outcome {
            Ok(()) => self.held.extend(held),
            Err(error) => self.failures.push(Failure::new(name, error)),
        }
    }

    pub(crate) fn finish(self) -> Proposal {
        Proposal { plan: self.planner.finish(), failures: self.failures, held: self.held }
    }
}

impl Client {
    /// Works out what installing `downloads` would change. Nothing is written.
    pub async fn plan(&self, downloads: Downloads, options: &Options) -> Result<Proposal> {
        if options.name.is_some()
            && downloads.skills.iter().filter(|(_, is_picked)| *is_picked).count() > 1
        {
            return Err(Error::new(ErrorKind::Usage, "one name was given for several skills")
                .with_hint("use --as with one skill"));
        }
        let (scope, targets) = self.destination(options)?;
        let mut shared = add_options(options);
        shared.targets = targets;
        let of_project =
            self.0.config.project_agents.as_ref().filter(|_| scope.kind() == ScopeKind::Project);
        shared.default_targets = match of_project.unwrap_or(&self.0.config.agents).as_slice() {
            [] => scope.default_targets()?,
            agents => agents.iter().map(|agent| scope.target_of(*agent)).collect::<Result<_>>()?,
        };
        let (name, disable_unsigned) = (options.name.clone(), self.0.config.disable_unsigned);
        let environment = self.environment().clone();
        self.with_planner(scope.clone(), move |planner| {
            let targets =
                if shared.targets.is_empty() { &shared.default_targets } else { &shared.targets };
            let namesakes = Namesakes::beside(&scope, targets, &environment);
            let mut draft = Draft::new(planner, downloads.failures);
            for (mut download, is_picked) in downloads.skills {
                let mut options = shared.clone();
                options.name = name.clone().filter(|_| is_picked);
                let name = options.name.as_ref().unwrap_or(download.bundle().name());
                if let Some(remark) = namesakes.remark_on(name)
                    && draft.planner.state().record(name).is_err()
                {
                    download.remark(remark);
                }
                draft.add(download, options, disable_unsigned);
            }
            Ok(draft.finish())
        })
        .await
    }

    /// The scope that `options` install into, and the folders that they name.
    #[doc(hidden)]
    pub fn destination(&self, options: &Options) -> Result<(Scope, Vec<Target>)> {
        let (scope, folder) = match &options.folder {
            Some(folder) => Scope::for_folder(folder, options.scope, self.environment())
                .map(|(scope, target)| (scope, Some(target)))?,
            None => (self.scope(options.scope)?, None),
        };
        let agents = options.agents.iter().map(|agent| scope.target_of(*agent));
        let targets = folder.map(Ok).into_iter().chain(agents).collect::<Result<_>>()?;
        Ok((scope, targets))
    }

    /// Plans a change that needs no download, such as a removal or a pin, by calling `plan` for
    /// each of `names`. A name for which it fails is left out.
    pub async fn plan_each(
        &self,
        scope: ScopeKind,
        names: Vec<SkillName>,
        mut plan: impl FnMut(&mut Planner, &SkillName) -> Result<()> + Send + 'static,
    ) -> Result<Proposal> {
        self.with_planner(self.scope(scope)?, move |planner| {
            let mut draft = Draft::new(planner, Vec::new());
            for name in distinct(names) {
                let outcome = plan(&mut draft.planner, &name);
                draft.note(&name, outcome, None);
            }
            Ok(draft.finish())
        })
        .await
    }

    /// Plans to forget the versions of `only`, or of every skill, that nothing uses.
    pub async fn plan_clean(&self, only: Option<SkillName>, options: &Options) -> Result<Proposal> {
        let overwrite = options.overwrite;
        self.with_planner(self.scope(options.scope)?, move |mut planner| {
            planner.clean(only.as_ref(), overwrite)?;
            Ok(Draft::new(planner, Vec::new()).finish())
        })
        .await
    }

    /// Shows the plan to `approver` and, on a yes, carries it out, whole or not at all. A no is an
    /// error of the kind [`ErrorKind::Declined`]. A plan that changes nothing is not shown.
    pub async fn install(
        &self,
        proposal: Proposal,
        approver: &mut impl Approver,
    ) -> Result<Outcome> {
        let Proposal { plan, failures, held } = proposal;
        let granted = if plan.is_empty() {
            plan.submit(&mut ApproveWithoutAsking).await?
        } else {
            plan.submit(approver).await?
        };
        blocking(move || {
            // The commit spends much of its time waiting for the disk, so the cache is filled meanwhile.
            let (committed, cached) = std::thread::scope(|threads| {
                let caching = threads.spawn(|| held.into_iter().try_for_each(Held::store));
                (granted.commit(), caching.join().unwrap_or(Ok(())))
            });
            let committed = committed?;
            let mut remarks = committed.remarks().to_vec();
            if let Err(cause) = cached {
                remarks.push(Diagnostic::warning(
                    Code::Cache,
                    format!("the downloads were not cached: {cause}"),
                ));
            }
            Ok(Outcome { committed, failures, remarks })
        })
        .await
    }
}

pub(crate) fn add_options(options: &Options) -> AddOptions {
    let mut add = AddOptions::default();
    add.disabled = options.disabled;
    add.overwrite = options.overwrite;
    add.linked_files = options.linked_files;
    add.acceptance = options.acceptance.clone();
    add
}

pub(crate) fn distinct(mut names: Vec<SkillName>) -> Vec<SkillName> {
    names.sort();
    names.dedup();
    names
}
