//! What all views share: panels, scrollbars, the row of keys, and their colours.

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Margin, Rect};
use ratatui::style::{Color, Modifier, Style};
use ratatui::text::Line as Cells;
use ratatui::widgets::{
    Block, BorderType, Clear, Scrollbar, ScrollbarOrientation, ScrollbarState, StatefulWidget as _,
    Widget as _,
};

use super::text;
use crate::line::{CYAN, DIM, Line};

pub(super) const SELECTED: Style =
    Style::new().fg(Color::White).bg(Color::Blue).bold().remove_modifier(Modifier::DIM);
pub(super) const MATCH: Style = Style::new().fg(Color::Black).bg(Color::Yellow).not_dim();
pub(super) const FADED: Style = Style::reset().dim();
/// From this width on, two panels stand side by side.
const WIDE: u16 = 130;

/// A key, and what it does.
pub(super) type Hint = (&'static str, &'static str);

pub(super) const FILTER_HINTS: &[Hint] =
    &[("↑↓", "move"), ("enter", "keep the filter"), ("esc", "clear it")];

/// A box with a title.
#[derive(Default)]
pub(super) struct Panel {
    pub(super) title: Line,
    /// Stands in the lower right corner, as in "3 of 40".
    pub(super) corner: Line,
    pub(super) has_focus: bool,
}

impl Panel {
    pub(super) fn new(title: Line, has_focus: bool) -> Self {
        Self { title, corner: Line::new(), has_focus }
    }

    /// Returns the room inside.
    pub(super) fn draw(&self, area: Rect, buffer: &mut Buffer) -> Rect {
        let border =
            if self.has_focus { Style::new().fg(Color::Green) } else { Style::new().dim() };
        Block::bordered()
            .border_type(BorderType::Rounded)
            .border_style(border)
            .render(area, buffer);
        let edges = area.inner(Margin::new(1, 0));
        for (line, is_title) in [(&self.title, true), (&self.corner, false)] {
            if line.width() > 0 && !edges.is_empty() {
                let line = Line::new().plain(" ").append(line).plain(" ");
                let width = columns(line.width()).min(edges.width);
                let (x, y) = if is_title {
                    (edges.x, edges.y)
                } else {
                    (edges.right() - width, edges.bottom() - 1)
                };
                let label = Rect::new(x, y, width, 1);
                Clear.render(label, buffer);
                text::put(&line, label, buffer);
            }
        }
        inside(area)
    }
}

/// The room inside a panel of this size.
pub(super) fn inside(area: Rect) -> Rect {
    area.inner(Margin::new(2, 1))
}

/// A count of rows or columns as the terminal takes it.
pub(super) fn columns(count: usize) -> u16 {
    count.try_into().unwrap_or(u16::MAX)
}

/// Draws a scrollbar on the border beside `inside`, which shows `total` rows from `top` on.
pub(super) fn scrollbar(top: usize, total: usize, inside: Rect, buffer: &mut Buffer) {
    let height = usize::from(inside.height);
    if total > height && height > 0 {
        let mut state =
            ScrollbarState::new(total - height + 1).position(top).viewport_content_length(height);
        (Scrollbar::new(ScrollbarOrientation::VerticalRight).thumb_symbol("┃"))
            .begin_symbol(None)
            .end_symbol(None)
            .track_symbol(None)
            .render(Rect { width: inside.width + 2, ..inside }, buffer, &mut state);
    }
}

/// The room for a list and for the details of its row. Below it, those get `detail_rows`.
pub(super) fn split(area: Rect, detail_rows: u16) -> [Rect; 2] {
    if area.width >= WIDE {
        Layout::horizontal([Constraint::Fill(11), Constraint::Fill(9)]).areas(area)
    } else {
        Layout::vertical([Constraint::Min(4), Constraint::Length(detail_rows)]).areas(area)
    }
}

/// Draws `status` and the keys in the last two rows, and returns the room above them. If not all
/// hints fit, the last one still does.
pub(super) fn footer(status: &Line, hints: &[Hint], area: Rect, buffer: &mut Buffer) -> Rect {
    let rows = [Constraint::Fill(1), Constraint::Length(1), Constraint::Length(1)];
    let [body, status_row, keys_row] = Layout::vertical(rows).areas(area);
    let [status_row, keys_row] = [status_row, keys_row].map(|row| row.inner(Margin::new(1, 0)));
    text::put(status, status_row, buffer);
    let mut hints = hints.to_vec();
    while hints.len() > 1 && keys(&hints).width() > keys_row.width.into() {
        hints.remove(hints.len() - 2);
    }
    text::put(&keys(&hints), keys_row, buffer);
    body
}

/// Makes a view the backdrop of a dialog. Its footer goes, since those keys no longer hold.
pub(super) fn fade(buffer: &mut Buffer) {
    let area = buffer.area;
    buffer.set_style(area, FADED);
    Clear.render(Rect { y: area.bottom() - 2, height: 2, ..area }, buffer);
}

/// `hints` in one line.
pub(super) fn keys(hints: &[Hint]) -> Line {
    hints.iter().fold(Line::new(), |line, (key, action)| {
        let gap = if line.width() == 0 { "" } else { "  " };
        line.plain(gap).styled(CYAN.bold(), key).plain(" ").styled(DIM, action)
    })
}

/// A few sentences in the middle of `area`, where there is nothing else to show.
pub(super) fn notice(sentences: &[&str], area: Rect, buffer: &mut Buffer) {
    let width = usize::from(area.width).max(2);
    let lines = sentences.iter().flat_map(|sentence| textwrap::wrap(sentence, width));
    let rows: Vec<Cells<'_>> = lines.map(|text| text::cells(&Line::of(DIM, text))).collect();
    let area = area.centered_vertically(Constraint::Length(columns(rows.len())));
    for (row, place) in rows.into_iter().zip(area.rows()) {
        row.centered().render(place, buffer);
    }
}
