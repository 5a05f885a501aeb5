//! The flags of the commands that serve an agent.

use std::path::PathBuf;

use clap::Args;

use super::ScopeArgs;

#[derive(Debug, Args)]
#[expect(clippy::struct_excessive_bools, reason = "each is a flag")]
pub(crate) struct McpArgs {
    /// Serve the project at this folder instead of the one that the client names
    #[arg(long, value_name = "DIR", conflicts_with = "global")]
    pub(crate) project: Option<PathBuf>,
    #[command(flatten)]
    pub(crate) scope: ScopeArgs,
    /// Let the agent name loopback and private hosts
    #[arg(long)]
    pub(crate) allow_private: bool,
    /// Let the agent name repositories that are read over SSH, with your keys
    #[arg(long)]
    pub(crate) allow_ssh: bool,
    /// Let the agent name folders, archives and repositories on this machine
    #[arg(long)]
    pub(crate) allow_local: bool,
    /// Let the agent ask to run skills' scripts; you approve each run, and there is no sandbox
    #[arg(long)]
    pub(crate) allow_scripts: bool,
}

#[derive(Debug, Args)]
pub(crate) struct CatalogArgs {
    /// List only the skills that bear on this prompt, best first
    #[arg(long = "for", value_name = "TEXT")]
    pub(crate) prompt: Option<String>,
    /// With --for, the estimated tokens that the list may take
    #[arg(long, value_name = "TOKENS", default_value_t = 2000, requires = "prompt")]
    pub(crate) budget: usize,
    /// Scan this folder of skills instead of the project's and the user's
    #[arg(long)]
    pub(crate) dir: Vec<PathBuf>,
}

#[derive(Debug, Args)]
pub(crate) struct LoadArgs {
    /// A skill of the catalog
    pub(crate) name: String,
    /// What the skill should work on
    pub(crate) arguments: Vec<String>,
    /// Print this bundled file instead of the instructions, as text for a model
    ///
    /// It is no copy, even in a pipe: it is UTF-8, each line ends in LF, and hidden characters are spelled out.
    /// --json has the exact bytes, in base64.
    #[arg(long, value_name = "PATH", conflicts_with = "arguments")]
    pub(crate) file: Option<String>,
    /// Also load a skill that sets disable-model-invocation
    #[arg(long)]
    pub(crate) as_user: bool,
    /// Scan this folder of skills instead of the project's and the user's
    #[arg(long)]
    pub(crate) dir: Vec<PathBuf>,
}
