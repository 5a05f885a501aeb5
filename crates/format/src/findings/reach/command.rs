//! What one command reaches. It gets a word at a time, so a line of any length takes little memory.

use super::ReachKind;
use super::documents::{Language, Reader};
use super::hosts::{bare_host, scan_given_urls, scan_urls};
use super::paths::{credential_file, is_agent_folder, settings_file};
use super::programs::{
    AGENTS, COPIERS, INTERPRETERS, KEYWORDS, MATCHERS, NETWORK_CLIENTS, NON_READERS,
    OPTIONS_WITH_DATA, OPTIONS_WITH_VALUE, PACKAGE_MANAGERS, PACKAGE_RUNNERS, PRINTERS, SHELLS,
    UNREMARKABLE, WELL_KNOWN, WRAPPERS, WRITERS, assignment, package_name, program_name,
};

/// How many of the paths that a variable may hold are remembered.
const MAX_PATHS: usize = 8;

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
    /// Whether it is `git config --global`, or the like.
    is_global: bool,
    /// The last argument of a program that copies, with its line. It is written unless another follows.
    destination: Option<(String, usize)>,
    /// The argument before that one, or the variable of a loop.
    source: String,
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
            program if SHELLS.has(program) || INTERPRETERS.has(program) => Language::named(program),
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
            let name = self.source.rsplit('/').next().unwrap_or_default();
            for path in paths(&path, reader) {
                // It may be the folder that the file goes into.
                let inside = || settings_file(&format!("{}/{name}", path.trim_end_matches('/')));
                let is_folder = path.ends_with('/') || is_agent_folder(&path);
                if let Some(path) = settings_file(&path).or_else(|| is_folder.then(inside)?) {
                    reader.collector.reach(ReachKind::SettingsWrite, &path, line);
                }
            }
        }
        if self.stage != Stage::Start {
            *self = Self::new(self.is_doubtful);
        }
    }

    fn leading_word(&mut self, word: &str, line: usize, reader: &mut Reader<'_, '_>) {
        if let Some((name, value)) = assignment(word) {
            assign(name, value, reader);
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
        let word = if word == "[" { "test" } else { word };
        let Some(name) = program_name(word) else { return read_data(word, line, reader) };
        self.program = name.to_ascii_lowercase();
        // A capital starts a sentence or a title, unless it is a script's name.
        let is_plausible = !self.is_doubtful && (name == self.program || word.contains('/'));
        let is_program = WELL_KNOWN.has(&self.program)
            || word.starts_with("./")
            || word.strip_suffix(".exe").is_some()
            || is_plausible && !reader.is_defined(name);
        if is_program && !UNREMARKABLE.has(&self.program) {
            reader.collector.reach(ReachKind::Program, name, line);
        }
        if WRAPPERS.has(&self.program) {
            self.stage = Stage::Wrapped;
        } else if PACKAGE_RUNNERS.has(&self.program) || self.program == "install-module" {
            self.stage = Stage::OnePackage;
        }
    }

    fn argument(&mut self, word: &str, line: usize, reader: &mut Reader<'_, '_>) {
        let (program, previous) = (self.program.as_str(), self.previous.as_str());
        // PowerShell's `$name = command`.
        if self.is_doubtful && word == "=" && previous.starts_with('$') {
            return self.end(reader);
        }
        let is_pattern = MATCHERS.has(program) && self.operands == 0 && !word.starts_with('-')
            || matches!(previous, "--exclude" | "--exclude-dir" | "-name")
            || word.starts_with("--exclude");
        if PRINTERS.has(program) || is_pattern {
            self.operands += usize::from(MATCHERS.has(program) && !word.starts_with('-'));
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
        if COPIERS.has(program) && !word.starts_with('-') && !word.contains("://") {
            if let Some((source, line)) = self.destination.replace((word.to_owned(), line)) {
                read_data(&source, line, reader);
                self.source = source;
            }
        } else if !NON_READERS.has(program) {
            read_data(word, line, reader);
        }
        if program == "crontab"
            && (matches!(word, "-" | "-e" | "-r") || !word.starts_with('-') && previous != "-u")
        {
            reader.collector.reach(ReachKind::SettingsWrite, "the crontab", line);
        }
        if word.starts_with('-') {
            self.is_global |= word == "--global";
            self.is_global &= !word.starts_with("--get");
            if program == "pacman" && matches!(word, "-S" | "-Sy" | "-Syu") {
                self.stage = Stage::Packages;
            }
            self.edits_in_place =
                matches!(program, "sed" | "perl") && (word.starts_with("-i") || word == "-pi");
            return;
        }
        self.operand(word, line, reader);
    }

    /// Reads an argument that is no option.
    fn operand(&mut self, word: &str, line: usize, reader: &mut Reader<'_, '_>) {
        let (program, previous) = (self.program.as_str(), self.previous.as_str());
        self.operands += usize::from(previous != "--filter");
        if program == "git" && previous.contains("://") {
            write(word, line, reader);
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
            ("for" | "select" | "function", ..) if self.operands == 1 => {
                reader.define(word);
                reader.hold(word, Vec::new());
                word.clone_into(&mut self.source);
            }
            ("for" | "select", ..) if self.operands <= 2 + MAX_PATHS => {
                assign(&self.source, word, reader);
            }
            ("read" | "local" | "declare" | "readonly" | "mapfile", ..) => {
                let (name, value) = assignment(word).unwrap_or((word, ""));
                reader.hold(name, Vec::new());
                assign(name, value, reader);
            }
            ("export", ..) if let Some((name, value)) = assignment(word) => {
                hold_paths(name, value, reader);
            }
            ("git", ..) if self.is_global && self.operands == 3 => {
                write("~/.gitconfig", line, reader);
            }
            ("uv" | "uvx", "--with", _) | ("go", "run", _)
                if program != "go" || word.contains('@') =>
            {
                if let Some(name) = package_name(word) {
                    reader.collector.reach(ReachKind::Package, name, line);
                }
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
                    (_, "dlx") | ("npm", "exec") | ("pipx", "run") => {
                        self.stage = Stage::OnePackage;
                    }
                    _ => {}
                }
            }
            _ => {}
        }
    }
}

