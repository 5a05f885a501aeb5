//! The domains that are due, on disk, and whose turn it is. A site has one turn at a time.

use rusqlite::{Connection, OptionalExtension as _, Row, params};
use skillfetch_format::Result;

use super::{Pending, Selection, Writer, parsed, parsed_or_null};
use crate::domain::{Domain, Site};
use crate::record::{Cause, Job, Status};

/// What became of a domain of the list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Listed {
    Due,
    Done,
    Duplicate,
}

impl Writer {
    /// Notes that the list has `domain`, and queues it if it is due.
    pub(crate) fn list(&mut self, domain: &Domain) -> Result<Listed> {
        self.database.sql(|connection| {
            let known = connection
                .prepare_cached("SELECT id, listed_in, pass, status, cause, is_verified FROM domains WHERE domain = ?")?
                .query_row([domain.as_str()], |row| Ok((row.get(0)?, row.get::<_, i64>(1)?, self.is_due(row)?)))
                .optional()?;
            let id: i64 = match known {
                Some((_, listed_in, _)) if listed_in == self.run => return Ok(Listed::Duplicate),
                Some((id, _, is_due)) => {
                    connection.prepare_cached("UPDATE domains SET listed_in = ? WHERE id = ?")?.execute([self.run, id])?;
                    // What an earlier run has handed out is counted already.
                    if !is_due || self.pending.visiting.contains_key(&id) {
                        return Ok(Listed::Done);
                    }
                    id
                }
                None => connection
                    .prepare_cached("INSERT INTO domains (domain, listed_in) VALUES (?, ?)")?
                    .insert(params![domain.as_str(), self.run])?,
            };
            connection.prepare_cached("INSERT INTO queue (site, domain_id) VALUES (?, ?)")?.execute([domain.site().0, id])?;
            Ok(Listed::Due)
        })
    }

    fn is_due(&self, row: &Row<'_>) -> rusqlite::Result<bool> {
        let Some(status) = parsed_or_null(row, 3)? else { return Ok(true) };
        let Selection { refresh, verify, retry_errors, retry_private } = self.selection;
        Ok(refresh && row.get::<_, i64>(2)? < self.pass
            || match (status, parsed_or_null(row, 4)?) {
                (Status::Skills, _) => verify && !row.get::<_, bool>(5)?,
                (Status::Error, Some(Cause::Abandoned | Cause::Resolver)) => true,
                (Status::Error, Some(Cause::Address)) => retry_errors || retry_private,
                (Status::Error, _) => retry_errors,
                _ => false,
            })
    }

    /// Up to `limit` domains of one site that nobody is visiting; none if no site is free.
    pub(crate) fn take_turn(&mut self, limit: usize) -> Result<Vec<Job>> {
        let (pending, verify) = (&mut self.pending, self.selection.verify);
        self.database.sql(|connection| {
            loop {
                let site = match pending.returning.pop_front() {
                    Some(site) => {
                        pending.busy.remove(&site);
                        site
                    }
                    None => match next_free_site(connection, pending)? {
                        Some(site) => site,
                        None => return Ok(Vec::new()),
                    },
                };
                let mut jobs = Vec::new();
                for (turn, id) in turns(connection, site, limit)? {
                    connection
                        .prepare_cached("DELETE FROM queue WHERE turn = ?")?
                        .execute([turn])?;
                    jobs.push(job(connection, id, verify)?);
                    pending.begin(id, site);
                }
                if !jobs.is_empty() {
                    return Ok(jobs);
                }
            }
        })
    }
}

fn next_free_site(
    connection: &Connection,
    pending: &mut Pending,
) -> rusqlite::Result<Option<Site>> {
    let mut statement =
        connection.prepare_cached("SELECT turn, site FROM queue WHERE turn > ? ORDER BY turn")?;
    let mut rows = statement.query([pending.cursor])?;
    while let Some(row) = rows.next()? {
        pending.cursor = row.get(0)?;
        let site = Site(row.get(1)?);
        if !pending.busy.contains_key(&site) {
            return Ok(Some(site));
        }
    }
    Ok(None)
}

fn turns(connection: &Connection, site: Site, limit: usize) -> rusqlite::Result<Vec<(i64, i64)>> {
    let mut statement = connection
        .prepare_cached("SELECT turn, domain_id FROM queue WHERE site = ? ORDER BY turn")?;
    statement.query_map([site.0], |row| row.try_into())?.take(limit).collect()
}

pub(super) fn job(connection: &Connection, id: i64, verify: bool) -> rusqlite::Result<Job> {
    let mut statement =
        connection.prepare_cached("SELECT domain, status, seen FROM domains WHERE id = ?")?;
    statement.query_row([id], |row| {
        // A skill may change under an unchanged listing, and verifying it takes the listing.
        let needs_listing = verify && parsed_or_null(row, 1)? == Some(Status::Skills);
        let seen = row.get_ref(2)?.as_str_or_null()?.filter(|_| !needs_listing);
        let seen = seen.and_then(|json| serde_json::from_str(json).ok()).unwrap_or_default();
        Ok(Job { id, domain: parsed(row, 0)?, seen })
    })
}
