//! Turning what a command asks for into changes. Planning reads the disk and writes nothing.

mod add;
mod admission;
mod adopt;
mod carry_over;
mod clean;
mod identity;
mod manage;
mod merge;
mod merge_folder;
mod observe;
mod overlap;
mod sync;
mod transition;
mod unpark;
mod versions;

use std::time::SystemTime;

use skillfetch_format::{Diagnostic, Result, SkillName, Url};

pub use self::add::AddOptions;
use self::overlap::Overlaps;
use crate::keys::Keys;
use crate::trust::Policy;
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
    /// An edited folder is saved, and its edits are carried onto the download by a three-way merge.
    /// A conflict, or a folder that is not in the lock, is an error. A sync merges onto the locked version,
    /// and for a pin or an edit this is `Never`.
    Merge,
    /// As `Merge`, but at a conflict the user's side stays, and a remark names the place.
    MergeKeepingMine,
}

impl Overwrite {
    /// Whether edits are carried onto the new version.
    pub fn merges(self) -> bool {
        matches!(self, Self::Merge | Self::MergeKeepingMine)
    }
}

/// Collects changes into a [`Plan`]. A request that fails leaves the plan as it was, so the other
/// skills can go on.
#[derive(Debug)]
pub struct Planner {
    state: State,
    plan: Plan,
    policy: Policy,
    overlaps: Option<Overlaps>,
    /// Each publisher's key in the lock: that of its first signed skill.
    locked_keys: Keys,
    /// The keys that the plan pins so far.
    planned_keys: Keys,
    now: SystemTime,
}

impl Planner {
    /// Starts a plan of changes to `state`, each of which is held to `policy`.
    #[doc(hidden)]
    pub fn new(state: State, policy: Policy) -> Self {
        let plan = Plan {
            scope: state.scope.clone(),
            changes: Vec::new(),
            unchanged: Vec::new(),
            declined: Vec::new(),
            remarks: Vec::new(),
            abandoned: Vec::new(),
        };
        let mut locked_keys: Keys = (state.lock.values().rev())
            .filter_map(|record| record.signing_key().map(|key| (record.publisher(), key)))
            .collect();
        let signers =
            state.lock.values().filter_map(|record| record.claim.whole.as_ref()?.signer.as_ref());
        signers.for_each(|signer| locked_keys.add_signer(signer));
        let (planned_keys, now) = (Keys::default(), SystemTime::now());
        Self { state, plan, policy, overlaps: None, locked_keys, planned_keys, now }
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
    pub fn finish(mut self) -> Plan {
        if self.planned_keys != Keys::default() {
            self.remark_on_new_keys();
        }
        self.plan
    }

    /// Adds a finished change to the plan, unless its folders overlap another skill's.
    fn add_change(&mut self, change: Change) -> Result<()> {
        let overlaps = match &mut self.overlaps {
            Some(overlaps) => overlaps,
            empty => empty.insert(Overlaps::of(&self.state)?),
        };
        overlaps.reserve(&change)?;
        self.push(change);
        Ok(())
    }

    fn push(&mut self, mut change: Change) {
        if change.is_idle() {
            self.plan.remarks.extend(change.remarks);
            self.plan.unchanged.push(change.name);
        } else {
            if let Some(pin) = &change.new_key {
                self.planned_keys.pin(pin);
            }
            change.evidence = change.evidence.or_else(|| self.state.locked_evidence(&change.name));
            self.plan.changes.push(change);
        }
    }
}
