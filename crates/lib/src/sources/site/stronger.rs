//! Entries that turn out to be one skill once their SKILL.md is read.

use std::collections::HashMap;

use skillfetch_fetch::{Discovery, Download};
use skillfetch_format::{Bundle, Code, Diagnostic, Entry, Proof, Result, SkillName, Url};

/// How many proven entries are compared with one skill. This keeps the work linear.
const MAX_COMPARED: usize = 100;

/// The entries that declare a proof.
#[derive(Default)]
pub(super) struct ProvenEntries<'a> {
    /// By the [`letters`] of the name in their SKILL.md if that was read, and else of the listed one.
    by_name: HashMap<String, Vec<&'a Entry>>,
    /// Those that were downloaded and failed, so that their skill's name is not known.
    failed: Vec<&'a Entry>,
    /// Those that were not downloaded, and whose listed name may not be their skill's.
    vaguely_named: Vec<&'a Entry>,
}

impl<'a> ProvenEntries<'a> {
    pub(super) fn of<'d>(
        discovery: &'a Discovery,
        downloads: impl Iterator<Item = (&'a Entry, &'d Result<Download>)>,
    ) -> Self {
        let outcomes: HashMap<&Url, _> =
            downloads.map(|(entry, outcome)| (entry.url(), outcome)).collect();
        let mut proven = Self::default();
        for entry in discovery.listing().skills().iter().filter(|entry| strength(entry) > UNPROVEN)
        {
            let mut name = listed_letters(entry);
            match outcomes.get(entry.url()) {
                Some(Ok(download)) => name = letters(download.bundle().name().as_str()),
                Some(Err(_)) => proven.failed.push(entry),
                None if is_vaguely_named(entry) => proven.vaguely_named.push(entry),
                None => {}
            }
            proven.by_name.entry(name).or_default().push(entry);
        }
        proven
    }

    fn namesakes(&self, bundle: &Bundle) -> impl Iterator<Item = &'a Entry> {
        let all = self.by_name.get(&letters(bundle.name().as_str())).into_iter().flatten();
        all.take(MAX_COMPARED).copied().filter(|other| outranks(other, bundle.entry()))
    }

    /// The entry with more proof that another listing has for the skill of `bundle`. Within one
    /// listing, an entry may be a fork of the other, and the user's pick holds.
    pub(super) fn stronger_than(&self, bundle: &Bundle) -> Option<&'a Entry> {
        let others = self.namesakes(bundle);
        let others = others.filter(|other| other.listed_at() != bundle.entry().listed_at());
        others.max_by_key(|other| strength(other))
    }

    /// The warning for a skill without proof, if a proven entry may be the same skill.
    pub(super) fn doubt_about(&self, bundle: &Bundle) -> Option<Diagnostic> {
        let own = bundle.entry();
        if strength(own) > UNPROVEN || bundle.whole_signature().is_some() {
            return None;
        }
        // One listing that gives two plain names means two skills.
        let is_plain = listed_letters(own) == letters(bundle.name().as_str());
        let may_be_same = |other: &&Entry| {
            other.may_share_scope(own)
                && (other.listed_at() != own.listed_at() || !is_plain || is_vaguely_named(other))
        };
        let first =
            |entries: &[&'a Entry]| entries.iter().take(MAX_COMPARED).copied().find(may_be_same);
        let (other, state) = (self.namesakes(bundle).next().map(|other| (other, "has one")))
            .or_else(|| Some((first(&self.failed)?, "has one and failed")))
            .or_else(|| Some((first(&self.vaguely_named)?, "has one")))?;
        let message = format!(
            "it has no hash; `{}` at {} {state}, and may be the same skill",
            other.name(),
            other.url()
        );
        Some(Diagnostic::warning(Code::DuplicateEntry, message))
    }
}

/// Of picked entries that would be installed under one name, keeps those with the most proof. If
/// such a one has failed, the others fail with it.
pub(in crate::sources) fn drop_weaker(
    entries: &mut Vec<&Entry>,
    outcomes: &mut Vec<Result<Download>>,
) {
    let mut strongest: HashMap<String, usize> = HashMap::new();
    for (index, (entry, outcome)) in entries.iter().zip(&*outcomes).enumerate() {
        if strength(entry) > UNPROVEN {
            let name = match outcome {
                Ok(download) => letters(download.bundle().name().as_str()),
                Err(_) => listed_letters(entry),
            };
            let known = strongest.entry(name).or_insert(index);
            if strength(entry) > strength(entries[*known]) {
                *known = index;
            }
        }
    }
    let mut is_kept = vec![true; entries.len()];
    for index in 0..entries.len() {
        let Ok(bundle) = outcomes[index].as_ref().map(Download::bundle) else { continue };
        let Some(&other) = strongest.get(&letters(bundle.name().as_str())) else { continue };
        if !outranks(entries[other], entries[index]) {
            continue;
        }
        let name = bundle.name().clone();
        match &mut outcomes[other] {
            Ok(download) if *download.bundle().name() != name => {}
            Ok(download) => {
                download.remark(replaced(entries[index], entries[other]));
                is_kept[index] = false;
            }
            Err(error) => outcomes[index] = Err(error.clone()),
        }
    }
    (*entries, *outcomes) = (entries.drain(..).zip(outcomes.drain(..)).zip(is_kept))
        .filter_map(|(pair, is_kept)| is_kept.then_some(pair))
        .unzip();
}

pub(super) fn replaced(weaker: &Entry, stronger: &Entry) -> Diagnostic {
    let message = format!(
        "{} is the same skill with less proof, so {} is used",
        weaker.url(),
        stronger.url()
    );
    Diagnostic::warning(Code::DuplicateEntry, message)
}

/// A name without case and punctuation, so that `My Tool` is `mytool` and `my-tool`.
fn letters(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

fn listed_letters(entry: &Entry) -> String {
    let name = entry.name().to_lowercase();
    let valid = name.parse().ok().or_else(|| SkillName::slug(&name));
    letters(valid.as_ref().map_or(&name, SkillName::as_str))
}

/// A skill's real name is as a rule in its URL too.
fn is_vaguely_named(entry: &Entry) -> bool {
    let name = letters(entry.name());
    name == "skill" || name.is_ascii() && !letters(entry.url().path()).contains(&name)
}

fn outranks(entry: &Entry, other: &Entry) -> bool {
    strength(entry) > strength(other) && entry.may_share_scope(other)
}

const UNPROVEN: (Proof, bool) = (Proof::Undeclared, false);

/// A broken proof outranks none, so that the skill is refused rather than taken unchecked.
fn strength(entry: &Entry) -> (Proof, bool) {
    (entry.declared_proof(), entry.defect().is_some())
}
