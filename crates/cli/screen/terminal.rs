//! Taking over the terminal, and giving it back however the program ends.
//!
//! The state is global because the terminal is: a panic or a signal must find it from any thread.

use std::io::{self, Write as _};
use std::sync::Once;
use std::time::Duration;

use parking_lot::Mutex;
use ratatui::backend::{Backend as _, CrosstermBackend};
use ratatui::buffer::{Buffer, Cell};
use ratatui::crossterm::{cursor, event, execute, queue, style, terminal};
use ratatui::layout::Rect;
use ratatui::style::{Color, Modifier};

use super::frame;
use super::key::Key;
use crate::platform::{self, Signal};

/// How soon a screen is drawn again after the process was stopped and continued.
pub(crate) const IDLE: Duration = Duration::from_millis(200);
const MIN_COLUMNS: u16 = 40;
const MIN_ROWS: u16 = 12;

pub(crate) trait View {
    type Answer;
    /// Whether it is drawn on top of what was there.
    const IS_DIALOG: bool = false;
    /// Whether keys that were meant as text could add up to a yes in it.
    const APPROVES_BY_KEY: bool = false;

    fn draw(&mut self, area: Rect, buffer: &mut Buffer);

    /// An answer closes the view.
    fn press(&mut self, key: Key) -> Option<Self::Answer>;
}

/// Stands before a question that came while the user was typing. It answers whether to show that.
struct Waiting;

impl View for Waiting {
    type Answer = bool;

    fn draw(&mut self, area: Rect, buffer: &mut Buffer) {
        let why = "The review is ready. It waits, since you were typing.";
        frame::notice(&[why, "ctrl+y shows it; esc declines"], area, buffer);
    }

    fn press(&mut self, key: Key) -> Option<bool> {
        matches!(key, Key::SHOW_QUESTION | Key::Esc).then_some(key != Key::Esc)
    }
}

struct State {
    /// A review opens its screen inside that of `ui`.
    open_screens: usize,
    /// Whether an editor has the terminal.
    is_lent: bool,
    is_entered: bool,
    /// What the terminal shows, if that is known.
    shown: Option<Buffer>,
}

static STATE: Mutex<State> =
    Mutex::new(State { open_screens: 0, is_lent: false, is_entered: false, shown: None });

impl State {
    /// Enters the full screen, if one is wanted.
    fn enter(&mut self) -> io::Result<()> {
        if self.is_entered || self.is_lent || self.open_screens == 0 {
            return Ok(());
        }
        terminal::enable_raw_mode()?;
        (self.is_entered, self.shown) = (true, None);
        // Without wrapping, a character that the terminal takes for wider spoils only its own row.
        execute!(
            io::stderr(),
            terminal::EnterAlternateScreen,
            terminal::DisableLineWrap,
            cursor::Hide
        )?;
        // An old Windows console has no such mode.
        drop(execute!(io::stderr(), event::EnableBracketedPaste));
        Ok(())
    }

    /// A failure here means that the terminal is gone, and with it anyone to tell.
    fn leave(&mut self) {
        if std::mem::take(&mut self.is_entered) {
            drop(execute!(io::stderr(), event::DisableBracketedPaste));
            // First, so that all that is typed at the ordinary screen is echoed.
            drop(terminal::disable_raw_mode());
            drop(execute!(
                io::stderr(),
                terminal::EnableLineWrap,
                terminal::LeaveAlternateScreen,
                cursor::Show
            ));
        }
    }

    /// Writes the cells in which `next` differs from what is shown, all at once.
    fn show(&mut self, next: Buffer) -> io::Result<()> {
        if !self.is_entered || self.shown.as_ref() == Some(&next) {
            return Ok(());
        }
        let mut bytes = Vec::new();
        queue!(bytes, terminal::BeginSynchronizedUpdate)?;
        let mut shown = match self.shown.take() {
            Some(shown) if shown.area == next.area => shown,
            _ => {
                queue!(bytes, terminal::Clear(terminal::ClearType::All))?;
                Buffer::empty(next.area)
            }
        };
        // A terminal may spread a cluster, such as a flag, over other cells than the diff assumes.
        let width = usize::from(next.area.width).max(1);
        let rows = shown.content.chunks_mut(width).zip(next.content.chunks(width));
        for (y, (old, new)) in (0..).zip(rows) {
            if *old != *new && old.iter().any(|cell| cell.symbol().chars().nth(1).is_some()) {
                let clear = terminal::Clear(terminal::ClearType::CurrentLine);
                queue!(bytes, cursor::MoveTo(0, y), clear)?;
                old.fill(Cell::EMPTY);
            }
        }
        CrosstermBackend::new(&mut bytes).draw(shown.diff(&next).into_iter())?;
        queue!(bytes, terminal::EndSynchronizedUpdate)?;
        self.shown = Some(next);
        io::stderr().write_all(&bytes)
    }
}

/// The full screen, on standard error, for as long as this lives.
pub(crate) struct Screen {
    has_color: bool,
    /// What a dialog is drawn on.
    backdrop: Option<Buffer>,
    /// Whether the last view did not fit. It then gets no keys, so nothing is answered unseen.
    is_too_small: bool,
}

