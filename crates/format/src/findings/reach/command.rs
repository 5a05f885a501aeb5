//! What one command reaches. It gets a word at a time, so a line of any length takes little memory.

use super::ReachKind;
use super::documents::{Language, Reader};
use super::hosts::{bare_host, scan_urls};
use super::paths::{credential_file, settings_file};
use super::programs::{
    AGENTS, COPIERS, INTERPRETERS, KEYWORDS, NETWORK_CLIENTS, OPTIONS_WITH_DATA,
    OPTIONS_WITH_VALUE, PACKAGE_MANAGERS, PACKAGE_RUNNERS, PRINTERS, SHELLS, UNREMARKABLE,
    WELL_KNOWN, WRAPPERS, WRITERS, package_name, program_name,
};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Stage {
    /// The program is still to come.
    #[default]
    Start,
    /// The same, after a program such as `sudo`.
    Wrapped,
    Arguments,
    /// The next argument is a package, as after `npx`.
    OnePackage,
    /// All further arguments are.
    Packages,
}

#[derive(Default)]
pub(super) struct Command {
    /// Whether only a well-known name counts as a program.
    is_doubtful: bool,
    stage: Stage,
    /// In lower case.
    program: String,
    /// How many arguments that are no options it has had.
    operands: usize,
    previous: String,
    edits_in_place: bool,
    /// The settings that it writes if no further argument follows, with their line.
    destination: Option<(String, usize)>,
}

impl Command {
    pub(super) fn new(is_doubtful: bool) -> Self {
        Self { is_doubtful, ..Self::default() }
    }

    /// Whether the next word would be its program.
    pub(super) fn is_at_start(&self) -> bool {
        self.stage == Stage::Start
    }

    pub(super) fn program(&self) -> &str {
        &self.program
    }

    /// The language of what it reads from its input.
    pub(super) fn input_language(&self) -> Language {
        match self.program.as_str() {
            program if SHELLS.has(program) => Language::Shell,
            program if INTERPRETERS.has(program) => Language::Code,
            _ => Language::Data,
        }
    }

    pub(super) fn word(&mut self, word: &str, line: usize, reader: &mut Reader<'_, '_>) {
        if matches!(self.stage, Stage::Start | Stage::Wrapped) {
            self.leading_word(word, line, reader);
        } else {
            self.argument(word, line, reader);
        }
        self.previous.clear();
        self.previous.push_str(word);
    }

    /// Ends the command, and makes ready for the next.
    pub(super) fn end(&mut self, reader: &mut Reader<'_, '_>) {
        if let Some((path, line)) = self.destination.take() {
            reader.collector.reach(ReachKind::SettingsWrite, &path, line);
        }
        if self.stage != Stage::Start {
            *self = Self::new(self.is_doubtful);
        }
    }

    fn leading_word(&mut self, word: &str, line: usize, reader: &mut Reader<'_, '_>) {
        if let Some((name, value)) = assignment(word) {
            reader.define(name);
            return read_data(value, line, reader);
        }
        let is_wrappers_own =
            word.starts_with(|c: char| c == '-' || c.is_ascii_digit()) || self.previous == "-u";
        if self.stage == Stage::Wrapped
            && self.previous == "command"
            && word.eq_ignore_ascii_case("-v")
        {
            self.stage = Stage::Arguments;
            return;
        }
        if KEYWORDS.has(word) || self.stage == Stage::Wrapped && is_wrappers_own {
            return;
        }
        self.stage = Stage::Arguments;
        let Some(name) = program_name(word) else { return read_data(word, line, reader) };
        self.program = name.to_ascii_lowercase();
        // A capital starts a sentence or a title, unless it is a script's name.
        let is_plausible = !self.is_doubtful && (name == self.program || word.contains('/'));
        let is_program = WELL_KNOWN.has(&self.program)
            || word.starts_with("./")
            || is_plausible && !reader.is_defined(name);
        if is_program && !UNREMARKABLE.has(&self.program) {
            reader.collector.reach(ReachKind::Program, name, line);
        }
        if WRAPPERS.has(&self.program) {
            self.stage = Stage::Wrapped;
        } else if PACKAGE_RUNNERS.has(&self.program) {
            self.stage = Stage::OnePackage;
        }
    }

