//! The commands and their flags. The comments here are the help text.

pub(crate) mod conformance;
pub(crate) mod crawl;
pub(crate) mod publisher;

use std::path::PathBuf;

use clap::builder::styling::{AnsiColor, Styles};
use clap::{Args, ColorChoice, Parser, Subcommand, ValueEnum};
use serde_json::{Value, json};
use skillfetch_lib::{
    Agent, FilePath, Options, Origin, Overwrite, RequiredProof, ScopeKind, SigningKey, SkillName,
    Url,
};

const STYLES: Styles = Styles::styled()
    .header(AnsiColor::Green.on_default().bold())
    .usage(AnsiColor::Green.on_default().bold())
    .literal(AnsiColor::Cyan.on_default().bold())
    .placeholder(AnsiColor::Cyan.on_default());

/// Find, verify and install the Agent Skills that a website publishes
#[derive(Debug, Parser)]
#[command(
    name = "skillfetch",
    bin_name = "skillfetch",
    version,
    styles = STYLES,
    max_term_width = 100,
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
    /// Request everything anew, past the cache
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
    /// When to use colour
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto")]
    pub(crate) color: ColorChoice,
}

#[derive(Debug, Subcommand)]
pub(crate) enum Command {
    /// Pick skills from a site, review them and install them
    Add(Box<AddArgs>),
    /// List the installed skills
    List(ScopeArgs),
    /// Show where a skill is from, and its files
    Show(NameArgs),
    /// Remove skills, after saving any edits
    Remove(RemoveArgs),
    /// Tell which skills their sites have changed
    Outdated(OutdatedArgs),
    /// Review and install what the sites have changed
    Update(UpdateArgs),
    /// Install exactly what the lock records
    Sync(SyncArgs),
    /// Compare the installed files with the lock
    Verify(NamesArgs),
    /// List a skill's versions, or forget unused ones
    History(HistoryArgs),
    /// Hold a skill at a version, so that updates pass over it
    Pin(PinArgs),
    /// Let updates reach a skill again
    Unpin(NameArgs),
    /// Edit a skill, and pin the result as a new version
    Edit(EditArgs),
    /// Put a disabled skill back
    Enable(NameArgs),
    /// Take a skill out of the agents' sight, losing nothing
    Disable(NameArgs),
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

    /// The fields that the command's JSON has even when it fails.
    pub(crate) fn empty_json(&self) -> Value {
        match self {
            Self::Parse(ParseArgs { format: Format::SkillMd, .. }) => {
                json!({"name": null, "description": null, "frontmatter": null, "diagnostics": []})
            }
            Self::Parse(_) => json!({"skills": [], "other_links": [], "diagnostics": []}),
            Self::Crawl(command) => command.empty_json(),
            Self::Publisher(command) => command.empty_json(),
            Self::Conformance(command) => command.empty_json(),
            Self::Add(args) if args.list => {
                json!({"skills": [], "other_links": [], "diagnostics": []})
            }
            Self::List(_) | Self::Catalog(_) | Self::Outdated(_) | Self::Verify(_) => {
                json!({"skills": []})
            }
            Self::Show(_)
            | Self::Load(_)
            | Self::History(_)
            | Self::Cache(_)
            | Self::Completions { .. }
            | Self::ManPages { .. } => {
                json!({})
            }
            _ => {
                json!({"applied": false, "skills": [], "unchanged": [], "failures": [], "diagnostics": []})
            }
        }
    }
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
}

#[derive(Clone, Copy, Debug, Default, Args)]
pub(crate) struct ConfirmArgs {
    /// Answer the confirmation with yes
    #[arg(short, long)]
    pub(crate) yes: bool,
    /// Show the plan and write nothing
    #[arg(long)]
    pub(crate) dry_run: bool,
}

