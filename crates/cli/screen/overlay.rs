//! What a view opens for reading, and closes again by itself.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use super::browser::Browser;
use super::dialog::Message;
use super::frame;
use super::key::Key;
use super::terminal::View as _;

#[derive(Default)]
pub(super) enum Overlay<'a> {
    #[default]
    Closed,
    Browser(Box<Browser<'a>>),
    Message(Box<Message>),
}

impl Overlay<'_> {
    pub(super) fn is_open(&self) -> bool {
        !matches!(self, Self::Closed)
    }

    /// Draws it over what `buffer` has.
    pub(super) fn draw(&mut self, area: Rect, buffer: &mut Buffer) {
        match self {
            Self::Closed => {}
            Self::Browser(browser) => {
                buffer.reset();
                browser.draw(area, buffer);
            }
            Self::Message(message) => {
                frame::fade(buffer);
                message.draw(area, buffer);
            }
        }
    }

    pub(super) fn press(&mut self, key: Key) {
        let answer = match self {
            Self::Closed => None,
            Self::Browser(browser) => browser.press(key),
            Self::Message(message) => message.press(key),
        };
        if answer.is_some() {
            *self = Self::Closed;
        }
    }
}
