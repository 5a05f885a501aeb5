//! A server that gives prepared answers, and records what it is asked.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use bytes::Bytes;
use futures_util::future::BoxFuture;
use skillfetch_format::{Limits, Result};
use skillfetch_git::{ObjectId, Remote, Transport, Version};

use crate::pack_builder::PackBuilder;

pub(crate) const FLUSH: &str = "0000";
pub(crate) const DELIMITER: &str = "0001";

#[derive(Clone, Default)]
pub(crate) struct Server {
    answers: VecDeque<Vec<u8>>,
    requests: Arc<Mutex<Vec<String>>>,
}

impl Server {
    /// The first answer is the advertisement. After the last, every answer is empty.
    pub(crate) fn new(answers: impl IntoIterator<Item = Vec<u8>>) -> Self {
        Self { answers: answers.into_iter().collect(), ..Self::default() }
    }

    pub(crate) async fn open(&self) -> Result<Remote> {
        Remote::open(Box::new(self.clone()), &Limits::default()).await
    }

    pub(crate) fn requests(&self) -> Vec<String> {
        self.requests.lock().unwrap().clone()
    }
}

impl Transport for Server {
    fn connect(&mut self) -> BoxFuture<'_, Result<Bytes>> {
        Box::pin(async { Ok(self.answers.pop_front().unwrap_or_default().into()) })
    }

    fn request(&mut self, body: Bytes, _: Version) -> BoxFuture<'_, Result<Bytes>> {
        self.requests.lock().unwrap().push(String::from_utf8(body.into()).unwrap());
        self.connect()
    }
}

pub(crate) fn packet(data: &[u8]) -> Vec<u8> {
    [format!("{:04x}", data.len() + 4).as_bytes(), data].concat()
}

pub(crate) fn lines(lines: &[&str]) -> Vec<u8> {
    let frame = |line: &&str| match *line {
        FLUSH | DELIMITER => line.as_bytes().to_vec(),
        _ => packet(format!("{line}\n").as_bytes()),
    };
    lines.iter().flat_map(frame).collect()
}

pub(crate) fn v2_advertisement() -> Vec<u8> {
    lines(&["version 2", "ls-refs", "fetch=shallow filter", "object-format=sha1", FLUSH])
}

/// `pack` in pieces of `size`, with progress messages between them.
pub(crate) fn in_bands(pack: &[u8], size: usize) -> Vec<u8> {
    let frame =
        |piece: &[u8]| [packet(b"\x02Counting"), packet(&[b"\x01", piece].concat())].concat();
    pack.chunks(size).flat_map(frame).chain(FLUSH.bytes()).collect()
}

pub(crate) fn v2_response(pack: &[u8]) -> Vec<u8> {
    [lines(&["packfile"]), in_bands(pack, 65515)].concat()
}

/// A remote whose first fetch brings `pack`.
pub(crate) async fn remote_with(pack: &[u8], limits: &Limits) -> Remote {
    let empty = v2_response(&PackBuilder::default().finish());
    let server = Server::new([v2_advertisement(), v2_response(pack), empty]);
    Remote::open(Box::new(server), limits).await.unwrap()
}

/// A remote that has fetched a commit of `tree`, and that commit.
pub(crate) async fn fetched(
    mut pack: PackBuilder,
    tree: ObjectId,
    limits: &Limits,
) -> Result<(Remote, ObjectId)> {
    let commit = pack.commit(tree, &[], 1);
    let mut remote = remote_with(&pack.finish(), limits).await;
    remote.fetch_commits(&[commit]).await.map(|()| (remote, commit))
}
