//! Find the Agent Skills that a site publishes, verify them, and install those that a person
//! approves.
//!
//! A [`Client`] takes a skill through four steps, and only the last one writes it to disk:
//! [`discover`](Client::discover), [`download`](Client::download), [`plan`](Client::plan) and
//! [`install`](Client::install). The library never prints, prompts or exits: questions go to your
//! [`Consent`] and [`Approver`], and progress comes as [`Event`]s.

mod builder;
pub mod catalog;
mod client;
mod config;
mod consent;
mod download;
mod event;
mod failure;
mod family;
mod offer;
mod options;
mod proposal;
mod sync;
mod update;

pub use builder::ClientBuilder;
pub use client::Client;
pub use consent::{Consent, Question, RefuseFurtherConsent};
pub use download::Downloads;
pub use event::Event;
pub use failure::Failure;
pub use offer::Offer;
pub use options::{Options, RequiredProof};
pub use proposal::{Outcome, Proposal};
pub use skillfetch_fetch::{Attempt, CACHE_FOLDER, CacheMode, Lookup, Resolver, Source};
pub use skillfetch_format::{
    Bundle, Code, Diagnostic, Digest, Entry, Error, ErrorKind, File, FilePath, Finding,
    FindingKind, Limit, Listing, Origin, Place, Proof, Publisher, Result, Severity, SigningKey,
    SkillMd, SkillName, Url, visible,
};
pub use skillfetch_install::{
    Action, Agent, ApproveWithoutAsking, Approver, Change, Decision, Destination, Difference,
    DifferenceKind, Effect, Environment, FileChange, Folder, Installed, Overwrite, Plan, Planner,
    Record, Scope, ScopeKind, SkillState, State, Target, Version, VersionKind,
};
pub use update::{UpdateCheck, UpdateStatus};