/// Reports the hosts and the credentials that a command is given.
pub(super) fn read_data(word: &str, line: usize, reader: &mut Reader<'_, '_>) {
    scan_given_urls(word, line, reader.collector);
    socket(word, line, reader);
    if let Some(path) = credential_file(word) {
        reader.collector.reach(ReachKind::CredentialFile, &path, line);
    }
}

/// Reports what it means that a command writes to the file `word`.
pub(super) fn write(word: &str, line: usize, reader: &mut Reader<'_, '_>) {
    socket(word, line, reader);
    for path in paths(word, reader).iter().filter_map(|path| settings_file(path)) {
        reader.collector.reach(ReachKind::SettingsWrite, &path, line);
    }
}

fn assign(name: &str, value: &str, reader: &mut Reader<'_, '_>) {
    reader.define(name);
    hold_paths(name, value, reader);
}

/// Adds to the paths that `name` may hold, since each branch of a script may set another.
fn hold_paths(name: &str, value: &str, reader: &mut Reader<'_, '_>) {
    let default = value
        .strip_prefix("${")
        .and_then(|it| it.split_once(":-"))
        .map(|(_, it)| it.replacen('}', "", 1));
    let value = default.as_deref().unwrap_or(value);
    let items: Vec<&str> = match value.strip_prefix('(') {
        Some(list) => {
            list.split_whitespace().take(MAX_PATHS).map(|it| it.trim_matches(['"', '\''])).collect()
        }
        None => vec![value],
    };
    let mut held: Vec<String> = items.into_iter().flat_map(|item| paths(item, reader)).collect();
    held.retain(|path| is_agent_folder(path) || settings_file(path).is_some());
    if !held.is_empty() {
        held.extend(reader.recall(name));
        held.truncate(MAX_PATHS);
        reader.hold(name, held);
    }
}

/// What `word` may be, with the variable that it starts with filled in.
fn paths(word: &str, reader: &mut Reader<'_, '_>) -> Vec<String> {
    let name = word.strip_prefix('$').unwrap_or_default().trim_start_matches('{');
    let rest = name.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
    let held = reader.recall(&name[..name.len() - rest.len()]);
    let rest = rest.trim_start_matches("[@]").trim_start_matches('}');
    if held.is_empty() {
        vec![word.to_owned()]
    } else {
        held.into_iter().map(|it| it + rest).collect()
    }
}

/// Bash opens a connection for the file `/dev/tcp/HOST/PORT`.
fn socket(word: &str, line: usize, reader: &mut Reader<'_, '_>) {
    let address = word.strip_prefix("/dev/tcp/").or(word.strip_prefix("/dev/udp/"));
    if let Some(host) = address.and_then(bare_host) {
        reader.collector.reach(ReachKind::Host, &host, line);
    }
}
