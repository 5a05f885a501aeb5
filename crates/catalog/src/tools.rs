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
        if self.skills.is_empty() {
            Vec::new()
        } else {
            self.reading_tools(LOAD, self.names_in_schema().as_deref())
        }
    }

    /// The [`tools`](Self::tools) of a host that may yet find more skills. They take any name, and
    /// are there even with no skill.
    #[doc(hidden)]
    pub fn tools_for_more_skills(&self) -> Vec<ToolDefinition> {
        self.reading_tools(&format!("{LOAD} Call search_skills for the project's skills."), None)
    }

    fn reading_tools(&self, purpose: &str, names: Option<&[&str]>) -> Vec<ToolDefinition> {
        let description = self.tool_budget.filter(|_| !self.skills.is_empty()).map_or_else(
            || purpose.to_owned(),
            |budget| format!("{purpose}\n\n{}", self.overview(budget - purpose.len() - 2)),
        );
        let load = skill_tool(
            "load_skill",
            &description,
            names,
            [(
                "arguments",
                json!({"type": "string", "description": "What the user gave the skill to work on, if anything."}),
            )],
            &[],
        );
        let read = skill_tool(
            "read_skill_resource",
            "Reads one of the files that a skill bundles.",
            names,
            [(
                "resource",
                json!({"type": "string", "description": "The file's path inside the skill, as load_skill lists it."}),
            )],
            &["resource"],
        );
        [load, read].into_iter().chain(self.tool_budget.is_some().then(search_tool)).collect()
    }

    fn names_in_schema(&self) -> Option<Vec<&str>> {
        (self.tool_budget.is_none() || self.skills.len() <= MOST_NAMES_IN_SCHEMA)
            .then(|| self.skills.iter().map(Skill::name).collect())
    }

    /// A tool whose `name` argument can be exactly the skills that are shown.
    pub(crate) fn tool<const COUNT: usize>(
        &self,
        name: &'static str,
        description: &str,
        arguments: [(&str, Value); COUNT],
        required: &[&str],
    ) -> Option<ToolDefinition> {
        (!self.skills.is_empty()).then(|| {
            skill_tool(name, description, self.names_in_schema().as_deref(), arguments, required)
        })
    }
}

/// A tool whose `name` argument is a skill: one of `names`, if they are given.
fn skill_tool<const COUNT: usize>(
    name: &'static str,
    description: &str,
    names: Option<&[&str]>,
    arguments: [(&str, Value); COUNT],
    required: &[&str],
) -> ToolDefinition {
    let mut skill = json!({"type": "string", "description": "The skill."});
    if let Some(names) = names {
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
    ToolDefinition { name: name.into(), description: description.into(), input_schema }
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
