//! Outside text in Markdown. Only code is safe: anywhere else a forge makes links, mentions and
//! references to issues of plain words.

use skillfetch_lib::visible;

/// `text` as a code span that it cannot end. Not for a table, whose `|` cuts a span in two.
pub(crate) fn code(text: impl std::fmt::Display) -> String {
    let text = text.to_string();
    let text = visible(&text);
    let ticks = "`".repeat(longest_ticks(&text) + 1);
    // A span loses one space at each end, and must not start with a backtick or be empty.
    let needs_room = text.is_empty() || text.starts_with(['`', ' ']) || text.ends_with(['`', ' ']);
    let room = if needs_room { " " } else { "" };
    format!("{ticks}{room}{text}{room}{ticks}")
}

/// `lines` as a block of code that none of them can end.
pub(crate) fn fenced<T: AsRef<str>>(language: &str, lines: impl IntoIterator<Item = T>) -> String {
    let lines: Vec<String> = lines.into_iter().map(|line| visible(line.as_ref()).into()).collect();
    let text = lines.join("\n");
    let fence = "`".repeat(longest_ticks(&text).max(2) + 1);
    format!("{fence}{language}\n{text}\n{fence}\n")
}

fn longest_ticks(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}
