//! From an approved plan to the disk.

use std::path::Path;

use skillfetch_fetch::Held;
use skillfetch_format::{Code, Diagnostic, Digest, Result, SkillMd, SkillName};
use skillfetch_install::{ApproveWithoutAsking, Approver, Committed, Plan};

use crate::client::blocking;
use crate::{Client, Event, Failure, Proposal, Review};

/// What an approved proposal did.
#[derive(Debug)]
pub struct Outcome {
    committed: Committed,
    failures: Vec<Failure>,
    remarks: Vec<Diagnostic>,
}

impl Outcome {
    /// What was changed.
    pub fn plan(&self) -> &Plan {
        self.committed.plan()
    }

    /// The skills that were left out.
    pub fn failures(&self) -> &[Failure] {
        &self.failures
    }

    /// The skills that the approver said no to, beside a yes to others.
    pub fn declined(&self) -> &[SkillName] {
        self.plan().declined()
    }

    /// What came up while writing.
    pub fn remarks(&self) -> &[Diagnostic] {
        &self.remarks
    }

    /// How much stored content a clean deleted.
    pub fn freed_bytes(&self) -> u64 {
        self.committed.freed_bytes()
    }
}

impl Client {
    /// Carries the plan out only if its review has `digest`, which a person has approved earlier,
    /// perhaps in another process. Any other plan is an error of the kind
    /// [`ReviewChanged`](crate::ErrorKind::ReviewChanged).
    pub async fn install_reviewed(&self, proposal: Proposal, digest: Digest) -> Result<Outcome> {
        Review::of(&proposal.plan).check_digest(digest)?;
        self.install(proposal, &mut ApproveWithoutAsking).await
    }

    /// Shows the plan to `approver`, and carries out what it approves, whole or not at all. A no to all is an
    /// error of the kind [`Declined`](crate::ErrorKind::Declined). A plan that changes nothing is not shown.
    pub async fn install(
        &self,
        proposal: Proposal,
        approver: &mut impl Approver,
    ) -> Result<Outcome> {
        let Proposal { plan, failures, mut held, .. } = proposal;
        let granted = if plan.is_empty() {
            plan.submit(&mut ApproveWithoutAsking).await?
        } else {
            plan.submit(approver).await?
        };
        // Nothing of a declined skill may reach the cache, and the others can do without it.
        held.retain(|_| granted.plan().declined().is_empty());
        let client = self.clone();
        blocking(move || {
            let on_wait = |path: &Path| client.emit(Event::Waiting { path });
            // The commit spends much of its time waiting for the disk, so the cache is filled meanwhile.
            let (committed, cached) = std::thread::scope(|threads| {
                let caching = threads.spawn(|| held.into_iter().try_for_each(Held::store));
                (granted.commit(&on_wait), caching.join().unwrap_or(Ok(())))
            });
            let committed = committed?;
            let mut remarks = committed.remarks().to_vec();
            remarks.extend(declined_includes(committed.plan()));
            if let Err(cause) = cached {
                remarks.push(Diagnostic::warning(
                    Code::Cache,
                    format!("the downloads were not cached: {cause}"),
                ));
            }
            Ok(Outcome { committed, failures, remarks })
        })
        .await
    }
}

/// A warning for each approved skill that includes a declined one.
fn declined_includes(plan: &Plan) -> impl Iterator<Item = Diagnostic> {
    let changes = plan.changes().iter().filter(|_| !plan.declined().is_empty());
    changes.flat_map(move |change| {
        let includes = change.skill_md().map(SkillMd::includes).unwrap_or_default();
        let is_declined =
            |name: &String| plan.declined().iter().any(|declined| declined.as_str() == name);
        includes.into_iter().filter(is_declined).map(move |name| {
            let message = format!("`{}` includes `{name}`, which you declined", change.name());
            Diagnostic::warning(Code::RelatedSkill, message)
        })
    })
}