#[derive(Clone, Copy, Debug, Args)]
pub(crate) struct McpArgs {
    /// Let the agent name loopback and private hosts
    #[arg(long)]
    pub(crate) allow_private: bool,
    /// Let the agent ask to run skills' scripts; you approve each run, and there is no sandbox
    #[arg(long)]
    pub(crate) allow_scripts: bool,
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
    accept: AcceptArgs,
}

#[derive(Clone, Debug, Default, Args)]
#[command(next_help_heading = "Proof")]
pub(crate) struct AcceptArgs {
    /// Let this key replace the one pinned for the site
    #[arg(long, value_name = "KEY")]
    accept_key: Vec<SigningKey>,
    /// Let this skill come unsigned from a site that has signed before
    #[arg(long, value_name = "NAME")]
    accept_unsigned: Vec<String>,
}

impl ProofArgs {
    pub(crate) fn apply(&self, options: Options) -> Options {
        let linked_files = (self.linked_files || self.no_linked_files).then_some(self.linked_files);
        self.accept.apply(options.require(self.require).linked_files(linked_files))
    }
}

impl AcceptArgs {
    pub(crate) fn apply(&self, options: Options) -> Options {
        let options = self.accept_key.iter().copied().fold(options, Options::accept_key);
        self.accept_unsigned.iter().fold(options, Options::accept_unsigned)
    }
}

#[derive(Clone, Debug, Default, Args)]
pub(crate) struct AddArgs {
    /// A domain, or the URL of a site, page, llms.txt, index, SKILL.md or archive
    // Parsed later: clap's message would repeat a password in the URL.
    pub(crate) source: String,
    /// List the site's skills and request none
    #[arg(short, long, conflicts_with_all = ["skill", "all", "dry_run"])]
    pub(crate) list: bool,
    /// Pick these skills ('*' for all)
    #[arg(short, long, value_name = "NAME", num_args = 1.., value_delimiter = ',')]
    pub(crate) skill: Vec<String>,
    /// Pick every skill
    #[arg(long, conflicts_with = "skill")]
    pub(crate) all: bool,
    #[command(flatten)]
    pub(crate) confirm: ConfirmArgs,
    /// Install the skill under another name
    #[arg(long = "as", value_name = "NAME")]
    pub(crate) alias: Option<SkillName>,
    #[command(flatten)]
    pub(crate) force: ForceArgs,
    /// Install for these agents, such as claude-code or codex
    #[arg(short, long, value_name = "ID", num_args = 1.., value_delimiter = ',')]
    pub(crate) agent: Vec<Agent>,
    #[command(flatten)]
    pub(crate) scope: ScopeArgs,
    /// Install into this folder of skills
    #[arg(long, conflicts_with = "agent")]
    pub(crate) dir: Option<PathBuf>,
    /// Keep the skills out of the agents' sight until `enable`
    #[arg(long)]
    pub(crate) disabled: bool,
    #[command(flatten)]
    pub(crate) proof: ProofArgs,
    #[command(flatten)]
    pub(crate) network: NetworkArgs,
}

#[derive(Debug, Args)]
pub(crate) struct NameArgs {
    /// An installed skill
    pub(crate) name: SkillName,
    #[command(flatten)]
    pub(crate) scope: ScopeArgs,
}

#[derive(Debug, Args)]
pub(crate) struct NamesArgs {
    /// Installed skills [default: all]
    #[arg(value_name = "NAME")]
    pub(crate) names: Vec<SkillName>,
    #[command(flatten)]
    pub(crate) scope: ScopeArgs,
}

#[derive(Debug, Args)]
pub(crate) struct RemoveArgs {
    /// Installed skills
    #[arg(value_name = "NAME", required_unless_present = "from")]
    pub(crate) names: Vec<SkillName>,
    /// Remove the skills of this origin
    #[arg(long, value_name = "ORIGIN")]
    pub(crate) from: Option<Origin>,
    /// Remove them only from these agents' folders
    #[arg(short, long, value_name = "ID", value_delimiter = ',')]
    pub(crate) agent: Vec<Agent>,
    /// Remove them only from this folder of skills
    #[arg(long, conflicts_with = "agent")]
    pub(crate) dir: Option<PathBuf>,
    #[command(flatten)]
    pub(crate) scope: ScopeArgs,
    #[command(flatten)]
    pub(crate) confirm: ConfirmArgs,
}

