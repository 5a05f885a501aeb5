//! Consent, as a type.

use std::collections::BTreeSet;

use skillfetch_format::{Decision, Error, ErrorKind, Result, SkillName};

use crate::{Committed, OnWait, Plan, commit};

/// Whoever decides whether a plan is carried out; usually a person. There is no default one.
pub trait Approver {
    /// Shows `plan` and waits for the answer.
    fn review(&mut self, plan: &Plan) -> impl Future<Output = Decision> + Send;

    /// The same, for an approver that takes a yes or a no for each skill. An install asks through this
    /// method, whose default gives all skills the answer of [`review`](Self::review).
    fn review_each(&mut self, plan: &Plan) -> impl Future<Output = Answer> + Send {
        let decision = self.review(plan);
        async move { decision.await.into() }
    }
}

/// Which skills of a plan are approved.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Answer {
    /// All that was shown.
    All,
    /// The changes to these skills, and nothing else.
    Only(BTreeSet<SkillName>),
    /// None of it.
    Nothing,
}

impl From<Decision> for Answer {
    fn from(decision: Decision) -> Self {
        if decision == Decision::Approve { Self::All } else { Self::Nothing }
    }
}

impl<T: Approver> Approver for &mut T {
    fn review(&mut self, plan: &Plan) -> impl Future<Output = Decision> + Send {
        (**self).review(plan)
    }

    fn review_each(&mut self, plan: &Plan) -> impl Future<Output = Answer> + Send {
        (**self).review_each(plan)
    }
}

impl<T: Approver> Approver for Box<T> {
    fn review(&mut self, plan: &Plan) -> impl Future<Output = Decision> + Send {
        (**self).review(plan)
    }

    fn review_each(&mut self, plan: &Plan) -> impl Future<Output = Answer> + Send {
        (**self).review_each(plan)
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
    /// Shows the plan to `approver`, and keeps what it approves. A no to all of it is an error of the
    /// kind [`ErrorKind::Declined`].
    #[doc(hidden)]
    pub async fn submit(mut self, approver: &mut impl Approver) -> Result<ApprovedPlan> {
        let is_approved = match approver.review_each(&self).await {
            Answer::All => true,
            Answer::Only(names) => {
                self.keep_only(&names);
                !self.is_empty()
            }
            Answer::Nothing => false,
        };
        let declined = || Error::new(ErrorKind::Declined, "declined; nothing was changed");
        is_approved.then_some(ApprovedPlan(self)).ok_or_else(declined)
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
