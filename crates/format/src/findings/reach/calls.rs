//! What a call in Python, JavaScript and the like reaches, as its name and its strings show it.

use super::ReachKind;
use super::code::{UNKNOWN, Value, join};
use super::command::{self, Command};
use super::documents::{Language, Reader};
use super::hosts::bare_host;
use super::paths::credential_file;
use super::programs::program_name;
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
const ENVIRONMENTS: [&str; 3] = ["process.env", "Bun.env", "import.meta.env"];
/// Calls that start a program, by their whole name or by their last.
static STARTERS: Words = Words::new(
    "Bun.spawn Command::new Deno.Command Popen check_call check_output create_subprocess_exec create_subprocess_shell
    exec.Command execFile execFileSync execSync execa execvp getoutput os.system popen shell_exec spawnSync",
);
/// These do so only if they come from a module for that.
static MODULE_STARTERS: Words = Words::new("call exec run spawn");
static STARTER_MODULES: Words = Words::new("childProcess child_process cp sp subprocess");
// The further lists have last names.
/// They take a host with no scheme.
static CONNECTORS: Words =
    Words::new("Dial HTTPConnection HTTPSConnection SMTP SMTP_SSL connect create_connection");
/// They write their first argument.
static WRITERS: Words = Words::new(
    "WriteFile appendFile appendFileSync createWriteStream file_put_contents writeFile writeFileSync writeTextFile",
);
/// They write their second.
static COPIERS: Words =
    Words::new("copy copy2 copyFile copyFileSync copyfile copytree cpSync move rename renameSync");
/// Their strings are only shown.
static PRINTERS: Words = Words::new(
    "Printf Println critical debug echo error exception exit info log print println puts warn warning",
);
/// They give back the path or the command that they get.
static BUILDERS: Words = Words::new(
    "Join Path abspath expanduser expandvars format join joinpath normpath realpath resolve split str strip",
);
/// They read no file that they are given.
static NAME_USERS: Words = Words::new(
    "Set add append chmod endsWith endswith exists existsSync frozenset has ignore_patterns includes is_file isfile push set
    startsWith startswith",
);

pub(super) struct Argument {
    pub(super) value: Value,
    /// Whether it has a name, as in `mode="a"`.
    pub(super) is_keyword: bool,
}

/// A call, or a look into a map.
pub(super) struct Call<'a> {
    pub(super) name: &'a str,
    /// What stands before the last dot.
    pub(super) receiver: Value,
    pub(super) arguments: Vec<Argument>,
    pub(super) line: usize,
}

