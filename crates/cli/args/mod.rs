//! The commands and their flags. The comments here are the help text.

mod agent;
mod audit;
pub(crate) mod conformance;
pub(crate) mod crawl;
pub(crate) mod help;
pub(crate) mod publisher;
mod shared;
mod skills;

use std::path::PathBuf;

use clap::builder::styling::{AnsiColor, Styles};
use clap::{Args, ColorChoice, Parser, Subcommand, ValueEnum};
use serde_json::{Value, json};
use skillfetch_lib::{Origin, Url};

pub(crate) use self::agent::{CatalogArgs, LoadArgs, McpArgs};
pub(crate) use self::audit::{AuditArgs, AuditFormat};
pub(crate) use self::shared::{ConfirmArgs, NetworkArgs, ScopeArgs, SourceArgs, overwrite};
pub(crate) use self::skills::{
    AddArgs, AgentChoice, DiffArgs, EditArgs, EnableArgs, HistoryArgs, ImportArgs, NameArgs,
    NamesArgs, OutdatedArgs, PinArgs, RemoveArgs, SyncArgs, UiArgs, UpdateArgs, UpdateFormat,
    UseArgs,
};

const MAX_HELP_COLUMNS: usize = 100;
const STYLES: Styles = Styles::styled()
    .header(AnsiColor::Green.on_default().bold())
    .usage(AnsiColor::Green.on_default().bold())
    .literal(AnsiColor::Cyan.on_default().bold())
    .placeholder(AnsiColor::Cyan.on_default());

/// Find, review and install Agent Skills from websites, git repositories and folders
#[derive(Debug, Parser)]
#[command(
    name = "skillfetch",
    bin_name = "skillfetch",
    version,
    styles = STYLES,
    max_term_width = MAX_HELP_COLUMNS,
    override_usage = "skillfetch <SOURCE> [OPTIONS]    (the same as `add`)\n       skillfetch <COMMAND> [OPTIONS]",
    after_help = "Try `skillfetch demo` for a tour that needs no internet."
)]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub(crate) command: Command,
    #[command(flatten)]
    pub(crate) global: GlobalArgs,
}

#[derive(Clone, Debug, Default, Args)]
#[command(next_help_heading = "Global options")]
#[expect(clippy::struct_excessive_bools, reason = "each is a flag")]
pub(crate) struct GlobalArgs {
    /// Print one JSON object, on failure too
    #[arg(long, global = true)]
    pub(crate) json: bool,
    /// Use only what is stored, however stale
    #[arg(long, global = true, conflicts_with = "refresh")]
    pub(crate) offline: bool,
    /// Request everything anew: past the cache or, in a crawl, every domain again
    #[arg(long, global = true)]
    pub(crate) refresh: bool,
    /// Allow plain http to hosts other than loopback
    #[arg(long, global = true)]
    pub(crate) allow_http: bool,
    /// Print only results, errors and questions
    #[arg(short, long, global = true, conflicts_with = "verbose")]
    pub(crate) quiet: bool,
    /// Also print notes, and every URL that was tried
    #[arg(short, long, global = true)]
    pub(crate) verbose: bool,
    /// Ask line by line instead of on the full screen, as for a screen reader
    #[arg(long, global = true)]
    pub(crate) plain: bool,
    /// When to use colour
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto")]
    pub(crate) color: ColorChoice,
}

#[derive(Debug, Subcommand)]
pub(crate) enum Command {
    /// Pick skills from a site, a repository or a folder, review them and install them
    #[command(alias = "install")]
    Add(Box<AddArgs>),
    /// Review a skill and print its instructions, without installing it
    Use(Box<UseArgs>),
    /// Take over the skills that npm `skills` or `gh skill` has installed
    Import(ImportArgs),
    /// Manage, find and install skills on the full screen
    Ui(UiArgs),
    /// List the project's and the user's skills, or with -g only the user's
    #[command(visible_alias = "ls")]
    List(ScopeArgs),
    /// Show where a skill is from, and its files
    Show(NameArgs),
    /// Remove skills, after saving any edits
    #[command(visible_alias = "rm")]
    Remove(RemoveArgs),
    /// Tell which skills their sources have changed
    Outdated(OutdatedArgs),
    /// Show your edits of a skill, or what an update would bring
    Diff(DiffArgs),
    /// Review and install what the sources have changed
    Update(UpdateArgs),
    /// Install exactly what the lock records
    Sync(SyncArgs),
    /// Compare the installed files with the lock
    Verify(NamesArgs),
    /// Report what skills can start and reach, and check the lock and the policy
    Audit(AuditArgs),
    /// List a skill's versions, or forget unused ones
    History(HistoryArgs),
    /// Hold a skill at a version, so that updates pass over it
    Pin(PinArgs),
    /// Let updates reach a skill again
    Unpin(NameArgs),
    /// Edit a skill, and pin the result as a new version
    Edit(EditArgs),
    /// Put a disabled skill back
    Enable(EnableArgs),
    /// Take a skill out of the agents' sight, losing nothing
    Disable(NameArgs),
    /// Pin, list or forget the keys and root certificates that publishers are known by
    #[command(subcommand)]
    Trust(TrustCommand),
    /// Serve skills to an agent over MCP, on standard input and output
    Mcp(McpArgs),
    /// Print the installed skills for an agent's system prompt
    Catalog(CatalogArgs),
    /// Print a skill's instructions, as an agent loads them
    Load(LoadArgs),
    #[command(flatten)]
    Crawl(crawl::CrawlCommand),
    #[command(flatten)]
    Publisher(publisher::PublisherCommand),
    #[command(flatten)]
    Conformance(conformance::ConformanceCommand),
    /// Print a file as skillfetch reads it, as JSON
    Parse(ParseArgs),
    /// Show or empty the HTTP cache
    #[command(subcommand)]
    Cache(CacheCommand),
    /// Take a tour with a built-in site, in a temporary project
    Demo(DemoArgs),
    /// Print a shell's completion script
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Write a man page for each command, for packagers
    #[command(hide = true)]
    ManPages {
        /// The folder to write them into
        dir: PathBuf,
    },
}

