//! Which parts of a file are commands, which are code, and which only prose or data.

use std::collections::{HashMap, HashSet};

use super::code::{Comments, Value};
use super::hosts::scan_urls;
use super::programs::{ORDINARY_VARIABLES, SHELLS, WELL_KNOWN, assignment};
use super::shell::Lexer;
use super::{ReachKind, code, manifests};
use crate::findings::collector::Collector;
use crate::findings::fences::{Fences, Part, numbered_lines, spans};
use crate::findings::words::Words;

/// How deep commands may stand in each other, as in `sh -c "echo $(date)"`.
pub(super) const MAX_DEPTH: usize = 8;
/// How many of a file's own variables and functions are remembered.
const MAX_DEFINED: usize = 1000;
/// The most that is remembered of a variable's name and strings.
const MAX_HELD_BYTES: usize = 4096;
/// Variables give back at most this many times the size of their file, however often they are used.
const RECALL_FACTOR: usize = 16;

static HASH_CODE: Words = Words::new("jl julia perl pl py python python2 python3 r rb ruby");
static SLASH_CODE: Words = Words::new(
    "bun c cjs cpp cs csharp cts deno go golang java javascript js jsx kotlin kt mjs mts node rs rust swift ts tsx typescript",
);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Language {
    Shell,
    /// PowerShell or cmd.
    Windows,
    /// Commands among other lines, such as their output.
    Transcript,
    Code(Comments),
    Data,
}

impl Language {
    /// By a file's extension, a block's label or an interpreter's name.
    pub(super) fn named(name: &str) -> Self {
        match name {
            "!" | "command" | "shell" | "shellscript" => Self::Shell,
            "bat" | "batch" | "cmd" | "powershell" | "ps" | "ps1" | "psm1" | "pwsh" => {
                Self::Windows
            }
            "" | "console" | "plaintext" | "shell-session" | "terminal" | "text" => {
                Self::Transcript
            }
            _ if SHELLS.has(name) => Self::Shell,
            _ if HASH_CODE.has(name) => Self::Code(Comments::Hash),
            _ if SLASH_CODE.has(name) => Self::Code(Comments::Slashes),
            "lua" | "php" => Self::Code(Comments::Both),
            _ => Self::Data,
        }
    }
}

/// Reads the commands and the code of one file.
pub(super) struct Reader<'a, 'b> {
    pub(super) collector: &'a mut Collector<'b>,
    pub(super) depth: usize,
    /// The variables and functions that the file has set so far.
    defined: HashSet<String>,
    /// The strings that its variables hold.
    held: HashMap<String, Value>,
    /// How many more bytes of those may be given back.
    recall_room: usize,
}

impl<'a, 'b> Reader<'a, 'b> {
    fn new(text: &str, collector: &'a mut Collector<'b>) -> Self {
        let recall_room = text.len().saturating_mul(RECALL_FACTOR);
        Self { collector, depth: 0, defined: HashSet::new(), held: HashMap::new(), recall_room }
    }

    pub(super) fn hold(&mut self, name: &str, value: Value) {
        if name.len() > MAX_HELD_BYTES {
            return;
        }
        self.held.remove(name);
        if (1..=MAX_HELD_BYTES).contains(&size(&value)) && self.held.len() < MAX_DEFINED {
            self.held.insert(name.to_owned(), value);
        }
    }

    pub(super) fn recall(&mut self, name: &str) -> Value {
        let Some(value) = self.held.get(name).filter(|_| self.recall_room > 0) else {
            return Value::new();
        };
        self.recall_room = self.recall_room.saturating_sub(size(value));
        value.clone()
    }

    /// A script may call a function above the line that defines it.
    fn define_functions(&mut self, text: &str) {
        for line in text.lines().map(str::trim_start) {
            let named = line.strip_prefix("function ").and_then(|it| it.split([' ', '(']).next());
            if let Some(name) = named.or_else(|| Some(line.split_once("()")?.0.trim_end())) {
                self.define(name);
            }
        }
    }

    pub(super) fn define(&mut self, name: &str) {
        if self.defined.len() < MAX_DEFINED && !name.contains(' ') {
            self.defined.insert(name.to_owned());
        }
    }

    pub(super) fn is_defined(&self, name: &str) -> bool {
        self.defined.contains(name)
    }

    pub(super) fn variable(&mut self, name: &str, line: usize) {
        let is_name = name.len() > 1
            && !name.starts_with(|c: char| c.is_ascii_digit())
            && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        if is_name && !ORDINARY_VARIABLES.has(&name.to_ascii_uppercase()) {
            self.collector.reach(ReachKind::Variable, name, line);
        }
    }

    /// Reads `text`, which starts on `line`.
    pub(super) fn read(&mut self, text: &str, language: Language, line: usize) {
        self.depth += 1;
        match language {
            _ if self.depth > MAX_DEPTH => scan_urls(text, ReachKind::Host, line, self.collector),
            Language::Shell => {
                self.define_functions(text);
                Lexer::new(text, line, false).commands(None, self);
            }
            Language::Windows => Lexer::new(text, line, true).commands(None, self),
            Language::Transcript => self.transcript(text, line),
            Language::Code(comments) => code::scan(text, comments, line, self),
            Language::Data => scan_urls(text, ReachKind::Link, line, self.collector),
        }
        self.depth -= 1;
    }

