//! Showing what the library is doing: a spinner, or a bar.

use std::io::{self, IsTerminal as _};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use skillfetch_format::ByteSize;
use skillfetch_lib::{Event, Source};

use super::{Printer, SPINNER, Shared};
use crate::line::truncate;

impl Printer {
    /// Shows what the library is doing.
    pub(crate) fn event(&self, event: Event<'_>) {
        match event {
            Event::Remark { remark, .. } => {
                let is_new = self.shared.lock().remarks.insert(remark.to_string());
                self.diagnostics(is_new.then_some(remark));
            }
            Event::Waiting { path, .. } => self.status(
                "Waiting",
                format_args!("for another process to release the lock on {}", path.display()),
            ),
            Event::Discovering { source, .. } => self.discovering(source),
            Event::DownloadStarted { .. } => self.downloading(1, 0),
            Event::DownloadEnded { .. } => self.downloading(0, 1),
            Event::Receiving { repository, bytes, .. } => {
                self.spin(|_| format!("Received {} from {repository}", ByteSize(bytes as u64)));
            }
            Event::Prompting => self.clear_progress(),
            _ => {}
        }
    }

    pub(crate) fn discovering(&self, source: &Source) {
        self.spin(|_| format!("Looking for skills at {source}"));
    }

    fn downloading(&self, started: usize, ended: usize) {
        self.spin(|shared| {
            shared.started += started;
            shared.ended += ended;
            format!("Downloading ({}/{})", shared.ended, shared.started)
        });
    }

    fn spin(&self, message: impl FnOnce(&mut Shared) -> String) {
        if self.is_quiet || !io::stderr().is_terminal() {
            return;
        }
        let mut shared = self.shared.lock();
        let message = message(&mut shared);
        if let Some(transcript) = &mut shared.transcript {
            transcript.progress = Some(message);
            return;
        }
        let spinner = shared.spinner.get_or_insert_with(|| {
            let spinner = ProgressBar::new_spinner()
                .with_style(ProgressStyle::default_spinner().tick_chars(&format!("{SPINNER} ")));
            spinner.enable_steady_tick(Duration::from_millis(100));
            spinner
        });
        spinner.set_message(truncate(&message, Self::columns().unwrap_or(80).saturating_sub(3)));
    }

    /// Shows a bar for work of a known size, with `text` beside it.
    pub(crate) fn bar(&self, done: u64, total: u64, text: &str) {
        const BAR_COLUMNS: usize = 16;
        if self.is_quiet {
            return;
        }
        let mut shared = self.shared.lock();
        let bar = shared.spinner.get_or_insert_with(|| {
            let style = ProgressStyle::with_template(&format!("[{{bar:{BAR_COLUMNS}}}] {{msg}}"));
            let style = style.unwrap_or_else(|_| ProgressStyle::default_bar());
            ProgressBar::no_length().with_style(style.progress_chars("=> "))
        });
        bar.update(|state| {
            state.set_len(total.max(1));
            state.set_pos(done);
        });
        bar.set_message(truncate(
            text,
            Self::columns().unwrap_or(80).saturating_sub(BAR_COLUMNS + 4),
        ));
    }

    pub(crate) fn clear_progress(&self) {
        if let Some(spinner) = self.shared.lock().spinner.take() {
            spinner.finish_and_clear();
        }
    }
}
