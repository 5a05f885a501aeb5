//! The error of one skill, which does not stop the others.

use std::fmt;

use serde::Serialize;
use skillfetch_format::{Error, visible};

/// A skill that was left out, and why.
#[derive(Clone, Debug, Serialize)]
pub struct Failure {
    name: String,
    error: Error,
}

impl Failure {
    /// The failure of the skill `name`.
    #[doc(hidden)]
    pub fn new(name: impl fmt::Display, error: Error) -> Self {
        Self { name: visible(&name.to_string()).into_owned(), error }
    }

    /// The skill's name, safe to print.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The cause.
    pub fn error(&self) -> &Error {
        &self.error
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}`: {}", self.name, self.error)
    }
}
