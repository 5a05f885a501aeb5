//! The review of a whole plan.

use std::path::PathBuf;

use serde::Serialize;
use skillfetch_format::{Diagnostic, Digest, Error, ErrorKind, NextStep, Result, SkillName};
use skillfetch_install::{Action, Plan, ScopeKind};

use super::diff::FileDiff;
use super::digest;
use super::skill::SkillReview;
use crate::Failure;

/// Every fact that a person decides on. The terminal, the JSON and the MCP server only render it.
///
/// Diagnostics, errors and findings are safe to print. All other text may be a site's: pass it
/// through [`visible`](crate::visible).
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Review {
    /// Identifies what would be written, and where. It is the same in any process that plans the
    /// same change; see [`Client::install_reviewed`](crate::Client::install_reviewed).
    #[serde(rename = "review_digest")]
    pub digest: Digest,
    /// Whose skills change.
    pub scope: ScopeKind,
    /// What happens to each skill, in the order of the plan.
    pub skills: Vec<SkillReview>,
    /// The skills that are already as they were asked to be.
    pub unchanged: Vec<SkillName>,
    /// The deleted projects whose history is forgotten.
    #[serde(serialize_with = "crate::path_text::all_lossy")]
    pub abandoned_projects: Vec<PathBuf>,
    /// Remarks that concern no single skill.
    pub diagnostics: Vec<Diagnostic>,
    /// Remarks on the listing that the skills were picked from. Only a proposal has them.
    pub listing_diagnostics: Vec<Diagnostic>,
    /// The skills that were left out. Only a proposal has them.
    pub failures: Vec<Failure>,
}

impl Review {
    /// The review of `plan`, as an [`Approver`](crate::Approver) is given it.
    pub fn of(plan: &Plan) -> Self {
        let scope = plan.scope().kind();
        let mut skills: Vec<SkillReview> = plan.changes().iter().map(SkillReview::of).collect();
        FileDiff::share_lines(skills.iter_mut().flat_map(|skill| {
            skill.changes.iter_mut().chain(skill.merged.iter_mut().map(|edit| &mut edit.file))
        }));
        let abandoned_projects: Vec<PathBuf> =
            plan.abandoned_projects().map(PathBuf::from).collect();
        Self {
            digest: digest::of(scope, &skills, &abandoned_projects),
            scope,
            skills,
            unchanged: plan.unchanged().to_vec(),
            abandoned_projects,
            diagnostics: plan.remarks().to_vec(),
            listing_diagnostics: Vec::new(),
            failures: Vec::new(),
        }
    }

    /// Whether the plan changes nothing.
    pub fn is_empty(&self) -> bool {
        self.skills.is_empty() && self.abandoned_projects.is_empty()
    }

    /// The skills in the order to show them: a site chooses that of the plan, and must not push what
    /// matters most out of sight. Those that [need attention](SkillReview::needs_attention) come
    /// first, and then the other updates.
    pub fn skills_by_attention(&self) -> Vec<&SkillReview> {
        let mut skills: Vec<&SkillReview> = self.skills.iter().collect();
        skills.sort_by_key(|skill| (!skill.needs_attention(), skill.action != Action::Update));
        skills
    }

    /// Fails unless this is the review that has the `expected` digest.
    pub fn check_digest(&self, expected: Digest) -> Result<()> {
        if self.digest == expected {
            return Ok(());
        }
        let message = "this is not the plan that was reviewed; nothing was changed";
        Err(Error::new(ErrorKind::ReviewChanged, message)
            .with_detail(format!("reviewed {expected}"))
            .with_detail(format!("now      {}", self.digest))
            .suggest([NextStep::DryRun], |[dry_run]| {
                format!(
                    "the source, the flags or your files differ; review it again with {dry_run}"
                )
            }))
    }
}
