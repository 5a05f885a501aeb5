//! What the user typed.

use std::fmt;
use std::str::FromStr;

use skillfetch_format::{Entry, Error, Origin, Result};
use url::Url;

/// A domain, `domain/path`, or the URL of a site, page, llms.txt, index, SKILL.md or archive.
/// No scheme means https.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source(Url);

/// What a source names, going by its URL.
pub(crate) enum Kind {
    Skill(Box<Entry>),
    LlmsTxt,
    AgentsTxt,
    Index,
    /// A file whose content decides: a page, or a skill under an unusual name.
    File,
    /// A site or a part of one, or a page without an extension.
    Folder,
}

impl Source {
    /// The URL, normalised.
    pub fn url(&self) -> &Url {
        &self.0
    }

    /// The URL's origin.
    pub fn origin(&self) -> Origin {
        Origin::of(&self.0)
    }

    pub(crate) fn kind(&self) -> Kind {
        let file = self.0.path().rsplit('/').next().unwrap_or_default();
        // Documentation hosts redirect `skill.md` to their index when they have several skills.
        if let Some(entry) = Entry::from_direct_url(&self.0)
            .filter(|entry| file != "skill.md" || entry.url() != &self.0)
        {
            return Kind::Skill(Box::new(entry));
        }
        match file.to_ascii_lowercase().rsplit_once('.') {
            Some(("agents", "txt")) => Kind::AgentsTxt,
            Some((_, "txt")) => Kind::LlmsTxt,
            Some((_, "json")) => Kind::Index,
            Some((
                _,
                "html" | "htm" | "xhtml" | "md" | "mdx" | "php" | "asp" | "aspx" | "jsp" | "pdf",
            )) => Kind::File,
            _ => Kind::Folder,
        }
    }

    /// The folder that the source is or lies in, with its trailing slash.
    pub(crate) fn folder(&self) -> Url {
        let path = self.0.path();
        let path = match self.kind() {
            Kind::Folder => path.trim_end_matches('/'),
            _ => path.rsplit_once('/').map_or("", |(folder, _)| folder),
        };
        let mut folder = self.0.clone();
        folder.set_path(&format!("{}/", path.split("/.well-known").next().unwrap_or(path)));
        folder.set_query(None);
        folder
    }
}

impl FromStr for Source {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Origin::parse_typed_url(text).map(Self)
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_site = self.0.path() == "/" && self.0.query().is_none();
        f.write_str(if is_site { self.0.as_str().trim_end_matches('/') } else { self.0.as_str() })
    }
}
