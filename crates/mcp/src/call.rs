//! A tool call that can stop at a question and go on later.
//!
//! A tool is written once, as a future that awaits the person's answers. Between two requests of
//! the client that future simply is not polled, so it still owns the bytes that were reviewed.

use std::pin::Pin;

use tokio::sync::mpsc;

use crate::person::{Person, Prompt};
use crate::tools::Reply;

/// A call of a tool that has not ended yet.
pub struct Call {
    work: Pin<Box<dyn Future<Output = Reply> + Send>>,
    prompts: mpsc::UnboundedReceiver<Prompt>,
}

/// Where a call stops.
pub enum Step {
    /// At a question, after whose answer it can go on.
    Asks(Prompt),
    /// At its end.
    Ends(Reply),
}

impl Call {
    /// Prepares `work`. Unless the client `can_ask`, each of its questions is answered with no.
    pub(crate) fn new<Work>(can_ask: bool, work: impl FnOnce(Person) -> Work) -> Self
    where
        Work: Future<Output = Reply> + Send + 'static,
    {
        let (sender, prompts) = mpsc::unbounded_channel();
        Self { work: Box::pin(work(Person::new(can_ask.then_some(sender)))), prompts }
    }

    /// Runs to the next question, or to the end.
    pub async fn advance(&mut self) -> Step {
        tokio::select! {
            reply = &mut self.work => Step::Ends(reply),
            Some(prompt) = self.prompts.recv() => Step::Asks(prompt),
        }
    }
}
