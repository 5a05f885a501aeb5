//! Finding skills in a tree of files: a commit, a folder or an archive.
//!
//! A tree knows every path from the start, and a content only once it is filled in. A [`Reading`]
//! notes the contents that it lacked. Its caller fetches those together and reads again, so a
//! repository costs a few requests, and the rules here stay free of I/O.

mod files;
mod find;
mod plugins;
mod rank;
mod submodules;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound;

use bytes::Bytes;

pub(crate) use self::files::BadLinks;
use crate::subtree::join;
use crate::{Limits, Result, TreePath, is_git_folder, is_litter};

/// Every link that leads to another walks that one's target again.
pub(crate) const MAX_LINK_TARGET_BYTES: usize = 1024;
const MAX_LINK_HOPS: usize = 8;

/// What is at a path. Folders are implied by what is in them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NodeKind {
    /// A file.
    File,
    /// A file with the execute bit.
    Executable,
    /// A link, whose content is its target.
    Link,
    /// Another repository.
    Submodule,
    /// A cache or the like, which was not looked into.
    LeftOut,
}

#[derive(Clone, Debug)]
struct Node {
    kind: NodeKind,
    size: Option<usize>,
    content: Option<Result<Bytes>>,
    /// Whether its archive did not spell its path in UTF-8.
    is_garbled: bool,
}

/// The files of a commit, a folder or an archive, by their paths.
#[derive(Clone, Debug, Default)]
pub struct FileTree(BTreeMap<String, Node>);

/// The outcome of one reading of a tree.
pub enum Attempt<T> {
    /// It had all that it needed.
    Done(T),
    /// These paths must be [filled](FileTree::fill) before the next try.
    Needs(BTreeSet<String>),
}

impl FileTree {
    /// Adds `path`, with its `size` if that is known before its content is.
    pub fn insert(&mut self, path: String, kind: NodeKind, size: Option<usize>) {
        self.0.insert(path, Node { kind, size, content: None, is_garbled: false });
    }

    pub(crate) fn mark_garbled(&mut self, path: &str) {
        if let Some(node) = self.0.get_mut(path) {
            node.is_garbled = true;
        }
    }

    /// Sets the content of `path`, or why it cannot be had.
    pub fn fill(&mut self, path: &str, content: Result<Bytes>) {
        if let Some(node) = self.0.get_mut(path) {
            node.content = Some(content);
        }
    }

    /// Calls `read`, whose result counts only if it lacked no content.
    pub fn attempt<T>(
        &self,
        limits: &Limits,
        read: impl FnOnce(&mut Reading<'_>) -> T,
    ) -> Attempt<T> {
        let mut reading = self.reading(limits);
        let outcome = read(&mut reading);
        if reading.missing.is_empty() {
            Attempt::Done(outcome)
        } else {
            Attempt::Needs(reading.missing)
        }
    }

    /// For a tree that has all its contents, one reading is enough.
    pub(crate) fn reading<'a>(&'a self, limits: &'a Limits) -> Reading<'a> {
        Reading { tree: self, limits, missing: BTreeSet::new(), copied: Copied::default() }
    }

    /// The path of everything in it.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    /// Every folder that has a SKILL.md.
    pub fn skill_folders(&self) -> impl Iterator<Item = TreePath> {
        self.main_files("").map(|main| TreePath(split(main).0.to_owned()))
    }

    /// The path of every SKILL.md below `folder`, in any letter case.
    fn main_files<'a>(&'a self, folder: &str) -> impl Iterator<Item = &'a str> + use<'a> {
        let is_main = |(path, node): &(&str, &Node)| {
            split(path).1.eq_ignore_ascii_case("SKILL.md")
                && !matches!(node.kind, NodeKind::Submodule | NodeKind::LeftOut)
                && !path.split('/').any(|part| is_git_folder(part) || is_litter(part))
        };
        self.below(folder).filter(is_main).map(|(path, _)| path)
    }

