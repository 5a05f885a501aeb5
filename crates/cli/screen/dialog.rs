//! Small views on top of another.

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Rect};
use ratatui::widgets::{Clear, Widget as _};

use super::frame::{self, Hint, Panel};
use super::input::Input;
use super::key::Key;
use super::list::{List, Row};
use super::pager::Pager;
use super::terminal::View;
use crate::line::{BOLD, CYAN, Line};

const MAX_COLUMNS: u16 = 84;

/// Clears room for a dialog in the middle of `area`. `rows` says how many it needs at a width.
fn clear_middle(rows: impl FnOnce(usize) -> usize, area: Rect, buffer: &mut Buffer) -> Rect {
    let column =
        area.centered_horizontally(Constraint::Length(MAX_COLUMNS.min(area.width * 9 / 10)));
    let height = frame::columns(rows(frame::inside(column).width.into()) + 2).min(area.height - 2);
    let middle = column.centered_vertically(Constraint::Length(height));
    // Half of a wide character must not reach into the border.
    Clear.render(Rect { x: middle.x - 1, width: middle.width + 2, ..middle }, buffer);
    middle
}

fn panel(title: &str, hints: &[Hint]) -> Panel {
    Panel { title: Line::of(BOLD, title), corner: frame::keys(hints), has_focus: true }
}

/// Text to read.
pub(crate) struct Message {
    title: String,
    pager: Pager,
}

impl Message {
    pub(crate) fn new(title: &str, lines: impl IntoIterator<Item = Line>) -> Self {
        Self { title: title.to_owned(), pager: Pager::new(lines) }
    }

    /// What each of `keys` does.
    pub(super) fn of_keys(keys: &[Hint]) -> Self {
        let line = |(key, action): &Hint| match *key {
            "" => Line::of(BOLD, action),
            _ => Line::new().pad_to(1).styled(CYAN.bold(), key).pad_to(16).hang().plain(action),
        };
        Self::new("Keys", keys.iter().map(line))
    }

    /// Returns the room inside.
    fn draw_with(&mut self, hints: &[Hint], area: Rect, buffer: &mut Buffer) -> Rect {
        let area = clear_middle(|columns| self.pager.height(columns), area, buffer);
        let inside = frame::inside(area);
        let is_long = self.pager.height(inside.width.into()) > inside.height.into();
        let hints = [if is_long { &[("↑↓", "scroll")][..] } else { &[] }, hints].concat();
        self.pager.draw(panel(&self.title, &hints), area, buffer);
        inside
    }
}

impl View for Message {
    type Answer = ();
    const IS_DIALOG: bool = true;

    fn draw(&mut self, area: Rect, buffer: &mut Buffer) {
        self.draw_with(&[("esc", "closes")], area, buffer);
    }

    fn press(&mut self, key: Key) -> Option<()> {
        self.pager.scroll(&key);
        matches!(key, Key::Esc | Key::Enter | Key::Char('q' | '?')).then_some(())
    }
}

/// A question that is answered with a line of text. Yes or no is typed too, so that a stray `y`
/// among keys that were meant for something else answers nothing.
pub(crate) struct Ask {
    message: Message,
    prompt: &'static str,
    input: Input,
}

impl Ask {
    pub(crate) fn new(title: &str, situation: &str, question: &str, prompt: &'static str) -> Self {
        let paragraph = || Line::new().hang();
        let texts = [paragraph().plain(situation), Line::new(), paragraph().styled(BOLD, question)];
        // The last row is left for the answer.
        let message = Message::new(title, texts.into_iter().chain([Line::new()]));
        Self { message, prompt, input: Input::default() }
    }
}

impl View for Ask {
    type Answer = Option<String>;
    const IS_DIALOG: bool = true;

    fn draw(&mut self, area: Rect, buffer: &mut Buffer) {
        let inside =
            self.message.draw_with(&[("enter", "answers"), ("esc", "cancels")], area, buffer);
        let row = Rect { y: inside.bottom() - 1, height: 1, ..inside };
        Clear.render(row, buffer);
        self.input.draw((self.prompt, ""), true, row, buffer);
    }

    fn press(&mut self, key: Key) -> Option<Self::Answer> {
        match key {
            Key::Enter => return Some(Some(self.input.text().to_owned())),
            Key::Esc => return Some(None),
            _ => drop(self.input.press(&key) || self.message.pager.scroll(&key)),
        }
        None
    }
}

/// One of a few rows, by its index.
pub(crate) struct Menu {
    title: String,
    list: List,
}

impl Menu {
    pub(crate) fn new(
        title: &str,
        headings: &[&str],
        rows: Vec<Vec<Line>>,
        selected: usize,
    ) -> Self {
        let rows = rows.into_iter().map(|cells| Row::new(cells, "", ""));
        let mut list = List::new(headings, rows.collect());
        list.select(selected);
        Self { title: title.to_owned(), list }
    }
}

impl View for Menu {
    type Answer = Option<usize>;
    const IS_DIALOG: bool = true;

    fn draw(&mut self, area: Rect, buffer: &mut Buffer) {
        let area = clear_middle(|_| self.list.matches().len() + 1, area, buffer);
        let mut panel = panel(&self.title, &[("enter", "chooses"), ("esc", "cancels")]);
        panel.corner = panel.corner.plain("  ");
        self.list.draw(panel, |_| Line::new(), area, buffer);
    }

    fn press(&mut self, key: Key) -> Option<Self::Answer> {
        self.list.navigate(&key);
        match key {
            Key::Enter => Some(self.list.selected()),
            Key::Esc | Key::Char('q') => Some(None),
            _ => None,
        }
    }
}
