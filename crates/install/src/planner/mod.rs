//! Turning what a command asks for into changes. Planning reads the disk and writes nothing.

mod claims;
mod clean;
mod install;
mod manage;
mod sync;
mod transition;
mod trust;

use std::collections::HashMap;
use std::time::SystemTime;

use skillfetch_format::{Diagnostic, Origin, SigningKey, SkillName, Url};

use self::claims::Claims;
pub use self::install::AddOptions;
pub use self::trust::DisableUnsigned;
use crate::{Change, Plan, State};

/// Whether the user's own files may be replaced. They are saved as a version first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Overwrite {
    /// An edited or foreign folder is an error.
    #[default]
    Never,
    /// An edited or foreign folder is saved, then replaced.
    SaveFirst,
}

/// Collects changes into a [`Plan`]. A request that fails leaves the plan as it was, so the other
/// skills can go on.
#[derive(Debug)]
pub struct Planner {
    state: State,
    plan: Plan,
    claims: Option<Claims>,
    /// Each origin's key in the lock: that of its first signed skill.
    locked_keys: HashMap<Origin, SigningKey>,
    /// The first key that the plan pins for each origin.
    planned_keys: HashMap<Origin, SigningKey>,
    now: SystemTime,
}

impl Planner {
    pub(crate) fn new(state: State) -> Self {
        let plan = Plan {
            scope: state.scope.clone(),
            changes: Vec::new(),
            unchanged: Vec::new(),
            remarks: Vec::new(),
            abandoned: Vec::new(),
        };
        let locked_keys = (state.lock.skills.values().rev())
            .filter_map(|record| record.signing_key().map(|key| (record.origin(), key)))
            .collect();
        Self {
            state,
            plan,
            claims: None,
            locked_keys,
            planned_keys: HashMap::new(),
            now: SystemTime::now(),
        }
    }

    /// Sets the time that new versions are dated with. The default is the system's.
    #[doc(hidden)]
    pub fn at_time(self, now: SystemTime) -> Self {
        Self { now, ..self }
    }

    /// The state that the plan starts from.
    pub fn state(&self) -> &State {
        &self.state
    }

    /// Notes that `name` needs no change.
    #[doc(hidden)]
    pub fn leave(&mut self, name: SkillName) {
        self.plan.unchanged.push(name);
    }

    /// Takes the download of `url` out of the plan again.
    #[doc(hidden)]
    pub fn withdraw(&mut self, url: &Url) {
        self.plan
            .changes
            .retain(|change| change.bundle().is_none_or(|bundle| bundle.entry().url() != url));
    }

    /// Adds a remark that concerns no change.
    #[doc(hidden)]
    pub fn remark(&mut self, remark: Diagnostic) {
        self.plan.remarks.push(remark);
    }

    /// The finished plan. Other processes may go on from here; the commit checks for that.
    #[doc(hidden)]
    pub fn finish(self) -> Plan {
        self.plan
    }

    fn push(&mut self, change: Change) {
        if change.is_idle() {
            self.plan.remarks.extend(change.remarks);
            self.plan.unchanged.push(change.name);
        } else {
            if let Some(pin) = &change.new_key {
                self.planned_keys.entry(pin.origin.clone()).or_insert(pin.after);
            }
            self.plan.changes.push(change);
        }
    }
}
