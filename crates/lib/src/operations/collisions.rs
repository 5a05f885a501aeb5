//! The skills that a new one would hide from an agent, or be hidden by.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::PathBuf;

use skillfetch_format::{Diagnostic, LocalCase, SkillName};
use skillfetch_install::{Environment, Scope, ScopeKind, Target};

/// The entries of the folders that agents read, in both scopes. No skill and no lock is opened.
pub(crate) struct NameCollisions(HashMap<OsString, PathBuf>);

impl NameCollisions {
    /// Lists all but the `targets` of `scope`, where the same name is a conflict instead. This blocks.
    pub(crate) fn beside(scope: &Scope, targets: &[Target], environment: &Environment) -> Self {
        let folders = |scope: &Scope, targets: &[Target]| -> Vec<PathBuf> {
            targets.iter().flat_map(|target| scope.resolve(target)).collect()
        };
        let own = folders(scope, targets);
        let entries = ([ScopeKind::User, ScopeKind::Project].into_iter())
            .flat_map(|kind| Scope::new(kind, environment))
            .flat_map(|scope| folders(&scope, &scope.default_targets().unwrap_or_default()))
            .filter(|folder| !own.contains(folder))
            .flat_map(|folder| fs_err::read_dir(folder).into_iter().flatten().flatten());
        Self(entries.map(|entry| (entry.file_name(), entry.path())).collect())
    }

    /// The main file of the skill that has `name`.
    pub(crate) fn find(&self, name: &SkillName) -> Option<PathBuf> {
        let entry = |name: String| self.0.get(&OsString::from(name));
        let nested = entry(name.to_string()).map(|folder| folder.join("SKILL.md"));
        nested.filter(|main| main.exists()).or(entry(format!("{name}.md")).cloned())
    }

    pub(crate) fn remark_on(&self, name: &SkillName) -> Option<Diagnostic> {
        let path = self.find(name)?;
        let message = format!(
            "{} has the same name, and agents will see only one of the two",
            path.display()
        );
        Some(Diagnostic::local(LocalCase::NameCollision, message))
    }
}
