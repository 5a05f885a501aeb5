//! An audit as a CycloneDX 1.6 bill of materials. The same skills give the same bytes.

use serde_json::{Value, json};
use skillfetch_lib::{Audit, AuditedSkill, Digest, FilePath, LockedSkill};

use super::alert::shown;
use super::strict_uri;

/// The schema allows no longer version.
const MAX_VERSION_LENGTH: usize = 1024;

pub(super) fn bill(audit: &Audit) -> Value {
    let components = audit.skills.iter().enumerate().map(|(index, it)| component(audit, it, index));
    let components: Value = components.collect();
    let mut random = [0; 16];
    random.copy_from_slice(&Digest::of(components.to_string()).to_bytes()[..16]);
    let tool =
        json!({"type": "application", "name": "skillfetch", "version": env!("CARGO_PKG_VERSION")});
    let mut bill = json!({
        "bomFormat": "CycloneDX",
        "specVersion": "1.6",
        "serialNumber": uuid::Builder::from_custom_bytes(random).into_uuid().urn().to_string(),
        "version": 1,
        "metadata": {"tools": {"components": [tool]}},
    });
    bill["components"] = components;
    if !audit.unreadable.is_empty() {
        bill["compositions"] = json!([{"aggregate": "incomplete"}]);
    }
    bill
}

fn component(audit: &Audit, skill: &AuditedSkill, index: usize) -> Value {
    // Only a folder that is as it was downloaded has the download's hash.
    let intact = skill.locked.as_ref().filter(|it| it.drift.is_empty() && !it.edited);
    let main = skill.files.iter().find(|file| file.path == FilePath::skill_md());
    let sha256 = intact.map(|it| it.provenance.sha256).or(main.map(|file| file.sha256));
    let files = (skill.files.iter())
        .map(|file| json!({"type": "file", "name": file.path, "hashes": hashes(file.sha256)}));
    let mut component = json!({
        "type": "library",
        "bom-ref": format!("skill-{}", index + 1),
        "name": skill.name,
        "version": skill.version.as_ref().filter(|it| it.chars().count() <= MAX_VERSION_LENGTH),
        "description": skill.description,
        "publisher": skill.locked.as_ref().map(|locked| &locked.provenance.publisher),
        "hashes": sha256.map(hashes),
        "licenses": skill.license.as_deref().map(|text| [license(text)]),
        "externalReferences": skill.locked.as_ref().map(references),
        "properties": properties(audit, skill),
        "components": files.collect::<Value>(),
    });
    if let Some(fields) = component.as_object_mut() {
        fields.retain(|_, value| !value.is_null());
    }
    component
}

fn hashes(sha256: Digest) -> Value {
    json!([{"alg": "SHA-256", "content": sha256}])
}

/// The field is free text, such as "See LICENSE.txt". Only what SPDX knows may stand as an id.
fn license(text: &str) -> Value {
    match spdx::license_id(text).filter(|id| id.name == text) {
        Some(id) => json!({"license": {"id": id.name}}),
        None if spdx::Expression::parse(text).is_ok() => json!({"expression": text}),
        None => json!({"license": {"name": text}}),
    }
}

fn references(locked: &LockedSkill) -> Value {
    let from = &locked.provenance;
    let (kind, source) = match from.revision() {
        Some(revision) => ("vcs", revision.repository.url()),
        None if from.publisher.to_source().is_site() => ("website", &from.source),
        None => ("other", &from.source),
    };
    json!([
        {"type": "distribution", "url": strict_uri(&from.url), "hashes": hashes(from.sha256)},
        {"type": kind, "url": strict_uri(source)},
    ])
}

fn properties(audit: &Audit, skill: &AuditedSkill) -> Value {
    let mut all = vec![("managed", skill.managed.to_string())];
    all.extend(skill.paths.iter().map(|path| ("path", shown(audit, path))));
    if let Some(locked) = &skill.locked {
        let from = &locked.provenance;
        all.push(("proof", from.proof.to_string()));
        all.push(("drift", (!locked.present || !locked.drift.is_empty()).to_string()));
        all.push(("edited", locked.edited.to_string()));
        all.extend(from.signing_key.map(|key| ("signing-key", key.to_string())));
        all.extend(from.revision().map(|revision| ("commit", revision.commit.to_string())));
    }
    let property = |(name, value)| json!({"name": format!("skillfetch:{name}"), "value": value});
    all.into_iter().map(property).collect()
}
