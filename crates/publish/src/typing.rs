//! Slips of an editor or a keyboard that change what a file means, and that no parser remarks on.

use std::sync::LazyLock;

use regex::Regex;
use skillfetch_format::{Code, Listing};

use crate::Problem;
use crate::document::Document;

/// A link behind a dash, where something keeps Markdown from seeing a list item.
static NEAR_ITEM: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?:[-*+][\s--[ \t]]*|(?:[–—•]|\x1b\S*[-*+])\s*)\[[^\]]*\]\(")
        .expect("the pattern is valid")
});

/// The problem of a file whose lines end in CR alone, which most readers take for one line.
pub(crate) fn lone_carriage_returns(document: &Document) -> Option<Problem> {
    let text = document.text.trim_end();
    (text.contains('\r') && !text.contains('\n')).then(|| {
        Problem::error(Code::Encoding, "the file's lines end in CR alone")
            .with_fix("save it with LF or CRLF line endings")
            .in_file(&document.label)
    })
}

/// The lines of an llms.txt that look like an entry, and are read as the end of the one above.
pub(crate) fn swallowed_entries(document: &Document, listing: &Listing) -> Vec<Problem> {
    let mut lines: Vec<usize> = listing.skills().iter().map(|entry| entry.line() + 1).collect();
    lines.retain(|line| NEAR_ITEM.is_match(&document.text[document.line(*line)]));
    lines.retain(|line| listing.skills().iter().all(|entry| entry.line() != *line));
    let problem = Problem::error(Code::EntrySyntax, "this line is read as part of the entry above")
        .with_fix("start it with a plain hyphen and a plain space");
    lines.into_iter().map(|line| document.at_line(problem.clone(), line)).collect()
}
