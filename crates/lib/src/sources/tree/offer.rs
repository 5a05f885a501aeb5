//! What a repository or a folder offers.

use std::fmt;

use skillfetch_format::{Entry, Error, ErrorKind, Listing, Publisher, Revision, Source};
use tokio::sync::Mutex;

use super::OpenTree;
use crate::sources::git::Head;

const MAX_NAMED: usize = 10;

pub(in crate::sources) struct TreeOffer {
    pub(in crate::sources) publisher: Publisher,
    pub(in crate::sources) listing: Listing,
    pub(in crate::sources) holder: Holder,
}

/// Where the listed skills' files are to be had.
pub(in crate::sources) enum Holder {
    Repository(Head),
    Folder(Mutex<OpenTree>),
}

impl TreeOffer {
    pub(super) fn of_repository(head: Head, mut listing: Listing) -> Self {
        if let Some(remark) = head.ambiguity.clone() {
            listing.remark(remark);
        }
        let Revision { repository, reference, .. } = head.revision.clone();
        let publisher = Publisher::of(Source::git(repository, reference));
        Self { publisher, listing, holder: Holder::Repository(head) }
    }

    pub(in crate::sources) fn revision(&self) -> Option<&Revision> {
        match &self.holder {
            Holder::Repository(head) => Some(&head.revision),
            Holder::Folder(_) => None,
        }
    }

    pub(in crate::sources) fn no_skills_error(&self) -> Error {
        let source = self.publisher.to_source();
        let mut hidden: Vec<&str> = self.listing.unlisted().iter().map(Entry::name).collect();
        hidden.truncate(MAX_NAMED);
        let hint = if hidden.is_empty() {
            "a skill is a folder with a SKILL.md; check the path and the ref".to_owned()
        } else {
            format!("it has hidden or broken ones, which --skill picks: {}", hidden.join(", "))
        };
        Error::new(ErrorKind::NoSkills, format!("{source} offers no skills"))
            .with_hint(hint)
            .with_diagnostics(self.listing.diagnostics().to_vec())
    }
}

impl fmt::Debug for TreeOffer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("TreeOffer").field("publisher", &self.publisher))
            .field("listing", &self.listing)
            .finish_non_exhaustive()
    }
}
