//! What the user can do about an error, as data.

use std::fmt;

use serde::Serialize;
use url::Url;

use crate::{Origin, SigningKey, SkillName};

/// One way on from an [`Error`](crate::Error), for an interface to offer in its own words. Most
/// widen what is trusted or replace files, so each is a person's choice and never an automatic retry.
///
/// It displays as the flag or the command that takes the step on the command line. Where it has
/// `global`, that says whether the skill is the user's instead of the project's.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "action", rename_all = "kebab-case")]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's text explains its fields")]
pub enum NextStep {
    /// Take `key` in place of the pinned one.
    AcceptKey { key: SigningKey },
    /// Take the skill `name` though no signature covers it.
    AcceptUnsigned { name: SkillName },
    /// Allow requests to `origin`.
    AllowOrigin { origin: Origin },
    /// Send a token to `origin`.
    SendToken { origin: Origin },
    /// Allow plain http.
    AllowHttp,
    /// Read an index whose `$schema` is not known.
    AnySchema,
    /// Ask the site again, past the cache.
    Refresh,
    /// Go without the skill's linked files.
    NoLinkedFiles,
    /// Pick the listed skill `name`.
    Pick { name: String },
    /// Install the skill under another name.
    Rename,
    /// Save the user's files as a version, and replace them.
    Force,
    /// Confirm the change.
    Confirm,
    /// Look at the plan without carrying it out.
    DryRun,
    /// Look for skills at `source` instead.
    Add { source: Url },
    /// Make the folders match the lock.
    Sync { global: bool },
    /// Review what the source of `name` offers now.
    Update { name: SkillName, global: bool },
    /// Let updates reach `name` again.
    Unpin { name: SkillName, global: bool },
    /// Take `name` out of the agents' sight.
    Disable { name: SkillName, global: bool },
    /// Uninstall `name`.
    Remove { name: SkillName, global: bool },
    /// Update `name`, and carry the user's edits onto the new version.
    Merge { name: SkillName, global: bool },
    /// Let a client that was built without it read repositories over SSH.
    AllowSsh,
    /// Let a client that was built without it read sources on this machine.
    AllowLocal,
}

impl fmt::Display for NextStep {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let scope = |global: &bool| if *global { " -g" } else { "" };
        match self {
            Self::AcceptKey { key } => write!(f, "--accept-key {key}"),
            Self::AcceptUnsigned { name } => write!(f, "--accept-unsigned {name}"),
            Self::AllowOrigin { origin } => write!(f, "--allow-origin {origin}"),
            Self::SendToken { origin } => write!(f, "--token-env {origin}=VARIABLE"),
            Self::AllowHttp => f.write_str("--allow-http"),
            Self::AllowSsh => f.write_str("--allow-ssh"),
            Self::AllowLocal => f.write_str("--allow-local"),
            Self::AnySchema => f.write_str("--any-schema"),
            Self::Refresh => f.write_str("--refresh"),
            Self::NoLinkedFiles => f.write_str("--no-linked-files"),
            Self::Pick { name } => write!(f, "--skill {name}"),
            Self::Rename => f.write_str("--as NAME"),
            Self::Force => f.write_str("--force"),
            Self::Confirm => f.write_str("--yes"),
            Self::DryRun => f.write_str("--dry-run"),
            Self::Add { source } => write!(f, "skillfetch {source}"),
            Self::Sync { global } => write!(f, "skillfetch sync{}", scope(global)),
            Self::Update { name, global } => write!(f, "skillfetch update{} {name}", scope(global)),
            Self::Merge { name, global } => {
                write!(f, "skillfetch update{} {name} --merge", scope(global))
            }
            Self::Unpin { name, global } => write!(f, "skillfetch unpin{} {name}", scope(global)),
            Self::Disable { name, global } => {
                write!(f, "skillfetch disable{} {name}", scope(global))
            }
            Self::Remove { name, global } => write!(f, "skillfetch remove{} {name}", scope(global)),
        }
    }
}
