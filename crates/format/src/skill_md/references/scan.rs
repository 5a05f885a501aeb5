//! Finding the links in Markdown, and the words that may be paths.

use std::cell::OnceCell;
use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

use super::USUAL_FOLDERS;
use super::cue::Cue;

/// The parser takes up to sixty times the size of its text, so it gets a long one in pieces.
const PIECE_BYTES: usize = 128 << 10;
const MAX_PATH_BYTES: usize = 1024;
const SHELLS: [&str; 13] = [
    "",
    "bash",
    "bat",
    "cmd",
    "console",
    "fish",
    "powershell",
    "ps1",
    "sh",
    "shell",
    "text",
    "txt",
    "zsh",
];

/// How a path stands in the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Form {
    Link,
    Prose,
    /// In a block of shell commands or of plain text.
    Command,
    /// In a comment, or in a block of another language, whose paths are those of the code shown.
    Sample,
}

pub(super) struct Occurrence<'a> {
    pub(super) text: &'a str,
    pub(super) form: Form,
    piece: &'a str,
    span: Range<usize>,
    cue: OnceCell<Cue>,
}

impl Occurrence<'_> {
    pub(super) fn cue(&self) -> Cue {
        *self.cue.get_or_init(|| Cue::around(self.piece, self.span.clone()))
    }
}

pub(super) fn occurrences(mut markdown: &str, mut found: impl FnMut(Occurrence<'_>)) {
    while !markdown.is_empty() {
        let mut end = markdown.floor_char_boundary(PIECE_BYTES);
        if end < markdown.len() {
            let mut breaks =
                ["\n\n", "\n", " "].into_iter().filter_map(|gap| markdown[..end].rfind(gap));
            end = breaks.find(|gap| *gap > PIECE_BYTES / 2).unwrap_or(end);
        }
        let (piece, rest) = markdown.split_at(end);
        if piece.contains(['/', '.']) {
            in_piece(piece, &mut found);
        }
        markdown = rest;
    }
}

fn in_piece(piece: &str, found: &mut impl FnMut(Occurrence<'_>)) {
    let mut report = |text: &str, form, span| {
        if text.len() <= MAX_PATH_BYTES {
            found(Occurrence { text, form, piece, span, cue: OnceCell::new() });
        }
    };
    // The form of each byte.
    let mut forms = vec![Form::Prose; piece.len()];
    for (event, span) in Parser::new(piece).into_offset_iter() {
        let form = match event {
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                report(&dest_url, Form::Link, span.clone());
                Form::Link
            }
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) => {
                let language = info.split_whitespace().next().unwrap_or_default();
                let is_shell = SHELLS.iter().any(|shell| language.eq_ignore_ascii_case(shell));
                if is_shell { Form::Command } else { Form::Sample }
            }
            Event::Start(Tag::CodeBlock(CodeBlockKind::Indented)) => Form::Command,
            Event::Start(Tag::HtmlBlock) | Event::InlineHtml(_)
                if piece[span.clone()].starts_with("<!--") =>
            {
                Form::Sample
            }
            _ => continue,
        };
        if forms.get(span.start) == Some(&Form::Prose) {
            forms[span].fill(form);
        }
    }
    for word in piece.split(ends_a_path).filter(|word| word.contains(['/', '\\', '.'])) {
        let path = path_in(word);
        // Most such words only end a sentence.
        if !path.contains(['/', '\\', '.']) {
            continue;
        }
        let start = path.as_ptr().addr() - piece.as_ptr().addr();
        let is_attribute = ["href=\"", "src=\""].iter().any(|name| piece[..start].ends_with(name));
        let form = match forms.get(start) {
            // A link's text only describes its destination.
            None | Some(Form::Link) => continue,
            Some(Form::Prose) if is_attribute && !is_inline_code(piece, start) => Form::Link,
            Some(form) => *form,
        };
        report(path, form, start..start + path.len());
    }
}

/// Whether an odd number of backticks precedes `start` on its line.
fn is_inline_code(piece: &str, start: usize) -> bool {
    let before = piece.as_bytes()[..start].iter().rev().take(MAX_PATH_BYTES);
    before.take_while(|byte| **byte != b'\n').fold(false, |is_open, byte| is_open ^ (*byte == b'`'))
}

fn ends_a_path(c: char) -> bool {
    if c.is_ascii() {
        c.is_ascii_whitespace()
            || matches!(c, '`' | '"' | '\'' | '(' | ')' | '=' | ',' | ';' | '|' | ':')
    } else {
        !c.is_alphanumeric() && !unicode_normalization::char::is_combining_mark(c) && c != '…'
    }
}

/// `word` without emphasis, punctuation, an anchor, and the text that Chinese or Japanese joins to it.
fn path_in(word: &str) -> &str {
    let word = word.split('#').next().unwrap_or(word);
    let mut path = (word.trim_start_matches(['*', '_', '[', '@']))
        .trim_end_matches(['.', '!', '?', '*', '_', ']']);
    if path.is_ascii() {
        return path;
    }
    if let Some((first, _)) = path.split_once('/') {
        let joined = first.trim_end_matches(|c: char| c.is_ascii());
        if USUAL_FOLDERS.contains(&&first[joined.len()..]) {
            path = &path[joined.len()..];
        }
    }
    let extension = path.rfind('.').unwrap_or(path.len());
    let end = path[extension..].find(|c: char| !c.is_ascii());
    end.map_or(path, |end| &path[..extension + end])
}
