//! The exact state of a skill's folder, with contents known by their hashes.

use std::collections::{BTreeMap, HashMap};
use std::io::{self, BufReader};
use std::path::{Component, Path};

use serde::{Deserialize, Serialize};
use skillfetch_format::{Digest, Error, ErrorKind, Result, is_cache};

use crate::platform;

pub(crate) const FOLDER_MODE: u32 = 0o755;

/// The hashes of files that have just been read, by where each really is.
pub(crate) type KnownHashes<'a> = HashMap<&'a Path, Digest>;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Tree {
    /// By path, with `/` separators. These are the user's names too, so they need not be portable.
    pub(crate) nodes: BTreeMap<String, Node>,
    /// The modes of the folders that the nodes do not imply: empty ones, and those that are not 0755.
    /// The skill's own folder has the empty path.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) folders: BTreeMap<String, u32>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub(crate) enum Node {
    File { sha256: Digest, mode: u32 },
    Link { target: String },
}

/// What is at the place of a skill's folder.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Found {
    Nothing,
    Folder(Tree),
    /// A link or a file. We make neither, so it is never ours.
    Other,
}

impl Found {
    pub(crate) fn at(path: &Path) -> Result<Self> {
        Self::with_hashes(path, &KnownHashes::new())
    }

    pub(crate) fn with_hashes(path: &Path, known: &KnownHashes<'_>) -> Result<Self> {
        match fs_err::symlink_metadata(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Self::Nothing),
            Err(error) => Err(error.into()),
            Ok(metadata) if !metadata.is_dir() => Ok(Self::Other),
            Ok(metadata) => {
                let mut tree = Tree::default();
                tree.scan(path, "", known)?;
                if folder_mode(&metadata) != FOLDER_MODE {
                    tree.folders.insert(String::new(), folder_mode(&metadata));
                }
                Ok(Self::Folder(tree))
            }
        }
    }

    pub(crate) fn tree(&self) -> Option<&Tree> {
        match self {
            Self::Folder(tree) => Some(tree),
            Self::Nothing | Self::Other => None,
        }
    }
}

impl Tree {
    /// Adds what is in `folder`, without following links, and tells whether there was anything.
    fn scan(&mut self, folder: &Path, prefix: &str, known: &KnownHashes<'_>) -> Result<bool> {
        let mut has_entries = false;
        for entry in fs_err::read_dir(folder)? {
            let entry = entry?;
            let (location, metadata) = (entry.path(), entry.metadata()?);
            let unsaveable = |fault: &str| {
                Error::new(
                    ErrorKind::Conflict,
                    format!("{} {fault}, so it cannot be saved", location.display()),
                )
                .with_hint("move it out of the skill's folder")
            };
            let name = entry
                .file_name()
                .into_string()
                .map_err(|_| unsaveable("has a name that is not UTF-8"))?;
            let path = format!("{prefix}{name}");
            has_entries = true;
            if metadata.is_dir() {
                let mode = folder_mode(&metadata);
                if !self.scan(&location, &format!("{path}/"), known)? || mode != FOLDER_MODE {
                    self.folders.insert(path, mode);
                }
            } else if metadata.is_symlink() {
                let target = fs_err::read_link(&location)?.into_os_string().into_string();
                self.nodes.insert(
                    path,
                    Node::Link {
                        target: target.map_err(|_| unsaveable("links a name that is not UTF-8"))?,
                    },
                );
            } else if metadata.is_file() {
                let known = known.get(&*location).copied();
                let sha256 = known.map_or_else(|| hash_file(&location), Ok)?;
                self.nodes.insert(path, Node::File { sha256, mode: platform::mode(&metadata) });
            } else if !parents(&path).any(|folder| folder.rsplit('/').next().is_some_and(is_cache))
            {
                return Err(unsaveable("is a socket, a pipe or a device"));
            }
        }
        Ok(has_entries)
    }

    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        serde_json::to_vec(self).expect("a tree holds only strings and numbers")
    }

    pub(crate) fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let tree: Self = serde_json::from_slice(bytes).ok()?;
        let is_inside = |path: &String| {
            Path::new(path).components().all(|part| matches!(part, Component::Normal(_)))
        };
        tree.nodes.keys().chain(tree.folders.keys()).all(is_inside).then_some(tree)
    }

    pub(crate) fn digest(&self) -> Digest {
        Digest::of(self.to_bytes())
    }

    /// Each file's path and hash.
    pub(crate) fn files(&self) -> impl Iterator<Item = (&str, Digest)> {
        self.nodes.keys().filter_map(|path| Some((path.as_str(), self.file(path)?)))
    }

    pub(crate) fn file(&self, path: &str) -> Option<Digest> {
        match self.nodes.get(path)? {
            Node::File { sha256, .. } => Some(*sha256),
            Node::Link { .. } => None,
        }
    }

    /// Whether any node or listed folder lies below `folder`.
    pub(crate) fn has_below(&self, folder: &str) -> bool {
        let prefix = format!("{folder}/");
        let next = [
            self.nodes.range(prefix.clone()..).next().map(|(path, _)| path),
            self.folders.range(prefix.clone()..).next().map(|(path, _)| path),
        ];
        next.into_iter().flatten().any(|path| path.starts_with(&prefix))
    }

    /// Whether a node lies below another, which no filesystem can hold.
    pub(crate) fn has_file_as_folder(&self) -> bool {
        self.nodes.keys().any(|path| self.has_below(path))
    }

    /// Whether a new file at `path` would meet a node, a folder, or a node in place of a parent.
    pub(crate) fn is_taken(&self, path: &str) -> bool {
        self.folders.contains_key(path)
            || self.has_below(path)
            || parents(path).chain([path]).any(|part| self.nodes.contains_key(part))
    }
}

pub(crate) fn hash_file(path: &Path) -> io::Result<Digest> {
    Digest::of_reader(BufReader::with_capacity(64 << 10, fs_err::File::open(path)?))
}

/// A copy must stay open to its owner, or it could be neither filled nor removed.
fn folder_mode(metadata: &std::fs::Metadata) -> u32 {
    platform::mode(metadata) | 0o700
}

/// The folders above `path`, outermost first.
pub(crate) fn parents(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(end, _)| &path[..end])
}
