//! The files of one skill of a tree.

use std::collections::BTreeSet;

use super::{NodeKind, Reading, Resolved};
use crate::file::{Files, check_files};
use crate::path::{is_git_folder, name_some};
use crate::subtree::join;
use crate::text::excerpt;
use crate::{
    Bundle, ByteSize, Code, Container, Diagnostic, Entry, Error, ErrorKind, File, FilePath, Limit,
    Publisher, Result, TreePath, is_litter,
};

const LFS_POINTER: &[u8] = b"version https://git-lfs.github.com/spec/";
const MAX_LFS_POINTER_BYTES: usize = 1024;
const MAX_NAMED: usize = 20;

/// What becomes of a link that leads out of the tree.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum BadLinks {
    /// The link refuses an archive that is one skill, as the specification asks.
    Refuse,
    /// A repository is not made for us, so the link is named and left out.
    LeaveOut,
}

struct Found<'a> {
    /// In the skill.
    path: FilePath,
    /// In the tree.
    source: &'a str,
    /// Whether a link led to it.
    is_copy: bool,
}

/// The files of a skill, as they are gathered.
struct Gathering<'a> {
    bad_links: BadLinks,
    found: Vec<Found<'a>>,
    /// Nodes count even if they are left out, or links to folders could be walked without end.
    seen: usize,
    known_bytes: usize,
    left_out: BTreeSet<String>,
    garbled: Vec<FilePath>,
    remarks: Vec<String>,
}

impl<'a> Reading<'a> {
    /// The skill that `entry` of this tree's listing stands for.
    pub fn bundle(&mut self, entry: &Entry, publisher: &Publisher) -> Result<Bundle> {
        if let Some(defect) = entry.defect() {
            return Err(defect.clone());
        }
        let path = entry.subtree().map(|subtree| subtree.path.clone()).unwrap_or_default();
        let mut remarks = Vec::new();
        let files = self.files(&path, BadLinks::LeaveOut, &mut remarks)?;
        if !self.missing.is_empty() {
            return Err(Error::new(ErrorKind::NotFound, "its files have yet to be read"));
        }
        if path.is_root() && files.len() > 1 {
            let size = ByteSize(files.values().map(|file| file.bytes().len() as u64).sum());
            let message = format!(
                "SKILL.md is at the root, so the skill is all {} files, {size}",
                files.len()
            );
            remarks.push(Diagnostic::note(Code::SourceLayout, message));
        }
        remarks.extend(entry.remark_on_copies());
        let mut bundle =
            Bundle::of_files(files, entry, publisher, remarks, self.limits, "SKILL.md")?;
        // A site's link may have led to the repository.
        if let Some(revision) = entry.revision() {
            bundle.served_from = Container::Git(revision.clone()).url_of(&path);
        }
        bundle.name_missing(|_| false);
        Ok(bundle)
    }

    /// The files of the skill in `folder`, with a copy in place of each link.
    pub(crate) fn files(
        &mut self,
        folder: &TreePath,
        bad_links: BadLinks,
        remarks: &mut Vec<Diagnostic>,
    ) -> Result<Files> {
        let mut gathering = self.gathered(folder, bad_links)?;
        let (mut files, mut size) = (Files::new(), 0);
        for Found { path, source, is_copy } in std::mem::take(&mut gathering.found) {
            let node = &self.tree.0[source];
            let bytes = self.content(source, node)?;
            // Before it is hashed, since many links may lead to one large file.
            size += bytes.len();
            self.limits.check(Limit::UnpackedBytes, size)?;
            if is_copy {
                self.copied.bytes += bytes.len();
                self.limits.check(Limit::MemoryBytes, self.copied.bytes)?;
            }
            if node.is_garbled {
                gathering.garbled.push(path.clone());
            }
            let is_stub = bytes.len() < MAX_LFS_POINTER_BYTES && bytes.starts_with(LFS_POINTER);
            if is_stub && bad_links == BadLinks::LeaveOut {
                gathering.leave_out(path.as_str(), "is stored with Git LFS, which is not read");
            } else {
                files.insert(path, File::new(bytes, node.kind == NodeKind::Executable));
            }
        }
        check_files(&files, self.limits)?;
        remarks.extend(gathering.into_remarks());

        let main =
            files.keys().find(|path| path.as_str().eq_ignore_ascii_case("SKILL.md")).cloned();
        let Some((main, file)) = main.and_then(|main| files.remove_entry(&main)) else {
            return Err(Error::new(ErrorKind::NotFound, format!("`{folder}` has no SKILL.md")));
        };
        if main != FilePath::skill_md() {
            let message = format!("`{main}` is installed as SKILL.md");
            remarks.push(Diagnostic::warning(Code::ArchiveLayout, message));
        }
        files.insert(FilePath::skill_md(), file);
        Ok(files)
    }

