//! Finding the domain in one line.

use std::net::Ipv4Addr;

use skillfetch_format::{Origin, after_login, excerpt, is_loopback, visible};

use super::Item;
use crate::domain::Domain;

const DELIMITERS: [char; 4] = ['\t', ';', ',', '|'];
/// What a spreadsheet saves for a cell whose formula has failed. Such a row is no comment.
const FAILED_FORMULAS: [&str; 8] =
    ["#N/A", "#DIV/0!", "#ERROR!", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"];
/// What a header may call the column, best first, without spaces and punctuation.
const COLUMN_NAMES: [&str; 14] = [
    "domain",
    "domains",
    "domainname",
    "rootdomain",
    "host",
    "hosts",
    "hostname",
    "url",
    "urls",
    "origin",
    "website",
    "websites",
    "site",
    "sites",
];

/// The lines of one file, read in order.
pub(super) struct Rows {
    keep_http: bool,
    header: Option<Header>,
    /// The first line that was a header or named a domain. Only it, repeated, is a header again.
    first_line: Option<String>,
}

#[derive(Clone, Copy)]
struct Header {
    delimiter: char,
    column: usize,
}

#[derive(Default)]
struct Hosts<'a> {
    taken: Vec<&'a str>,
    /// Whether the line has further hosts, and no header says which is meant.
    has_others: bool,
}

impl Rows {
    pub(super) fn new(keep_http: bool) -> Self {
        Self { keep_http, header: None, first_line: None }
    }

    /// Whether `line` ends inside a quoted cell of a table, which then goes on in the next line.
    pub(super) fn is_unfinished(&self, line: &str) -> bool {
        self.header.is_some_and(|Header { delimiter, .. }| {
            let mut quotes = Quotes::default();
            line.chars().for_each(|c| _ = quotes.is_boundary(c, &[delimiter]));
            quotes == Quotes::Inside
        })
    }

    /// The domains of `line`, or what is wrong with it.
    pub(super) fn read(&mut self, line: &str) -> Result<Vec<Item>, String> {
        // Lists that were joined with `cat` have marks and headers in the middle.
        let line = line.trim_start_matches('\u{feff}');
        let is_filler = |c: char| is_padding(c) || DELIMITERS.contains(&c);
        if line.chars().all(is_filler) || is_comment(line) {
            return Ok(Vec::new());
        }
        let Hosts { taken, has_others } = self.hosts(line);
        if !taken.is_empty() {
            self.first_line.get_or_insert_with(String::new);
            let items = taken.into_iter().map(|host| self.item(host));
            return items.chain(has_others.then_some(Ok(Item::AmbiguousRow))).collect();
        }
        let header = DELIMITERS.into_iter().filter_map(|delimiter| Header::of(line, delimiter));
        let header = header.max_by_key(|header| fields(line, &[header.delimiter]).len());
        let header = header.filter(|_| self.first_line.as_ref().is_none_or(|first| first == line));
        let header = header.ok_or_else(|| {
            let shown = excerpt(after_login(line).trim(), 60);
            format!("no domain in `{}`", visible(&shown))
        })?;
        self.first_line = Some(line.to_owned());
        // A single column says nothing of how further ones would be set off.
        self.header = Some(header).filter(|_| line.contains(header.delimiter));
        Ok(Vec::new())
    }

