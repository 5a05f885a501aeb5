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
mod extension;
mod handler;
mod person;
mod resource;
mod review;
mod snapshot;
mod text;
mod tools;
mod waiting;

use rmcp::ServiceExt as _;
use rmcp::service::{QuitReason, ServerInitializeError};
use skillfetch_lib::{Client, Error, ErrorKind, Result};

use crate::handler::Handler;
use crate::tools::Tools;

/// Serves one MCP client.
#[derive(Debug)]
pub struct Server {
    tools: Tools,
}

impl Server {
    /// A server that reaches what `client` may reach, and installs into its project.
    pub fn new(client: Client) -> Self {
        Self { tools: Tools { client, allow_scripts: false } }
    }

    /// Whether the model may ask to run a skill's scripts. The default is no. The person approves
    /// each run, which then has the person's rights: there is no sandbox.
    pub fn allow_scripts(mut self, allow: bool) -> Self {
        self.tools.allow_scripts = allow;
        self
    }

    /// Speaks MCP on standard input and output until the input ends.
    pub async fn serve_stdio(self) -> Result<()> {
        let stdio = (tokio::io::stdin(), tokio::io::stdout());
        let session = match Handler::new(self.tools).serve(stdio).await {
            Ok(session) => session,
            Err(ServerInitializeError::ConnectionClosed(_)) => return Ok(()),
            Err(cause) => return Err(session_failed(cause)),
        };
        match session.waiting().await {
            Ok(QuitReason::JoinError(cause)) | Err(cause) => Err(session_failed(cause)),
            Ok(_) => Ok(()),
        }
    }
}

fn session_failed(cause: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Connection, text::line(cause)).context("the MCP session failed")
}
