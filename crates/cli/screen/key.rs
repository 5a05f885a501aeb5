//! The keys that views tell apart.

use ratatui::crossterm::event::{Event, KeyCode, KeyEventKind, KeyModifiers};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Key {
    Char(char),
    Ctrl(char),
    Up,
    Down,
    Left,
    Right,
    PageUp,
    PageDown,
    Home,
    End,
    Enter,
    Esc,
    Tab,
    BackTab,
    Backspace,
    /// Only a text field takes it, so a pasted `y` answers nothing.
    Paste(String),
}

impl Key {
    /// Opens a question that waits. It is no text and has no other use, so nobody presses it in passing.
    pub(crate) const SHOW_QUESTION: Self = Self::Ctrl('y');

    pub(super) fn of(event: Event) -> Option<Self> {
        let key = match event {
            Event::Key(key) if key.kind != KeyEventKind::Release => key,
            Event::Paste(text) => return Some(Self::Paste(text)),
            _ => return None,
        };
        let held = |modifier| key.modifiers.contains(modifier);
        Some(match key.code {
            KeyCode::Char(c) => match (held(KeyModifiers::CONTROL), held(KeyModifiers::ALT), c) {
                // Both are held for AltGr on Windows.
                (false, false, _) | (true, true, _) => Self::Char(c),
                (true, false, 'h') => Self::Backspace,
                (true, false, 'j') => Self::Enter,
                (true, false, 'n') => Self::Down,
                (true, false, 'p') => Self::Up,
                (true, false, _) => Self::Ctrl(c),
                (false, true, _) => return None,
            },
            KeyCode::Up => Self::Up,
            KeyCode::Down => Self::Down,
            KeyCode::Left => Self::Left,
            KeyCode::Right => Self::Right,
            KeyCode::PageUp => Self::PageUp,
            KeyCode::PageDown => Self::PageDown,
            KeyCode::Home => Self::Home,
            KeyCode::End => Self::End,
            KeyCode::Enter => Self::Enter,
            KeyCode::Esc => Self::Esc,
            KeyCode::Tab => Self::Tab,
            KeyCode::BackTab => Self::BackTab,
            KeyCode::Backspace => Self::Backspace,
            _ => return None,
        })
    }

    /// Where this key leads from `position`, if it is one that moves. Nothing lies beyond `last`.
    pub(super) fn moved(&self, position: usize, page: usize, last: usize) -> Option<usize> {
        let target = match self {
            Self::Up | Self::Char('k') => position.saturating_sub(1),
            Self::Down | Self::Char('j') => position + 1,
            Self::PageUp => position.saturating_sub(page),
            Self::PageDown => position + page,
            Self::Home | Self::Char('g') => 0,
            Self::End | Self::Char('G') => last,
            _ => return None,
        };
        Some(target.min(last))
    }
}
