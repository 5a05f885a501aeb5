//! Ed25519 signatures, as indexes declare them.

use std::fmt;
use std::str::FromStr;

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;

use crate::text::excerpt;
use crate::{Error, ErrorKind, Result, serde_as_string};

/// A publisher's public Ed25519 key. It is written in padded standard base64.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SigningKey([u8; 32]);

/// An Ed25519 signature. It is written in padded standard base64.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Signature([u8; 64]);

fn decode<const LENGTH: usize>(text: &str, what: &str) -> Result<[u8; LENGTH]> {
    let bytes = STANDARD.decode(text.trim()).ok();
    bytes.and_then(|bytes| bytes.try_into().ok()).ok_or_else(|| {
        let message = format!("`{}` is not {what}: {LENGTH} bytes in base64", excerpt(text, 50));
        Error::new(ErrorKind::BadSignature, message)
    })
}

impl SigningKey {
    /// The Ed25519 key of these bytes.
    #[doc(hidden)]
    pub fn ed25519(bytes: [u8; 32]) -> Self {
        Self(bytes)
    }
}

impl From<[u8; 64]> for Signature {
    fn from(bytes: [u8; 64]) -> Self {
        Self(bytes)
    }
}

impl SigningKey {
    /// Whether this key made `signature` over `skill_md`, with CRLF turned into LF.
    #[doc(hidden)]
    pub fn has_signed(&self, skill_md: &[u8], signature: &Signature) -> bool {
        self.verifies(&crate::with_lf_endings(skill_md), signature)
    }

    pub(crate) fn verifies(&self, message: &[u8], signature: &Signature) -> bool {
        let signature = ed25519_dalek::Signature::from_bytes(&signature.0);
        // The strict check refuses weak keys, for which one signature fits many messages.
        ed25519_dalek::VerifyingKey::from_bytes(&self.0)
            .is_ok_and(|key| key.verify_strict(message, &signature).is_ok())
    }
}

impl FromStr for Signature {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        decode(text, "an Ed25519 signature").map(Self)
    }
}

impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&STANDARD.encode(self.0))
    }
}

serde_as_string!(Signature);

impl FromStr for SigningKey {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        decode(text, "an Ed25519 key").map(Self)
    }
}

impl fmt::Display for SigningKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&STANDARD.encode(self.0))
    }
}

serde_as_string!(SigningKey);
