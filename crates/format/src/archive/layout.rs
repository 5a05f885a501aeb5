//! From an archive's raw members to a skill's files.

use std::collections::BTreeMap;

use super::{Member, Name, SEPARATORS, unsafe_member};
use crate::file::Files;
use crate::path::is_git_folder;
use crate::tree::BadLinks;
use crate::{
    Code, Container, Diagnostic, Entry, Error, ErrorKind, File, FilePath, FileTree, Limit, Limits,
    Listing, NodeKind, Result, Selection, TreePath, is_litter,
};

/// An archive in memory.
#[derive(Debug, Default)]
pub(crate) struct Unpacked {
    /// Without the wrapper, whose name often changes with each release.
    pub(crate) tree: FileTree,
    /// The one folder that holds everything, with its slash.
    wrapper: Option<String>,
    has_git_folder: bool,
    has_backslashes: bool,
    /// By their paths in the archive, which start with the wrapper.
    litter: Vec<(String, Member)>,
    /// The first name that no skill may have. It counts if the whole archive is the skill.
    unportable: Option<Error>,
}

impl Unpacked {
    /// Checks every name, and drops folders and litter.
    pub(super) fn of(raw: Vec<(Name, Member)>, limits: &Limits) -> Result<Self> {
        let (mut unpacked, mut members, mut garbled) =
            (Self::default(), BTreeMap::new(), Vec::new());
        for (Name { text: name, is_garbled }, member) in raw {
            let (parts, is_folder) =
                (parts(&name).collect::<Vec<_>>(), matches!(member, Member::Folder));
            // Some tools list the root itself as `/`.
            if is_absolute(&name) && !(is_folder && parts.is_empty()) {
                return Err(unsafe_member(&name, "is an absolute path"));
            }
            if parts.contains(&"..") {
                return Err(unsafe_member(&name, "leaves the skill's folder"));
            }
            // One level may yet turn out to be a wrapper.
            limits.check(Limit::PathDepth, parts.len().saturating_sub(1))?;
            let is_in_git = parts.iter().any(|part| is_git_folder(part));
            unpacked.has_git_folder |= is_in_git;
            if is_in_git || parts.is_empty() {
                continue;
            }
            let mut path = parts.join("/");
            if parts.iter().any(|part| is_litter(part)) {
                unpacked.litter.push((path, member));
                continue;
            }
            if is_garbled {
                // The second byte of a character may be that of `|`, which Windows cannot store.
                path = path.replace('|', "%7C");
                garbled.extend((!is_folder).then(|| path.clone()));
            }
            unpacked.has_backslashes |= name.contains('\\') && !is_garbled;
            unpacked.unportable = unpacked.unportable.or_else(|| path.parse::<FilePath>().err());
            if !is_folder && members.insert(path, member).is_some() {
                return Err(unsafe_member(&name, "is in the archive twice"));
            }
        }
        unpacked.wrapper = wrapper(&members);
        unpacked.tree = into_tree(members, unpacked.wrapper.as_deref().unwrap_or_default());
        let wrapper = unpacked.wrapper.as_ref().map_or(0, String::len);
        for path in garbled {
            unpacked.tree.mark_garbled(&path[wrapper..]);
        }
        Ok(unpacked)
    }

    /// The litter of an archive that is one skill.
    pub(crate) fn litter(&self) -> Files {
        let wrapper = self.wrapper.as_deref().unwrap_or_default();
        let file = |(path, member): &(String, Member)| {
            let Member::File { bytes, is_executable } = member else { return None };
            let path = path.strip_prefix(wrapper)?.parse().ok()?;
            Some((path, File::new(bytes.clone(), *is_executable)))
        };
        self.litter.iter().filter_map(file).collect()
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
        if self.has_backslashes {
            let message =
                "its paths have `\\` where the format asks for `/`; both are read as separators";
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
    name.split(SEPARATORS).filter(|part| !matches!(*part, "" | "."))
}

/// Whether `name` starts at the root of a disk, on any system.
fn is_absolute(name: &str) -> bool {
    matches!(name.as_bytes(), [b'/' | b'\\', ..] | [b'A'..=b'Z' | b'a'..=b'z', b':', b'/' | b'\\', ..])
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
            Member::Symlink(target) | Member::HardLink(target) if is_absolute(&target) => {
                (NodeKind::Link, "/".into())
            }
            Member::Symlink(target) => (NodeKind::Link, target.replace('\\', "/").into()),
            Member::HardLink(target) => {
                let from_root = parts(&target).collect::<Vec<_>>().join("/");
                let inside = from_root.strip_prefix(wrapper);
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
