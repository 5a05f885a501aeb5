//! One self-contained web page about a crawl.

mod chart;

use std::collections::BTreeMap;
use std::io::{self, Write};

use serde_json::json;
use skillfetch_format::{Place, Proof, Result, visible};

pub use self::chart::grouped;
use self::chart::{Bar, chart};
use crate::install_command::install_command;
use crate::{Database, Skill, Status, Tally};

const STATUSES: [Status; 7] = [
    Status::Skills,
    Status::NoSkills,
    Status::NotFound,
    Status::Soft404,
    Status::Blocked,
    Status::Robots,
    Status::Error,
];

/// What is counted while the table's rows are written.
#[derive(Default)]
struct Counts {
    places: BTreeMap<Place, u64>,
    proofs: BTreeMap<Proof, u64>,
}

impl Database {
    /// Writes the page. A site's text is only ever in its JSON, which the script shows as text.
    pub fn report(&self, tally: &Tally, output: &mut dyn Write) -> Result<()> {
        // Only our own script may run, and nothing may be loaded.
        let nonce = uuid::Uuid::new_v4().simple();
        write!(output, include_str!("head.html"), nonce = nonce, style = include_str!("page.css"))?;
        let counts = self.write_rows(output)?;

        let count = |status: Status| tally.statuses.get(&status).copied().unwrap_or(0);
        let adoption = STATUSES.map(|status| Bar::new(status, count(status)));
        let places: Vec<Bar> =
            counts.places.iter().map(|(place, count)| Bar::new(place, *count)).collect();
        let proofs = [Proof::Signed, Proof::Digest, Proof::Undeclared]
            .map(|proof| Bar::new(proof, counts.proofs.get(&proof).copied().unwrap_or(0)));
        let mut causes: Vec<Bar> =
            tally.causes.iter().map(|(cause, count)| Bar::new(cause, *count)).collect();
        causes.sort_by_key(|bar| std::cmp::Reverse(bar.count));
        let charts = [
            chart("Adoption", "Domains by status", &adoption),
            chart("Discovery method", "Skills by the document that lists them", &places),
            chart("Proof", "Skills by the proof that they declare", &proofs),
            chart("Failure causes", "Domains that could not be read", &causes),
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
