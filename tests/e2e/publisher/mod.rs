//! `check`, `publish` and `init`.
