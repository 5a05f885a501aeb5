//! Driving a program through a pseudo-terminal, and reading its screen.

use std::io::{Read as _, Write};
use std::process::Command;
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use portable_pty::{Child, CommandBuilder, ExitStatus, MasterPty, PtySize, native_pty_system};

const PATIENCE: Duration = Duration::from_secs(30);

pub struct Terminal {
    child: Box<dyn Child + Send + Sync>,
    keyboard: Box<dyn Write + Send>,
    output: Receiver<Vec<u8>>,
    screen: vt100::Parser,
    /// The last bytes of the output, which may be the start of an escape.
    recent: Vec<u8>,
    is_mid_frame: bool,
    /// How long it waits for anything.
    pub patience: Duration,
    master: Box<dyn MasterPty + Send>,
}

fn pty_size(columns: u16, rows: u16) -> PtySize {
    PtySize { rows, cols: columns, pixel_width: 0, pixel_height: 0 }
}

impl Terminal {
    pub fn start(command: &Command, (columns, rows): (u16, u16)) -> Self {
        let pair = native_pty_system().openpty(pty_size(columns, rows)).unwrap();
        let mut builder = CommandBuilder::new(command.get_program());
        builder.args(command.get_args());
        builder.cwd(command.get_current_dir().unwrap());
        builder.env_clear();
        builder.env("TERM", "xterm-256color");
        command.get_envs().for_each(|(name, value)| builder.env(name, value.unwrap()));
        let child = pair.slave.spawn_command(builder).unwrap();

        let (sender, output) = channel();
        let mut reader = pair.master.try_clone_reader().unwrap();
        std::thread::spawn(move || {
            let mut buffer = [0; 4096];
            while let Ok(count @ 1..) = reader.read(&mut buffer) {
                drop(sender.send(buffer[..count].to_vec()));
            }
        });
        let keyboard = pair.master.take_writer().unwrap();
        Self {
            child,
            keyboard,
            output,
            screen: vt100::Parser::new(rows.try_into().unwrap(), columns.try_into().unwrap(), 0),
            recent: Vec::new(),
            is_mid_frame: false,
            patience: PATIENCE,
            master: pair.master,
        }
    }

    /// What a person would see.
    pub fn screen(&self) -> String {
        self.screen.screen().contents()
    }

    /// Whether the terminal had to break a line because the program made it too long.
    pub fn has_overflowed(&self) -> bool {
        (0..self.screen.screen().size().0.get()).any(|row| self.screen.screen().row_wrapped(row))
    }

    pub fn is_cursor_hidden(&self) -> bool {
        self.screen.screen().hide_cursor()
    }

    /// Whether the program has the full screen.
    pub fn is_full_screen(&self) -> bool {
        self.screen.screen().alternate_screen()
    }

    /// Whether the screen, the cursor and the modes are as a shell needs them.
    pub fn is_restored(&self) -> bool {
        #[cfg(unix)]
        let is_raw = self.master.get_termios().is_some_and(|modes| {
            let flags: Vec<&str> = modes.local_flags.iter_names().map(|(name, _)| name).collect();
            !["ECHO", "ICANON", "ISIG"].iter().all(|flag| flags.contains(flag))
        });
        #[cfg(not(unix))]
        let is_raw = false;
        let takes_pastes = self.screen.screen().bracketed_paste();
        !(is_raw || takes_pastes || self.is_full_screen() || self.is_cursor_hidden())
    }

    /// Whether any cell has a colour, and whether any is reversed.
    pub fn has_color_and_reverse(&self) -> (bool, bool) {
        let (screen, plain) = (self.screen.screen(), vt100::Color::Default);
        let (rows, columns) = screen.size();
        let cells = || {
            (0..rows.get())
                .flat_map(|row| (0..columns.get()).filter_map(move |x| screen.cell(row, x)))
        };
        let has_color = cells().any(|cell| cell.fgcolor() != plain || cell.bgcolor() != plain);
        (has_color, cells().any(vt100::Cell::inverse))
    }

