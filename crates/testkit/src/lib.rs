//! What skillfetch's tests are built from. It uses none of the product's code, so that a fault
//! there cannot hide in the expected values.

#![allow(
    clippy::missing_panics_doc,
    clippy::panic,
    clippy::unwrap_used,
    missing_docs,
    reason = "a test helper reports by panicking"
)]

mod archive;
mod content;
mod home;
mod server;
mod site;
mod terminal;

pub use archive::{Member, gzip, tar, tar_gz, zip};
pub use content::{Signer, corpus, sha256, skill_md, utf16};
pub use home::{Home, Output};
pub use server::{Reply, Request};
pub use site::Site;
pub use terminal::Terminal;

/// Compiles the Rust in the README and the manual. It is here because a published package cannot
/// include files from outside its folder.
#[cfg(doctest)]
#[doc = include_str!("../../../README.md")]
#[doc = include_str!("../../../docs/library.md")]
struct Manual;
