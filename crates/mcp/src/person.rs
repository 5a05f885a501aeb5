//! The person behind the client, who alone can consent.

use skillfetch_lib::catalog::{ScriptApprover, ScriptRequest};
use skillfetch_lib::{Approver, Bundle, Consent, Decision, Plan, Question, Review, SkillName};
use tokio::sync::{mpsc, oneshot};

use crate::question::Verb;
use crate::text::line;

/// A question with two answers. Dropping it is a no.
pub struct Prompt {
    /// The question, in words that are safe to print.
    pub message: String,
    /// The same as data.
    pub topic: Topic,
    /// What ticking the box does, as in "Install".
    pub(crate) label: &'static str,
    answer: oneshot::Sender<Decision>,
}

/// What a question is about.
pub enum Topic {
    /// A request that needs consent.
    Consent {
        /// The stable name of the question.
        kind: &'static str,
        /// The origin or the source that would be read.
        subject: String,
    },
    /// A change to skills.
    Plan {
        /// Its review.
        review: Box<Review>,
        /// The downloads that it brings in.
        bundles: Vec<(SkillName, Bundle)>,
    },
    /// A run of a script.
    Script(Box<ScriptRequest>),
}

impl Topic {
    /// The change that `plan` makes.
    pub fn of_plan(review: Review, plan: &Plan) -> Self {
        Self::Plan { review: Box::new(review), bundles: bundles(plan) }
    }
}

/// The downloads of `plan`, by the names of their folders. They share its bytes.
pub fn bundles(plan: &Plan) -> Vec<(SkillName, Bundle)> {
    let changes = plan.changes().iter();
    changes.filter_map(|change| Some((change.name().clone(), change.bundle()?.clone()))).collect()
}

impl Prompt {
    /// Lets the call go on.
    pub fn answer(self, decision: Decision) {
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

    async fn decide(&self, message: String, label: &'static str, topic: Topic) -> Decision {
        let (answer, answered) = oneshot::channel();
        let prompt = Prompt { message, topic, label, answer };
        match self.prompts.as_ref().map(|prompts| prompts.send(prompt)) {
            Some(Ok(())) => answered.await.unwrap_or(Decision::Decline),
            _ => Decision::Decline,
        }
    }
}

/// The message, the label and the topic of `question`, unless it is one that is never put.
pub fn word(question: Question<'_>) -> Option<(String, &'static str, Topic)> {
    Some(match question {
        Question::OtherOrigin { publisher, origin, .. } => (
            format!(
                "Allow requests to {}?\n\n{} leads to this other origin, which may have \
                     another owner. Allowing it installs nothing.",
                line(origin),
                line(publisher)
            ),
            "Allow this origin",
            Topic::Consent { kind: "other-origin", subject: origin.to_string() },
        ),
        Question::WiderScope { asked, found, .. } => (
            format!(
                "Use the skills of {}?\n\n{} offers no skills, but this wider scope does, and \
                     it may have another owner. Using it installs nothing.",
                line(found),
                line(asked)
            ),
            "Use the wider scope",
            Topic::Consent { kind: "wider-scope", subject: found.to_string() },
        ),
        Question::RecordedSource { source, .. } => (
            format!(
                "Read {}?\n\nThe lock names this source, which is reached with your own files \
                     or keys. Anyone may have written the lock. Reading it installs nothing.",
                line(source)
            ),
            "Read this source",
            Topic::Consent { kind: "recorded-source", subject: source.to_string() },
        ),
        _ => return None,
    })
}

impl Consent for Person {
    async fn ask(&mut self, question: Question<'_>) -> Decision {
        let Some((message, label, topic)) = word(question) else { return Decision::Decline };
        self.decide(message, label, topic).await
    }
}

/// The person, with the review of the proposal that they are to be asked about.
pub(crate) struct Reviewer {
    pub(crate) person: Person,
    pub(crate) verb: Verb,
    pub(crate) review: Review,
}

impl Approver for Reviewer {
    async fn review(&mut self, plan: &Plan) -> Decision {
        let topic = Topic::of_plan(self.review.clone(), plan);
        self.person.decide(self.verb.question(self.review.clone()), self.verb.label(), topic).await
    }
}

impl ScriptApprover for Person {
    async fn approve(&mut self, request: &ScriptRequest) -> Decision {
        // Nothing is cut here: an argument that is not shown would run unapproved.
        let message = format!("Run this script? There is no sandbox.\n\n{request}");
        self.decide(message, "Run", Topic::Script(Box::new(request.clone()))).await
    }
}
