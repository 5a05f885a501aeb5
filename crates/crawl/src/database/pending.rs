//! What one run keeps about the domains that are due.

use std::collections::{HashMap, VecDeque};

use crate::domain::Site;

/// It lasts for one run: what is due is worked out anew from the list and the results.
pub(super) const QUEUE_SCHEMA: &str = "
    CREATE TEMP TABLE queue (turn INTEGER PRIMARY KEY AUTOINCREMENT, site INTEGER, domain_id INTEGER);
    CREATE INDEX temp.queue_of_site ON queue (site);";

/// What a run asks of the domains that an earlier one has visited.
#[derive(Clone, Copy, Debug, Default)]
#[expect(clippy::struct_excessive_bools, reason = "each is a flag")]
pub struct Selection {
    /// Visit all of them again, and report what has changed.
    pub refresh: bool,
    /// Download the skills, also of domains that were crawled without that.
    pub verify: bool,
    /// Visit those again that ended in an error.
    pub retry_errors: bool,
    /// Visit those again that were refused for their address.
    pub retry_private: bool,
}

#[derive(Default)]
pub(crate) struct Pending {
    /// The site of each domain that is being visited.
    pub(super) visiting: HashMap<i64, Site>,
    /// The number of those for each site. With none, it waits in `returning`.
    pub(super) busy: HashMap<Site, usize>,
    /// Sites whose turn has ended. They may have domains that `cursor` has passed over.
    pub(super) returning: VecDeque<Site>,
    pub(super) cursor: i64,
}

impl Pending {
    pub(crate) fn begin(&mut self, id: i64, site: Site) {
        self.visiting.insert(id, site);
        *self.busy.entry(site).or_default() += 1;
    }

    pub(super) fn end(&mut self, id: i64) {
        let Some(site) = self.visiting.remove(&id) else { return };
        if let Some(count) = self.busy.get_mut(&site) {
            *count -= 1;
            if *count == 0 {
                self.returning.push_back(site);
            }
        }
    }
}
