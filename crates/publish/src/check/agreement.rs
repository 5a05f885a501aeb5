//! The listings of one site against each other.

use std::collections::HashMap;

use skillfetch_format::{Code, Entry};

use super::listed::{Format, Listed, Mention};
use crate::{Base, Problem};

pub(super) fn check(listings: &[Listed], problems: &mut Vec<Problem>) {
    // A site may use only one of the formats; it is two that say different things that mislead.
    let is_in_use =
        |listed: &&Listed| listed.format == Format::Index || !listed.listing.skills().is_empty();
    let in_use = || listings.iter().filter(is_in_use).enumerate();
    for (position, listed) in in_use() {
        for (other_position, other) in in_use().filter(|(_, other)| other.url != listed.url) {
            compare(listed, other, position < other_position, problems);
        }
    }
}

/// Reports two entries of one listing whose SKILL.md files have one name, and so one folder.
pub(super) fn check_names<'a>(
    skills: impl Iterator<Item = (String, Vec<Mention<'a>>)>,
    problems: &mut Vec<Problem>,
) {
    let mut seen: HashMap<_, &Entry> = HashMap::new();
    for (name, mentions) in skills {
        for Mention { listed, entry } in mentions {
            // Two entries of one title have been reported with the listing.
            if let Some(other) = seen
                .insert((&listed.url, name.clone()), entry)
                .filter(|other| other.name() != entry.name())
            {
                let message =
                    format!("its SKILL.md is named `{name}`, as is that of line {}", other.line());
                problems
                    .push(listed.at_link(&Problem::error(Code::DuplicateEntry, message), entry));
            }
        }
    }
}

/// A difference shows from both sides, and is reported from the one that `is_first`.
fn compare(listed: &Listed, other: &Listed, is_first: bool, problems: &mut Vec<Problem>) {
    let by_url: HashMap<_, &Entry> =
        other.listing.skills().iter().map(|entry| (entry.url(), entry)).collect();
    let by_name: HashMap<_, &Entry> =
        other.listing.skills().iter().map(|entry| (entry.name(), entry)).collect();
    let there = &other.document.label;
    for entry in listed.listing.skills() {
        let name = entry.name();
        let Some(twin) = by_url.get(entry.url()).or_else(|| by_name.get(name)) else {
            if other.format != Format::AgentsTxt {
                let message =
                    format!("`{name}` is not in {there}, so some clients will not see it");
                problems.push(listed.at(
                    Problem::warning(Code::ListingsDisagree, message),
                    entry,
                    name,
                ));
            }
            continue;
        };
        let hashes = entry.sha256().zip(twin.sha256());
        let Some((_, theirs)) = hashes.filter(|(ours, theirs)| is_first && ours != theirs) else {
            continue;
        };
        let problem = if entry.url() == twin.url() {
            Problem::error(
                Code::ListingsDisagree,
                format!("`{name}` has another hash in {there}, so clients refuse it"),
            )
        } else {
            let message =
                format!("`{name}` is another file in {there}: {}", Base::shown(twin.url()));
            Problem::warning(Code::ListingsDisagree, message)
        };
        let problem = problem.with_detail(format!("{there}:{} declares {theirs}", twin.line()));
        problems.push(listed.at_digest(problem, entry));
    }
}
