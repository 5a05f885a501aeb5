//! The groups of flags that several commands have.

use std::path::PathBuf;

use clap::Args;
use skillfetch_lib::{
    Deny, Digest, Options, Origin, Overwrite, RequiredProof, ScopeKind, SigningKey,
};

#[derive(Clone, Debug, Default, Args)]
pub(crate) struct SourceArgs {
    /// A site (example.com), a repository (owner/repo, or its URL), a folder (./skills) or an archive
    // Parsed later: clap's message would repeat a password in the URL.
    #[arg(value_name = "SOURCE")]
    pub(crate) text: String,
    /// Read this branch, tag or full commit of the repository
    #[arg(long = "ref", value_name = "REF")]
    pub(crate) reference: Option<String>,
    /// Look only in this folder of the repository, folder or archive
    #[arg(long)]
    pub(crate) path: Option<String>,
    /// Also list the skills that lie inside another skill
    #[arg(long)]
    pub(crate) full_depth: bool,
}

#[derive(Clone, Copy, Debug, Default, Args)]
pub(crate) struct ScopeArgs {
    /// Use the user's skills instead of the project's
    #[arg(short, long)]
    pub(crate) global: bool,
}

impl ScopeArgs {
    pub(crate) fn kind(self) -> ScopeKind {
        if self.global { ScopeKind::User } else { ScopeKind::Project }
    }

    /// For a command that looks in both scopes unless it is told one.
    pub(crate) fn only(self) -> Option<ScopeKind> {
        self.global.then_some(ScopeKind::User)
    }
}

#[derive(Clone, Copy, Debug, Default, Args)]
pub(crate) struct ConfirmArgs {
    /// Answer the confirmation with yes
    #[arg(short, long)]
    pub(crate) yes: bool,
    /// Show the plan and write nothing
    #[arg(long)]
    pub(crate) dry_run: bool,
    /// Confirm only the plan to which a dry run gave this digest
    #[arg(long, value_name = "DIGEST")]
    pub(crate) expect: Option<Digest>,
}

impl ConfirmArgs {
    /// Whether the answer was given in advance, so that no question is asked.
    pub(crate) fn is_answered(self) -> bool {
        self.yes || self.expect.is_some()
    }

    /// Whether a person reads the review: now, or in the dry run that gave the digest.
    pub(crate) fn is_attended(self) -> bool {
        !self.yes || self.expect.is_some()
    }
}

#[derive(Clone, Copy, Debug, Default, Args)]
pub(crate) struct ForceArgs {
    /// Replace files that you wrote or edited, after saving them as a version
    #[arg(long)]
    force: bool,
}

impl ForceArgs {
    pub(crate) fn overwrite(self) -> Overwrite {
        overwrite(self.force)
    }
}

pub(crate) fn overwrite(force: bool) -> Overwrite {
    if force { Overwrite::SaveFirst } else { Overwrite::Never }
}

#[derive(Clone, Debug, Default, Args)]
#[command(next_help_heading = "Network")]
pub(crate) struct NetworkArgs {
    /// Allow requests to these origins beside the publisher's
    #[arg(long, value_name = "ORIGIN", num_args = 1.., value_delimiter = ',')]
    pub(crate) allow_origin: Vec<Origin>,
    /// Send the token in this variable to ORIGIN, or else to the source
    #[arg(long, value_name = "[ORIGIN=]VARIABLE")]
    pub(crate) token_env: Vec<String>,
    /// Also trust the certificate authorities in this PEM file
    #[arg(long, value_name = "FILE")]
    pub(crate) ca_file: Vec<PathBuf>,
    /// Read an index whose $schema is not known
    #[arg(long)]
    pub(crate) any_schema: bool,
}

#[derive(Clone, Debug, Default, Args)]
#[command(next_help_heading = "Proof")]
pub(crate) struct ProofArgs {
    /// Refuse skills with less proof than this
    #[arg(long, value_name = "digest|signature")]
    require: Option<RequiredProof>,
    /// Download the files that a SKILL.md links, though no hash covers them
    #[arg(long, conflicts_with = "no_linked_files")]
    linked_files: bool,
    /// Never download the files that a SKILL.md links
    #[arg(long)]
    no_linked_files: bool,
    #[command(flatten)]
    deny: DenyArgs,
    #[command(flatten)]
    accept: AcceptArgs,
}

#[derive(Clone, Debug, Default, Args)]
#[command(next_help_heading = "Proof")]
pub(crate) struct AcceptArgs {
    /// Take this key in place of the one pinned for the publisher; add, update and import pin it
    #[arg(long, value_name = "KEY")]
    accept_key: Vec<SigningKey>,
    /// Let this skill come unsigned from a publisher that has signed before
    #[arg(long, value_name = "NAME")]
    accept_unsigned: Vec<String>,
}

#[derive(Clone, Debug, Default, Args)]
pub(crate) struct DenyArgs {
    /// Refuse skills with these: a kind of finding, new-findings or unmanaged
    #[arg(long, value_name = "KIND", value_delimiter = ',')]
    deny: Vec<Deny>,
}

impl DenyArgs {
    pub(crate) fn apply(&self, options: Options) -> Options {
        options.deny(self.deny.iter().copied())
    }
}

impl ProofArgs {
    pub(crate) fn apply(&self, options: Options) -> Options {
        let linked_files = (self.linked_files || self.no_linked_files).then_some(self.linked_files);
        let options = options.require(self.require).linked_files(linked_files);
        self.accept.apply(self.deny.apply(options))
    }
}

impl AcceptArgs {
    pub(crate) fn apply(&self, options: Options) -> Options {
        let options = self.accept_key.iter().copied().fold(options, Options::accept_key);
        self.accept_unsigned.iter().fold(options, Options::accept_unsigned)
    }
}