    fn argument(&mut self, word: &str, line: usize, reader: &mut Reader<'_, '_>) {
        let (program, previous) = (self.program.as_str(), self.previous.as_str());
        if PRINTERS.has(program) {
            return scan_urls(word, ReachKind::Link, line, reader.collector);
        }
        let is_inline_code = previous.starts_with('-')
            && !previous.starts_with("--")
            && previous.ends_with(['c', 'e']);
        if program == "eval" {
            return reader.read(word, Language::Shell, line);
        } else if is_inline_code
            && self.input_language() != Language::Data
            && word.contains([' ', '('])
        {
            return reader.read(word, self.input_language(), line);
        }
        let is_download_target =
            matches!(program, "curl" | "wget") && matches!(previous, "-o" | "-O" | "--output");
        if WRITERS.has(program)
            || self.edits_in_place
            || is_download_target && !word.contains("://")
        {
            return write(word, line, reader);
        }
        read_data(word, line, reader);
        if word.starts_with('-') {
            self.edits_in_place =
                matches!(program, "sed" | "perl") && (word.starts_with("-i") || word == "-pi");
            return;
        }
        self.operands += 1;
        if COPIERS.has(program) || program == "git" && previous.contains("://") {
            self.destination = settings_file(word).map(|path| (path, line));
        }
        let is_remote = matches!(program, "git" | "rsync" | "scp")
            && word.contains(':')
            && (program != "git" || word.contains('@'));
        let is_address = NETWORK_CLIENTS.has(program) && !OPTIONS_WITH_DATA.has(previous);
        if let Some(host) =
            ((is_remote || is_address) && !word.contains(' ')).then(|| bare_host(word)).flatten()
        {
            reader.collector.reach(ReachKind::Host, &host, line);
        }
        match (program, previous, word) {
            ("for" | "select" | "function", ..) if self.operands == 1 => reader.define(word),
            ("read" | "local" | "declare" | "readonly" | "mapfile", ..) => {
                reader.define(assignment(word).map_or(word, |(name, _)| name));
            }
            ("printenv", ..) => reader.variable(word, line),
            (_, "mcp", "add" | "add-json")
            | (_, "config", "set" | "add")
            | (_, "plugin", "install")
                if AGENTS.has(program) =>
            {
                let name = format!("the settings of {program} ({previous} {word})");
                reader.collector.reach(ReachKind::SettingsWrite, &name, line);
            }
            (_, "-m", "pip") => (self.program, self.operands) = ("pip".to_owned(), 0),
            _ => self.package(word, line, reader),
        }
    }

    fn package(&mut self, word: &str, line: usize, reader: &mut Reader<'_, '_>) {
        let is_verb = self.operands == 1
            || self.operands == 2 && matches!(&*self.previous, "pip" | "tool" | "global");
        match self.stage {
            Stage::OnePackage | Stage::Packages if OPTIONS_WITH_VALUE.has(&self.previous) => {}
            Stage::OnePackage | Stage::Packages => {
                if let Some(name) = package_name(word) {
                    reader.collector.reach(ReachKind::Package, name, line);
                }
                if self.stage == Stage::OnePackage {
                    self.stage = Stage::Arguments;
                }
            }
            _ if is_verb && PACKAGE_MANAGERS.has(&self.program) => {
                match (self.program.as_str(), word) {
                    (_, "install" | "add" | "i") | ("go", "get") | ("composer", "require") => {
                        self.stage = Stage::Packages;
                    }
                    (_, "dlx") | ("pipx", "run") => self.stage = Stage::OnePackage,
                    _ => {}
                }
            }
            _ => {}
        }
    }
}

/// Reports the hosts and the credentials that a command is given.
pub(super) fn read_data(word: &str, line: usize, reader: &mut Reader<'_, '_>) {
    scan_urls(word, ReachKind::Host, line, reader.collector);
    socket(word, line, reader);
    if let Some(path) = credential_file(word) {
        reader.collector.reach(ReachKind::CredentialFile, &path, line);
    }
}

/// Reports what it means that a command writes to the file `word`.
pub(super) fn write(word: &str, line: usize, reader: &mut Reader<'_, '_>) {
    socket(word, line, reader);
    if let Some(path) = settings_file(word) {
        reader.collector.reach(ReachKind::SettingsWrite, &path, line);
    }
}

/// Bash opens a connection for the file `/dev/tcp/HOST/PORT`.
fn socket(word: &str, line: usize, reader: &mut Reader<'_, '_>) {
    let address = word.strip_prefix("/dev/tcp/").or(word.strip_prefix("/dev/udp/"));
    if let Some(host) = address.and_then(bare_host) {
        reader.collector.reach(ReachKind::Host, &host, line);
    }
}

fn assignment(word: &str) -> Option<(&str, &str)> {
    let (name, value) = word.split_once('=')?;
    let name = name.trim_end_matches('+');
    let is_name =
        !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    is_name.then_some((name, value))
}
