//! The person behind the client, who alone can consent.

use skillfetch_lib::catalog::{ScriptApprover, ScriptRequest};
use skillfetch_lib::{Approver, Consent, Decision, Plan, Question, Review};
use tokio::sync::{mpsc, oneshot};

use crate::question::Verb;
use crate::text::line;

/// A question with two answers. Dropping it is a no.
pub(crate) struct Prompt {
    pub(crate) message: String,
    /// What ticking the box does, as in "Install".
    pub(crate) label: &'static str,
    answer: oneshot::Sender<Decision>,
}

impl Prompt {
    pub(crate) fn answer(self, decision: Decision) {
        // A call that has gone needs no answer.
        let _ = self.answer.send(decision);
    }
}

pub(crate) struct Person {
    prompts: Option<mpsc::UnboundedSender<Prompt>>,
}

impl Person {
    pub(crate) fn new(prompts: Option<mpsc::UnboundedSender<Prompt>>) -> Self {
        Self { prompts }
    }

    pub(crate) fn can_be_asked(&self) -> bool {
        self.prompts.is_some()
    }

    async fn decide(&self, message: String, label: &'static str) -> Decision {
        let (answer, answered) = oneshot::channel();
        match self.prompts.as_ref().map(|prompts| prompts.send(Prompt { message, label, answer })) {
            Some(Ok(())) => answered.await.unwrap_or(Decision::Decline),
            _ => Decision::Decline,
        }
    }
}

impl Consent for Person {
    async fn ask(&mut self, question: Question<'_>) -> Decision {
        let (message, label) = match question {
            Question::OtherOrigin { publisher, origin, .. } => (
                format!(
                    "Allow requests to {}?\n\n{} leads to this other origin, which may have \
                     another owner. Allowing it installs nothing.",
                    line(origin),
                    line(publisher)
                ),
                "Allow this origin",
            ),
            Question::WiderScope { asked, found, .. } => (
                format!(
                    "Use the skills of {}?\n\n{} offers no skills, but this wider scope does, and \
                     it may have another owner. Using it installs nothing.",
                    line(found),
                    line(asked)
                ),
                "Use the wider scope",
            ),
            Question::RecordedSource { source, .. } => (
                format!(
                    "Read {}?\n\nThe lock names this source, which is reached with your own files \
                     or keys. Anyone may have written the lock. Reading it installs nothing.",
                    line(source)
                ),
                "Read this source",
            ),
            _ => return Decision::Decline,
        };
        self.decide(message, label).await
    }
}

/// The person, with the review of the proposal that they are to be asked about.
pub(crate) struct Reviewer {
    pub(crate) person: Person,
    pub(crate) verb: Verb,
    pub(crate) review: Review,
}

impl Approver for Reviewer {
    async fn review(&mut self, _: &Plan) -> Decision {
        self.person.decide(self.verb.question(self.review.clone()), self.verb.label()).await
    }
}

impl ScriptApprover for Person {
    async fn approve(&mut self, request: &ScriptRequest) -> Decision {
        // Nothing is cut here: an argument that is not shown would run unapproved.
        let message = format!("Run this script? There is no sandbox.\n\n{request}");
        self.decide(message, "Run").await
    }
}
