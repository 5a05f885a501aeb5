//! The bytes of one stored answer. They carry the body's hash, so a torn or altered file is only
//! a miss.

use std::io::{self, Write};
use std::time::SystemTime;

use bytes::Bytes;
use http::{HeaderMap, HeaderName, HeaderValue};
use serde::{Deserialize, Serialize};
use skillfetch_format::Digest;

use crate::answer::Answer;

/// Only these are stored, which keeps cookies off the disk.
const KEPT_HEADERS: [&str; 12] = [
    "age",
    "cache-control",
    "content-type",
    "date",
    "etag",
    "expires",
    "last-modified",
    "link",
    "location",
    "pragma",
    "vary",
    "x-llms-txt",
];

/// An answer with more in those is not stored: it would wait in memory that no limit counts.
const MAX_HEADER_BYTES: usize = 16 << 10;

#[derive(Clone, Debug)]
pub(crate) struct Stored {
    pub(crate) answer: Answer,
    pub(crate) received: SystemTime,
}

/// The first line of a file. The body follows.
#[derive(Serialize, Deserialize)]
struct Head {
    status: u16,
    headers: Vec<(String, String)>,
    received: SystemTime,
    private: bool,
    sha256: Digest,
}

impl Stored {
    /// Copies the headers that are kept. Each value of an answer from the network holds on to the
    /// connection's whole read buffer, and thousands of answers may wait to be stored.
    pub(crate) fn new(answer: &Answer, received: SystemTime) -> Option<Self> {
        let kept = answer.headers.iter().filter(|(name, _)| KEPT_HEADERS.contains(&name.as_str()));
        let headers = kept.filter_map(|(name, value)| {
            Some((name.clone(), HeaderValue::from_bytes(value.as_bytes()).ok()?))
        });
        let headers: HeaderMap = headers.collect();
        let bytes: usize = headers.values().map(HeaderValue::len).sum();
        (bytes <= MAX_HEADER_BYTES)
            .then(|| Self { answer: Answer { headers, ..answer.clone() }, received })
    }

    pub(super) fn parse(bytes: &Bytes) -> Option<Self> {
        let end = bytes.iter().position(|byte| *byte == b'\n')?;
        let head: Head = serde_json::from_slice(&bytes[..end]).ok()?;
        let body = Some(bytes.slice(end + 1..)).filter(|body| Digest::of(body) == head.sha256)?;
        let mut headers = HeaderMap::new();
        for (name, value) in head.headers {
            // From bytes, since text would have to be ASCII.
            let value = HeaderValue::from_bytes(value.as_bytes()).ok()?;
            // A map has room for only so many, and `append` would panic beyond that.
            headers.try_append(name.parse::<HeaderName>().ok()?, value).ok()?;
        }
        let status = head.status.try_into().ok()?;
        let answer = Answer { status, headers, body, is_from_private_host: head.private };
        Some(Self { answer, received: head.received })
    }

    pub(super) fn write_to(&self, output: &mut impl Write) -> io::Result<()> {
        let Self { answer, received } = self;
        let head = Head {
            status: answer.status.as_u16(),
            headers: (answer.headers.iter())
                .map(|(name, value)| {
                    (name.to_string(), String::from_utf8_lossy(value.as_bytes()).into())
                })
                .collect(),
            received: *received,
            private: answer.is_from_private_host,
            sha256: Digest::of(&answer.body),
        };
        output.write_all(format!("{}\n", serde_json::to_string(&head)?).as_bytes())?;
        output.write_all(&answer.body)
    }
}
