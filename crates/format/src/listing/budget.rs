//! The memory that reading one listing may take.
//!
//! The Markdown and JSON parsers build trees, in which one byte of input can become a hundred. So a
//! text is first scanned for what its tree would cost. The figures are upper bounds, in bytes.

use crate::{Limit, Limits, Result};

/// What each byte of a listing adds to [`Limit::ListingMemoryBytes`].
const ALLOWED_PER_BYTE: usize = 6;
const ALLOWED_PER_SKILL: u64 = 3 << 10;
const MARKDOWN_NODE: usize = 48;
const JSON_VALUE: usize = 72;
/// A new list or object reserves room for several values.
const JSON_CONTAINER: usize = 400;
/// The JSON parser gives up below this.
const MAX_JSON_DEPTH: usize = 128;

#[derive(Clone, Copy)]
pub(crate) struct Budget<'a> {
    limits: &'a Limits,
    left: usize,
}

impl<'a> Budget<'a> {
    pub(super) fn for_size(size: usize, limits: &'a Limits) -> Self {
        // Whoever allows more skills wants room for them.
        let more = limits
            .get(Limit::ListedSkills)
            .saturating_sub(Limits::default().get(Limit::ListedSkills));
        let fixed = limits
            .get(Limit::ListingMemoryBytes)
            .saturating_add(more.saturating_mul(ALLOWED_PER_SKILL));
        let fixed = usize::try_from(fixed).unwrap_or(usize::MAX);
        Self { limits, left: fixed.saturating_add(size.saturating_mul(ALLOWED_PER_BYTE)) }
    }

    /// For what is freed before more is read.
    pub(super) fn check(&self, bytes: usize) -> Result<()> {
        if bytes > self.left {
            Err(self.limits.exceeded(Limit::ListingMemoryBytes))
        } else {
            Ok(())
        }
    }

    /// For what is kept.
    pub(super) fn spend(&mut self, bytes: usize) -> Result<()> {
        self.check(bytes)?;
        self.left -= bytes;
        Ok(())
    }
}

pub(super) fn markdown_cost(text: &str) -> usize {
    let (mut nodes, mut columns) = (0_usize, 0_usize);
    for line in text.lines().map(str::as_bytes) {
        let pipes = memchr::memchr_iter(b'|', line).count();
        if line.iter().all(|byte| b" \t".contains(byte)) {
            columns = 0;
            continue;
        }
        if pipes > 0 && line.iter().all(|byte| b"|-:> \t".contains(byte) || *byte < b' ') {
            columns = columns.max(pipes + 1);
        }
        // A table's short rows are filled up with empty cells.
        nodes = nodes.saturating_add(line_nodes(line) + columns.saturating_sub(pipes));
    }
    nodes.saturating_mul(MARKDOWN_NODE)
}

/// One for each mark and each run of text between marks, and more for a mark with data of its own.
fn line_nodes(line: &[u8]) -> usize {
    let is_opener = |byte: &&u8| byte.is_ascii_digit() || b"-+*>.) \t".contains(byte);
    let openers = line.iter().take_while(is_opener);
    // A bullet opens a list and an item; the line itself is a block or a break.
    let mut nodes = 1 + 2 * openers.filter(|byte| b"-+*>.)".contains(byte)).count();
    let is_word = |index: usize| line.get(index).is_some_and(u8::is_ascii_alphanumeric);
    let mut is_in_text = false;
    for (index, byte) in line.iter().enumerate() {
        let weight = match byte {
            b'_' if index > 0 && is_word(index - 1) && is_word(index + 1) => 0,
            b']' | b'<' => 3,
            b'*' | b'_' | b'`' => 2,
            b'[' | b'&' | b'\\' | b'|' | b'\0' => 1,
            _ => 0,
        };
        nodes += if weight > 0 { weight } else { usize::from(!is_in_text) };
        is_in_text = weight == 0;
    }
    nodes
}

/// The cost of the values in `text`, apart from the characters of its strings.
pub(super) fn json_cost(text: &str) -> usize {
    let (mut cost, mut depth, mut is_in_string) = (0_usize, 0_usize, false);
    let mut bytes = text.bytes();
    while let Some(byte) = bytes.next().filter(|_| depth <= MAX_JSON_DEPTH) {
        let added = match byte {
            b'"' => {
                is_in_string = !is_in_string;
                16
            }
            b'\\' => bytes.next().map_or(0, |_| 0),
            _ if is_in_string => 0,
            b'[' | b'{' => {
                depth += 1;
                JSON_CONTAINER
            }
            b']' | b'}' => {
                depth = depth.saturating_sub(1);
                0
            }
            b',' | b':' => JSON_VALUE,
            _ => 0,
        };
        cost = cost.saturating_add(added);
    }
    cost
}
