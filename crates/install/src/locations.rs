//! Where a scope's targets really are, looked up once for all the skills that share them.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use skillfetch_format::{Result, SkillName};

use crate::target::real_path;
use crate::{Scope, Target};

/// It lives as long as one [`State`](crate::State), so a commit looks every target up anew.
#[derive(Debug)]
pub(crate) struct Locations {
    scope: Scope,
    known: Mutex<HashMap<Target, Result<PathBuf>>>,
}

impl Locations {
    pub(crate) fn new(scope: &Scope) -> Self {
        Self { scope: scope.clone(), known: Mutex::default() }
    }

    pub(crate) fn of(&self, target: &Target) -> Result<PathBuf> {
        let mut known = self.known.lock().unwrap_or_else(PoisonError::into_inner);
        known.entry(target.clone()).or_insert_with(|| self.scope.resolve(target)).clone()
    }

    /// `targets` with where each really is, without those that lead to the folder of an earlier one.
    pub(crate) fn distinct<'a>(
        &self,
        targets: impl IntoIterator<Item = &'a Target>,
    ) -> Result<Vec<(Target, PathBuf)>> {
        let mut distinct: Vec<(Target, PathBuf)> = Vec::new();
        for target in targets {
            let folder = self.of(target)?;
            if distinct.iter().all(|(_, known)| *known != folder) {
                distinct.push((target.clone(), folder));
            }
        }
        Ok(distinct)
    }

    /// The [distinct](Self::distinct) `targets` that need a copy of the skill `name`. Other installers
    /// link one agent's folder of a skill to another's, and such a link goes on serving its agent.
    pub(crate) fn copies<'a>(
        &self,
        targets: impl IntoIterator<Item = &'a Target>,
        name: &SkillName,
    ) -> Result<Vec<(Target, PathBuf)>> {
        let mut targets = self.distinct(targets)?;
        let paths: Vec<_> = targets.iter().map(|(_, folder)| folder.join(name.as_str())).collect();
        targets.retain(|(_, folder)| {
            let path = folder.join(name.as_str());
            !(path.is_symlink() && real_path(&path).is_ok_and(|real| paths.contains(&real)))
        });
        Ok(targets)
    }
}
