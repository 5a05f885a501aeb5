//! The flags of the commands that install and manage skills.

use std::ffi::OsStr;
use std::path::PathBuf;
use std::str::FromStr;

use clap::builder::{PossibleValue, TypedValueParser};
use clap::{Arg, Args, Command, ValueEnum};
use skillfetch_lib::{Agent, Error, FilePath, Overwrite, RequiredProof, SkillName};

use super::shared::{
    AcceptArgs, ConfirmArgs, ForceArgs, NetworkArgs, ProofArgs, ScopeArgs, SourceArgs,
};

#[derive(Clone, Debug, Default, Args)]
#[expect(clippy::struct_excessive_bools, reason = "each is a flag")]
pub(crate) struct AddArgs {
    #[command(flatten)]
    pub(crate) source: SourceArgs,
    /// List the source's skills and install none
    #[arg(short, long, conflicts_with_all = ["skill", "all", "dry_run", "expect"])]
    pub(crate) list: bool,
    /// Pick these skills, by name, by plugin or by a glob such as 'pdf-*'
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
    /// Install for these agents, such as claude-code or codex ('*' for all that are set up)
    #[arg(short, long, value_name = "ID", num_args = 1.., value_delimiter = ',', value_parser = AgentParser)]
    pub(crate) agent: Vec<AgentChoice>,
    /// Changes nothing, since skills are always copied; npm `skills` has this flag
    #[arg(long = "copy", hide = true)]
    pub(crate) _copy: bool,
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

#[derive(Clone, Debug)]
pub(crate) enum AgentChoice {
    One(Agent),
    EveryOneSetUp,
}

impl FromStr for AgentChoice {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        if text == "*" { Ok(Self::EveryOneSetUp) } else { text.parse().map(Self::One) }
    }
}

/// Gives the ids to the help and the completions. With clap's own parser of possible values, an
/// error would list them all.
#[derive(Clone)]
struct AgentParser;

impl TypedValueParser for AgentParser {
    type Value = AgentChoice;

    fn parse_ref(
        &self,
        command: &Command,
        arg: Option<&Arg>,
        value: &OsStr,
    ) -> Result<AgentChoice, clap::Error> {
        AgentChoice::from_str.parse_ref(command, arg, value)
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        Some(Box::new(Agent::all().map(|agent| PossibleValue::new(agent.id()))))
    }
}

#[derive(Debug, Args)]
pub(crate) struct UseArgs {
    #[command(flatten)]
    pub(crate) source: SourceArgs,
    /// The skill, if the source has several
    #[arg(short, long, value_name = "NAME")]
    pub(crate) skill: Option<String>,
    /// Answer the confirmation with yes
    #[arg(short, long)]
    pub(crate) yes: bool,
    #[command(flatten)]
    pub(crate) proof: ProofArgs,
    #[command(flatten)]
    pub(crate) network: NetworkArgs,
}

#[derive(Debug, Args)]
pub(crate) struct ImportArgs {
    /// Unmanaged skills [default: all]
    #[arg(value_name = "NAME")]
    pub(crate) names: Vec<SkillName>,
    #[command(flatten)]
    pub(crate) scope: ScopeArgs,
    #[command(flatten)]
    pub(crate) confirm: ConfirmArgs,
    #[command(flatten)]
    pub(crate) accept: AcceptArgs,
    #[command(flatten)]
    pub(crate) network: NetworkArgs,
}

#[derive(Debug, Args)]
pub(crate) struct UiArgs {
    /// Install for the user at first, instead of for the project
    #[arg(short, long)]
    pub(crate) global: bool,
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
    /// Installed skills [default: those of --from, or else pick them]
    #[arg(value_name = "NAME")]
    pub(crate) names: Vec<SkillName>,
    /// Remove the skills of this site, path on a site, repository or folder
    #[arg(long, value_name = "SOURCE")]
    pub(crate) from: Option<String>,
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
pub(crate) struct DiffArgs {
    #[command(flatten)]
    pub(crate) skill: NameArgs,
    /// Show what an update would bring, in place of your edits
    #[arg(long)]
    pub(crate) upstream: bool,
    #[command(flatten)]
    pub(crate) network: NetworkArgs,
}

#[derive(Clone, Copy, Debug, Args)]
pub(crate) struct MergeArgs {
    /// Carry your edits onto the new version, after saving them; a conflict changes nothing
    #[arg(long, conflicts_with = "force")]
    merge: bool,
    /// With --merge, keep your side of each conflict; the review shows what that leaves out
    #[arg(long, requires = "merge", conflicts_with = "force")]
    keep_mine: bool,
}

impl MergeArgs {
    pub(crate) fn overwrite(self, force: ForceArgs) -> Overwrite {
        match (self.merge, self.keep_mine) {
            (true, true) => Overwrite::MergeKeepingMine,
            (true, false) => Overwrite::Merge,
            (false, _) => force.overwrite(),
        }
    }
}

#[derive(Debug, Args)]
pub(crate) struct UpdateArgs {
    #[command(flatten)]
    pub(crate) skills: NamesArgs,
    #[command(flatten)]
    pub(crate) merge: MergeArgs,
    #[command(flatten)]
    pub(crate) confirm: ConfirmArgs,
    /// Print the result as text, or as the body of a pull request
    #[arg(long, default_value = "text", conflicts_with = "json")]
    pub(crate) format: UpdateFormat,
    #[command(flatten)]
    pub(crate) force: ForceArgs,
    #[command(flatten)]
    pub(crate) proof: ProofArgs,
    #[command(flatten)]
    pub(crate) network: NetworkArgs,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(crate) enum UpdateFormat {
    Text,
    Markdown,
}

#[derive(Debug, Args)]
pub(crate) struct SyncArgs {
    #[command(flatten)]
    pub(crate) scope: ScopeArgs,
    #[command(flatten)]
    pub(crate) merge: MergeArgs,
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
    /// With --clean, also forget unused versions that hold your edits or a draft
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
    #[command(flatten)]
    pub(crate) accept: AcceptArgs,
}

#[derive(Debug, Args)]
pub(crate) struct EnableArgs {
    #[command(flatten)]
    pub(crate) skill: NameArgs,
    #[command(flatten)]
    pub(crate) accept: AcceptArgs,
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
    #[command(flatten)]
    pub(crate) accept: AcceptArgs,
}
