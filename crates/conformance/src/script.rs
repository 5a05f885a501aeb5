//! The parts of a client case, as the TOML files have them.

use std::collections::BTreeMap;
use std::fmt;

use serde::Deserialize;

use crate::protocol::{Answer, Capability};
use crate::template::{Files, Template};

/// `/path` on the site's origin, or `other:/path` on the second one. The path `*` is any path.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Address {
    pub(crate) is_other: bool,
    pub(crate) path: String,
}

impl Address {
    pub(crate) fn covers(&self, other: &Self) -> bool {
        self.is_other == other.is_other && (self.path == "*" || self.path == other.path)
    }
}

impl TryFrom<String> for Address {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let path = text.strip_prefix("other:").unwrap_or(&text);
        if path != "*" && !path.starts_with('/') {
            return Err(format!("`{text}` is none of `/path`, `other:/path` and `*`"));
        }
        Ok(Self { is_other: path != text, path: path.to_owned() })
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", if self.is_other { "other:" } else { "" }, self.path)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Delivery {
    #[default]
    Whole,
    /// The connection closes before the last bytes that were promised.
    CutOff,
    /// Blank lines follow the body for as long as the client reads.
    Endless,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Response {
    pub(crate) status: Option<u16>,
    pub(crate) headers: BTreeMap<String, Template>,
    pub(crate) body: Template,
    pub(crate) delivery: Delivery,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(untagged, expecting = "a body, or a table of status, headers, body and delivery")]
pub(crate) enum Route {
    Body(Template),
    Response(Response),
}

pub(crate) type Routes = BTreeMap<Address, Route>;

/// Routes that several cases serve.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Site {
    pub(crate) needs: Vec<Capability>,
    pub(crate) serve: Routes,
}

/// The files of the skills folder, by path.
pub(crate) type Tree = BTreeMap<String, Template>;

#[derive(Debug, Deserialize)]
#[serde(untagged, expecting = "the name of a tree, or a table of paths and contents")]
pub(crate) enum TreeRef {
    Named(String),
    Inline(Tree),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Action {
    #[default]
    Install,
    List,
    Catalog,
    Mcp,
}

/// One run of the client. `files` and `serve` stay in force for the later steps.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
#[expect(clippy::struct_excessive_bools, reason = "each is a key of its own in the TOML files")]
pub(crate) struct Step {
    pub(crate) files: Files,
    pub(crate) serve: Routes,
    pub(crate) new_project: bool,
    pub(crate) place: Tree,

    pub(crate) action: Action,
    pub(crate) url: Option<Template>,
    pub(crate) pick: Option<Vec<String>>,
    pub(crate) answer: Answer,
    pub(crate) allow_other: bool,
    pub(crate) accept_key: Option<Template>,
    pub(crate) any_schema: bool,
    pub(crate) method: Option<String>,
    pub(crate) uri: Option<Template>,

    pub(crate) ok: Option<bool>,
    pub(crate) warns: bool,
    pub(crate) offers: Option<Vec<String>>,
    pub(crate) json: Option<Template>,
    pub(crate) present: Vec<String>,
    pub(crate) disk: Option<TreeRef>,
    pub(crate) executable: Option<Vec<String>>,
    pub(crate) absent: Vec<String>,
    pub(crate) nowhere: Vec<Template>,
    pub(crate) requested: Vec<Address>,
    pub(crate) not_requested: Vec<Address>,
    pub(crate) revalidated: Vec<Address>,
}
