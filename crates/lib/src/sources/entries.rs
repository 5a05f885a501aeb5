//! Finding locked skills in what their source offers now.

use std::collections::HashMap;

use skillfetch_format::{Entry, Error, ErrorKind, Result, Url};
use skillfetch_install::Record;

use super::offer::Offer;

pub(crate) struct EntryIndex<'a> {
    offer: &'a Offer,
    by_url: HashMap<&'a Url, &'a Entry>,
    by_name: HashMap<&'a str, &'a Entry>,
}

impl<'a> EntryIndex<'a> {
    pub(crate) fn of(offer: &'a Offer) -> Self {
        // Reversed, so that the first of several entries stays. An update never widens the scope.
        let entries = (offer.skills().iter().chain(offer.listing().other_links()).rev())
            .filter(|_| !offer.is_wider());
        Self {
            offer,
            by_url: entries.clone().map(|entry| (entry.url(), entry)).collect(),
            by_name: entries.map(|entry| (entry.name(), entry)).collect(),
        }
    }

    /// The entry that the locked skill has in the listing now.
    pub(crate) fn find(&self, record: &Record) -> Result<&'a Entry> {
        let found = self.by_url.get(record.url()).or(self.by_name.get(record.listed_as())).copied();
        let is_weaker = |entry: &Entry| record.claims_more_than(entry.declared_proof());
        match (found, self.offer.unread_listing()) {
            // The document that could not be read may hold the entry, or its hash.
            (found, Some(cause)) if found.is_none_or(is_weaker) => Err(cause),
            (Some(entry), _) => Ok(entry),
            (None, _) => Err(Error::new(
                ErrorKind::NotFound,
                format!("{} no longer lists it", record.publisher().source()),
            )),
        }
    }
}
