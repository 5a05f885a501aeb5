//! A project or the user: one lock, and the folders that it may name.

use std::fmt::Display;
use std::path::{Component, Path, PathBuf};

use skillfetch_format::{
    Diagnostic, Digest, Error, ErrorKind, LocalCase, NextStep, Result, is_git_folder, named_enum,
};

use crate::environment::LOCK_FILE;
use crate::platform::{self, with_forward_slashes};
use crate::target::real_path;
use crate::{Agent, Environment, Target};

pub(crate) const USER_HISTORY_FILE: &str = "user.json";

named_enum! {
    /// Whose skills these are.
    #[non_exhaustive]
    pub enum ScopeKind {
        /// One project's, with a lock that can be committed.
        Project = "project",
        /// The user's, in every project.
        User = "user",
    }
}

impl ScopeKind {
    /// What selects the scope after a command's name, for hints: nothing, or ` -g`.
    #[doc(hidden)]
    pub fn flag(self) -> &'static str {
        if self == Self::User { " -g" } else { "" }
    }

    /// Whether it is the user's, as a [`NextStep`] says it.
    #[doc(hidden)]
    pub fn is_global(self) -> bool {
        self == Self::User
    }

    /// An error that a sync of this scope mends.
    pub(crate) fn needs_sync(self, message: impl Into<String>) -> Error {
        let error = Error::new(ErrorKind::InvalidState, message.into());
        error.suggest([NextStep::Sync { global: self.is_global() }], |[sync]| {
            format!("run `{sync}` first")
        })
    }
}

/// A project or the user.
#[derive(Clone, Debug)]
pub struct Scope {
    kind: ScopeKind,
    /// The project's folder or the home, with links resolved.
    root: PathBuf,
    environment: Environment,
}

impl Scope {
    /// The project that the current folder is in, or the user.
    #[doc(hidden)]
    pub fn new(kind: ScopeKind, environment: &Environment) -> Result<Self> {
        let root = match kind {
            ScopeKind::Project => environment.project_root(),
            ScopeKind::User => environment.home(),
        };
        Ok(Self { kind, root: real_path(root)?, environment: environment.clone() })
    }

    /// The scope that records `folder`, with the folder as its target: the project if it is
    /// inside, and else the user.
    #[doc(hidden)]
    pub fn for_folder(
        folder: &Path,
        preferred: ScopeKind,
        environment: &Environment,
    ) -> Result<(Self, Target)> {
        let folder = real_path(&environment.absolute(folder))?;
        let mut scope = Self::new(preferred, environment)?;
        if !folder.starts_with(&scope.root) {
            scope = Self::new(ScopeKind::User, environment)?;
        }
        let target = scope.target_at(&folder)?;
        Ok((scope, target))
    }

    /// Whether it is a project or the user.
    pub fn kind(&self) -> ScopeKind {
        self.kind
    }

    /// The project's folder, or the home.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Where its lock is.
    pub fn lock_path(&self) -> PathBuf {
        match self.kind {
            ScopeKind::Project => self.root.join(LOCK_FILE),
            ScopeKind::User => self.data_dir().join(LOCK_FILE),
        }
    }

    /// Whether the home has a project's lock beside the user's, so that either may know a folder.
    pub(crate) fn shares_folders(&self) -> bool {
        let other = if self.kind == ScopeKind::User { self.root.clone() } else { self.data_dir() };
        self.environment.is_home(&self.root) && other.join(LOCK_FILE).exists()
    }

    /// A warning if the project is the home or one of its agents' folders, where `-g` is what is meant.
    #[doc(hidden)]
    pub fn warning_on_root(&self) -> Option<Diagnostic> {
        let is_agents = |agent: Agent| {
            let folder = real_path(&agent.user_folder(&self.environment));
            folder.is_ok_and(|folder| {
                self.root.starts_with(&folder) || folder.parent() == Some(&self.root)
            })
        };
        let fault = match () {
            () if self.kind == ScopeKind::User => return None,
            () if self.environment.is_home(&self.root) => {
                "this is your home, so these are your own folders, which agents read in every project"
            }
            () if Agent::all().any(is_agents) => {
                "this is an agent's own folder, and a project inside it has its skills where that agent does not look"
            }
            () => return None,
        };
        let message = format!("{fault}; to install for yourself, from anywhere, use -g instead");
        Some(Diagnostic::local(LocalCase::HomeAsProject, message))
    }

    pub(crate) fn data_dir(&self) -> PathBuf {
        self.environment.data_dir()
    }

    pub(crate) fn history_path(&self) -> PathBuf {
        let name = match self.kind {
            ScopeKind::Project => {
                format!("{}.json", Digest::of(self.root.as_os_str().as_encoded_bytes()))
            }
            ScopeKind::User => USER_HISTORY_FILE.to_owned(),
        };
        self.data_dir().join("history").join(name)
    }

