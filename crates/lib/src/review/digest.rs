//! The digest that binds a person's yes to a review.
//!
//! Each struct is taken apart with no `..`, so a field that is added does not compile until it is
//! either hashed or passed over here.

use std::path::PathBuf;

use serde_json::{Value, json};
use skillfetch_format::{Digest, Origin};
use skillfetch_install::{ScopeKind, Version};

use super::edits::FolderDiff;
use super::skill::{FileReview, FolderReview, SkillReview};

pub(super) fn of(scope: ScopeKind, skills: &[SkillReview], abandoned: &[PathBuf]) -> Digest {
    // The order in which skills are picked changes nothing.
    let mut skills: Vec<Digest> =
        skills.iter().map(|one| Digest::of(skill(one).to_string())).collect();
    skills.sort();
    let mut abandoned: Vec<_> = abandoned.iter().map(|path| path.to_string_lossy()).collect();
    abandoned.sort();
    Digest::of(json!([scope, skills, abandoned]).to_string())
}

fn skill(skill: &SkillReview) -> Value {
    let SkillReview {
        name,
        provenance,
        action,
        previous_version,
        previous_commit,
        other_origins,
        new_origins,
        weakenings,
        pinned_key,
        files,
        previous_files,
        destinations,
        findings,
        reach,
        forgotten_versions,
        merged,
        // These follow from the files.
        description: _,
        drafted_text: _,
        tokens: _,
        required_programs: _,
        required_variables: _,
        changes: _,
        // These may differ between two runs that do the same.
        history_version: _,
        known_key: _,
        served_from: _,
        diagnostics: _,
    } = skill;
    let provenance = provenance.clone().map(|mut provenance| {
        // A signed link has another query in each listing.
        provenance.url.set_query(None);
        provenance.discovery.set_query(None);
        provenance
    });
    let file = |FileReview { path, sha256, executable, url, uncovered, size: _ }: &FileReview| {
        json!([path, sha256, executable, url.as_ref().map(Origin::of), uncovered])
    };
    let edit =
        |FolderDiff { file, targets }: &FolderDiff| json!([file.path, file.new_digest(), targets]);
    // The target and not the path, so that the yes holds in another checkout of the project.
    let folder = |FolderReview {
                      target,
                      effect,
                      exists,
                      saved_as,
                      states,
                      added_files: _,
                      path: _,
                  }: &FolderReview| {
        json!([target, effect, exists, saved_as.is_some(), states])
    };
    json!([
        name,
        provenance,
        action,
        previous_version,
        previous_commit,
        other_origins,
        new_origins,
        weakenings,
        pinned_key,
        files.iter().map(file).collect::<Value>(),
        previous_files,
        destinations.iter().map(folder).collect::<Value>(),
        merged.iter().map(edit).collect::<Value>(),
        findings,
        reach,
        forgotten_versions.iter().map(Version::number).collect::<Value>(),
    ])
}
