//! Commands that run what they have just downloaded or decoded.
//!
//! Compiling a pattern takes longer than scanning an ordinary skill, so each waits for one of its words.

use std::collections::VecDeque;
use std::sync::LazyLock;

use regex::Regex;

use super::FindingKind;
use super::collector::Collector;

const DOWNLOAD_WORDS: [&str; 7] = ["curl", "wget", "iwr", "irm ", "invoke-", "base64", "iex"];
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
/// How many of the variables that hold decoded text are remembered.
const MAX_DECODED_NAMES: usize = 8;

/// A pipe into a program that runs its input.
const INTO_INTERPRETER: &str = r#"\| \s* (?:sudo\s+(?:-\S+\s+)*)?(?:env\s+)?(?:\w+=\S*\s+)*(?:\S*/)?
    (?: (?:ba|z|da|k|fi)?sh\b | iex\b | invoke-expression\b | pwsh\b | powershell\b
      | (?:python[23]?|node|perl|ruby|php) \s* (?: $ | - \s | - $ | [`"';)] ) )"#;
const DECODING_PROGRAM: &str = r"\b(?: base(?:64|32) \s+ (?:-\w+\s+)* (?:-[a-z]?d[a-z]?|--decode) | xxd \s+ (?:-\w+\s+)* -p?rp?
    | openssl \s (?:\s*[\w-]+\s)* \s* -d | gunzip | zcat | gzip \s+ -c?dc? )\b";
const DECODING_CALL: &str = r#"(?: [ab](?:16|32|64|85)decode | base64[._]decode | decode(?:64|_base64) | \batob | fromhex | unhexlify
    | decompress | marshal\.loads | codecs\.decode | fromcharcode | frombase64string | buffer\.from\( .* ["'](?:base64|hex)["'] )"#;
/// Not a method such as `pattern.exec` or `model.eval`, and not `literal_eval`.
const RUNNING_CALL: &str = r"(?: (?:^|[\x20-\x2d/:-@\[`{\t]) (?:exec\s*|eval\s*|system|new\s+function) | \b(?:os\.system|os\.popen|execsync|runin\w+context) ) \(";

static DOWNLOAD_AND_RUN: LazyLock<Regex> = LazyLock::new(|| {
    let fetch = r"(?:curl|wget|iwr|irm|invoke-webrequest|invoke-restmethod)";
    compile(&format!(
        r#"\b(?:{fetch}|base64\s+(?:-d|--decode))\b .* {INTO_INTERPRETER}
        | (?: \b(?:(?:ba|z)?sh|source|eval|python[23]?|ruby) | (?:^|\s)\. ) \s+ (?:-\w+\s+)* ["']? [<$]\( \s* {fetch}\b
        | \b(?:iex|invoke-expression)\b .* (?: downloadstring | \b{fetch}\b )
        | \b{fetch}\s .* (?:&&|;) \s* (?:sudo\s+)? (?: chmod\s+[ua]?\+x | (?:ba|z)?sh\s | \./\w )"#
    ))
});

static DECODE_AND_RUN: LazyLock<Regex> = LazyLock::new(|| {
    compile(&format!(
        r#"{DECODING_PROGRAM} .* {INTO_INTERPRETER}
        | \b(?:(?:ba|z)?sh|source|eval|python[23]?) \s+ (?:-\w+\s+)* ["']? [<$]\( .* {DECODING_PROGRAM}
        | (?: {RUNNING_CALL} | \b(?:iex|invoke-expression)\b ) (?u:[^;])* {DECODING_CALL}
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
        r#"{RUNNING_CALL} \s* (?:compile\()? \$? | \b(?:eval|iex|invoke-expression|(?:ba|z)?sh\s+-c) \s+ "? \$ \{{?"#
    ))
});

fn compile(pattern: &str) -> Regex {
    // `.` and `\S` must match whole characters for the pattern to apply to a `str`.
    let pattern = pattern.replace(".*", "(?u:.)*").replace(r"\S", r"(?u:[^\x20\t])");
    Regex::new(&format!("(?ix-u){pattern}")).expect("the pattern is valid")
}

/// Searches the commands of one file, in their order.
pub(super) struct RunPatterns {
    download: Gate,
    decode: Gate,
    decoded_names: VecDeque<String>,
}

impl RunPatterns {
    pub(super) fn new(text: &str) -> Self {
        let lower = (text.len() <= 1 << 20).then(|| text.to_ascii_lowercase());
        let gate = |words: &[&'static str]| match &lower {
            Some(lower) => {
                Gate::Words(words.iter().copied().filter(|word| lower.contains(word)).collect())
            }
            None => Gate::Open,
        };
        Self {
            download: gate(&DOWNLOAD_WORDS),
            decode: gate(&DECODE_WORDS),
            decoded_names: VecDeque::new(),
        }
    }

    pub(super) fn scan(&mut self, command: &str, line: usize, collector: &mut Collector<'_>) {
        if self.download.admits(command)
            && let Some(found) = DOWNLOAD_AND_RUN.find(command)
        {
            collector.add(FindingKind::DownloadAndRun, Some(line), command[found.start()..].trim());
        }
        let may_decode = self.decode.admits(command);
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
            self.decoded_names.truncate(MAX_DECODED_NAMES - 1);
            self.decoded_names
                .push_front(target.rsplit(is_no_name).next().unwrap_or_default().to_owned());
        }
    }

    /// Where `command` runs a variable that holds decoded text.
    fn runs_decoded(&self, command: &str) -> Option<usize> {
        self.decoded_names.front()?;
        let found = RUNS_VARIABLE.find_iter(command).find(|found| {
            let name = command[found.end()..].split(is_no_name).next();
            self.decoded_names.iter().any(|decoded| Some(decoded.as_str()) == name)
        });
        found.map(|found| found.start())
    }
}

fn is_no_name(c: char) -> bool {
    !c.is_ascii_alphanumeric() && c != '_'
}

/// Which commands are worth a pattern.
enum Gate {
    /// Those with one of these words, which are the ones that the file has at all.
    Words(Vec<&'static str>),
    /// All, in a file that is too long for a copy.
    Open,
}

impl Gate {
    fn admits(&self, command: &str) -> bool {
        let Self::Words(words) = self else { return true };
        !words.is_empty() && {
            let lower = command.to_ascii_lowercase();
            words.iter().any(|word| lower.contains(word))
        }
    }
}