#[derive(Debug, Args)]
pub(crate) struct OutdatedArgs {
    #[command(flatten)]
    pub(crate) skills: NamesArgs,
    #[command(flatten)]
    pub(crate) network: NetworkArgs,
}

#[derive(Debug, Args)]
pub(crate) struct UpdateArgs {
    #[command(flatten)]
    pub(crate) skills: NamesArgs,
    #[command(flatten)]
    pub(crate) confirm: ConfirmArgs,
    #[command(flatten)]
    pub(crate) force: ForceArgs,
    #[command(flatten)]
    pub(crate) proof: ProofArgs,
    #[command(flatten)]
    pub(crate) network: NetworkArgs,
}

#[derive(Debug, Args)]
pub(crate) struct SyncArgs {
    #[command(flatten)]
    pub(crate) scope: ScopeArgs,
    #[command(flatten)]
    pub(crate) confirm: ConfirmArgs,
    #[command(flatten)]
    pub(crate) force: ForceArgs,
    /// Refuse skills that were locked with less proof than this
    #[arg(long, value_name = "digest|signature")]
    pub(crate) require: Option<RequiredProof>,
    #[command(flatten)]
    pub(crate) accept: AcceptArgs,
    #[command(flatten)]
    pub(crate) network: NetworkArgs,
}

#[derive(Debug, Args)]
pub(crate) struct HistoryArgs {
    /// A skill that is or was installed
    #[arg(required_unless_present = "clean")]
    pub(crate) name: Option<SkillName>,
    /// Forget the versions that nothing uses
    #[arg(long)]
    pub(crate) clean: bool,
    /// With --clean, also forget unused versions that hold your edits
    #[arg(long, requires = "clean")]
    pub(crate) force: bool,
    #[command(flatten)]
    pub(crate) scope: ScopeArgs,
    #[command(flatten)]
    pub(crate) confirm: ConfirmArgs,
}

#[derive(Debug, Args)]
pub(crate) struct PinArgs {
    #[command(flatten)]
    pub(crate) skill: NameArgs,
    /// A number from `history` [default: the active version]
    #[arg(value_name = "N")]
    pub(crate) number: Option<u32>,
    #[command(flatten)]
    pub(crate) force: ForceArgs,
}

#[derive(Debug, Args)]
pub(crate) struct EditArgs {
    #[command(flatten)]
    pub(crate) skill: NameArgs,
    /// The file of the skill to edit
    #[arg(long, value_name = "PATH", default_value = "SKILL.md")]
    pub(crate) file: FilePath,
    #[command(flatten)]
    pub(crate) force: ForceArgs,
}

#[derive(Debug, Args)]
pub(crate) struct CatalogArgs {
    /// List only the skills that bear on this prompt, best first
    #[arg(long = "for", value_name = "TEXT")]
    pub(crate) prompt: Option<String>,
    /// With --for, the estimated tokens that the list may take
    #[arg(long, value_name = "TOKENS", default_value_t = 2000, requires = "prompt")]
    pub(crate) budget: usize,
    /// Scan this folder of skills instead of the project's and the user's
    #[arg(long)]
    pub(crate) dir: Vec<PathBuf>,
}

#[derive(Debug, Args)]
pub(crate) struct LoadArgs {
    /// A skill of the catalog
    pub(crate) name: String,
    /// What the skill should work on
    pub(crate) arguments: Vec<String>,
    /// Scan this folder of skills instead of the project's and the user's
    #[arg(long)]
    pub(crate) dir: Vec<PathBuf>,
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

#[derive(Debug, Args)]
pub(crate) struct DemoArgs {
    /// Run unattended
    #[arg(short, long)]
    pub(crate) yes: bool,
}
