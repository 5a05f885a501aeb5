//! Slips of an editor or a keyboard that change what a file means, and that no parser remarks on.

use skillfetch_format::Code;

use crate::Problem;
use crate::document::Document;

/// The problem of a file whose lines end in CR alone, which most readers take for one line.
pub(crate) fn lone_carriage_returns(document: &Document) -> Option<Problem> {
    let text = document.text.trim_end();
    (text.contains('\r') && !text.contains('\n')).then(|| {
        Problem::error(Code::Encoding, "the file's lines end in CR alone")
            .with_fix("save it with LF or CRLF line endings")
            .in_file(&document.label)
    })
}
