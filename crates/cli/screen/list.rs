//! Rows in columns, with a cursor and a filter. Only the rows in sight are drawn.

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Margin, Rect};
use skillfetch_crawl::grouped;

use super::frame::{self, Panel};
use super::input::Input;
use super::key::Key;
use super::text;
use crate::line::{DIM, Line};

const GAP: usize = 2;

pub(super) struct Row {
    cells: Vec<Line>,
    /// What the filter searches, in lower case.
    name: String,
    about: String,
}

impl Row {
    pub(super) fn new(cells: impl Into<Vec<Line>>, name: &str, about: &str) -> Self {
        Self { cells: cells.into(), name: name.to_lowercase(), about: about.to_lowercase() }
    }
}

#[derive(Default)]
pub(super) struct List {
    headings: Vec<Line>,
    rows: Vec<Row>,
    /// Of each column's widest cell.
    widths: Vec<usize>,
    /// The width that nine names in ten fit in. A few long ones must not crowd out the other columns.
    usual_name_width: usize,
    /// The rows that pass the filter.
    matches: Vec<usize>,
    /// Both are places in `matches`.
    cursor: usize,
    top: usize,
    page: usize,
    filter: Input,
    /// Whether keys go to the filter.
    pub(super) is_filtering: bool,
}

impl List {
    pub(super) fn new(headings: &[&str], rows: Vec<Row>) -> Self {
        let headings = headings.iter().map(|heading| Line::of(DIM, heading)).collect();
        let mut list = Self { headings, ..Self::default() };
        list.replace_rows(rows);
        list
    }

    /// The filter and the cursor's place stay.
    pub(super) fn replace_rows(&mut self, rows: Vec<Row>) {
        self.widths.clear();
        for cells in rows.iter().map(|row| &row.cells).chain([&self.headings]) {
            self.widths.resize(self.widths.len().max(cells.len()), 0);
            for (width, cell) in self.widths.iter_mut().zip(cells) {
                *width = cell.width().max(*width);
            }
        }
        let mut names: Vec<usize> = rows.iter().map(|row| row.cells[0].width()).collect();
        names.sort_unstable();
        self.usual_name_width = names.get(names.len() * 9 / 10).copied().unwrap_or(0);
        self.rows = rows;
        self.apply_filter();
    }

    /// Every word must occur. The rows that have them all in their name come first.
    fn apply_filter(&mut self) {
        let filter = self.filter.text().to_lowercase();
        let words: Vec<&str> = filter.split_whitespace().collect();
        let (by_name, others): (Vec<_>, Vec<_>) = (self.rows.iter().enumerate())
            .partition(|(_, row)| words.iter().all(|word| row.name.contains(word)));
        let by_description = others.into_iter().filter(|(_, row)| {
            words.iter().all(|word| row.name.contains(word) || row.about.contains(word))
        });
        self.matches = by_name.into_iter().chain(by_description).map(|(index, _)| index).collect();
        self.cursor = self.cursor.min(self.matches.len().saturating_sub(1));
    }

    /// The index of the row under the cursor.
    pub(super) fn selected(&self) -> Option<usize> {
        self.matches.get(self.cursor).copied()
    }

    pub(super) fn select(&mut self, index: usize) {
        self.cursor = self.matches.iter().position(|one| *one == index).unwrap_or(self.cursor);
    }

    pub(super) fn matches(&self) -> &[usize] {
        &self.matches
    }

    pub(super) fn has_filter(&self) -> bool {
        !self.filter.is_empty()
    }

    /// Whether `key` is one that moves the cursor.
    pub(super) fn navigate(&mut self, key: &Key) -> bool {
        let target = key.moved(self.cursor, self.page, self.matches.len().saturating_sub(1));
        target.inspect(|target| self.cursor = *target).is_some()
    }

    /// Whether `key` is one that edits the filter, or clears it.
    pub(super) fn edit_filter(&mut self, key: &Key) -> bool {
        let selected = self.selected();
        if *key == Key::Esc && self.has_filter() {
            self.filter.clear();
        } else if !self.filter.press(key) {
            return false;
        }
        self.cursor = 0;
        self.apply_filter();
        if let Some(index) = selected.filter(|_| !self.has_filter()) {
            self.select(index);
        }
        true
    }

