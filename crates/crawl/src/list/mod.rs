//! Reading a list of domains as it arrives.

mod container;
mod item;
mod row;

use std::io::{self, BufRead, Read};
use std::path::Path;

use skillfetch_format::{Error, ErrorKind, Result};
use tokio::sync::mpsc;

pub use self::item::BadLine;
pub(crate) use self::item::Item;
use self::row::Rows;

const MAX_LINE_BYTES: usize = 64 << 10;
const MAX_CELL_LINES: usize = 50;
/// How far the reader may be ahead of the database.
const READ_AHEAD: usize = 2048;

/// A list of domains that is being read.
pub struct List {
    pub(crate) items: mpsc::Receiver<Result<Item>>,
}

impl List {
    /// Starts to read the file at `path`. Without `keep_http`, `http://example.com` means https.
    pub fn open(path: &Path, keep_http: bool) -> Result<Self> {
        let file = fs_err::File::open(path)?;
        Self::read(file, path.display().to_string(), keep_http)
    }

    /// Starts to read `input`, which messages call `name`.
    pub fn read(input: impl Read + Send + 'static, name: String, keep_http: bool) -> Result<Self> {
        let (sender, items) = mpsc::channel(READ_AHEAD);
        // A thread, since a pipe may stay silent for any time.
        std::thread::Builder::new().name("list".into()).spawn(move || {
            let mut send = |item: Item| {
                sender.blocking_send(Ok(item)).map_err(|_| io::ErrorKind::BrokenPipe.into())
            };
            let outcome = container::each_text(input, &name, &mut |file, text| {
                read_text(text, file, keep_http, &mut send)
            });
            if let Err(cause) = outcome {
                let error = Error::new(ErrorKind::InvalidContent, cause.to_string()).context(name);
                drop(sender.blocking_send(Err(error)));
            }
        })?;
        Ok(Self { items })
    }
}

fn read_text(
    text: &mut dyn BufRead,
    file: &str,
    keep_http: bool,
    send: &mut dyn FnMut(Item) -> io::Result<()>,
) -> io::Result<()> {
    let mut rows = Rows::new(keep_http);
    let mut lines = Lines { text, bytes: Vec::new(), follows_cr: false };
    let mut number = 0;
    while let Some(line) = lines.next()? {
        number += 1;
        if number == 1 && line.contains(&0) {
            return Err(io::Error::other(
                "this is binary data, or UTF-16 without a byte order mark; save it as UTF-8",
            ));
        }
        let (mut row, first) = (String::from_utf8_lossy(line).into_owned(), number);
        while number - first < MAX_CELL_LINES
            && rows.is_unfinished(&row)
            && let Some(line) = lines.next()?
        {
            number += 1;
            row.extend([" ", &String::from_utf8_lossy(line)]);
        }
        let outcome = if row.len() > MAX_LINE_BYTES {
            Err("the line is longer than 64 KiB".to_owned())
        } else if rows.is_unfinished(&row) {
            Err(format!("a quote is not closed, so all up to line {number} is passed over"))
        } else {
            rows.read(&row)
        };
        match outcome {
            Ok(items) => items.into_iter().try_for_each(&mut *send)?,
            Err(message) => send(Item::Bad(BadLine { file: file.into(), line: first, message }))?,
        }
    }
    Ok(())
}

/// Lines that end in LF, CRLF or CR. Of an endless one, only the start is kept.
struct Lines<'a> {
    text: &'a mut dyn BufRead,
    bytes: Vec<u8>,
    follows_cr: bool,
}

impl Lines<'_> {
    fn next(&mut self) -> io::Result<Option<&[u8]>> {
        self.bytes.clear();
        loop {
            let buffer = self.text.fill_buf()?;
            if buffer.is_empty() {
                return Ok((!self.bytes.is_empty()).then_some(&self.bytes));
            }
            if std::mem::take(&mut self.follows_cr) && buffer[0] == b'\n' {
                self.text.consume(1);
                continue;
            }
            let end = buffer.iter().position(|byte| matches!(byte, b'\n' | b'\r'));
            let length = end.unwrap_or(buffer.len());
            if self.bytes.len() <= MAX_LINE_BYTES {
                self.bytes.extend_from_slice(&buffer[..length]);
            }
            self.follows_cr = buffer.get(length) == Some(&b'\r');
            self.text.consume(length + usize::from(end.is_some()));
            if end.is_some() {
                return Ok(Some(&self.bytes));
            }
        }
    }
}
