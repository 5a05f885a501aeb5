//! Where each agent reads skills. The facts are in `agents.toml`.

mod compatibility;
mod table;

use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use skillfetch_format::{Error, ErrorKind, Result, excerpt, serde_as_string};

pub use self::compatibility::Compatibility;
use self::table::{AGENTS, Facts, UserPath};
use crate::Environment;

const SHARED_FOLDER: &str = ".agents/skills";
const MAX_SUGGESTIONS: usize = 5;

/// A coding agent, known by an id such as `claude-code`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Agent {
    id: &'static str,
}

impl Agent {
    /// Any agent that reads `.agents/skills`.
    pub const UNIVERSAL: Self = Self { id: "universal" };

    /// Every known agent, by id.
    pub fn all() -> impl Iterator<Item = Self> {
        AGENTS.keys().map(|id| Self { id })
    }

    /// Its id.
    pub fn id(&self) -> &'static str {
        self.id
    }

    /// The folder that it reads in a project.
    pub fn project_folder(&self) -> &str {
        self.facts().project.as_deref().unwrap_or(SHARED_FOLDER)
    }

    /// The folder that it reads for the user. Unless it [has one](Self::has_user_folder), this is
    /// the shared folder, which it does not read.
    pub fn user_folder(&self, environment: &Environment) -> PathBuf {
        let own = self.facts().user.as_ref().and_then(|path| path.expand(environment));
        own.unwrap_or_else(|| environment.home().join(SHARED_FOLDER))
    }

    /// Whether it reads skills of the user at all, and not only those of a project.
    pub fn has_user_folder(&self) -> bool {
        !matches!(self.facts().user, Some(UserPath::None(_)))
    }

    /// Whether it is known to load the user's skill where the project has one of the same name.
    #[doc(hidden)]
    pub fn prefers_user_skills(&self) -> bool {
        self.facts().user_overrides_project
    }

    /// The agents with a folder of their own that are set up for the user or in `project`, by id.
    pub(crate) fn set_up(project: &Path, environment: &Environment) -> Vec<Self> {
        let exists = |folder: Option<PathBuf>| folder.is_some_and(|folder| folder.is_dir());
        let mut agents: Vec<Self> =
            Self::all().filter(|agent| exists(agent.user_settings(environment))).collect();
        for agent in Self::all() {
            // `.trae` is no sign of `trae` if `trae-cn`, which has it too, is known to be there.
            if agents.iter().all(|known| known.project_folder() != agent.project_folder())
                && exists(agent.project_settings().map(|folder| project.join(folder)))
            {
                agents.push(agent);
            }
        }
        agents.sort_by_key(|agent| agent.id);
        agents
    }

    fn user_settings(&self, environment: &Environment) -> Option<PathBuf> {
        match &self.facts().settings {
            Some(settings) => settings.expand(environment),
            None => self.facts().user.as_ref()?.expand(environment)?.parent().map(Path::to_owned),
        }
    }

    /// A folder with no leading dot, such as `data`, could be anything.
    fn project_settings(&self) -> Option<&Path> {
        let own = self.facts().project.as_ref().filter(|folder| folder.starts_with('.'))?;
        Path::new(own).parent()
    }

    fn facts(&self) -> &'static Facts {
        &AGENTS[self.id]
    }
}

impl FromStr for Agent {
    type Err = Error;

    fn from_str(id: &str) -> Result<Self> {
        let typed = id.trim().to_ascii_lowercase();
        Self::all().find(|agent| agent.id == typed).ok_or_else(|| {
            let similar = similar_ids(&typed).join("` or `");
            let advice = if similar.is_empty() {
                "`skillfetch add --help` lists them, such as `claude-code` and `codex`".to_owned()
            } else {
                format!("did you mean `{similar}`?")
            };
            let message = format!("`{}` is not one of the known agents; {advice}", excerpt(id, 40));
            Error::new(ErrorKind::Usage, message)
        })
    }
}

/// The ids that hold `typed`, or else those that start as it does.
fn similar_ids(typed: &str) -> Vec<&'static str> {
    let ids = |test: &dyn Fn(&str) -> bool| -> Vec<_> {
        Agent::all().map(|agent| agent.id).filter(|id| test(id)).take(MAX_SUGGESTIONS).collect()
    };
    let Some(start) = typed.get(..3) else { return Vec::new() };
    let holding = ids(&|id| id.contains(typed));
    if holding.is_empty() { ids(&|id| id.starts_with(start)) } else { holding }
}

impl fmt::Display for Agent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.id)
    }
}

serde_as_string!(Agent);
