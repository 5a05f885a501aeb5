//! A text that problems point into.

use std::ops::Range;

use skillfetch_format::{Code, Diagnostic, decode_text, looks_binary, visible};

use crate::{Excerpt, Problem};

/// How much of a long line is shown before the span, of the span, and after it, in bytes.
const CONTEXT: usize = 80;
/// How far past the start of an entry its parts are looked for.
const MAX_ENTRY_BYTES: usize = 64 * 1024;

pub(crate) struct Document {
    pub(crate) label: String,
    pub(crate) text: String,
    line_starts: Vec<usize>,
}

impl Document {
    pub(crate) fn new(label: impl Into<String>, bytes: &[u8]) -> Self {
        let text = decode_text(bytes);
        let text = if looks_binary(&text) { String::new() } else { text.into_owned() };
        let breaks = text.match_indices('\n').map(|(offset, _)| offset + 1);
        Self { label: label.into(), line_starts: [0].into_iter().chain(breaks).collect(), text }
    }

    /// The bytes of line `number`, with its line ending.
    pub(crate) fn line(&self, number: usize) -> Range<usize> {
        let start = |index: usize| self.line_starts.get(index).copied().unwrap_or(self.text.len());
        start(number.saturating_sub(1))..start(number)
    }

    /// The problem of lines that end in CR alone, which most readers take for one line.
    pub(crate) fn lone_carriage_returns(&self) -> Option<Problem> {
        let text = self.text.trim_end();
        (text.contains('\r') && !text.contains('\n')).then(|| {
            Problem::error(Code::Encoding, "the file's lines end in CR alone")
                .with_fix("save it with LF or CRLF line endings")
                .in_file(&self.label)
        })
    }

    /// A parser's remark on this text.
    pub(crate) fn remark(&self, remark: &Diagnostic) -> Problem {
        let problem = Problem::new(remark.severity(), remark.code(), remark.message());
        let Some(number) = remark.line() else { return problem.in_file(&self.label) };
        let line = self.line(number);
        let mut offsets = self.text[line.clone()].char_indices();
        let offset = offsets
            .nth(remark.column().unwrap_or(1).saturating_sub(1))
            .map_or(0, |(offset, _)| offset);
        self.point(problem, line.start + offset..line.end)
    }

    /// Points `problem` at the whole of line `number`.
    pub(crate) fn at_line(&self, problem: Problem, number: usize) -> Problem {
        let line = self.line(number);
        let text = &self.text[line.clone()];
        let indentation = text.len() - text.trim_start_matches([' ', '\t']).len();
        self.point(problem, line.start + indentation..line.end)
    }

    /// Points `problem` at the first `needle` in `lines`, or else at the first of those lines.
    pub(crate) fn at_text(&self, problem: Problem, lines: Range<usize>, needle: &str) -> Problem {
        let start = self.line(lines.start).start;
        let end = self.line(lines.end.max(lines.start + 1)).start.min(start + MAX_ENTRY_BYTES);
        let window = &self.text[start..self.text.floor_char_boundary(end)];
        match window.find(needle).filter(|_| !needle.is_empty()) {
            Some(found) => self.point(problem, start + found..start + found + needle.len()),
            None => self.at_line(problem, lines.start),
        }
    }

    fn point(&self, problem: Problem, span: Range<usize>) -> Problem {
        let number = self.line_starts.partition_point(|start| *start <= span.start);
        let line = self.line(number);
        let text = self.text[line.clone()].trim_end_matches(['\r', '\n']);
        let cut = |offset: usize| text.floor_char_boundary(offset);
        let start = cut(span.start - line.start);
        let end = cut((span.end - line.start).min(start + CONTEXT));
        let (from, to) = (cut(start.saturating_sub(CONTEXT)), cut(end + CONTEXT));

        let mut shown = String::from(if from > 0 { "…" } else { "" });
        shown += &visible(&text[from..start]);
        let span_start = shown.len();
        shown += &visible(&text[start..end]);
        let span = span_start..shown.len();
        shown += &visible(&text[end..to]);
        shown += if to < text.len() { "…" } else { "" };
        Problem {
            line: Some(number),
            column: Some(text[..start].chars().count() + 1),
            excerpt: (!text.trim().is_empty()).then_some(Excerpt { text: shown, span }),
            ..problem.in_file(&self.label)
        }
    }
}

/// Whether two descriptions have the same words. Markdown takes some punctuation for markup.
pub(crate) fn same_words(first: &str, second: &str) -> bool {
    words(first) == words(second)
}

pub(crate) fn words(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
