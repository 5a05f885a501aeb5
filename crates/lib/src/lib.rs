//! Find the Agent Skills of a site, a git repository or a folder, verify them, and install those that a person
//! approves.
//!
//! A [`Client`] takes a skill through four steps, and only the last one writes it to disk:
//! [`discover`](Client::discover), [`download`](Client::download), [`plan`](Client::plan) and
//! [`install`](Client::install). The library never prints, prompts or exits: questions go to your
//! [`Consent`] and [`Approver`], and progress comes as [`Event`]s. A [`Review`] holds all that a
//! person decides on, and every command on installed skills is one method of the client.
//!
//! # No install without an approver
//!
//! ```no_run
//! # use skillfetch_lib::{Approver, Client, Proposal};
//! # async fn run(client: Client, proposal: Proposal, mut person: impl Approver) {
//! let outcome = client.install(proposal, &mut person).await;
//! # }
//! ```
//!
//! There is no default approver, and nothing else stands in for one:
//!
//! ```compile_fail,E0277
//! # use skillfetch_lib::{Client, Proposal};
//! # async fn run(client: Client, proposal: Proposal) {
//! let outcome = client.install(proposal, &mut true).await;
//! # }
//! ```
//!
//! A plan cannot be committed as it is:
//!
//! ```compile_fail,E0599
//! # fn run(plan: skillfetch_lib::Plan) {
//! plan.commit();
//! # }
//! ```
//!
//! The approved plan, which can, is neither made by hand nor copied:
//!
//! ```compile_fail,E0423
//! # fn run(plan: skillfetch_lib::Plan) {
//! # use skillfetch_install::ApprovedPlan;
//! ApprovedPlan(plan).commit();
//! # }
//! ```
//!
//! ```compile_fail,E0599
//! # fn run(approved: skillfetch_install::ApprovedPlan) {
//! approved.clone().commit();
//! # }
//! ```

pub mod catalog;
mod client;
mod failure;
mod operations;
mod path_text;
mod review;
mod sources;

pub use client::{Client, ClientBuilder, Event, Options, RequiredProof};
pub use failure::Failure;
pub use operations::{
    Audit, AuditedFile, AuditedFinding, AuditedSkill, Confirmation, Denial, DenyList, Downloads,
    Editing, History, InMemory, Judgement, Lapse, Listed, LockedSkill, PinChange, RegistryResults,
    RegistrySkill, SkillDiff, SkipReason, Skipped, Unreadable, UnusedAcceptance, UpdateCheck,
    UpdateStatus,
};
pub use review::{
    Diff, DiffLine, FileDiff, FileDiffKind, FileReview, FindingReview, FolderDiff, FolderReview,
    Outcome, Proposal, Provenance, ReachReview, Review, SkillReview, Tokens,
};
#[doc(hidden)]
pub use skillfetch_fetch::CACHE_FOLDER;
pub use skillfetch_fetch::{Attempt, CacheMode, Lookup, Resolver};
pub use skillfetch_format::{
    Bundle, Bytes, Code, CommitId, Complexity, Decision, Diagnostic, Digest, Entry, Error,
    ErrorKind, File, FilePath, Finding, FindingKind, GitRef, Inspection, Limit, Limits, Listing,
    LocalCase, NextStep, Origin, Place, Proof, Publisher, Reach, ReachItem, ReachKind, Repository,
    Requirements, Result, Revision, Severity, SigningKey, SkillMd, SkillName, Source, Subtree,
    Tier, TimeToLearn, TreePath, UnknownSchema, Url, visible,
};
pub use skillfetch_install::{
    Action, Agent, Answer, ApproveWithoutAsking, Approver, Change, Deny, Destination, Difference,
    DifferenceKind, Effect, Environment, Evidence, FileChange, Folder, Installed, KeyPin,
    Overwrite, PinnedKey, Plan, Planner, Record, Scope, ScopeKind, SkillState, State, Target,
    Uncovered, Unmanaged, Version, VersionKind, Weakening, WholeSigner,
};
pub use sources::{Consent, Offer, Question, RefuseFurtherConsent};
