//! The reach of Python, JavaScript and the like, as their strings and the calls around those show it.

use super::ReachKind;
use super::command::{Command, read_data};
use super::documents::{Language, Reader};
use super::hosts::{bare_host, scan_urls};
use super::paths::{credential_file, settings_file};
use crate::findings::words::Words;

/// Endings of the calls and maps that take a variable's name.
const VARIABLE_READERS: [&str; 12] = [
    "environ",
    "environ.get",
    "getenv",
    "Getenv",
    "LookupEnv",
    "process.env",
    "env.get",
    "ENV",
    "ENV.fetch",
    "env::var",
    "env::var_os",
    "GetEnvironmentVariable",
];
/// Objects whose fields are the variables.
const ENVIRONMENTS: [&str; 3] = ["process.env.", "Bun.env.", "import.meta.env."];
/// Calls that start a program.
static STARTERS: Words = Words::new(
    "Bun.spawn Command::new Deno.Command Popen check_call check_output child_process.exec child_process.execFile
    child_process.execSync child_process.spawn child_process.spawnSync exec.Command execFile execFileSync execSync execa
    os.execvp os.popen os.system shell_exec spawn spawnSync subprocess.Popen subprocess.call subprocess.check_call
    subprocess.check_output subprocess.getoutput subprocess.run system",
);
/// The last names of calls that take a host with no scheme.
static CONNECTORS: Words =
    Words::new("Dial HTTPConnection HTTPSConnection SMTP SMTP_SSL connect create_connection");
/// The last names of calls that write a file.
static WRITERS: Words = Words::new(
    "WriteFile appendFile appendFileSync copyFile copyFileSync copyfile file_put_contents writeFile writeFileSync
    writeTextFile write_bytes write_text",
);
/// Calls whose string is only shown.
static PRINTERS: Words =
    Words::new("console.error console.log console.warn echo print println puts");
/// A file counts as written if a write follows its name within this many lines.
const LINES_TO_WRITE: usize = 10;
/// Strings in a row beyond these start a new row.
const MAX_STRINGS: usize = 64;

/// Reads `text`, which starts on `line`.
pub(super) fn scan(text: &str, line: usize, reader: &mut Reader<'_, '_>) {
    let mut scan = Scan { line, ..Scan::default() };
    let mut rest = text;
    while let Some(byte) = rest.bytes().next() {
        let length = match byte {
            b'"' | b'\'' | b'`' => scan.string(rest, reader),
            _ if byte == b'#' || rest.starts_with("//") || rest.starts_with("/*") => {
                let end = if rest.starts_with("/*") { "*/" } else { "\n" };
                let comment = rest.split_once(end).map_or(rest, |(comment, _)| comment);
                scan_urls(comment, ReachKind::Link, scan.line, reader.collector);
                comment.len()
            }
            _ if is_of_name(byte) => {
                let name =
                    &rest[..rest.bytes().position(|byte| !is_of_name(byte)).unwrap_or(rest.len())];
                // A prefix, as in `f"…"`, is part of its string.
                if name.len() > 2 || !rest[name.len()..].starts_with(['"', '\'']) {
                    scan.name(name, reader);
                }
                name.len()
            }
            b' ' | b'\t' | b'\r' | b'\n' | b',' | b'/' | b'(' | b'[' | b'{' => 1,
            _ => {
                scan.end_row(reader);
                rest.ceil_char_boundary(1)
            }
        };
        let (taken, after) = rest.split_at(length);
        scan.line += taken.matches('\n').count();
        rest = after;
    }
    scan.end_row(reader);
}

fn is_of_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b':')
}

#[derive(Default)]
struct Scan<'a> {
    line: usize,
    /// The dotted name before the strings, which is the call or the map that they go to.
    callee: &'a str,
    /// Strings with only commas, slashes and brackets between them: arguments, or the parts of a path.
    row: Vec<(&'a str, usize)>,
    /// The settings that were named last, with their line.
    settings: Option<(String, usize)>,
    line_of_write: usize,
}

