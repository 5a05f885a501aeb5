//! Telling which entries are which skills: locked ones, and those that are listed twice.

use std::collections::{HashMap, HashSet};

use skillfetch_fetch::Download;
use skillfetch_format::{Bundle, Entry, Error, ErrorKind, Publisher, Result, SkillName, Url};
use skillfetch_install::Record;

use super::offer::Offer;
use super::site::drop_weaker;

pub(crate) struct EntryIndex<'a> {
    offer: &'a Offer,
    by_url: HashMap<&'a Url, &'a Entry>,
    by_name: HashMap<&'a str, Vec<&'a Entry>>,
}

impl<'a> EntryIndex<'a> {
    pub(crate) fn of(offer: &'a Offer) -> Self {
        // Reversed, so that the first of several entries stays. An update never widens the scope.
        let listing = offer.listing();
        let entries =
            (listing.skills().iter().chain(listing.other_links()).chain(listing.unlisted()).rev())
                .filter(|_| !offer.is_wider());
        let mut by_name: HashMap<_, Vec<_>> = HashMap::new();
        for entry in entries.clone().rev() {
            by_name.entry(entry.name()).or_default().push(entry);
        }
        Self { offer, by_url: entries.map(|entry| (entry.url(), entry)).collect(), by_name }
    }

    /// The entry that the locked skill has in the listing now.
    pub(crate) fn find(&self, record: &Record) -> Result<&'a Entry> {
        let namesakes = self.by_name.get(record.listed_as()).into_iter().flatten();
        let mut successors = namesakes.filter(|entry| !is_for_other_scope(entry, record));
        let found = self.by_url.get(record.url()).or_else(|| successors.next()).copied();
        let is_weaker = |entry: &Entry| record.claims_more_than(entry.declared_proof());
        match (found, self.offer.unread_listing()) {
            // The document that could not be read may hold the entry, or its hash.
            (found, Some(cause)) if found.is_none_or(is_weaker) => Err(cause),
            (Some(entry), _) => Ok(entry),
            (None, _) => Err(Error::new(
                ErrorKind::NotFound,
                format!("{} no longer lists it", shown(&record.publisher())),
            )),
        }
    }
}

/// The lock does not say which scope a skill was for, but its URL often does.
fn is_for_other_scope(entry: &Entry, record: &Record) -> bool {
    entry.scope().is_some_and(|scope| {
        let has_scope = |url: &Url| url.path().split('/').any(|segment| segment == scope);
        has_scope(entry.url()) && !has_scope(record.url())
    })
}

/// A site by its URL, and any other source as it is typed.
fn shown(publisher: &Publisher) -> String {
    let source = publisher.to_source();
    if source.is_site() { source.url().to_string() } else { source.to_string() }
}

/// Keeps one of the `entries` whose `outcomes` are one skill: the best proven, or the first of equals.
pub(crate) fn drop_duplicates(entries: &mut Vec<&Entry>, outcomes: &mut Vec<Result<Download>>) {
    drop_weaker(entries, outcomes);
    let mut counts: HashMap<SkillName, usize> = HashMap::new();
    for download in outcomes.iter().flatten() {
        *counts.entry(download.bundle().name().clone()).or_default() += 1;
    }
    let mut seen = HashSet::new();
    // Only the files of namesakes are hashed.
    let mut is_new = |bundle: &Bundle| {
        let files = bundle.files().iter().map(|(path, file)| (path.clone(), file.digest()));
        counts.get(bundle.name()) == Some(&1)
            || seen.insert((bundle.name().clone(), bundle.proof(), files.collect::<Vec<_>>()))
    };
    (*entries, *outcomes) = (entries.drain(..).zip(outcomes.drain(..)))
        .filter(|(_, outcome)| outcome.as_ref().map_or(true, |new| is_new(new.bundle())))
        .unzip();
}
