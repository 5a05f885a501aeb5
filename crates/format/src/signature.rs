//! What a signer is known by, and the Ed25519 signatures that indexes declare.

use std::fmt;
use std::str::FromStr;

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;

use crate::text::excerpt;
use crate::{Digest, Error, ErrorKind, Result, serde_as_string};

/// What a publisher's signer is known by. An Ed25519 key is written in padded standard base64, an
/// ECDSA key as `ecdsa:` and the SHA-256 of its PEM, and a root certificate as `root:` and that of its DER.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SigningKey(KeyKind);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum KeyKind {
    Ed25519([u8; 32]),
    Ecdsa(Digest),
    Root(Digest),
}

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
        Self(KeyKind::Ed25519(bytes))
    }

    /// The ECDSA key whose PEM has this hash.
    #[doc(hidden)]
    pub fn ecdsa(digest: Digest) -> Self {
        Self(KeyKind::Ecdsa(digest))
    }

    /// The root certificate whose DER has this hash.
    #[doc(hidden)]
    pub fn root(digest: Digest) -> Self {
        Self(KeyKind::Root(digest))
    }

    /// The key itself, if it is one of Ed25519.
    #[doc(hidden)]
    pub fn ed25519_bytes(&self) -> Option<[u8; 32]> {
        match self.0 {
            KeyKind::Ed25519(bytes) => Some(bytes),
            KeyKind::Ecdsa(_) | KeyKind::Root(_) => None,
        }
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

    /// Whether this is an Ed25519 key that made `signature` over `message`.
    #[doc(hidden)]
    pub fn verifies(&self, message: &[u8], signature: &Signature) -> bool {
        let signature = ed25519_dalek::Signature::from_bytes(&signature.0);
        // The strict check refuses weak keys, for which one signature fits many messages.
        (self
            .ed25519_bytes()
            .and_then(|bytes| ed25519_dalek::VerifyingKey::from_bytes(&bytes).ok()))
        .is_some_and(|key| key.verify_strict(message, &signature).is_ok())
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
        let hash = |prefix: &str| text.trim().strip_prefix(prefix)?.replace(':', "").parse().ok();
        let hashed = hash("ecdsa:").map(Self::ecdsa).or_else(|| hash("root:").map(Self::root));
        hashed.map_or_else(|| decode(text, "an Ed25519 key").map(Self::ed25519), Ok)
    }
}

impl fmt::Display for SigningKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            KeyKind::Ed25519(bytes) => f.write_str(&STANDARD.encode(bytes)),
            KeyKind::Ecdsa(digest) => write!(f, "ecdsa:{digest}"),
            KeyKind::Root(digest) => write!(f, "root:{digest}"),
        }
    }
}

serde_as_string!(SigningKey);
