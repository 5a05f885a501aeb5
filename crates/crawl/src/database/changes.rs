//! Which skills appeared, changed or went between two visits.

use std::collections::{HashMap, VecDeque};

use rusqlite::Connection;
use serde::Serialize;
use skillfetch_format::{Place, named_enum};

use super::parsed;
use crate::record::{Record, Skill};

named_enum! {
    /// What happened to a skill.
    pub enum ChangeKind {
        /// It is listed, and was not before.
        Appeared = "appeared",
        /// Its listing or its verified content differs.
        Changed = "changed",
        /// Its listing was read, and no longer has it.
        Went = "went",
    }
}

/// One finding of a refresh.
#[derive(Clone, Debug, Serialize)]
pub struct Change {
    /// Where the skill is or was listed.
    pub domain: String,
    /// The skill's name.
    pub name: String,
    /// What happened to it.
    pub change: ChangeKind,
}

/// The skills to store after a visit, and the changes. An outage is no change: what an unread
/// listing had stays, marked as stale.
pub(super) fn reconcile(
    old: Vec<Skill>,
    record: &Record,
) -> (Vec<Skill>, Vec<(String, ChangeKind)>) {
    let mut by_name: HashMap<String, VecDeque<usize>> = HashMap::new();
    for (index, skill) in old.iter().enumerate() {
        by_name.entry(skill.name.clone()).or_default().push_back(index);
    }
    let mut old: Vec<Option<Skill>> = old.into_iter().map(Some).collect();
    let is_unread = |skill: &Skill| {
        let reading = if skill.found_in == Place::LlmsTxt { record.llms_txt } else { record.index };
        reading.is_outage(skill)
    };
    let (mut skills, mut changes) = (Vec::new(), Vec::new());
    for skill in &record.skills {
        let before = by_name
            .get_mut(&skill.name)
            .and_then(VecDeque::pop_front)
            .and_then(|index| old[index].take());
        match before {
            // An index lends llms.txt's entry its proof, which is missing while it cannot be read.
            Some(before)
                if is_unread(&before) && before.found_in != skill.found_in
                    || record.index.is_outage(&before) && lacks_only_proof(skill, &before) =>
            {
                skills.push(Skill { stale: true, ..before });
                continue;
            }
            Some(before) if differs(&before, skill) => {
                changes.push((skill.name.clone(), ChangeKind::Changed));
            }
            Some(before) if skill.valid.is_none() => {
                skills.push(with_verdict_of(before, skill));
                continue;
            }
            Some(_) => {}
            None => changes.push((skill.name.clone(), ChangeKind::Appeared)),
        }
        skills.push(skill.clone());
    }
    for skill in old.into_iter().flatten() {
        if is_unread(&skill) {
            skills.push(Skill { stale: true, ..skill });
        } else {
            changes.push((skill.name, ChangeKind::Went));
        }
    }
    (skills, changes)
}

/// Many sites refuse their index for good, so that must not hide what else has changed.
fn lacks_only_proof(now: &Skill, before: &Skill) -> bool {
    before.proof > now.proof
        && before.url == now.url
        && (now.description.is_empty() || now.description == before.description)
        && (now.valid.is_none() || now.verified_sha256 == before.sha256)
}

/// A visit that did not verify a skill must not forget the hash that the next will compare with.
fn with_verdict_of(before: Skill, now: &Skill) -> Skill {
    match now.error {
        Some(_) => Skill { verified_sha256: before.verified_sha256, ..now.clone() },
        None => Skill { found_in: now.found_in, stale: false, ..before },
    }
}

fn differs(before: &Skill, now: &Skill) -> bool {
    let is_listed_alike = before.description == now.description
        && before.url == now.url
        && before.version == now.version
        && (before.sha256, before.proof, before.signing_key)
            == (now.sha256, now.proof, now.signing_key);
    let are_both_verified =
        (before.valid.is_some() || before.verified_sha256.is_some()) && now.valid.is_some();
    !is_listed_alike || are_both_verified && before.verified_sha256 != now.verified_sha256
}

/// Those of `pass` whose row comes `after` that one.
pub(super) fn of_pass(
    connection: &Connection,
    pass: i64,
    after: i64,
) -> rusqlite::Result<Vec<Change>> {
    let mut statement = connection.prepare(
        "SELECT domain, name, change FROM changes JOIN domains ON id = domain_id
         WHERE changes.pass = ? AND changes.rowid > ? ORDER BY domain, name",
    )?;
    let change = |row: &rusqlite::Row<'_>| {
        Ok(Change { domain: row.get(0)?, name: row.get(1)?, change: parsed(row, 2)? })
    };
    statement.query_map([pass, after], change)?.collect()
}