    /// For a list in which letters are commands, and `/` starts the filter. Says whether it took `key`.
    pub(super) fn press(&mut self, key: &Key) -> bool {
        match key {
            Key::Enter if self.is_filtering => self.is_filtering = false,
            Key::Esc => return self.edit_filter(key) | std::mem::take(&mut self.is_filtering),
            Key::Char('/') if !self.is_filtering => self.is_filtering = true,
            _ => return self.is_filtering && self.edit_filter(key) || self.navigate(key),
        }
        true
    }

    /// Draws it in `panel`, whose corner gains the cursor's place. A row starts with its `mark`, and
    /// all marks are equally wide.
    pub(super) fn draw(
        &mut self,
        mut panel: Panel,
        mark: impl Fn(usize) -> Line,
        area: Rect,
        buffer: &mut Buffer,
    ) {
        if !self.rows.is_empty() {
            let place = (self.cursor + 1).min(self.matches.len());
            let [place, all] = [place, self.matches.len()].map(|number| grouped(number as u64));
            panel.corner = panel.corner.styled(DIM, format_args!("{place} of {all}"));
        }
        let heights = [self.is_filtering || self.has_filter(), !self.headings.is_empty()];
        let [filter, headings] = heights.map(|is_shown| Constraint::Length(is_shown.into()));
        let [filter, headings, body] = Layout::vertical([filter, headings, Constraint::Fill(1)])
            .areas(panel.draw(area, buffer));
        let prompt = ("/", "type to filter names and descriptions");
        self.filter.draw(prompt, self.is_filtering && panel.has_focus, filter, buffer);
        let Some(selected) = self.selected() else {
            if self.has_filter() {
                frame::notice(&["Nothing matches; esc clears the filter."], body, buffer);
            }
            return;
        };

        self.page = usize::from(body.height).max(1);
        let last_top = self.cursor.min(self.matches.len().saturating_sub(self.page));
        self.top = self.top.min(last_top).max((self.cursor + 1).saturating_sub(self.page));
        let indent = mark(selected).width();
        let widths = fit(
            &self.widths,
            self.usual_name_width,
            usize::from(body.width).saturating_sub(indent),
        );
        draw_cells(&self.headings, indent, &widths, headings, buffer);
        for (index, place) in self.matches[self.top..].iter().zip(body.rows()) {
            text::put(&mark(*index), place, buffer);
            draw_cells(&self.rows[*index].cells, indent, &widths, place, buffer);
            if *index == selected && panel.has_focus {
                let bar = place.outer(Margin::new(1, 0));
                buffer.set_string(bar.x, bar.y, "›", frame::SELECTED);
                buffer.set_style(bar, frame::SELECTED);
            }
        }
        frame::scrollbar(self.top, self.matches.len(), body, buffer);
    }
}

fn draw_cells(cells: &[Line], indent: usize, widths: &[usize], row: Rect, buffer: &mut Buffer) {
    let mut start = indent;
    for (cell, width) in cells.iter().zip(widths).filter(|(_, width)| **width > 0) {
        let x = row.x.saturating_add(frame::columns(start));
        text::put(cell, Rect { x, width: frame::columns(*width), ..row }.intersection(row), buffer);
        start += width + GAP;
    }
}

/// Narrows the widest columns until all fit in `room`. The first, the name, gives way less readily.
fn fit(widths: &[usize], usual_name_width: usize, room: usize) -> Vec<usize> {
    let capped = |cap: usize| -> Vec<usize> {
        let cap_of = |column| if column == 0 { usual_name_width.min(cap * 3 / 2) } else { cap };
        widths.iter().enumerate().map(|(column, width)| cap_of(column).min(*width)).collect()
    };
    let total = |widths: &[usize]| -> usize {
        widths.iter().filter(|width| **width > 0).map(|width| width + GAP).sum()
    };
    let mut caps = (1..=room).rev().map(capped);
    let mut fitted = caps.find(|widths| total(widths) <= room + GAP).unwrap_or_else(|| capped(1));
    let mut spare = (room + GAP).saturating_sub(total(&fitted));
    for (width, wanted) in fitted.iter_mut().zip(widths) {
        let more = spare.min(wanted - *width);
        *width += more;
        spare -= more;
    }
    fitted
}
