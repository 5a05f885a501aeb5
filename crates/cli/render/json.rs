//! The JSON of the commands. Scripts are written against these names.

use serde_json::{Value, json};
use skillfetch_lib::{Change, Diagnostic, FilePath, Installed, Offer, Plan, Record, SkillName};

pub(crate) fn offer(offer: &Offer) -> Value {
    let mut json = json!(offer.listing());
    json["source"] = json!(offer.publisher().source());
    json["tried"] = json!(offer.attempts());
    json
}

pub(crate) fn plan<'a>(
    plan: &'a Plan,
    is_applied: bool,
    remarks: impl Iterator<Item = &'a Diagnostic>,
) -> Value {
    json!({
        "applied": is_applied,
        "scope": plan.scope().kind(),
        "skills": plan.changes().iter().map(change).collect::<Vec<_>>(),
        "unchanged": plan.unchanged(),
        "diagnostics": remarks.chain(plan.remarks()).collect::<Vec<_>>(),
    })
}

fn record(name: &SkillName, record: &Record) -> Value {
    json!({
        "name": name,
        "origin": record.origin(),
        "source": record.publisher().source(),
        "url": record.url(),
        "sha256": record.sha256(),
        "version": record.version(),
        "proof": record.proof(),
        "signing_key": record.signing_key(),
        "enabled": record.is_enabled(),
        "pinned": record.is_pinned(),
    })
}

pub(crate) fn files(record: &Record, size_of: impl Fn(&FilePath) -> Option<usize>) -> Value {
    let file = |(path, sha256): (&FilePath, &skillfetch_lib::Digest)| {
        json!({
            "path": path,
            "size": size_of(path),
            "sha256": sha256,
            "executable": record.is_executable(path),
            "url": record.file_urls().get(path),
        })
    };
    record.files().iter().map(file).collect()
}

fn change(change: &Change) -> Value {
    let name = change.name();
    let mut json = change
        .after()
        .or(change.before())
        .map_or_else(|| json!({"name": name}), |locked| record(name, locked));
    let destination = |destination: &skillfetch_lib::Destination| {
        json!({
            "path": destination.path().to_string_lossy(),
            "effect": destination.effect(),
            "saved_as": destination.saved_as(),
        })
    };
    json["action"] = json!(change.action());
    json["history_version"] = json!(change.version_number());
    json["files"] = change
        .after()
        .map_or(json!([]), |after| files(after, |path| change.read(path).map(|bytes| bytes.len())));
    json["destinations"] = change.destinations().iter().map(destination).collect();
    json["findings"] = json!(change.findings());
    json["diagnostics"] = json!(change.remarks().collect::<Vec<_>>());
    json
}

pub(crate) fn installed(skill: &Installed) -> Value {
    let mut json = record(skill.name(), skill.record());
    json["scope"] = json!(skill.scope());
    json["paths"] = skill.folders().iter().map(|folder| folder.path.to_string_lossy()).collect();
    json["state"] = json!(skill.state());
    json["history_version"] = json!(skill.version_number());
    json["tokens"] = json!(skill.tokens());
    json
}
