//! Telling Markdown's code from its prose, a line at a time.
//!
//! A full parser takes up to sixty times the size of its text, and every file of a skill comes by here.

/// What a line is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Part<'a> {
    Prose,
    /// The fence that opens a block, with the block's language.
    Opening(&'a str),
    Code,
    Closing,
}

/// The open fence, as its character and its length.
#[derive(Default)]
pub(super) struct Fences(Option<(char, usize)>);

impl Fences {
    pub(super) fn next<'a>(&mut self, line: &'a str) -> Part<'a> {
        // A block may stand in a quotation or in a list item.
        let is_lead = |c: char| {
            matches!(c, ' ' | '\t' | '>')
                || self.0.is_none() && matches!(c, '-' | '*' | '.' | '0'..='9')
        };
        let start = line.trim_start_matches(is_lead);
        let fence = [('`', "```"), ('~', "~~~")].into_iter().find(|(_, it)| start.starts_with(it));
        let Some((mark, _)) = fence else {
            return if self.0.is_some() { Part::Code } else { Part::Prose };
        };
        let rest = start.trim_start_matches(mark);
        let (length, info) = (start.len() - rest.len(), rest.trim());
        match self.0 {
            Some((open, least)) if open == mark && length >= least && info.is_empty() => {
                self.0 = None;
                Part::Closing
            }
            Some(_) => Part::Code,
            None if mark == '`' && info.contains('`') => Part::Prose,
            None => {
                self.0 = Some((mark, length));
                Part::Opening(info.split([' ', ',', '{', ':']).next().unwrap_or_default())
            }
        }
    }
}

/// The pieces of a line of prose, each with its offset and whether it is inline code.
pub(super) fn spans(line: &str) -> impl Iterator<Item = (usize, &str, bool)> {
    let (mut at, mut in_code) = (0, false);
    std::iter::from_fn(move || {
        let rest = line.get(at..).filter(|rest| !rest.is_empty())?;
        let end = rest.find('`');
        // A backtick that nothing closes is only a character.
        let piece = (at, &rest[..end.unwrap_or(rest.len())], in_code && end.is_some());
        at = line.len() - rest[piece.1.len()..].trim_start_matches('`').len();
        in_code = !in_code;
        Some(piece)
    })
}

/// The lines of `text` with their endings, each with its offset and its number.
pub(super) fn numbered_lines(text: &str) -> impl Iterator<Item = (usize, &str, usize)> {
    let mut end = 0;
    text.split_inclusive('\n').zip(1..).map(move |(line, number)| {
        end += line.len();
        (end - line.len(), line, number)
    })
}
