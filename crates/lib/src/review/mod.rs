//! From a plan to a person's yes, and on to the disk.

mod diff;
mod digest;
mod edits;
mod install;
mod proposal;
mod provenance;
mod skill;
mod unified;
mod whole;

pub use self::diff::{Diff, DiffLine, FileDiff, FileDiffKind};
pub use self::edits::FolderDiff;
pub use self::install::Outcome;
pub(crate) use self::proposal::Draft;
pub use self::proposal::Proposal;
pub use self::provenance::Provenance;
pub use self::skill::{FileReview, FindingReview, FolderReview, ReachReview, SkillReview, Tokens};
pub use self::whole::Review;
