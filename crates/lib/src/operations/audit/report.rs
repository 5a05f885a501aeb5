//! The result of an audit, as plain data.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::Serialize;
use skillfetch_format::{Digest, Error, FilePath, Finding, Reach, named_enum};
use skillfetch_install::{Deny, Difference, ScopeKind};

use crate::Provenance;
use crate::path_text::{all_lossy, lossy, maybe_lossy};

/// What [`Client::audit`](crate::Client::audit) found. Paths are absolute. They, and what a skill
/// says of itself, may be any text: print them through [`visible`](crate::visible).
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Audit {
    /// Whether every skill [passes](AuditedSkill::passes), and nothing was unreadable.
    pub passed: bool,
    /// Whose skills were asked for.
    pub scope: ScopeKind,
    /// The repository, or the home.
    #[serde(serialize_with = "lossy")]
    pub root: PathBuf,
    /// The skills, by path. Identical copies under one policy are one skill.
    pub skills: Vec<AuditedSkill>,
    /// What should have been read and could not be. Anything may be in it, so it fails the audit.
    pub unreadable: Vec<Unreadable>,
    /// What was left out on purpose.
    pub skipped: Vec<Skipped>,
    /// What was denied, by whom. If it is empty, no finding could fail the audit.
    pub policy: Vec<DenyList>,
    /// The repository's `[[accept]]` tables that fit no skill. Only an audit of all of it has any.
    pub unused_acceptances: Vec<UnusedAcceptance>,
}

/// What one configuration denies, or the flag.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct DenyList {
    /// The configuration, or `None` for the flag.
    #[serde(serialize_with = "maybe_lossy")]
    pub file: Option<PathBuf>,
    /// The kinds.
    pub deny: Vec<Deny>,
}

/// An `[[accept]]` whose skill is gone, or has other content and passes without it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[non_exhaustive]
pub struct UnusedAcceptance {
    /// The configuration that has it.
    #[serde(serialize_with = "lossy")]
    pub file: PathBuf,
    /// Its `skill`.
    pub skill: String,
    /// Its `content`.
    pub content: Digest,
}

/// One content under one name.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct AuditedSkill {
    /// The name of its folder.
    pub name: String,
    /// Its folder, or its file if it is a lone `NAME.md`.
    #[serde(serialize_with = "lossy")]
    pub path: PathBuf,
    /// That and every other place at which agents find it.
    #[serde(serialize_with = "all_lossy")]
    pub paths: Vec<PathBuf>,
    /// Where its SKILL.md really is, past any link. Without one, this is its `path`.
    #[serde(serialize_with = "lossy")]
    pub location: PathBuf,
    /// Whether a lock records it.
    pub managed: bool,
    /// What that lock says, and how the skill stands against it.
    pub locked: Option<LockedSkill>,
    /// If it is not managed, what the policy says to that.
    pub unmanaged: Option<Judgement>,
    /// The description in its frontmatter.
    pub description: Option<String>,
    /// The version in the lock, or else in its frontmatter.
    pub version: Option<String>,
    /// The licence that its frontmatter names.
    pub license: Option<String>,
    /// The files that were read.
    pub files: Vec<AuditedFile>,
    /// Each further SKILL.md among them, which some agents load as a skill of its own.
    pub nested: Vec<FilePath>,
    /// What acts by itself in those files, and what a reader cannot see.
    pub findings: Vec<AuditedFinding>,
    /// What they contact, run, read and write.
    pub reach: Reach,
}

/// A skill beside its lock.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct LockedSkill {
    /// The lock's file.
    #[serde(serialize_with = "lossy")]
    pub lock: PathBuf,
    /// Whose lock that is.
    pub scope: ScopeKind,
    /// Where the skill is from.
    #[serde(flatten)]
    pub provenance: Provenance,
    /// Whether the lock holds an edit, so that its files are not those of the download.
    pub edited: bool,
    /// Whether its folder exists.
    pub present: bool,
    /// How the folder differs from the lock.
    pub drift: Vec<Difference>,
    /// Why the trust rules refuse it.
    pub breach: Option<Error>,
}

/// One file of an audited skill.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct AuditedFile {
    /// Its path in the skill. A name that could not exist on every system is percent-encoded.
    pub path: FilePath,
    /// Its hash.
    pub sha256: Digest,
}

/// A finding, with what the policy says to it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct AuditedFinding {
    /// The finding.
    #[serde(flatten)]
    pub finding: Finding,
    /// Where its file really is, past any link.
    #[serde(serialize_with = "lossy")]
    pub location: PathBuf,
    /// Whether it fails the audit.
    #[serde(flatten)]
    pub judgement: Judgement,
}

/// What the policy says to a finding, or to a skill's being unmanaged.
#[derive(Clone, Debug, Serialize)]
#[serde(tag = "status", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Judgement {
    /// No rule names it.
    Allowed,
    /// The configuration accepts it for this content.
    Accepted {
        /// Why, in the words of whoever accepted it.
        reason: String,
    },
    /// It fails the audit.
    Denied(Box<Denial>),
}

