//! The levels of proof.

use crate::named_enum;

named_enum! {
    /// How far a skill's bytes are proven, from weakest to strongest.
    #[non_exhaustive]
    pub enum Proof {
        /// The listing declares no hash: only the connection vouches for the bytes.
        Undeclared = "undeclared",
        /// The bytes have the sha256 that the listing declares.
        Digest = "digest",
        /// The bytes are signed with the publisher's key.
        Signed = "signed",
    }
}
