//! Whom a signature is checked against.

use std::fmt;
use std::str::FromStr;

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use skillfetch_format::{
    Digest, Error, ErrorKind, Result, SigningKey, decode_text, excerpt, serde_as_string,
};

use crate::certificate::Certificate;
use crate::pem;
use crate::public_key::PublicKey;

/// The largest certificate, in base64.
const MAX_CHARACTERS: usize = 24 << 10;

/// A public key, or a root certificate that vouches for any key below it. Its [id](Self::id) is what
/// is pinned and shown. It is stored as that id if it is an Ed25519 key, and else as DER in base64.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signer(pub(crate) Kind);

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Key(PublicKey),
    Root(Box<Certificate>),
}

impl Signer {
    /// The signer whose id is all there is to it, as that of an Ed25519 key is.
    pub fn from_id(id: SigningKey) -> Option<Self> {
        Some(Self(Kind::Key(PublicKey::ed25519(id.ed25519_bytes()?))))
    }

    /// Reads a file with one public key or one certificate in PEM or DER, or an Ed25519 key in base64.
    pub fn from_file(bytes: &[u8]) -> Result<Self> {
        let text = decode_text(bytes);
        let blocks: Vec<_> = pem::blocks(&text).collect();
        let invalid = |fault: &str| Error::new(ErrorKind::InvalidContent, fault);
        if blocks.iter().any(|(label, _)| label.ends_with("PRIVATE KEY")) {
            return Err(invalid("it holds a private key")
                .with_hint("give the public key, which `openssl pkey -pubout` prints"));
        }
        let signer = match &blocks[..] {
            [] => Self::from_der(bytes).or_else(|| text.parse().ok()),
            [(_, der)] => Self::from_der(der),
            several => {
                return Err(invalid(&format!("it holds {} keys or certificates", several.len()))
                    .with_hint("give a file with only the root certificate, or only the key"));
            }
        };
        signer.ok_or_else(|| {
            invalid(
                "it is neither a certificate nor a public key of Ed25519, P-256, P-384 or P-521",
            )
        })
    }

    fn from_der(der: &[u8]) -> Option<Self> {
        let root = Certificate::from_der(der).map(|root| Kind::Root(Box::new(root)));
        root.or_else(|| PublicKey::from_der(der).map(Kind::Key)).map(Self)
    }

    /// What it is known by.
    pub fn id(&self) -> SigningKey {
        match &self.0 {
            Kind::Key(key) => key.id(),
            Kind::Root(root) => SigningKey::root(Digest::of(&root.der)),
        }
    }

    /// The subject of a root certificate. Whoever made it chose that text.
    pub fn name(&self) -> Option<&str> {
        match &self.0 {
            Kind::Key(_) => None,
            Kind::Root(root) => Some(&root.name),
        }
    }

    /// Whether its id is too little to check a signature with, so that it must be stored whole.
    pub fn needs_storing(&self) -> bool {
        self.id().ed25519_bytes().is_none()
    }
}

impl FromStr for Signer {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = excerpt(text.trim(), MAX_CHARACTERS);
        let text = &*text;
        let stored = || Self::from_der(&STANDARD.decode(text).ok()?);
        text.parse().ok().and_then(Self::from_id).or_else(stored).ok_or_else(|| {
            let message = format!("`{}` is no public key or certificate", excerpt(text, 50));
            Error::new(ErrorKind::BadSignature, message)
        })
    }
}

impl fmt::Display for Signer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Kind::Key(key) if !self.needs_storing() => key.id().fmt(f),
            Kind::Key(key) => f.write_str(&STANDARD.encode(&key.der)),
            Kind::Root(root) => f.write_str(&STANDARD.encode(&root.der)),
        }
    }
}

serde_as_string!(Signer);
