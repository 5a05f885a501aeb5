//! Collecting a plan, with the skills that are left out of it.

use skillfetch_fetch::Held;
use skillfetch_format::{Diagnostic, Result};
use skillfetch_install::{Plan, Planner};

use crate::{Failure, Review};

/// A plan that waits for approval, and the skills that could not be part of it.
#[derive(Debug)]
pub struct Proposal {
    pub(crate) plan: Plan,
    pub(crate) failures: Vec<Failure>,
    pub(crate) listing_remarks: Vec<Diagnostic>,
    /// The cache entries of the downloads, stored only once those are approved.
    pub(crate) held: Vec<Held>,
}

impl Proposal {
    /// What would change.
    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    /// All that a person decides on: the plan's review, with the skills that were left out and the
    /// remarks on their listing.
    pub fn review(&self) -> Review {
        Review {
            failures: self.failures.clone(),
            listing_diagnostics: self.listing_remarks.clone(),
            ..Review::of(&self.plan)
        }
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
    pub(crate) held: Vec<Held>,
}

impl Draft {
    pub(crate) fn new(planner: Planner, failures: Vec<Failure>) -> Self {
        Self { planner, failures, held: Vec::new() }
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
        Proposal {
            plan: self.planner.finish(),
            failures: self.failures,
            listing_remarks: Vec::new(),
            held: self.held,
        }
    }
}
