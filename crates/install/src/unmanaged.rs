//! The skills in agents' folders that the lock does not know.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use skillfetch_format::SkillName;

use crate::target::real_path;
use crate::{Agent, ScopeKind, State, Target};

/// A skill that agents see, and that another installer or a person put there.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Unmanaged {
    /// The name of its folders, which may be any text.
    pub name: String,
    /// Whose it is.
    pub scope: ScopeKind,
    /// Its folders, and the links to them.
    pub paths: Vec<PathBuf>,
    /// The folders of skills in which it is a folder, and no link.
    pub targets: Vec<Target>,
}

impl State {
    /// The place of every locked skill's folders, with links resolved.
    #[doc(hidden)]
    pub fn managed_folders(&self) -> HashSet<PathBuf> {
        self.lock.keys().flat_map(|name| self.folders(name)).collect()
    }

    /// The skills in the known agents' folders, and in any `.NAME/skills`, that the lock lacks.
    pub fn unmanaged(&self) -> Vec<Unmanaged> {
        let managed = self.managed_folders();
        let mut found: BTreeMap<String, Unmanaged> = BTreeMap::new();
        for (target, location) in self.agents_folders() {
            for entry in fs_err::read_dir(location).into_iter().flatten().flatten() {
                let (path, name) = (entry.path(), entry.file_name().to_string_lossy().into_owned());
                let Ok(real) = real_path(&path) else { continue };
                if name.starts_with('.')
                    || managed.contains(&real)
                    || !real.join("SKILL.md").is_file()
                {
                    continue;
                }
                let skill = found.entry(name.clone()).or_insert_with(|| Unmanaged {
                    name,
                    scope: self.scope.kind(),
                    paths: Vec::new(),
                    targets: Vec::new(),
                });
                skill.targets.extend((real == path).then(|| target.clone()));
                skill.paths.push(path);
            }
        }
        found.into_values().collect()
    }

    /// The links in agents' folders that lead to one of `folders` of the skill `name`.
    pub(crate) fn links_to(&self, name: &SkillName, folders: &[&Path]) -> Vec<String> {
        let is_link = |path: PathBuf| {
            real_path(&path).is_ok_and(|real| real != path && folders.contains(&real.as_path()))
        };
        (self.agents_folders().into_iter())
            .filter(|(_, location)| is_link(location.join(name.as_str())))
            .map(|(target, _)| format!("{target}/{name}"))
            .collect()
    }

    /// Those that exist, each once. A project's `skills/` is left out: it holds its own work.
    fn agents_folders(&self) -> Vec<(Target, PathBuf)> {
        let scope = &self.scope;
        let known = [Agent::UNIVERSAL].into_iter().chain(Agent::all());
        let known = known.filter(|agent| {
            scope.kind() == ScopeKind::User || agent.project_folder().starts_with('.')
        });
        let mut others: Vec<PathBuf> =
            (fs_err::read_dir(scope.root()).into_iter().flatten().flatten())
                .filter(|entry| entry.file_name().as_encoded_bytes().starts_with(b"."))
                .map(|entry| entry.path().join("skills"))
                .filter(|folder| folder.is_dir())
                .collect();
        others.sort();
        let targets: Vec<Target> = (known.flat_map(|agent| scope.target_of(&agent)))
            .chain(others.iter().flat_map(|folder| scope.target_at(folder)))
            .filter(|target| self.locations.of(target).is_ok_and(|folder| folder.is_dir()))
            .collect();
        self.locations.distinct(&targets).unwrap_or_default()
    }
}
