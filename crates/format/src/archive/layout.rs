//! From an archive's raw members to a skill's files.

use std::collections::BTreeMap;

use super::{Member, unsafe_member};
use crate::file::Files;
use crate::path::is_git_folder;
use crate::tree::BadLinks;
use crate::{
    Code, Container, Diagnostic, Entry, Error, ErrorKind, FilePath, FileTree, Limit, Limits,
    Listing, NodeKind, Result, Selection, TreePath,
};

/// An archive in memory.
#[derive(Debug)]
pub(crate) struct Unpacked {
    /// Without the wrapper, whose name often changes with each release.
    pub(crate) tree: FileTree,
    /// The one folder that holds everything, with its slash.
    wrapper: Option<String>,
    has_git_folder: bool,
    /// The first name that no skill may have. It counts if the whole archive is the skill.
    unportable: Option<Error>,
}

impl Unpacked {
    /// Checks every name, and drops folders and what archiving tools leave behind.
    pub(super) fn of(raw: Vec<(String, Member)>, limits: &Limits) -> Result<Self> {
        let mut members = BTreeMap::new();
        let (mut has_git_folder, mut unportable) = (false, None);
        for (name, member) in raw {
            let parts: Vec<&str> = parts(&name).collect();
            if name.starts_with('/') {
                return Err(unsafe_member(&name, "is an absolute path"));
            }
            if parts.contains(&"..") {
                return Err(unsafe_member(&name, "leaves the skill's folder"));
            }
            // One level may yet turn out to be a wrapper.
            limits.check(Limit::PathDepth, parts.len().saturating_sub(1))?;
            let is_in_git = parts.iter().any(|part| is_git_folder(part));
            has_git_folder |= is_in_git;
            let is_apple_double = matches!(&member, Member::File { bytes, .. } if bytes.starts_with(b"\0\x05\x16\x07"))
                && parts.last().is_some_and(|last| last.starts_with("._"));
            let is_litter = parts.iter().any(|part| matches!(*part, "__MACOSX" | ".DS_Store"));
            if is_in_git || is_apple_double || is_litter || parts.is_empty() {
                continue;
            }
            let path = parts.join("/");
            unportable = unportable.or_else(|| path.parse::<FilePath>().err());
            if !matches!(member, Member::Folder) && members.insert(path, member).is_some() {
                return Err(unsafe_member(&name, "is in the archive twice"));
            }
        }
        let wrapper = wrapper(&members);
        let tree = into_tree(members, wrapper.as_deref().unwrap_or_default());
        Ok(Self { tree, wrapper, has_git_folder, unportable })
    }

    /// Whether the whole archive is one skill, as the specifications want it.
    pub(crate) fn is_one_skill(&self) -> bool {
        self.tree.main_file("").is_some()
    }

    /// The files of an archive that is one skill.
    pub(crate) fn root_files(
        &self,
        limits: &Limits,
        remarks: &mut Vec<Diagnostic>,
    ) -> Result<Files> {
        if let Some(error) = &self.unportable {
            return Err(error.clone());
        }
        if self.has_git_folder {
            let message = "left out `.git`, because its settings can make git run programs";
            remarks.push(Diagnostic::warning(Code::DroppedFile, message));
        }
        let wrapper = self.wrapper.as_deref().unwrap_or_default();
        if !self.is_one_skill() {
            let error =
                Error::new(ErrorKind::InvalidContent, "the archive has no SKILL.md at its root");
            let deeper = self.tree.skill_folders().take(5);
            return Err(deeper.fold(error, |error, path| {
                error.with_detail(format!("it has {wrapper}{path}/SKILL.md"))
            }));
        }
        if !wrapper.is_empty() {
            let message =
                format!("SKILL.md is not at the archive's root; using the folder `{wrapper}`");
            remarks.push(Diagnostic::warning(Code::ArchiveLayout, message));
        }
        self.tree.reading(limits).files(&TreePath::default(), BadLinks::Refuse, remarks)
    }

    /// The files of the skill that `entry` means: the one that its URL names, the whole archive, the
    /// only one in it, or the one of its name.
    pub(crate) fn files_for(
        &self,
        entry: &Entry,
        limits: &Limits,
        remarks: &mut Vec<Diagnostic>,
    ) -> Result<Files> {
        if let Some(path) = TreePath::in_fragment(entry.url())? {
            remarks.extend(entry.remark_on_copies());
            return self.tree.reading(limits).files(&path, BadLinks::LeaveOut, remarks);
        }
        if self.is_one_skill() {
            return self.root_files(limits, remarks);
        }
        let listing =
            self.list(&Container::Archive(entry.url().clone()), &Selection::default(), limits)?;
        let meant = match listing.skills() {
            [only] => Some(only),
            all => all.iter().find(|skill| skill.answers_to(entry.name())),
        };
        let Some(subtree) = meant.and_then(Entry::subtree) else {
            return self.root_files(limits, remarks);
        };
        let message =
            format!("SKILL.md is not at the archive's root; using the folder `{}`", subtree.path);
        remarks.push(Diagnostic::warning(Code::ArchiveLayout, message));
        self.tree.reading(limits).files(&subtree.path, BadLinks::LeaveOut, remarks)
    }

    /// The skills in it. A selected path may start with the wrapper, as the user sees it there.
    pub(crate) fn list(
        &self,
        container: &Container,
        selection: &Selection,
        limits: &Limits,
    ) -> Result<Listing> {
        self.tree.reading(limits).list(container, &self.without_wrapper(selection))
    }

    pub(crate) fn without_wrapper(&self, selection: &Selection) -> Selection {
        let path = format!("{}/", selection.path.as_str());
        let inner = self.wrapper.as_ref().and_then(|wrapper| path.strip_prefix(wrapper));
        let inner = inner.filter(|_| {
            self.tree.skill_folders().all(|folder| !format!("{folder}/").starts_with(&path))
        });
        let path =
            inner.and_then(|inner| inner.parse().ok()).unwrap_or_else(|| selection.path.clone());
        Selection { path, ..selection.clone() }
    }
}

fn parts(name: &str) -> impl Iterator<Item = &str> {
    name.split('/').filter(|part| !matches!(*part, "" | "."))
}

fn wrapper(members: &BTreeMap<String, Member>) -> Option<String> {
    let (folder, _) = members.keys().next()?.split_once('/')?;
    let folder = format!("{folder}/");
    members.keys().all(|path| path.starts_with(&folder)).then_some(folder)
}

fn into_tree(members: BTreeMap<String, Member>, wrapper: &str) -> FileTree {
    let mut tree = FileTree::default();
    for (path, member) in members {
        let path = &path[wrapper.len()..];
        let (kind, content) = match member {
            Member::File { bytes, is_executable: true } => (NodeKind::Executable, bytes),
            Member::File { bytes, .. } => (NodeKind::File, bytes),
            Member::Symlink(target) => (NodeKind::Link, target.into()),
            Member::HardLink(target) => {
                let from_root = parts(&target).collect::<Vec<_>>().join("/");
                let inside = from_root.strip_prefix(wrapper).filter(|_| !target.starts_with('/'));
                let upwards = "../".repeat(path.matches('/').count());
                (NodeKind::Link, inside.map_or("/".to_owned(), |inside| upwards + inside).into())
            }
            Member::Folder => continue,
        };
        tree.insert(path.to_owned(), kind, Some(content.len()));
        tree.fill(path, Ok(content));
    }
    tree
}
