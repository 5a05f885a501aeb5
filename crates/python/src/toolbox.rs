//! An agent's tools. They are those of the MCP server, run in this process.

use pyo3::prelude::*;
use serde_json::json;
use skillfetch_lib::Answer;
use skillfetch_mcp::embedded::{self, Step, Topic};

use crate::asker::decision;
use crate::call::Call;
use crate::catalog::Catalog;
use crate::client::Client;
use crate::settings::parse_text;

#[pyclass(frozen, module = "skillfetch._native")]
pub(crate) struct Toolbox(embedded::Toolbox);

#[pymethods]
impl Toolbox {
    #[new]
    fn new(scope: &str, allow_changes: bool, allow_scripts: bool) -> PyResult<Self> {
        Ok(Self(embedded::Toolbox { scope: parse_text(scope)?, allow_changes, allow_scripts }))
    }

    fn prompt(&self, catalog: &Catalog) -> String {
        self.0.prompt(&catalog.0)
    }

    fn definitions(&self, catalog: &Catalog) -> String {
        json!(self.0.definitions(&catalog.0)).to_string()
    }

    /// `arguments` are JSON. The result is the text for the model, and whether it tells of a failure.
    fn call(&self, client: &Client, name: &str, arguments: &str) -> PyResult<Call> {
        let mut call = self.0.start(client.client.clone(), name, arguments);
        Call::start(|asker| async move {
            loop {
                match call.advance().await {
                    Step::Asks(prompt) => {
                        let answer = asker.put(&prompt.topic, &prompt.message).await;
                        let answer = whole(answer, &prompt.topic);
                        prompt.answer(decision(&answer));
                    }
                    Step::Ends(reply) => return Ok(reply.into_text()),
                }
            }
        })
    }
}

/// A tool changes all of its plan or nothing, so names are a yes only if they leave no skill out.
fn whole(answer: Answer, topic: &Topic) -> Answer {
    match (&answer, topic) {
        (Answer::Only(names), Topic::Plan { review, .. })
            if review.skills.iter().all(|skill| names.contains(&skill.name)) =>
        {
            Answer::All
        }
        _ => answer,
    }
}
