//! The commands and flags of the publisher's tools.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Args, Subcommand, ValueEnum};
use serde_json::{Value, json};
use skillfetch_format::Profile;
use skillfetch_lib::{Code, SkillName};
use skillfetch_publish::{Base, Signing};

use super::NetworkArgs;

#[derive(Debug, Subcommand)]
pub(crate) enum PublisherCommand {
    /// Start a new skill
    Init(InitArgs),
    /// Write the archives, llms.txt section and index of a site
    Publish(Box<PublishArgs>),
    /// Find every problem of a site, a folder or a file
    Check(Box<CheckArgs>),
    /// Sign skills in their own folders
    Sign(SignArgs),
}

impl PublisherCommand {
    /// The fields that the command's JSON has even when it fails.
    pub(crate) fn empty_json(&self) -> Value {
        match self {
            Self::Init(_) => json!({"name": null, "path": null}),
            Self::Publish(_) => json!({
                "applied": false, "skills": [], "changes": [], "signing_key": null, "diagnostics": [],
            }),
            Self::Sign(_) => json!({"changes": [], "signing_key": null, "diagnostics": []}),
            Self::Check(_) => json!({"checked": 0, "unchecked_links": 0, "diagnostics": []}),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(crate) enum ProblemFormat {
    Text,
    Github,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(crate) enum Denied {
    Warnings,
}

#[derive(Debug, Args)]
pub(crate) struct SiteArgs {
    /// Where the folder is served, such as /docs/ or its whole URL [default: as last published]
    #[arg(long, value_name = "PATH|URL")]
    // Parsed later: clap's message would repeat a password in the URL.
    base: Option<String>,
    /// The rules for SKILL.md: agent-skills, requirements, a-i--skills, stella or lenient
    #[arg(long, default_value = "agent-skills")]
    pub(crate) profile: Profile,
    /// Print problems as text, or as annotations for GitHub Actions
    #[arg(long, default_value = "text", conflicts_with = "json")]
    pub(crate) format: ProblemFormat,
}

impl SiteArgs {
    pub(crate) fn base(&self) -> skillfetch_lib::Result<Option<Base>> {
        self.base.as_deref().map(str::parse).transpose()
    }
}

#[derive(Debug, Args)]
pub(crate) struct CheckArgs {
    /// A site's URL or folder, a skill's folder, or one file
    pub(crate) target: OsString,
    #[command(flatten)]
    pub(crate) site: SiteArgs,
    /// Fail on warnings too
    #[arg(long, value_name = "warnings", hide_possible_values = true)]
    pub(crate) deny: Option<Denied>,
    /// Leave out the problems with these codes
    #[arg(long, value_name = "CODE", value_delimiter = ',')]
    pub(crate) allow: Vec<Code>,
    #[command(flatten)]
    pub(crate) network: NetworkArgs,
}

#[derive(Debug, Args)]
pub(crate) struct PublishArgs {
    /// The site's folder, which holds skills/NAME/SKILL.md
    pub(crate) dir: PathBuf,
    /// Write nothing, and fail if the output is stale
    #[arg(long)]
    pub(crate) check: bool,
    /// Take the skills from this folder [default: DIR/skills]
    #[arg(long, value_name = "SKILLS_DIR")]
    pub(crate) from: Option<PathBuf>,
    /// Leave out these skills
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    pub(crate) exclude: Vec<String>,
    #[command(flatten)]
    pub(crate) versions: VersionArgs,
    #[command(flatten)]
    pub(crate) site: SiteArgs,
    #[command(flatten)]
    pub(crate) signing: SigningArgs,
}

#[derive(Debug, Args)]
pub(crate) struct VersionArgs {
    /// Link files named by their hash and keep old ones, so that no lock breaks; remembered
    #[arg(long)]
    keep_versions: bool,
    /// Go back to one file for each skill
    #[arg(long, conflicts_with = "keep_versions")]
    no_keep_versions: bool,
    /// Remove the kept versions that are no longer listed
    #[arg(long)]
    pub(crate) prune: bool,
}

impl VersionArgs {
    pub(crate) fn keep(&self) -> Option<bool> {
        (self.keep_versions || self.no_keep_versions).then_some(self.keep_versions)
    }
}

#[derive(Debug, Args)]
pub(crate) struct SignArgs {
    /// A skill's folder, or a folder of such
    #[arg(required = true, value_name = "DIR")]
    pub(crate) folders: Vec<PathBuf>,
    /// Sign with the Ed25519 or EC private key in this file
    #[arg(long, value_name = "FILE")]
    pub(crate) key: PathBuf,
    /// Add the certificates in this PEM file: the key's own, then its issuers
    #[arg(long, value_name = "CHAIN")]
    pub(crate) cert: Option<PathBuf>,
    /// Make that key first
    #[arg(long, conflicts_with = "cert")]
    pub(crate) new_key: bool,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Signing")]
pub(crate) struct SigningArgs {
    /// Sign with the Ed25519 or EC private key in this file, outside DIR
    #[arg(long, value_name = "FILE")]
    pub(crate) key: Option<PathBuf>,
    /// Add the certificates in this PEM file: the key's own, then its issuers
    #[arg(long, value_name = "CHAIN", requires = "key", conflicts_with = "new_key")]
    pub(crate) cert: Option<PathBuf>,
    /// Make that key first
    #[arg(long, requires = "key", conflicts_with = "check")]
    pub(crate) new_key: bool,
    /// Let the key or the root differ from the one that the site has
    #[arg(long, requires = "key")]
    pub(crate) replace_key: bool,
    /// Remove the site's key and signatures
    #[arg(long, conflicts_with = "key")]
    unsigned: bool,
}

impl SigningArgs {
    pub(crate) fn signing(&self) -> Signing {
        match self.key.clone() {
            Some(path) if self.new_key => Signing::NewKey(path),
            Some(path) => Signing::Key(path),
            None if self.unsigned => Signing::Unsigned,
            None => Signing::Keep,
        }
    }
}

#[derive(Debug, Args)]
pub(crate) struct InitArgs {
    /// The skill's name: lower-case letters, digits and hyphens
    pub(crate) name: SkillName,
    /// Make its folder here [default: skills if that exists, else the current folder]
    #[arg(long)]
    pub(crate) dir: Option<PathBuf>,
    /// What it does, and when an agent should use it
    #[arg(short, long, value_name = "TEXT")]
    pub(crate) description: Option<String>,
    /// Its licence, such as MIT
    #[arg(long, value_name = "NAME")]
    pub(crate) license: Option<String>,
    /// Programs that it needs on the path
    #[arg(long, value_name = "PROGRAM", value_delimiter = ',')]
    pub(crate) requires_program: Vec<String>,
    /// Environment variables that it needs, by name
    #[arg(long, value_name = "VARIABLE", value_delimiter = ',')]
    pub(crate) requires_env: Vec<String>,
}
