//! The catalog's tools: `load_skill`, `read_skill_resource`, `search_skills` and `run_skill_script`.

use rmcp::model::{CallToolResult, ContentBlock, Tool, ToolAnnotations};
use serde::Deserialize;
use skillfetch_lib::Result;
use skillfetch_lib::catalog::{Catalog, Skill, ToolDefinition};

use super::{Reply, Workspace};
use crate::person::Person;
use crate::resource;
use crate::snapshot::with_catalog;

pub(super) const LOAD: &str = "load_skill";
pub(super) const READ: &str = "read_skill_resource";
pub(super) const SEARCH: &str = "search_skills";
pub(super) const RUN: &str = "run_skill_script";

/// Claude Code cuts a tool's description here.
const DESCRIPTION_CHARACTERS: usize = 2048;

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
pub(super) struct SearchArguments {
    query: Option<String>,
    cursor: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct RunArguments {
    name: String,
    script: String,
    #[serde(default)]
    args: Vec<String>,
}

pub(super) fn definitions(catalog: &Catalog, is_partial: bool, allow_scripts: bool) -> Vec<Tool> {
    // A server cannot write the system prompt, and its instructions are read only once.
    let catalog = catalog.with_tool_budget(DESCRIPTION_CHARACTERS);
    let script = catalog.with_scripts(Person::new(None)).tool().filter(|_| allow_scripts);
    let tool = |ToolDefinition { name, description, input_schema, .. }| {
        Tool::new(name.clone(), description, rmcp::model::object(input_schema))
            .with_annotations(ToolAnnotations::new().read_only(name != RUN).open_world(name == RUN))
    };
    let tools = if is_partial { catalog.tools_for_more_skills() } else { catalog.tools() };
    tools.into_iter().chain(script).map(tool).collect()
}

/// The list in the description of `load_skill` may be cut, so a miss points to the search.
fn find<'a>(catalog: &'a Catalog, name: &str) -> Result<&'a Skill> {
    catalog
        .get(name)
        .map_err(|error| error.with_hint(format!("{SEARCH} finds the skills that are available")))
}

pub(super) async fn load(
    Workspace { client, .. }: Workspace,
    arguments: LoadArguments,
    _: Person,
) -> Result<Reply> {
    let LoadArguments { name, arguments } = arguments;
    with_catalog(&client, move |catalog| {
        find(catalog, &name)?;
        Ok(Reply::text(catalog.load(&name, arguments.as_deref())?.to_string()))
    })
    .await?
}

pub(super) async fn read(
    Workspace { client, .. }: Workspace,
    arguments: ReadArguments,
    _: Person,
) -> Result<Reply> {
    let ReadArguments { name, resource: path } = arguments;
    with_catalog(&client, move |catalog| {
        let skill = find(catalog, &name)?;
        let file = catalog.read_resource(&name, &path)?;
        if let Some(text) = file.text() {
            return Ok(Reply::text(text));
        }
        let blob = resource::contents(&resource::uri(skill, &path), file.bytes());
        Ok(CallToolResult::success(vec![ContentBlock::resource(blob)]).into())
    })
    .await?
}

pub(super) async fn search(
    Workspace { client, .. }: Workspace,
    arguments: SearchArguments,
    _: Person,
) -> Result<Reply> {
    let SearchArguments { query, cursor } = arguments;
    with_catalog(&client, move |catalog| {
        Ok(Reply::text(catalog.search(&query.unwrap_or_default(), cursor.as_deref())?.to_string()))
    })
    .await?
}

pub(super) async fn run(
    Workspace { client, .. }: Workspace,
    arguments: RunArguments,
    person: Person,
) -> Result<Reply> {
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
