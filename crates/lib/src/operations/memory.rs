//! Using approved skills without installing them.

use skillfetch_format::{Bundle, Result};
use skillfetch_install::{Approver, Change};

use crate::{Client, Downloads, Failure, Options};

/// Skills that were approved for use from memory. No byte of them is on disk.
#[derive(Debug)]
pub struct InMemory {
    skills: Vec<Bundle>,
    failures: Vec<Failure>,
}

impl InMemory {
    /// The approved skills, each with its parsed SKILL.md and its files.
    pub fn skills(&self) -> &[Bundle] {
        &self.skills
    }

    /// The skills that were left out.
    pub fn failures(&self) -> &[Failure] {
        &self.failures
    }
}

impl Client {
    /// Shows `downloads` to `approver` as a plan with no destinations and, on a yes, hands the
    /// skills over. They are held to the same rules as installed ones, and since nothing could
    /// enable them later, `disable-unsigned` refuses. Nothing is written, not even to the cache.
    pub async fn approve_in_memory(
        &self,
        downloads: Downloads,
        options: &Options,
        approver: &mut impl Approver,
    ) -> Result<InMemory> {
        let (mut policy, asked) = (self.policy(options), downloads.asked.clone());
        downloads.accept_listed_names(options, None, &mut policy);
        let proposal = self
            .with_planner(self.scope(options.scope)?, policy, move |planner| {
                Ok(downloads
                    .propose(planner, |planner, bundle, _| planner.use_in_memory(bundle, &asked)))
            })
            .await?;
        let mut skills = Vec::new();
        if !proposal.plan.is_empty() {
            let granted = proposal.plan.submit(approver).await?;
            skills.extend(granted.plan().changes().iter().filter_map(Change::bundle).cloned());
        }
        Ok(InMemory { skills, failures: proposal.failures })
    }
}
