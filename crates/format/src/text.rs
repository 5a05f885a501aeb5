//! Turning bytes into text, and offsets into positions.

use std::borrow::Cow;
use std::cell::Cell;

use crate::diagnostic::Position;
use crate::{Code, Diagnostic, Error, ErrorKind, Result};

/// Decodes UTF-8, or UTF-16 with a byte order mark, and drops the mark. Invalid bytes become
/// U+FFFD.
pub fn decode_text(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// Decodes a file that should be UTF-8 text, and rejects binary data and web pages.
pub(crate) fn decode_document<'a>(
    bytes: &'a [u8],
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<Cow<'a, str>> {
    let (text, encoding, had_errors) = encoding_rs::UTF_8.decode(bytes);
    let reject = |kind: ErrorKind, code: Code, message: &str| {
        let cause = Diagnostic::error(code, message).at(Position::START);
        Err(Error::rejected(kind, cause, Vec::new()))
    };
    if text.bytes().take(1024).filter(|byte| *byte == 0).count() > 1 {
        let message = "this is binary data, or UTF-16 without a byte order mark; save it as UTF-8";
        return reject(ErrorKind::InvalidContent, Code::Encoding, message);
    }
    if starts_like_html(&text) {
        return reject(ErrorKind::HtmlPage, Code::HtmlPage, "this is an HTML page");
    }
    if encoding != encoding_rs::UTF_8 {
        let message = format!("the file is {}, and most tools read only UTF-8", encoding.name());
        diagnostics.push(Diagnostic::warning(Code::Encoding, message).at(Position::START));
    } else if had_errors {
        let offset = text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
        let message = "the file is not valid UTF-8; the bytes that are not read as U+FFFD";
        let position = Lines::new(&text).position(offset);
        diagnostics.push(Diagnostic::warning(Code::Encoding, message).at(position));
    }
    Ok(text)
}

/// Whether decoded `text` is really binary data. One stray NUL does not make it so.
pub fn looks_binary(text: &str) -> bool {
    let is_noise = |c: &char| matches!(*c, '\0' | char::REPLACEMENT_CHARACTER);
    text.chars().filter(is_noise).count() * 10 > text.chars().count()
}

/// Whether `bytes` are a web page. Many servers answer any path with one, under any Content-Type.
pub fn looks_like_html(bytes: &[u8]) -> bool {
    starts_like_html(&decode_text(&bytes[..bytes.len().min(8192)]))
}

fn starts_like_html(text: &str) -> bool {
    let mut rest = text.trim_start();
    // Comments and an XML declaration may precede either a page or Markdown.
    while let Some(end) = [("<!--", "-->"), ("<?xml", "?>")]
        .iter()
        .find_map(|(open, close)| rest.starts_with(open).then_some(*close))
    {
        let Some((_, after)) = rest.split_once(end) else {
            return false;
        };
        rest = after.trim_start();
    }
    ["<!doctype html", "<html", "<head", "<body", "<meta", "<title", "<script"]
        .iter()
        .filter_map(|tag| strip_prefix_ignoring_case(rest, tag))
        .any(|after| after.starts_with(|c: char| c == '>' || c.is_ascii_whitespace()))
}

pub(crate) fn strip_prefix_ignoring_case<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(prefix.len())?;
    start.eq_ignore_ascii_case(prefix).then_some(rest)
}

/// What follows the last `@`. What precedes one may be a password, which no message repeats.
pub fn after_login(text: &str) -> &str {
    text.rsplit('@').next().unwrap_or(text)
}

/// The first `most` of `items`, and then a count of the others.
pub fn first_few(items: impl IntoIterator<Item: ToString>, most: usize) -> Vec<String> {
    let mut items = items.into_iter();
    let mut named: Vec<_> = items.by_ref().take(most).map(|item| item.to_string()).collect();
    let more = items.count();
    named.extend((more > 0).then(|| format!("and {more} more")));
    named
}

