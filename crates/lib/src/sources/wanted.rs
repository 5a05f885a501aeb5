//! What to download of a skill, given the copy that is installed.

use std::collections::BTreeSet;

use skillfetch_format::{Entry, FilePath, Revision};
use skillfetch_install::Record;

/// One skill to download.
#[derive(PartialEq)]
pub(crate) struct Wanted<'a> {
    pub(crate) entry: &'a Entry,
    pub(crate) linked_files: Option<bool>,
    pub(crate) installed_files: BTreeSet<FilePath>,
    pub(crate) installed_revision: Option<Revision>,
}

impl<'a> Wanted<'a> {
    /// Without a `choice` on linked files, that of the `installed` copy holds.
    pub(crate) fn new(entry: &'a Entry, choice: Option<bool>, installed: Option<&Record>) -> Self {
        let files = installed.into_iter().flat_map(|record| record.file_urls().keys().cloned());
        let linked_files = choice.or(installed.and_then(Record::linked_files));
        let installed_revision = installed.and_then(Record::revision).cloned();
        Self { entry, linked_files, installed_files: files.collect(), installed_revision }
    }
}
