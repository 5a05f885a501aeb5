//! What the user typed.

use std::fmt;
use std::str::FromStr;

use url::Url;

use crate::{Entry, Error, Origin, Result};

/// Where skills are looked for: a domain, `domain/path`, or the URL of a site, page, llms.txt,
/// index, SKILL.md or archive. No scheme means https.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Source(SourceKind);

/// The kinds of source. It is closed, so that the compiler names every place that a new one needs.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum SourceKind {
    /// A website, or a part or a file of one.
    Site(Url),
}

/// What the URL of a site names, going by its spelling.
pub enum SitePart {
    /// A SKILL.md or an archive.
    Skill(Box<Entry>),
    /// An llms.txt.
    LlmsTxt,
    /// An agents.txt.
    AgentsTxt,
    /// A well-known index.
    Index,
    /// A file whose content decides: a page, or a skill under an unusual name.
    File,
    /// A site or a part of one, or a page without an extension.
    Folder,
}

impl Source {
    /// The site at `url`, which is taken as it is.
    #[doc(hidden)]
    pub fn site(url: Url) -> Self {
        Self(SourceKind::Site(url))
    }

    /// Which kind of source it is.
    #[doc(hidden)]
    pub fn kind(&self) -> &SourceKind {
        &self.0
    }

    /// The URL, normalised.
    pub fn url(&self) -> &Url {
        match &self.0 {
            SourceKind::Site(url) => url,
        }
    }

    /// The URL's origin.
    pub fn origin(&self) -> Origin {
        Origin::of(self.url())
    }

    /// What its URL names.
    #[doc(hidden)]
    pub fn site_part(&self) -> SitePart {
        let url = self.url();
        let file = url.path().rsplit('/').next().unwrap_or_default();
        // Documentation hosts redirect `skill.md` to their index when they have several skills.
        if let Some(entry) =
            Entry::from_direct_url(url).filter(|entry| file != "skill.md" || entry.url() != url)
        {
            return SitePart::Skill(Box::new(entry));
        }
        match file.to_ascii_lowercase().rsplit_once('.') {
            Some(("agents", "txt")) => SitePart::AgentsTxt,
            Some((_, "txt")) => SitePart::LlmsTxt,
            Some((_, "json")) => SitePart::Index,
            Some((
                _,
                "html" | "htm" | "xhtml" | "md" | "mdx" | "php" | "asp" | "aspx" | "jsp" | "pdf",
            )) => SitePart::File,
            _ => SitePart::Folder,
        }
    }

    /// The folder that the source is or lies in, with its trailing slash.
    #[doc(hidden)]
    pub fn folder(&self) -> Url {
        let path = self.url().path();
        let path = match self.site_part() {
            SitePart::Folder => path.trim_end_matches('/'),
            _ => path.rsplit_once('/').map_or("", |(folder, _)| folder),
        };
        let mut folder = self.url().clone();
        folder.set_path(&format!("{}/", path.split("/.well-known").next().unwrap_or(path)));
        folder.set_query(None);
        folder
    }
}

impl FromStr for Source {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Origin::parse_typed_url(text).map(Self::site)
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let url = self.url();
        let is_root = url.path() == "/" && url.query().is_none();
        f.write_str(if is_root { url.as_str().trim_end_matches('/') } else { url.as_str() })
    }
}
