//! The user's config.toml, and the project's skillfetch.toml, which can only tighten it.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use skillfetch_format::{Error, ErrorKind, Limit, Limits, Origin, OriginLists, Result};
use skillfetch_install::{
    Acceptance, Agent, Demands, Deny, DisableUnsigned, Environment, parse_toml,
};

use super::registry::Registry;
use super::signers;
use crate::RequiredProof;

const VERSION: u32 = 1;

/// One file. A key that is not known is an error: a misspelt rule must not pass for no rule.
#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields, default)]
struct Document {
    #[serde(rename = "version")]
    _version: Option<u32>,
    agents: Option<Vec<Agent>>,
    require: Option<RequiredProof>,
    disable_unsigned: bool,
    signers: BTreeMap<String, String>,
    deny: Vec<Deny>,
    accept: Vec<Acceptance>,
    allow_origins: BTreeSet<Origin>,
    only_origins: Option<BTreeSet<Origin>>,
    deny_origins: BTreeSet<Origin>,
    ca_file: Option<PathBuf>,
    token_env: Option<TokenTable>,
    registry: Option<Registry>,
    limits: BTreeMap<Limit, u64>,
}

/// A wrong value is taken without being looked at, since the parser's message would quote it.
#[derive(Debug, Deserialize)]
#[serde(untagged)]
enum TokenTable {
    Variables(BTreeMap<Origin, String>),
    Other(serde::de::IgnoredAny),
}

/// One file's `deny` and `[[accept]]`.
#[derive(Clone, Debug, Default)]
pub(crate) struct ContentRules {
    /// It need not exist. The flags have none.
    pub(crate) file: Option<PathBuf>,
    pub(crate) denied: Vec<Deny>,
    pub(crate) accepted: Vec<Acceptance>,
}

/// All files together.
#[derive(Clone, Debug, Default)]
pub(crate) struct Config {
    pub(crate) agents: Vec<Agent>,
    /// These apply inside the project only: a repository has no say over the user's folders.
    pub(crate) project_agents: Option<Vec<Agent>>,
    pub(crate) require: Option<RequiredProof>,
    pub(crate) disable_unsigned: DisableUnsigned,
    pub(crate) demands: Demands,
    pub(crate) user_rules: ContentRules,
    /// From the repository's root inwards.
    pub(crate) project_rules: Vec<ContentRules>,
    pub(crate) allow_origins: BTreeSet<Origin>,
    pub(crate) origin_lists: OriginLists,
    pub(crate) ca_file: Option<PathBuf>,
    /// The name of the variable that holds each origin's token.
    pub(crate) token_env: BTreeMap<Origin, String>,
    pub(crate) registry: Registry,
    pub(crate) limits: Limits,
}

impl Config {
    pub(crate) fn load(environment: &Environment) -> Result<Self> {
        // A nested project is still bound by the repository that it is in.
        let root = environment.project_root();
        let levels = environment.up_to_home(root).position(|folder| folder.join(".git").exists());
        let folders: Vec<&Path> = root.ancestors().take(levels.unwrap_or(0) + 1).collect();
        (folders.into_iter().rev()).try_fold(Self::of_user(environment)?, |config, folder| {
            config.tightened_at(folder, environment)
        })
    }