    /// The folder that `agent` reads in this scope. It is an error if there is none.
    pub fn target_of(&self, agent: &Agent) -> Result<Target> {
        match self.kind {
            ScopeKind::Project => Ok(Target(agent.project_folder().to_owned())),
            ScopeKind::User if !agent.has_user_folder() => Err(Error::new(
                ErrorKind::Usage,
                format!("`{agent}` has no folder for the user; it reads only a project's skills"),
            )
            .with_hint("leave out -g, or name other agents with --agent")),
            ScopeKind::User => self.target_at(&agent.user_folder(&self.environment)),
        }
    }

    /// `.agents/skills`, and the own folder of each agent that is set up.
    #[doc(hidden)]
    pub fn default_targets(&self) -> Result<Vec<Target>> {
        self.default_agents().iter().map(|agent| self.target_of(agent)).collect()
    }

    /// The agents of those folders. A project folder with no leading dot could be anything, so it
    /// is used only when named.
    #[doc(hidden)]
    pub fn default_agents(&self) -> Vec<Agent> {
        let mut agents = Agent::set_up(self.environment.project_root(), &self.environment);
        agents.retain(|agent| match self.kind {
            ScopeKind::Project => agent.project_folder().starts_with('.'),
            ScopeKind::User => agent.has_user_folder(),
        });
        agents.insert(0, Agent::UNIVERSAL);
        agents
    }

    pub(crate) fn target_at(&self, folder: &Path) -> Result<Target> {
        let below = folder
            .strip_prefix(&self.root)
            .or_else(|_| folder.strip_prefix(self.environment.home()));
        let text = match (below, self.kind) {
            (Ok(below), ScopeKind::Project) if below.as_os_str().is_empty() => Some(".".to_owned()),
            (Ok(below), ScopeKind::Project) => below.to_str().map(with_forward_slashes),
            (Ok(below), ScopeKind::User) => {
                below.to_str().map(|below| format!("~/{}", with_forward_slashes(below)))
            }
            (Err(_), _) => folder.to_str().map(str::to_owned),
        };
        text.map(Target).ok_or_else(|| {
            Error::new(
                ErrorKind::Usage,
                format!(
                    "{} has a name that is not UTF-8, so no lock can record it",
                    folder.display()
                ),
            )
        })
    }

    /// Fails unless skills can be written into `target`, which need not exist yet.
    #[doc(hidden)]
    pub fn check_usable(&self, target: &Target) -> Result<()> {
        let unusable = |cause: &dyn Display| {
            Error::new(ErrorKind::Io, format!("the folder `{target}` cannot be used: {cause}"))
                .with_hint("correct that path, or choose other folders with --agent or --dir")
        };
        let folder = self.resolve(target).map_err(|error| match error.kind() {
            ErrorKind::Io => unusable(&error),
            _ => error,
        })?;
        let existing = folder.ancestors().find(|path| path.exists()).unwrap_or(&folder);
        if !existing.is_dir() {
            return Err(unusable(&format_args!("{} is not a folder", existing.display())));
        }
        platform::check_access(existing)
            .map_err(|cause| unusable(&format_args!("{}: {cause}", existing.display())))
    }

    /// Where `target` really is. A project's lock may come from anyone, so its targets must stay
    /// inside the project and out of `.git`, also by way of links.
    pub fn resolve(&self, target: &Target) -> Result<PathBuf> {
        let refuse = |fault: &str| {
            Err(Error::new(ErrorKind::InvalidState, format!("the folder `{target}` {fault}")).with_hint(
                "correct the link or the lock; to install outside the project, use --dir with the real path, or -g",
            ))
        };
        let written = Path::new(target.as_str());
        if self.kind == ScopeKind::User {
            return match written.strip_prefix("~") {
                Ok(below) => Ok(real_path(&self.root.join(below))?),
                Err(_) if written.is_absolute() => Ok(real_path(written)?),
                Err(_) => refuse("is neither absolute nor below `~`"),
            };
        }
        let is_plain = written
            .components()
            .all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
        if !is_plain || written.starts_with("~") || target.as_str().contains(['\\', ':']) {
            return refuse("is not a plain path inside the project");
        }
        let real = real_path(&self.root.join(written))?;
        match real.strip_prefix(&self.root) {
            Err(_) => refuse(&format!("leads out of the project, to {}", real.display())),
            Ok(inside) if inside.iter().any(|part| is_git_folder(&part.to_string_lossy())) => {
                refuse("is inside `.git`")
            }
            Ok(_) => Ok(real),
        }
    }
}
