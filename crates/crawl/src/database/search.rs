//! Finding skills by their words.

use rusqlite::{Connection, params};
use serde::Serialize;
use skillfetch_format::Result;

use super::{Database, parsed, read};
use crate::domain::Domain;
use crate::install_command::install_command;
use crate::record::Skill;

/// A word in the name counts most, then one in the domain.
const BY_WORDS: &str = "
    SELECT skills.*, domains.domain FROM skill_words
    JOIN skills ON skills.id = skill_words.rowid JOIN domains ON domains.id = domain_id
    WHERE skill_words MATCH ?1
    ORDER BY bm25(skill_words, 8, 1, 2), domains.domain, skills.name LIMIT ?2";

/// For languages without spaces, which the index does not cut into words, and for half a word.
const BY_SUBSTRING: &str = "
    SELECT skills.*, domain FROM skills JOIN domains ON domains.id = domain_id
    WHERE instr(lower(name), lower(?1)) OR instr(lower(description), lower(?1))
    ORDER BY instr(lower(name), lower(?1)) = 0, domain, name LIMIT ?2";

/// A skill that a search found.
#[derive(Clone, Debug, Serialize)]
pub struct Hit {
    /// Where it is listed.
    pub domain: String,
    /// The command that installs it, after the usual review.
    pub install: String,
    /// What is known of it.
    #[serde(flatten)]
    pub skill: Skill,
}

impl Database {
    /// The best `limit` skills with all words of `text`; else with the text itself; else with any word.
    pub fn search(&self, text: &str, limit: u32) -> Result<Vec<Hit>> {
        // Quoted, no word can be an operator, and `pdf-tools` is a phrase instead of an error.
        let words: Vec<String> = text
            .split_whitespace()
            .map(|word| format!("\"{}\"", word.replace('"', "\"\"")))
            .collect();
        if words.is_empty() {
            return Ok(Vec::new());
        }
        let queries = [
            (BY_WORDS, words.join(" ")),
            (BY_SUBSTRING, text.trim().into()),
            (BY_WORDS, words.join(" OR ")),
        ];
        for (sql, query) in queries {
            let hits = self.sql(|connection| hits(connection, sql, &query, limit))?;
            if !hits.is_empty() {
                return Ok(hits);
            }
        }
        Ok(Vec::new())
    }
}

fn hits(connection: &Connection, sql: &str, query: &str, limit: u32) -> rusqlite::Result<Vec<Hit>> {
    let mut statement = connection.prepare(sql)?;
    let domain_column = statement.column_count() - 1;
    let hits = statement.query_map(params![query, limit], |row| {
        let (domain, skill): (Domain, _) = (parsed(row, domain_column)?, read::skill(row)?);
        Ok(Hit { install: install_command(&domain, &skill), domain: domain.to_string(), skill })
    })?;
    hits.collect()
}
