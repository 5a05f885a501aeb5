//! The questions, on the full screen or by line. Each defaults to no, and without a terminal none
//! is asked.

mod by_line;

use std::collections::BTreeSet;
use std::io::{self, IsTerminal as _};
use std::time::Duration;

use skillfetch_lib::{
    Answer, Consent, Decision, Entry, Error, Offer, Plan, Question, Review, SkillName, SkillReview,
};

use crate::line::{BOLD, DIM, Line};
use crate::printer::Printer;
use crate::render;
pub(crate) use crate::screen::Choice;
use crate::screen::{self, Ask, InstalledNames, Picker, ReviewView, Screen, View};

#[derive(Clone)]
pub(crate) struct Prompter {
    printer: Printer,
    has_terminal: bool,
    is_plain: bool,
}

impl Prompter {
    /// With `is_plain`, it asks only by line.
    pub(crate) fn new(printer: Printer, is_plain: bool) -> Self {
        let has_terminal = io::stdin().is_terminal() && io::stderr().is_terminal();
        Self { printer, has_terminal, is_plain }
    }

    /// Whether there is a person to ask. Piped input is not one.
    pub(crate) fn has_terminal(&self) -> bool {
        self.has_terminal
    }

    /// Whether that person gets the full screen. A serial line, for one, does not tell its size.
    pub(crate) fn has_screen(&self) -> bool {
        self.has_terminal && !self.is_plain && Printer::columns().is_some()
    }

    /// The same prompter, saying no to everything if the run is unattended.
    pub(crate) fn unless(&self, is_unattended: bool) -> Self {
        Self { has_terminal: self.has_terminal && !is_unattended, ..self.clone() }
    }

    /// In `ui`, waits until the user is ready for a question. Call it before each that follows a wait.
    pub(crate) async fn wait_for_turn(&self) {
        self.printer.record(|it| it.is_waiting_to_ask = true);
        while self.printer.record(|it| it.is_waiting_to_ask) == Some(true) {
            tokio::time::sleep(Duration::from_millis(2)).await;
        }
    }

    /// The answer to `view`, unless the user interrupts it or the terminal fails.
    pub(crate) fn show<V: View>(&self, view: V) -> Option<V::Answer> {
        self.printer.clear_progress();
        let answer = Screen::open(self.printer.has_color()).and_then(|screen| screen.ask(view));
        answer.unwrap_or_else(|cause| {
            self.printer.error(&Error::from(cause).context("the terminal"));
            None
        })
    }

    pub(crate) async fn confirm_on_screen(&self, situation: &str, question: &str) -> bool {
        self.wait_for_turn().await;
        let answer = self.show(Ask::new("Question", situation, question, "[y/N]")).flatten();
        answer.is_some_and(|answer| by_line::yes_or_no(&answer.to_lowercase()) == Some(true))
    }

    /// Shows the `review` of `plan`, and asks whether to `verb` its skills, which are `what`.
    pub(crate) fn review(&self, verb: &str, what: &str, review: &Review, plan: &Plan) -> Answer {
        let (printer, question) = (&self.printer, format!("{verb} {what}?"));
        // A removal has only a few lines, which need no screen of their own.
        if !self.has_screen() || !review.skills.iter().any(SkillReview::brings_files) {
            printer.tell(render::review(review, printer.is_verbose()));
            if !self.has_terminal {
                return Answer::Nothing;
            }
            return by_line::review(printer, &question, review, plan);
        }
        // Before the screen opens, so that it is there however the review ends.
        if !screen::is_open() {
            printer.tell(render::overview(review));
        }
        let title = Line::of(BOLD, question).styled(DIM, render::place_of(plan));
        let view = ReviewView::new(verb, title, (review, plan), printer.is_verbose());
        let approved = self.show(view).unwrap_or_default();
        if !approved.is_empty() {
            printer.record(|transcript| transcript.is_writing = true);
        }
        answer(approved, review)
    }

    /// The indexes of the `choices` that the user picks, in order. None is picked at first.
    pub(crate) fn pick_rows(&self, title: &str, choices: &[Choice]) -> Vec<usize> {
        if self.has_screen() {
            self.show(Picker::new(title, choices)).unwrap_or_default()
        } else if self.has_terminal {
            by_line::pick(&self.printer, title, choices)
        } else {
            Vec::new()
        }
    }

    /// Lets the user pick skills, and links that may be skills.
    pub(crate) fn pick<'a>(&self, offer: &'a Offer, installed: &InstalledNames) -> Vec<&'a Entry> {
        let choices = Choice::all_of(offer, installed);
        Choice::entries(offer, &self.pick_rows("Pick skills to review", &choices))
    }
}

fn answer(approved: BTreeSet<SkillName>, review: &Review) -> Answer {
    match approved.len() {
        0 => Answer::Nothing,
        all if all == review.skills.len() => Answer::All,
        _ => Answer::Only(approved),
    }
}

impl Consent for Prompter {
    async fn ask(&mut self, question: Question<'_>) -> Decision {
        let (situation, question) = match question {
            Question::OtherOrigin { publisher, origin, .. } => (
                format!("{publisher} leads to another origin, which may have another owner."),
                format!("Allow requests to {origin}?"),
            ),
            Question::WiderScope { asked, found, .. } => (
                format!("{asked} offers no skills, but a wider scope does."),
                format!("Use the skills of {found}?"),
            ),
            Question::RecordedSource { source, .. } => (
                "The lock, which anyone may have written, names a source that only your keys or your machine can reach.".to_owned(),
                format!("Read {source}?"),
            ),
            Question::UnknownSchema { cause, .. } => {
                (format!("{cause}."), "Read the index anyway?".to_owned())
            }
            _ => return Decision::Decline,
        };
        let is_yes = if screen::is_open() {
            self.confirm_on_screen(&situation, &question).await
        } else if self.has_terminal {
            self.printer.tell([Line::new().hang().plain(situation)]);
            by_line::confirm(&self.printer, &question)
        } else {
            false
        };
        if is_yes { Decision::Approve } else { Decision::Decline }
    }
}
