//! Deltas, and packs that are cut off or corrupt.

use gix_object::Kind;
use gix_pack::data::entry::Header;
use skillfetch_format::{ErrorKind, Limits, Result};
use skillfetch_git::{ObjectId, read_whole_pack};

use crate::assert_fails;
use crate::pack_builder::{PackBuilder, appending, id_of, tree, with_checksum};
use crate::server::{fetched, remote_with};

fn read(pack: Vec<u8>) -> Result<usize> {
    read_whole_pack(pack.into(), &Limits::default()).map(|blobs| blobs.len())
}

fn with_delta(base: &[u8], delta: &[u8]) -> Vec<u8> {
    let mut pack = PackBuilder::default();
    let position = pack.entry(Header::Blob, base);
    pack.offset_delta(position, delta);
    pack.finish()
}

#[test]
fn ids_are_those_of_git() {
    let empty = "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391";
    assert_eq!(ObjectId::of_blob(b"").to_string(), empty);
    assert_eq!(empty.to_uppercase().parse(), Ok(ObjectId::of_blob(b"")));
    for text in ["", &empty[1..], &"g".repeat(40), &"é".repeat(20), &"a".repeat(64)] {
        assert!(text.parse::<ObjectId>().is_err(), "{text}");
    }
}

#[tokio::test]
async fn a_long_chain_of_deltas_needs_no_deep_stack() {
    let content = |number: u32| number.to_string().into_bytes();
    let mut pack = PackBuilder::default();
    let mut position = pack.entry(Header::Blob, &content(0));
    for number in 1..=20_000 {
        let delta = crate::pack_builder::delta(&content(number - 1), &[], &content(number));
        position = pack.offset_delta(position, &delta);
    }
    let mut remote = remote_with(&pack.finish(), &Limits::default()).await;
    assert_eq!(remote.blobs(&[ObjectId::of_blob(b"20000")]).await.unwrap(), ["20000"]);
}

#[tokio::test]
async fn a_tree_can_be_a_delta_that_comes_before_its_base() {
    let blob = ObjectId::of_blob(b"");
    let (first, second) = (tree(&[("100644", "a", blob)]), tree(&[("100644", "b", blob)]));
    let mut pack = PackBuilder::default();
    pack.ref_delta(id_of(Kind::Tree, &first), &appending(&first, &second));
    pack.entry(Header::Tree, &first);
    let root = id_of(Kind::Tree, &[first, second].concat());
    let (remote, commit) = fetched(pack, root, &Limits::default()).await.unwrap();
    assert_eq!(remote.entries(commit, "").unwrap().len(), 2);
}

#[test]
fn a_copy_without_a_length_takes_64_kib() {
    assert_eq!(read(with_delta(&vec![7; 0x1_0001], b"\x81\x80\x04\x80\x80\x04\x80")), Ok(2));
}

#[test]
fn a_delta_that_repeats_its_base_is_no_cycle() {
    let mut pack = PackBuilder::default();
    pack.ref_delta(ObjectId::of_blob(b"same"), &appending(b"same", b""));
    pack.blob(b"same");
    assert_eq!(read(pack.finish()), Ok(1));
}

#[test]
fn a_delta_must_fit_its_base() {
    for delta in [
        &b""[..],
        b"\x04\x01\x01a",
        b"\x03\x02\x01a",
        b"\x03\x01\x02ab",
        b"\x03\x02\x02a",
        b"\x03\x00\x00",
        b"\x03\x04\x90\x04",
        b"\x03\x01\x91\x03\x01",
        b"\x03\x01\x91",
        b"\x03\xff\xff\xff\xff\xff\xff\xff\xff\x7f\x01a",
        b"\x03\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01",
    ] {
        assert_fails(read(with_delta(b"abc", delta)), ErrorKind::InvalidContent, "does not fit");
    }
}

#[test]
fn a_pack_that_is_cut_anywhere_is_truncated() {
    let mut pack = PackBuilder::default();
    let base = pack.blob(b"a file that is long enough to be cut in its middle");
    pack.ref_delta(base, &appending(b"a file that is long enough to be cut in its middle", b"!"));
    let pack = pack.finish();
    for length in 0..pack.len() {
        assert_fails(read(pack[..length].to_vec()), ErrorKind::Truncated, "ended before");
    }
}

#[test]
fn corruption_is_named() {
    let build = |add: &dyn Fn(&mut PackBuilder) -> usize| {
        let mut pack = PackBuilder::default();
        pack.blob(b"abc");
        add(&mut pack);
        pack.finish()
    };
    let valid = build(&|_| 0);
    let (body, _) = valid.split_at(valid.len() - 20);
    let patched = |position: usize, byte| {
        let mut body = body.to_vec();
        body[position] = byte;
        with_checksum(body)
    };
    let delta = appending(b"abc", b"d");
    for (pack, words) in [
        ([body, &[0; 20]].concat(), "checksum"),
        ([&valid[..], b"more"].concat(), "checksum"),
        (patched(7, 9), "header is unknown"),
        (patched(12, 0x53), "header cannot be read"),
        (patched(13, 0), "cannot be inflated"),
        (build(&|pack| pack.declare(Header::Blob, 2, b"abc")), "declared size"),
        (build(&|pack| pack.declare(Header::Tree, 200 << 20, b"abc")), "declared size"),
        (build(&|pack| pack.offset_delta(1, &delta)), "no object begins"),
        (build(&|pack| pack.ref_delta(ObjectId::of_blob(b"x"), &delta)), "base of a delta"),
    ] {
        assert_fails(read(pack), ErrorKind::InvalidContent, words);
    }
}

#[tokio::test]
async fn an_omitted_object_is_named() {
    let (absent, limits) = (ObjectId::of_blob(b"absent"), Limits::default());
    let (mut remote, commit) = fetched(PackBuilder::default(), absent, &limits).await.unwrap();
    let kind = ErrorKind::InvalidContent;
    assert_fails(remote.entries(commit, ""), kind, &format!("did not send the tree {absent}"));
    assert_fails(remote.blobs(&[absent]).await, kind, "did not send the blob");
    assert_fails(remote.blobs(&[commit]).await, kind, "is a commit, not a blob");
    let mut remote = remote_with(&PackBuilder::default().finish(), &limits).await;
    assert_fails(remote.fetch_commits(&[absent]).await, kind, "did not send the commit");
}