/// `bytes` with every CRLF turned into LF.
pub fn with_lf_endings(bytes: &[u8]) -> Cow<'_, [u8]> {
    if !bytes.contains(&b'\r') {
        return Cow::Borrowed(bytes);
    }
    let is_kept = |index: &usize| !bytes[*index..].starts_with(b"\r\n");
    (0..bytes.len()).filter(is_kept).map(|index| bytes[index]).collect()
}

/// `text` with each CR that ends a line alone, as on old Macs, turned into LF.
pub(crate) fn without_lone_cr(text: Cow<'_, str>) -> Cow<'_, str> {
    let is_lone = |index: usize| text.as_bytes().get(index + 1) != Some(&b'\n');
    if memchr::memchr_iter(b'\r', text.as_bytes()).any(is_lone) {
        return text.replace("\r\n", "\n").replace('\r', "\n").into();
    }
    text
}

/// `text` on one line, with single spaces.
pub fn one_line(text: &str) -> String {
    let mut words = text.split_whitespace();
    let first = words.next().unwrap_or_default().to_owned();
    words.fold(first, |line, word| line + " " + word)
}

/// At most `limit` characters of `text`, for quoting in a message.
pub fn excerpt(text: &str, limit: usize) -> Cow<'_, str> {
    match text.char_indices().nth(limit) {
        Some((end, _)) => Cow::Owned(format!("{}…", &text[..end])),
        None => Cow::Borrowed(text),
    }
}

/// A rough count of the tokens in `text`: one for four ASCII characters, and one for each other.
pub fn estimate_tokens(text: &str) -> usize {
    let ascii = text.bytes().filter(u8::is_ascii).count();
    ascii.div_ceil(4) + (text.chars().count() - ascii)
}

/// What the JSON parser objects to, without its position.
pub(crate) fn json_fault(error: &serde_json::Error) -> String {
    let message = error.to_string();
    excerpt(message.rsplit_once(" at line ").map_or(&message, |(cause, _)| cause), 200).into_owned()
}

/// Finds the position of byte offsets in a text.
pub(crate) struct Lines<'a> {
    text: &'a str,
    /// The last answer. Parsers ask in rising order, which keeps a whole file linear.
    last: Cell<(usize, Position)>,
}

impl<'a> Lines<'a> {
    pub(crate) fn new(text: &'a str) -> Self {
        Self { text, last: Cell::new((0, Position::START)) }
    }

    pub(crate) fn position(&self, offset: usize) -> Position {
        let offset = self.text.floor_char_boundary(offset);
        let (from, mut position) = match self.last.get() {
            (last, position) if last <= offset => (last, position),
            _ => (0, Position::START),
        };
        for c in self.text[from..offset].chars() {
            position = match c {
                '\n' => Position::line(position.line + 1),
                _ => Position { column: position.column + 1, ..position },
            };
        }
        self.last.set((offset, position));
        position
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pages_are_told_from_markdown_that_holds_html() {
        for page in ["<!DOCTYPE HTML>", "\u{feff}\n <html lang=en>", "<!-- a --><!--b-->\n<head>"] {
            assert!(looks_like_html(page.as_bytes()), "{page}");
        }
        for markdown in ["<!-- generated -->\n# Site", "<p align=center>", "<header>", "# <html>"] {
            assert!(!looks_like_html(markdown.as_bytes()), "{markdown}");
        }
    }

    #[test]
    fn columns_count_characters_in_any_order() {
        let lines = Lines::new("é\nüü x");
        assert_eq!(lines.position(8), Position { line: 2, column: 4 });
        assert_eq!(lines.position(2), Position { line: 1, column: 2 });
    }

    #[test]
    fn a_lone_carriage_return_is_no_line_ending() {
        assert_eq!(&*with_lf_endings(b"a\r\nb\rc\r"), b"a\nb\rc\r");
    }
}
