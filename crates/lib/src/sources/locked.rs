//! The skills that an update or a sync starts from.

use std::collections::BTreeSet;

use skillfetch_format::{Origin, Result, SkillName};
use skillfetch_install::{Record, Standing, State};

/// A skill of the lock, with the origins that this user has approved it from.
#[derive(Debug)]
pub(crate) struct Locked {
    pub(crate) name: SkillName,
    pub(crate) record: Record,
    pub(crate) origins: BTreeSet<Origin>,
    pub(crate) standing: Standing,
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
                standing: state.standing(&name)?,
                record,
                origins: state.approved_origins(&name),
                name,
            })
        };
        names.into_iter().map(locked).collect()
    }
}

pub(crate) fn distinct(mut names: Vec<SkillName>) -> Vec<SkillName> {
    names.sort();
    names.dedup();
    names
}
