//! Problems as rustc shows them, or as GitHub Actions reads them. Their text is already visible.

use std::collections::{BTreeMap, HashSet};

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use skillfetch_lib::{Code, Severity};
use skillfetch_publish::Problem;

use crate::args::publisher::ProblemFormat;
use crate::context::Context;
use crate::line::count;
use crate::printer::Printer;
use crate::render::Annotation;

/// The width of an excerpt where no terminal gives one, as in a log.
const LOG_COLUMNS: usize = 140;
const PROBLEMS_PER_WRITE: usize = 256;
/// How many problems of one code are shown in full, without --verbose.
const ERRORS_PER_CODE: usize = 10;
const OTHERS_PER_CODE: usize = 3;

pub(super) const LENIENT_HINT: &str = "`--profile lenient` would pass: skillfetch installs these skills, though some agents may not load them";

/// Whether there are errors, and none that is sure to be one in the lenient profile too. Only then is
/// it worth a second run to find out.
pub(super) fn may_pass_leniently(problems: &[Problem]) -> bool {
    use Code::{
        BadSignature, DeadLink, DigestMismatch, KeyFile, Limit, LocalFiles, MissingSignature,
        NoSkills, PrivateKey, Soft404, UnreadableListing, UnsafeArchive,
    };
    const ALWAYS_ERRORS: [Code; 12] = [
        BadSignature,
        DeadLink,
        DigestMismatch,
        KeyFile,
        Limit,
        LocalFiles,
        MissingSignature,
        NoSkills,
        PrivateKey,
        Soft404,
        UnreadableListing,
        UnsafeArchive,
    ];
    let mut errors = problems.iter().filter(|it| it.severity == Severity::Error).peekable();
    errors.peek().is_some() && errors.all(|error| !ALWAYS_ERRORS.contains(&error.code))
}

pub(super) fn tally(problems: &[Problem], severity: Severity) -> usize {
    problems.iter().filter(|problem| problem.severity == severity).count()
}

/// Such as "4 errors and 1 warning".
pub(super) fn summary(problems: &[Problem]) -> String {
    match (tally(problems, Severity::Error), tally(problems, Severity::Warning)) {
        (0, 0) => "no problems".to_owned(),
        (errors, 0) => count(errors, "error"),
        (0, warnings) => count(warnings, "warning"),
        (errors, warnings) => {
            format!("{} and {}", count(errors, "error"), count(warnings, "warning"))
        }
    }
}

/// Hands `print` the text in pieces, since there may be a great many problems.
pub(super) fn render(
    problems: &[Problem],
    format: ProblemFormat,
    context: &Context,
    print: impl Fn(&str),
) {
    let is_shown = |problem: &&Problem| !context.global.quiet || problem.severity > Severity::Note;
    if format == ProblemFormat::Github {
        for piece in problems.chunks(PROBLEMS_PER_WRITE) {
            print(&piece.iter().filter(is_shown).map(annotation).collect::<String>());
        }
        return;
    }
    let renderer =
        Renderer::styled().term_width(Printer::result_width().unwrap_or(LOG_COLUMNS).max(40));
    let render = |group: Group<'_>| renderer.render(&[group]) + "\n\n";
    // Errors come last, where a terminal leaves them in sight.
    for severity in [Severity::Note, Severity::Warning, Severity::Error] {
        let most = match severity {
            _ if context.global.verbose => usize::MAX,
            Severity::Error => ERRORS_PER_CODE,
            _ if context.global.quiet => 1,
            _ => OTHERS_PER_CODE,
        };
        let mut kinds: BTreeMap<Code, Vec<&Problem>> = BTreeMap::new();
        let mut shown = Vec::new();
        for problem in problems.iter().filter(is_shown).filter(|it| it.severity == severity) {
            let kind = kinds.entry(problem.code).or_default();
            kind.push(problem);
            shown.extend((kind.len() <= most).then_some(problem));
        }
        for piece in shown.chunks(PROBLEMS_PER_WRITE) {
            print(&piece.iter().map(|problem| render(snippet(problem))).collect::<String>());
        }
        for (code, all) in kinds.iter().filter(|(_, all)| all.len() > most) {
            let folded = &all[most..];
            let files: HashSet<&str> = folded.iter().map(|problem| &*problem.file).collect();
            let title = format!(
                "{} of this kind, in {}; --verbose shows all",
                count(folded.len(), "more problem"),
                count(files.len(), "file")
            );
            print(&render(Group::with_title(
                level(severity).primary_title(title).id(code.as_str()),
            )));
        }
    }
}

fn level(severity: Severity) -> Level<'static> {
    match severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Note => Level::NOTE,
    }
}

fn snippet(problem: &Problem) -> Group<'_> {
    let title = level(problem.severity).primary_title(&problem.message).id(problem.code.as_str());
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

fn annotation(problem: &Problem) -> String {
    let parts = [problem.message.clone()].into_iter().chain(problem.details.iter().cloned());
    let annotation = Annotation {
        severity: problem.severity,
        file: &problem.file,
        line: problem.line,
        column: problem.column,
        title: problem.code.as_str(),
        parts: parts.chain([format!("help: {}", problem.fix)]).collect(),
    };
    annotation.to_string()
}
