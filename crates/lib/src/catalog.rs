//! Installed skills as an agent sees them. This is the crate `skillfetch-catalog`, which also works alone.

use std::path::PathBuf;

pub use skillfetch_catalog::{
    Catalog, CatalogBuilder, Hidden, Loaded, Reason, Resource, ScriptApprover, ScriptOutput,
    ScriptRequest, Scripts, Skill, ToolDefinition, Usage,
};
use skillfetch_format::Result;
use skillfetch_install::{Scope, ScopeKind, State};

use crate::Client;
use crate::client::blocking;

impl Client {
    /// The skills in the project's and the user's `.agents/skills`, and in the other folders that
    /// their locks record.
    pub async fn catalog(&self) -> Result<Catalog> {
        self.catalog_of(Vec::new()).await
    }

    /// The skills in `folders`, the first of which wins. With none, this is [`catalog`](Self::catalog).
    pub async fn catalog_of(&self, folders: Vec<PathBuf>) -> Result<Catalog> {
        let client = self.clone();
        blocking(move || {
            let environment = client.environment();
            let mut builder =
                Catalog::builder().variables(environment.variables()).usage(client.usage());
            for kind in [ScopeKind::Project, ScopeKind::User] {
                let scope = client.scope(kind)?;
                if folders.is_empty() {
                    builder = builder.folder(scope.root().join(".agents/skills"));
                }
                builder = with_lock(builder, &scope, folders.is_empty())?;
            }
            Ok(folders
                .iter()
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

/// Tells `builder` what the scope's lock records, and if `adds_folders`, where skills are that
/// `.agents/skills` lacks.
fn with_lock(
    mut builder: CatalogBuilder,
    scope: &Scope,
    adds_folders: bool,
) -> Result<CatalogBuilder> {
    let shared = scope.resolve(&scope.target_of(skillfetch_install::Agent::UNIVERSAL)?).ok();
    for (name, record) in State::open(scope)?.records() {
        let targets =
            record.targets().map(|target| scope.resolve(target)).collect::<Result<Vec<_>>>()?;
        for target in &targets {
            builder = builder.locked(target.join(name.as_str()), record.is_enabled());
        }
        if let Some(first) = targets.first().filter(|_| {
            adds_folders && !targets.iter().any(|target| Some(target) == shared.as_ref())
        }) {
            builder = builder.skill(first.join(name.as_str()));
        }
    }
    Ok(builder)
}
