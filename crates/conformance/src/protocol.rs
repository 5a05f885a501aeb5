//! The messages between the runner and an adapter.

use std::fmt;
use std::path::Path;

use serde::{Deserialize, Serialize};

pub(crate) const VERSION: u32 = 1;

/// What an adapter may lack. Duties, such as checking a hash, are not among these.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Capability {
    ParseLlmsTxt,
    ParseIndex,
    ParseSkillMd,
    Strict,
    List,
    Install,
    Decline,
    Catalog,
    LlmsTxt,
    Index,
    OtherPlaces,
    Signatures,
    Dialects,
    Profiles,
    AnySchema,
    Mcp,
    WholeSignatures,
}

impl fmt::Display for Capability {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Format {
    LlmsTxt,
    Index,
    SkillMd,
}

/// A dialect of SKILL.md, to whose rules a validator holds the file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub(crate) enum Profile {
    #[serde(rename = "a-i--skills")]
    AiSkills,
    #[serde(rename = "stella")]
    Stella,
}

/// The user's answer to "install these?".
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Answer {
    #[default]
    Yes,
    No,
    /// Nobody is there.
    None,
}

#[derive(Serialize)]
#[serde(tag = "action", rename_all = "lowercase")]
pub(crate) enum Request<'a> {
    Describe,
    Parse {
        format: Format,
        file: &'a Path,
        base: &'a str,
        strict: bool,
        profile: Option<Profile>,
    },
    List {
        url: &'a str,
    },
    Install {
        url: &'a str,
        pick: &'a [String],
        answer: Answer,
        allow_origins: &'a [String],
        accept_key: Option<&'a str>,
        any_schema: bool,
        skills_dir: &'a Path,
    },
    Catalog {
        skills_dir: &'a Path,
    },
    Mcp {
        skills_dir: &'a Path,
        request: &'a serde_json::Value,
    },
}

#[derive(Serialize)]
pub(crate) struct Envelope<'a> {
    pub(crate) protocol: u32,
    #[serde(flatten)]
    pub(crate) request: &'a Request<'a>,
}

/// The reply to `describe`. Capabilities stay text, since a later protocol may have others.
#[derive(Deserialize)]
pub(crate) struct Description {
    pub(crate) protocol: u32,
    pub(crate) name: String,
    pub(crate) capabilities: Vec<String>,
}

/// The reply to any other request.
#[derive(Deserialize)]
pub(crate) struct Reply {
    pub(crate) ok: bool,
    #[serde(default)]
    pub(crate) warned: bool,
    /// The client's own words, for the report of a failure.
    pub(crate) message: Option<String>,
    #[serde(flatten)]
    pub(crate) fields: serde_json::Map<String, serde_json::Value>,
}
