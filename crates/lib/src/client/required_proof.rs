//! The values of `require`.

use skillfetch_format::{Proof, named_enum};

named_enum! {
    /// The least proof that a skill must have.
    #[non_exhaustive]
    pub enum RequiredProof {
        /// A declared hash, or a signature.
        Digest = "digest",
        /// A signature.
        Signature = "signature",
    }
}

impl RequiredProof {
    pub(crate) fn least(self) -> Proof {
        match self {
            Self::Digest => Proof::Digest,
            Self::Signature => Proof::Signed,
        }
    }
}
