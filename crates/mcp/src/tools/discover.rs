//! `discover_skills`.

use rmcp::model::{CallToolResult, Tool, ToolAnnotations};
use serde::{Deserialize, Serialize};
use serde_json::json;
use skillfetch_lib::{Client, Entry, ErrorKind, Offer, Proof, Result, Severity};

use super::{Reply, remote, string_arguments};
use crate::person::Person;
use crate::text::{line, lines, prose};

pub(super) const NAME: &str = "discover_skills";

const SKILLS: usize = 200;
const OTHER_LINKS: usize = 20;
const WARNINGS: usize = 20;
const DESCRIPTION_CHARACTERS: usize = 300;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Arguments {
    source: String,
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
        listings and installs nothing.";
    Tool::new(NAME, description, string_arguments(&[("source", remote::SOURCE)]))
        .with_annotations(ToolAnnotations::new().read_only(true).open_world(true))
}

pub(super) async fn run(client: Client, arguments: Arguments, mut person: Person) -> Result<Reply> {
    let source = client.resolve_source(&arguments.source).await?;
    let offer = match client.discover(&source, &mut person).await {
        Ok(offer) => offer,
        Err(error)
            if matches!(error.kind(), ErrorKind::OriginNotGranted | ErrorKind::WiderScope)
                && !person.can_be_asked() =>
        {
            return remote::hand_over(&source, None);
        }
        Err(error) => return Ok(remote::failure(&error)),
    };
    let listing = offer.listing();
    let skills: Vec<Offered> =
        offer.skills().iter().take(SKILLS).map(|entry| offered(&offer, entry)).collect();
    let warnings =
        listing.diagnostics().iter().filter(|remark| remark.severity() != Severity::Note);
    Ok(CallToolResult::structured(json!({
        "notice": remote::UNTRUSTED,
        "origin": line(offer.publisher().origin()),
        "skills": skills,
        "skills_cut": offer.skills().len() - skills.len(),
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
