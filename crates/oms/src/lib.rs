//! Signatures over all of a skill's files, in the format of `OpenSSF` Model Signing. Nothing here
//! does I/O, and nothing here is promised to other programs.
//!
//! [`SecretKey::sign_skill`] makes the file [`FILE_NAME`], and [`check()`] says what it proves.
//! Whether its [`Signer`] is the right one is for the trust rules to decide.

mod certificate;
mod check;
mod dates;
mod pem;
mod public_key;
mod secret_key;
mod signer;
mod wire;

pub use certificate::Chain;
pub use check::{Checked, Signers, Unchecked, Verified, check};
pub use dates::date_fault;
pub use secret_key::SecretKey;
pub use signer::Signer;

/// The signature's name, in the skill's own folder.
pub const FILE_NAME: &str = "skill.oms.sig";
/// A signature over the most files that a skill may have, with the longest paths, is smaller.
pub const MAX_BYTES: usize = 16 << 20;
