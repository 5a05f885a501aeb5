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

impl Catalog {
    /// `load_skill`, for [`load`](Self::load), and `read_skill_resource`, for
    /// [`read_resource`](Self::read_resource). With no skills there is no tool.
    pub fn tools(&self) -> Vec<ToolDefinition> {
        let load = self.tool(
            "load_skill",
            "Loads a skill's instructions and lists its bundled files. Call it when a task matches the skill's description.",
            [("arguments", json!({"type": "string", "description": "What the user gave the skill to work on, if anything."}))],
            &[],
        );
        let read = self.tool(
            "read_skill_resource",
            "Reads one of the files that a skill bundles.",
            [("resource", json!({"type": "string", "description": "The file's path inside the skill, as load_skill lists it."}))],
            &["resource"],
        );
        load.into_iter().chain(read).collect()
    }

    /// A tool whose `name` argument can be exactly the skills that are shown.
    pub(crate) fn tool<const COUNT: usize>(
        &self,
        name: &'static str,
        description: &'static str,
        arguments: [(&str, Value); COUNT],
        required: &[&str],
    ) -> Option<ToolDefinition> {
        let names: Vec<&str> = self.skills.iter().map(Skill::name).collect();
        let skill = ("name", json!({"type": "string", "description": "The skill.", "enum": names}));
        let properties: Map<String, Value> = [skill]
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
