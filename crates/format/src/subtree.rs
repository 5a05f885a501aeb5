//! Where a skill lies in a repository, a folder or an archive.

use std::fmt;
use std::str::FromStr;

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};
use serde::Serialize;
use url::Url;

use crate::text::excerpt;
use crate::{Error, ErrorKind, GitRef, Place, Repository, Result, serde_as_string};

const ESCAPED: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'#')
    .add(b'%')
    .add(b'&')
    .add(b'+')
    .add(b'?')
    .add(b'\\')
    .add(b'@')
    .add(b'>');

/// A skill's folder in a repository, a folder or an archive.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Subtree {
    /// The way to it from the root.
    pub path: TreePath,
    /// For a repository, the commit.
    #[serde(flatten)]
    pub revision: Option<Revision>,
}

/// One commit of a repository, with the ref that led to it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Revision {
    /// The repository.
    pub repository: Repository,
    /// The ref that updates follow.
    #[serde(rename = "ref")]
    pub reference: GitRef,
    /// The commit.
    pub commit: CommitId,
}

impl Subtree {
    /// The folder `path`, at `revision` if it is a repository's.
    #[doc(hidden)]
    pub fn new(path: TreePath, revision: Option<Revision>) -> Self {
        Self { path, revision }
    }
}

impl Revision {
    /// The `commit` that `reference` leads to.
    #[doc(hidden)]
    pub fn new(repository: Repository, reference: GitRef, commit: CommitId) -> Self {
        Self { repository, reference, commit }
    }

    /// Whether both follow one ref of one repository.
    #[doc(hidden)]
    pub fn follows_same_ref(&self, other: &Self) -> bool {
        (&self.repository, &self.reference) == (&other.repository, &other.reference)
    }
}

/// The ref and the start of the commit, as in `main, commit 1a2b3c4d5e6f`.
impl fmt::Display for Revision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.reference {
            exact if exact.as_commit().is_some() => {}
            head if *head == GitRef::default() => f.write_str("the default branch, ")?,
            name => write!(f, "{name}, ")?,
        }
        write!(f, "commit {}", self.commit.short())
    }
}

/// What holds a tree of files.
#[derive(Clone, Debug)]
pub enum Container {
    /// A commit.
    Git(Revision),
    /// A folder or an archive on this machine.
    Folder(Url),
    /// An archive on a site.
    Archive(Url),
}

impl Container {
    /// Its own URL.
    pub fn url(&self) -> &Url {
        match self {
            Self::Git(revision) => revision.repository.url(),
            Self::Folder(url) | Self::Archive(url) => url,
        }
    }

    /// A URL for its folder `path`, which tells that skill from the others.
    pub fn url_of(&self, path: &TreePath) -> Url {
        let mut url = self.url().clone();
        let escaped = utf8_percent_encode(&path.0, ESCAPED).to_string();
        match self {
            _ if path.is_root() => {}
            Self::Git(_) => url.set_query(Some(&path.as_query())),
            Self::Folder(_) => {
                url.set_path(&format!("{}/{escaped}", url.path().trim_end_matches('/')));
            }
            Self::Archive(_) => url.set_fragment(Some(&escaped)),
        }
        url
    }

    /// Its folder `path`.
    pub fn subtree(&self, path: TreePath) -> Subtree {
        let revision = match self {
            Self::Git(revision) => Some(revision.clone()),
            Self::Folder(_) | Self::Archive(_) => None,
        };
        Subtree { path, revision }
    }

    pub(crate) fn place(&self) -> Place {
        match self {
            Self::Git(_) => Place::Repository,
            Self::Folder(_) => Place::Folder,
            Self::Archive(_) => Place::Archive,
        }
    }
}

/// A folder inside a repository, a folder or an archive, with `/` separators. The root displays as `.`.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TreePath(pub(crate) String);

impl TreePath {
    /// The path as text, which is empty for the root.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Whether it is the whole tree.
    pub fn is_root(&self) -> bool {
        self.0.is_empty()
    }

    /// The folder `below` this one.
    #[doc(hidden)]
    pub fn join(&self, below: &Self) -> Self {
        Self(join(&self.0, &below.0))
    }

    /// The folder that the URL of a site's archive names.
    pub(crate) fn in_fragment(url: &Url) -> Result<Option<Self>> {
        url.fragment().map(|path| percent_decode_str(path).decode_utf8_lossy().parse()).transpose()
    }

    pub(crate) fn as_query(&self) -> String {
        format!("path={}", utf8_percent_encode(&self.0, ESCAPED))
    }
}

pub(crate) fn join(folder: &str, below: &str) -> String {
    let slash = if folder.is_empty() || below.is_empty() { "" } else { "/" };
    [folder, slash, below].concat()
}

/// The path of a SKILL.md stands for its folder.
impl FromStr for TreePath {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut parts: Vec<&str> =
            text.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
        parts.pop_if(|last| last.eq_ignore_ascii_case("SKILL.md"));
        if parts.contains(&"..") {
            let message = format!("the path `{}` leads out of its source", excerpt(text, 120));
            return Err(Error::new(ErrorKind::Usage, message));
        }
        Ok(Self(parts.join("/")))
    }
}

impl fmt::Display for TreePath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(if self.is_root() { "." } else { &self.0 })
    }
}

serde_as_string!(TreePath);

/// The id of a git commit.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CommitId([u8; 20]);

impl CommitId {
    /// Its first 12 digits.
    pub fn short(&self) -> String {
        hex::encode(&self.0[..6])
    }
}

impl From<[u8; 20]> for CommitId {
    fn from(bytes: [u8; 20]) -> Self {
        Self(bytes)
    }
}

impl From<CommitId> for [u8; 20] {
    fn from(commit: CommitId) -> Self {
        commit.0
    }
}

impl FromStr for CommitId {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut id = [0; 20];
        hex::decode_to_slice(text, &mut id).map_err(|_| {
            let message = format!("`{}` is not a commit's 40 hex digits", excerpt(text, 70));
            Error::new(ErrorKind::Usage, message)
        })?;
        Ok(Self(id))
    }
}

impl fmt::Display for CommitId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&hex::encode(self.0))
    }
}

impl fmt::Debug for CommitId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

serde_as_string!(CommitId);
