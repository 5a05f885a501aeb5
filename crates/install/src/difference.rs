//! How a folder differs from what the lock records.

use std::fmt;
use std::io::{self, BufRead, Read as _};

use serde::Serialize;
use skillfetch_format::{Digest, FilePath, named_enum, with_lf_endings};

use crate::Record;
use crate::contents::Contents;
use crate::tool_cache::ToolCaches;
use crate::tree::{Node, Tree};

const CHUNK_BYTES: u64 = 64 << 10;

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

impl Difference {
    /// Whether it makes the skill count as edited.
    pub(crate) fn is_edit(&self) -> bool {
        !matches!(self.kind, DifferenceKind::Added | DifferenceKind::Mode)
    }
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

/// What using the skill has left in its folder is no difference; see [`ToolCaches`].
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
                () if is_with_other_endings(contents, *sha256, *locked) => {
                    DifferenceKind::LineEndings
                }
                () => DifferenceKind::Modified,
            },
            _ => DifferenceKind::Modified,
        };
        Some(Difference { path: path.clone(), kind })
    });
    let added = found.nodes.keys().filter(|path| !expected.nodes.contains_key(*path));
    let caches = ToolCaches::new(&expected, found);
    changed
        .chain(added.map(|path| Difference { path: path.clone(), kind: DifferenceKind::Added }))
        .filter(|difference| !caches.hold(&difference.path))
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
        let is_alike =
            |file: Digest| file == **sha256 || is_with_other_endings(contents, file, **sha256);
        let (of_other, file) = (other.files().get(*path).copied(), found.file(path.as_str()));
        of_other != Some(**sha256) && file != of_other && file.is_some_and(is_alike)
    };
    record.files().iter().filter(is_telling).map(|(path, _)| path)
}

/// Whether the content `found` is `locked` once all its lines end in LF, or all in CRLF.
pub(crate) fn is_with_other_endings(contents: &Contents, found: Digest, locked: Digest) -> bool {
    // Other endings at most double a file, so a huge one need not be read.
    let sizes = contents.size(found).zip(contents.size(locked));
    sizes.is_none_or(|(found, locked)| found / 2 <= locked)
        && [&b"\n"[..], b"\r\n"].into_iter().any(|ending| {
            (contents.open(found)).is_some_and(|reader| {
                hash_with_endings(reader, ending).is_ok_and(|hash| hash == locked)
            })
        })
}

fn hash_with_endings(mut reader: impl BufRead, ending: &[u8]) -> io::Result<Digest> {
    let mut next = || {
        let mut chunk = Vec::new();
        reader.by_ref().take(CHUNK_BYTES).read_to_end(&mut chunk)?;
        // A CRLF must not be cut in two.
        if chunk.ends_with(b"\r") && reader.fill_buf()?.starts_with(b"\n") {
            reader.read_until(b'\n', &mut chunk)?;
        }
        let with_lf = with_lf_endings(&chunk);
        let lines: Vec<&[u8]> = with_lf.split(|byte| *byte == b'\n').collect();
        Ok((!chunk.is_empty()).then(|| lines.join(ending)))
    };
    Digest::of_chunks(std::iter::from_fn(|| next().transpose()))
}

/// Whether `folder` has the SKILL.md of `record`, with any line endings and mode.
pub(crate) fn has_skill_md_of(record: &Record, folder: &Tree, contents: &Contents) -> bool {
    let both = folder.file("SKILL.md").zip(record.files().get(&FilePath::skill_md()));
    both.is_some_and(|(found, locked)| {
        found == *locked || is_with_other_endings(contents, found, *locked)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_ending_at_the_edge_of_a_chunk_is_one_ending() {
        let start = "x".repeat(usize::try_from(CHUNK_BYTES).unwrap() - 1);
        for (rest, ending, expected) in [
            ("\r\ny\n", "\n", "\ny\n"),
            ("\r\ny\n", "\r\n", "\r\ny\r\n"),
            ("\r\r\n", "\n", "\r\n"),
            ("\r", "\n", "\r"),
        ] {
            let hash = hash_with_endings(format!("{start}{rest}").as_bytes(), ending.as_bytes());
            assert_eq!(hash.unwrap(), Digest::of(format!("{start}{expected}")), "{rest:?}");
        }
    }
}
