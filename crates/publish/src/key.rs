//! A publisher's private key.

use std::fmt;
use std::io::Read as _;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use ed25519_dalek::Signer as _;
use ed25519_dalek::pkcs8::spki::der::pem::LineEnding;
use ed25519_dalek::pkcs8::{DecodePrivateKey as _, EncodePrivateKey as _, KeypairBytes};
use regex::bytes::Regex;
use skillfetch_format::{
    Code, Error, ErrorKind, Result, Signature, SigningKey, decode_text, with_lf_endings,
};
use walkdir::WalkDir;

use crate::{Problem, disk};

/// An Ed25519 key in PEM takes under 200 bytes; the rest is room for UTF-16 and a comment.
const MAX_FILE_BYTES: u64 = 2048;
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
        disk::create(path, pem.as_bytes(), disk::PRIVATE)
    }

    /// The key that verifies its signatures.
    pub(crate) fn public(&self) -> SigningKey {
        self.0.verifying_key().to_bytes().into()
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

/// Whether `bytes` hold a private key in PEM, of any algorithm: alone, after a certificate, or in
/// a JSON string. Prose that only names the armour has no key material after it.
pub(crate) fn is_private_key(bytes: &[u8]) -> bool {
    static EMBEDDED: LazyLock<Regex> = LazyLock::new(|| {
        let gap = r"(?:\s|\\[rn]|[A-Za-z-]+: [^\n]*\n)*";
        let pattern =
            format!("(?-u)-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----{gap}[A-Za-z0-9+/]{{60}}");
        Regex::new(&pattern).expect("the pattern is valid")
    });
    let start = decode_text(&bytes[..bytes.len().min(512)]);
    let first_line = start.trim_start().lines().next().unwrap_or_default();
    first_line.starts_with("-----BEGIN ") && first_line.contains("PRIVATE KEY")
        || EMBEDDED.is_match(bytes)
}

/// The problem has no excerpt, which would print the key.
pub(crate) fn exposed(label: &str) -> Problem {
    Problem::error(Code::PrivateKey, "a private key would be published").in_file(label)
}

/// The signing keys anywhere in a site's folder, hidden ones too: many hosts deploy every file.
pub(crate) fn exposed_in(site: &Path) -> Vec<Problem> {
    deployed(site)
        .filter(|path| {
            path.metadata().is_ok_and(|file| file.is_file() && file.len() <= MAX_FILE_BYTES)
        })
        .filter(|path| PrivateKey::read(path).is_ok())
        .map(|path| exposed(&disk::label(&path)))
        .collect()
}

/// Whether a link in the site's folder leads to `file`, or to a folder above it.
pub(crate) fn is_linked_from(site: &Path, file: &Path) -> bool {
    let links = deployed(site).filter(|path| path.is_symlink());
    links.filter_map(|link| disk::resolve(&link).ok()).any(|target| file.starts_with(target))
}

fn deployed(site: &Path) -> impl Iterator<Item = PathBuf> {
    let walk = WalkDir::new(site).into_iter().filter_entry(|entry| {
        ![".git", "node_modules"].iter().any(|name| entry.file_name() == *name)
    });
    walk.flatten().map(walkdir::DirEntry::into_path)
}