    fn hosts<'a>(&self, line: &'a str) -> Hosts<'a> {
        if let Some(Header { delimiter, column }) =
            self.header.filter(|header| line.contains(header.delimiter))
        {
            let field = fields(line, &[delimiter]).get(column).copied();
            let host = field.map(without_comment).filter(|field| is_host(field));
            return Hosts { taken: host.into_iter().collect(), has_others: false };
        }
        let mut values = fields(without_comment(line), &DELIMITERS);
        values.retain(|value| !value.is_empty());
        if let [only] = values[..] {
            values = only.split_whitespace().collect();
            // `1 example.com` is a row, but `exa mple.com` is a slip.
            values.retain(|word| {
                !word.chars().all(|c| c.is_ascii_digit() || c == '.') || is_host(word)
            });
            if !values.iter().all(|word| is_host(word)) {
                return Hosts::default();
            }
        }
        // A line of nothing but domains lists them all; in a row, the first is the one.
        let mut taken: Vec<&str> = values.iter().copied().filter(|value| is_host(value)).collect();
        let mut has_others = false;
        if taken.len() < values.len() {
            has_others = taken.iter().any(|host| !host.eq_ignore_ascii_case(taken[0]));
            taken.truncate(1);
        }
        Hosts { taken, has_others }
    }

    fn item(&self, text: &str) -> Result<Item, String> {
        let mut url = Origin::parse_typed_url(text).map_err(|error| error.to_string())?;
        if url.scheme() == "http" && !self.keep_http && url.port().is_none() && !is_loopback(&url) {
            let _ = url.set_scheme("https");
        }
        let path = url.path();
        let base = path
            .split_once("/.well-known/")
            .map(|(base, _)| base)
            .or(path.strip_suffix("/llms.txt"));
        let domain =
            Domain::new(&url, base.unwrap_or_default()).map_err(|error| error.to_string())?;
        Ok(Item::Domain { domain, lost_its_path: base.is_none() && path != "/" })
    }
}

impl Header {
    fn of(line: &str, delimiter: char) -> Option<Self> {
        let plain =
            |field: &str| field.to_ascii_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
        let names: Vec<String> = fields(line, &[delimiter]).into_iter().map(plain).collect();
        let column =
            COLUMN_NAMES.iter().find_map(|known| names.iter().position(|name| name == known))?;
        Some(Self { delimiter, column })
    }
}

fn is_comment(line: &str) -> bool {
    let starts_with = |marks: &[&str]| {
        marks.iter().any(|mark| line.trim_start_matches(is_padding).starts_with(mark))
    };
    starts_with(&["#", "//", "sep="]) && !starts_with(&FAILED_FORMULAS)
}

fn is_padding(c: char) -> bool {
    c.is_whitespace() || matches!(c, '"' | '\'' | '\u{200b}' | '\u{1a}' | '“' | '”' | '‘' | '’')
}

fn fields<'a>(line: &'a str, delimiters: &[char]) -> Vec<&'a str> {
    let mut quotes = Quotes::default();
    line.split(|c| quotes.is_boundary(c, delimiters))
        .map(|field| field.trim_matches(is_padding))
        .collect()
}

/// Where in a field a reader is. Only a quote at its start protects delimiters, so `5"` does not.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Quotes {
    #[default]
    MayOpen,
    Inside,
    Plain,
}

impl Quotes {
    fn is_boundary(&mut self, c: char, delimiters: &[char]) -> bool {
        let is_boundary = *self != Self::Inside && delimiters.contains(&c);
        *self = match (*self, c) {
            // A doubled quote closes and opens again.
            (Self::Inside, '"') | (Self::MayOpen, ' ') => Self::MayOpen,
            (Self::Inside, _) | (Self::MayOpen, '"') => Self::Inside,
            _ if is_boundary => Self::MayOpen,
            _ => Self::Plain,
        };
        is_boundary
    }
}

fn without_comment(text: &str) -> &str {
    let start = [" #", "\t#"].iter().filter_map(|mark| text.find(mark)).min();
    text[..start.unwrap_or(text.len())].trim_end()
}

/// Whether `field` is meant as a host or a URL. A URL parser would take `7` and `1.5` for addresses.
fn is_host(field: &str) -> bool {
    if field.contains(char::is_whitespace) {
        return false;
    }
    let authority =
        field.trim_start_matches('<').split(['/', '?', '#', '>']).next().unwrap_or_default();
    let host = authority.split(':').next().unwrap_or_default().trim_end_matches('.');
    let is_name = host
        .rsplit_once(['.', '。'])
        .is_some_and(|(_, last)| last.starts_with(char::is_alphabetic));
    field.contains("://")
        || field.starts_with('[') && field.contains("::")
        || is_name && !authority.contains('@')
        || host.eq_ignore_ascii_case("localhost")
        || host.parse::<Ipv4Addr>().is_ok()
}
