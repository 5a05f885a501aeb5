//! The tools and the wording of the questions, for a host in the same process: the Python package.

use rmcp::model::{ContentBlock, JsonObject};
use serde_json::{Value, json};
use skillfetch_lib::catalog::Catalog;
use skillfetch_lib::{Client, Error, ErrorKind, Review, ScopeKind};

pub use crate::call::{Call, Step};
use crate::handler::INSTRUCTIONS;
pub use crate::person::{Prompt, Topic, bundles, word};
use crate::question::drafts_in_full;
use crate::review;
use crate::text::{line, lines};
pub use crate::tools::Reply;
use crate::tools::{Invocation, Tools, is_of_catalog};

const NAMES: usize = 25;

/// The tools of one host.
#[derive(Clone, Copy, Debug)]
pub struct Toolbox {
    /// Whose skills they change.
    pub scope: ScopeKind,
    /// Whether there are those that reach a source or change a skill.
    pub allow_changes: bool,
    /// Whether there is `run_skill_script`.
    pub allow_scripts: bool,
}

impl Toolbox {
    /// The text for the system prompt.
    pub fn prompt(self, catalog: &Catalog) -> String {
        let skills = catalog.to_xml();
        if self.allow_changes { format!("{INSTRUCTIONS}\n\n{skills}") } else { skills }
    }

    /// Each tool as `{name, description, input_schema}`.
    pub fn definitions(self, catalog: &Catalog) -> Vec<Value> {
        // The prompt lists the skills, so `load_skill` need not do so as it does over MCP.
        let plain = catalog.tools();
        let tools = self.tools().definitions(catalog, false).into_iter();
        tools
            .filter(|tool| self.may_offer(&tool.name))
            .map(|tool| match plain.iter().find(|plain| plain.name == tool.name) {
                Some(plain) => json!(plain),
                None => json!({
                    "name": tool.name,
                    "description": tool.description,
                    "input_schema": tool.input_schema,
                }),
            })
            .collect()
    }

    /// Prepares a call of `tool`, whose `arguments` are JSON. A wrong call ends with a failure.
    pub fn start(self, client: Client, tool: &str, arguments: &str) -> Call {
        let unknown = || format!("there is no tool `{}`", line(tool));
        let call = match serde_json::from_str::<JsonObject>(arguments) {
            _ if !self.may_offer(tool) => Err(unknown()),
            Ok(arguments) => {
                let invocation = Invocation { tool: tool.to_owned(), arguments };
                self.tools().start(client, &invocation, true).map_err(|_| unknown())
            }
            Err(cause) => Err(cause.to_string()),
        };
        call.unwrap_or_else(|message| {
            Call::new(false, |_| async { Error::new(ErrorKind::Usage, message).into() })
        })
    }

    fn tools(self) -> Tools {
        Tools { allow_scripts: self.allow_scripts, scope: self.scope }
    }

    fn may_offer(self, tool: &str) -> bool {
        self.allow_changes || is_of_catalog(tool)
    }
}

impl Reply {
    /// The text for the model, and whether it tells of a failure.
    pub fn into_text(self) -> (String, bool) {
        match self.result.content.into_iter().next() {
            Some(ContentBlock::Text(block)) => (block.text, self.result.is_error == Some(true)),
            _ => ("this is a binary file, which has no text to give".to_owned(), true),
        }
    }
}

/// The review of any plan, as plain text that is safe to print.
pub fn review_text(review: &Review) -> String {
    let mut review = review.clone();
    let changes = review.skills_by_attention().into_iter();
    let changes = lines(changes.map(|skill| format!("{} {}", skill.action, skill.name)), NAMES);
    let changes = if changes.is_empty() { "none".to_owned() } else { changes.join(", ") };
    let drafts = drafts_in_full(&mut review);
    format!("Changes: {changes}\n{}{drafts}", review::render(&review))
}
