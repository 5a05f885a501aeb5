//! The skills that an update or a sync starts from.

use std::collections::BTreeSet;

use skillfetch_format::{Origin, Result, SigningKey, SkillName};
use skillfetch_install::{Record, State};

use crate::plan::distinct;

/// A skill of the lock, with the origins that this user has approved it from.
#[derive(Debug)]
pub(crate) struct Locked {
    pub(crate) name: SkillName,
    pub(crate) record: Record,
    pub(crate) origins: BTreeSet<Origin>,
    pub(crate) pinned_key: Option<SigningKey>,
    pub(crate) is_approved: bool,
}

impl Locked {
    /// The skills `names`, or all if there are none.
    pub(crate) fn select(state: &State, names: Vec<SkillName>) -> Result<Vec<Self>> {
        let names = if names.is_empty() {
            state.records().map(|(name, _)| name.clone()).collect()
        } else {
            distinct(names)
        };
        let locked = |name: SkillName| {
            let record = state.record(&name)?.clone();
            Ok(Self {
                pinned_key: state.pinned_key(&record.origin()),
                is_approved: state.has_approved(&name),
                record,
                origins: state.approved_origins(&name),
                name,
            })
        };
        names.into_iter().map(locked).collect()
    }
}
