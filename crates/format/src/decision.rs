//! The answer to anything that needs a person's consent.

/// A yes or a no.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Decision {
    /// Do what was shown.
    Approve,
    /// Do none of it.
    Decline,
}
