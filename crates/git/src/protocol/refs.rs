//! Refs, and the command `ls-refs`.

use bytes::Bytes;
use gix_object::bstr::ByteSlice as _;
use skillfetch_format::{Error, ErrorKind, Result, excerpt};

use super::packet::{DELIMITER, FLUSH, Packets, line, unexpected};
use crate::ObjectId;

const MAX_PREFIX_BYTES: usize = 4096;

/// A branch, a tag or another name for a commit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ref {
    /// The full name, such as `refs/heads/main` or `HEAD`.
    pub name: String,
    /// What it points to. For an annotated tag, that is what the tag points to.
    pub commit: ObjectId,
}

pub(crate) fn ls_refs_request(prefixes: &[String]) -> Result<Bytes> {
    let mut request = line("command=ls-refs") + DELIMITER + &line("peel");
    for prefix in prefixes {
        if prefix.len() > MAX_PREFIX_BYTES || prefix.contains(|c: char| c.is_ascii_control()) {
            let message = format!("`{}` cannot be the name of a git ref", excerpt(prefix, 80));
            return Err(Error::new(ErrorKind::Usage, message));
        }
        request += &line(&format!("ref-prefix {prefix}"));
    }
    Ok((request + FLUSH).into())
}

pub(crate) fn parse_ls_refs(response: &[u8]) -> Result<Vec<Ref>> {
    let mut packets = Packets { rest: response };
    let mut refs = Vec::new();
    while let Some(line) = packets.next_line()? {
        if line.starts_with(b"unborn ") {
            continue;
        }
        let (id, rest) = split_ref_line(line)?;
        let mut words = rest.split_str(" ");
        let name = String::from_utf8_lossy(words.next().unwrap_or_default()).into_owned();
        let commit = match words.find_map(|word| word.strip_prefix(b"peeled:")) {
            Some(peeled) => ObjectId::from_hex(peeled).ok_or_else(|| unexpected(line))?,
            None => id,
        };
        refs.push(Ref { name, commit });
    }
    Ok(refs)
}

/// The id that `line` begins with, and what follows it.
pub(super) fn split_ref_line(line: &[u8]) -> Result<(ObjectId, &[u8])> {
    (line.split_once_str(" "))
        .and_then(|(id, rest)| Some((ObjectId::from_hex(id)?, rest)))
        .ok_or_else(|| unexpected(line))
}

/// A server may ignore the prefixes, and one of version 0 is never told them.
pub(crate) fn matching(refs: &[Ref], prefixes: &[String]) -> Vec<Ref> {
    let matches = |name: &str| prefixes.iter().any(|prefix| name.starts_with(prefix));
    refs.iter().filter(|found| prefixes.is_empty() || matches(&found.name)).cloned().collect()
}