    /// The SKILL.md of `folder` itself.
    pub(crate) fn main_file(&self, folder: &str) -> Option<&str> {
        let exact = self.0.get_key_value(&join(folder, "SKILL.md")).map(|(path, _)| path.as_str());
        exact.or_else(|| self.main_files(folder).find(|main| split(main).0 == folder))
    }

    /// All that is in `folder`, at any depth.
    fn below<'a>(&'a self, folder: &str) -> impl Iterator<Item = (&'a str, &'a Node)> + use<'a> {
        let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        let from = self.0.range::<str, _>((Bound::Included(prefix.as_str()), Bound::Unbounded));
        from.map(|(path, node)| (path.as_str(), node))
            .take_while(move |(path, _)| path.starts_with(&prefix))
    }
}

/// The folder of `path`, and its last part.
fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

/// `relative` from `folder`, unless it leaves the tree.
fn normalise(folder: &str, relative: &str) -> Option<String> {
    let mut parts: Vec<&str> = folder.split('/').filter(|part| !part.is_empty()).collect();
    for part in relative.split('/').filter(|part| !matches!(*part, "" | ".")) {
        match part {
            ".." => drop(parts.pop()?),
            _ => parts.push(part),
        }
    }
    (!relative.starts_with('/')).then(|| parts.join("/"))
}

/// One pass over a tree.
pub struct Reading<'a> {
    tree: &'a FileTree,
    limits: &'a Limits,
    missing: BTreeSet<String>,
    copied: Copied,
}

/// What links have added to all the skills of one reading. A skill's own limits do not bound it,
/// since thousands of skills may link one large folder.
#[derive(Default)]
struct Copied {
    nodes: usize,
    bytes: usize,
}

/// Where a path ends, once its links are followed.
enum Resolved<'a> {
    Node(&'a str, &'a Node),
    Folder(String),
    Outside,
    Nothing,
}

impl<'a> Reading<'a> {
    /// The content of the node at `path`. One that is missing reads as empty in this pass.
    fn content(&mut self, path: &str, node: &Node) -> Result<Bytes> {
        node.content.clone().unwrap_or_else(|| {
            self.missing.insert(path.to_owned());
            Ok(Bytes::new())
        })
    }

    /// The content of the file that `path` is or links to.
    fn file(&mut self, path: &str) -> Option<Result<Bytes>> {
        match self.resolve(path) {
            Resolved::Node(path, node)
                if matches!(node.kind, NodeKind::File | NodeKind::Executable) =>
            {
                Some(self.content(path, node))
            }
            _ => None,
        }
    }

    /// Follows `path` part by part, as a system does: `..` after a link goes up from the link's target.
    fn resolve(&mut self, path: &str) -> Resolved<'a> {
        let tree = self.tree;
        let (mut folder, mut rest, mut hops) = (String::new(), path.to_owned(), 0);
        let mut start = 0;
        while let Some(part) = rest.get(start..).and_then(|rest| rest.split('/').next()) {
            start += part.len() + 1;
            let next = match part {
                "" | "." => continue,
                ".." if folder.is_empty() => return Resolved::Outside,
                ".." => split(&folder).0.to_owned(),
                _ => join(&folder, part),
            };
            let Some((found, node)) = tree.0.get_key_value(&next) else {
                folder = next;
                continue;
            };
            let after = rest.get(start..).unwrap_or_default();
            match node.kind {
                NodeKind::Link => hops += 1,
                NodeKind::File | NodeKind::Executable if !after.is_empty() => {
                    return Resolved::Nothing;
                }
                _ => return Resolved::Node(found, node),
            }
            let target = self.content(found, node).unwrap_or_default();
            let target = str::from_utf8(&target).unwrap_or_default();
            if target.starts_with('/') {
                return Resolved::Outside;
            }
            if hops > MAX_LINK_HOPS || !(1..=MAX_LINK_TARGET_BYTES).contains(&target.len()) {
                return Resolved::Nothing;
            }
            (rest, start) = (join(target, after), 0);
        }
        if tree.below(&folder).next().is_some() {
            Resolved::Folder(folder)
        } else {
            Resolved::Nothing
        }
    }
}