impl Screen {
    pub(crate) fn open(has_color: bool) -> io::Result<Self> {
        static HOOKS: Once = Once::new();
        let mut outcome = Ok(());
        HOOKS.call_once(|| outcome = install_hooks());
        outcome?;
        let screen = Self { has_color, backdrop: STATE.lock().shown.clone(), is_too_small: false };
        STATE.lock().open_screens += 1;
        let outcome = STATE.lock().enter();
        outcome.map(|()| screen)
    }

    /// Shows `view` until it has its answer. Ctrl+c gives none. What was typed before is discarded.
    pub(crate) fn ask<V: View>(mut self, mut view: V) -> io::Result<Option<V::Answer>> {
        let mut next = self.render(&mut view)?;
        if discard_keys()? && V::APPROVES_BY_KEY {
            let notice = self.render(&mut Waiting)?;
            if self.run(Waiting, notice)? != Some(true) {
                return Ok(None);
            }
            next = self.render(&mut view)?;
            discard_keys()?;
        }
        self.run(view, next)
    }

    /// `next` is the first frame.
    fn run<V: View>(&mut self, mut view: V, mut next: Buffer) -> io::Result<Option<V::Answer>> {
        loop {
            STATE.lock().show(next)?;
            match self.read_key(IDLE)? {
                Some(Key::Ctrl('c')) => return Ok(None),
                Some(key) => {
                    if let Some(answer) = view.press(key) {
                        return Ok(Some(answer));
                    }
                }
                None => {}
            }
            next = self.render(&mut view)?;
        }
    }

    pub(crate) fn draw(&mut self, view: &mut impl View) -> io::Result<()> {
        let buffer = self.render(view)?;
        STATE.lock().show(buffer)
    }

    fn render<V: View>(&mut self, view: &mut V) -> io::Result<Buffer> {
        let (columns, rows) = terminal::size()?;
        let area = Rect::new(0, 0, columns, rows);
        let mut buffer = Buffer::empty(area);
        self.is_too_small = columns < MIN_COLUMNS || rows < MIN_ROWS;
        if self.is_too_small {
            let text = format!("The window is too small: it needs {MIN_COLUMNS}×{MIN_ROWS}.");
            frame::notice(&[&text, "ctrl+c leaves"], area, &mut buffer);
        } else {
            if let Some(backdrop) =
                self.backdrop.as_ref().filter(|it| V::IS_DIALOG && it.area == area)
            {
                buffer.clone_from(backdrop);
                frame::fade(&mut buffer);
            }
            view.draw(area, &mut buffer);
        }
        if !self.has_color {
            remove_color(&mut buffer);
        }
        Ok(buffer)
    }

    /// The next key, unless `patience` runs out or the screen must be drawn again first.
    pub(crate) fn read_key(&self, patience: Duration) -> io::Result<Option<Key>> {
        if !event::poll(patience)? {
            return Ok(None);
        }
        match event::read()? {
            // A terminal may have cut its rows, even if it is back at the old size.
            event::Event::Resize(..) => STATE.lock().shown = None,
            event => match Key::of(event) {
                Some(Key::Ctrl('l')) => STATE.lock().shown = None,
                Some(Key::Ctrl('z')) => platform::suspend(),
                key => return Ok(key.filter(|key| !self.is_too_small || *key == Key::Ctrl('c'))),
            },
        }
        Ok(None)
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        let mut state = STATE.lock();
        state.open_screens = state.open_screens.saturating_sub(1);
        if state.open_screens == 0 {
            state.leave();
        }
    }
}

/// Says whether there were any.
fn discard_keys() -> io::Result<bool> {
    let mut has_keys = false;
    while event::poll(Duration::ZERO)? {
        has_keys |= Key::of(event::read()?).is_some();
    }
    platform::discard_typed_ahead();
    Ok(has_keys)
}

pub(crate) fn is_open() -> bool {
    STATE.lock().open_screens > 0
}

/// Gives the terminal to a program that `run` waits for, and takes it back afterwards.
pub(crate) fn lend_terminal<T>(run: impl FnOnce() -> T) -> T {
    if !is_open() {
        return run();
    }
    {
        let mut state = STATE.lock();
        state.is_lent = true;
        state.leave();
    }
    let outcome = platform::keeping_terminal_modes(run);
    let mut state = STATE.lock();
    platform::take_interrupt();
    state.is_lent = false;
    // If the terminal is gone, the next key that is read says so.
    drop(state.enter());
    outcome
}

fn install_hooks() -> io::Result<()> {
    // Colour is taken out of the cells. Crossterm's own way would reset bold and reverse too.
    style::force_color_output(true);
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        let mut state = STATE.lock();
        state.open_screens = 0;
        state.leave();
        drop(state);
        report(panic);
    }));
    platform::watch_signals(|signal, take_effect| {
        // It stays locked, so that nothing is drawn after the terminal is restored.
        let mut state = STATE.lock();
        // Ctrl+c in an editor is meant for the editor.
        if signal == Signal::Interrupt && (state.is_lent || !platform::take_interrupt()) {
            return;
        }
        state.leave();
        take_effect();
        drop(state.enter());
    })
}

/// What had a background stands out in reverse instead.
fn remove_color(buffer: &mut Buffer) {
    for cell in &mut buffer.content {
        if cell.bg != Color::Reset {
            cell.modifier |= Modifier::REVERSED;
        }
        (cell.fg, cell.bg) = (Color::Reset, Color::Reset);
    }
}
