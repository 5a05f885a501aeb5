//! What a source offers.

use skillfetch_lib::{Entry, Offer, Place, Proof};

use crate::line::{BOLD, DIM, GREEN, Line, RED, YELLOW};

pub(crate) fn listing(offer: &Offer, is_verbose: bool) -> Vec<Line> {
    let mut lines = Vec::new();
    for entry in offer.skills() {
        lines.extend(describe(offer, entry, is_verbose));
    }
    let others = offer.listing().other_links();
    if !others.is_empty() {
        lines.extend((!lines.is_empty()).then(Line::new));
        lines.push(Line::of(DIM, "Other links, which may not be skills:"));
        lines.extend(others.iter().flat_map(|entry| describe(offer, entry, true)));
    }
    lines
}

fn describe(offer: &Offer, entry: &Entry, shows_url: bool) -> Vec<Line> {
    let mut head = Line::of(BOLD, entry.name());
    if let Some(version) = entry.version() {
        head = head.plain(" ").plain(crate::line::version(version));
    }
    head = match entry.declared_proof() {
        _ if entry.defect().is_some() => head.plain("  ").styled(RED, "cannot be installed"),
        Proof::Undeclared if entry.subtree().is_some() => head,
        Proof::Undeclared => head.plain("  ").styled(DIM, "no hash"),
        Proof::Digest => head.plain("  ").styled(GREEN, "sha256"),
        // Nothing has been checked yet, so this names what the listing declares.
        _ => head.plain("  ").styled(GREEN, "signature"),
    };
    let place = match entry.place() {
        Place::LlmsTxt => "in llms.txt",
        Place::IndexV2 => "in the index",
        Place::IndexV1 => "in the 0.1.0 index",
        Place::AgentsTxt => "in agents.txt",
        _ => "at its own URL",
    };
    head = match entry.subtree() {
        Some(subtree) => head.plain("  ").styled(DIM, format_args!("in {}", subtree.path)),
        None => head.styled(DIM, format_args!(", {place}")),
    };
    if let Some(scope) = entry.scope() {
        head = head.styled(DIM, format_args!(", for {scope}"));
    }
    if !entry.plugins().is_empty() {
        head = head.styled(DIM, format_args!(", of the plugin {}", entry.plugins().join(", ")));
    }
    if let Some(origin) = offer.other_origin(entry) {
        head = head.styled(DIM, ", ").styled(YELLOW, format_args!("on {origin}"));
    }
    let indented = || Line::new().pad_to(2).hang();
    let description =
        (!entry.description().is_empty()).then(|| indented().plain(entry.description()));
    [head]
        .into_iter()
        .chain(description)
        .chain(entry.remark_on_copies().map(|remark| indented().styled(DIM, remark)))
        .chain(shows_url.then(|| indented().styled(DIM, entry.url())))
        .collect()
}
