//! What is with NATS workers, kept here so that a coordinator can go on after a kill.

use std::collections::HashMap;

use rusqlite::params;
use skillfetch_format::Result;

use super::{Writer, parsed, queue};
use crate::domain::Domain;
use crate::record::Job;

/// A domain that is with a worker.
pub(crate) struct HandedOut {
    pub(crate) batch: i64,
    pub(crate) domain: Domain,
}

impl Writer {
    /// Takes over what an earlier run handed out, by the domains' ids.
    pub(crate) fn adopt_batches(&mut self) -> Result<HashMap<i64, HandedOut>> {
        let rows: Vec<(i64, i64, Domain)> = self.database.sql(|connection| {
            let sql = "SELECT id, batch, domain FROM handed_out JOIN domains ON id = domain_id";
            let mut statement = connection.prepare(sql)?;
            statement
                .query_map([], |row| Ok((row.get(0)?, row.get(1)?, parsed(row, 2)?)))?
                .collect()
        })?;
        for (id, _, domain) in &rows {
            self.pending.begin(*id, domain.site());
        }
        Ok(rows.into_iter().map(|(id, batch, domain)| (id, HandedOut { batch, domain })).collect())
    }

    /// Results that still come for them are then ignored.
    pub(crate) fn forget_batches(&self) -> Result<()> {
        self.database
            .sql(|connection| connection.execute_batch("DELETE FROM handed_out; DELETE FROM parts"))
    }

    /// Gives the number of a new batch of `jobs`.
    pub(crate) fn hand_out(&self, jobs: &[Job]) -> Result<i64> {
        self.database.sql(|connection| {
            let next = "UPDATE crawl SET last_batch = last_batch + 1 RETURNING last_batch";
            let batch = connection.prepare_cached(next)?.query_row([], |row| row.get(0))?;
            let mut insert = connection.prepare_cached("INSERT INTO handed_out VALUES (?, ?)")?;
            jobs.iter().try_for_each(|job| insert.execute([job.id, batch]).map(drop))?;
            Ok(batch)
        })
    }

    pub(crate) fn take_back(&self, id: i64) -> Result<()> {
        let sql = "DELETE FROM handed_out WHERE domain_id = ?";
        self.database.sql(|connection| connection.prepare_cached(sql)?.execute([id]).map(drop))
    }

    pub(crate) fn job(&self, id: i64) -> Result<Job> {
        self.database.sql(|connection| queue::job(connection, id, self.selection.verify))
    }

    /// Keeps one of `count` parts, and gives the whole once all are there.
    pub(crate) fn assemble(
        &self,
        token: &str,
        number: u32,
        count: u32,
        bytes: &[u8],
    ) -> Result<Option<Vec<u8>>> {
        self.database.sql(|connection| {
            connection
                .prepare_cached("INSERT OR IGNORE INTO parts VALUES (?, ?, ?)")?
                .execute(params![token, number, bytes])?;
            let mut present =
                connection.prepare_cached("SELECT count(*) FROM parts WHERE token = ?")?;
            if present.query_row([token], |row| row.get::<_, u32>(0))? < count {
                return Ok(None);
            }
            let mut statement =
                connection.prepare("SELECT bytes FROM parts WHERE token = ? ORDER BY number")?;
            let parts: Vec<Vec<u8>> =
                statement.query_map([token], |row| row.get(0))?.collect::<rusqlite::Result<_>>()?;
            connection.execute("DELETE FROM parts WHERE token = ?", [token])?;
            Ok(Some(parts.concat()))
        })
    }
}
