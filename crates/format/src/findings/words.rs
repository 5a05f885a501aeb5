//! Lists of words that rules look things up in.

use std::collections::HashSet;
use std::sync::OnceLock;

/// Words with white space between them. They are indexed on first use.
pub(super) struct Words {
    text: &'static str,
    index: OnceLock<HashSet<&'static str>>,
}

impl Words {
    pub(super) const fn new(text: &'static str) -> Self {
        Self { text, index: OnceLock::new() }
    }

    pub(super) fn has(&self, word: &str) -> bool {
        word.len() <= 64
            && self.index.get_or_init(|| self.text.split_whitespace().collect()).contains(word)
    }
}
