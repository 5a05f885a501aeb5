//! The commands and flags of the crawl.

use std::net::{AddrParseError, IpAddr, SocketAddr};
use std::path::PathBuf;

use clap::{Args, Subcommand, ValueEnum, value_parser};
use serde_json::{Value, json};
use skillfetch_crawl::Summary;
use skillfetch_lib::Proof;

use super::NetworkArgs;

#[derive(Debug, Subcommand)]
pub(crate) enum CrawlCommand {
    /// Record which skills the domains of a list publish, installing nothing
    Crawl(Box<CrawlArgs>),
    /// Do the fetching for `crawl --nats`
    #[command(mut_arg("nats", |url| url.required(true)))]
    Worker(Box<WorkerArgs>),
    /// Find skills in a registry, or in a crawl's database
    Search(SearchArgs),
    /// Print a crawl's results as JSON Lines or CSV
    Export(ExportArgs),
    /// Write a web page about a crawl
    Report(ReportArgs),
}

impl CrawlCommand {
    /// The fields that the command's JSON has even when it fails.
    pub(crate) fn empty_json(&self) -> Value {
        match self {
            Self::Crawl(_) => {
                let mut json = json!(Summary::default());
                json["diagnostics"] = json!([]);
                json
            }
            Self::Search(_) => json!({"skills": []}),
            Self::Worker(_) | Self::Export(_) | Self::Report(_) => json!({}),
        }
    }
}

#[derive(Debug, Args)]
pub(crate) struct DatabaseArgs {
    /// The crawl's SQLite file
    #[arg(long = "db", value_name = "PATH", default_value = "crawl.db")]
    pub(crate) path: PathBuf,
}

#[derive(Debug, Args)]
#[command(
    after_help = "Run the same command again to go on after a stop. With --refresh, every domain is \
                        asked again and the changes are reported."
)]
pub(crate) struct CrawlArgs {
    /// Domains or URLs as text or CSV, plain, gzip or zip; `-` for standard input
    pub(crate) file: PathBuf,
    #[command(flatten)]
    pub(crate) database: DatabaseArgs,
    /// Also download same-origin skills to memory, and record their validity, licence and findings
    #[arg(long)]
    pub(crate) verify: bool,
    /// Visit the domains again that ended in an error
    #[arg(long)]
    pub(crate) retry_errors: bool,
    #[command(flatten)]
    pub(crate) visits: VisitArgs,
    #[command(flatten)]
    pub(crate) server: NatsArgs,
    /// About how many domains a worker takes at a time
    #[arg(long, value_name = "N", default_value_t = 100, requires = "nats", value_parser = value_parser!(u16).range(1..))]
    pub(crate) batch_size: u16,
    /// How long a worker may be silent before its batch goes to another
    #[arg(long, value_name = "SECONDS", default_value_t = 30, requires = "nats", value_parser = value_parser!(u16).range(1..))]
    pub(crate) lease: u16,
    /// How often a batch is delivered before it is given up
    #[arg(long, value_name = "N", default_value_t = 5, requires = "nats", value_parser = value_parser!(u32).range(1..))]
    pub(crate) max_deliveries: u32,
}

#[derive(Debug, Args)]
pub(crate) struct WorkerArgs {
    #[command(flatten)]
    pub(crate) visits: VisitArgs,
    #[command(flatten)]
    pub(crate) server: NatsArgs,
}

/// Without defaults of clap's, so that a coordinator can tell that one was given.
#[derive(Debug, Default, PartialEq, Eq, Args)]
#[command(next_help_heading = "Visits")]
pub(crate) struct VisitArgs {
    /// The domains to visit at once; fewer if open files are scarce [default: 256]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..))]
    pub(crate) concurrency: Option<u16>,
    /// The domains to visit at once at one IP address [default: 8]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..))]
    pub(crate) per_address: Option<u16>,
    /// Ask this name server instead of the system's; may be repeated
    #[arg(long, value_name = "ADDRESS[:PORT]", value_delimiter = ',', value_parser = name_server)]
    pub(crate) resolver: Vec<SocketAddr>,
    /// The names to look up at once [default: 256]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..))]
    pub(crate) lookups: Option<u16>,
    /// The least pause between two requests to a host [default: 0]
    #[arg(long, value_name = "MILLISECONDS")]
    pub(crate) delay: Option<u16>,
    /// The time for one request [default: 20]
    #[arg(long, value_name = "SECONDS", value_parser = value_parser!(u16).range(1..))]
    pub(crate) timeout: Option<u16>,
    /// An email address or URL for the User-Agent, so that sites can reach you
    #[arg(long, value_name = "TEXT")]
    pub(crate) contact: Option<String>,
    /// Visit loopback and private addresses too
    #[arg(long)]
    pub(crate) allow_private: bool,
    /// Also trust the certificate authorities in this PEM file
    #[arg(long, value_name = "FILE")]
    pub(crate) ca_file: Vec<PathBuf>,
    /// Read an index whose $schema is not known
    #[arg(long)]
    pub(crate) any_schema: bool,
}

