//! Reading `agents.toml`, whose head explains each key.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::LazyLock;

use serde::Deserialize;

use crate::Environment;

pub(super) static AGENTS: LazyLock<BTreeMap<String, Facts>> = LazyLock::new(|| {
    toml::from_str(include_str!("agents.toml")).expect("the tests read agents.toml")
});

/// What is known of one agent.
#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields, default)]
pub(super) struct Facts {
    pub(super) project: Option<String>,
    pub(super) user: Option<UserPath>,
    pub(super) settings: Option<UserPath>,
    pub(super) also_reads_shared: bool,
    pub(super) user_overrides_project: bool,
    pub(super) quirks: Vec<Quirk>,
    /// The quirks of only one edition of the agent, by where that runs.
    pub(super) quirks_in: BTreeMap<String, Vec<Quirk>>,
}

/// A way in which an agent is known to load less than a skill, or more.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Quirk {
    NameRequired,
    NameMustMatchFolder,
    /// Only `a-z`, `0-9` and `-`.
    NameMustBeAscii,
    ArgumentHintMustBeText,
    SkipsFolder(String),
    /// Each SKILL.md in a subfolder is a skill of its own.
    LoadsNestedSkills,
}

/// A path such as `~/.kiro/skills` or `${QWEN_HOME:-~/.qwen}/skills`, or `false` for none.
#[derive(Debug, Deserialize)]
#[serde(untagged)]
pub(super) enum UserPath {
    Pattern(String),
    None(#[expect(dead_code, reason = "TOML has no null")] bool),
}

impl UserPath {
    pub(super) fn expand(&self, environment: &Environment) -> Option<PathBuf> {
        let Self::Pattern(pattern) = self else { return None };
        let in_home = |path: &str| environment.absolute(path.as_ref());
        let Some(rest) = pattern.strip_prefix("${") else { return Some(in_home(pattern)) };
        let (variable, rest) = rest.split_once(":-")?;
        let (default, below) = rest.split_once('}')?;
        let mut path = environment.folder_variable(variable).unwrap_or_else(|| in_home(default));
        path.extend(below.split('/').skip(1));
        Some(path)
    }
}
