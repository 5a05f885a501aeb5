//! Cutting Python, JavaScript and the like into strings, names and calls. An expression is known only
//! by the strings in it, which a variable keeps and a call receives. It never fails and never goes back.

use super::ReachKind;
use super::calls::{self, Argument, Call, or_unknown};
use super::documents::Reader;
use super::hosts::{scan_given_urls, scan_urls};
use super::paths::credential_file;

/// Deeper brackets are read as if they were not there.
const MAX_NESTING: usize = 40;
/// How many strings of a value, and how many arguments of a call, are kept.
const MAX_STRINGS: usize = 32;
/// How much of a string is kept once its URLs are read.
const MAX_STRING_BYTES: usize = 2048;
/// Nothing longer is joined to a further string.
const MAX_JOINED_BYTES: usize = 128;
/// Joining lists multiplies their text, so only this many results are kept, and one if they are long.
const MAX_JOINED: usize = 8;
/// Stands for what is known only as the script runs.
pub(super) const UNKNOWN: &str = "${}";

/// The strings of an expression: one, the items of a list, or none.
pub(super) type Value = Vec<String>;

/// How a language writes its comments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Comments {
    Hash,
    /// `//` and `/* */`.
    Slashes,
    Both,
}

/// Reads `text`, which starts on `line`.
pub(super) fn scan(text: &str, comments: Comments, line: usize, reader: &mut Reader<'_, '_>) {
    let mut scanner = Scanner {
        text,
        at: 0,
        line,
        comments,
        last_comment_end: text.rfind("*/").unwrap_or(0),
        imports_starters: text.contains("subprocess import") || text.contains("child_process"),
        nesting: 0,
        is_message: false,
        reader,
    };
    while scanner.at < text.len() {
        scanner.group(b'{');
    }
}

struct Scanner<'a, 'r, 'c, 'k> {
    text: &'a str,
    at: usize,
    line: usize,
    comments: Comments,
    last_comment_end: usize,
    /// Whether a bare `run` or `exec` may start a program.
    imports_starters: bool,
    nesting: usize,
    /// Whether the innermost call only shows its strings.
    is_message: bool,
    reader: &'r mut Reader<'c, 'k>,
}

/// A statement, an argument or an item of a list, as far as it is read.
#[derive(Default)]
struct Item<'a> {
    value: Value,
    /// The text of its first term and of its latest.
    first: &'a str,
    last: &'a str,
    /// What stands before its `=`.
    target: &'a str,
    /// Whether a type follows its first term, as in `path: Path = …`.
    is_typed: bool,
    /// The sign before the next term.
    operator: u8,
}

