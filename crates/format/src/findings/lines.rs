//! The findings that one line of text gives.

use std::borrow::Cow;

use super::FindingKind;
use super::collector::{ACTION_LENGTH, Collector};
use super::run_patterns::RunPatterns;
use crate::hidden::{Hidden, hidden_characters};

/// How much of the line before a match is quoted.
const CONTEXT_BYTES: usize = 30;
/// A formatter may put the argument of these on the next line.
const OPEN_CALLS: [&str; 3] = ["exec(", "eval(", "system("];

pub(super) fn scan(text: &str, is_text: bool, collector: &mut Collector<'_>) {
    let is_markdown = collector.file().is_markdown();
    let mut patterns = RunPatterns::new(text);
    // A command that a backslash continues, with the line that it starts on.
    let mut command = (1, String::new());
    let mut lines = text.lines().zip(1..).peekable();
    while let Some((line, number)) = lines.next() {
        if line.is_empty() && command.1.is_empty() {
            continue;
        }
        if is_text {
            for (kind, evidence) in hidden_in(line) {
                collector.add(kind, Some(number), &evidence);
            }
        }
        if is_markdown {
            if let Some(start) = inline_command(line) {
                collector.add(FindingKind::InlineCommand, Some(number), &line[start..]);
            } else if line.trim_start().starts_with("```")
                && line.trim().trim_start_matches('`') == "!"
            {
                let block = lines
                    .clone()
                    .map(|(next, _)| next.trim())
                    .take_while(|next| !next.starts_with("```"))
                    .filter(|next| !next.is_empty());
                let commands = block.take(ACTION_LENGTH).collect::<Vec<_>>().join(" ; ");
                collector.add(
                    FindingKind::InlineCommand,
                    Some(number),
                    &format!("{} {commands}", line.trim()),
                );
            }
        }
        if command.1.is_empty() {
            command.0 = number;
        }
        let is_continued = line.ends_with('\\')
            || OPEN_CALLS.iter().any(|call| line.ends_with(call))
            || line.ends_with('|') && !line.trim_start().starts_with('|');
        let mut whole = line.strip_suffix('\\').unwrap_or(line);
        if is_continued || !command.1.is_empty() {
            command.1.push_str(whole);
            whole = &command.1;
        }
        if !is_continued || lines.peek().is_none() {
            patterns.scan(whole, command.0, collector);
            command.1.clear();
        }
    }
}

/// Where `` !`command` `` starts, unless the `!` only ends a word or a piece of inline code.
fn inline_command(line: &str) -> Option<usize> {
    let mut in_code = false;
    let mut before = ' ';
    let last_backtick = line.rfind('`')?;
    for (offset, c) in line.char_indices() {
        let opens = c == '!' && line[offset + 1..].starts_with('`') && last_backtick > offset + 2;
        if opens && (before.is_whitespace() || !in_code) {
            return Some(offset);
        }
        in_code ^= c == '`';
        before = c;
    }
    None
}

/// The first of each kind of hidden character in `line`, with its evidence.
pub(super) fn hidden_in(line: &str) -> Vec<(FindingKind, Cow<'_, str>)> {
    let mut found = Vec::new();
    for (offset, _, hidden) in hidden_characters(line) {
        let kind = match hidden {
            Hidden::Tag => FindingKind::TagCharacters,
            Hidden::Bidi => FindingKind::BidiControls,
            Hidden::ZeroWidth => FindingKind::ZeroWidth,
            Hidden::Control => FindingKind::TerminalEscapes,
        };
        if found.iter().all(|(earlier, _)| *earlier != kind) {
            let context = &line[line.floor_char_boundary(offset.saturating_sub(CONTEXT_BYTES))..];
            found.push((
                kind,
                if hidden == Hidden::Tag { spell_out_tags(line).into() } else { context.into() },
            ));
        }
    }
    found
}

/// Tag characters mirror ASCII, so their message can be shown.
fn spell_out_tags(line: &str) -> String {
    let tags = hidden_characters(line).filter(|(_, _, hidden)| *hidden == Hidden::Tag);
    let message: String = tags
        .take(ACTION_LENGTH)
        .filter_map(|(_, c, _)| char::from_u32(u32::from(c) - 0xE0000))
        .collect();
    format!("it reads \"{message}\"")
}
