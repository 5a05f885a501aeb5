//! SHA-256 digests.

use std::fmt;
use std::str::FromStr;

use sha2::{Digest as _, Sha256};

use crate::text::{excerpt, strip_prefix_ignoring_case};
use crate::{Error, ErrorKind, Result, serde_as_string};

/// A SHA-256 digest. It displays as bare lower-case hex, and also parses from `sha256:<hex>`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Digest([u8; 32]);

impl Digest {
    /// Hashes `bytes`.
    pub fn of(bytes: impl AsRef<[u8]>) -> Self {
        Self(Sha256::digest(bytes.as_ref()).into())
    }

    /// Hashes all that `reader` gives.
    #[doc(hidden)]
    pub fn of_reader(mut reader: impl std::io::BufRead) -> std::io::Result<Self> {
        let mut hasher = Sha256::new();
        loop {
            let chunk = reader.fill_buf()?;
            let length = chunk.len();
            if length == 0 {
                return Ok(Self(hasher.finalize().into()));
            }
            hasher.update(chunk);
            reader.consume(length);
        }
    }

    /// Hashes `chunks`, one after the other.
    #[doc(hidden)]
    pub fn of_chunks<E>(chunks: impl Iterator<Item = Result<Vec<u8>, E>>) -> Result<Self, E> {
        let mut hasher = Sha256::new();
        for chunk in chunks {
            hasher.update(chunk?);
        }
        Ok(Self(hasher.finalize().into()))
    }

    /// Its 32 bytes.
    #[doc(hidden)]
    pub fn to_bytes(self) -> [u8; 32] {
        self.0
    }

    /// The first twelve hex digits.
    pub fn short(&self) -> String {
        hex::encode(&self.0[..6])
    }

    /// Reads the digest that a JSON field declares. A field that is there must be readable:
    /// treating it as absent would turn a typing error into an unchecked install.
    pub(crate) fn from_json(value: &serde_json::Value) -> Result<Self> {
        match value.as_str() {
            Some(text) => text.parse(),
            None => Err(unreadable(&value.to_string())),
        }
    }
}

fn unreadable(text: &str) -> Error {
    let message = format!("`{}` is not a sha256 of 64 hex digits", excerpt(text, 80));
    Error::new(ErrorKind::InvalidDigest, message)
}

impl FromStr for Digest {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let digits = strip_prefix_ignoring_case(text.trim(), "sha256:").unwrap_or(text);
        let mut bytes = [0; 32];
        hex::decode_to_slice(digits.trim(), &mut bytes).map_err(|_| unreadable(text))?;
        Ok(Self(bytes))
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut digits = [0; 64];
        hex::encode_to_slice(self.0, &mut digits).map_err(|_| fmt::Error)?;
        f.write_str(str::from_utf8(&digits).map_err(|_| fmt::Error)?)
    }
}

impl fmt::Debug for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Digest({self})")
    }
}

serde_as_string!(Digest);

#[cfg(test)]
mod tests {
    use super::*;

    const ABC: &str = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";

    #[test]
    fn reads_the_spellings_in_use() {
        for text in [ABC.to_owned(), ABC.to_uppercase(), format!(" SHA256:{ABC} ")] {
            assert_eq!(text.parse::<Digest>().unwrap(), Digest::of("abc"));
        }
        for text in ["", &ABC[1..], &format!("sha512:{ABC}"), &ABC.replace('b', "g")] {
            assert_eq!(text.parse::<Digest>().unwrap_err().kind(), ErrorKind::InvalidDigest);
        }
    }
}
