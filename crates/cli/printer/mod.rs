//! The one owner of the terminal. Results go to stdout; everything else goes to stderr.

mod progress;

use std::collections::{HashMap, HashSet};
use std::fmt::Display;
use std::io::{self, Write as _};
use std::sync::Arc;

use anstream::stream::{AsLockedWrite, RawStream};
use anstream::{AutoStream, ColorChoice};
use anstyle::Style;
use indicatif::ProgressBar;
use parking_lot::Mutex;
use serde_json::Value;
use skillfetch_format::visible_json;
use skillfetch_lib::{Code, Diagnostic, Error, Severity};

use crate::args::GlobalArgs;
use crate::line::{BOLD, CYAN, GREEN, Line, RED, YELLOW};
use crate::render;

/// Further remarks of one code are only counted, unless `--verbose` is given.
const MAX_ALIKE: usize = 3;
/// Prose is hard to read in longer lines.
const MAX_COLUMNS: usize = 100;
const BATCH_BYTES: usize = 64 << 10;
pub(crate) const SPINNER: &str = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";

#[derive(Clone)]
pub(crate) struct Printer {
    is_json: bool,
    is_quiet: bool,
    is_verbose: bool,
    results: Results,
    color: ColorChoice,
    shared: Arc<Mutex<Shared>>,
}

/// Where lines of results go.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Results {
    Stdout,
    Stderr,
}

#[derive(Default)]
struct Shared {
    spinner: Option<ProgressBar>,
    started: usize,
    ended: usize,
    lost_output: Option<io::Error>,
    /// A command opens a scope more than once, and finds the same trouble each time.
    remarks: HashSet<String>,
    /// While there is one, it gets all that would be printed.
    transcript: Option<Transcript>,
}

/// What a command would have printed, had it not run under a full screen.
#[derive(Default)]
pub(crate) struct Transcript {
    pub(crate) results: Vec<Line>,
    /// Errors, warnings and notes.
    pub(crate) remarks: Vec<Line>,
    pub(crate) has_error: bool,
    /// The last line such as `Found 2 skills`.
    pub(crate) status: Option<Line>,
    pub(crate) progress: Option<String>,
    /// Whether a review was approved, after which the command cannot be called off.
    pub(crate) is_writing: bool,
    /// Whether the command has a question. `ui` clears this to let it ask.
    pub(crate) is_waiting_to_ask: bool,
}

impl Printer {
    pub(crate) fn new(global: &GlobalArgs, force_json: bool) -> Self {
        Self {
            is_json: global.json || force_json,
            is_quiet: global.quiet,
            is_verbose: global.verbose,
            results: Results::Stdout,
            color: match global.color {
                clap::ColorChoice::Auto => ColorChoice::Auto,
                clap::ColorChoice::Always => ColorChoice::Always,
                clap::ColorChoice::Never => ColorChoice::Never,
            },
            shared: Arc::default(),
        }
    }

    /// For a command that writes a document to stdout.
    pub(crate) fn with_results_on_stderr(&self) -> Self {
        Self { results: Results::Stderr, ..self.clone() }
    }

    /// A printer that keeps a [`Transcript`] instead of printing.
    pub(crate) fn recording(&self) -> Self {
        let shared = Shared { transcript: Some(Transcript::default()), ..Shared::default() };
        Self { is_json: false, is_quiet: false, shared: Arc::new(shared.into()), ..self.clone() }
    }

    /// Calls `change` with the transcript, if this printer keeps one.
    pub(crate) fn record<T>(&self, change: impl FnOnce(&mut Transcript) -> T) -> Option<T> {
        self.shared.lock().transcript.as_mut().map(change)
    }

    /// What was recorded since the last call.
    pub(crate) fn take_transcript(&self) -> Transcript {
        let mut shared = self.shared.lock();
        (shared.started, shared.ended) = (0, 0);
        shared.transcript.as_mut().map(std::mem::take).unwrap_or_default()
    }

    fn is_recording(&self) -> bool {
        self.shared.lock().transcript.is_some()
    }

    pub(crate) fn is_verbose(&self) -> bool {
        self.is_verbose
    }

    pub(crate) fn is_json(&self) -> bool {
        self.is_json
    }

    pub(crate) fn has_color(&self) -> bool {
        AutoStream::new(io::stderr(), self.color).current_choice() != ColorChoice::Never
    }

    /// The width of the terminal that questions are asked on.
    pub(crate) fn columns() -> Option<usize> {
        columns(terminal_size::terminal_size_of(io::stderr()))
    }

    /// The full width of the terminal that results go to, if they go to one.
    pub(crate) fn result_width() -> Option<usize> {
        terminal_size::terminal_size_of(io::stdout()).map(|(width, _)| width.0.into())
    }

    /// A result, unless JSON takes its place.
    pub(crate) fn out(&self, lines: impl IntoIterator<Item = Line>) {
        if self.is_recording() {
            self.record(|transcript| transcript.results.extend(lines));
        } else if self.results == Results::Stderr {
            self.info(lines);
        } else if !self.is_json {
            let columns = columns(terminal_size::terminal_size_of(io::stdout()));
            in_batches(lines, columns, |text| self.out_raw(text));
        }
    }

