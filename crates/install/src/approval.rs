//! What the user has approved of one version. No lock can vouch for any of it, so it is kept in
//! the history, which is never shared.

use std::collections::BTreeSet;

use skillfetch_format::{Digest, Finding, Origin};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Approval {
    /// `None` for a version that was only found in a folder.
    pub(crate) kind: Option<ApprovalKind>,
    /// The origins that it was downloaded from, which need no new grant.
    pub(crate) origins: BTreeSet<Origin>,
    /// The [fingerprints](fingerprint) of the findings that its review showed.
    pub(crate) findings: BTreeSet<Digest>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum ApprovalKind {
    /// It passed the trust rules, and the user confirmed it.
    Reviewed,
    /// It is an edit that the user made, or pinned by its number, of a skill that passed them.
    OwnEdit,
}

/// Identifies a finding across versions, in which its line may move.
pub(crate) fn fingerprint(finding: &Finding) -> Digest {
    Digest::of(format!(
        "{}\n{}\n{}\n{}",
        finding.kind, finding.file, finding.evidence, finding.more
    ))
}
