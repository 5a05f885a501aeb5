//! Living with installed skills.
