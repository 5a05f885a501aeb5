//! Small files, their hashes and their signatures.

use std::path::PathBuf;

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use ed25519_dalek::{Signer as _, SigningKey};
use sha2::{Digest as _, Sha256};

pub fn sha256(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(Sha256::digest(bytes.as_ref()))
}

/// A valid SKILL.md.
pub fn skill_md(name: &str, body: &str) -> String {
    format!("---\nname: {name}\ndescription: Use for {name}.\n---\n\n{body}\n")
}

/// `text` as Windows saves "Unicode": UTF-16LE with a byte order mark.
pub fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

/// The folder of public files that `SKILLFETCH_CORPUS` names.
#[expect(clippy::disallowed_methods, reason = "this is the tests' own setting")]
pub fn corpus() -> PathBuf {
    std::env::var_os("SKILLFETCH_CORPUS")
        .expect("set SKILLFETCH_CORPUS to the corpus folder")
        .into()
}

/// A publisher's key pair.
pub struct Signer(SigningKey);

impl Signer {
    pub fn new(seed: u8) -> Self {
        Self(SigningKey::from_bytes(&[seed; 32]))
    }

    pub fn key(&self) -> String {
        STANDARD.encode(self.0.verifying_key().as_bytes())
    }

    pub fn sign(&self, message: impl AsRef<[u8]>) -> String {
        STANDARD.encode(self.0.sign(message.as_ref()).to_bytes())
    }
}
