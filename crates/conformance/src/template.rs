//! Text with `{{…}}` tags, which keep ports, hashes and signatures out of the cases.

use std::collections::BTreeMap;

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use ed25519_dalek::{Signer as _, SigningKey};
use serde::Deserialize;
use sha2::{Digest as _, Sha256};

use crate::archive::Archive;
use crate::error::{Error, Result};

/// Files that are nested deeper than this include themselves.
const MAX_DEPTH: usize = 16;
/// For one text. A few files that each repeat the next could otherwise fill the memory.
const MAX_BYTES: usize = 64 << 20;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(transparent)]
pub(crate) struct Template(String);

#[derive(Clone, Debug, Deserialize)]
#[serde(untagged, expecting = "a text, or an archive's table of format and members")]
pub(crate) enum File {
    Text(Template),
    Archive(Archive),
}

pub(crate) type Files = BTreeMap<String, File>;

pub(crate) struct Expander<'a> {
    files: &'a Files,
    /// The values that were given, and the files that were built so far.
    known: BTreeMap<String, Vec<u8>>,
    depth: usize,
}

impl<'a> Expander<'a> {
    pub(crate) fn new(files: &'a Files, values: &[(&str, &str)]) -> Self {
        let known = values.iter().map(|&(name, value)| (name.into(), value.into())).collect();
        Self { files, known, depth: 0 }
    }

    pub(crate) fn text(&mut self, template: &Template) -> Result<String> {
        String::from_utf8(self.bytes(template)?)
            .map_err(|_| Error::invalid(format!("`{}` does not give text", template.0)))
    }

    /// `key` is where the case has the template.
    pub(crate) fn json(&mut self, key: &str, template: &Template) -> Result<serde_json::Value> {
        serde_json::from_slice(&self.bytes(template)?)
            .map_err(|cause| Error::invalid(format!("its `{key}` is not JSON: {cause}")))
    }

    pub(crate) fn bytes(&mut self, template: &Template) -> Result<Vec<u8>> {
        let (mut bytes, mut rest) = (Vec::new(), template.0.as_str());
        while let Some((before, after)) = rest.split_once("{{") {
            let (tag, after) =
                after.split_once("}}").ok_or_else(|| Error::invalid("a `{{` is never closed"))?;
            bytes.extend_from_slice(before.as_bytes());
            bytes.append(&mut self.tag(tag)?);
            if bytes.len() > MAX_BYTES {
                return Err(Error::invalid(format!("with `{tag}`, a text is over 64 MiB")));
            }
            rest = after;
        }
        bytes.extend_from_slice(rest.as_bytes());
        Ok(bytes)
    }

    fn tag(&mut self, tag: &str) -> Result<Vec<u8>> {
        let unknown = || Error::invalid(format!("the tag `{tag}` is not understood"));
        Ok(match tag.splitn(3, ' ').collect::<Vec<_>>()[..] {
            [name] => self.file(name)?,
            ["sha256", name] => hex::encode(Sha256::digest(self.file(name)?)).into(),
            ["base64", name] => STANDARD.encode(self.file(name)?).into(),
            ["size", name] => self.file(name)?.len().to_string().into(),
            ["crlf", name] => self.file_text(name)?.replace('\n', "\r\n").into(),
            ["utf16", name] => {
                self.file_text(name)?.encode_utf16().flat_map(u16::to_le_bytes).collect()
            }
            ["key", owner] => STANDARD.encode(key_of(owner).verifying_key().as_bytes()).into(),
            ["signature", owner, name] => {
                STANDARD.encode(key_of(owner).sign(&self.file(name)?).to_bytes()).into()
            }
            ["repeat", count, text] => {
                let count: usize = count.parse().map_err(|_| unknown())?;
                if count.saturating_mul(text.len()) > MAX_BYTES {
                    return Err(Error::invalid(format!("the tag `{tag}` gives over 64 MiB")));
                }
                text.repeat(count).into()
            }
            _ => return Err(unknown()),
        })
    }

    fn file_text(&mut self, name: &str) -> Result<String> {
        String::from_utf8(self.file(name)?)
            .map_err(|_| Error::invalid(format!("the file `{name}` is not text")))
    }

    fn file(&mut self, name: &str) -> Result<Vec<u8>> {
        if let Some(bytes) = self.known.get(name) {
            return Ok(bytes.clone());
        }
        if self.depth == MAX_DEPTH {
            return Err(Error::invalid(format!("the file `{name}` includes itself")));
        }
        self.depth += 1;
        let bytes = match self.files.get(name) {
            Some(File::Text(template)) => self.bytes(template),
            Some(File::Archive(archive)) => {
                archive.build(|text| self.bytes(&Template(text.to_owned())))
            }
            None => Err(Error::invalid(format!("there is no file `{name}`"))),
        }?;
        self.depth -= 1;
        self.known.insert(name.to_owned(), bytes.clone());
        Ok(bytes)
    }
}

/// The seed is the hash of the owner's name, so a runner in any language gets the same key.
fn key_of(owner: &str) -> SigningKey {
    SigningKey::from_bytes(&Sha256::digest(owner).into())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn expand(text: &str) -> Result<Vec<u8>> {
        let files = toml::from_str("abc = 'abc'\nlines = \"a\\nb\"\nloop = '{{loop}}'").unwrap();
        Expander::new(&files, &[("origin", "here")]).bytes(&Template(text.into()))
    }

    #[test]
    fn tags_give_known_values() {
        // The first example of FIPS 180-2.
        let hash = b"ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
        assert_eq!(expand("{{sha256 abc}}").unwrap(), hash);
        assert_eq!(expand("{{base64 abc}}").unwrap(), b"YWJj");
        assert_eq!(expand("{{size abc}}").unwrap(), b"3");
        assert_eq!(expand("{{origin}}/{{crlf lines}}}").unwrap(), b"here/a\r\nb}");
        assert_eq!(expand("{{utf16 abc}}{{repeat 2 x y}}").unwrap(), b"a\0b\0c\0x yx y");
    }

    #[test]
    fn bad_tags_are_errors() {
        for text in ["{{loop}}", "{{none}}", "{{abc", "{{md5 abc}}", "{{repeat 99999999999 x}}"] {
            assert!(expand(text).is_err(), "{text}");
        }
        assert!(expand(&"{{repeat 40000000 x}}".repeat(2)).is_err());
    }
}
