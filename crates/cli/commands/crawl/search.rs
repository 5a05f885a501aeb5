//! `skillfetch search`.

use serde_json::json;
use skillfetch_crawl::{Database, Hit};
use skillfetch_lib::{Proof, Result};

use crate::args::crawl::SearchArgs;
use crate::context::Context;
use crate::line::{self, BOLD, CYAN, DIM, Line, RED, YELLOW, truncate};
use crate::report::Report;

/// About three lines.
const DESCRIPTION_COLUMNS: usize = 240;

pub(super) fn run(args: &SearchArgs, context: &Context) -> Result<Report> {
    let text = args.words.join(" ");
    let hits = Database::open(&args.database.path)?.search(&text, args.limit)?;
    if hits.is_empty() {
        context.printer.info([Line::new().plain(format_args!("No skill matches `{text}`."))]);
    }
    let paragraphs: Vec<Vec<Line>> = hits.iter().map(paragraph).collect();
    context.printer.out(paragraphs.join(&Line::new()));
    Ok(Report::new(json!({"skills": hits})))
}

fn paragraph(Hit { domain, install, skill }: &Hit) -> Vec<Line> {
    let mut title = Line::of(BOLD, truncate(&skill.name, 64));
    if let Some(version) = &skill.version {
        title = title.plain(format_args!(" {}", line::version(version)));
    }
    title = title.plain("  ").plain(domain);
    if skill.proof != Proof::Undeclared {
        title = title.styled(DIM, format_args!("  {}", skill.proof));
    }
    if let Some(error) = skill.error.filter(|_| skill.valid == Some(false)) {
        title = title.styled(RED, format_args!("  invalid: {error}"));
    }
    if skill.stale {
        title = title.styled(YELLOW, "  stale");
    }
    // Indented deeper than the command, so that a description cannot pass for one.
    let description =
        Line::new().pad_to(4).hang().plain(truncate(&skill.description, DESCRIPTION_COLUMNS));
    let description = (!skill.description.is_empty()).then_some(description);
    [Some(title), description, Some(Line::new().pad_to(2).styled(CYAN, install))]
        .into_iter()
        .flatten()
        .collect()
}