fn name_server(text: &str) -> Result<SocketAddr, &'static str> {
    let at_usual_port = |_: AddrParseError| text.parse().map(|ip: IpAddr| (ip, 53).into());
    (text.parse().or_else(at_usual_port))
        .map_err(|_| "give an IP address, such as 127.0.0.1, 127.0.0.1:5353 or [::1]:5353")
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Many machines")]
pub(crate) struct NatsArgs {
    /// A NATS server with JetStream, or several with commas
    #[arg(long, value_name = "URL")]
    pub(crate) nats: Option<String>,
    /// Log in with this .creds or seed file
    #[arg(long = "nats-creds", value_name = "FILE", requires = "nats")]
    pub(crate) credentials: Option<PathBuf>,
    /// Require TLS, and trust the certificate authorities in this PEM file
    #[arg(long = "nats-ca", value_name = "FILE", requires = "nats")]
    pub(crate) authority: Option<PathBuf>,
    /// Show this client certificate
    #[arg(long = "nats-cert", value_name = "FILE", requires_all = ["nats", "key"])]
    pub(crate) certificate: Option<PathBuf>,
    /// The client certificate's key
    #[arg(long = "nats-key", value_name = "FILE", requires = "certificate")]
    pub(crate) key: Option<PathBuf>,
}

#[derive(Debug, Args)]
pub(crate) struct SearchArgs {
    /// Words of a skill's name, description or domain
    #[arg(value_name = "TEXT", required_unless_present = "registry")]
    pub(crate) words: Vec<String>,
    /// Send the words to this registry, or else to the configured or the public one
    #[arg(long, value_name = "URL", conflicts_with = "path")]
    #[expect(clippy::option_option, reason = "that is how clap takes a flag's optional value")]
    pub(crate) registry: Option<Option<String>>,
    #[command(flatten)]
    pub(crate) database: DatabaseArgs,
    /// The most skills to print
    #[arg(long, value_name = "N", default_value_t = 20, value_parser = value_parser!(u32).range(1..))]
    pub(crate) limit: u32,
    /// Only skills with at least this proof
    #[arg(long, value_name = "LEVEL", conflicts_with = "registry")]
    pub(crate) proof: Option<LeastProof>,
    /// Only skills that `crawl --verify` found valid
    #[arg(long, conflicts_with_all = ["registry", "invalid"])]
    pub(crate) valid: bool,
    /// Only skills that are known not to install
    #[arg(long, conflicts_with_all = ["registry", "proof"])]
    pub(crate) invalid: bool,
    /// List each copy of a skill, and not just one
    #[arg(long, conflicts_with = "registry")]
    pub(crate) copies: bool,
    #[command(flatten)]
    pub(crate) network: NetworkArgs,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub(crate) enum LeastProof {
    Digest,
    // As `add --require` calls it.
    #[value(alias = "signature")]
    Signed,
}

impl From<LeastProof> for Proof {
    fn from(least: LeastProof) -> Self {
        match least {
            LeastProof::Digest => Self::Digest,
            LeastProof::Signed => Self::Signed,
        }
    }
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub(crate) enum TableFormat {
    Jsonl,
    Csv,
}

#[derive(Debug, Args)]
pub(crate) struct ExportArgs {
    #[command(flatten)]
    pub(crate) database: DatabaseArgs,
    /// The form of the output [default: csv if the output's name ends in .csv, else jsonl]
    #[arg(long)]
    pub(crate) format: Option<TableFormat>,
    /// Write to this file [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    pub(crate) output: Option<PathBuf>,
}

#[derive(Debug, Args)]
pub(crate) struct ReportArgs {
    #[command(flatten)]
    pub(crate) database: DatabaseArgs,
    /// Write to this file; `-` for standard output
    #[arg(short, long, value_name = "FILE", default_value = "report.html")]
    pub(crate) output: PathBuf,
}
