//! Deciding which of the skills on disk a model is shown.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use skillfetch_format::{Error, Limits};

use crate::catalog::Surroundings;
use crate::machine::Machine;
use crate::{Catalog, Hidden, Reason, Skill, Usage, scan};

const SHARED_FOLDER: &str = ".agents/skills";
const DEFAULT_RESOURCE_BYTES: u64 = 1 << 20;

/// Sets up a [`Catalog`]. Of two skills with one name, that of the earlier folder is shown.
#[derive(Debug)]
pub struct CatalogBuilder {
    /// Each folder, with the one entry of it that is meant, unless all are.
    folders: Vec<(PathBuf, Option<OsString>)>,
    /// The skills' own folders that a lock knows, and why each is hidden, if it is.
    locked: BTreeMap<PathBuf, Option<Reason>>,
    surroundings: Surroundings,
}

impl Catalog {
    /// Starts setting up a catalog, with no folders yet.
    pub fn builder() -> CatalogBuilder {
        let surroundings = Surroundings {
            machine: Machine::default(),
            usage: None,
            limits: Limits::default(),
            resource_bytes: DEFAULT_RESOURCE_BYTES,
        };
        CatalogBuilder { folders: Vec::new(), locked: BTreeMap::new(), surroundings }
    }
}

impl CatalogBuilder {
    /// Scans the `.agents/skills` of the project at `root`, before every other folder.
    pub fn project(mut self, root: impl AsRef<Path>) -> Self {
        self.folders.insert(0, (root.as_ref().join(SHARED_FOLDER), None));
        self
    }

    /// Scans the `.agents/skills` of the user's `home`.
    pub fn user(self, home: impl AsRef<Path>) -> Self {
        self.folder(home.as_ref().join(SHARED_FOLDER))
    }

    /// Scans a folder of skills. One that does not exist holds none.
    pub fn folder(mut self, folder: impl Into<PathBuf>) -> Self {
        self.folders.push((folder.into(), None));
        self
    }

    /// Reads the one skill whose own folder is `folder`, and none of its neighbours.
    pub fn skill(mut self, folder: impl AsRef<Path>) -> Self {
        let folder = folder.as_ref();
        self.folders.extend(
            folder
                .parent()
                .zip(folder.file_name())
                .map(|(parent, name)| (parent.to_owned(), Some(name.to_owned()))),
        );
        self
    }

    /// The environment that requirements are checked against, `PATH` included, and that scripts
    /// draw from. The default is an empty one, in which no requirement is met.
    pub fn variables(
        mut self,
        variables: impl IntoIterator<Item = (impl Into<OsString>, impl Into<OsString>)>,
    ) -> Self {
        self.surroundings.machine =
            Machine::new(variables.into_iter().map(|(name, value)| (name.into(), value.into())));
        self
    }

    /// Says what a lock records of the skill whose own folder is `folder`: it goes by that
    /// folder's name, and is hidden unless it is `enabled`.
    #[doc(hidden)]
    pub fn locked(mut self, folder: impl Into<PathBuf>, enabled: bool) -> Self {
        // Two locks may name one folder, and neither brings back what the other's rules refuse.
        let reason = self.locked.entry(folder.into()).or_default();
        if !matches!(reason, Some(Reason::Refused(_))) {
            *reason = (!enabled).then_some(Reason::Disabled);
        }
        self
    }

    /// Hides the locked skill whose own folder is `folder`, since the trust rules refuse it.
    #[doc(hidden)]
    pub fn refused(mut self, folder: impl Into<PathBuf>, cause: Error) -> Self {
        self.locked.insert(folder.into(), Some(Reason::Refused(cause)));
        self
    }

    /// Counts each load in `usage`. The default is not to count.
    pub fn usage(mut self, usage: Usage) -> Self {
        self.surroundings.usage = Some(usage);
        self
    }

