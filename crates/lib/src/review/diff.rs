//! How one file differs between the locked skill and its successor.

use std::fmt;
use std::time::Duration;

use serde::ser::SerializeStruct as _;
use serde::{Serialize, Serializer};
use similar::{ChangeTag, TextDiff};
use skillfetch_format::{ByteSize, Bytes, FilePath, decode_text, named_enum};
use skillfetch_install::FileChange;

/// After this long a diff gets coarser, but stays correct.
const PATIENCE: Duration = Duration::from_secs(2);
const CONTEXT_LINES: usize = 3;

/// One file that an update changes. Its lines are compared only when [`diff`](Self::diff) is called
/// or it is serialised.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FileDiff {
    /// Its path in the skill.
    pub path: FilePath,
    /// How it changes.
    pub kind: FileDiffKind,
    old: Bytes,
    new: Bytes,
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
    pub(super) fn of(change: FileChange) -> Self {
        let kind = match (change.existed, &change.old, &change.new) {
            (false, ..) => FileDiffKind::Added,
            (true, _, None) => FileDiffKind::Deleted,
            (true, None, _) => FileDiffKind::Replaced,
            (true, old, new) if old == new => FileDiffKind::Mode,
            _ => FileDiffKind::Changed,
        };
        let (old, new) = (change.old.unwrap_or_default(), change.new.unwrap_or_default());
        Self { path: change.path, kind, old, new }
    }

    /// Compares the two contents.
    pub fn diff(&self) -> Diff {
        let Self { path, old, new, .. } = self;
        if old != new && (path.holds_binary(old) || path.holds_binary(new)) {
            return Diff::Binary { old_size: old.len(), new_size: new.len() };
        }
        let (old, new) = (decode_text(old), decode_text(new));
        let (old, new): (Vec<&str>, Vec<&str>) = (old.lines().collect(), new.lines().collect());
        if old == new && self.kind == FileDiffKind::Changed {
            return Diff::SameText;
        }
        let diff = TextDiff::configure().timeout(PATIENCE).diff_slices(&old, &new);
        let mut lines = Vec::new();
        for hunk in diff.unified_diff().context_radius(CONTEXT_LINES).iter_hunks() {
            lines.push(DiffLine::Hunk(hunk.header().to_string()));
            lines.extend(hunk.iter_changes().map(|line| {
                match (line.tag(), line.value().to_owned()) {
                    (ChangeTag::Equal, text) => DiffLine::Context(text),
                    (ChangeTag::Delete, text) => DiffLine::Removed(text),
                    (ChangeTag::Insert, text) => DiffLine::Added(text),
                }
            }));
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
        let mut fields = serializer.serialize_struct("FileDiff", 4)?;
        fields.serialize_field("path", &self.path)?;
        fields.serialize_field("kind", &self.kind)?;
        fields.serialize_field("binary", &matches!(diff, Diff::Binary { .. }))?;
        fields
            .serialize_field("diff", &matches!(diff, Diff::Lines(_)).then(|| diff.to_string()))?;
        fields.end()
    }
}