    fn transcript(&mut self, text: &str, first_line: usize) {
        // Where the command starts that a backslash continues.
        let mut start = None;
        for (offset, line, number) in numbered_lines(text) {
            let (from, number) = *start.get_or_insert((offset, number));
            let end = offset + line.len();
            if !line.trim_end().ends_with('\\') || end == text.len() {
                start = None;
                let whole = text[from..end].trim_start();
                let command =
                    whole.strip_prefix("$ ").or(starts_like_command(whole).then_some(whole));
                let language = if command.is_some() { Language::Shell } else { Language::Data };
                self.read(command.unwrap_or(whole), language, first_line + number - 1);
            }
        }
    }

    fn markdown(&mut self, text: &str) {
        let mut fences = Fences::default();
        // The language, offset and first line of the open block.
        let mut block = None;
        let mut is_quoted = false;
        for (offset, line, number) in numbered_lines(text) {
            match fences.next(line) {
                Part::Prose => self.prose(line, number),
                Part::Opening(label) => {
                    is_quoted = line.trim_start().starts_with('>');
                    block = Some((
                        Language::named(&label.to_ascii_lowercase()),
                        offset + line.len(),
                        number + 1,
                    ));
                }
                Part::Code => {}
                Part::Closing => {
                    if let Some((language, start, first_line)) = block.take() {
                        self.block(&text[start..offset], language, is_quoted, first_line);
                    }
                }
            }
        }
        if let Some((language, start, first_line)) = block {
            self.block(&text[start..], language, is_quoted, first_line);
        }
    }

    fn block(&mut self, text: &str, language: Language, is_quoted: bool, line: usize) {
        if is_quoted {
            let lines = text.split_inclusive('\n').map(|it| it.trim_start_matches([' ', '>']));
            return self.block(&lines.collect::<String>(), language, false, line);
        }
        let first = text.lines().map(str::trim).find(|it| !it.is_empty() && !it.starts_with('#'));
        let has_prompt =
            language == Language::Shell && first.is_some_and(|it| it.starts_with("$ "));
        self.read(text, if has_prompt { Language::Transcript } else { language }, line);
    }

    fn prose(&mut self, line: &str, number: usize) {
        let mut runs_on_load = false;
        for (_, span, is_code) in spans(line) {
            let is_command = is_code && (runs_on_load || starts_like_command(span));
            if is_command {
                self.read(span, Language::Shell, number);
            } else {
                scan_urls(span, ReachKind::Link, number, self.collector);
            }
            runs_on_load = !is_code && span.ends_with('!');
        }
    }
}

/// About the memory that `value` takes.
fn size(value: &[String]) -> usize {
    value.iter().map(|text| size_of::<String>() + text.len()).sum()
}

/// Whether `text` is a well-known program, or a script, with an argument.
pub(super) fn starts_like_command(text: &str) -> bool {
    let mut words = text.split_ascii_whitespace().skip_while(|word| assignment(word).is_some());
    let (Some(program), Some(argument)) = (words.next(), words.next()) else { return false };
    match program {
        "cd" | "export" => text.contains("&&") || text.contains("; "),
        "go" => matches!(argument, "get" | "install" | "run"),
        _ if program.starts_with("./") => !program.ends_with('/'),
        _ if program.starts_with("scripts/") => {
            program.rsplit('.').next() == Some("sh") && argument != "#"
        }
        _ => WELL_KNOWN.has(program),
    }
}

pub(in crate::findings) fn scan_file(
    text: &str,
    is_text: bool,
    is_executable: bool,
    collector: &mut Collector<'_>,
) {
    if collector.file().is_markdown() {
        return Reader::new(text, collector).markdown(text);
    }
    manifests::scan(text, collector);
    let shebang = text.strip_prefix("#!").and_then(|rest| rest.lines().next());
    let is_shell = |line: &str| line.split(['/', ' ']).any(|word| SHELLS.has(word));
    let language = match (shebang, Language::named(&collector.file().extension())) {
        (Some(line), _) if is_shell(line) => Language::Shell,
        (Some(line), _) => (line.split(['/', ' ', '.']).map(Language::named))
            .find(|language| matches!(language, Language::Code(_) | Language::Windows))
            .unwrap_or(Language::Code(Comments::Both)),
        (None, Language::Data | Language::Transcript) if !is_text => return,
        // A shell runs an executable that names no interpreter.
        (None, Language::Transcript) if is_executable => Language::Shell,
        (None, language) => language,
    };
    Reader::new(text, collector).read(text, language, 1);
}

/// Reads a command that configuration gives on `line`.
pub(in crate::findings) fn scan_command(command: &str, line: usize, collector: &mut Collector<'_>) {
    // Its own line breaks are not the file's.
    let command = command.replace("\\\n", " ");
    let mut reader = Reader::new(&command, collector);
    for part in command.lines() {
        reader.read(part, Language::Shell, line);
    }
}

/// Reads a URL or a header that configuration gives on `line`, in which `${NAME}` is filled in.
pub(in crate::findings) fn scan_address(text: &str, line: usize, collector: &mut Collector<'_>) {
    scan_urls(&text.replace('\n', " "), ReachKind::Host, line, collector);
    let mut reader = Reader::new(text, collector);
    for placeholder in text.split("${").skip(1) {
        reader.variable(placeholder.split(['}', ':']).next().unwrap_or_default(), line);
    }
}
