//! Writing results. A transaction is always open, so a kill loses whole domains or nothing.

use std::path::Path;

use rusqlite::{Connection, params};
use skillfetch_format::Result;

use super::{Change, Claim, Database, Pending, Selection, Tally, changes, pending, read, text};
use crate::record::{Cause, Record, Skill, Visited};

/// The database, for the one run that writes to it.
pub(crate) struct Writer {
    pub(super) database: Database,
    pub(crate) id: String,
    pub(crate) selection: Selection,
    pub(crate) pending: Pending,
    pub(super) run: i64,
    pub(super) pass: i64,
    /// The last change that earlier runs have reported.
    last_change: i64,
    _claim: Claim,
}

impl Writer {
    pub(crate) fn open(path: &Path, selection: Selection) -> Result<Self> {
        let (database, claim) = Database::create(path)?;
        let (id, run, pass, last_change) = database.sql(|connection| {
            connection.execute_batch(pending::QUEUE_SCHEMA)?;
            connection.execute_batch("BEGIN IMMEDIATE")?;
            // A refresh that was stopped goes on, unless what it has found is a day old.
            connection.execute(
                "UPDATE crawl SET is_refreshing = 0 WHERE is_refreshing
                 AND (SELECT max(checked_at) FROM domains WHERE pass = crawl.pass) < unixepoch('now', '-1 day')",
                [],
            )?;
            connection.query_row(
                "UPDATE crawl SET run = run + 1, pass = pass + (?1 AND NOT is_refreshing),
                     is_refreshing = is_refreshing OR ?1
                 RETURNING id, run, pass, (SELECT coalesce(max(rowid), 0) FROM changes)",
                [selection.refresh],
                |row| row.try_into(),
            )
        })?;
        Ok(Self {
            database,
            id,
            selection,
            pending: Pending::default(),
            run,
            pass,
            last_change,
            _claim: claim,
        })
    }

    /// Replaces what is known of a domain, and ends its site's turn.
    pub(crate) fn store(&mut self, Visited { id, record, .. }: &Visited) -> Result<()> {
        self.pending.end(*id);
        self.database.sql(|connection| {
            let Some(record) = record else {
                let sql = "UPDATE domains SET pass = ?, checked_at = unixepoch() WHERE id = ?";
                return connection.prepare_cached(sql)?.execute([self.pass, *id]).map(drop);
            };
            let stale = self.replace_skills(connection, *id, record)?;
            // "Unchanged" would leave a stale skill so for ever.
            let seen = (!record.seen.is_empty() && stale.is_empty())
                .then(|| serde_json::to_string(&record.seen).ok());
            connection
                .prepare_cached(
                    "UPDATE domains SET pass = ?, checked_at = unixepoch(), status = ?, cause = ?,
                         detail = ?, is_verified = ?, seen = ? WHERE id = ?",
                )?
                .execute(params![
                    self.pass,
                    record.status.as_str(),
                    record.cause.map(Cause::as_str),
                    record.detail,
                    record.is_verified
                        && stale.iter().all(|skill| skill.valid.is_some())
                        && !record.skills.iter().any(lacks_findings),
                    seen.flatten(),
                    id
                ])
                .map(drop)
        })
    }

    /// Gives the skills that stay from an earlier visit.
    fn replace_skills(
        &self,
        connection: &Connection,
        id: i64,
        record: &Record,
    ) -> rusqlite::Result<Vec<Skill>> {
        let old = read::skills_of(connection, id)?;
        if old == record.skills {
            return Ok(Vec::new());
        }
        if !old.is_empty() {
            let words = "DELETE FROM skill_words WHERE rowid IN (SELECT id FROM skills WHERE domain_id = ?)";
            connection.prepare_cached(words)?.execute([id])?;
            connection.prepare_cached("DELETE FROM skills WHERE domain_id = ?")?.execute([id])?;
        }
        // Once a database has been refreshed someone is watching it, whichever run sees a change.
        let (skills, changes) = changes::reconcile(old, record);
        skills.iter().try_for_each(|skill| insert_skill(connection, id, skill))?;
        for (name, change) in changes.into_iter().filter(|_| self.pass > 0) {
            connection
                .prepare_cached("INSERT INTO changes VALUES (?, ?, ?, ?)")?
                .execute(params![self.pass, id, name, change.as_str()])?;
        }
        Ok(skills.into_iter().filter(|skill| skill.stale).collect())
    }

    pub(crate) fn commit(&self) -> Result<()> {
        self.database.sql(|connection| connection.execute_batch("COMMIT; BEGIN IMMEDIATE"))
    }

    /// Ends the run, and gives the results for its list, and the changes that it or its refresh found.
    pub(crate) fn close(self, is_complete: bool) -> Result<(Tally, Vec<Change>)> {
        let is_refresh = self.selection.refresh;
        self.database.sql(|connection| {
            if is_complete && is_refresh {
                connection.execute("UPDATE crawl SET is_refreshing = 0", [])?;
            }
            connection.execute_batch("COMMIT")?;
            let tally = read::tally(connection, Some(self.run))?;
            let after = if is_refresh { 0 } else { self.last_change };
            let changes = changes::of_pass(connection, self.pass, after)?;
            Ok((tally, changes))
        })
    }
}

/// A worker of the first release records none, so the next `--verify` has to.
fn lacks_findings(skill: &Skill) -> bool {
    skill.valid == Some(true) && skill.findings.is_none()
}

fn insert_skill(connection: &Connection, domain_id: i64, skill: &Skill) -> rusqlite::Result<()> {
    let id = connection
        .prepare_cached(
            "INSERT INTO skills VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        )?
        .insert(params![
            domain_id,
            skill.name,
            skill.description,
            skill.url,
            text(skill.sha256),
            skill.version,
            skill.found_in.as_str(),
            skill.proof.as_str(),
            text(skill.signing_key),
            skill.valid,
            text(skill.verified_sha256),
            text(skill.verified_proof),
            text(skill.error),
            skill.detail,
            skill.stale,
            skill.license,
            skill.findings.as_ref().map(|kinds| serde_json::json!(kinds).to_string()),
        ])?;
    connection
        .prepare_cached(
            "INSERT INTO skill_words (rowid, name, description, domain)
             VALUES (?, ?, ?, (SELECT domain FROM domains WHERE id = ?))",
        )?
        .execute(params![id, skill.name, skill.description, domain_id])
        .map(drop)
}
