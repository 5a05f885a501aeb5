//! The catalog's tools: `load_skill`, `read_skill_resource` and `run_skill_script`.

use rmcp::model::{CallToolResult, ContentBlock, Tool, ToolAnnotations};
use serde::Deserialize;
use skillfetch_lib::catalog::{Catalog, ToolDefinition};
use skillfetch_lib::{Client, Result};

use super::Reply;
use crate::person::Person;
use crate::resource;
use crate::snapshot::with_catalog;

pub(super) const LOAD: &str = "load_skill";
pub(super) const READ: &str = "read_skill_resource";
pub(super) const RUN: &str = "run_skill_script";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct LoadArguments {
    name: String,
    arguments: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ReadArguments {
    name: String,
    resource: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct RunArguments {
    name: String,
    script: String,
    #[serde(default)]
    args: Vec<String>,
}

pub(super) fn definitions(catalog: &Catalog, allow_scripts: bool) -> Vec<Tool> {
    let script = catalog.with_scripts(Person::new(None)).tool().filter(|_| allow_scripts);
    let tool = |ToolDefinition { name, description, input_schema, .. }| {
        // A server cannot write the system prompt, and its instructions are read only once.
        let description = match name.as_str() {
            LOAD => format!("{description}\n\n{}", catalog.to_xml()),
            _ => description,
        };
        Tool::new(name.clone(), description, rmcp::model::object(input_schema))
            .with_annotations(ToolAnnotations::new().read_only(name != RUN).open_world(name == RUN))
    };
    catalog.tools().into_iter().chain(script).map(tool).collect()
}

pub(super) async fn load(client: Client, arguments: LoadArguments, _: Person) -> Result<Reply> {
    let LoadArguments { name, arguments } = arguments;
    with_catalog(&client, move |catalog| {
        Ok(Reply::text(catalog.load(&name, arguments.as_deref())?.to_string()))
    })
    .await?
}

pub(super) async fn read(client: Client, arguments: ReadArguments, _: Person) -> Result<Reply> {
    let ReadArguments { name, resource: path } = arguments;
    with_catalog(&client, move |catalog| {
        let file = catalog.read_resource(&name, &path)?;
        if let Some(text) = file.text() {
            return Ok(Reply::text(text));
        }
        let blob = resource::contents(&resource::uri(catalog.get(&name)?, &path), file.bytes());
        Ok(CallToolResult::success(vec![ContentBlock::resource(blob)]).into())
    })
    .await?
}

pub(super) async fn run(client: Client, arguments: RunArguments, person: Person) -> Result<Reply> {
    if !person.can_be_asked() {
        return Ok(Reply::failure(
            "Each run needs the user's approval, and this client cannot ask for it (it has no \
             elicitation). Nothing was run.",
        ));
    }
    let RunArguments { name, script, args } = arguments;
    let output = client.catalog().await?.with_scripts(person).run(&name, &script, &args).await?;
    Ok(match output.exit_code {
        Some(0) => Reply::text(output.to_string()),
        _ => Reply::failure(output.to_string()),
    })
}
