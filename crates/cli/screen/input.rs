//! One line that the user types.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;
use skillfetch_format::one_line;

use super::key::Key;
use super::{frame, text};
use crate::line::{CYAN, DIM, Line};

/// Longer than any description or URL, and short enough that a stray paste slows nothing down.
const MAX_CHARACTERS: usize = 2048;

/// It is edited at its end, since ← and → have other uses.
#[derive(Default)]
pub(super) struct Input(String);

impl Input {
    pub(super) fn text(&self) -> &str {
        self.0.trim()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.text().is_empty()
    }

    pub(super) fn clear(&mut self) {
        self.0.clear();
    }

    /// Whether `key` is one that edits.
    pub(super) fn press(&mut self, key: &Key) -> bool {
        match key {
            Key::Char(c) => self.0.push(*c),
            Key::Paste(text) => self.0.push_str(&one_line(text)),
            Key::Backspace => drop(self.0.pop()),
            Key::Ctrl('u') => self.0.clear(),
            Key::Ctrl('w') => {
                let kept = self.0.trim_end().trim_end_matches(|c: char| !c.is_whitespace());
                self.0.truncate(kept.len());
            }
            _ => return false,
        }
        if let Some((end, _)) = self.0.char_indices().nth(MAX_CHARACTERS) {
            self.0.truncate(end);
        }
        true
    }

    /// Draws as much of its end as fits after `prompt`, or `placeholder` while it is empty.
    pub(super) fn draw(
        &self,
        (prompt, placeholder): (&str, &str),
        has_focus: bool,
        area: Rect,
        buffer: &mut Buffer,
    ) {
        let start = Line::of(CYAN.bold(), prompt).plain(" ");
        // No more characters than columns can fit, but for marks that combine.
        let tails = self.0.char_indices().rev().take(area.width.into());
        let line = (tails.map(|(offset, _)| start.clone().plain(&self.0[offset..])))
            .take_while(|line| line.width() < area.width.into())
            .last()
            .unwrap_or(start);
        let cursor = Rect::new(area.x + frame::columns(line.width()), area.y, 1, 1);
        let line = if self.0.is_empty() { line.styled(DIM, placeholder) } else { line };
        text::put(&line, area, buffer);
        if has_focus {
            buffer.set_style(cursor.intersection(area), Style::new().reversed());
        }
    }
}
