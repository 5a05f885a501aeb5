//! Putting approved skills on disk, and keeping them. Nothing here uses the network.
//!
//! Open the [`State`] of a [`Scope`], describe what should change to a [`Planner`], and show the
//! resulting [`Plan`] to an [`Approver`]. The planner places a skill only with a verdict of the
//! rules in `trust/`. Only the [`ApprovedPlan`] that an approver gives can be committed, and a
//! commit leaves either the old state or the new one, whatever interrupts it.

mod agents;
mod approval;
mod approver;
mod baseline;
mod change;
mod commit;
mod contents;
mod difference;
mod edits;
mod environment;
mod git_index;
mod history;
mod installed;
mod journal;
mod keys;
mod locations;
mod pins;
mod plan;
mod planner;
mod platform;
mod record;
mod scope;
mod secrets;
mod start;
mod state;
mod stored;
mod stored_proof;
mod target;
mod text_merge;
mod tool_cache;
mod tree;
mod trust;
mod unmanaged;

pub use agents::Agent;
pub use approver::{Answer, ApproveWithoutAsking, Approver};
pub use change::{Action, Change, Destination, Effect, FileChange};
pub use difference::{Difference, DifferenceKind};
pub use environment::Environment;
pub use history::{Version, VersionKind};
pub use installed::{Folder, Installed, SkillState};
pub use keys::KeyPin;
pub use pins::PinnedKey;
pub use plan::Plan;
pub use planner::{Overwrite, Planner};
pub use record::Record;
pub use scope::{Scope, ScopeKind};
pub use state::State;
pub use target::Target;
pub use trust::{Deny, Evidence, Uncovered, Weakening, WholeSigner};
pub use unmanaged::Unmanaged;

// For the sibling crates alone, as is every hidden method. Users are promised only the above.
#[doc(hidden)]
pub use self::{
    agents::Compatibility,
    approver::ApprovedPlan,
    change::ChangedFile,
    commit::Committed,
    contents::Blob,
    edits::Edits,
    journal::OnWait,
    planner::AddOptions,
    stored::read::parse_toml,
    trust::{
        Acceptance, Content, Demands, DeniedBy, DenyRules, DisableUnsigned, Policy, ProofChange,
        Ruling, Standing, Subject,
    },
};
