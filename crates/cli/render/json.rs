//! The JSON of the commands. Scripts are written against these names.

use serde_json::{Value, json};
use skillfetch_lib::{Diagnostic, Installed, Offer, Provenance, Review};

pub(crate) fn offer(offer: &Offer) -> Value {
    let mut json = json!(offer.listing());
    json["source"] = json!(offer.publisher().source());
    json["tried"] = json!(offer.attempts());
    json
}

/// `remarks` came up while the plan was carried out.
pub(crate) fn review(review: &Review, is_applied: bool, remarks: &[Diagnostic]) -> Value {
    let diagnostics = review.listing_diagnostics.iter().chain(remarks).chain(&review.diagnostics);
    json!({
        "applied": is_applied,
        "review_digest": review.digest,
        "scope": review.scope,
        "skills": review.skills,
        "unchanged": review.unchanged,
        "diagnostics": diagnostics.collect::<Vec<_>>(),
    })
}

pub(crate) fn installed(skill: &Installed) -> Value {
    let mut json = json!(Provenance::of(skill));
    json["name"] = json!(skill.name());
    json["scope"] = json!(skill.scope());
    json["paths"] = skill.folders().iter().map(|folder| folder.path.to_string_lossy()).collect();
    json["state"] = json!(skill.state());
    json["history_version"] = json!(skill.version_number());
    json["tokens"] = json!(skill.tokens());
    json
}
