//! What the user typed.

mod repository;
mod site;
mod syntax;

use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use url::Url;

pub use self::repository::{GitRef, GitSource, Repository};
pub use self::site::SitePart;
pub use self::syntax::GITHUB;
use crate::{Error, ErrorKind, Origin, Result, TreePath};

/// Where skills are looked for.
///
/// - A site: a domain, `domain/path`, or the URL of a site, page, llms.txt, index, SKILL.md or
///   archive. No scheme means https.
/// - A git repository: `github:owner/repo`, a forge's URL, or a URL that git would clone, with
///   `#ref`, `?path=folder` and `@skill` if need be.
/// - A folder or an archive on disk: a path that is absolute or starts with `.` or `~`.
///
/// Parsing asks nobody, so `owner/repo` is a site here. `Client::resolve_source` tells the two apart.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Source {
    kind: SourceKind,
    selection: Box<Selection>,
}

/// The kinds of source. It is closed, so that the compiler names every place that a new one needs.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum SourceKind {
    /// A website, or a part or a file of one.
    Site(Url),
    /// A repository at a ref.
    Git(Box<GitSource>),
    /// A folder or an archive on this machine.
    Folder {
        /// Where it is.
        path: PathBuf,
        /// The same as a URL, which is `file:///` until the path is absolute.
        url: Url,
    },
    /// An agent, whose drafts exist only where they are installed. The URL is always the same.
    Agent(Url),
}

/// The source, the origin and the publisher of every skill that an agent has drafted.
pub(crate) const AGENT: &str = "agent://draft";

/// The part of a repository, a folder or an archive that the user is after. No lock keeps it.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Selection {
    /// The folder to search.
    pub path: TreePath,
    /// The name after `@`.
    pub skill: Option<String>,
    /// The names that will be picked. If each has a folder, no other skill needs to be read.
    pub expected: Vec<String>,
    /// Whether a SKILL.md below another skill is listed too.
    pub is_full_depth: bool,
}

impl Source {
    fn of(kind: SourceKind) -> Self {
        Self { kind, selection: Box::default() }
    }

    /// The site at `url`, which is taken as it is.
    #[doc(hidden)]
    pub fn site(url: Url) -> Self {
        Self::of(SourceKind::Site(url))
    }

    /// `repository` at the branch, tag or commit `reference`.
    #[doc(hidden)]
    pub fn git(repository: Repository, reference: GitRef) -> Self {
        Self::of(SourceKind::Git(Box::new(GitSource { repository, reference, page: None })))
    }

    /// The folder or the archive at `path`.
    #[expect(clippy::missing_panics_doc, reason = "the URL that is parsed is a constant")]
    pub fn local(path: impl Into<PathBuf>) -> Self {
        let path = path.into();
        let url = Url::from_file_path(&path)
            .unwrap_or_else(|()| Url::parse("file:///").expect("this is a URL"));
        Self::of(SourceKind::Folder { path, url })
    }

    /// The source of the skills that agents draft.
    #[doc(hidden)]
    pub fn agent() -> Self {
        Self::of(SourceKind::Agent(Url::parse(AGENT).expect("this is a URL")))
    }

    /// Parses `text` with `github` as the host that `github:` stands for.
    #[doc(hidden)]
    pub fn parse_with(text: &str, github: &str) -> Result<Self> {
        syntax::parse(text, github)
    }

    /// Parses `text` as a site, whatever else it may look like.
    #[doc(hidden)]
    pub fn parse_site(text: &str) -> Result<Self> {
        Origin::parse_typed_url(text).map(Self::site)
    }

    /// The first segment of `text` and what `text` means on `github`, if it has the form
    /// `owner/repo`, which a site on a host with no dot has too.
    #[doc(hidden)]
    pub fn shorthand<'a>(text: &'a str, github: &str) -> Option<(&'a str, Result<Self>)> {
        syntax::shorthand(text, github)
    }

    /// The same repository at a branch, a tag or a full commit. This makes a repository of a URL
    /// that would else be taken for a site's.
    pub fn at_ref(self, reference: &str) -> Result<Self> {
        let repository = match self.kind {
            SourceKind::Git(git) if git.page.is_some() => {
                return Err(Error::new(ErrorKind::Usage, "that URL names a ref already")
                    .with_hint("give the repository's own URL, with --ref and --path"));
            }
            SourceKind::Git(git) => git.repository,
            SourceKind::Site(url) | SourceKind::Folder { url, .. } | SourceKind::Agent(url) => {
                url.as_str().parse()?
            }
        };
        Ok(Self { selection: self.selection, ..Self::git(repository, reference.parse()?) })
    }

    /// Only the skills in the folder `path` of the repository, folder or archive. This too makes a
    /// repository of a site's URL, unless that is an archive's.
    pub fn at_path(mut self, path: &str) -> Result<Self> {
        if self.is_site() && !self.is_archive_url() {
            self = self.at_ref(GitRef::default().as_str())?;
        }
        self.selection.path = self.selection.path.join(&path.parse()?);
        Ok(self)
    }

    /// Says which skills will be picked, so that a large repository need not be read whole. The
    /// offer may then list no others.
    pub fn expecting(mut self, names: impl IntoIterator<Item = String>) -> Self {
        self.selection.expected.extend(names);
        self
    }

    /// Whether a SKILL.md below another skill is listed as a skill too. The default is no.
    pub fn full_depth(mut self, is_full_depth: bool) -> Self {
        self.selection.is_full_depth = is_full_depth;
        self
    }

    /// The same selection of the folder at `path`.
    #[doc(hidden)]
    pub fn moved_to(&self, path: PathBuf) -> Self {
        Self { selection: self.selection.clone(), ..Self::local(path) }
    }

    /// Which kind of source it is.
    #[doc(hidden)]
    pub fn kind(&self) -> &SourceKind {
        &self.kind
    }

    /// Whether it is a website, and no repository or folder.
    pub fn is_site(&self) -> bool {
        matches!(self.kind, SourceKind::Site(_))
    }

    /// The part of it that is wanted.
    #[doc(hidden)]
    pub fn selection(&self) -> &Selection {
        &self.selection
    }

    /// The one skill that it names, as in `github:owner/repo@skill`.
    pub fn skill(&self) -> Option<&str> {
        self.selection.skill.as_deref()
    }

    /// The path of a folder or an archive on this machine.
    pub fn local_path(&self) -> Option<&Path> {
        match &self.kind {
            SourceKind::Folder { path, .. } => Some(path),
            SourceKind::Site(_) | SourceKind::Git(_) | SourceKind::Agent(_) => None,
        }
    }

    /// The URL, normalised: the site's, the repository's, or a `file:` URL.
    pub fn url(&self) -> &Url {
        match &self.kind {
            SourceKind::Site(url) | SourceKind::Folder { url, .. } | SourceKind::Agent(url) => url,
            SourceKind::Git(git) => git.repository.url(),
        }
    }

    /// The URL's origin.
    pub fn origin(&self) -> Origin {
        Origin::of(self.url())
    }
}

impl FromStr for Source {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::parse_with(text, GITHUB)
    }
}

/// A repository displays in a form that parses to the same source.
impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.kind {
            SourceKind::Site(url) if url.path() == "/" && url.query().is_none() => {
                f.write_str(url.as_str().trim_end_matches('/'))
            }
            SourceKind::Site(url) | SourceKind::Agent(url) => f.write_str(url.as_str()),
            SourceKind::Git(git) => f.write_str(&syntax::spell(git, &self.selection)),
            SourceKind::Folder { path, .. } => path.display().fmt(f),
        }
    }
}
