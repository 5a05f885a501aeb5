//! Installed skills as an agent sees them. This is the crate `skillfetch-catalog`, which also works alone.

use std::path::PathBuf;

pub use skillfetch_catalog::{
    Catalog, CatalogBuilder, Hidden, Loaded, Page, Reason, Resource, ScriptApprover, ScriptOutput,
    ScriptRequest, Scripts, Skill, ToolDefinition, Usage,
};
use skillfetch_format::{Diagnostic, Error, LocalCase, Result, SkillName};
use skillfetch_install::{Agent, Environment, Planner, Record, Scope, ScopeKind, Target};

use crate::client::blocking;
use crate::{Client, Event, Options};

impl Client {
    /// The skills in the project's and the user's `.agents/skills`, and in the other folders that
    /// their locks record. A locked skill that the trust rules refuse is hidden.
    pub async fn catalog(&self) -> Result<Catalog> {
        self.scan(None).await
    }

    /// The skills in `folders`, the first of which wins.
    pub async fn catalog_of(&self, folders: Vec<PathBuf>) -> Result<Catalog> {
        self.scan(Some(folders)).await
    }

    async fn scan(&self, folders: Option<Vec<PathBuf>>) -> Result<Catalog> {
        let client = self.clone();
        blocking(move || {
            let environment = client.environment();
            let mut builder = (Catalog::builder().variables(environment.variables()))
                .limits(client.limits().clone())
                .usage(client.usage());
            for kind in [ScopeKind::Project, ScopeKind::User] {
                let scope = client.scope(kind)?;
                let shared = scope.target_of(&Agent::UNIVERSAL)?;
                if folders.is_none() {
                    builder = builder.folder(scope.root().join(Agent::UNIVERSAL.project_folder()));
                }
                // A lock that cannot be read must not take every skill away from the agent.
                let locked = client.open(&scope).and_then(|state| {
                    locked_skills(
                        &Planner::new(state, client.policy(&Options::default().scope(kind))),
                        &shared,
                    )
                });
                let warn = |error: &Error| {
                    let remark = &Diagnostic::local(LocalCase::Unreadable, error.to_string());
                    client.emit(Event::Remark { remark });
                };
                for skill in locked.inspect_err(warn).unwrap_or_default() {
                    for folder in &skill.folders {
                        builder = match &skill.refusal {
                            Some(cause) => builder.refused(folder, cause.clone()),
                            None => builder.locked(folder, skill.is_enabled),
                        };
                    }
                    if let Some(folder) = skill.unshared.filter(|_| folders.is_none()) {
                        builder = builder.skill(folder);
                    }
                }
            }
            // A project whose root is the home puts its skills where every project reads them.
            for skill in client.locked_in_home().unwrap_or_default() {
                let Some(cause) = skill.refusal else { continue };
                for folder in &skill.folders {
                    builder = builder.refused(folder, cause.clone());
                }
            }
            for folder in folders.iter().flatten().map(|folder| environment.absolute(folder)) {
                if !folder.is_dir() {
                    let message = format!("{} is no folder, so it has no skills", folder.display());
                    let remark = &Diagnostic::local(LocalCase::Unreadable, message);
                    client.emit(Event::Remark { remark });
                }
                builder = builder.folder(folder);
            }
            Ok(builder.build())
        })
        .await
    }

    /// The skills of a project's lock in the home, if that is not the current project. This blocks.
    fn locked_in_home(&self) -> Result<Vec<LockedSkill>> {
        let (here, home) = (self.environment(), self.environment().home());
        let there = Environment::new(home, home).with_variables(here.variables());
        let scope = Scope::new(ScopeKind::Project, &there)?;
        if !scope.lock_path().exists() || scope.root() == self.scope(ScopeKind::Project)?.root() {
            return Ok(Vec::new());
        }
        let planner =
            Planner::new(self.open(&scope)?, self.policy(&Options::default().scope(scope.kind())));
        locked_skills(&planner, &scope.target_of(&Agent::UNIVERSAL)?)
    }

    /// How often this user's skills were loaded through a catalog.
    pub fn usage(&self) -> Usage {
        Usage::below(self.environment().data_dir())
    }
}

struct LockedSkill {
    folders: Vec<PathBuf>,
    is_enabled: bool,
    refusal: Option<Error>,
    /// The folder to read it from, unless the scan of `.agents/skills` finds it anyway.
    unshared: Option<PathBuf>,
}

fn locked_skills(planner: &Planner, shared: &Target) -> Result<Vec<LockedSkill>> {
    let state = planner.state();
    let shared = state.resolve(shared).ok();
    let describe = |(name, record): (&SkillName, &Record)| {
        let folders = record.targets().map(|target| Ok(state.resolve(target)?.join(name.as_str())));
        let folders = folders.collect::<Result<Vec<_>>>()?;
        let is_shared = |folder: &PathBuf| folder.parent() == shared.as_deref();
        let best = folders.iter().min_by_key(|folder| (!folder.exists(), !is_shared(folder)));
        let unshared = best.filter(|folder| !is_shared(folder)).cloned();
        let is_enabled = record.is_enabled();
        let refusal = is_enabled.then(|| planner.check_on_disk(name).err()).flatten();
        Ok(LockedSkill { folders, is_enabled, refusal, unshared })
    };
    state.records().map(describe).collect()
}
