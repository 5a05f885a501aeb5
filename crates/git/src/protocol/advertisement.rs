//! What a server says first: its version, its capabilities, and in version 0 its refs.

use std::collections::{HashMap, HashSet};

use gix_object::bstr::ByteSlice as _;
use skillfetch_format::{Error, ErrorKind, Result, excerpt, looks_like_html};

use super::packet::{Packets, unexpected};
use super::refs::{Ref, split_ref_line};
use crate::{ObjectId, Version};

/// The capabilities that are used. No others are kept, since a server can list any number.
const KNOWN_CAPABILITIES: [&str; 8] = [
    "allow-reachable-sha1-in-want",
    "filter",
    "multi_ack_detailed",
    "no-progress",
    "ofs-delta",
    "shallow",
    "side-band",
    "side-band-64k",
];

#[derive(Debug)]
pub(crate) struct Advertisement {
    pub(crate) version: Version,
    pub(crate) refs: Vec<Ref>,
    /// For version 2, the features of `fetch`.
    capabilities: HashSet<&'static str>,
    /// The annotated tag of each commit that has one, in version 0.
    tags: HashMap<ObjectId, ObjectId>,
}

impl Advertisement {
    pub(crate) fn parse(bytes: &[u8]) -> Result<Self> {
        refuse_other_content(bytes)?;
        let mut packets = Packets { rest: bytes };
        let mut line = packets.next_line()?;
        if line.is_some_and(|line| line.starts_with(b"# service=")) {
            // A flush should follow, and some servers leave it out.
            line = packets.next_line()?;
            if line.is_none() {
                line = packets.next_line()?;
            }
        }
        let version = if line == Some(b"version 2") { Version::V2 } else { Version::V0 };
        let mut server =
            Self { version, refs: Vec::new(), capabilities: HashSet::new(), tags: HashMap::new() };
        while let Some(text) = line {
            match version {
                Version::V0 => server.add_v0_line(text)?,
                Version::V2 => server.add_v2_line(text)?,
            }
            line = packets.next_line()?;
        }
        Ok(server)
    }

    pub(super) fn has(&self, capability: &str) -> bool {
        self.capabilities.contains(capability)
    }

    pub(crate) fn can_filter(&self) -> bool {
        // A filter is of no use if the blobs cannot be asked for afterwards.
        self.has("filter")
            && (self.version == Version::V2 || self.has("allow-reachable-sha1-in-want"))
    }

    /// What to ask for to get `id`. A server of version 0 may give out a tag and refuse its commit.
    pub(super) fn advertised_id(&self, id: ObjectId) -> ObjectId {
        self.tags.get(&id).copied().unwrap_or(id)
    }

    fn add_v2_line(&mut self, line: &[u8]) -> Result<()> {
        check_object_format(line)?;
        line.strip_prefix(b"fetch=").map_or(Ok(()), |features| self.add_capabilities(features))
    }

    fn add_v0_line(&mut self, line: &[u8]) -> Result<()> {
        if line == b"version 1" || line.starts_with(b"shallow ") {
            return Ok(());
        }
        let (line, capabilities) = line.split_once_str(b"\0").unwrap_or((line, b""));
        self.add_capabilities(capabilities)?;
        let (id, name) = split_ref_line(line)?;
        let name = String::from_utf8_lossy(name);
        match (name.strip_suffix("^{}"), self.refs.last_mut()) {
            // An empty repository has no ref to put its capabilities behind.
            (Some("capabilities"), _) => {}
            (Some(tag_name), Some(tag)) if tag.name == tag_name => {
                self.tags.insert(id, std::mem::replace(&mut tag.commit, id));
            }
            (Some(_), _) => return Err(unexpected(line)),
            (None, _) if name == ".have" => {}
            (None, _) => self.refs.push(Ref { name: name.into_owned(), commit: id }),
        }
        Ok(())
    }

    fn add_capabilities(&mut self, words: &[u8]) -> Result<()> {
        for word in words.split_str(" ") {
            check_object_format(word)?;
            let known = KNOWN_CAPABILITIES.into_iter().find(|known| known.as_bytes() == word);
            self.capabilities.extend(known);
        }
        Ok(())
    }
}

fn check_object_format(capability: &[u8]) -> Result<()> {
    let format = match capability.strip_prefix(b"object-format=") {
        None | Some(b"sha1") => return Ok(()),
        Some(b"sha256") => "SHA-256".into(),
        Some(other) => String::from_utf8_lossy(other),
    };
    let format = excerpt(&format, 40);
    let message = format!("the repository names its objects by {format}, and only SHA-1 is read");
    Err(Error::new(ErrorKind::InvalidContent, message)
        .with_hint("clone it with git, and add the folder"))
}

fn refuse_other_content(bytes: &[u8]) -> Result<()> {
    if looks_like_html(bytes) {
        let message = "the server sent a web page, not a git repository";
        return Err(Error::new(ErrorKind::HtmlPage, message)
            .with_hint("check that the URL is one that `git clone` takes, and needs no sign-in"));
    }
    // The file `info/refs` has an id and a tab on each line.
    let digits = bytes.iter().take_while(|byte| byte.is_ascii_hexdigit()).count();
    if bytes.is_empty() || (matches!(digits, 40 | 64) && bytes.get(digits) == Some(&b'\t')) {
        let message = "the server offers only plain files (git's dumb HTTP protocol)";
        return Err(Error::new(ErrorKind::InvalidContent, message)
            .with_hint("use its SSH URL, or clone it with git and add the folder"));
    }
    Ok(())
}
