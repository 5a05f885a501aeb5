//! The tools, and which of them a request means.

mod change;
mod discover;
mod install;
mod installed;
mod manage;
mod propose;
mod remote;
mod reply;

use rmcp::ErrorData;
use rmcp::model::{CallToolRequestParams, JsonObject, Tool};
use serde::de::DeserializeOwned;
use serde_json::json;
use skillfetch_lib::catalog::Catalog;
use skillfetch_lib::{Client, Error, ErrorKind, Options, Result, ScopeKind};

pub use self::reply::Reply;
use crate::call::Call;
use crate::person::Person;
use crate::text::line;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Tools {
    pub(crate) allow_scripts: bool,
    /// Whose skills the tools change.
    pub(crate) scope: ScopeKind,
}

/// What one call works on.
struct Workspace {
    client: Client,
    scope: ScopeKind,
}

impl Workspace {
    /// The options of a change. A client may have started the server in `/`, which is no project.
    fn options(&self) -> Result<Options> {
        let scope = self.client.scope(self.scope)?;
        if self.scope == ScopeKind::Project && scope.root().parent().is_none() {
            let message =
                format!("this server runs in {}, which is no project", scope.root().display());
            return Err(Error::new(ErrorKind::Usage, message).with_hint(
                "ask the user to start it as `skillfetch mcp --project DIR`, or with -g",
            ));
        }
        Ok(Options::default().scope(self.scope).attended(true))
    }
}

/// What the model asked for. A call that is repeated with an answer must ask for the same.
#[derive(PartialEq)]
pub(crate) struct Invocation {
    pub(crate) tool: String,
    pub(crate) arguments: JsonObject,
}

impl Invocation {
    pub(crate) fn of(request: &CallToolRequestParams) -> Self {
        let arguments = request.arguments.clone().unwrap_or_default();
        Self { tool: request.name.to_string(), arguments }
    }
}

impl Tools {
    /// A catalog `is_partial` while the project is not known.
    pub(crate) fn definitions(self, catalog: &Catalog, is_partial: bool) -> Vec<Tool> {
        let mut tools = vec![discover::definition(), install::definition()];
        tools.extend(installed::definitions(catalog, is_partial, self.allow_scripts));
        tools.extend(manage::definitions());
        tools.push(propose::definition());
        tools
    }

    pub(crate) fn start(
        self,
        client: Client,
        invocation: &Invocation,
        can_ask: bool,
    ) -> Result<Call, ErrorData> {
        let Invocation { tool, arguments } = invocation;
        let start =
            Start { workspace: Workspace { client, scope: self.scope }, arguments, can_ask };
        Ok(match tool.as_str() {
            discover::NAME => start.call(discover::run),
            install::NAME => start.call(install::run),
            manage::UPDATE => start.call(manage::update),
            manage::REMOVE => start.call(manage::remove),
            propose::NAME => start.call(propose::run),
            installed::LOAD => start.call(installed::load),
            installed::READ => start.call(installed::read),
            installed::SEARCH => start.call(installed::search),
            installed::RUN if self.allow_scripts => start.call(installed::run),
            _ => {
                let message = format!("there is no tool `{}`", line(tool));
                return Err(ErrorData::invalid_params(message, None));
            }
        })
    }
}

/// Whether `tool` works on the installed skills alone, and changes none.
pub(crate) fn is_of_catalog(tool: &str) -> bool {
    [installed::LOAD, installed::READ, installed::SEARCH, installed::RUN].contains(&tool)
}

/// All that a call starts with, but its tool.
struct Start<'a> {
    workspace: Workspace,
    arguments: &'a JsonObject,
    can_ask: bool,
}

impl Start<'_> {
    /// Wrong arguments and failures are results, not protocol errors, so that the model sees them.
    fn call<Arguments: DeserializeOwned, Work>(
        self,
        tool: impl FnOnce(Workspace, Arguments, Person) -> Work,
    ) -> Call
    where
        Work: Future<Output = Result<Reply>> + Send + 'static,
    {
        Call::new(self.can_ask, |person| {
            let work = Arguments::deserialize(self.arguments)
                .map(|arguments| Box::pin(tool(self.workspace, arguments, person)));
            async move {
                let outcome = match work {
                    Ok(work) => work.await,
                    Err(cause) => Err(Error::new(ErrorKind::Usage, cause.to_string())),
                };
                outcome.unwrap_or_else(Reply::from)
            }
        })
    }
}

/// The JSON Schema of strings with these names and descriptions.
fn string_arguments(required: &[(&str, &str)], optional: &[(&str, &str)]) -> JsonObject {
    let names: Vec<&str> = required.iter().map(|(name, _)| *name).collect();
    let properties: JsonObject = (required.iter().chain(optional))
        .map(|&(name, about)| (name.to_owned(), json!({"type": "string", "description": about})))
        .collect();
    rmcp::model::object(json!({
        "type": "object",
        "properties": properties,
        "required": names,
        "additionalProperties": false,
    }))
}