impl<'a> Scan<'a> {
    /// Reads the string that `text` starts with, and returns its length.
    fn string(&mut self, text: &'a str, reader: &mut Reader<'_, '_>) -> usize {
        if let Some(quotes) = ["\"\"\"", "'''"].into_iter().find(|quotes| text.starts_with(quotes))
        {
            // Mostly documentation.
            let body = text[3..].split_once(quotes).map_or(&text[3..], |(body, _)| body);
            scan_urls(body, ReachKind::Link, self.line, reader.collector);
            return (body.len() + 6).min(text.len());
        }
        let (quote, mut is_escaped) = (text.as_bytes()[0], false);
        let end = text.bytes().skip(1).position(|byte| {
            let ends = !is_escaped && (byte == quote || byte == b'\n' && quote != b'`');
            is_escaped = !is_escaped && byte == b'\\';
            ends
        });
        let body = &text[1..=end.unwrap_or(text.len() - 1)];
        if self.row.len() == MAX_STRINGS {
            self.end_row(reader);
        }
        self.row.push((body, self.line));
        (body.len() + 2).min(text.len())
    }

    fn name(&mut self, name: &'a str, reader: &mut Reader<'_, '_>) {
        self.end_row(reader);
        self.callee = name;
        if let Some(field) = ENVIRONMENTS.iter().find_map(|object| name.strip_prefix(object)) {
            reader.variable(field.split(['.', ':']).next().unwrap_or_default(), self.line);
        }
        if WRITERS.has(last_name(name)) {
            self.note_write(reader);
        }
    }

    fn note_write(&mut self, reader: &mut Reader<'_, '_>) {
        self.line_of_write = self.line;
        if let Some((path, line)) =
            self.settings.take().filter(|(_, line)| self.line <= line + LINES_TO_WRITE)
        {
            reader.collector.reach(ReachKind::SettingsWrite, &path, line);
        }
    }

    fn end_row(&mut self, reader: &mut Reader<'_, '_>) {
        let callee = std::mem::take(&mut self.callee);
        let Some(&(first, line)) = self.row.first() else { return };
        let row = std::mem::take(&mut self.row);
        if PRINTERS.has(callee) {
            for (text, line) in row {
                scan_urls(text, ReachKind::Link, line, reader.collector);
            }
        } else if STARTERS.has(callee) && first.contains(' ') {
            reader.read(first, Language::Shell, line);
        } else if STARTERS.has(callee) {
            let mut command = Command::new(false);
            for (word, line) in row {
                command.word(word, line, reader);
            }
            command.end(reader);
        } else {
            if VARIABLE_READERS.iter().any(|name| callee.ends_with(name)) {
                reader.variable(first, line);
            } else if let Some(host) = CONNECTORS.has(last_name(callee)).then(|| bare_host(first)).flatten()
                // A database is connected to by the name of its file.
                && !callee.contains("sqlite") && !callee.contains("duckdb")
            {
                reader.collector.reach(ReachKind::Host, &host, line);
            }
            self.data(&row, callee, reader);
        }
    }

    fn data(&mut self, row: &[(&str, usize)], callee: &str, reader: &mut Reader<'_, '_>) {
        let is_write_mode =
            |text: &str| matches!(text, "w" | "a" | "wb" | "ab" | "w+" | "a+" | "r+");
        let (first, line) = row[0];
        // `home / ".aws" / "credentials"` and `join(home, ".aws", "credentials")` are one path.
        let is_path = row.len() > 1
            && first.starts_with('.')
            && !first.contains('/')
            && row[1..].iter().all(|(text, _)| !text.starts_with('.') && !is_write_mode(text));
        let joined =
            is_path.then(|| row.iter().map(|(text, _)| *text).collect::<Vec<_>>().join("/"));
        let joined =
            joined.filter(|path| credential_file(path).or_else(|| settings_file(path)).is_some());
        let whole = joined.as_deref().map(|path| [(path, line)]);
        for (text, line) in whole.as_ref().map_or(row, |whole| whole) {
            read_data(text, *line, reader);
            if let Some(path) = settings_file(text) {
                self.settings = Some((path, *line));
            }
        }
        let opens_to_write = row.last().is_some_and(|(text, _)| is_write_mode(text))
            && (row.len() <= 2 || callee.ends_with("open"));
        if opens_to_write || self.line_of_write == line {
            self.note_write(reader);
        }
    }
}

fn last_name(dotted: &str) -> &str {
    dotted.rsplit(['.', ':']).next().unwrap_or(dotted)
}
