//! `search_skills`: finding a skill that the model was not told of.

use std::collections::HashSet;
use std::fmt;

use skillfetch_format::{MAX_DESCRIPTION_LENGTH, Result};

use crate::select::{Texts, rank};
use crate::{Catalog, Page, Skill, overview};

const PAGE_SIZE: usize = 25;

impl Catalog {
    /// One page of the skills that [bear on](Self::rank) `query` or contain it, best first. A blank
    /// query finds all. `cursor` is the [`next_cursor`](Page::next_cursor) of the page before.
    pub fn search(&self, query: &str, cursor: Option<&str>) -> Result<Page<&Skill>> {
        Page::of(search(&self.skills, query, Texts::of), |skill| skill.name(), cursor, PAGE_SIZE)
    }
}

/// Of `skills`: the one that is called `query`, those that share words with it, and then those that
/// have it as a part of a word.
pub fn search<'a, T>(
    skills: &'a [T],
    query: &str,
    texts: impl Fn(&'a T) -> Texts<'a>,
) -> Vec<&'a T> {
    let query = query.trim().to_lowercase();
    let named = skills.iter().position(|skill| texts(skill).name.to_lowercase() == query);
    let containing = (0..skills.len()).filter(|index| {
        let Texts { name, description, .. } = texts(&skills[*index]);
        [name, description].iter().any(|text| text.to_lowercase().contains(&query))
    });
    let mut seen = HashSet::new();
    (named.into_iter().chain(rank(skills, &query, &texts)).chain(containing))
        .filter(|index| seen.insert(*index))
        .map(|index| &skills[index])
        .collect()
}

/// The text for the model.
impl fmt::Display for Page<&Skill> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.items.is_empty() {
            return writeln!(f, "No skill matches. Try other words, or no query to list them all.");
        }
        for skill in &self.items {
            f.write_str(&overview::line(skill, MAX_DESCRIPTION_LENGTH))?;
        }
        self.next_cursor.as_ref().map_or(Ok(()), |cursor| {
            writeln!(f, "\n{} more: search again with the cursor {cursor}", self.remaining)
        })
    }
}
