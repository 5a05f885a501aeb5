//! How a folder differs from what the lock records.

use std::fmt;

use serde::Serialize;
use skillfetch_format::{Digest, FilePath, named_enum, with_lf_endings};

use crate::Record;
use crate::contents::Contents;
use crate::tree::{Node, Tree};

named_enum! {
    /// How one file differs.
    #[non_exhaustive]
    pub enum DifferenceKind {
        /// Its content is another.
        Modified = "modified",
        /// Only its line endings are others, as git's `autocrlf` makes them.
        LineEndings = "line-endings",
        /// It is gone.
        Missing = "missing",
        /// Only its execute bit is another.
        Mode = "mode",
        /// The lock does not know it.
        Added = "added",
    }
}

/// One file that is not as the lock records it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Difference {
    /// The path inside the skill's folder.
    pub path: String,
    /// How it differs.
    pub kind: DifferenceKind,
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let how = match self.kind {
            DifferenceKind::Modified => "was modified",
            DifferenceKind::LineEndings => "differs only in its line endings",
            DifferenceKind::Missing => "is missing",
            DifferenceKind::Mode => "differs only in its execute bit",
            DifferenceKind::Added => "was added",
        };
        write!(f, "{} {how}", self.path)
    }
}

pub(crate) fn differences(record: &Record, found: &Tree, contents: &Contents) -> Vec<Difference> {
    let expected = record.tree();
    let changed = expected.nodes.iter().filter_map(|(path, node)| {
        let kind = match (node, found.nodes.get(path)) {
            (_, None) => DifferenceKind::Missing,
            (
                Node::File { sha256: locked, mode: locked_mode },
                Some(Node::File { sha256, mode }),
            ) => match () {
                () if sha256 == locked && (mode ^ locked_mode) & 0o100 == 0 => return None,
                () if sha256 == locked => DifferenceKind::Mode,
                () if contents
                    .read(*sha256)
                    .is_ok_and(|bytes| is_with_other_endings(&bytes, *locked)) =>
                {
                    DifferenceKind::LineEndings
                }
                () => DifferenceKind::Modified,
            },
            _ => DifferenceKind::Modified,
        };
        Some(Difference { path: path.clone(), kind })
    });
    let added = found.nodes.keys().filter(|path| !expected.nodes.contains_key(*path));
    changed
        .chain(added.map(|path| Difference { path: path.clone(), kind: DifferenceKind::Added }))
        .collect()
}

/// The files of `record` that are in `found`, with any line endings, and that `other` does not have so.
/// They tell which of two versions a folder holds.
pub(crate) fn telling_files<'a>(
    record: &'a Record,
    other: &'a Record,
    found: &'a Tree,
    contents: &'a Contents,
) -> impl Iterator<Item = &'a FilePath> {
    let is_telling = |(path, sha256): &(&FilePath, &Digest)| {
        let is_alike = |file: Digest| {
            file == **sha256
                || contents.read(file).is_ok_and(|bytes| is_with_other_endings(&bytes, **sha256))
        };
        let (of_other, file) = (other.files().get(*path).copied(), found.file(path.as_str()));
        of_other != Some(**sha256) && file != of_other && file.is_some_and(is_alike)
    };
    record.files().iter().filter(is_telling).map(|(path, _)| path)
}

pub(crate) fn is_with_other_endings(bytes: &[u8], locked: Digest) -> bool {
    let with_lf = with_lf_endings(bytes);
    Digest::of(&with_lf) == locked
        || Digest::of(with_lf.split(|byte| *byte == b'\n').collect::<Vec<_>>().join(&b"\r\n"[..]))
            == locked
}
