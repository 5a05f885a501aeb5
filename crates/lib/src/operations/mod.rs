//! What a client does. Each command of the command line is one of these.

mod add;
mod audit;
mod base;
mod collisions;
mod diff;
mod download;
mod draft;
mod import;
mod includes;
mod inspect;
mod manage;
mod memory;
mod outdated;
mod registry;
mod sync;
mod targets;
mod trust;
mod update;

pub use self::audit::{
    Audit, AuditedFile, AuditedFinding, AuditedSkill, Denial, DenyList, Judgement, Lapse,
    LockedSkill, SkipReason, Skipped, Unreadable, UnusedAcceptance,
};
pub use self::diff::SkillDiff;
pub use self::download::Downloads;
pub use self::inspect::{History, Listed};
pub use self::manage::Editing;
pub use self::memory::InMemory;
pub use self::outdated::{UpdateCheck, UpdateStatus};
pub use self::registry::{RegistryResults, RegistrySkill};
pub use self::sync::Confirmation;
pub use self::trust::PinChange;
