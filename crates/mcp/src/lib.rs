//! An MCP server through which an agent in any language finds, installs and uses Agent Skills.
//!
//! The model chooses what to look at and what to propose. The person decides, through the client's
//! elicitation, and no tool argument can stand for that answer.
//!
//! ```no_run
//! # async fn serve() -> skillfetch_lib::Result<()> {
//! let client = skillfetch_lib::Client::new()?;
//! skillfetch_mcp::Server::new(client).serve_stdio().await
//! # }
//! ```

mod call;
mod elicitation;
#[doc(hidden)]
pub mod embedded;
mod extension;
mod handler;
mod notify;
mod person;
mod project;
mod prompts;
mod question;
mod resource;
mod review;
mod snapshot;
mod stdio;
mod text;
mod tools;
mod waiting;

use std::fmt;
use std::path::Path;

use rmcp::ServiceExt as _;
use rmcp::service::{QuitReason, ServerInitializeError};
use skillfetch_lib::{Client, Error, ErrorKind, Result, ScopeKind};

use crate::handler::Handler;
use crate::project::{Open, Project};
use crate::tools::Tools;

/// Serves one MCP client.
pub struct Server {
    client: Client,
    open: Option<Open>,
    tools: Tools,
}

impl Server {
    /// A server that reaches what `client` may reach, and installs into its project.
    pub fn new(client: Client) -> Self {
        Self {
            client,
            open: None,
            tools: Tools { allow_scripts: false, scope: ScopeKind::Project },
        }
    }

    /// Whether the model may ask to run a skill's scripts. The default is no. The person approves
    /// each run, which then has the person's rights: there is no sandbox.
    pub fn allow_scripts(mut self, allow: bool) -> Self {
        self.tools.allow_scripts = allow;
        self
    }

    /// Whose skills the model may ask to change. The default is the project's.
    pub fn scope(mut self, scope: ScopeKind) -> Self {
        self.tools.scope = scope;
        self
    }

    /// Serves the project at the MCP client's first root, unless the current folder lies in one of
    /// its roots. `open` makes the client for that folder. The default is not to ask for roots.
    pub fn follow_roots(
        mut self,
        open: impl Fn(&Path) -> Result<Client> + Send + Sync + 'static,
    ) -> Self {
        self.open = Some(Box::new(open));
        self
    }

    /// Speaks MCP on standard input and output until the input ends.
    pub async fn serve_stdio(self) -> Result<()> {
        let handler = Handler::new(Project::new(self.client, self.open), self.tools);
        stdio::serve(|pipes| async {
            let session = match handler.serve(pipes).await {
                Ok(session) => session,
                Err(ServerInitializeError::ConnectionClosed(_)) => return Ok(()),
                Err(cause) => return Err(session_failed(cause)),
            };
            match session.waiting().await {
                Ok(QuitReason::JoinError(cause)) | Err(cause) => Err(session_failed(cause)),
                Ok(_) => Ok(()),
            }
        })
        .await
    }
}

impl fmt::Debug for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Server");
        fields.field("client", &self.client).field("tools", &self.tools).finish_non_exhaustive()
    }
}

fn session_failed(cause: impl fmt::Display) -> Error {
    Error::new(ErrorKind::Connection, text::line(cause)).context("the MCP session failed")
}
