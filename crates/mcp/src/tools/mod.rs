//! The tools, and which of them a request means.

mod discover;
mod install;
mod installed;
mod remote;
mod reply;

use rmcp::ErrorData;
use rmcp::model::{CallToolRequestParams, JsonObject, Tool};
use serde::de::DeserializeOwned;
use serde_json::json;
use skillfetch_lib::{Client, Error, ErrorKind, Result};

pub(crate) use self::reply::Reply;
use crate::call::Call;
use crate::person::Person;
use crate::text::line;

#[derive(Debug)]
pub(crate) struct Tools {
    pub(crate) client: Client,
    pub(crate) allow_scripts: bool,
}

/// What the model asked for. A call that is repeated with an answer must ask for the same.
#[derive(PartialEq)]
pub(crate) struct Invocation {
    tool: String,
    arguments: JsonObject,
}

impl Invocation {
    pub(crate) fn of(request: &CallToolRequestParams) -> Self {
        let arguments = request.arguments.clone().unwrap_or_default();
        Self { tool: request.name.to_string(), arguments }
    }
}

impl Tools {
    pub(crate) async fn definitions(&self) -> Result<Vec<Tool>> {
        let mut tools = vec![discover::definition(), install::definition()];
        tools.extend(installed::definitions(&self.client.catalog().await?, self.allow_scripts));
        Ok(tools)
    }

    pub(crate) fn start(&self, invocation: &Invocation, can_ask: bool) -> Result<Call, ErrorData> {
        let Invocation { tool, arguments } = invocation;
        Ok(match tool.as_str() {
            discover::NAME => self.call(discover::run, arguments, can_ask),
            install::NAME => self.call(install::run, arguments, can_ask),
            installed::LOAD => self.call(installed::load, arguments, can_ask),
            installed::READ => self.call(installed::read, arguments, can_ask),
            installed::RUN if self.allow_scripts => self.call(installed::run, arguments, can_ask),
            _ => {
                let message = format!("there is no tool `{}`", line(tool));
                return Err(ErrorData::invalid_params(message, None));
            }
        })
    }

    /// Wrong arguments and failures are results, not protocol errors, so that the model sees them.
    fn call<Arguments: DeserializeOwned, Work>(
        &self,
        tool: impl FnOnce(Client, Arguments, Person) -> Work,
        arguments: &JsonObject,
        can_ask: bool,
    ) -> Call
    where
        Work: Future<Output = Result<Reply>> + Send + 'static,
    {
        Call::new(can_ask, |person| {
            let work = Arguments::deserialize(arguments)
                .map(|arguments| Box::pin(tool(self.client.clone(), arguments, person)));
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

/// The JSON Schema of required strings with these names and descriptions.
fn string_arguments(arguments: &[(&str, &str)]) -> JsonObject {
    let names: Vec<&str> = arguments.iter().map(|(name, _)| *name).collect();
    let properties: JsonObject = (arguments.iter())
        .map(|&(name, about)| (name.to_owned(), json!({"type": "string", "description": about})))
        .collect();
    rmcp::model::object(json!({
        "type": "object",
        "properties": properties,
        "required": names,
        "additionalProperties": false,
    }))
}
