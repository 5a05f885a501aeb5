//! Reading results.

use std::collections::BTreeMap;

use rusqlite::Error::FromSqlConversionFailure;
use rusqlite::types::Type;
use rusqlite::{Connection, Row};
use serde::Serialize;
use skillfetch_format::Result;

use super::{Database, IDENTITY, parsed, parsed_or_null};
use crate::domain::Domain;
use crate::record::{Cause, Skill, Status};

/// The results in numbers.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Tally {
    /// The domains of each status.
    pub statuses: BTreeMap<Status, u64>,
    /// The errors of each cause.
    pub causes: BTreeMap<Cause, u64>,
    /// The domains that have never been visited.
    pub unvisited: u64,
    /// The skills.
    pub skills: u64,
    /// Those of them that would not install.
    pub invalid_skills: u64,
    /// The skills, with all copies of one counted once.
    pub distinct_skills: u64,
}

/// A visited domain.
#[derive(Serialize)]
pub(crate) struct DomainRow {
    pub(crate) domain: Domain,
    pub(crate) status: Status,
    pub(crate) cause: Option<Cause>,
    pub(crate) detail: Option<String>,
    pub(crate) skills: Vec<Skill>,
}

impl Tally {
    /// The domains that have a status.
    pub fn visited(&self) -> u64 {
        self.statuses.values().sum()
    }
}

impl Database {
    /// Counts all results.
    pub fn tally(&self) -> Result<Tally> {
        self.sql(|connection| tally(connection, None))
    }

    /// When the latest visit was, as a date and time in UTC.
    pub(crate) fn last_visit(&self) -> Result<Option<String>> {
        let sql =
            "SELECT strftime('%Y-%m-%d %H:%M UTC', max(checked_at), 'unixepoch') FROM domains";
        self.sql(|connection| connection.query_row(sql, [], |row| row.get(0)))
    }

    /// Calls `each` for the visited domains in alphabetical order, or only those with skills.
    pub(crate) fn each_domain(
        &self,
        only_with_skills: bool,
        mut each: impl FnMut(DomainRow) -> Result<()>,
    ) -> Result<()> {
        let filter = if only_with_skills {
            "id IN (SELECT domain_id FROM skills)"
        } else {
            "status NOT NULL"
        };
        let sql = format!(
            "SELECT id, domain, status, cause, detail FROM domains WHERE {filter} ORDER BY domain"
        );
        self.sql(|connection| {
            let mut statement = connection.prepare(&sql)?;
            let mut rows = statement.query([])?;
            while let Some(row) = rows.next()? {
                let domain = DomainRow {
                    domain: parsed(row, 1)?,
                    status: parsed(row, 2)?,
                    cause: parsed_or_null(row, 3)?,
                    detail: row.get(4)?,
                    skills: skills_of(connection, row.get(0)?)?,
                };
                if let Err(error) = each(domain) {
                    return Ok(Err(error));
                }
            }
            Ok(Ok(()))
        })?
    }
}

/// Of the domains that `run` listed, or of all.
pub(super) fn tally(connection: &Connection, run: Option<i64>) -> rusqlite::Result<Tally> {
    let mut tally = Tally::default();
    let mut statement = connection
        .prepare("SELECT status, cause FROM domains WHERE ?1 ISNULL OR listed_in = ?1")?;
    let mut rows = statement.query([run])?;
    while let Some(row) = rows.next()? {
        match parsed_or_null(row, 0)? {
            Some(status) => *tally.statuses.entry(status).or_default() += 1,
            None => tally.unvisited += 1,
        }
        if let Some(cause) = parsed_or_null(row, 1)? {
            *tally.causes.entry(cause).or_default() += 1;
        }
    }
    let sql = format!(
        "SELECT count(*), count(*) FILTER (WHERE NOT valid), count(DISTINCT {IDENTITY}) FROM skills
         CROSS JOIN domains ON domains.id = domain_id WHERE ?1 ISNULL OR listed_in = ?1"
    );
    let counts: (i64, i64, i64) = connection.query_row(&sql, [run], |row| row.try_into())?;
    let [skills, invalid_skills, distinct_skills] = <[i64; 3]>::from(counts).map(i64::unsigned_abs);
    Ok(Tally { skills, invalid_skills, distinct_skills, ..tally })
}

pub(super) fn skills_of(connection: &Connection, domain_id: i64) -> rusqlite::Result<Vec<Skill>> {
    let mut statement =
        connection.prepare_cached("SELECT * FROM skills WHERE domain_id = ? ORDER BY id")?;
    statement.query_map([domain_id], skill)?.collect()
}

/// From a row that starts with the columns of `skills`.
pub(super) fn skill(row: &Row<'_>) -> rusqlite::Result<Skill> {
    Ok(Skill {
        name: row.get(2)?,
        description: row.get(3)?,
        url: row.get(4)?,
        sha256: parsed_or_null(row, 5)?,
        version: row.get(6)?,
        found_in: parsed(row, 7)?,
        proof: parsed(row, 8)?,
        signing_key: parsed_or_null(row, 9)?,
        valid: row.get(10)?,
        verified_sha256: parsed_or_null(row, 11)?,
        verified_proof: parsed_or_null(row, 12)?,
        error: parsed_or_null(row, 13)?,
        detail: row.get(14)?,
        stale: row.get(15)?,
        license: row.get(16)?,
        findings: (row.get_ref(17)?.as_str_or_null()?.map(serde_json::from_str).transpose())
            .map_err(|cause| FromSqlConversionFailure(17, Type::Text, cause.into()))?,
    })
}
