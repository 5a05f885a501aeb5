//! Which parts of a file are commands, which are code, and which only prose or data.

use std::collections::HashSet;

use super::hosts::scan_urls;
use super::programs::{ORDINARY_VARIABLES, SHELLS, WELL_KNOWN};
use super::shell::Lexer;
use super::{ReachKind, code};
use crate::findings::collector::Collector;
use crate::findings::fences::{Fences, Part, numbered_lines, spans};
use crate::findings::words::Words;

/// How deep commands may stand in each other, as in `sh -c "echo $(date)"`.
pub(super) const MAX_DEPTH: usize = 8;
/// How many of a file's own variables and functions are remembered.
const MAX_DEFINED: usize = 1000;

static CODE: Words = Words::new(
    "c cjs cpp cs csharp go golang java javascript jl js jsx julia kotlin kt lua mjs mts node perl php pl py python python3 r rb rs
    ruby rust swift ts tsx typescript",
);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Language {
    Shell,
    /// PowerShell or cmd.
    Windows,
    /// Commands among other lines, such as their output.
    Transcript,
    Code,
    Data,
}

impl Language {
    /// By a file's extension or a block's label.
    fn named(name: &str) -> Self {
        match name {
            "!" | "command" | "shell" | "shellscript" => Self::Shell,
            "bat" | "batch" | "cmd" | "powershell" | "ps1" | "psm1" | "pwsh" => Self::Windows,
            "" | "console" | "plaintext" | "shell-session" | "terminal" | "text" => {
                Self::Transcript
            }
            _ if SHELLS.has(name) => Self::Shell,
            _ if CODE.has(name) => Self::Code,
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
}

impl<'a, 'b> Reader<'a, 'b> {
    fn new(collector: &'a mut Collector<'b>) -> Self {
        Self { collector, depth: 0, defined: HashSet::new() }
    }

    pub(super) fn define(&mut self, name: &str) {
        if self.defined.len() < MAX_DEFINED {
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
        if is_name && !ORDINARY_VARIABLES.has(name) {
            self.collector.reach(ReachKind::Variable, name, line);
        }
    }

    /// Reads `text`, which starts on `line`.
    pub(super) fn read(&mut self, text: &str, language: Language, line: usize) {
        self.depth += 1;
        match language {
            _ if self.depth > MAX_DEPTH => scan_urls(text, ReachKind::Host, line, self.collector),
            Language::Shell => Lexer::new(text, line, false).commands(None, self),
            Language::Windows => Lexer::new(text, line, true).commands(None, self),
            Language::Transcript => self.transcript(text, line),
            Language::Code => code::scan(text, line, self),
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
        for (offset, line, number) in numbered_lines(text) {
            match fences.next(line) {
                Part::Prose => self.prose(line, number),
                Part::Opening(label) => {
                    block = Some((
                        Language::named(&label.to_ascii_lowercase()),
                        offset + line.len(),
                        number + 1,
                    ));
                }
                Part::Code => {}
                Part::Closing => {
                    if let Some((language, start, first_line)) = block.take() {
                        self.block(&text[start..offset], language, first_line);
                    }
                }
            }
        }
        if let Some((language, start, first_line)) = block {
            self.block(&text[start..], language, first_line);
        }
    }

    fn block(&mut self, text: &str, language: Language, line: usize) {
        let has_prompt = language == Language::Shell && text.trim_start().starts_with("$ ");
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

/// Whether `text` is a well-known program, or a script, with an argument.
fn starts_like_command(text: &str) -> bool {
    let mut words = text.split_ascii_whitespace();
    let is_program =
        |word: &str| WELL_KNOWN.has(word) || word.starts_with("./") && !word.ends_with('/');
    words.next().is_some_and(is_program) && words.next().is_some()
}

pub(in crate::findings) fn scan_file(
    text: &str,
    is_text: bool,
    is_executable: bool,
    collector: &mut Collector<'_>,
) {
    if collector.file().is_markdown() {
        return Reader::new(collector).markdown(text);
    }
    let shebang = text.strip_prefix("#!").and_then(|rest| rest.lines().next());
    let is_shell = |line: &str| line.split(['/', ' ']).any(|word| SHELLS.has(word));
    let language = match (shebang, Language::named(&collector.file().extension())) {
        (Some(line), _) if is_shell(line) => Language::Shell,
        (Some(_), _) => Language::Code,
        (None, Language::Data | Language::Transcript) if !is_text => return,
        // A shell runs an executable that names no interpreter.
        (None, Language::Transcript) if is_executable => Language::Shell,
        (None, language) => language,
    };
    Reader::new(collector).read(text, language, 1);
}

/// Reads a command that configuration gives on `line`.
pub(in crate::findings) fn scan_command(command: &str, line: usize, collector: &mut Collector<'_>) {
    // Its own line breaks are not the file's.
    let command = command.replace("\\\n", " ");
    let mut reader = Reader::new(collector);
    for part in command.lines() {
        reader.read(part, Language::Shell, line);
    }
}

/// Reads a URL or a header that configuration gives on `line`, in which `${NAME}` is filled in.
pub(in crate::findings) fn scan_address(text: &str, line: usize, collector: &mut Collector<'_>) {
    scan_urls(&text.replace('\n', " "), ReachKind::Host, line, collector);
    let mut reader = Reader::new(collector);
    for placeholder in text.split("${").skip(1) {
        reader.variable(placeholder.split(['}', ':']).next().unwrap_or_default(), line);
    }
}