    /// The character in the last column of each row.
    pub fn right_edge(&self) -> String {
        let screen = self.screen.screen();
        let (rows, columns) = screen.size();
        let cells = (0..rows.get()).filter_map(|row| screen.cell(row, columns.get() - 1));
        cells.map(|cell| cell.contents().chars().next().unwrap_or(' ')).collect()
    }

    pub fn process_id(&self) -> u32 {
        self.child.process_id().unwrap()
    }

    pub fn resize(&mut self, (columns, rows): (u16, u16)) -> &mut Self {
        self.screen.set_size(rows.try_into().unwrap(), columns.try_into().unwrap());
        self.master.resize(pty_size(columns, rows)).unwrap();
        self
    }

    /// Waits until `holds`. The failure says that `what` did not happen.
    #[track_caller]
    pub fn until(&mut self, what: &str, holds: impl Fn(&Self) -> bool) -> &mut Self {
        // A spinner never falls silent.
        let deadline = Instant::now() + self.patience;
        while self.is_mid_frame || !holds(self) {
            assert!(Instant::now() < deadline, "waited in vain for {what} on:\n{}", self.screen());
            match self.output.recv_timeout(Duration::from_millis(50)) {
                Ok(bytes) => self.process(&bytes),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => {
                    panic!("the program ended before {what} on:\n{}", self.screen())
                }
            }
        }
        self
    }

    /// Keeps track of synchronized updates, as a terminal does, so that no half of a frame is judged.
    fn process(&mut self, bytes: &[u8]) {
        const MARK: &[u8] = b"\x1b[?2026";
        self.screen.process(bytes);
        self.recent.extend(bytes);
        if let Some(mark) = self.recent.windows(MARK.len() + 1).rfind(|it| it.starts_with(MARK)) {
            self.is_mid_frame = mark.ends_with(b"h");
        }
        self.recent.drain(..self.recent.len().saturating_sub(MARK.len()));
    }

    /// Waits until `text` is on the screen `count` times.
    #[track_caller]
    pub fn expect_times(&mut self, text: &str, count: usize) -> &mut Self {
        self.until(&format!("`{text}`"), |it| it.screen().matches(text).count() >= count)
    }

    /// Waits until `text` is not on the screen.
    #[track_caller]
    pub fn expect_no(&mut self, text: &str) -> &mut Self {
        self.until(&format!("`{text}` to go"), |it| !it.screen().contains(text))
    }

    /// Waits until one row has all of `parts`.
    #[track_caller]
    pub fn expect_row(&mut self, parts: &[&str]) -> &mut Self {
        let has_all = |row: &str| parts.iter().all(|part| row.contains(part));
        self.until(&format!("a row with {parts:?}"), |it| it.screen().lines().any(has_all))
    }

    #[track_caller]
    pub fn expect(&mut self, text: &str) -> &mut Self {
        self.expect_times(text, 1)
    }

    pub fn press(&mut self, keys: &str) -> &mut Self {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
        self
    }

    /// Waits for the program's end.
    #[track_caller]
    pub fn status(&mut self) -> ExitStatus {
        let deadline = Instant::now() + self.patience;
        loop {
            match self.output.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
                Ok(bytes) => self.process(&bytes),
                Err(RecvTimeoutError::Disconnected) => return self.child.wait().unwrap(),
                Err(RecvTimeoutError::Timeout) => {
                    panic!("the program did not end:\n{}", self.screen())
                }
            }
        }
    }

    #[track_caller]
    pub fn exits(&mut self, code: u32) -> &mut Self {
        assert_eq!(self.status().exit_code(), code, "{}", self.screen());
        self
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        if matches!(self.child.try_wait(), Ok(None)) {
            drop(self.child.kill());
        }
    }
}
