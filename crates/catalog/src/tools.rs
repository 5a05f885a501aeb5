//! The tools that a model is given.

use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::{Catalog, Skill};

/// A tool, with the three parts that model APIs and MCP ask for, each under its own names.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct ToolDefinition {
    /// What the model calls it by.
    pub name: String,
    /// What it is for.
    pub description: String,
    /// The JSON Schema of its arguments.
    pub input_schema: Value,
}

const LOAD: &str = "Loads a skill's instructions and lists its bundled files. Call it when a task matches the skill's description.";
/// Room for the words around the list of skills.
const LEAST_BUDGET: usize = 300;
/// Each tool repeats the names in its schema, so within a budget only this many are spelled out.
const MOST_NAMES_IN_SCHEMA: usize = 200;

impl Catalog {
    /// This catalog for a host that cannot write the system prompt, such as an MCP server. Its
    /// [`tools`](Self::tools) list the skills in the description of `load_skill`, which then has at
    /// most `characters` (300 at the least), and include `search_skills`, for [`search`](Self::search).
    pub fn with_tool_budget(&self, characters: usize) -> Self {
        Self { tool_budget: Some(characters.max(LEAST_BUDGET)), ..self.clone() }
    }

    /// `load_skill`, for [`load`](Self::load), and `read_skill_resource`, for
    /// [`read_resource`](Self::read_resource). With no skills there is no tool.
    pub fn tools(&self) -> Vec<ToolDefinition> {
        let description = self.tool_budget.map_or_else(
            || LOAD.to_owned(),
            |budget| format!("{LOAD}\n\n{}", self.overview(budget - LOAD.len() - 2)),
        );
        let load = self.tool(
            "load_skill",
            &description,
            [("arguments", json!({"type": "string", "description": "What the user gave the skill to work on, if anything."}))],
            &[],
        );
        let read = self.tool(
            "read_skill_resource",
            "Reads one of the files that a skill bundles.",
            [("resource", json!({"type": "string", "description": "The file's path inside the skill, as load_skill lists it."}))],
            &["resource"],
        );
        let search = (load.is_some() && self.tool_budget.is_some()).then(search_tool);
        load.into_iter().chain(read).chain(search).collect()
    }

    /// A tool whose `name` argument can be exactly the skills that are shown.
    pub(crate) fn tool<const COUNT: usize>(
        &self,
        name: &'static str,
        description: &str,
        arguments: [(&str, Value); COUNT],
        required: &[&str],
    ) -> Option<ToolDefinition> {
        let names: Vec<&str> = self.skills.iter().map(Skill::name).collect();
        let mut skill = json!({"type": "string", "description": "The skill."});
        if self.tool_budget.is_none() || names.len() <= MOST_NAMES_IN_SCHEMA {
            skill["enum"] = json!(names);
        }
        let properties: Map<String, Value> = [("name", skill)]
            .into_iter()
            .chain(arguments)
            .map(|(key, schema)| (key.to_owned(), schema))
            .collect();
        let required = [&["name"], required].concat();
        let input_schema = json!({
            "type": "object",
            "properties": properties,
            "required": required,
            "additionalProperties": false,
        });
        (!names.is_empty()).then_some(ToolDefinition {
            name: name.into(),
            description: description.into(),
            input_schema,
        })
    }
}

fn search_tool() -> ToolDefinition {
    ToolDefinition {
        name: "search_skills".into(),
        description: "Finds installed skills by words, best first, each with its whole description. Call it when \
            load_skill's list is shortened, or names no skill that fits the task."
            .into(),
        input_schema: json!({
            "type": "object",
            "properties": {
                "query": {"type": "string", "description": "A few words about the task. Without it, all skills are listed."},
                "cursor": {"type": "string", "description": "For the next page of the same query, the cursor that the last one gave."},
            },
            "additionalProperties": false,
        }),
    }
}
