//! Problems as rustc shows them, or as GitHub Actions reads them. Their text is already visible.

use std::fmt::Write as _;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use skillfetch_lib::Severity;
use skillfetch_publish::Problem;

use crate::args::publisher::ProblemFormat;
use crate::context::Context;
use crate::printer::Printer;

/// The width of an excerpt where no terminal gives one, as in a log.
const LOG_COLUMNS: usize = 140;
const PROBLEMS_PER_WRITE: usize = 256;

/// Hands `print` the text in pieces, since there may be a great many problems.
pub(super) fn render(
    problems: &[Problem],
    format: ProblemFormat,
    context: &Context,
    print: impl Fn(&str),
) {
    let renderer =
        Renderer::styled().term_width(Printer::result_width().unwrap_or(LOG_COLUMNS).max(40));
    let is_shown = |problem: &&Problem| !context.global.quiet || problem.severity > Severity::Note;
    let render = |problem| match format {
        ProblemFormat::Text => renderer.render(&[snippet(problem)]) + "\n\n",
        ProblemFormat::Github => annotation(problem),
    };
    for piece in problems.chunks(PROBLEMS_PER_WRITE) {
        print(&piece.iter().filter(is_shown).map(render).collect::<String>());
    }
}

fn snippet(problem: &Problem) -> Group<'_> {
    let level = match problem.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Note => Level::NOTE,
    };
    let title = level.primary_title(&problem.message).id(problem.code.as_str());
    let group = match (&problem.excerpt, problem.line) {
        (Some(excerpt), Some(line)) => title.element(
            Snippet::source(&excerpt.text)
                .path(&problem.file)
                .line_start(line)
                .annotation(AnnotationKind::Primary.span(excerpt.span.clone())),
        ),
        (None, Some(line)) => title.element(Origin::path(&problem.file).line(line)),
        (_, None) => title.element(Origin::path(&problem.file)),
    };
    group
        .elements(problem.details.iter().map(|detail| Level::NOTE.message(detail)))
        .element(Level::HELP.message(&problem.fix))
}

/// A workflow command. Its escapes keep a site's text from ending it or adding a property.
fn annotation(problem: &Problem) -> String {
    let data = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    let mut line = match problem.severity {
        Severity::Note => "::notice ".to_owned(),
        severity => format!("::{severity} "),
    };
    let _ = write!(line, "file={}", data(&problem.file).replace(':', "%3A").replace(',', "%2C"));
    if let Some((number, column)) = problem.line.zip(problem.column) {
        let _ = write!(line, ",line={number},col={column}");
    }
    // The log shows only the message, and a URL is no file that GitHub could point at.
    let place = problem
        .line
        .map_or_else(|| problem.file.clone(), |number| format!("{}:{number}", problem.file));
    let parts = [format!("{place}: {}", problem.message)]
        .into_iter()
        .chain(problem.details.iter().cloned());
    let message = parts.chain([format!("help: {}", problem.fix)]).collect::<Vec<_>>().join("\n");
    format!("{line},title={}::{}\n", problem.code, data(&message))
}
