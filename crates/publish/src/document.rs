//! A text that problems point into.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::OnceLock;

use skillfetch_format::{Code, Diagnostic, decode_text, looks_binary, visible};

use crate::{Excerpt, Problem};

/// How much of a long line is shown before the span, of the span, and after it, in bytes.
const CONTEXT: usize = 80;
/// How far past the start of an entry its parts are looked for.
const MAX_ENTRY_BYTES: usize = 64 * 1024;
/// The bytes between two entries of `Document::char_counts`.
const STRIDE: usize = 256;

pub(crate) struct Document {
    pub(crate) label: String,
    pub(crate) text: String,
    line_starts: Vec<usize>,
    /// The characters that start before each multiple of [`STRIDE`]. A minified index is one line,
    /// and counting columns from its start for each problem would take quadratic time.
    char_counts: Vec<usize>,
    /// Where each word that may name a file first is. It is made for the first dead reference.
    file_names: OnceLock<HashMap<Box<str>, usize>>,
}

impl Document {
    pub(crate) fn new(label: impl Into<String>, bytes: &[u8]) -> Self {
        let text = decode_text(bytes);
        let text = if looks_binary(&text) { String::new() } else { text.into_owned() };
        let breaks = text.match_indices('\n').map(|(offset, _)| offset + 1);
        let counts = text.as_bytes().chunks(STRIDE).scan(0, |total, chunk| {
            *total += count_chars(chunk);
            Some(*total)
        });
        Self {
            label: label.into(),
            line_starts: [0].into_iter().chain(breaks).collect(),
            char_counts: [0].into_iter().chain(counts).collect(),
            file_names: OnceLock::new(),
            text,
        }
    }

    fn chars_before(&self, offset: usize) -> usize {
        let block = offset / STRIDE;
        self.char_counts[block] + count_chars(&self.text.as_bytes()[block * STRIDE..offset])
    }

    /// Where the character is that has `chars` before it.
    fn offset_of(&self, chars: usize) -> Option<usize> {
        let block = self.char_counts.partition_point(|count| *count <= chars) - 1;
        let mut starts =
            (block * STRIDE..self.text.len()).filter(|at| self.text.is_char_boundary(*at));
        starts.nth(chars - self.char_counts[block])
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
        let column = remark.column().unwrap_or(1).saturating_sub(1);
        let offset = self.offset_of(self.chars_before(line.start).saturating_add(column));
        let start = offset.filter(|offset| line.contains(offset)).unwrap_or(line.start);
        self.point(problem, start..line.end)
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
        match self.find(&lines, needle) {
            Some(found) => self.point(problem, found..found + needle.len()),
            None => self.at_line(problem, lines.start),
        }
    }

    /// The first `needle` near the start of `lines`.
    pub(crate) fn find(&self, lines: &Range<usize>, needle: &str) -> Option<usize> {
        let start = self.line(lines.start).start;
        let end = self.line(lines.end.max(lines.start + 1)).start.min(start + MAX_ENTRY_BYTES);
        let found = self.text[start..self.text.floor_char_boundary(end)].find(needle)?;
        (!needle.is_empty()).then_some(start + found)
    }

    /// Points `problem` at where the text refers to `path`, or else at the whole file.
    pub(crate) fn at_reference(&self, problem: Problem, path: &str) -> Problem {
        let words = self.file_names.get_or_init(|| file_names(&self.text));
        let needles = [path, path.rsplit('/').next().unwrap_or(path)];
        let as_word = needles.iter().find_map(|needle| Some((*words.get(*needle)?, needle)));
        // A name with a space or a bracket is no word.
        let found = as_word.or_else(|| {
            needles.iter().find_map(|needle| Some((self.find(&(1..usize::MAX), needle)?, needle)))
        });
        match found {
            Some((start, needle)) => self.point(problem, start..start + needle.len()),
            None => problem.in_file(&self.label),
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
            column: Some(self.chars_before(line.start + start) - self.chars_before(line.start) + 1),
            excerpt: (!text.trim().is_empty()).then_some(Excerpt { text: shown, span }),
            ..problem.in_file(&self.label)
        }
    }
}

/// The bytes that continue no character.
fn count_chars(bytes: &[u8]) -> usize {
    bytes.iter().filter(|byte| *byte & 0xc0 != 0x80).count()
}

/// The first place of each word with a dot in it, and of its last part if it is a path.
fn file_names(text: &str) -> HashMap<Box<str>, usize> {
    let mut places = HashMap::new();
    for word in text.split(|c: char| c.is_whitespace() || "()[]<>`\"',;:*=#?!".contains(c)) {
        let path = word.trim_end_matches('.').trim_start_matches("./");
        for name in [path, path.rsplit('/').next().unwrap_or(path)] {
            if name.contains('.') {
                places.entry(name.into()).or_insert(name.as_ptr().addr() - text.as_ptr().addr());
            }
        }
    }
    places
}

/// Whether two descriptions have the same words. Markdown takes some punctuation for markup.
pub(crate) fn same_words(first: &str, second: &str) -> bool {
    words(first) == words(second)
}

pub(crate) fn words(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_and_offsets_agree_across_strides() {
        for text in ["aé€😀".repeat(STRIDE), "a".repeat(STRIDE + 1), String::new()] {
            let document = Document::new("", text.as_bytes());
            for (chars, (offset, _)) in text.char_indices().enumerate() {
                assert_eq!(document.chars_before(offset), chars);
                assert_eq!(document.offset_of(chars), Some(offset));
            }
            assert_eq!(document.chars_before(text.len()), text.chars().count());
            assert_eq!(document.offset_of(text.chars().count()), None);
        }
    }

    #[test]
    fn a_reference_is_found_however_far_down_it_is() {
        let far = "Filler.\n".repeat(MAX_ENTRY_BYTES);
        for (text, path, place) in [
            (
                format!("{far}See [é](./docs/a.md#top)."),
                "docs/a.md",
                Some((MAX_ENTRY_BYTES + 1, 11)),
            ),
            (
                format!("{far}Run $DIR/scripts/a.py."),
                "scripts/a.py",
                Some((MAX_ENTRY_BYTES + 1, 18)),
            ),
            ("data.md\n[a](a.md)".to_owned(), "a.md", Some((2, 5))),
            ("[a](<my notes.md>)".to_owned(), "my notes.md", Some((1, 6))),
            ("[a](%61.md)".to_owned(), "a.md", None),
        ] {
            let problem = Problem::warning(Code::LinkedFile, "dead");
            let problem = Document::new("", text.as_bytes()).at_reference(problem, path);
            assert_eq!(problem.line.zip(problem.column), place, "{path}");
        }
    }
}
