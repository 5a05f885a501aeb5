//! Refusing skills that have too little proof.

use skillfetch_format::{Error, ErrorKind, Proof, Result, named_enum};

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
    /// Checks a skill that has `proof`, and perhaps files that the proof does not cover.
    pub(crate) fn check(self, proof: Proof, has_uncovered_files: bool) -> Result<()> {
        let least = match self {
            Self::Digest => Proof::Digest,
            Self::Signature => Proof::Signed,
        };
        let fault = match () {
            () if proof < least => format!("its proof is `{proof}`"),
            () if has_uncovered_files => "it has files that its proof does not cover".to_owned(),
            () => return Ok(()),
        };
        Err(Error::new(ErrorKind::ProofRequired, format!("a {self} is required, but {fault}"))
            .with_hint(
                "the requirement comes from --require, or from `require` in the configuration",
            ))
    }
}