    /// Each file's path in the skill in `folder`, and in the tree. Only links are read for it.
    pub fn sources(&mut self, folder: &TreePath) -> Result<Vec<(FilePath, String)>> {
        let found = self.gathered(folder, BadLinks::LeaveOut)?.found;
        Ok(found.into_iter().map(|found| (found.path, found.source.to_owned())).collect())
    }

    fn gathered(&mut self, folder: &TreePath, bad_links: BadLinks) -> Result<Gathering<'a>> {
        let mut gathering = Gathering {
            bad_links,
            found: Vec::new(),
            seen: 0,
            known_bytes: 0,
            left_out: BTreeSet::new(),
            garbled: Vec::new(),
            remarks: Vec::new(),
        };
        self.gather(&mut vec![folder.as_str().to_owned()], "", &mut gathering)?;
        Ok(gathering)
    }

    /// Adds the last of the `open` folders as the skill's folder `inner`. Links led from each to the next.
    fn gather(
        &mut self,
        open: &mut Vec<String>,
        inner: &str,
        all: &mut Gathering<'a>,
    ) -> Result<()> {
        let folder = open.last().cloned().unwrap_or_default();
        for (path, node) in self.tree.below(&folder) {
            let shown = join(inner, path[folder.len()..].trim_start_matches('/'));
            all.seen += 1;
            self.limits.check(Limit::Files, all.found.len().max(all.seen / 4))?;
            self.copied.nodes += usize::from(open.len() > 1);
            self.limits.check(Limit::TreeEntries, self.copied.nodes)?;
            self.limits.check(Limit::PathDepth, shown.split('/').count())?;
            if shown.split('/').any(is_git_folder) {
                all.left_out.insert(".git".to_owned());
                continue;
            }
            if shown.split('/').any(is_litter) {
                continue;
            }
            let resolved = if node.kind == NodeKind::Link {
                // Another tool would write those files wherever the link leads.
                if all.bad_links == BadLinks::Refuse && self.tree.below(path).next().is_some() {
                    return Err(unsafe_link(&shown, "has files below it"));
                }
                self.resolve(path)
            } else {
                Resolved::Node(path, node)
            };
            let fault = match resolved {
                Resolved::Node(source, node) => {
                    match node.kind {
                        NodeKind::LeftOut => drop(all.left_out.insert(shown)),
                        NodeKind::Submodule => {
                            all.leave_out(&shown, &self.describe_submodule(source));
                        }
                        _ => {
                            all.known_bytes =
                                all.known_bytes.saturating_add(node.size.unwrap_or(0));
                            self.limits.check(Limit::UnpackedBytes, all.known_bytes)?;
                            let is_copy = open.len() > 1 || source != path;
                            all.found.push(Found { path: shown.parse()?, source, is_copy });
                        }
                    }
                    continue;
                }
                Resolved::Outside if all.bad_links == BadLinks::Refuse => {
                    return Err(unsafe_link(&shown, "leaves the skill's folder"));
                }
                Resolved::Outside => "leads out of the source",
                Resolved::Nothing => "leads to nothing in the source",
                Resolved::Folder(target) => {
                    let is_inside = |path: &str| {
                        target.is_empty() || format!("{path}/").starts_with(&format!("{target}/"))
                    };
                    if is_inside(path) || open.iter().any(|folder| is_inside(folder)) {
                        "leads to a folder that holds it"
                    } else {
                        open.push(target);
                        self.gather(open, &shown, all)?;
                        open.pop();
                        continue;
                    }
                }
            };
            all.leave_out(&shown, &format!("is a link that {fault}"));
        }
        self.limits.check(Limit::Files, all.found.len())
    }
}

fn unsafe_link(path: &str, fault: &str) -> Error {
    Error::new(ErrorKind::UnsafeArchive, format!("`{}` is a link that {fault}", excerpt(path, 120)))
}

impl Gathering<'_> {
    fn leave_out(&mut self, path: &str, reason: &str) {
        self.remarks.push(format!("`{}` is left out: it {reason}", excerpt(path, 120)));
    }

    fn into_remarks(mut self) -> Vec<Diagnostic> {
        let more = self.remarks.len().saturating_sub(MAX_NAMED);
        self.remarks.truncate(MAX_NAMED);
        self.remarks.extend((more > 0).then(|| format!("{more} more files are left out")));
        let warning = |message| Diagnostic::warning(Code::DroppedFile, message);
        let mut remarks: Vec<_> = self.remarks.into_iter().map(warning).collect();
        if !self.left_out.is_empty() {
            let message = format!("left out, as no part of a skill: {}", name_some(&self.left_out));
            remarks.push(Diagnostic::note(Code::DroppedFile, message));
        }
        if !self.garbled.is_empty() {
            let message = format!(
                "the archive has names that are not UTF-8, so they may look wrong and links to them may fail: {}",
                name_some(&self.garbled)
            );
            remarks.push(Diagnostic::warning(Code::Encoding, message));
        }
        remarks
    }
}