impl Command {
    pub(crate) fn always_prints_json(&self) -> bool {
        matches!(self, Self::Parse(_))
            || matches!(self, Self::Conformance(command) if command.always_prints_json())
    }

    /// Whether it may read a repository, and was confirmed in advance.
    pub(crate) fn is_answered(&self) -> bool {
        match self {
            Self::Add(args) => args.confirm.is_answered(),
            Self::Use(args) => args.yes,
            Self::Import(ImportArgs { confirm, .. })
            | Self::Update(UpdateArgs { confirm, .. })
            | Self::Sync(SyncArgs { confirm, .. }) => confirm.is_answered(),
            _ => false,
        }
    }

    /// The fields that the command's JSON has even when it fails.
    pub(crate) fn empty_json(&self) -> Value {
        match self {
            Self::Parse(ParseArgs { format: Format::SkillMd, .. }) => {
                json!({"name": null, "description": null, "frontmatter": null, "diagnostics": []})
            }
            Self::Parse(_) => {
                json!({"skills": [], "refused": [], "other_links": [], "diagnostics": []})
            }
            Self::Add(args) if args.list => json!({
                "skills": [], "refused": [], "other_links": [], "diagnostics": [],
                "source": null, "tried": [],
            }),
            Self::Crawl(command) => command.empty_json(),
            Self::Publisher(command) => command.empty_json(),
            Self::Conformance(command) => command.empty_json(),
            Self::List(_) => json!({"skills": [], "unmanaged": []}),
            Self::Use(_) => json!({"skills": [], "failures": []}),
            Self::Verify(_) => json!({"scope": null, "skills": []}),
            Self::Audit(_) => json!({
                "passed": false, "scope": null, "root": null, "skills": [], "unreadable": [],
                "skipped": [], "policy": [], "unused_acceptances": [],
            }),
            Self::Outdated(_) => {
                json!({"scope": null, "skills": [], "failures": [], "diagnostics": []})
            }
            Self::Diff(args) => json!({
                "name": null, "scope": null, "upstream": args.upstream, "targets": [], "changes": [],
                "diagnostics": [],
            }),
            Self::Catalog(_) => json!({"skills": [], "hidden": [], "tools": []}),
            Self::Load(_) => {
                json!({"name": null, "location": null, "instructions": null, "files": []})
            }
            Self::History(args) if !args.clean => {
                json!({"name": null, "scope": null, "pinned": null, "versions": []})
            }
            Self::Trust(TrustCommand::List) => json!({"keys": []}),
            Self::Trust(_) => {
                json!({"publisher": null, "key": null, "name": null, "otherwise": null})
            }
            Self::Show(_)
            | Self::Ui(_)
            | Self::Mcp(_)
            | Self::Cache(_)
            | Self::Completions { .. }
            | Self::ManPages { .. } => json!({}),
            _ => json!({
                "applied": false, "review_digest": null, "scope": null, "skills": [],
                "unchanged": [], "declined": [], "failures": [], "diagnostics": [],
            }),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(crate) enum Format {
    LlmsTxt,
    Index,
    SkillMd,
}

#[derive(Debug, Args)]
pub(crate) struct ParseArgs {
    /// What the file is
    pub(crate) format: Format,
    /// The file [default: standard input]
    pub(crate) file: Option<PathBuf>,
    /// The URL that the file is served from, for its relative links
    #[arg(long, value_name = "URL", value_parser = Origin::parse_typed_url)]
    pub(crate) base: Option<Url>,
    /// Hold the file to the letter of its specification
    #[arg(long)]
    pub(crate) strict: bool,
    /// Read an index whose $schema is not known
    #[arg(long)]
    pub(crate) any_schema: bool,
}

#[derive(Debug, Subcommand)]
pub(crate) enum CacheCommand {
    /// Print the cache's folder
    Dir,
    /// Delete the cache; installed skills and their history stay
    Clean,
}

#[derive(Debug, Subcommand)]
pub(crate) enum TrustCommand {
    /// Pin a publisher's key or root certificate, in place of any other
    Add {
        /// The site, repository or folder
        source: String,
        /// An Ed25519 key in base64, or a PEM file with a public key or a root certificate
        #[arg(value_name = "KEY_OR_PEM_FILE", allow_hyphen_values = true)]
        key: String,
    },
    /// List the pinned keys
    #[command(visible_alias = "ls")]
    List,
    /// Forget a publisher's key, so that its next one is taken on trust
    #[command(visible_alias = "rm")]
    Remove {
        /// The site, repository or folder
        source: String,
    },
}

#[derive(Debug, Args)]
pub(crate) struct DemoArgs {
    /// Run unattended
    #[arg(short, long)]
    pub(crate) yes: bool,
}
