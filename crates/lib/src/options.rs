//! The choices of one add, update or sync.

use std::path::PathBuf;

use skillfetch_fetch::LinkedFiles;
use skillfetch_format::{SigningKey, SkillName};
use skillfetch_install::{Agent, KeyAcceptance, Overwrite, ScopeKind};

use crate::RequiredProof;

/// The choices of one add, update or sync. Each method names its default.
///
/// [`agents`](Self::agents), [`folder`](Self::folder) and [`name`](Self::name) are read by
/// [`Client::plan`](crate::Client::plan) alone. An installed skill is found by its [`scope`](Self::scope).
#[derive(Clone, Debug)]
pub struct Options {
    pub(crate) scope: ScopeKind,
    pub(crate) agents: Vec<Agent>,
    pub(crate) folder: Option<PathBuf>,
    pub(crate) name: Option<SkillName>,
    pub(crate) disabled: bool,
    pub(crate) overwrite: Overwrite,
    pub(crate) required_proof: Option<RequiredProof>,
    pub(crate) linked_files: Option<bool>,
    pub(crate) acceptance: KeyAcceptance,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            scope: ScopeKind::Project,
            agents: Vec::new(),
            folder: None,
            name: None,
            disabled: false,
            overwrite: Overwrite::Never,
            required_proof: None,
            linked_files: None,
            acceptance: KeyAcceptance::default(),
        }
    }
}

impl Options {
    /// Whose skills are meant. The default is the project's.
    pub fn scope(self, scope: ScopeKind) -> Self {
        Self { scope, ..self }
    }

    /// The agents to install for. The default is the configured ones, or else `.agents/skills`
    /// and the folder of each agent that is set up.
    pub fn agents(self, agents: impl IntoIterator<Item = Agent>) -> Self {
        Self { agents: agents.into_iter().collect(), ..self }
    }

    /// A folder of skills to install into, in place of the agents'. One outside the project is
    /// recorded in the user's scope.
    pub fn folder(self, folder: Option<PathBuf>) -> Self {
        Self { folder, ..self }
    }

    /// Another name for the one skill that was picked. The default is its own.
    pub fn name(self, name: Option<SkillName>) -> Self {
        Self { name, ..self }
    }

    /// Whether skills are installed out of the agents' sight. The default is no.
    pub fn disabled(self, disabled: bool) -> Self {
        Self { disabled, ..self }
    }

    /// Whether edited and foreign folders are replaced. The default is never.
    pub fn overwrite(self, overwrite: Overwrite) -> Self {
        Self { overwrite, ..self }
    }

    /// The least proof to accept. It cannot go below the configured one, which is the default.
    pub fn require(self, required_proof: Option<RequiredProof>) -> Self {
        Self { required_proof, ..self }
    }

    /// Whether the files that a lone SKILL.md refers to are downloaded. By default they are,
    /// unless the skill has a proof that would not cover them.
    pub fn linked_files(self, linked_files: Option<bool>) -> Self {
        Self { linked_files, ..self }
    }

    /// Lets `key` replace an origin's pinned key. By default a changed key is refused.
    pub fn accept_key(self, key: SigningKey) -> Self {
        Self { acceptance: self.acceptance.key(key), ..self }
    }

    /// Lets the skill `name` come unsigned from an origin that has signed before. By default that
    /// is refused.
    pub fn accept_unsigned(self, name: impl Into<String>) -> Self {
        Self { acceptance: self.acceptance.unsigned(name), ..self }
    }
}

pub(crate) fn linked_files(choice: Option<bool>) -> LinkedFiles {
    match choice {
        None => LinkedFiles::UnlessProven,
        Some(true) => LinkedFiles::Always,
        Some(false) => LinkedFiles::Never,
    }
}