    /// The bounds on a SKILL.md and on a skill's list of files. The default is [`Limits::default`].
    pub fn limits(mut self, limits: Limits) -> Self {
        self.surroundings.limits = limits;
        self
    }

    /// The largest file that [`Catalog::read_resource`] gives. The default is 1 MiB.
    pub fn resource_bytes(mut self, limit: u64) -> Self {
        self.surroundings.resource_bytes = limit;
        self
    }

    /// Scans the folders. This blocks, and never fails: what cannot be read is [`Hidden`].
    pub fn build(self) -> Catalog {
        let mut hidden = Vec::new();
        let mut winners: BTreeMap<String, Skill> = BTreeMap::new();
        let mut scanned = HashSet::new();
        // Resolving links takes system calls for each skill, and most locks hide none.
        let hides_any = self.locked.values().any(Option::is_some);
        for (folder, only) in &self.folders {
            let folder = dunce::canonicalize(folder).unwrap_or_else(|_| folder.clone());
            if !scanned.insert((folder.clone(), only)) {
                continue;
            }
            let mut skills =
                scan::folder(&folder, only.as_deref(), &self.surroundings.limits, &mut hidden);
            skills.retain(|skill| !hides_any || !self.is_hidden_by_lock(skill));
            self.settle_names(&mut skills);
            for skill in skills {
                match winners.get(skill.name()) {
                    None => drop(winners.insert(skill.name().to_owned(), skill)),
                    Some(winner) if winner.is_same_file(&skill) => {}
                    Some(winner) => hidden.push(Hidden::of(
                        &skill,
                        Reason::Shadowed { by: winner.location().to_owned() },
                    )),
                }
            }
            // Paths sort by their parts, so all that lie below one follow it.
            let start = only.as_ref().map_or(folder.clone(), |only| folder.join(only));
            let here = (self.locked.range(start.clone()..))
                .take_while(|(path, _)| path.starts_with(&start))
                .filter(|(path, _)| path.parent() == Some(&folder));
            hidden.extend(
                here.filter_map(|(path, reason)| Some(Hidden::at(path, path, reason.clone()?))),
            );
        }
        let (mut shown, mut user_only) = (Vec::new(), Vec::new());
        let mut known_programs = HashMap::new();
        for skill in winners.into_values() {
            let (programs, variables) =
                self.surroundings.machine.lacking(skill.head(), &mut known_programs);
            if !programs.is_empty() || !variables.is_empty() {
                hidden.push(Hidden::of(&skill, Reason::Lacks { programs, variables }));
            } else if skill.head().disables_model_invocation() {
                hidden.push(Hidden::of(&skill, Reason::UserOnly));
                user_only.push(skill);
            } else {
                shown.push(skill);
            }
        }
        Catalog {
            user_only: user_only.into(),
            skills: shown.into(),
            hidden: hidden.into(),
            surroundings: Arc::new(self.surroundings),
            tool_budget: None,
        }
    }

    /// Nothing in a hidden folder is shown, at any depth or through any link.
    fn is_hidden_by_lock(&self, skill: &Skill) -> bool {
        let is_hidden = |path: &Path| {
            path.ancestors().any(|folder| self.locked.get(folder).is_some_and(Option::is_some))
        };
        let paths = [skill.entry_path(), skill.location()];
        paths.into_iter().any(|path| {
            is_hidden(path) || dunce::canonicalize(path).is_ok_and(|real| is_hidden(&real))
        })
    }

    /// Skills of one folder that claim one name go by their own folders', as do locked ones.
    fn settle_names(&self, skills: &mut [Skill]) {
        let mut claims: HashMap<String, usize> = HashMap::new();
        for skill in &*skills {
            *claims.entry(skill.name().to_owned()).or_default() += 1;
        }
        for skill in skills {
            if claims[skill.name()] > 1 || self.locked.contains_key(skill.entry_path()) {
                skill.use_entry_name();
            }
        }
    }
}
