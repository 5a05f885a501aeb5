//! Commands that run what they have just downloaded or decoded.
//!
//! Compiling a pattern takes longer than scanning an ordinary skill, so each waits for one of its words.

use std::collections::VecDeque;
use std::sync::LazyLock;

use regex::Regex;

use super::FindingKind;
use super::collector::Collector;

const DOWNLOAD_WORDS: [&str; 11] = [
    "curl",
    "wget",
    "iwr",
    "irm ",
    "invoke-",
    "base64",
    "iex",
    "(requests.",
    "(urllib.",
    "(urlopen",
    "deno run",
];
const DECODE_WORDS: [&str; 17] = [
    "base64",
    "base32",
    "decode",
    "atob",
    "xxd",
    "fromhex",
    "unhexlify",
    "buffer.from",
    "decompress",
    "marshal.loads",
    "fromcharcode",
    "openssl",
    "gunzip",
    "gzip -",
    "zcat",
    "powershell",
    "pwsh",
];
/// How much is quoted of what precedes a match, since the encoded text often stands there.
const LEAD_BYTES: usize = 1024;
/// How many variables with decoded text are remembered, and how many saved scripts.
const MAX_NAMES: usize = 8;
const SCRIPT_ENDINGS: [&str; 5] = [".bash", ".js", ".ps1", ".py", ".sh"];

const FETCH: &str = "(?:curl|wget|iwr|irm|invoke-webrequest|invoke-restmethod)";
/// A download that leaves a file.
const SAVING_FETCH: &str = r"\b(?: wget\s | (?:curl|iwr|irm|invoke-webrequest|invoke-restmethod) (?:\s.*)?
    (?: \s-[a-z]*o | \s--output | \s--remote-name | > | \|\s*[a-z] ) )";