impl<'a> Scanner<'a, '_, '_, '_> {
    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn take(&mut self, length: usize) -> &'a str {
        let taken = &self.rest()[..self.rest().ceil_char_boundary(length)];
        self.at += taken.len();
        self.line += taken.bytes().filter(|byte| *byte == b'\n').count();
        taken
    }

    /// Reads up to the bracket that closes `opener`, and past it.
    fn group(&mut self, opener: u8) -> Vec<Argument> {
        self.nesting += 1;
        let (mut arguments, mut item) = (Vec::new(), Item::default());
        loop {
            let (start, line) = (self.at, self.line);
            let byte = self.rest().bytes().next().unwrap_or(b')');
            if self.skip_comment() {
                continue;
            }
            if let Some(value) = self.term(&item) {
                item.add(&self.text[start..self.at], value);
                if item.target.starts_with('{') {
                    let pattern = std::mem::take(&mut item.target);
                    calls::unpack_environment(pattern, item.last, line, self.reader);
                }
                continue;
            }
            self.take(1);
            let is_closer = matches!(byte, b')' | b']' | b'}');
            let ends_line = byte == b'\n' && opener == b'{' && item.operator != b'=';
            if is_closer || ends_line || matches!(byte, b',' | b';') || item.is_loop_head(byte) {
                let argument = self.end_item(std::mem::take(&mut item), opener, line);
                arguments.extend(argument.filter(|_| arguments.len() < MAX_STRINGS));
            } else if !byte.is_ascii_whitespace() {
                item.sign(byte, self.rest());
            }
            if is_closer {
                self.nesting -= 1;
                return arguments;
            }
        }
    }

    fn end_item(&mut self, item: Item<'_>, opener: u8, line: usize) -> Option<Argument> {
        // A bare name such as `.env` counts only once a call is given it.
        for path in item.value.iter().filter(|it| !self.is_message && it.contains(['/', '\\'])) {
            if let Some(path) = credential_file(path) {
                self.reader.collector.reach(ReachKind::CredentialFile, &path, line);
            }
        }
        let is_keyword = opener == b'(' && !item.target.is_empty() && item.first != "for";
        if !item.target.is_empty() && !is_keyword {
            self.reader.hold(item.target, item.value.clone());
        }
        (!item.last.is_empty()).then_some(Argument { value: item.value, is_keyword })
    }

    fn skip_comment(&mut self) -> bool {
        let rest = self.rest();
        let end = match (rest.as_bytes(), self.comments) {
            ([b'#', ..], Comments::Hash | Comments::Both) => "\n",
            (_, Comments::Hash) => return false,
            ([b'/', b'*', ..], _) if self.at < self.last_comment_end => "*/",
            ([b'/', b'/', ..], _) => "\n",
            _ => return false,
        };
        let line = self.line;
        let length = rest.find(end).map_or(rest.len(), |at| at + end.trim().len());
        scan_urls(self.take(length), ReachKind::Link, line, self.reader.collector);
        true
    }

    /// Reads a string, a name or brackets, with the calls that follow. `item` is what precedes it.
    fn term(&mut self, item: &Item<'_>) -> Option<Value> {
        let may_nest = self.nesting < MAX_NESTING;
        let awaits_value =
            item.last.is_empty() || item.last == "return" || b"=:!&|?".contains(&item.operator);
        let (mut name, mut value) = ("", Value::new());
        match self.rest().bytes().next()? {
            b'"' | b'\'' | b'`' => value = self.string("")?,
            b'/' if self.comments == Comments::Slashes && awaits_value => self.skip_pattern(),
            b'{' if may_nest => {
                self.take(1);
                self.group(b'{');
            }
            b'(' | b'[' if may_nest => {
                let opener = self.take(1).as_bytes()[0];
                value = calls::words(self.group(opener));
                value.truncate(MAX_STRINGS);
            }
            byte if is_of_name(byte) => {
                name = self.name();
                // A prefix, as in `f"…"`, is part of its string.
                if name.len() <= 2 && self.rest().starts_with(['"', '\'']) {
                    value = self.string(std::mem::take(&mut name)).unwrap_or_default();
                }
            }
            _ => return None,
        }
        let is_definition = matches!(item.last, "def" | "function" | "func" | "fn");
        loop {
            let line = self.line;
            match self.rest().bytes().next() {
                Some(opener @ (b'(' | b'[')) if may_nest && name != "for" => {
                    self.take(1);
                    let outer = self.is_message;
                    self.is_message = calls::is_message(name);
                    let arguments = self.group(opener);
                    self.is_message = outer;
                    if let Some((owner, _)) = name.rsplit_once('.').filter(|it| !it.0.is_empty()) {
                        value = self.reader.recall(owner);
                    }
                    calls::environment_field(name, line, self.reader);
                    let call = Call { name, receiver: value, arguments, line };
                    value = if is_definition || self.is_at_assignment() {
                        Value::new()
                    } else {
                        call.run(self.imports_starters, self.reader)
                    };
                    name = "";
                }
                Some(b'.') if name.is_empty() => name = self.name(),
                _ if name.is_empty() => return Some(value),
                _ if self.is_at_assignment() => return Some(Value::new()),
                _ => return Some(calls::value_of(name, line, self.reader)),
            }
        }
    }

    fn is_at_assignment(&self) -> bool {
        let next = self.rest().trim_start_matches(' ');
        next.starts_with('=') && !next.starts_with("==")
    }

    /// Reads a name with its owners, such as `os.path.join`, `env::var` or `env?.KEY`.
    fn name(&mut self) -> &'a str {
        let start = self.at;
        loop {
            self.at += self.rest().bytes().take_while(|byte| is_of_name(*byte)).count();
            if !self.rest().starts_with("::") && !self.rest().starts_with("?.") {
                return &self.text[start..self.at];
            }
            self.at += 2;
        }
    }

    /// Skips a regular expression, whose quotes and comment marks are none.
    fn skip_pattern(&mut self) {
        let (mut is_escaped, mut in_class) = (false, false);
        let end = self.rest().bytes().skip(1).position(|byte| {
            let ends = byte == b'\n' || byte == b'/' && !is_escaped && !in_class;
            in_class = if is_escaped { in_class } else { byte == b'[' || in_class && byte != b']' };
            is_escaped = !is_escaped && byte == b'\\';
            ends
        });
        self.take(end.map_or(usize::MAX, |end| end + 2));
    }

    /// Reads a string and the code in its holes. A quote that nothing closes starts none.
    fn string(&mut self, prefix: &str) -> Option<Value> {
        let rest = self.rest();
        let is_triple = rest.starts_with("\"\"\"") || rest.starts_with("'''");
        let (quote, body) = rest.split_at(if is_triple { 3 } else { 1 });
        let is_template = quote == "`" && self.comments == Comments::Slashes;
        let spans_lines = is_triple || is_template;
        let mark = char::from(quote.as_bytes()[0]);
        let end = if spans_lines { body.find(quote) } else { body.find([mark, '\n']) };
        end.filter(|end| body[*end..].starts_with(quote))?;
        let hole = match quote {
            _ if prefix.contains(['f', 'F']) => "{",
            "`" => "${",
            _ => "#{",
        };
        let (line, mut text) = (self.line, String::new());
        self.take(quote.len());
        loop {
            let rest = self.rest();
            if rest.starts_with(quote) {
                self.take(quote.len());
                break;
            } else if rest.is_empty() || rest.starts_with('\n') && !spans_lines {
                break;
            } else if rest.starts_with('\\') || rest.starts_with("{{") {
                text.push_str(self.take(2));
            } else if rest.starts_with(hole) && self.nesting < MAX_NESTING {
                self.take(hole.len());
                let filling = calls::words(self.group(b'('));
                let known = filling.first().filter(|it| filling.len() == 1 && !it.contains('\n'));
                text.push_str(known.map_or(UNKNOWN, String::as_str));
            } else {
                let plain = rest.bytes().skip(1).take_while(|it| !b"\"'`\\{$#\n".contains(it));
                text.push_str(self.take(1 + plain.count()));
            }
        }
        if self.is_message {
            scan_urls(&text, ReachKind::Link, line, self.reader.collector);
        } else {
            scan_given_urls(&text, line, self.reader.collector);
        }
        Some(vec![text[..text.floor_char_boundary(MAX_STRING_BYTES)].to_owned()])
    }
}

