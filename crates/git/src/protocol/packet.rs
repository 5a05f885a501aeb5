//! Pkt-lines, the frames of git's protocol.

use gix_packetline::PacketLineRef;
use gix_packetline::decode::{self, Stream};
use skillfetch_format::{Error, ErrorKind, Result, excerpt, one_line};

pub(super) const FLUSH: &str = "0000";
pub(super) const DELIMITER: &str = "0001";

/// Frames one short line of text.
pub(super) fn line(text: &str) -> String {
    format!("{:04x}{text}\n", text.len() + 5)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Packet<'a> {
    Data(&'a [u8]),
    /// An `ERR` line or a message on the error band, after which the server hangs up.
    Failure(&'a [u8]),
    Delimiter,
    Flush,
}

/// Reads packets off the front of a response.
#[derive(Clone, Copy)]
pub(crate) struct Packets<'a> {
    pub(crate) rest: &'a [u8],
}

impl<'a> Packets<'a> {
    /// The next packet, unless it has not arrived whole.
    pub(crate) fn try_next(&mut self) -> Result<Option<Packet<'a>>> {
        let Stream::Complete { line, bytes_consumed } =
            decode::streaming(self.rest).map_err(|_| unexpected(self.rest))?
        else {
            return Ok(None);
        };
        self.rest = &self.rest[bytes_consumed..];
        Ok(Some(match line {
            PacketLineRef::Data([3, message @ ..] | [b'E', b'R', b'R', b' ', message @ ..]) => {
                Packet::Failure(message)
            }
            PacketLineRef::Data(data) => Packet::Data(data),
            PacketLineRef::Delimiter => Packet::Delimiter,
            PacketLineRef::Flush | PacketLineRef::ResponseEnd => Packet::Flush,
        }))
    }

    /// The next data of a whole response, or `None` at a flush.
    pub(super) fn next_data(&mut self) -> Result<Option<&'a [u8]>> {
        loop {
            match self.try_next()?.ok_or_else(cut_off)? {
                Packet::Data(data) => return Ok(Some(data)),
                Packet::Failure(message) => return Err(reported_by_server(message)),
                Packet::Delimiter => {}
                Packet::Flush => return Ok(None),
            }
        }
    }

    /// Like [`Self::next_data`], without the line feed.
    pub(super) fn next_line(&mut self) -> Result<Option<&'a [u8]>> {
        Ok(self.next_data()?.map(|data| data.strip_suffix(b"\n").unwrap_or(data)))
    }
}

fn cut_off() -> Error {
    Error::new(ErrorKind::Truncated, "the server's answer ended before it was complete")
        .with_hint("try again")
}

pub(super) fn unexpected(bytes: &[u8]) -> Error {
    Error::new(ErrorKind::InvalidContent, "the server's answer is not in git's protocol")
        .with_detail(format!("it has `{}`", quote(bytes, 80)))
        .with_hint("check that the URL is one that `git clone` takes")
}

fn quote(bytes: &[u8], characters: usize) -> String {
    let start = &bytes[..bytes.len().min(characters * 4)];
    excerpt(&one_line(&String::from_utf8_lossy(start)), characters).into_owned()
}

fn reported_by_server(message: &[u8]) -> Error {
    let text = quote(message, 400);
    let message = format!("the server says: {text}");
    let text = text.to_lowercase();
    let has = |phrases: &[&str]| phrases.iter().any(|phrase| text.contains(phrase));
    // JGit says "want ID not valid".
    if has(&["not our ref", "unadvertised object"]) || (has(&["want "]) && has(&["not valid"])) {
        not_our_ref(&message)
    } else if has(&["not found", "not exported", "no such repository", "not be found"]) {
        Error::new(ErrorKind::NotFound, message)
            .with_hint("check the URL, and that your account may read the repository")
    } else if has(&["denied", "not authorized", "unauthorized", "forbidden"]) {
        Error::new(ErrorKind::Blocked, message)
            .with_hint("check that your account may read the repository")
    } else {
        Error::new(ErrorKind::HttpStatus, message)
            .with_hint("try again; if it stays so, tell the server's owner")
    }
}

/// The error for an object that the server does not have, or does not give out by its id.
pub(crate) fn not_our_ref(message: &str) -> Error {
    Error::new(ErrorKind::NotFound, message)
        .with_hint("the commit is gone, or the server gives out only branches and tags; name one")
}
