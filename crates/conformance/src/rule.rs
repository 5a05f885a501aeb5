//! The rules that cases test.

use std::fmt;

use serde::{Deserialize, Serialize};

/// How binding a rule is. The most binding sorts first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    /// A specification requires it.
    Must,
    /// A specification recommends it.
    Should,
    /// skillfetch's own tolerance or caution. No specification asks for it.
    Lenient,
}

impl Level {
    /// Every level, from the most binding.
    pub const ALL: [Self; 3] = [Self::Must, Self::Should, Self::Lenient];

    /// The level as the cases spell it.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Must => "must",
            Self::Should => "should",
            Self::Lenient => "lenient",
        }
    }
}

impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

/// A document that rules come from.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Source {
    pub(crate) title: String,
    pub(crate) url: Option<String>,
    #[serde(rename = "specification")]
    pub(crate) is_specification: bool,
}

/// One demand on a client.
#[derive(Debug)]
pub struct Rule {
    pub(crate) id: String,
    pub(crate) level: Level,
    pub(crate) text: String,
    pub(crate) source: String,
    pub(crate) url: Option<String>,
}

impl Rule {
    /// How binding it is.
    pub fn level(&self) -> Level {
        self.level
    }

    /// The document and the section that it comes from.
    pub fn source(&self) -> &str {
        &self.source
    }
}