impl Call<'_> {
    /// Reports what it reaches, and returns the strings of its result.
    pub(super) fn run(self, imports_starters: bool, reader: &mut Reader<'_, '_>) -> Value {
        let (name, last, line) = (self.name, last_name(self.name), self.line);
        let first = self.argument(0).first().map_or("", String::as_str);
        if BUILDERS.has(last) {
            return self.build();
        } else if name == "require" && first.ends_with("child_process") {
            return vec!["child_process".to_owned()];
        } else if self.is_starter(imports_starters) {
            self.start(reader);
        } else if VARIABLE_READERS.iter().any(|ending| name.ends_with(ending)) {
            reader.variable(first, line);
        } else if CONNECTORS.has(last) {
            // A database is connected to by the name of its file.
            let is_local = name.contains("sqlite") || name.contains("duckdb");
            if let Some(host) = bare_host(first).filter(|_| !is_local) {
                reader.collector.reach(ReachKind::Host, &host, line);
            }
        } else if first.is_empty() && (last == "load_dotenv" || name == "dotenv.config") {
            reader.collector.reach(ReachKind::CredentialFile, ".env", line);
        } else if !name.is_empty() && !is_message(name) && !NAME_USERS.has(last) {
            self.use_files(reader);
        }
        Value::new()
    }

    fn argument(&self, index: usize) -> &[String] {
        self.arguments.get(index).map_or(&[], |argument| &argument.value)
    }

    fn build(self) -> Value {
        match (last_name(self.name), &self.receiver[..]) {
            ("join", [between]) if between == " " => vec![self.argument(0).join(" ")],
            ("joinpath", _) | (_, []) => {
                self.arguments.into_iter().fold(self.receiver, |path, it| join(path, "/", it.value))
            }
            _ => self.receiver,
        }
    }

    fn is_starter(&self, imports_starters: bool) -> bool {
        let (name, last) = (self.name, last_name(self.name));
        let is_of_module = match name.rsplit_once('.') {
            Some((owner, _)) => STARTER_MODULES.has(owner) || self.receiver == ["child_process"],
            None => imports_starters || name == "spawn",
        };
        STARTERS.has(name)
            || STARTERS.has(last)
            || name == "system"
            || is_of_module && MODULE_STARTERS.has(last)
    }

    fn start(self, reader: &mut Reader<'_, '_>) {
        let is_one_string = self.argument(0).len() == 1;
        let given = self.arguments.into_iter().enumerate();
        let words = words(given.filter(|(at, it)| *at == 0 || !it.is_keyword).map(|(_, it)| it));
        let Some(first) = words.first() else { return };
        if first.split_whitespace().next().and_then(program_name).is_none() {
            reader.collector.reach(ReachKind::Program, "a program", self.line);
        }
        if is_one_string && first.contains(' ') {
            // Its line breaks may stand elsewhere in the file.
            let command = first.replace("\\\n", " ").replace('\n', ";");
            return reader.read(&command, Language::Shell, self.line);
        }
        let mut command = Command::new(false);
        for word in &words {
            command.word(&word.replace('\n', " "), self.line, reader);
        }
        command.end(reader);
    }

    fn use_files(&self, reader: &mut Reader<'_, '_>) {
        let given = || self.arguments.iter().flat_map(|argument| &argument.value);
        let is_write_mode = |it: &String| {
            matches!(&**it, "w" | "a" | "x" | "wb" | "ab" | "wt" | "w+" | "a+" | "r+")
        };
        let written = match last_name(self.name) {
            "write_text" | "write_bytes" => &self.receiver[..],
            "open" | "fopen" | "openSync" if given().any(is_write_mode) => {
                if self.receiver.is_empty() { self.argument(0) } else { &self.receiver[..] }
            }
            last if WRITERS.has(last) => self.argument(0),
            last if COPIERS.has(last) => self.argument(1),
            _ => &[],
        };
        for path in written {
            command::write(path, self.line, reader);
        }
        let read = self.receiver.iter().chain(given()).filter(|path| !written.contains(path));
        for path in read.filter_map(|path| credential_file(path)) {
            reader.collector.reach(ReachKind::CredentialFile, &path, self.line);
        }
    }
}

/// The strings of `arguments` in a row, with a stand-in for each that has none.
pub(super) fn words(arguments: impl IntoIterator<Item = Argument>) -> Value {
    arguments.into_iter().flat_map(|argument| or_unknown(argument.value)).collect()
}

pub(super) fn or_unknown(value: Value) -> Value {
    if value.is_empty() { vec![UNKNOWN.to_owned()] } else { value }
}

/// Whether the call `name` only shows its strings.
pub(super) fn is_message(name: &str) -> bool {
    PRINTERS.has(last_name(name)) || name.ends_with("Error") || name.ends_with("Exception")
}

/// The strings of a name that is not called.
pub(super) fn value_of(name: &str, line: usize, reader: &mut Reader<'_, '_>) -> Value {
    environment_field(name, line, reader);
    match name {
        "sys.executable" => vec!["python".to_owned()],
        "process.execPath" => vec!["node".to_owned()],
        _ => reader.recall(name),
    }
}

/// Reports the variable in a name such as `process.env.KEY`.
pub(super) fn environment_field(name: &str, line: usize, reader: &mut Reader<'_, '_>) {
    let fields = ENVIRONMENTS.iter().find_map(|object| name.strip_prefix(object));
    if let Some(field) = fields.and_then(|fields| fields.split('.').nth(1)) {
        reader.variable(field.trim_end_matches('?'), line);
    }
}

/// Reports the variables in `{ A, B: b } = process.env`.
pub(super) fn unpack_environment(
    pattern: &str,
    source: &str,
    line: usize,
    reader: &mut Reader<'_, '_>,
) {
    let fields = pattern.strip_prefix('{').filter(|_| ENVIRONMENTS.contains(&source));
    for field in fields.into_iter().flat_map(|fields| fields.split(',')) {
        reader.variable(field.split([':', '=', '}']).next().unwrap_or_default().trim(), line);
    }
}

fn last_name(dotted: &str) -> &str {
    dotted.rsplit(['.', ':']).next().unwrap_or(dotted)
}
