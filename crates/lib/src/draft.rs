//! Collecting a plan, with the skills that are left out of it.

use skillfetch_fetch::Held;
use skillfetch_format::{Bundle, Result};
use skillfetch_install::{Plan, Planner};

use crate::family::{Failed, prune};
use crate::{Downloads, Failure};

/// A plan that waits for approval, and the skills that could not be part of it.
#[derive(Debug)]
pub struct Proposal {
    pub(crate) plan: Plan,
    pub(crate) failures: Vec<Failure>,
    /// The cache entries of the downloads, stored only once those are approved.
    pub(crate) held: Vec<Held>,
}

impl Proposal {
    /// What would change.
    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    /// The skills that were left out.
    pub fn failures(&self) -> &[Failure] {
        &self.failures
    }
}

/// A proposal in the making.
pub(crate) struct Draft {
    pub(crate) planner: Planner,
    pub(crate) failures: Vec<Failure>,
    held: Vec<Held>,
}

impl Draft {
    pub(crate) fn new(planner: Planner, failures: Vec<Failure>) -> Self {
        Self { planner, failures, held: Vec::new() }
    }

    /// Calls `plan` with each skill and whether it was picked. Where that fails, the skills that
    /// are tied to it leave the plan too.
    pub(crate) fn of_family(
        planner: Planner,
        downloads: Downloads,
        mut plan: impl FnMut(&mut Planner, Bundle, bool) -> Result<()>,
    ) -> Proposal {
        let mut draft = Self::new(planner, downloads.failures);
        let (mut members, mut failed) = (Vec::new(), Failed::new());
        for (ties, download) in downloads.skills {
            let (bundle, held) = download.into_parts();
            let url = bundle.entry().url().clone();
            // A skill that cannot be brought up to date is still there for those that include it.
            let is_there = (draft.planner.state().record(bundle.name()))
                .is_ok_and(|record| record.origin() == bundle.publisher().origin());
            match plan(&mut draft.planner, bundle, ties.is_picked) {
                Ok(()) => members.push((ties, (url, held))),
                Err(error) => {
                    if !is_there {
                        failed.insert(ties.url, (ties.name.clone(), error.kind()));
                    }
                    // Two entries may claim one folder, so a failure goes by the listed name.
                    draft.failures.push(Failure::new(ties.name, error));
                }
            }
        }
        for (url, _) in prune(&mut members, failed, &mut draft.failures) {
            draft.planner.withdraw(&url);
        }
        draft.held.extend(members.into_iter().map(|(_, (_, held))| held));
        draft.finish()
    }

    pub(crate) fn note(
        &mut self,
        name: impl std::fmt::Display,
        outcome: Result<()>,
        held: Option<Held>,
    ) {
        match outcome {
            Ok(()) => self.held.extend(held),
            Err(error) => self.failures.push(Failure::new(name, error)),
        }
    }

    pub(crate) fn finish(self) -> Proposal {
        Proposal { plan: self.planner.finish(), failures: self.failures, held: self.held }
    }
}
