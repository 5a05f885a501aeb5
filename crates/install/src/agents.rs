//! Where each agent reads skills.

use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use skillfetch_format::{Error, ErrorKind, Result, serde_as_string};

use crate::Environment;

/// A coding agent, known by an id such as `claude-code`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Agent {
    id: &'static str,
    project_folder: &'static str,
    /// Below the home.
    user_folder: &'static str,
    /// A variable that moves the user folder, and the path below its value.
    moved_by: Option<(&'static str, &'static str)>,
}

const SHARED_FOLDER: &str = ".agents/skills";

const fn shared(id: &'static str) -> Agent {
    own(id, SHARED_FOLDER, SHARED_FOLDER)
}

const fn own(id: &'static str, project_folder: &'static str, user_folder: &'static str) -> Agent {
    Agent { id, project_folder, user_folder, moved_by: None }
}

const fn movable(mut agent: Agent, variable: &'static str, below: &'static str) -> Agent {
    agent.moved_by = Some((variable, below));
    agent
}

const AGENTS: [Agent; 26] = [
    shared("amp"),
    shared("antigravity"),
    movable(own("claude-code", ".claude/skills", ".claude/skills"), "CLAUDE_CONFIG_DIR", "skills"),
    shared("cline"),
    shared("codex"),
    own("continue", ".continue/skills", ".continue/skills"),
    shared("cursor"),
    shared("droid"),
    shared("gemini-cli"),
    shared("github-copilot"),
    movable(
        own("goose", ".goose/skills", ".config/goose/skills"),
        "XDG_CONFIG_HOME",
        "goose/skills",
    ),
    movable(own("hermes-agent", ".hermes/skills", ".hermes/skills"), "HERMES_HOME", "skills"),
    own("junie", ".junie/skills", ".junie/skills"),
    shared("kilo"),
    own("kiro-cli", ".kiro/skills", ".kiro/skills"),
    own("openclaw", "skills", ".openclaw/skills"),
    shared("opencode"),
    shared("pi"),
    own("qwen-code", ".qwen/skills", ".qwen/skills"),
    own("roo", ".roo/skills", ".roo/skills"),
    own("stella", ".stella/skills", ".stella/skills"),
    own("trae", ".trae/skills", ".trae/skills"),
    Agent::UNIVERSAL,
    shared("warp"),
    own("windsurf", ".windsurf/skills", ".codeium/windsurf/skills"),
    shared("zed"),
];

impl Agent {
    /// Any agent that reads `.agents/skills`.
    pub const UNIVERSAL: Self = shared("universal");

    /// Every known agent, by id.
    pub fn all() -> impl Iterator<Item = Self> {
        AGENTS.into_iter()
    }

    /// Its id.
    pub fn id(&self) -> &str {
        self.id
    }

    /// The folder that it reads in a project.
    pub fn project_folder(&self) -> &str {
        self.project_folder
    }

    /// The folder that it reads for the user.
    pub fn user_folder(&self, environment: &Environment) -> PathBuf {
        let moved = self
            .moved_by
            .and_then(|(variable, below)| Some(environment.folder_variable(variable)?.join(below)));
        moved.unwrap_or_else(|| environment.home().join(self.user_folder))
    }

    /// Whether its own folder of settings exists, in the project or the home.
    pub(crate) fn is_set_up(&self, project: &Path, environment: &Environment) -> bool {
        let in_project =
            self.project_folder.rsplit_once('/').map(|(settings, _)| project.join(settings));
        in_project.is_some_and(|folder| folder.is_dir())
            || self.user_folder(environment).parent().is_some_and(Path::is_dir)
    }
}

impl FromStr for Agent {
    type Err = Error;

    fn from_str(id: &str) -> Result<Self> {
        AGENTS.into_iter().find(|agent| agent.id.eq_ignore_ascii_case(id.trim())).ok_or_else(|| {
            let known = AGENTS.map(|agent| agent.id).join(", ");
            Error::new(ErrorKind::Usage, format!("`{id}` is not one of the known agents: {known}"))
        })
    }
}

impl fmt::Display for Agent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.id)
    }
}

serde_as_string!(Agent);
