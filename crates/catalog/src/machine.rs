//! The programs and variables that skills can require.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

use skillfetch_format::{SkillMd, variable_key};

use crate::platform;

#[derive(Default)]
pub(crate) struct Machine(HashMap<OsString, OsString>);

impl Machine {
    pub(crate) fn new(variables: impl Iterator<Item = (OsString, OsString)>) -> Self {
        Self(
            variables
                .filter(|(_, value)| !value.is_empty())
                .map(|(name, value)| (variable_key(name), value))
                .collect(),
        )
    }

    pub(crate) fn variable(&self, name: &str) -> Option<&OsStr> {
        self.0.get(&variable_key(name.into())).map(OsString::as_os_str)
    }

    /// Where the program `name` is. Relative parts of `PATH` are passed over: in a skill's folder
    /// they would find the skill's own files.
    pub(crate) fn program(&self, name: &str) -> Option<PathBuf> {
        let folders =
            std::env::split_paths(self.variable("PATH")?).filter(|folder| folder.is_absolute());
        let mut candidates = folders.flat_map(|folder| {
            platform::PROGRAM_ENDINGS
                .iter()
                .map(move |ending| folder.join(format!("{name}{ending}")))
        });
        candidates.find(|path| platform::is_executable(path))
    }

    /// The programs and the variables that `skill` requires and that are missing.
    pub(crate) fn lacking(
        &self,
        skill: &SkillMd,
        known: &mut HashMap<String, bool>,
    ) -> (Vec<String>, Vec<String>) {
        let mut needs = skill.requirements();
        needs.programs.retain(|name| {
            !*known.entry(name.clone()).or_insert_with(|| self.program(name).is_some())
        });
        needs.environment.retain(|name| self.variable(name).is_none());
        (needs.programs, needs.environment)
    }
}

/// Variables may hold secrets, so they are left out.
impl std::fmt::Debug for Machine {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Machine").finish_non_exhaustive()
    }
}
