//! What one line of a list gives.

use serde::Serialize;

use crate::domain::Domain;

pub(crate) enum Item {
    Domain {
        domain: Domain,
        lost_its_path: bool,
    },
    /// A row has given its first host, and names others too.
    AmbiguousRow,
    Bad(BadLine),
}

/// A line that names no domain.
#[derive(Clone, Debug, Serialize)]
pub struct BadLine {
    /// The list, or the member of its zip file.
    pub file: String,
    /// The line's number, from 1.
    pub line: usize,
    /// What is wrong with it.
    pub message: String,
}
