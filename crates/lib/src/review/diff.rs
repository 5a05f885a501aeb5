//! How one file differs between the locked skill and its successor.

use std::fmt;

use serde::ser::SerializeStruct as _;
use serde::{Serialize, Serializer};
use skillfetch_format::{ByteSize, Digest, FilePath, decode_text, named_enum};
use skillfetch_install::{Blob, ChangedFile};

use super::unified;

/// The most lines of one file's diff.
const FILE_LINES: usize = 5_000;
/// The lines that a review's changed SKILL.md files share. Its other files share as many again.
const REVIEW_LINES: usize = 50_000;
/// What a file gets however many others there are.
const LEAST_LINES: usize = 10;

/// One file that an update changes. It is read and compared only when [`diff`](Self::diff) is called
/// or it is serialised.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FileDiff {
    /// Its path in the skill.
    pub path: FilePath,
    /// How it changes.
    pub kind: FileDiffKind,
    old: Option<Blob>,
    new: Option<Blob>,
    max_lines: usize,
}

named_enum! {
    /// How a file changes.
    #[non_exhaustive]
    pub enum FileDiffKind {
        /// It is new.
        Added = "added",
        /// It goes.
        Deleted = "deleted",
        /// Its content changes.
        Changed = "changed",
        /// Its content changes, and the old one is not on this machine; every line shows as added.
        Replaced = "replaced",
        /// Only its execute bit changes.
        Mode = "mode",
    }
}

/// The difference between two contents.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Diff {
    /// The lines of a unified diff.
    Lines(Vec<DiffLine>),
    /// Only the line endings or the encoding differ.
    SameText,
    /// One of the two is no text.
    #[non_exhaustive]
    Binary {
        /// The old size, in bytes.
        old_size: usize,
        /// The new one.
        new_size: usize,
    },
}

/// One line of a unified diff. It displays with its sign.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DiffLine {
    /// The start of a hunk, such as `@@ -1,3 +1,4 @@`.
    Hunk(String),
    /// A line that stays.
    Context(String),
    /// A line that goes.
    Removed(String),
    /// A line that comes.
    Added(String),
    /// The last line of a diff that is too long: the file changes further than is shown.
    Cut,
}

impl FileDiffKind {
    /// What it means, in a few words.
    pub fn summary(self) -> &'static str {
        match self {
            Self::Added => "new file",
            Self::Deleted => "deleted",
            Self::Changed => "changed",
            Self::Replaced => "changed; the old content is not on this machine",
            Self::Mode => "execute bit changed",
        }
    }
}

impl FileDiff {
    pub(crate) fn of(change: ChangedFile) -> Self {
        let ChangedFile { path, existed, old, new } = change;
        let kind = match (existed, &old, &new) {
            (false, ..) => FileDiffKind::Added,
            (true, _, None) => FileDiffKind::Deleted,
            (true, None, _) => FileDiffKind::Replaced,
            (true, Some(old), Some(new)) if old.digest() == new.digest() => FileDiffKind::Mode,
            _ => FileDiffKind::Changed,
        };
        Self { path, kind, old, new, max_lines: FILE_LINES }
    }

    pub(super) fn new_digest(&self) -> Option<Digest> {
        self.new.as_ref().map(Blob::digest)
    }

    /// Shares a review's lines out among its `files`. No other file takes any from a SKILL.md.
    pub(crate) fn share_lines<'a>(files: impl Iterator<Item = &'a mut Self>) {
        let main = FilePath::skill_md();
        let files = files.filter(|file| file.kind != FileDiffKind::Mode);
        let groups: (Vec<_>, Vec<_>) = files.partition(|file| file.path == main);
        for group in <[_; 2]>::from(groups) {
            let share = (REVIEW_LINES / group.len().max(1)).clamp(LEAST_LINES, FILE_LINES);
            for file in group {
                file.max_lines = share;
            }
        }
    }

    /// Compares the two contents. A long diff ends in [`DiffLine::Cut`].
    pub fn diff(&self) -> Diff {
        if self.kind == FileDiffKind::Mode {
            return Diff::Lines(Vec::new());
        }
        let [old, new] = [&self.old, &self.new]
            .map(|blob| blob.as_ref().and_then(Blob::read).unwrap_or_default());
        if self.path.holds_binary(&old) || self.path.holds_binary(&new) {
            return Diff::Binary { old_size: old.len(), new_size: new.len() };
        }
        let lines = unified::diff(&decode_text(&old), &decode_text(&new), self.max_lines);
        if lines.is_empty() && self.kind == FileDiffKind::Changed {
            return Diff::SameText;
        }
        Diff::Lines(lines)
    }
}

impl fmt::Display for DiffLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Hunk(text) => f.write_str(text),
            Self::Context(text) => write!(f, " {text}"),
            Self::Removed(text) => write!(f, "-{text}"),
            Self::Added(text) => write!(f, "+{text}"),
            Self::Cut => f.write_str("\\ The diff is cut here; the file has further changes"),
        }
    }
}

/// A unified diff with no line break at its end, or a sentence in place of one.
impl fmt::Display for Diff {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Lines(lines) => lines.iter().enumerate().try_for_each(|(index, line)| {
                write!(f, "{}{line}", if index == 0 { "" } else { "\n" })
            }),
            Self::SameText => f.write_str("only its line endings or its encoding differ"),
            Self::Binary { old_size, new_size } => {
                let [old, new] = [old_size, new_size].map(|size| ByteSize(*size as u64));
                write!(f, "binary, {old} → {new}")
            }
        }
    }
}

impl Serialize for FileDiff {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let diff = self.diff();
        let mut fields = serializer.serialize_struct("FileDiff", 5)?;
        fields.serialize_field("path", &self.path)?;
        fields.serialize_field("kind", &self.kind)?;
        fields.serialize_field("binary", &matches!(diff, Diff::Binary { .. }))?;
        fields
            .serialize_field("diff", &matches!(diff, Diff::Lines(_)).then(|| diff.to_string()))?;
        if matches!(&diff, Diff::Lines(lines) if lines.last() == Some(&DiffLine::Cut)) {
            fields.serialize_field("cut", &true)?;
        }
        fields.end()
    }
}
