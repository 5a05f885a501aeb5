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
mod authority;
mod browser;
mod content;
mod dns;
mod forge;
mod home;
mod nats;
mod oms;
mod repository;
mod server;
mod site;
mod sshd;
mod terminal;
mod web;

pub use archive::{Member, gzip, tar, tar_gz, zip};
pub use authority::Authority;
pub use browser::Browser;
pub use content::{Signer, corpus, sha256, skill_md, utf16};
pub use dns::Dns;
pub use forge::Forge;
pub use home::{Home, Output};
pub use nats::{Nats, NatsAccount};
pub use repository::Repository;
pub use server::{Reply, Request};
pub use site::Site;
pub use sshd::Sshd;
pub use terminal::Terminal;
pub use web::Web;

/// Compiles the Rust in the README and the manual. It is here because a published package cannot
/// include files from outside its folder.
#[cfg(doctest)]
#[doc = include_str!("../../../README.md")]
#[doc = include_str!("../../../docs/library.md")]
struct Manual;
pub use oms::{Root, SkillSigner};