    pub(crate) fn of_user(environment: &Environment) -> Result<Self> {
        let path = environment.config_dir().join("config.toml");
        let user = read(&path)?;
        let token_env = match user.token_env {
            None => BTreeMap::new(),
            Some(TokenTable::Variables(variables)) => variables,
            Some(TokenTable::Other(_)) => {
                return Err(Error::new(
                    ErrorKind::InvalidConfig,
                    "`token-env` is not a table of origins and variables",
                )
                .context(path.display())
                .with_hint("under [token-env], write \"example.com\" = \"VARIABLE\""));
            }
        };
        if let Some((origin, _)) = token_env.iter().find(|(_, name)| !is_variable_name(name)) {
            return Err(not_a_variable_name(&format!(
                "{}: the value for {origin} under [token-env]",
                path.display()
            )));
        }
        let ca_file = user.ca_file.map(|file| match file.strip_prefix("~") {
            Ok(below) => environment.home().join(below),
            Err(_) => environment.config_dir().join(file),
        });
        let mut config = Self {
            agents: user.agents.unwrap_or_default(),
            require: user.require,
            disable_unsigned: if user.disable_unsigned {
                DisableUnsigned::ByUser
            } else {
                DisableUnsigned::Off
            },
            demands: Demands::default(),
            user_rules: ContentRules {
                file: Some(path.clone()),
                denied: user.deny,
                accepted: user.accept,
            },
            project_rules: Vec::new(),
            allow_origins: user.allow_origins,
            origin_lists: OriginLists { denied: user.deny_origins, only: user.only_origins },
            ca_file,
            token_env,
            registry: user.registry.unwrap_or_default(),
            project_agents: None,
            limits: user
                .limits
                .into_iter()
                .fold(Limits::default(), |limits, (limit, value)| limits.with(limit, value)),
        };
        config.demands.add_file(signers::read_table(&user.signers, &path, environment)?);
        Ok(config)
    }

    /// Adds the `skillfetch.toml` of `folder`, as the next file further in.
    pub(crate) fn tightened_at(mut self, folder: &Path, environment: &Environment) -> Result<Self> {
        let path = folder.join("skillfetch.toml");
        if path.symlink_metadata().is_ok_and(|found| !found.is_file()) {
            return Err(Error::new(ErrorKind::InvalidConfig, "it is not a regular file")
                .context(path.display()));
        }
        let project = read(&path)?;
        self.demands.add_file(signers::read_table(&project.signers, &path, environment)?);
        self.tightened_by(project, &path).map_err(|error| error.context(path.display()))
    }

    /// A project's file comes with the repository, so whatever would widen trust is refused, and
    /// of two values the stricter holds.
    fn tightened_by(mut self, project: Document, path: &Path) -> Result<Self> {
        let widening = [
            ("allow-origins", !project.allow_origins.is_empty()),
            ("ca-file", project.ca_file.is_some()),
            ("token-env", project.token_env.is_some()),
            ("registry", project.registry.is_some()),
        ];
        if let Some((key, _)) = widening.into_iter().find(|(_, is_set)| *is_set) {
            return Err(Error::new(
                ErrorKind::InvalidConfig,
                format!("a project may not set `{key}`, since that would widen trust"),
            )
            .with_hint("remove it there; if you want it, put it in your own config.toml"));
        }
        self.project_agents = project.agents.or(self.project_agents);
        let rules = ContentRules {
            file: Some(path.to_owned()),
            denied: project.deny,
            accepted: project.accept,
        };
        self.project_rules.push(rules);
        self.require = self.require.max(project.require);
        if project.disable_unsigned {
            self.disable_unsigned = self.disable_unsigned.max(DisableUnsigned::ByProject);
        }
        self.origin_lists.denied.extend(project.deny_origins);
        self.origin_lists.only = match (self.origin_lists.only, project.only_origins) {
            (Some(user), Some(project)) => Some(&user & &project),
            (user, project) => user.or(project),
        };
        for (limit, value) in project.limits {
            let value = value.min(self.limits.get(limit));
            self.limits = self.limits.with(limit, value);
        }
        Ok(self)
    }
}

fn read(path: &Path) -> Result<Document> {
    match fs_err::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Document::default()),
        outcome => parse_toml(&outcome?, VERSION, path, ErrorKind::InvalidConfig)
            .map_err(|error| error.or_hint("correct that line")),
    }
}

/// Lower case is refused too: a token pasted in by mistake would be repeated as a missing name.
pub(crate) fn is_variable_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_uppercase() || c == '_')
        && name.chars().all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_')
}

pub(crate) fn not_a_variable_name(what: &str) -> Error {
    Error::new(ErrorKind::InvalidConfig, format!("{what} is not the name of a variable"))
        .with_hint("give a name in capitals, such as ACME_TOKEN, and never the token itself")
}
