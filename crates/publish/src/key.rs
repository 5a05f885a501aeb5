//! A publisher's private key.

use std::fmt;
use std::io::Read as _;
use std::path::Path;

use ed25519_dalek::Signer as _;
use ed25519_dalek::pkcs8::spki::der::pem::LineEnding;
use ed25519_dalek::pkcs8::{DecodePrivateKey as _, EncodePrivateKey as _, KeypairBytes};
use skillfetch_format::{
    Error, ErrorKind, Result, Signature, SigningKey, decode_text, with_lf_endings,
};

use crate::staging;

/// An Ed25519 key in PEM takes under 200 bytes; the rest is room for UTF-16 and a comment.
pub(crate) const MAX_FILE_BYTES: u64 = 2048;
const BEGIN: &str = "-----BEGIN PRIVATE KEY-----";
const END: &str = "-----END PRIVATE KEY-----";

/// An Ed25519 private key. It is stored as PKCS#8 in PEM, and shows in no message.
pub(crate) struct PrivateKey(ed25519_dalek::SigningKey);

impl PrivateKey {
    /// A new key, from the operating system's randomness.
    pub(crate) fn generate() -> Result<Self> {
        let mut seed = [0; 32];
        getrandom::fill(&mut seed).map_err(|cause| {
            Error::new(ErrorKind::Io, format!("no randomness for a key: {cause}"))
        })?;
        Ok(Self(ed25519_dalek::SigningKey::from_bytes(&seed)))
    }

    /// Reads the key in the file at `path`.
    pub(crate) fn read(path: &Path) -> Result<Self> {
        let mut bytes = Vec::new();
        let file = fs_err::File::open(path).map_err(|cause| {
            Error::from(cause).or_hint("check the path, or add --new-key to make a key there")
        })?;
        file.take(MAX_FILE_BYTES).read_to_end(&mut bytes)?;
        Self::from_pem(&decode_text(&bytes)).ok_or_else(|| {
            let message = "it is not an unencrypted Ed25519 private key in PKCS#8 PEM";
            Error::new(ErrorKind::InvalidContent, message)
                .context(path.display())
                .with_hint("make one with --new-key, or with `openssl genpkey -algorithm ed25519`")
        })
    }

    /// Secret stores and editors indent, rewrap and join the lines, so only the armour counts.
    fn from_pem(text: &str) -> Option<Self> {
        let body = text.split_once(BEGIN)?.1.split_once(END)?.0;
        let body: Vec<char> = body.chars().filter(|c| !c.is_whitespace()).collect();
        let lines: Vec<String> = body.chunks(64).map(String::from_iter).collect();
        let pem = format!("{BEGIN}\n{}\n{END}\n", lines.join("\n"));
        ed25519_dalek::SigningKey::from_pkcs8_pem(&pem).ok().map(Self)
    }

    /// Writes the key to a new file that only its owner can read.
    pub(crate) fn write_new(&self, path: &Path) -> Result<()> {
        // With the public key inside it would be version 2 of PKCS#8, which OpenSSL 3.0 cannot read.
        let pem = KeypairBytes { secret_key: self.0.to_bytes(), public_key: None }
            .to_pkcs8_pem(LineEnding::LF)
            .map_err(|cause| {
                Error::new(ErrorKind::Io, format!("the key cannot be encoded: {cause}"))
            })?;
        staging::create(path, pem.as_bytes(), staging::PRIVATE)
    }

    /// The key that verifies its signatures.
    pub(crate) fn public(&self) -> SigningKey {
        SigningKey::ed25519(self.0.verifying_key().to_bytes())
    }

    pub(crate) fn sign(&self, skill_md: &[u8]) -> Signature {
        self.0.sign(&with_lf_endings(skill_md)).to_bytes().into()
    }
}

impl fmt::Debug for PrivateKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "PrivateKey(of {})", self.public())
    }
}
