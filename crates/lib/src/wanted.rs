//! What to download of a skill, given the copy that is installed.

use std::collections::{BTreeSet, HashMap};

use skillfetch_format::{Entry, FilePath, SkillName};
use skillfetch_install::Record;

use crate::{Client, Offer, Options};

/// One skill to download.
#[derive(PartialEq)]
pub(crate) struct Wanted<'a> {
    pub(crate) entry: &'a Entry,
    pub(crate) linked_files: Option<bool>,
    pub(crate) installed_files: BTreeSet<FilePath>,
}

impl<'a> Wanted<'a> {
    /// Without a `choice` on linked files, that of the `installed` copy holds.
    pub(crate) fn new(entry: &'a Entry, choice: Option<bool>, installed: Option<&Record>) -> Self {
        let files = installed.into_iter().flat_map(|record| record.file_urls().keys().cloned());
        let linked_files = choice.or(installed.and_then(Record::linked_files));
        Self { entry, linked_files, installed_files: files.collect() }
    }
}

/// The skills of one publisher that an add may replace.
pub(crate) struct Copies<'a> {
    records: HashMap<SkillName, Record>,
    options: &'a Options,
}

impl Client {
    pub(crate) async fn copies<'a>(&self, offer: &Offer, options: &'a Options) -> Copies<'a> {
        let origin = offer.publisher().origin();
        let kind = self.destination(options).map_or(options.scope, |(scope, _)| scope.kind());
        let records = self.with_state(kind, move |state| {
            let of_origin = state.records().filter(|(_, record)| record.origin() == origin);
            Ok(of_origin.map(|(name, record)| (name.clone(), record.clone())).collect())
        });
        // A lock that cannot be read fails the plan.
        Copies { records: records.await.unwrap_or_default(), options }
    }
}

impl Copies<'_> {
    /// For the skill whose own name is `name`. The user's flags do not reach an installed skill
    /// that was not picked.
    pub(crate) fn wanted<'a>(
        &self,
        entry: &'a Entry,
        name: Option<&SkillName>,
        is_picked: bool,
    ) -> Wanted<'a> {
        let name = self.options.name.as_ref().filter(|_| is_picked).or(name);
        let copy = name.and_then(|name| self.records.get(name));
        Wanted::new(entry, self.options.linked_files.filter(|_| is_picked || copy.is_none()), copy)
    }
}
