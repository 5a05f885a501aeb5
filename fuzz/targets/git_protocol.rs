//! Git's fetch protocol, against a server whose answers are the input.
//!
//! Its parts stand between `%%`: the description of a pack, the advertisement, and each response.
//! An answer has one packet to a line, and may name the pack's ids. A line that starts with `=` is
//! sent without a frame, and `*` at the end of a line is the pack.

#![no_main]

use std::collections::VecDeque;
use std::future::ready;

use futures_util::FutureExt as _;
use futures_util::future::BoxFuture;
use skillfetch_format::{Bytes, Result};
use skillfetch_fuzz::{check_error, limits, pack};
use skillfetch_git::{EntryKind, ObjectId, Remote, Transport, Version};

struct Script(VecDeque<Bytes>);

impl Script {
    fn parse(input: &[u8]) -> Self {
        let parts = pack::split(input, b"%%");
        let (pack, ids) = pack::build(parts[0]);
        let packet = |line: &[u8]| {
            let (text, tail) =
                line.strip_suffix(b"*").map_or((line, &[][..]), |text| (text, &pack));
            let data = [&pack::with_ids(text, &ids), tail].concat();
            match data.strip_prefix(b"=") {
                Some(raw) => raw.to_vec(),
                None => [format!("{:04x}", data.len() + 4).into_bytes(), data].concat(),
            }
        };
        let answer = |part: &&[u8]| {
            // Each `*` repeats the pack, so the lines are bounded.
            let lines = part.split(|byte| *byte == b'\n').filter(|line| !line.is_empty()).take(64);
            lines.map(packet).collect::<Vec<_>>().concat().into()
        };
        Self(parts[1..].iter().take(8).map(answer).collect())
    }
}

impl Transport for Script {
    fn connect(&mut self) -> BoxFuture<'_, Result<Bytes>> {
        ready(Ok(self.0.pop_front().unwrap_or_default())).boxed()
    }

    fn request(&mut self, body: Bytes, _: Version) -> BoxFuture<'_, Result<Bytes>> {
        assert_framed(str::from_utf8(&body).unwrap());
        self.connect()
    }
}

/// Asserts that nothing a server said has broken the packets of a request.
fn assert_framed(mut request: &str) {
    while !request.is_empty() {
        let length = usize::from_str_radix(&request[..4], 16).unwrap();
        let (packet, rest) = request.split_at(length.max(4));
        assert!(length < 2 || packet.find('\n') == Some(length - 1), "{packet:?}");
        request = rest;
    }
}

async fn read_commit(remote: &mut Remote, commit: ObjectId) -> Result<()> {
    remote.fetch_commits(&[commit]).await?;
    let entries = remote.entries(commit, "")?;
    assert!(entries.is_sorted_by_key(|entry| &entry.path));
    for entry in &entries {
        assert!(entry.path.split('/').all(|part| !matches!(part, "" | "." | "..")), "{entry:?}");
    }
    let below = remote.entries(commit, "skills")?;
    assert!(below.iter().all(|entry| entries.contains(entry)));
    assert!(below.is_empty() || remote.folder_id(commit, "skills")?.is_some());

    let files = entries.iter().filter(|entry| entry.kind != EntryKind::Submodule);
    let ids: Vec<_> = files.map(|entry| entry.id).collect();
    let blobs = remote.blobs(&ids).await?;
    assert_eq!(blobs.iter().map(|blob| ObjectId::of_blob(blob)).collect::<Vec<_>>(), ids);
    assert!((1..=3).contains(&remote.fetch_history(commit, 3).await?.len()));
    Ok(())
}

async fn converse(script: Script) -> Result<()> {
    let mut remote = Remote::open(Box::new(script), &limits()).await?;
    let prefixes = ["HEAD".to_owned(), "refs/tags/".to_owned()];
    for found in remote.refs(&prefixes).await?.iter().take(3) {
        assert!(prefixes.iter().any(|prefix| found.name.starts_with(prefix)));
        // A remote is still used after one of its fetches has failed.
        drop(read_commit(&mut remote, found.commit).await.inspect_err(check_error));
    }
    Ok(())
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let outcome = converse(Script::parse(bytes)).now_or_never().expect("the script never waits");
    drop(outcome.inspect_err(check_error));
});
