//! Finding skills by their words.

use rusqlite::{Connection, params};
use serde::Serialize;
use skillfetch_format::{Proof, Result};

use super::{Database, IDENTITY, parsed, read};
use crate::domain::Domain;
use crate::install_command::install_command;
use crate::record::Skill;

// Each gives the skills that match `?1`, and a score that is lower for a better match.

/// A word in the name counts most, then one in the domain.
const BY_WORDS: &str =
    "SELECT rowid, bm25(skill_words, 8, 1, 2) FROM skill_words WHERE skill_words MATCH ?1";

/// For languages without spaces, which the index does not cut into words, and for half a word.
const BY_SUBSTRING: &str = "
    SELECT id, instr(lower(name), lower(?1)) = 0 FROM skills
    WHERE instr(lower(name), lower(?1)) OR instr(lower(description), lower(?1))";

/// The proof that held, or else the declared one, in the order of [`Proof`]. An invalid skill has none.
const STRENGTH: &str = "iif(valid IS 0, 0,
    CASE coalesce(verified_proof, proof) WHEN 'signed' THEN 2 WHEN 'digest' THEN 1 ELSE 0 END)";

/// What a search asks for.
#[derive(Clone, Copy, Debug)]
pub struct Query<'a> {
    /// The words.
    pub text: &'a str,
    /// The least proof.
    pub proof: Proof,
    /// Only the skills that are known to be valid, or known not to be.
    pub valid: Option<bool>,
    /// Whether the copies of a skill are one hit.
    pub folds_copies: bool,
    /// The most hits.
    pub limit: u32,
}

/// A skill that a search found.
#[derive(Clone, Debug, Serialize)]
pub struct Hit {
    /// Where it is listed.
    pub domain: String,
    /// The command that installs it, after the usual review.
    pub install: String,
    /// The further listings of the same skill that match.
    pub copies: u32,
    /// What is known of it.
    #[serde(flatten)]
    pub skill: Skill,
}

impl Database {
    /// The best skills with all words of the text; else with the text itself; else with any word.
    pub fn search(&self, query: Query<'_>) -> Result<Vec<Hit>> {
        let text = query.text;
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
        for (matches, pattern) in queries {
            let hits = self.sql(|connection| hits(connection, matches, &pattern, query))?;
            if !hits.is_empty() {
                return Ok(hits);
            }
        }
        Ok(Vec::new())
    }
}

/// Copies are shown by the one that is best known to install, and ranked by the best match.
fn hits(
    connection: &Connection,
    matches: &str,
    pattern: &str,
    Query { proof, valid, folds_copies, limit, .. }: Query<'_>,
) -> rusqlite::Result<Vec<Hit>> {
    let mut statement = connection.prepare(&format!(
        "WITH matches (id, score) AS MATERIALIZED ({matches}),
         folded AS MATERIALIZED (
             SELECT skills.id, domain, min(score) OVER same AS best, count(*) OVER same - 1 AS copies,
                 row_number() OVER (same ORDER BY stale, valid IS NOT 1, {STRENGTH} DESC, score, domain) AS place
             FROM matches CROSS JOIN skills USING (id) CROSS JOIN domains ON domains.id = domain_id
             WHERE {STRENGTH} >= ?2 AND (?3 ISNULL OR valid = ?3)
             WINDOW same AS (PARTITION BY {IDENTITY}))
         SELECT skills.*, domain, copies FROM folded CROSS JOIN skills USING (id)
         WHERE place = 1 OR NOT ?4 ORDER BY best, domain, name LIMIT ?5"
    ))?;
    let last = statement.column_count() - 1;
    let strength = u8::from(proof >= Proof::Digest) + u8::from(proof >= Proof::Signed);
    let hits =
        statement.query_map(params![pattern, strength, valid, folds_copies, limit], |row| {
            let (domain, skill): (Domain, _) = (parsed(row, last - 1)?, read::skill(row)?);
            let install = install_command(&domain, &skill);
            Ok(Hit { domain: domain.to_string(), install, copies: row.get(last)?, skill })
        })?;
    hits.collect()
}
