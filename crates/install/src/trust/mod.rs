//! Whether a skill may be placed or shown to agents. Nothing here does I/O.
//!
//! [`decide()`] is the one decision, and `decide.rs` lists its rules. It takes [`Evidence`], which is
//! made only from checked bytes, what the user has pinned and approved (`Known`), and their
//! [`Policy`]. Its [`Verdict`] is the planner's only way to write a skill's files.

mod decide;
mod deny;
mod evidence;
mod known;
mod observed;
mod policy;
mod refusal;
#[cfg(test)]
mod table_test;
mod update;
mod whole;

pub(crate) use self::decide::{Route, Verdict, decide};
pub use self::deny::{Acceptance, Content, DeniedBy, Deny, DenyRules, Ruling, Subject};
pub use self::evidence::{Evidence, Uncovered};
pub(crate) use self::known::{
    Knowledge, Pins, is_allowed_unsigned, is_needed_as_proof, is_unapproved_edit, may_be_users_edit,
};
pub(crate) use self::observed::Observed;
pub use self::policy::{Demands, DisableUnsigned, Policy};
pub(crate) use self::refusal::Refusal;
pub use self::update::{ProofChange, Standing, Weakening};
pub(crate) use self::update::{may_keep_claim, weakenings};
pub use self::whole::WholeSigner;
pub(crate) use self::whole::{WholeSignature, is_same_name};