/// Which rule denies something, and how to accept it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Denial {
    /// The configuration that has the rule, or `None` for the flag.
    #[serde(serialize_with = "maybe_lossy")]
    pub denied_by: Option<PathBuf>,
    /// A configuration that accepts it, but may not lift that rule.
    #[serde(serialize_with = "maybe_lossy")]
    pub outranked: Option<PathBuf>,
    /// Why an earlier acceptance no longer fits.
    pub lapsed: Option<Lapse>,
    /// The tool caches in the skill. The acceptance's hash covers them, and a clean checkout has none.
    pub caches: Vec<String>,
    /// The lines that would accept it, once they are given a reason. There are none if the earlier
    /// acceptance fits a clean checkout.
    pub acceptance: Vec<String>,
    /// The configuration that they belong in.
    #[serde(serialize_with = "maybe_lossy")]
    pub accept_in: Option<PathBuf>,
    /// What the earlier acceptances are for.
    #[serde(skip)]
    pub(super) other_contents: BTreeSet<Digest>,
}

named_enum! {
    /// How a skill differs from the content that was accepted.
    #[non_exhaustive]
    pub enum Lapse {
        /// In its own files.
        Changed = "changed",
        /// Only in what tools have left in it.
        ToolCaches = "tool-caches",
        /// Only in its line endings, as git's `autocrlf` makes them.
        LineEndings = "line-endings",
    }
}

/// A file, a folder, a lock or a configuration that could not be read.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Unreadable {
    /// Where it is.
    #[serde(serialize_with = "lossy")]
    pub path: PathBuf,
    /// The cause.
    pub error: Error,
}

/// A place that was left out.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[non_exhaustive]
pub struct Skipped {
    /// Why.
    pub reason: SkipReason,
    /// Where it is.
    #[serde(serialize_with = "lossy")]
    pub path: PathBuf,
}

named_enum! {
    /// Why a place was left out of an audit.
    #[non_exhaustive]
    pub enum SkipReason {
        /// A link in a folder of skills, whose target does not exist.
        BrokenLink = "broken-link",
        /// A submodule outside the agents' folders that is not checked out.
        Submodule = "submodule",
        /// A file or a folder that lies among skills, and is none.
        NoSkill = "no-skill",
        /// A skill in a folder that no agent reads.
        NoAgent = "no-agent",
        /// A link that leads out of the repository, and to no agent's folder.
        OutsideLink = "outside-link",
        /// A link to a folder that was read through it already.
        Loop = "loop",
        /// A locked skill that is disabled.
        Disabled = "disabled",
        /// A folder such as `node_modules` outside any skill, or a skill's own `.git`.
        ToolFolder = "tool-folder",
    }
}

impl SkipReason {
    /// The reason, in words that follow a path.
    pub fn summary(self) -> &'static str {
        match self {
            Self::BrokenLink => "is a link that leads nowhere",
            Self::Submodule => "is a submodule that is not checked out",
            Self::NoSkill => "lies among skills, but is none",
            Self::NoAgent => "is a skill, but in no agent's folder",
            Self::OutsideLink => "is a link that leads elsewhere",
            Self::Loop => "is a link that was followed already",
            Self::Disabled => "is disabled",
            Self::ToolFolder => "is a tool's own folder",
        }
    }
}

impl Audit {
    /// `path` from the [root](Self::root), if it is below that.
    pub fn relative<'a>(&self, path: &'a Path) -> &'a Path {
        match path.strip_prefix(&self.root) {
            Ok(below) if below.as_os_str().is_empty() => Path::new("."),
            Ok(below) => below,
            Err(_) => path,
        }
    }
}

impl AuditedSkill {
    /// Whether it has no drift, no breach, and nothing that is denied.
    pub fn passes(&self) -> bool {
        let is_sound = |it: &LockedSkill| it.present && it.drift.is_empty() && it.breach.is_none();
        self.locked.as_ref().is_none_or(is_sound) && !self.judgements().any(Judgement::is_denied)
    }

    /// What the policy says to its being unmanaged, and to each finding.
    pub fn judgements(&self) -> impl Iterator<Item = &Judgement> {
        self.unmanaged.iter().chain(self.findings.iter().map(|finding| &finding.judgement))
    }
}

impl Judgement {
    /// What denies it, if anything does.
    pub fn denial(&self) -> Option<&Denial> {
        if let Self::Denied(denial) = self { Some(denial) } else { None }
    }

    /// Whether it fails the audit.
    pub fn is_denied(&self) -> bool {
        self.denial().is_some()
    }
}

/// All that an audit did not read, as it comes up.
#[derive(Default)]
pub(super) struct Gaps {
    pub(super) unreadable: Vec<Unreadable>,
    pub(super) skipped: Vec<Skipped>,
}

impl Gaps {
    pub(super) fn fail(&mut self, path: &Path, error: impl Into<Error>) {
        self.unreadable.push(Unreadable { path: path.to_owned(), error: error.into() });
    }

    pub(super) fn skip(&mut self, path: &Path, reason: SkipReason) {
        self.skipped.push(Skipped { reason, path: path.to_owned() });
    }
}
