//! Entries of different listings that turn out to be one skill once their SKILL.md is read.

use std::collections::HashMap;

use skillfetch_fetch::{Discovery, Download};
use skillfetch_format::{Bundle, Entry, Proof, Result, SkillName};

/// The entries that declare a proof, by the name of their skill.
pub(super) struct ProvenEntries<'a>(HashMap<SkillName, &'a Entry>);

impl<'a> ProvenEntries<'a> {
    /// A skill's name is the one in its SKILL.md if it is among `downloads`, and else the listed one.
    pub(super) fn of<'d>(
        discovery: &'a Discovery,
        downloads: impl Iterator<Item = (&'a Entry, &'d Result<Download>)>,
    ) -> Self {
        let listed = discovery.listing().skills().iter().filter_map(|entry| {
            let name = entry.name().to_lowercase();
            Some((name.parse().ok().or_else(|| SkillName::slug(&name))?, entry))
        });
        let read = downloads.filter_map(|(entry, outcome)| {
            Some((outcome.as_ref().ok()?.bundle().name().clone(), entry))
        });
        let mut by_name: HashMap<SkillName, &Entry> = HashMap::new();
        for (name, entry) in read.chain(listed).filter(|(_, entry)| strength(entry) > UNPROVEN) {
            let known = by_name.entry(name).or_insert(entry);
            if strength(entry) > strength(known) {
                *known = entry;
            }
        }
        Self(by_name)
    }

    /// The entry with more proof that another listing has for the skill of `bundle`. Within one
    /// listing, two entries are two skills.
    pub(super) fn stronger_than(&self, bundle: &Bundle) -> Option<&'a Entry> {
        let own = bundle.entry();
        self.0.get(bundle.name()).copied().filter(|other| {
            strength(other) > strength(own)
                && other.listed_at() != own.listed_at()
                && other.may_share_scope(own)
        })
    }
}

const UNPROVEN: (Proof, bool) = (Proof::Undeclared, false);

/// A broken proof outranks none, so that the skill is refused rather than taken unchecked.
fn strength(entry: &Entry) -> (Proof, bool) {
    (entry.declared_proof(), entry.defect().is_some())
}
