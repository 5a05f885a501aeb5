//! What the spelling of a site's URL says.

use url::Url;

use crate::link::{self, Shape};
use crate::{Entry, Source};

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

    /// Whether its URL is spelled like an archive's.
    #[doc(hidden)]
    pub fn is_archive_url(&self) -> bool {
        link::shape(self.url()) == Shape::Archive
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