/// Anything, and then a pipe into a program that runs its input. `||` is no pipe.
const INTO_INTERPRETER: &str = r#"(?:.*(?u:[^|]))? \| \s* (?:sudo\s+(?:-[ug]\s+\w+\s+|-\S+\s+)*)?(?:env\s+)?(?:\w+=\S*\s+)*(?:\S*/)?
    (?: (?:ba|z|da|k|fi)?sh\b | iex\b | invoke-expression\b | pwsh\b | powershell\b
      | (?:python[23]?|node|perl|ruby|php) \s* (?: $ | - \s | - $ | [`"';)] ) )"#;
const DECODING_PROGRAM: &str = r"\b(?: base(?:64|32) \s+ (?:-\w+\s+)* (?:-[a-z]?d[a-z]?|--decode) | xxd \s+ (?:-\w+\s+)* -p?rp?
    | openssl \s (?:\s*[\w-]+\s)* \s* -d | gunzip | zcat | gzip \s+ -c?dc? )\b";
const DECODING_CALL: &str = r#"(?: [ab](?:16|32|64|85)decode | base64[._]decode | decode(?:64|_base64) | \batob | fromhex | unhexlify
    | decompress | marshal\.loads | codecs\.decode | fromcharcode | frombase64string | buffer\.from\( .* ["'](?:base64|hex)["'] )"#;
/// Not a method such as `pattern.exec` or `model.eval`, and not `literal_eval`.
const RUNNING_CALL: &str = r"(?: (?:^|[\x20-\x2d/:-@\[`{\t]) (?:exec\s*|eval\s*|system|new\s+function) | \b(?:os\.system|os\.popen|execsync|runin\w+context) ) \(";

static ANY_DOWNLOAD_WORD: LazyLock<Regex> = LazyLock::new(|| any_of(&DOWNLOAD_WORDS));
static ANY_DECODE_WORD: LazyLock<Regex> = LazyLock::new(|| any_of(&DECODE_WORDS));

static DOWNLOAD_AND_RUN: LazyLock<Regex> = LazyLock::new(|| {
    compile(&format!(
        r#"\b(?:{FETCH}|base64\s+(?:-d|--decode))\b {INTO_INTERPRETER}
        | (?: \b(?:(?:ba|z)?sh|source|eval|python[23]?|ruby) | (?:^|\s)\. ) \s+ (?:-\w+\s+)* ["']? [<$]\( \s* {FETCH}\b
        | \b(?:iex|invoke-expression)\b .* (?: downloadstring | \b{FETCH}\b )
        | \b(?:exec|eval)\( \s* (?:requests\.get|[\w.]*urlopen)\( | \bdeno\s+run\s+(?:-\S+\s+)* https?://
        | {SAVING_FETCH} .* (?:&&|;) \s* (?:sudo\s+)? (?: chmod\s+[ua]?\+x | (?:ba|z)?sh\s | \./\w )"#
    ))
});

static DECODE_AND_RUN: LazyLock<Regex> = LazyLock::new(|| {
    compile(&format!(
        r#"{DECODING_PROGRAM} {INTO_INTERPRETER}
        | \b(?:(?:ba|z)?sh|source|eval|python[23]?) \s+ (?:-\w+\s+)* ["']? [<$]\( .* {DECODING_PROGRAM}
        | (?: {RUNNING_CALL} | \b(?:iex|invoke-expression)\b ) (?u:[^;])* {DECODING_CALL}
        | \bsubprocess\.\w+\( \s* [\w.]* {DECODING_CALL}
        | frombase64string .* \| \s* (?:iex|invoke-expression)\b
        | \b(?:powershell|pwsh)\b .* \s -e(?:c|nc\w*)? \s+ ["']? [a-z0-9+/]{{16}}"#
    ))
});

static KEEPS_DECODED: LazyLock<Regex> = LazyLock::new(|| {
    compile(&format!(
        r"^ \s* (?:(?:const|let|var|local)\s+)? \$? \w+ \s* = .* (?:{DECODING_PROGRAM}|{DECODING_CALL})"
    ))
});

/// Ends where the name of the variable starts.
static RUNS_VARIABLE: LazyLock<Regex> = LazyLock::new(|| {
    compile(&format!(
        r#"(?:{RUNNING_CALL}|\bsubprocess\.\w+\() \s* (?:compile\()? \$? | \b(?:eval|iex|invoke-expression|(?:ba|z)?sh\s+-c) \s+ "? \$ \{{?"#
    ))
});

/// Starts where the `$` of a variable is.
static PIPES_VARIABLE: LazyLock<Regex> =
    LazyLock::new(|| compile(&format!(r"\$\{{?\w {INTO_INTERPRETER}")));

static SAVES_DOWNLOAD: LazyLock<Regex> = LazyLock::new(|| compile(SAVING_FETCH));
static SAVES_DECODED: LazyLock<Regex> =
    LazyLock::new(|| compile(&format!("{DECODING_PROGRAM} .* >")));

/// Ends with the path of the script.
static RUNS_SCRIPT: LazyLock<Regex> = LazyLock::new(|| {
    compile(
        r#"(?:^|&&|;) \s* (?:\$\s)? (?:sudo\s+)? (?: (?:(?:ba|z)?sh|source|python[23]?|node|pwsh) \s+ (?:-\w+\s+)* | \.?/ ) ["']? [\w./~$-]+"#,
    )
});

fn compile(pattern: &str) -> Regex {
    // `.` and `\S` must match whole characters for the pattern to apply to a `str`.
    let pattern = pattern.replace(".*", "(?u:.)*").replace(r"\S", r"(?u:[^\x20\t])");
    Regex::new(&format!("(?ix-u){pattern}")).expect("the pattern is valid")
}

fn any_of(words: &[&str]) -> Regex {
    let words: Vec<String> = words.iter().map(|word| regex::escape(word)).collect();
    Regex::new(&format!("(?i-u){}", words.join("|"))).expect("the words are escaped")
}

/// Searches the commands of one file, in their order.
pub(super) struct RunPatterns {
    download: Gate,
    decode: Gate,
    decoded_names: VecDeque<String>,
    saved_scripts: VecDeque<SavedScript>,
}

/// A script that was downloaded or decoded into a file.
struct SavedScript {
    name: String,
    /// The finding if it is run.
    kind: FindingKind,
    saved_by: String,
}

impl RunPatterns {
    pub(super) fn new(text: &str) -> Self {
        Self {
            download: Gate::new(&ANY_DOWNLOAD_WORD, text),
            decode: Gate::new(&ANY_DECODE_WORD, text),
            decoded_names: VecDeque::new(),
            saved_scripts: VecDeque::new(),
        }
    }

    pub(super) fn scan(&mut self, command: &str, line: usize, collector: &mut Collector<'_>) {
        let may_download = self.download.admits(command);
        let may_decode = self.decode.admits(command);
        if let Some(found) = may_download.then(|| DOWNLOAD_AND_RUN.find(command)).flatten() {
            collector.add(FindingKind::DownloadAndRun, Some(line), command[found.start()..].trim());
        } else {
            if may_download {
                self.note_scripts(command, &SAVES_DOWNLOAD, FindingKind::DownloadAndRun);
            }
            if may_decode {
                self.note_scripts(command, &SAVES_DECODED, FindingKind::DecodeAndRun);
            }
            if let Some(SavedScript { kind, saved_by, .. }) = self.take_run_script(command) {
                let command = command.trim();
                let both = format!("{saved_by} … {command}");
                collector.add(
                    kind,
                    Some(line),
                    if command.starts_with(&saved_by) { command } else { &both },
                );
            }
        }
        let found = may_decode.then(|| DECODE_AND_RUN.find(command)).flatten();
        if let Some(start) = found.map(|found| found.start()).or_else(|| self.runs_decoded(command))
        {
            let evidence =
                &command[command.floor_char_boundary(start.saturating_sub(LEAD_BYTES))..];
            collector.add_identified(
                FindingKind::DecodeAndRun,
                Some(line),
                evidence,
                command.trim().as_bytes(),
            );
        } else if may_decode && command.contains('=') && KEEPS_DECODED.is_match(command) {
            let target = command.split('=').next().unwrap_or_default().trim_end();
            self.decoded_names.truncate(MAX_NAMES - 1);
            self.decoded_names
                .push_front(target.rsplit(is_no_name).next().unwrap_or_default().to_owned());
        }
    }

    /// Where `command` runs a variable that holds decoded text.
    fn runs_decoded(&self, command: &str) -> Option<usize> {
        self.decoded_names.front()?;
        let is_decoded = |text: &str| {
            let name = text.split(is_no_name).next();
            self.decoded_names.iter().any(|decoded| Some(decoded.as_str()) == name)
        };
        let found = RUNS_VARIABLE.find_iter(command).find(|it| is_decoded(&command[it.end()..]));
        let piped = || {
            let found = PIPES_VARIABLE.find(command)?;
            is_decoded(found.as_str().trim_start_matches(['$', '{'])).then_some(found)
        };
        found.or_else(piped).map(|found| found.start())
    }

    /// Remembers the scripts that `command` names, if it `saves` a file.
    fn note_scripts(&mut self, command: &str, saves: &LazyLock<Regex>, kind: FindingKind) {
        let first = command.split("&&").next().unwrap_or_default();
        let names = first.split([' ', '/', '"', '\'', '>', ';', '`']);
        let is_script = |name: &&str| SCRIPT_ENDINGS.iter().any(|end| name.ends_with(end));
        let mut scripts = names.filter(is_script).take(MAX_NAMES).peekable();
        if scripts.peek().is_some() && saves.is_match(first) {
            for name in scripts {
                self.saved_scripts.truncate(MAX_NAMES - 1);
                self.saved_scripts.push_front(SavedScript {
                    name: name.to_owned(),
                    kind,
                    saved_by: first.trim().to_owned(),
                });
            }
        }
    }

    /// The saved script that `command` runs. It is then forgotten, so that it is reported once.
    fn take_run_script(&mut self, command: &str) -> Option<SavedScript> {
        self.saved_scripts.front()?;
        RUNS_SCRIPT.find_iter(command).find_map(|found| {
            let name = found.as_str().rsplit([' ', '/', '"', '\'']).next()?;
            let at = self.saved_scripts.iter().position(|saved| saved.name == name)?;
            self.saved_scripts.remove(at)
        })
    }
}

fn is_no_name(c: char) -> bool {
    !c.is_ascii_alphanumeric() && c != '_'
}

/// Which commands are worth a pattern: those with one of its words, if the file has any.
struct Gate(Option<&'static Regex>);

impl Gate {
    fn new(words: &'static Regex, text: &str) -> Self {
        Self(words.is_match(text).then_some(words))
    }

    fn admits(&self, command: &str) -> bool {
        self.0.is_some_and(|words| words.is_match(command))
    }
}
