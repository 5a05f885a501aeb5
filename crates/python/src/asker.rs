//! Putting an operation's questions to Python.

use std::sync::{Mutex, mpsc};

use pyo3::IntoPyObjectExt as _;
use pyo3::prelude::*;
use serde_json::json;
use skillfetch_lib::{
    Answer, Approver, Bundle, Consent, Decision, Error, ErrorKind, FilePath, Plan, Question,
    Review, SkillName,
};
use skillfetch_mcp::embedded::{self, Topic};
use tokio::sync::oneshot;

use crate::call::{Step, lock};
use crate::error::exception;
use crate::settings::parse_each;

/// A question that an operation waits on. Dropping it is a no.
#[pyclass(frozen, module = "skillfetch._native")]
pub(crate) struct Prompt {
    /// `consent`, `review` or `script`.
    #[pyo3(get)]
    kind: &'static str,
    #[pyo3(get)]
    json: String,
    #[pyo3(get)]
    files: Files,
    answer: Mutex<Option<oneshot::Sender<Answer>>>,
}

#[pymethods]
impl Prompt {
    /// Says yes: to all, or to the skills `only`.
    #[pyo3(signature = (only = None))]
    fn approve(&self, only: Option<Bound<'_, PyAny>>) -> PyResult<()> {
        let only = only.as_ref().map(parse_each::<SkillName>).transpose()?;
        self.send(only.map_or(Answer::All, |names| Answer::Only(names.into_iter().collect())));
        Ok(())
    }

    fn decline(&self) {
        self.send(Answer::Nothing);
    }
}

impl Prompt {
    fn send(&self, answer: Answer) {
        if let Some(sender) = lock(&self.answer).take() {
            // An operation that was cancelled needs no answer.
            drop(sender.send(answer));
        }
    }
}

/// The downloaded skills of a review, by the names of their folders.
#[pyclass(frozen, module = "skillfetch._native")]
#[derive(Clone, Default)]
pub(crate) struct Files(pub(crate) std::sync::Arc<Vec<(SkillName, Bundle)>>);

#[pymethods]
impl Files {
    fn read(&self, skill: &str, path: &str) -> PyResult<&[u8]> {
        let bundle = self.0.iter().find(|(name, _)| name.as_str() == skill);
        let file = bundle.zip(path.parse::<FilePath>().ok());
        let file = file.and_then(|((_, bundle), path)| bundle.files().get(&path));
        file.map(|file| &file.bytes()[..]).ok_or_else(|| {
            let message = format!("this change downloads no file {path} for `{skill}`");
            exception(Error::new(ErrorKind::NotFound, message))
        })
    }
}

/// A review's JSON, with the `text` that a person reads.
pub(crate) fn review_json(review: &Review, text: &str) -> String {
    let mut json = json!(review);
    json["text"] = json!(text);
    json.to_string()
}

/// The library's [`Consent`] and [`Approver`], which hand each question to the waiting Python code.
pub(crate) struct Asker {
    steps: mpsc::Sender<Step>,
    /// A proposal's review, which has more than its plan's: the skills that were left out.
    pub(crate) review: Option<Review>,
}

impl Asker {
    pub(crate) fn new(steps: mpsc::Sender<Step>) -> Self {
        Self { steps, review: None }
    }

    pub(crate) async fn put(&self, topic: &Topic, text: &str) -> Answer {
        let (kind, json, files) = match topic {
            Topic::Consent { kind, subject } => {
                let json = json!({"kind": kind, "subject": subject, "text": text});
                ("consent", json.to_string(), Files::default())
            }
            Topic::Plan { review, bundles } => {
                ("review", review_json(review, text), Files(bundles.clone().into()))
            }
            Topic::Script(request) => {
                let json = json!({
                    "skill": request.skill,
                    "script": request.script.to_string_lossy(),
                    "sha256": request.sha256,
                    "interpreter": request.interpreter.as_ref().map(|path| path.to_string_lossy()),
                    "arguments": request.arguments,
                    "variables": request.variables,
                    "text": text,
                });
                ("script", json.to_string(), Files::default())
            }
        };
        let (answer, answered) = oneshot::channel();
        let prompt = Prompt { kind, json, files, answer: Mutex::new(Some(answer)) };
        drop(self.steps.send(Box::new(|py| prompt.into_py_any(py))));
        answered.await.unwrap_or(Answer::Nothing)
    }
}

/// For a question that takes one yes for everything.
pub(crate) fn decision(answer: &Answer) -> Decision {
    if *answer == Answer::All { Decision::Approve } else { Decision::Decline }
}

impl Consent for Asker {
    async fn ask(&mut self, question: Question<'_>) -> Decision {
        match embedded::word(question) {
            Some((text, _, topic)) => decision(&self.put(&topic, &text).await),
            None => Decision::Decline,
        }
    }
}

impl Approver for Asker {
    async fn review(&mut self, plan: &Plan) -> Decision {
        decision(&self.review_each(plan).await)
    }

    async fn review_each(&mut self, plan: &Plan) -> Answer {
        let review = self.review.take().unwrap_or_else(|| Review::of(plan));
        let text = embedded::review_text(&review);
        self.put(&Topic::of_plan(review, plan), &text).await
    }
}
