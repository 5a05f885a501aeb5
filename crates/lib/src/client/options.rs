//! The choices of one operation.

use std::path::PathBuf;

use skillfetch_format::{SigningKey, SkillName};
use skillfetch_install::{Agent, Deny, Overwrite, ScopeKind};

use crate::RequiredProof;

/// The choices of one operation. Each method names its default.
///
/// [`name`](Self::name) is read by [`Client::plan`](crate::Client::plan) alone, and
/// [`agents`](Self::agents) and [`folder`](Self::folder) also by a removal. An installed skill is found by its [`scope`](Self::scope).
#[derive(Clone, Debug)]
pub struct Options {
    pub(crate) scope: ScopeKind,
    pub(crate) agents: Vec<Agent>,
    pub(crate) every_agent_set_up: bool,
    pub(crate) folder: Option<PathBuf>,
    pub(crate) name: Option<SkillName>,
    pub(crate) disabled: bool,
    pub(crate) overwrite: Overwrite,
    pub(crate) required_proof: Option<RequiredProof>,
    pub(crate) linked_files: Option<bool>,
    pub(crate) accepted_keys: Vec<SigningKey>,
    pub(crate) accepted_unsigned: Vec<String>,
    pub(crate) denied: Vec<Deny>,
    pub(crate) attended: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            scope: ScopeKind::Project,
            agents: Vec::new(),
            every_agent_set_up: false,
            folder: None,
            name: None,
            disabled: false,
            overwrite: Overwrite::Never,
            required_proof: None,
            linked_files: None,
            accepted_keys: Vec::new(),
            accepted_unsigned: Vec::new(),
            denied: Vec::new(),
            attended: false,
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

    /// Whether to install into `.agents/skills` and for each agent that is set up, beside the named
    /// [`agents`](Self::agents) and whatever is configured. The default is only if there are neither.
    pub fn every_agent_set_up(self, every_agent_set_up: bool) -> Self {
        Self { every_agent_set_up, ..self }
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

    /// Refuses a skill that has one of these, beside what the configuration denies. The default is none.
    pub fn deny(mut self, kinds: impl IntoIterator<Item = Deny>) -> Self {
        self.denied.extend(kinds);
        self
    }

    /// Whether a person will read the review. If so, the configuration's `new-findings` does not
    /// refuse an update, though that of [`deny`](Self::deny) does. The default is no.
    pub fn attended(self, attended: bool) -> Self {
        Self { attended, ..self }
    }

    /// Whether the files that a lone SKILL.md refers to are downloaded. By default they are,
    /// unless the skill has a proof that would not cover them.
    pub fn linked_files(self, linked_files: Option<bool>) -> Self {
        Self { linked_files, ..self }
    }

    /// Lets `key` replace a publisher's pinned key. By default a changed key is refused.
    pub fn accept_key(mut self, key: SigningKey) -> Self {
        self.accepted_keys.push(key);
        self
    }

    /// Lets the skill `name` come unsigned from a publisher that has signed before, or past
    /// `disable-unsigned` where that would refuse it. `name` is that of its folder; for a download,
    /// its name in the listing will do too. By default such a skill is refused.
    pub fn accept_unsigned(mut self, name: impl Into<String>) -> Self {
        self.accepted_unsigned.push(name.into());
        self
    }
}
