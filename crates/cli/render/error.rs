//! Errors.

use skillfetch_lib::{Error, Failure};

use crate::line::{CYAN, Line, RED};
use crate::printer::labelled;

/// The cause, the evidence and the hint.
pub(crate) fn error(error: &Error) -> Vec<Line> {
    let details = error.details().iter().map(|detail| Line::new().pad_to(2).hang().plain(detail));
    let hint = error.hint().map(|hint| labelled(CYAN, "hint", hint));
    [labelled(RED, "error", error)].into_iter().chain(details).chain(hint).collect()
}

/// Why a skill was left out of a plan.
pub(crate) fn skipped(failure: &Failure) -> Error {
    failure.error().clone().context(format_args!("skipped `{}`", failure.name()))
}