impl<'a> Item<'a> {
    fn add(&mut self, term: &'a str, value: Value) {
        match (term, std::mem::take(&mut self.operator)) {
            ("const" | "let" | "var", _) => return,
            ("in", _) if self.first == "for" => self.assign(self.last),
            ("of", _) => {
                self.first = "for";
                self.assign(self.last);
            }
            (_, b'/') => self.value = join(std::mem::take(&mut self.value), "/", value),
            // One string is extended, and a list is added to.
            (_, b'+') if self.value.len() <= 1 && value.len() <= 1 => {
                let left = or_unknown(std::mem::take(&mut self.value));
                self.value = join(left, "", or_unknown(value));
            }
            _ => self.value.extend(value.into_iter().take(MAX_STRINGS - self.value.len())),
        }
        if self.first.is_empty() {
            self.first = term;
        }
        self.last = term;
    }

    fn sign(&mut self, byte: u8, rest: &str) {
        if byte == b'=' && self.operator == 0 && !rest.starts_with(['=', '>']) {
            self.assign(if self.is_typed { self.first } else { self.last });
        }
        self.is_typed |= byte == b':' && self.first.as_ptr() == self.last.as_ptr();
        self.operator = byte;
    }

    fn assign(&mut self, target: &'a str) {
        self.target = target;
        self.value.clear();
    }

    fn is_loop_head(&self, byte: u8) -> bool {
        byte == b':' && self.first == "for"
    }
}

/// Each of `left` before each of `right`. If one is unknown, the other stands alone.
pub(super) fn join(left: Value, between: &str, right: Value) -> Value {
    if right.is_empty() || left.iter().any(|it| it.len() > MAX_JOINED_BYTES) {
        return left;
    } else if left.is_empty() {
        return right;
    }
    let pairs = left.iter().flat_map(|a| right.iter().map(move |b| format!("{a}{between}{b}")));
    let is_long = right.iter().any(|it| it.len() > MAX_JOINED_BYTES);
    pairs.take(if is_long { 1 } else { MAX_JOINED }).collect()
}

fn is_of_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.')
}
