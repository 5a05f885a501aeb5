//! The rankings of a report.

use skillfetch_format::Result;

use super::{Database, IDENTITY};

const RANKS: usize = 10;

/// One line of a ranking. The label may be a site's text.
pub(crate) struct Ranked {
    pub(crate) label: String,
    pub(crate) count: u64,
}

impl Database {
    /// Skills by the domains that list them, apart from those where they are invalid.
    pub(crate) fn most_copied(&self) -> Result<Vec<Ranked>> {
        // Any site can declare a hash, so the name is the one that most of them give.
        self.ranking(&format!(
            "WITH top AS MATERIALIZED (
                 SELECT {IDENTITY} AS identity, count(DISTINCT domain_id) AS domains FROM skills
                 WHERE valid IS NOT 0
                 GROUP BY 1 HAVING domains > 1 ORDER BY 2 DESC, 1 LIMIT {RANKS})
             SELECT (SELECT name FROM skills WHERE {IDENTITY} = identity GROUP BY name
                     ORDER BY count(DISTINCT domain_id) DESC, name), domains FROM top"
        ))
    }

    /// Domains by their distinct skills.
    pub(crate) fn largest_publishers(&self) -> Result<Vec<Ranked>> {
        self.ranking(&format!(
            "SELECT domain, count(DISTINCT {IDENTITY}) FROM skills
             CROSS JOIN domains ON domains.id = domain_id GROUP BY domain_id"
        ))
    }

    /// Kinds of finding by the distinct skills that have one. No kind is left out.
    pub(crate) fn findings(&self) -> Result<Vec<Ranked>> {
        self.ranked(
            "SELECT kind.value, count(DISTINCT verified_sha256) FROM skills, json_each(findings) AS kind
             GROUP BY 1 ORDER BY 2 DESC, 1",
        )
    }

    /// Licences by their distinct skills.
    pub(crate) fn licenses(&self) -> Result<Vec<Ranked>> {
        self.ranking(
            "SELECT coalesce(license, '(none given)'), count(DISTINCT verified_sha256) FROM skills
             WHERE findings NOT NULL GROUP BY license",
        )
    }

    /// The distinct skills whose licence and findings are known.
    pub(crate) fn inspected(&self) -> Result<u64> {
        let sql = "SELECT count(DISTINCT verified_sha256) FROM skills WHERE findings NOT NULL";
        self.sql(|connection| {
            connection.query_row(sql, [], |row| row.get(0).map(i64::unsigned_abs))
        })
    }

    fn ranking(&self, sql: &str) -> Result<Vec<Ranked>> {
        self.ranked(&format!("{sql} ORDER BY 2 DESC, 1 LIMIT {RANKS}"))
    }

    fn ranked(&self, sql: &str) -> Result<Vec<Ranked>> {
        self.sql(|connection| {
            let mut statement = connection.prepare(sql)?;
            let rows = statement.query_map([], |row| {
                Ok(Ranked { label: row.get(0)?, count: row.get::<_, i64>(1)?.unsigned_abs() })
            })?;
            rows.collect()
        })
    }
}
