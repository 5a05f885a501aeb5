//! One self-contained web page about a crawl.

mod chart;

use std::collections::BTreeMap;
use std::io::{self, Write};

use serde_json::json;
use skillfetch_format::{Place, Proof, Result, visible};

pub use self::chart::grouped;
use self::chart::{chart, shares};
use crate::install_command::install_command;
use crate::{Database, Skill, Status, Tally};

/// What is counted while the table's rows are written.
#[derive(Default)]
struct Counts {
    places: BTreeMap<Place, u64>,
    proofs: BTreeMap<Proof, u64>,
}

impl Database {
    /// Writes the page. The table's rows are in it as JSON, which its script shows as text.
    pub fn report(&self, tally: &Tally, output: &mut dyn Write) -> Result<()> {
        // Only our own script may run, and nothing may be loaded.
        let nonce = uuid::Uuid::new_v4().simple();
        write!(output, include_str!("head.html"), nonce = nonce, style = include_str!("page.css"))?;
        let counts = self.write_rows(output)?;

        let count = |status: Status| tally.statuses.get(&status).copied().unwrap_or(0);
        let adoption = Status::ALL.iter().map(|status| (*status, count(*status)));
        let proofs = [Proof::Signed, Proof::Digest, Proof::Undeclared]
            .map(|proof| (proof, counts.proofs.get(&proof).copied().unwrap_or(0)));
        let mut causes = Vec::from_iter(tally.causes.clone());
        causes.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
        let inspected = self.inspected()?;
        let of_inspected =
            format!("Of the {} distinct skills that --verify has read", grouped(inspected));
        let (copied, publishers) = (self.most_copied()?, self.largest_publishers()?);
        let charts = [
            shares("Adoption", "Domains by status", adoption),
            shares("Discovery method", "Skills by the document that lists them", counts.places),
            shares("Proof", "Skills by the proof that they declare", proofs),
            shares("Failure causes", "Domains that could not be read", causes),
            chart("Most copied", "The domains that list a skill", &copied, count(Status::Skills)),
            chart(
                "Largest publishers",
                "Their distinct skills",
                &publishers,
                tally.distinct_skills,
            ),
            chart("Findings", &of_inspected, &self.findings()?, inspected),
            chart("Licences", &of_inspected, &self.licenses()?, inspected),
        ];
        let unvisited = match tally.unvisited {
            0 => String::new(),
            count => format!(" {} more are listed and not crawled yet.", grouped(count)),
        };
        Ok(write!(
            output,
            include_str!("body.html"),
            when = self.last_visit()?.unwrap_or_else(|| "never".into()),
            unvisited = unvisited,
            domains = grouped(tally.visited()),
            publishers = grouped(count(Status::Skills)),
            skills = grouped(tally.skills),
            distinct = grouped(tally.distinct_skills),
            invalid = grouped(tally.invalid_skills),
            charts = charts.concat(),
            nonce = nonce,
            script = include_str!("page.js"),
        )?)
    }

    fn write_rows(&self, output: &mut dyn Write) -> Result<Counts> {
        let (mut counts, mut separator) = (Counts::default(), "");
        write!(output, "<script type=\"application/json\" id=\"skills\">[")?;
        self.each_domain(true, |row| {
            for skill in &row.skills {
                *counts.places.entry(skill.found_in).or_default() += 1;
                *counts.proofs.entry(skill.proof).or_default() += 1;
                let cells = json!([
                    visible(&skill.name),
                    visible(&skill.description),
                    row.domain,
                    skill.proof,
                    state(skill),
                    skill.finding_names().join(", "),
                    install_command(&row.domain, skill),
                ]);
                // With no `<`, nothing in it can end the element or open a comment.
                let text =
                    serde_json::to_string(&cells).map_err(io::Error::from)?.replace('<', "\\u003c");
                write!(output, "{}{text}", std::mem::replace(&mut separator, ",\n"))?;
            }
            Ok(())
        })?;
        writeln!(output, "]</script>")?;
        Ok(counts)
    }
}

fn state(skill: &Skill) -> &'static str {
    match skill.valid {
        _ if skill.stale => "stale",
        Some(true) => "valid",
        Some(false) => "invalid",
        None => "",
    }
}
