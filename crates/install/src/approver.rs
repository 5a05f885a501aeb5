//! Consent, as a type.

use skillfetch_format::{Decision, Error, ErrorKind, Result};

use crate::{Committed, OnWait, Plan, commit};

/// Whoever decides whether a plan is carried out; usually a person. There is no default one.
pub trait Approver {
    /// Shows `plan` and waits for the answer.
    fn review(&mut self, plan: &Plan) -> impl Future<Output = Decision> + Send;
}

impl<T: Approver> Approver for &mut T {
    fn review(&mut self, plan: &Plan) -> impl Future<Output = Decision> + Send {
        (**self).review(plan)
    }
}

impl<T: Approver> Approver for Box<T> {
    fn review(&mut self, plan: &Plan) -> impl Future<Output = Decision> + Send {
        (**self).review(plan)
    }
}

/// Approves every plan unseen. A skill steers an agent that has the user's rights, so use this
/// only where a person has said yes in advance.
#[derive(Clone, Copy, Debug)]
pub struct ApproveWithoutAsking;

impl Approver for ApproveWithoutAsking {
    async fn review(&mut self, _: &Plan) -> Decision {
        Decision::Approve
    }
}

/// A plan that an [`Approver`] has approved. [`Plan::submit`] is the only way to get one.
#[derive(Debug)]
pub struct ApprovedPlan(Plan);

impl Plan {
    /// Shows the plan to `approver`. A no is an error of the kind [`ErrorKind::Declined`].
    #[doc(hidden)]
    pub async fn submit(self, approver: &mut impl Approver) -> Result<ApprovedPlan> {
        match approver.review(&self).await {
            Decision::Approve => Ok(ApprovedPlan(self)),
            _ => Err(Error::new(ErrorKind::Declined, "declined; nothing was changed")),
        }
    }
}

impl ApprovedPlan {
    /// What was approved.
    pub fn plan(&self) -> &Plan {
        &self.0
    }

    /// Carries the plan out, whole or not at all. It fails if what the plan assumed no longer
    /// holds. This blocks.
    pub fn commit(self, on_wait: OnWait<'_>) -> Result<Committed> {
        commit::run(self.0, on_wait)
    }
}
