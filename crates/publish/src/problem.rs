//! What a check reports.

use std::ops::Range;

use serde::Serialize;
use skillfetch_format::{Code, LocalCase, Severity, visible};

use crate::fix;

/// One thing that is wrong, where it is, and what to do. All of its text is safe to print.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Problem {
    /// The stable name of its kind.
    pub code: Code,
    /// For `local-files`, which of its cases this is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub case: Option<LocalCase>,
    /// How much it matters.
    pub severity: Severity,
    /// What is wrong.
    pub message: String,
    /// The path or URL that it is in.
    pub file: String,
    /// The line, from 1, unless it is about the whole file.
    pub line: Option<usize>,
    /// The column in characters, from 1.
    pub column: Option<usize>,
    /// Lines of evidence, such as both hashes of a mismatch.
    pub details: Vec<String>,
    /// What to do about it.
    pub fix: String,
    /// The line in question.
    #[serde(skip)]
    pub excerpt: Option<Excerpt>,
}

/// A line of source, or the part of a long one that matters.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Excerpt {
    /// The text, with invisible characters spelled out.
    pub text: String,
    /// The bytes of `text` to point at.
    pub span: Range<usize>,
}

impl Problem {
    pub(crate) fn new(severity: Severity, code: Code, message: impl AsRef<str>) -> Self {
        Self {
            code,
            case: None,
            severity,
            message: visible(message.as_ref()).into_owned(),
            file: String::new(),
            line: None,
            column: None,
            details: Vec::new(),
            fix: fix::usual(code),
            excerpt: None,
        }
    }

    pub(crate) fn error(code: Code, message: impl AsRef<str>) -> Self {
        Self::new(Severity::Error, code, message)
    }

    pub(crate) fn warning(code: Code, message: impl AsRef<str>) -> Self {
        Self::new(Severity::Warning, code, message)
    }

    pub(crate) fn note(code: Code, message: impl AsRef<str>) -> Self {
        Self::new(Severity::Note, code, message)
    }

    /// Restates a failure of the product's own code.
    pub(crate) fn of_error(code: Code, error: &skillfetch_format::Error) -> Self {
        let code =
            if error.limit().is_some() && code != Code::DeadLink { Code::Limit } else { code };
        Self { details: error.details().to_vec(), ..Self::error(code, error.to_string()) }
    }

    /// A file that cannot be read.
    pub(crate) fn unreadable(error: &skillfetch_format::Error) -> Self {
        let problem = Self::of_error(Code::LocalFiles, error);
        Self {
            case: (problem.code == Code::LocalFiles).then_some(LocalCase::Unreadable),
            ..problem
        }
    }

    /// A file that `publish` would have to overwrite, and did not write.
    pub(crate) fn in_the_way() -> Self {
        let message = "this file is in the way, and `publish` did not write it";
        Self { case: Some(LocalCase::InTheWay), ..Self::error(Code::LocalFiles, message) }
            .with_fix("move it away or delete it")
    }

    pub(crate) fn in_file(self, file: &str) -> Self {
        Self { file: visible(file).into_owned(), ..self }
    }

    pub(crate) fn with_detail(mut self, detail: impl AsRef<str>) -> Self {
        self.details.push(visible(detail.as_ref()).into_owned());
        self
    }

    pub(crate) fn with_fix(self, fix: impl AsRef<str>) -> Self {
        Self { fix: visible(fix.as_ref()).into_owned(), ..self }
    }

    pub(crate) fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

/// Puts `problems` in reading order, without repeats.
pub(crate) fn arrange(problems: &mut Vec<Problem>) {
    fn key(problem: &Problem) -> impl Ord {
        (&problem.file, problem.line, problem.column, problem.code, &problem.message)
    }
    problems.sort_by(|first, second| key(first).cmp(&key(second)));
    problems.dedup();
}
