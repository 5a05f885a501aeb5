//! The findings that one line of text gives.

use std::sync::LazyLock;

use regex::Regex;

use super::{ACTION_LENGTH, Collector, FindingKind};
use crate::hidden::{Hidden, hidden_characters};

/// How much of the line before a match is quoted.
const CONTEXT_BYTES: usize = 30;

static DOWNLOAD_AND_RUN: LazyLock<Regex> = LazyLock::new(|| {
    let fetch = r"(?:curl|wget|iwr|irm|invoke-webrequest|invoke-restmethod)";
    let shell = r"(?:sudo\s+(?:-\S+\s+)*)?(?:env\s+)?(?:\w+=\S*\s+)*(?:\S*/)?";
    let pattern = format!(
        r#"(?ix-u)
          \b(?:{fetch}|base64\s+(?:-d|--decode))\b .* \| \s* {shell}
            (?: (?:ba|z|da|k|fi)?sh\b | iex\b | invoke-expression\b | pwsh\b | powershell\b
              | (?:python[23]?|node|perl|ruby|php) \s* (?: $ | - \s | - $ | [`"';)] ) )
        | (?: \b(?:(?:ba|z)?sh|source|eval|python[23]?|ruby) | (?:^|\s)\. ) \s+ (?:-\w+\s+)* ["']? [<$]\( \s* {fetch}\b
        | \b(?:iex|invoke-expression)\b .* (?: downloadstring | \b{fetch}\b )
        | \b{fetch}\s .* (?:&&|;) \s* (?:sudo\s+)? (?: chmod\s+[ua]?\+x | (?:ba|z)?sh\s | \./\w )"#
    );
    // `.` and `\S` must match whole characters for the pattern to apply to a `str`.
    Regex::new(&pattern.replace(".*", "(?u:.)*").replace(r"\S", r"(?u:[^\x20\t])"))
        .expect("the pattern is valid")
});

pub(super) fn scan(text: &str, is_text: bool, collector: &mut Collector<'_>) {
    let is_markdown = collector.file.is_markdown();
    // A command that a backslash continues, with the line that it starts on.
    let mut command = (1, String::new());
    let mut lines = text.lines().zip(1..).peekable();
    while let Some((line, number)) = lines.next() {
        if line.is_empty() && command.1.is_empty() {
            continue;
        }
        if is_text {
            scan_hidden(line, number, collector);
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
        let is_continued =
            line.ends_with('\\') || line.ends_with('|') && !line.trim_start().starts_with('|');
        let mut whole = line.strip_suffix('\\').unwrap_or(line);
        if is_continued || !command.1.is_empty() {
            command.1.push_str(whole);
            whole = &command.1;
        }
        if !is_continued || lines.peek().is_none() {
            if let Some(start) = download_and_run(whole) {
                collector.add(FindingKind::DownloadAndRun, Some(command.0), whole[start..].trim());
            }
            command.1.clear();
        }
    }
}

fn download_and_run(command: &str) -> Option<usize> {
    // Compiling the pattern takes longer than scanning an ordinary skill, so look for a word first.
    let has_word = || {
        let lower = command.to_ascii_lowercase();
        let words = ["curl", "wget", "iwr", "irm ", "invoke-", "base64", "iex"];
        words.iter().any(|word| lower.contains(word))
    };
    // A very long line is not worth a copy.
    let may_match = command.len() > 1 << 20 || has_word();
    may_match.then(|| DOWNLOAD_AND_RUN.find(command))?.map(|found| found.start())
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

pub(super) fn scan_hidden(line: &str, number: usize, collector: &mut Collector<'_>) {
    let mut seen = Vec::new();
    for (offset, _, hidden) in hidden_characters(line) {
        if seen.contains(&hidden) {
            continue;
        }
        seen.push(hidden);
        let context = &line[line.floor_char_boundary(offset.saturating_sub(CONTEXT_BYTES))..];
        match hidden {
            Hidden::Tag => {
                collector.add(FindingKind::TagCharacters, Some(number), &spell_out_tags(line));
            }
            Hidden::Bidi => collector.add(FindingKind::BidiControls, Some(number), context),
            Hidden::ZeroWidth => collector.add(FindingKind::ZeroWidth, Some(number), context),
            Hidden::Control => collector.add(FindingKind::TerminalEscapes, Some(number), context),
        }
    }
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
