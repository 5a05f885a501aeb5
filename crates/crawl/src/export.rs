//! The results as JSON Lines or CSV.

use std::io::{self, Write};

use skillfetch_format::{Result, visible, visible_json};

use crate::Database;
use crate::database::{DomainRow, text};

const CSV_COLUMNS: [&str; 20] = [
    "domain",
    "status",
    "cause",
    "detail",
    "name",
    "description",
    "url",
    "sha256",
    "version",
    "found_in",
    "proof",
    "signing_key",
    "valid",
    "verified_sha256",
    "verified_proof",
    "error",
    "error_detail",
    "stale",
    "license",
    "findings",
];

/// How the results are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExportFormat {
    /// One object for each domain.
    JsonLines,
    /// One row for each skill, and one for each domain without any.
    Csv,
}

impl Database {
    /// Writes the visited domains in alphabetical order. Equal results give equal bytes.
    pub fn export(&self, format: ExportFormat, output: &mut dyn Write) -> Result<()> {
        if format == ExportFormat::JsonLines {
            return self.each_domain(false, |domain| {
                let json = serde_json::to_string(&domain).map_err(io::Error::from)?;
                Ok(writeln!(output, "{}", visible_json(&json))?)
            });
        }
        let mut csv = csv::Writer::from_writer(output);
        csv.write_record(CSV_COLUMNS).map_err(io::Error::from)?;
        self.each_domain(false, |domain| {
            let rows = csv_rows(&domain).into_iter();
            Ok(rows
                .map(|row| row.map(|cell| inert(&cell.unwrap_or_default())))
                .try_for_each(|row| csv.write_record(row))
                .map_err(io::Error::from)?)
        })?;
        Ok(csv.flush()?)
    }
}

fn csv_rows(domain: &DomainRow) -> Vec<[Option<String>; CSV_COLUMNS.len()]> {
    let skills = domain.skills.iter().map(Some).chain(domain.skills.is_empty().then_some(None));
    let rows = skills.map(|skill| {
        [
            Some(domain.domain.to_string()),
            Some(domain.status.to_string()),
            text(domain.cause),
            text(domain.detail.as_ref()),
            text(skill.map(|skill| &skill.name)),
            text(skill.map(|skill| &skill.description)),
            text(skill.map(|skill| &skill.url)),
            text(skill.and_then(|skill| skill.sha256)),
            text(skill.and_then(|skill| skill.version.as_ref())),
            text(skill.map(|skill| skill.found_in)),
            text(skill.map(|skill| skill.proof)),
            text(skill.and_then(|skill| skill.signing_key)),
            text(skill.and_then(|skill| skill.valid)),
            text(skill.and_then(|skill| skill.verified_sha256)),
            text(skill.and_then(|skill| skill.verified_proof)),
            text(skill.and_then(|skill| skill.error)),
            text(skill.and_then(|skill| skill.detail.as_ref())),
            text(skill.map(|skill| skill.stale)),
            text(skill.and_then(|skill| skill.license.as_ref())),
            skill.map(|skill| skill.finding_names().join(" ")),
        ]
    });
    rows.collect()
}

/// Puts an apostrophe before what a spreadsheet would run. In many locales a semicolon starts a
/// new cell whatever the quotes say, so that counts as a start too.
fn inert(cell: &str) -> String {
    let guarded = |part: &str| {
        let start = part.trim_start_matches(|c: char| c.is_whitespace() || c == '"');
        let is_formula = start.starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
        format!("{}{part}", if is_formula { "'" } else { "" })
    };
    visible(cell).replace('\t', " ").split_inclusive(';').map(guarded).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_in_a_cell_starts_a_formula() {
        for (cell, expected) in [
            ("=1+1", "'=1+1"),
            ("\t@SUM(A1)", "' @SUM(A1)"),
            ("-2", "'-2"),
            ("a;=1;\"+1", "a;'=1;'\"+1"),
            ("a = b; c", "a = b; c"),
        ] {
            assert_eq!(inert(cell), expected);
        }
    }
}
