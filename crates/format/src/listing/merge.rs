//! Making one entry of a skill that is listed in several places.

use std::collections::{HashMap, HashSet};

use crate::entry::Certainty;
use crate::{Digest, Entry, Error, ErrorKind, Place, Proof, Result, SkillName};

/// How many entries of one name are searched for a scope. This keeps a merge linear.
const MAX_SCOPES: usize = 100;

/// Adds the entries of another document to `known`.
pub(crate) fn entries(known: &mut Vec<Entry>, others: Vec<Entry>) {
    let by_url: HashMap<_, usize> =
        known.iter().enumerate().map(|(index, entry)| (entry.url.clone(), index)).collect();
    // URLs first, so that a namesake does not take the place of an entry that has its twin here.
    let (mut unmatched, mut matched) = (Vec::new(), HashSet::new());
    for other in others {
        match by_url.get(&other.url) {
            Some(&index) => {
                matched.insert(index);
                same_url(&mut known[index], other);
            }
            None => unmatched.push(other),
        }
    }
    let mut by_name: HashMap<String, Vec<usize>> = HashMap::new();
    for (index, entry) in known.iter().enumerate().filter(|(index, _)| !matched.contains(index)) {
        by_name.entry(identity(entry)).or_default().push(index);
    }
    for other in unmatched {
        let namesake = by_name.get_mut(&identity(&other)).and_then(|namesakes| {
            let near = || namesakes.iter().take(MAX_SCOPES).map(|index| &known[*index]);
            let found = (near().position(|entry| entry.scope() == other.scope()))
                .or_else(|| near().position(|entry| entry.may_share_scope(&other)))?;
            Some(namesakes.remove(found))
        });
        match namesake {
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
/// replaced by an unchecked copy. Among equals a mention loses, and an index knows more of a
/// skill's files.
fn strength(entry: &Entry) -> (Proof, bool, bool, Place) {
    let is_linked = entry.certainty > Certainty::Mentioned;
    (entry.declared_proof(), entry.defect.is_some(), is_linked, entry.place)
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
    if !other.is_named_after_url && (other.place > known.place || known.is_named_after_url) {
        known.set_listed_name(&other.name);
    } else if known.certainty == Certainty::Mentioned && other.place == Place::Direct {
        known.name = other.name;
    }
    known.certainty = known.certainty.max(other.certainty);
    if known.description.is_empty() {
        known.description = other.description;
    }
    known.sha256 = known.sha256.or(other.sha256);
    known.signature = known.signature.or(other.signature);
    known.index_key = known.index_key.take().or(other.index_key);
    known.version = known.version.take().or(other.version);
    known.defect = known.defect.take().or(other.defect);
    known.has_extra_files |= known.files.is_empty() && other.has_extra_files;
    known.files.extend(other.files);
    known.file_hashes.extend(other.file_hashes);
}

pub(super) fn agree(first: Option<Digest>, found: Digest) -> Result<Digest> {
    if first.is_some_and(|first| first != found) {
        return Err(Error::new(ErrorKind::InvalidDigest, "it declares two different hashes"));
    }
    Ok(found)
}
