//! `discover_skills`.

use rmcp::model::{CallToolResult, Tool, ToolAnnotations};
use serde::{Deserialize, Serialize};
use serde_json::json;
use skillfetch_lib::catalog::Page;
use skillfetch_lib::{Entry, ErrorKind, Offer, Proof, Result, Severity};

use super::{Reply, Workspace, remote, string_arguments};
use crate::person::Person;
use crate::text::{line, lines, prose};

pub(super) const NAME: &str = "discover_skills";

const PAGE_SIZE: usize = 200;
/// The matches are ranked, so the first few are nearly always enough.
const MATCHES_PAGE_SIZE: usize = 50;
const OTHER_LINKS: usize = 20;
const WARNINGS: usize = 20;
const DESCRIPTION_CHARACTERS: usize = 300;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Arguments {
    source: String,
    query: Option<String>,
    cursor: Option<String>,
}

#[derive(Serialize)]
struct Offered {
    name: String,
    untrusted_description: String,
    declared_proof: Proof,
    #[serde(skip_serializing_if = "Option::is_none")]
    other_origin: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cannot_be_installed: Option<String>,
}

pub(super) fn definition() -> Tool {
    let description = "List the Agent Skills that a website or a git repository offers. This reads its \
        listings and installs nothing. A long list comes in pages.";
    let optional = [
        ("query", "Words to look for in the names and descriptions. The best match comes first."),
        (
            "cursor",
            "For the next page of the same source and query, the last result's next_cursor.",
        ),
    ];
    Tool::new(NAME, description, string_arguments(&[("source", remote::SOURCE)], &optional))
        .with_annotations(ToolAnnotations::new().read_only(true).open_world(true))
}

pub(super) async fn run(
    Workspace { client, scope }: Workspace,
    arguments: Arguments,
    mut person: Person,
) -> Result<Reply> {
    let source = client.resolve_source(&arguments.source).await?;
    let offer = match client.discover(&source, &mut person).await {
        Ok(offer) => offer,
        Err(error)
            if matches!(error.kind(), ErrorKind::OriginNotGranted | ErrorKind::WiderScope)
                && !person.can_be_asked() =>
        {
            return remote::hand_over_add(&source, None, scope);
        }
        Err(error) => return Ok(remote::failure(&error)),
    };
    let listing = offer.listing();
    let query = arguments.query.unwrap_or_default();
    let size = if query.trim().is_empty() { PAGE_SIZE } else { MATCHES_PAGE_SIZE };
    let page =
        Page::of(offer.search(&query), |entry| entry.name(), arguments.cursor.as_deref(), size)?;
    let skills: Vec<Offered> = page.items.iter().map(|entry| offered(&offer, entry)).collect();
    let warnings =
        listing.diagnostics().iter().filter(|remark| remark.severity() != Severity::Note);
    Ok(CallToolResult::structured(json!({
        "notice": remote::UNTRUSTED,
        "origin": line(offer.publisher().origin()),
        "skills": skills,
        "skills_cut": page.remaining,
        "next_cursor": page.next_cursor,
        "matches": page.total,
        "offered": offer.skills().len(),
        "other_links": lines(listing.other_links().iter().map(Entry::url), OTHER_LINKS),
        "warnings": lines(warnings, WARNINGS),
    }))
    .into())
}

fn offered(offer: &Offer, entry: &Entry) -> Offered {
    Offered {
        name: line(entry.name()),
        untrusted_description: prose(entry.description(), DESCRIPTION_CHARACTERS),
        declared_proof: entry.declared_proof(),
        other_origin: offer.other_origin(entry).map(line),
        cannot_be_installed: entry.defect().map(line),
    }
}
