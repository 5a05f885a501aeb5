//! Making one entry of a skill that is listed in several places.

use std::collections::HashMap;

use crate::{Entry, Error, ErrorKind, Place, Proof, SkillName};

/// Adds the entries of another document to `known`.
pub(crate) fn entries(known: &mut Vec<Entry>, others: Vec<Entry>) {
    let by_url: HashMap<_, usize> =
        known.iter().enumerate().map(|(index, entry)| (entry.url.clone(), index)).collect();
    let mut by_name: HashMap<String, usize> =
        known.iter().enumerate().rev().map(|(index, entry)| (identity(entry), index)).collect();

    // URLs first, so that a namesake does not take the place of an entry that has its twin here.
    let mut unmatched = Vec::new();
    for other in others {
        match by_url.get(&other.url) {
            Some(&index) => {
                let name = identity(&known[index]);
                if by_name.get(&name) == Some(&index) {
                    by_name.remove(&name);
                }
                same_url(&mut known[index], other);
            }
            None => unmatched.push(other),
        }
    }
    for other in unmatched {
        match by_name.remove(&identity(&other)) {
            Some(index) if strength(&other) > strength(&known[index]) => known[index] = other,
            Some(_) => {}
            None => known.push(other),
        }
    }
}

/// A doubtful link that is also listed as a skill is that skill, and what either declares holds.
pub(crate) fn doubtful_links(skills: &mut [Entry], links: &mut Vec<Entry>) {
    if links.is_empty() {
        return;
    }
    let mut by_url: HashMap<_, &mut Entry> =
        skills.iter_mut().map(|skill| (skill.url.clone(), skill)).collect();
    for link in std::mem::take(links) {
        match by_url.get_mut(&link.url) {
            Some(skill) => {
                skill.title.get_or_insert_with(|| link.name.clone());
                same_url(skill, Entry { place: skill.place, ..link });
            }
            None => links.push(link),
        }
    }
}

fn identity(entry: &Entry) -> String {
    match SkillName::slug(&entry.name) {
        Some(slug) if entry.name.is_ascii() => slug.to_string(),
        _ => entry.name.to_lowercase(),
    }
}

/// An entry whose proof is broken outranks one without any, so that it is refused rather than
/// replaced by an unchecked copy. Among equals, an index knows more of a skill's files.
fn strength(entry: &Entry) -> (Proof, bool, Place) {
    (entry.declared_proof(), entry.defect.is_some(), entry.place)
}

/// Gives `known` whatever `other` declares about the same URL.
pub(crate) fn same_url(known: &mut Entry, other: Entry) {
    if let (Some(first), Some(second)) = (known.sha256, other.sha256)
        && first != second
    {
        let message = format!("two different hashes are declared for {}", known.url);
        known.defect = Some(
            Error::new(ErrorKind::InvalidDigest, message)
                .with_detail(format!("{first} in {}:{}", known.listed_at, known.line))
                .with_detail(format!("{second} in {}:{}", other.listed_at, other.line))
                .with_hint("only the site can say which is right; tell its owner"),
        );
    }
    if other.place > known.place {
        known.name = other.name;
    }
    if known.description.is_empty() {
        known.description = other.description;
    }
    known.sha256 = known.sha256.or(other.sha256);
    known.signature = known.signature.or(other.signature);
    known.version = known.version.take().or(other.version);
    known.defect = known.defect.take().or(other.defect);
    known.files.extend(other.files);
}