    /// Text of our own making, exactly as it is.
    pub(crate) fn out_raw(&self, text: &str) {
        self.clear_progress();
        match write(AutoStream::new(io::stdout().lock(), self.color), text) {
            // The reader has seen enough, as with `| head`.
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                self.shared.lock().lost_output = Some(error);
            }
            _ => {}
        }
    }

    /// Why a result could not be written, if one could not.
    pub(crate) fn take_lost_output(&self) -> Option<io::Error> {
        self.shared.lock().lost_output.take()
    }

    pub(crate) fn json(&self, value: &Value) {
        if self.is_json {
            self.document(value);
        }
    }

    /// A result that is JSON in any case.
    pub(crate) fn document(&self, value: &Value) {
        // In parts, so that a large value is not held three times over.
        let text = format!("{value:#}\n");
        let mut rest = text.as_str();
        while !rest.is_empty() {
            let (part, later) = rest.split_at(rest.floor_char_boundary(BATCH_BYTES));
            self.out_raw(&visible_json(part));
            rest = later;
        }
    }

    /// What the user must see: errors, and whatever a question is about.
    pub(crate) fn tell(&self, lines: impl IntoIterator<Item = Line>) {
        if self.is_recording() {
            self.record(|transcript| transcript.remarks.extend(lines));
        } else {
            in_batches(lines, Self::columns(), |text| self.write_stderr(text));
        }
    }

    /// A question, with the cursor left behind it.
    pub(crate) fn ask(&self, line: &Line) {
        self.write_stderr(&line.render(Self::columns()));
    }

    /// Text of our own making, exactly as it is.
    pub(crate) fn write_stderr(&self, text: &str) {
        self.clear_progress();
        // There is nowhere left to report a failure to.
        drop(write(AutoStream::new(io::stderr().lock(), self.color), text));
    }

    /// What `--quiet` leaves out.
    pub(crate) fn info(&self, lines: impl IntoIterator<Item = Line>) {
        if !self.is_quiet {
            self.tell(lines);
        }
    }

    pub(crate) fn status(&self, verb: &str, rest: impl Display) {
        let line = status(verb, rest);
        if self.is_recording() {
            self.record(|transcript| {
                (transcript.progress, transcript.status) = (Some(line.text()), Some(line));
            });
        } else {
            self.info([line]);
        }
    }

    pub(crate) fn warning(&self, text: impl Display) {
        self.info([labelled(YELLOW, "warning", text)]);
    }

    pub(crate) fn note(&self, text: impl Display) {
        self.info([labelled(BOLD, "note", text)]);
    }

    pub(crate) fn hint(&self, text: impl Display) {
        self.info([labelled(CYAN, "hint", text)]);
    }

    pub(crate) fn error(&self, error: &Error) {
        self.record(|transcript| transcript.has_error = true);
        self.tell(render::error(error));
    }

    pub(crate) fn diagnostics<'a>(&self, diagnostics: impl IntoIterator<Item = &'a Diagnostic>) {
        let mut counts = HashMap::new();
        let mut left_out = 0;
        for diagnostic in diagnostics {
            let style = match diagnostic.severity() {
                Severity::Note if !self.is_verbose && diagnostic.code() != Code::NewSkill => {
                    continue;
                }
                Severity::Note => BOLD,
                Severity::Warning => YELLOW,
                Severity::Error => RED,
            };
            let count = counts.entry(diagnostic.code()).or_insert(0);
            *count += 1;
            // Remarks on a file's lines come in floods, but each that names something skipped is shown.
            if *count > MAX_ALIKE
                && diagnostic.severity() == Severity::Warning
                && diagnostic.line().is_some()
                && !matches!(
                    diagnostic.code(),
                    Code::InvalidUrl | Code::UnknownType | Code::IndexEntry
                )
                && !self.is_verbose
            {
                left_out += 1;
            } else {
                self.info([labelled(style, diagnostic.severity().as_str(), diagnostic)]);
            }
        }
        if left_out > 0 {
            self.warning(format_args!("{left_out} more like these; --verbose shows them"));
        }
    }
}

/// A stream without colour would make one system call for each run of text between two styles.
fn write<S: RawStream + AsLockedWrite>(mut stream: AutoStream<S>, text: &str) -> io::Result<()> {
    if stream.current_choice() == ColorChoice::Never {
        stream.write_all(anstream::adapter::strip_str(text).to_string().as_bytes())?;
    } else {
        stream.write_all(text.as_bytes())?;
    }
    stream.flush()
}

fn columns(size: Option<(terminal_size::Width, terminal_size::Height)>) -> Option<usize> {
    size.map(|(width, _)| usize::from(width.0).min(MAX_COLUMNS))
}

/// Renders `lines` and hands them to `write` bit by bit, so that a long output is never held whole.
fn in_batches(lines: impl IntoIterator<Item = Line>, columns: Option<usize>, write: impl Fn(&str)) {
    let mut text = String::new();
    for line in lines {
        text.push_str(&line.render(columns));
        text.push('\n');
        if text.len() >= BATCH_BYTES {
            write(&std::mem::take(&mut text));
        }
    }
    write(&text);
}

/// A line such as `Installed 2 skills`.
pub(crate) fn status(verb: &str, rest: impl Display) -> Line {
    Line::of(GREEN.bold(), verb).plain(" ").hang().plain(rest)
}

/// A line such as `error: …`.
pub(crate) fn labelled(style: Style, label: &str, text: impl Display) -> Line {
    Line::of(style.bold(), format_args!("{label}:")).plain(" ").hang().plain(text)
}
