//! Remote text, made fit to show to a person or a model.

use std::fmt::Display;

use skillfetch_format::{one_line, visible};

/// Room for any origin, so that the end of a host name, which tells its owner, is never cut.
const LINE_CHARACTERS: usize = 300;

/// `text` on one line, with nothing hidden in it, and of bounded length.
pub(crate) fn line(text: impl Display) -> String {
    capped(&text.to_string(), LINE_CHARACTERS)
}

/// Like [`line()`], for prose, whose line breaks mean nothing.
pub(crate) fn prose(text: &str, characters: usize) -> String {
    capped(&one_line(text), characters)
}

fn capped(text: &str, characters: usize) -> String {
    let shown = visible(text);
    match shown.char_indices().nth(characters) {
        None => shown.into_owned(),
        Some((end, _)) => {
            let (kept, cut) = shown.split_at(end);
            format!("{kept} [cut: {} more characters]", cut.chars().count())
        }
    }
}

/// The first `limit` of `items` as lines, and a line that counts the rest.
pub(crate) fn lines(items: impl IntoIterator<Item = impl Display>, limit: usize) -> Vec<String> {
    let mut items = items.into_iter();
    let mut lines: Vec<String> = items.by_ref().take(limit).map(line).collect();
    match items.count() {
        0 => {}
        rest => lines.push(format!("[cut: {rest} more]")),
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn remote_text_cannot_start_a_line_of_its_own() {
        assert_eq!(line("a\nProof: signed\x1b[2J"), r"a\nProof: signed\u{1b}[2J");
    }

    #[test]
    fn what_is_cut_is_counted() {
        assert_eq!(prose("ééé\n  éé", 6), "ééé éé");
        assert_eq!(prose("ééé\n  éé", 2), "éé [cut: 4 more characters]");
        assert_eq!(lines(1..=2, 2), ["1", "2"]);
        assert_eq!(lines(1..=5, 2), ["1", "2", "[cut: 3 more]"]);
    }
}
