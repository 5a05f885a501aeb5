//! Installed skills as an agent sees them. This is the crate `skillfetch-catalog`, which also works alone.

use std::path::PathBuf;

pub use skillfetch_catalog::{
    Catalog, CatalogBuilder, Hidden, Loaded, Reason, Resource, ScriptApprover, ScriptOutput,
    ScriptRequest, Scripts, Skill, ToolDefinition, Usage,
};
use skillfetch_format::{Code, Diagnostic, Error, Result, SkillName};
use skillfetch_install::{Agent, Record, Scope, ScopeKind, State};

use crate::client::blocking;
use crate::{Client, Event};

impl Client {
    /// The skills in the project's and the user's `.agents/skills`, and in the other folders that
    /// their locks record.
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
            let mut builder =
                Catalog::builder().variables(environment.variables()).usage(client.usage());
            for kind in [ScopeKind::Project, ScopeKind::User] {
                let scope = client.scope(kind)?;
                if folders.is_none() {
                    builder = builder.folder(scope.root().join(".agents/skills"));
                }
                // A lock that cannot be read must not take every skill away from the agent.
                let locked = client.open(&scope).and_then(|state| locked_skills(&state, &scope));
                let warn = |error: &Error| {
                    client.emit(Event::Remark(&Diagnostic::warning(
                        Code::LocalFiles,
                        error.to_string(),
                    )));
                };
                for skill in locked.inspect_err(warn).unwrap_or_default() {
                    for folder in &skill.folders {
                        builder = builder.locked(folder, skill.is_enabled);
                    }
                    if let Some(folder) =
                        skill.folders.first().filter(|_| folders.is_none() && !skill.is_shared)
                    {
                        builder = builder.skill(folder);
                    }
                }
            }
            Ok(folders
                .iter()
                .flatten()
                .fold(builder, |builder, folder| {
                    builder.folder(environment.current_dir().join(folder))
                })
                .build())
        })
        .await
    }

    /// How often this user's skills were loaded through a catalog.
    pub fn usage(&self) -> Usage {
        Usage::below(self.environment().data_dir())
    }
}

struct LockedSkill {
    folders: Vec<PathBuf>,
    is_enabled: bool,
    /// Whether one of its folders is in `.agents/skills`, where the scan finds it anyway.
    is_shared: bool,
}

fn locked_skills(state: &State, scope: &Scope) -> Result<Vec<LockedSkill>> {
    let shared = scope.resolve(&scope.target_of(Agent::UNIVERSAL)?).ok();
    let describe = |(name, record): (&SkillName, &Record)| {
        let targets =
            record.targets().map(|target| scope.resolve(target)).collect::<Result<Vec<_>>>()?;
        Ok(LockedSkill {
            folders: targets.iter().map(|target| target.join(name.as_str())).collect(),
            is_enabled: record.is_enabled(),
            is_shared: shared.as_ref().is_some_and(|shared| targets.contains(shared)),
        })
    };
    state.records().map(describe).collect()
}
