//! The skills that a model is not shown, and why.

use std::fmt;
use std::path::{Path, PathBuf};

use skillfetch_format::{Error, visible};

use crate::Skill;
use crate::skill::entry_name;

/// Why a skill is not shown. It displays as a sentence that is safe to print.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Reason {
    /// The user has disabled it.
    Disabled,
    /// A skill of the same name comes first.
    #[non_exhaustive]
    Shadowed {
        /// The SKILL.md of that skill.
        by: PathBuf,
    },
    /// Something that it requires is missing.
    #[non_exhaustive]
    Lacks {
        /// The programs that are not on the path.
        programs: Vec<String>,
        /// The variables that are not set.
        variables: Vec<String>,
    },
    /// It sets `disable-model-invocation`.
    UserOnly,
    /// It cannot be read, or has no description or no instructions.
    Invalid(Error),
    /// It is in a lock, and breaks one of the trust rules that the user has set.
    Refused(Error),
}

impl Reason {
    /// The stable name of the reason.
    pub fn code(&self) -> &'static str {
        match self {
            Self::Disabled => "disabled",
            Self::Shadowed { .. } => "shadowed",
            Self::Lacks { .. } => "missing-requirements",
            Self::UserOnly => "disable-model-invocation",
            Self::Invalid(_) => "invalid",
            Self::Refused(_) => "refused",
        }
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&visible(&match self {
            Self::Disabled => "it is disabled".to_owned(),
            Self::Shadowed { by } => format!("it is shadowed by {}", by.display()),
            Self::Lacks { programs, variables } => {
                let programs = programs.iter().map(|name| format!("the program {name}"));
                let lacking: Vec<String> = programs
                    .chain(variables.iter().map(|name| format!("the variable {name}")))
                    .collect();
                format!("it needs {}", lacking.join(", "))
            }
            Self::UserOnly => "it sets disable-model-invocation".to_owned(),
            Self::Invalid(error) => error.to_string(),
            Self::Refused(error) => format!("the trust rules refuse it: {error}"),
        }))
    }
}

/// A skill that the model is not shown.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Hidden {
    /// Its name.
    pub name: String,
    /// Where it is, or would be.
    pub location: PathBuf,
    /// Why it is not shown.
    pub reason: Reason,
}

impl Hidden {
    pub(crate) fn of(skill: &Skill, reason: Reason) -> Self {
        Self { name: skill.name().to_owned(), location: skill.location().to_owned(), reason }
    }

    pub(crate) fn at(entry: &Path, location: &Path, reason: Reason) -> Self {
        Self { name: entry_name(entry), location: location.to_owned(), reason }
    }
}
