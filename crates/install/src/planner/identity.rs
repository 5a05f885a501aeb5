//! Whether a download is the installed skill of its name, or another publisher's.

use skillfetch_format::Publisher;

use crate::Record;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Identity {
    /// It is that skill, and may replace it.
    Same,
    /// Another listing on the origin links the skill's very file. It may add folders, but becomes
    /// the skill's source only by force: from then on its owner would supply the updates.
    SameFile,
    Other,
}

impl Identity {
    /// Of `offered`, which the user `asked` that publisher for, beside the `locked` skill.
    pub(super) fn of(locked: &Record, offered: &Record, asked: &Publisher) -> Self {
        let (owner, newcomer) = (locked.publisher(), offered.publisher());
        let is_direct = |record: &Record| record.source.url() == &record.url;
        // A forge's page was a site to the first release, and names a repository now.
        let is_page =
            |view| owner.as_str().to_lowercase().starts_with(&format!("{newcomer}/{view}/"));
        let is_its_repository = locked.source.is_site()
            && !offered.source.is_site()
            && ["blob", "tree"].into_iter().any(is_page);
        // A publisher may move its listing up to a folder that covers the old one.
        if owner == newcomer || owner == *asked || is_its_repository {
            Self::Same
        } else if (locked.origin(), &locked.url) != (offered.origin(), &offered.url) {
            Self::Other
        } else if is_direct(offered) || is_direct(locked) && newcomer.covers(&owner) {
            // The user typed the skill's own URL, now or at first.
            Self::Same
        } else if locked.has_same_files(offered) || is_direct(locked) {
            Self::SameFile
        } else {
            Self::Other
        }
    }
}
