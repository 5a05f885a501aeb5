//! Limits and hostile text, through the binary.
