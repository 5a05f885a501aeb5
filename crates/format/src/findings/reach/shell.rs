//! Cutting shell text into commands and words. It never fails and never goes back: half of what
//! skills call shell is a sketch that no shell would take.

use super::ReachKind;
use super::command::{self, Command};
use super::documents::{Language, MAX_DEPTH, Reader};
use super::hosts::scan_urls;

/// What the next word is for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Argument,
    Input,
    Output,
    /// It ends a here-document.
    Delimiter,
}

/// The input of a command, which starts on the next line.
struct HereDocument {
    delimiter: String,
    language: Language,
    /// Whether its delimiter is, which keeps the shell from filling in variables.
    is_quoted: bool,
}

pub(super) struct Lexer<'a> {
    rest: &'a str,
    line: usize,
    /// PowerShell and cmd have no escapes with a backslash, and no substitution with backticks.
    is_windows: bool,
}

impl<'a> Lexer<'a> {
    pub(super) fn new(text: &'a str, line: usize, is_windows: bool) -> Self {
        Self { rest: text, line, is_windows }
    }

    fn peek(&self) -> Option<u8> {
        self.rest.as_bytes().first().copied()
    }

    fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(self.rest.ceil_char_boundary(length));
        self.rest = rest;
        self.line += taken.matches('\n').count();
        taken
    }

    fn take_until(&mut self, ends: impl Fn(u8) -> bool) -> &'a str {
        self.take(self.rest.bytes().position(ends).unwrap_or(self.rest.len()))
    }

    fn skip(&mut self, prefix: &str) -> bool {
        let is_there = self.rest.starts_with(prefix);
        if is_there {
            self.take(prefix.len());
        }
        is_there
    }

    fn skip_continuation(&mut self) -> bool {
        let marks = if self.is_windows { ["`\n", "`\r\n"] } else { ["\\\n", "\\\r\n"] };
        marks.iter().any(|mark| self.skip(mark))
    }

    /// Reads commands up to `closer`, or to the end.
    pub(super) fn commands(&mut self, closer: Option<u8>, reader: &mut Reader<'_, '_>) {
        let mut command = Command::new(self.is_windows);
        let (mut role, mut word, mut here_document) = (Role::Argument, String::new(), None);
        // The `(` that are open, and whether a `case` is waiting for its next pattern.
        let (mut open, mut is_pattern) = (0_usize, false);
        // Between `[[` and `]]`, no word is a command.
        let mut is_test = false;
        while let Some(byte) = self.peek() {
            if let Some(length) = self.comment(command.is_at_start()) {
                let line = self.line;
                scan_urls(self.take(length), ReachKind::Link, line, reader.collector);
                continue;
            }
            match byte {
                b'|' | b'&' if is_test => _ = self.take_until(|byte| !b"|& \t\r\n".contains(&byte)),
                b' ' | b'\t' | b'\r' => {
                    self.take_until(|byte| !matches!(byte, b' ' | b'\t' | b'\r'));
                }
                b'\\' | b'`' if self.skip_continuation() => {}
                b'<' | b'>' if self.placeholder().is_none() => role = self.redirection(),
                b'(' if self.rest.starts_with("((") => {
                    self.take_until(|byte| matches!(byte, b')' | b'\n'));
                }
                _ if Some(byte) == closer && (byte == b'`' || open == 0 && !is_pattern) => {
                    self.take(1);
                    break;
                }
                b'\n' | b';' | b'|' | b'&' | b'(' | b')' => {
                    is_test &= !matches!(byte, b'\n' | b';');
                    is_pattern |= command.program() == "case" || self.rest.starts_with(";;");
                    match byte {
                        b'(' => open += 1,
                        b')' if is_pattern => is_pattern = false,
                        b')' => open = open.saturating_sub(1),
                        _ => {}
                    }
                    self.take(1);
                    command.end(reader);
                    role = Role::Argument;
                    if let Some(document) = here_document.take_if(|_| byte == b'\n') {
                        self.here_document(&document, reader);
                    }
                }
                _ => {
                    let (line, is_quoted) = (self.line, matches!(byte, b'\'' | b'"' | b'\\'));
                    self.word(&mut word, closer, reader);
                    match std::mem::replace(&mut role, Role::Argument) {
                        Role::Input => command::read_data(&word, line, reader),
                        Role::Output => command::write(&word, line, reader),
                        Role::Delimiter => {
                            here_document = Some(HereDocument {
                                delimiter: word.clone(),
                                language: command.input_language(),
                                is_quoted,
                            });
                        }
                        Role::Argument if is_test || word == "[[" && command.is_at_start() => {
                            is_test = word != "]]";
                        }
                        Role::Argument
                            if word.ends_with("::GetEnvironmentVariable") && self.skip("(") =>
                        {
                            open += 1;
                            self.word(&mut word, closer, reader);
                            reader.variable(word.trim_end_matches(','), line);
                        }
                        Role::Argument if is_pattern => is_pattern = word != "esac",
                        // The number of a stream, as in `2>`.
                        Role::Argument if word.len() == 1 && self.peek() == Some(b'>') => {}
                        Role::Argument if command.is_at_start() && self.skip_empty_brackets() => {
                            reader.define(&word);
                        }
                        Role::Argument => command.word(&word, line, reader),
                    }
                }
            }
        }
        command.end(reader);
    }

    /// The length of the comment that starts here, if one does. PowerShell's `@'…'@` is read as one.
    fn comment(&self, is_at_start: bool) -> Option<usize> {
        let end = match self.rest.as_bytes() {
            [b'#', ..] => "\n",
            _ if !self.is_windows => return None,
            [b'<', b'#', ..] => "#>",
            [b'@', b'\'', b'\r' | b'\n', ..] => "'@",
            [b':', b':', ..] | [b'R' | b'r', b'E' | b'e', b'M' | b'm', b' ', ..] if is_at_start => {
                "\n"
            }
            _ => return None,
        };
        Some(self.rest.find(end).map_or(self.rest.len(), |at| at + end.trim().len()))
    }

    /// Whether the quote here opens a string. It does not if nothing closes it, or if it follows a
    /// letter or a digit, as in `it's`, and nothing closes it on its line.
    fn opens_string(&self, quote: char, word: &str) -> bool {
        self.rest[1..].split_once(quote).is_some_and(|(inside, _)| {
            !word.ends_with(char::is_alphanumeric) || !inside.contains('\n')
        })
    }

    /// Skips the `()` that makes the word before it a function's name.
    fn skip_empty_brackets(&mut self) -> bool {
        self.skip("()") || self.skip(" ()")
    }

    /// The length of a placeholder such as `<your file>`, if one starts here. It redirects nothing.
    fn placeholder(&self) -> Option<usize> {
        let inner = self.rest.strip_prefix('<').filter(|it| it.starts_with(char::is_alphabetic))?;
        let after =
            inner.trim_start_matches(|c: char| c.is_alphanumeric() || " _-./|,".contains(c));
        let is_closed =
            after.starts_with('>') && !inner[..inner.len() - after.len()].ends_with(' ');
        is_closed.then(|| self.rest.len() - after.len() + 1)
    }

    fn redirection(&mut self) -> Role {
        let operators = [
            ("<<<", Role::Input),
            ("<<-", Role::Delimiter),
            ("<<", Role::Delimiter),
            (">>", Role::Output),
            (">&", Role::Output),
            (">|", Role::Output),
            (">", Role::Output),
            ("<&", Role::Input),
            ("<", Role::Input),
        ];
        operators
            .into_iter()
            .find(|(operator, _)| self.skip(operator))
            .map_or(Role::Argument, |(_, role)| role)
    }

    fn here_document(&mut self, document: &HereDocument, reader: &mut Reader<'_, '_>) {
        let lines =
            self.rest.split_inclusive('\n').take_while(|line| line.trim() != document.delimiter);
        let line = self.line;
        let mut body = Self::new(self.take(lines.map(str::len).sum()), line, self.is_windows);
        self.take_until(|byte| byte == b'\n');
        reader.read(body.rest, document.language, line);
        // Shell text has had its variables read just now.
        if document.is_quoted || document.language == Language::Shell {
            return;
        }
        while let Some(byte) = body.peek() {
            match byte {
                b'$' => body.expansion(&mut String::new(), reader),
                b'\\' => _ = body.take(2),
                _ => _ = body.take_until(|byte| matches!(byte, b'$' | b'\\')),
            }
        }
    }

    /// Reads one word into `word`, without its quotes.
    fn word(&mut self, word: &mut String, closer: Option<u8>, reader: &mut Reader<'_, '_>) {
        word.clear();
        let mut is_quoted = false;
        while let Some(byte) = self.peek() {
            match byte {
                b'\\' | b'`' if self.skip_continuation() => {}
                b'"' if is_quoted || self.opens_string('"', word) => {
                    self.take(1);
                    is_quoted = !is_quoted;
                }
                b'\'' if !is_quoted && self.opens_string('\'', word) => {
                    self.take(1);
                    word.push_str(self.take_until(|byte| byte == b'\''));
                    self.take(1);
                }
                _ if byte == if self.is_windows { b'`' } else { b'\\' } => {
                    self.take(1);
                    word.push_str(self.take(1));
                }
                b'$' => self.expansion(word, reader),
                b'%' if self.is_windows => {
                    word.push_str(self.take(1));
                    let name =
                        self.take_until(|byte| !byte.is_ascii_alphanumeric() && byte != b'_');
                    word.push_str(name);
                    if self.skip("%") {
                        word.push('%');
                        environment_variable(name, self.line, reader);
                    }
                }
                b'`' if closer == Some(b'`') => return,
                b'`' => {
                    self.take(1);
                    self.substitution(b'`', word, reader);
                }
                // The items of an array are no commands.
                b'(' if !is_quoted && !self.is_windows && word.ends_with('=') => {
                    word.push_str(self.take_until(|byte| byte == b')'));
                    self.take(1);
                }
                b'<' if let Some(length) = self.placeholder() => word.push_str(self.take(length)),
                _ if !is_quoted && ends_word(byte) => return,
                _ => {
                    word.push_str(self.take(1));
                    word.push_str(
                        self.take_until(|byte| ends_word(byte) || b"\"'\\$`%".contains(&byte)),
                    );
                }
            }
        }
    }

    fn expansion(&mut self, word: &mut String, reader: &mut Reader<'_, '_>) {
        if self.skip("$((") {
            self.take_until(|byte| matches!(byte, b')' | b'\n'));
            self.skip("))");
            return word.push_str("${}");
        }
        if self.skip("$(") {
            return self.substitution(b')', word, reader);
        }
        let start = self.rest;
        self.take(1);
        self.skip("{");
        let has_drive =
            self.is_windows && self.rest.get(..4).is_some_and(|it| it.eq_ignore_ascii_case("env:"));
        self.take(if has_drive { 4 } else { 0 });
        let name = self.take_until(|byte| !byte.is_ascii_alphanumeric() && byte != b'_');
        if has_drive {
            reader.variable(name, self.line);
        } else if !self.is_windows {
            environment_variable(name, self.line, reader);
        }
        word.push_str(&start[..start.len() - self.rest.len()]);
    }

    fn substitution(&mut self, closer: u8, word: &mut String, reader: &mut Reader<'_, '_>) {
        word.push_str("${}");
        // Deeper ones are read as further words of this command.
        if reader.depth < MAX_DEPTH {
            reader.depth += 1;
            self.commands(Some(closer), reader);
            reader.depth -= 1;
        }
    }
}

/// Reports `name` unless it is the script's own, which by custom has lower case.
fn environment_variable(name: &str, line: usize, reader: &mut Reader<'_, '_>) {
    if !name.bytes().any(|byte| byte.is_ascii_lowercase()) && !reader.is_defined(name) {
        reader.variable(name, line);
    }
}

fn ends_word(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\r' | b'\n' | b';' | b'|' | b'&' | b'(' | b')' | b'<' | b'>')
}
