//! Wrapped text that scrolls and can be searched.

use std::ops::Range;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Line as Cells;
use unicode_width::UnicodeWidthStr as _;

use super::frame::{self, Panel};
use super::key::Key;
use super::text;
use crate::line::{DIM, Line, YELLOW, count};

/// A line takes many times the memory of its text, and a file may hold nothing but line breaks.
const MAX_LINES: usize = 100_000;

#[derive(Default)]
pub(super) struct Pager {
    lines: Vec<Line>,
    /// The lines as wrapped to `columns`, each row with the index of its line.
    rows: Vec<(usize, Cells<'static>)>,
    columns: usize,
    page: usize,
    top: usize,
    /// How many rows have been on the screen, from the first on and without a gap.
    seen: usize,
    /// The line that a search or a jump has led to, and whether it has yet to be scrolled to.
    marked: Option<usize>,
    must_scroll: bool,
    /// What is highlighted, in lower case.
    needle: String,
}

impl Pager {
    pub(super) fn new(lines: impl IntoIterator<Item = Line>) -> Self {
        let mut all = lines.into_iter();
        let mut lines: Vec<Line> = all.by_ref().take(MAX_LINES).collect();
        lines.extend(all.next().map(|_| {
            let shown = count(MAX_LINES, "line");
            Line::of(YELLOW, format_args!("It goes on, but only these {shown} are shown."))
        }));
        Self { lines, ..Self::default() }
    }

    /// How many rows it takes at this width.
    pub(super) fn height(&mut self, columns: usize) -> usize {
        if columns != self.columns {
            let first = self.rows.get(self.top).map_or(0, |(line, _)| *line);
            let unseen = self.first_unseen_line();
            let wrapped = self.lines.iter().enumerate().flat_map(|(index, line)| {
                text::wrap(line, columns).into_iter().map(move |row| (index, row))
            });
            (self.rows, self.columns) = (wrapped.collect(), columns);
            (self.top, self.seen) = (self.rows_of(first).start, self.rows_of(unseen).start);
        }
        self.rows.len()
    }

    fn rows_of(&self, line: usize) -> Range<usize> {
        let start = |wanted: usize| self.rows.partition_point(|(line, _)| *line < wanted);
        start(line)..start(line + 1)
    }

    fn first_unseen_line(&self) -> usize {
        match self.rows.get(self.seen) {
            Some((line, _)) => *line,
            None if self.seen == 0 => 0,
            None => self.lines.len(),
        }
    }

    /// Counts the page that was just drawn as seen, unless rows above it were skipped. Returns how
    /// many lines have been seen whole.
    pub(super) fn see_page(&mut self) -> usize {
        if self.top <= self.seen {
            self.seen = self.seen.max(self.top + self.page);
        }
        self.first_unseen_line()
    }

    pub(super) fn go_to_unseen(&mut self) {
        self.top = self.seen;
    }

    /// Whether `key` is one that scrolls.
    pub(super) fn scroll(&mut self, key: &Key) -> bool {
        let target = key.moved(self.top, self.page, self.rows.len().saturating_sub(self.page));
        target.inspect(|target| self.top = *target).is_some()
    }

    pub(super) fn go_to(&mut self, line: usize) {
        (self.marked, self.must_scroll) = (Some(line), true);
    }

    /// Highlights `needle`, and starts the next search anew.
    pub(super) fn look_for(&mut self, needle: &str) {
        (self.needle, self.marked) = (needle.to_lowercase(), None);
    }

    /// Goes to the next or the previous line that has the needle, and says whether there is one.
    pub(super) fn find(&mut self, is_forward: bool) -> bool {
        let has_needle =
            |index: &usize| self.lines[*index].text().to_lowercase().contains(&self.needle);
        let end = self.lines.len();
        let found = if is_forward {
            (self.marked.map_or(0, |line| line + 1)..end).find(has_needle)
        } else {
            (0..self.marked.unwrap_or(end).min(end)).rev().find(has_needle)
        };
        found.inspect(|line| self.go_to(*line)).is_some()
    }

    /// The columns of `row` that hold the needle.
    fn matches(&self, row: &Cells<'_>) -> Vec<Range<usize>> {
        let text = row.to_string().to_lowercase();
        let columns = |(offset, found): (usize, &str)| {
            text[..offset].width()..text[..offset + found.len()].width()
        };
        text.match_indices(&self.needle)
            .take_while(|_| !self.needle.is_empty())
            .map(columns)
            .collect()
    }

    /// Draws it in `panel`, whose corner says how far down it is.
    pub(super) fn draw(&mut self, mut panel: Panel, area: Rect, buffer: &mut Buffer) {
        let inside = frame::inside(area);
        let total = self.height(inside.width.into());
        self.page = inside.height.into();
        if let Some(line) = self.marked.filter(|_| std::mem::take(&mut self.must_scroll)) {
            let rows = self.rows_of(line);
            let row = rows.clone().find(|row| !self.matches(&self.rows[*row].1).is_empty());
            self.top = row.unwrap_or(rows.start).saturating_sub(self.page / 3);
        }
        self.top = self.top.min(total.saturating_sub(self.page));
        if total > self.page && panel.corner.width() == 0 {
            panel.corner = Line::of(DIM, format_args!("{}%", (self.top + self.page) * 100 / total));
        }
        panel.draw(area, buffer);
        for ((line, row), place) in self.rows[self.top..].iter().zip(inside.rows()) {
            buffer.set_line(place.x, place.y, row, place.width);
            if self.marked == Some(*line) {
                buffer.set_string(place.x - 1, place.y, "›", frame::MATCH);
            }
            for found in self.matches(row) {
                let (x, width) =
                    (place.x + frame::columns(found.start), frame::columns(found.len()));
                buffer.set_style(Rect { x, width, ..place }.intersection(place), frame::MATCH);
            }
        }
        frame::scrollbar(self.top, total, inside, buffer);
    }
}
