//! Giving a model a long list in parts.

use skillfetch_format::{Digest, Error, ErrorKind, Result};

/// One part of a list of skills.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Page<T> {
    /// The skills on this page.
    pub items: Vec<T>,
    /// How many the whole list has.
    pub total: usize,
    /// How many follow this page.
    pub remaining: usize,
    /// What asks for the next page, if there is one.
    pub next_cursor: Option<String>,
}

impl<T> Page<T> {
    /// The `size` items of `all` that `cursor` points at. A cursor holds a hash of all the names, so
    /// that a list that has changed is an error, and no skill is passed over in silence.
    #[doc(hidden)]
    pub fn of(
        all: Vec<T>,
        name: impl Fn(&T) -> &str,
        cursor: Option<&str>,
        size: usize,
    ) -> Result<Self> {
        let total = all.len();
        let list = Digest::of(all.iter().map(name).collect::<Vec<_>>().join("\n")).short();
        let start = match cursor.filter(|cursor| !cursor.is_empty()) {
            None => 0,
            Some(cursor) => (cursor.strip_suffix(&format!("-{list}")))
                .and_then(|start| start.parse().ok())
                .filter(|start| *start < total)
                .ok_or_else(|| {
                    let message = "the cursor is of another query, or the list has changed since";
                    Error::new(ErrorKind::Usage, message).with_hint("start again without a cursor")
                })?,
        };
        let items: Vec<T> = all.into_iter().skip(start).take(size).collect();
        let end = start + items.len();
        let next_cursor = (end < total).then(|| format!("{end}-{list}"));
        Ok(Self { items, total, remaining: total - end, next_cursor })
    }
}
