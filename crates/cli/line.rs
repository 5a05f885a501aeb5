//! A line of styled text. It is the only thing that the printer takes, and all text enters it
//! through `visible`, so nothing remote can reach the terminal as an escape.

use std::fmt::{Display, Write as _};

use anstyle::{AnsiColor, Style};
use skillfetch_crawl::grouped;
use skillfetch_lib::visible;
use unicode_width::{UnicodeWidthChar as _, UnicodeWidthStr as _};

pub(crate) const PLAIN: Style = Style::new();
pub(crate) const BOLD: Style = Style::new().bold();
pub(crate) const DIM: Style = Style::new().dimmed();
pub(crate) const GREEN: Style = AnsiColor::Green.on_default();
pub(crate) const RED: Style = AnsiColor::Red.on_default();
pub(crate) const YELLOW: Style = AnsiColor::Yellow.on_default();
pub(crate) const CYAN: Style = AnsiColor::Cyan.on_default();

#[derive(Clone, Debug, Default)]
pub(crate) struct Line {
    text: String,
    width: usize,
    /// Where the part that may wrap starts, in bytes and in columns.
    hang: Option<(usize, usize)>,
}

impl Line {
    pub(crate) fn new() -> Self {
        Self::default()
    }

    pub(crate) fn of(style: Style, text: impl Display) -> Self {
        Self::new().styled(style, text)
    }

    pub(crate) fn plain(self, text: impl Display) -> Self {
        self.styled(PLAIN, text)
    }

    pub(crate) fn styled(mut self, style: Style, text: impl Display) -> Self {
        let text = visible(&text.to_string()).replace('\t', "    ");
        self.width += text.width();
        let _ = write!(self.text, "{style}{text}{style:#}");
        self
    }

    pub(crate) fn append(mut self, other: &Self) -> Self {
        self.text.push_str(&other.text);
        self.width += other.width;
        self
    }

    /// Adds spaces up to `column`.
    pub(crate) fn pad_to(self, column: usize) -> Self {
        let spaces = " ".repeat(column.saturating_sub(self.width));
        self.plain(spaces)
    }

    /// Lets what follows wrap, with later lines indented to here. Without this a line never wraps.
    pub(crate) fn hang(mut self) -> Self {
        self.hang = Some((self.text.len(), self.width));
        self
    }

    pub(crate) fn width(&self) -> usize {
        self.width
    }

    /// The column at which later lines start, if it may wrap.
    pub(crate) fn indent(&self) -> Option<usize> {
        self.hang.map(|(_, column)| column)
    }

    /// The text without its styles.
    pub(crate) fn text(&self) -> String {
        anstream::adapter::strip_str(&self.text).to_string()
    }

    /// The text with its styles, wrapped if there is a width. URLs and hashes are never broken.
    pub(crate) fn render(&self, columns: Option<usize>) -> String {
        let Some(((offset, indent), columns)) =
            self.hang.zip(columns).filter(|(_, columns)| self.width > *columns)
        else {
            return self.text.clone();
        };
        let (head, tail) = self.text.split_at(offset);
        let options = textwrap::Options::new(columns.saturating_sub(indent).max(20))
            .break_words(false)
            .word_separator(textwrap::WordSeparator::Custom(words))
            .word_splitter(textwrap::WordSplitter::NoHyphenation);
        format!("{head}{}", textwrap::wrap(tail, options).join(&format!("\n{:indent$}", "")))
    }
}

/// Chinese and Japanese may break anywhere. So may odd spaces, or a run of them could push remote
/// text to the start of a row, where it would pass for ours.
fn words(text: &str) -> Box<dyn Iterator<Item = textwrap::core::Word<'_>> + '_> {
    let may_break_after = |c: char| c.is_whitespace() || c == '\u{2800}' || c.width() == Some(2);
    Box::new(text.split_inclusive(may_break_after).map(textwrap::core::Word::from))
}

/// A version as a site gave it, which may be any text, made fit for a heading.
pub(crate) fn version(text: &str) -> String {
    truncate(&text.split_whitespace().collect::<Vec<_>>().join("_"), 32)
}

/// `text`, made visible and cut to `columns`.
pub(crate) fn truncate(text: &str, columns: usize) -> String {
    let text = visible(text);
    if text.width() <= columns {
        return text.into_owned();
    }
    let mut used = 1;
    let fits = |c: &char| {
        used += c.width().unwrap_or(0);
        used <= columns
    };
    text.chars().take_while(fits).collect::<String>().trim_end().to_owned() + "…"
}

/// `1 skill` or `2,000 skills`.
pub(crate) fn count(number: impl TryInto<u64>, noun: &str) -> String {
    let number = number.try_into().unwrap_or(u64::MAX);
    format!("{} {noun}{}", grouped(number), if number == 1 { "" } else { "s" })
}
