//! The questions. Each defaults to no, and without a terminal none is asked.

use std::fmt;
use std::io::{self, IsTerminal as _};

use inquire::list_option::ListOption;
use inquire::ui::{Color, RenderConfig, StyleSheet, Styled};
use inquire::validator::Validation;
use inquire::{MultiSelect, Select};
use skillfetch_lib::{Change, Consent, Decision, Entry, FilePath, Offer, Plan, Question, Review};

use crate::line::{BOLD, CYAN, DIM, Line, truncate};
use crate::platform::discard_typed_ahead;
use crate::printer::Printer;
use crate::render;

const PAGE_ROWS: usize = 12;

#[derive(Clone)]
pub(crate) struct Prompter {
    printer: Printer,
    has_terminal: bool,
}

/// A row of a menu, with the name that stands for it once it is chosen.
struct Row {
    label: String,
    name: String,
}

impl fmt::Display for Row {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.label)
    }
}

impl Prompter {
    pub(crate) fn new(printer: Printer) -> Self {
        Self { printer, has_terminal: io::stdin().is_terminal() && io::stderr().is_terminal() }
    }

    /// Whether there is a person to ask. Piped input is not one.
    pub(crate) fn has_terminal(&self) -> bool {
        self.has_terminal
    }

    /// The same prompter, saying no to everything if the run is unattended.
    pub(crate) fn unless(&self, is_unattended: bool) -> Self {
        Self { has_terminal: self.has_terminal && !is_unattended, ..self.clone() }
    }

    /// The answer in lower case. The end of input is an empty answer.
    fn read_answer(&self, question: &str, choices: &str) -> String {
        discard_typed_ahead();
        self.printer.ask(
            &Line::of(CYAN.bold(), "? ")
                .hang()
                .styled(BOLD, question)
                .plain(" ")
                .styled(DIM, choices)
                .plain(" "),
        );
        let mut answer = String::new();
        if io::stdin().read_line(&mut answer).is_err() || !answer.ends_with('\n') {
            self.printer.tell([Line::new()]);
            answer.clear();
        }
        answer.trim().to_lowercase()
    }

    /// Asks for a yes. If the `review` of a plan shows files, the user may read them first.
    pub(crate) fn confirm(&self, question: &str, review: Option<(&Review, &Plan)>) -> Decision {
        if !self.has_terminal {
            return Decision::Decline;
        }
        let files = review.map(|(review, plan)| readable_files(review, plan)).unwrap_or_default();
        loop {
            let choices = if files.is_empty() { "[y/N]" } else { "[y/N, or r to read a file]" };
            match self.read_answer(question, choices).as_str() {
                "y" | "yes" => return Decision::Approve,
                "" | "n" | "no" | "q" => return Decision::Decline,
                "r" | "read" if !files.is_empty() => self.read_file(&files),
                _ => {}
            }
        }
    }

    fn read_file(&self, files: &[(&Change, &FilePath)]) {
        let row = |(change, path): &(&Change, &FilePath)| {
            truncate(&format!("{}/{path}", change.name()), Self::label_columns())
        };
        let chosen = match files.len() {
            1 => Some(0),
            _ => (Select::new("Read which file?", files.iter().map(row).collect()))
                .with_render_config(self.theme())
                .with_page_size(PAGE_ROWS)
                .with_help_message("↑↓ move, type to filter, enter to read, esc to go back")
                .raw_prompt()
                .ok()
                .map(|option| option.index),
        };
        if let Some((change, path)) = chosen.and_then(|index| files.get(index)) {
            self.printer.tell(render::file(
                change.name(),
                path,
                &change.read(path).unwrap_or_default(),
            ));
        }
    }

    /// Lets the user tick skills, and links that may be skills. None is ticked at first.
    pub(crate) fn pick<'a>(&self, offer: &'a Offer) -> Vec<&'a Entry> {
        let entries: Vec<&Entry> =
            offer.skills().iter().chain(offer.listing().other_links()).collect();
        let name_columns = entries
            .iter()
            .map(|entry| Line::new().plain(entry.name()).width())
            .max()
            .unwrap_or(0)
            .min(52);
        let row = |(index, entry): (usize, &&Entry)| {
            let name = truncate(entry.name(), name_columns);
            let padding = " ".repeat(name_columns.saturating_sub(Line::new().plain(&name).width()));
            let caveat = match offer.other_origin(entry) {
                _ if entry.defect().is_some() => "(cannot be installed) ".to_owned(),
                _ if index >= offer.skills().len() => "(may not be a skill) ".to_owned(),
                Some(origin) => format!("(on {}) ", render::without_https(origin.as_str())),
                None => entry.scope().map(|scope| format!("(for {scope}) ")).unwrap_or_default(),
            };
            Row {
                label: truncate(
                    format!("{name}{padding}  {caveat}{}", entry.description()).trim_end(),
                    Self::label_columns(),
                ),
                name,
            }
        };
        let summary = |rows: &[ListOption<&Row>]| {
            truncate(
                &rows.iter().map(|row| row.value.name.as_str()).collect::<Vec<_>>().join(", "),
                Self::label_columns().saturating_sub(20),
            )
        };
        let not_none = |rows: &[ListOption<&Row>]| {
            Ok(if rows.is_empty() {
                Validation::Invalid("tick a skill with space, or leave with esc".into())
            } else {
                Validation::Valid
            })
        };
        self.printer.clear_progress();
        let picked = MultiSelect::new(
            "Pick skills to review",
            entries.iter().enumerate().map(row).collect(),
        )
        .with_render_config(self.theme())
        .with_page_size(PAGE_ROWS)
        .with_help_message("↑↓ move, space ticks, → ticks all, type to filter, enter goes on")
        .with_formatter(&summary)
        .with_validator(not_none)
        .raw_prompt();
        picked.unwrap_or_default().into_iter().map(|option| entries[option.index]).collect()
    }

    /// The room for a menu's row, beside its cursor and its box.
    fn label_columns() -> usize {
        Printer::columns().unwrap_or(80).saturating_sub(7).max(20)
    }

    fn theme(&self) -> RenderConfig<'static> {
        if !self.printer.has_color() {
            return RenderConfig::empty().with_answered_prompt_prefix(Styled::new("?"));
        }
        let mark = Styled::new("?").with_fg(Color::DarkCyan);
        (RenderConfig::default_colored().with_prompt_prefix(mark).with_answered_prompt_prefix(mark))
            .with_help_message(StyleSheet::new().with_fg(Color::DarkGrey))
    }
}

/// The files of the review, each with the change that has its bytes.
fn readable_files<'a>(review: &'a Review, plan: &'a Plan) -> Vec<(&'a Change, &'a FilePath)> {
    let skills = review.skills.iter().zip(plan.changes()).filter(|(skill, _)| skill.brings_files());
    skills
        .flat_map(|(skill, change)| {
            render::main_first(&skill.files).map(move |file| (change, &file.path))
        })
        .collect()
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
        if self.has_terminal {
            self.printer.tell([Line::new().hang().plain(situation)]);
        }
        self.confirm(&question, None)
    }
}
