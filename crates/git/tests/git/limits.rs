//! Each limit on packs and trees, from both sides.

use gix_pack::data::entry::Header;
use skillfetch_format::{ErrorKind, Limit, Limits, Result};
use skillfetch_git::{ObjectId, read_whole_pack};

use crate::assert_fails;
use crate::pack_builder::{PackBuilder, appending, delta};
use crate::server::{fetched, remote_with};

fn limit(limit: Limit, value: usize) -> Limits {
    Limits::default().with(limit, value as u64)
}

#[track_caller]
fn assert_exceeds<T>(outcome: Result<T>, limit: Limit) {
    assert_eq!(outcome.map(drop).unwrap_err().limit(), Some(limit));
}

#[tokio::test]
async fn a_large_blob_fails_only_when_it_is_asked_for() {
    let (large, doubled) = ([1; 1001], [2; 1200]);
    let mut pack = PackBuilder::default();
    let (small, large_id) = (pack.blob(&[2; 1000]), pack.blob(&large));
    pack.ref_delta(large_id, &delta(&large, &[(0, 5)], b""));
    pack.ref_delta(small, &delta(&[2; 1000], &[(0, 600), (0, 600)], b""));
    let (pack, limits) = (pack.finish(), limit(Limit::UnpackedBytes, 1000));
    for id in [large_id, ObjectId::of_blob(&doubled), ObjectId::of_blob(&large[..5])] {
        let mut remote = remote_with(&pack, &limits).await;
        assert_eq!(remote.blobs(&[small]).await.unwrap()[0].len(), 1000);
        assert_exceeds(remote.blobs(&[id]).await, Limit::UnpackedBytes);
    }
}

#[tokio::test]
async fn a_large_base_is_unpacked_only_for_a_blob_that_needs_it() {
    let large = vec![0; 6 << 20];
    let mut pack = PackBuilder::default();
    let (small, base) = (pack.blob(b"small"), pack.blob(&large));
    pack.ref_delta(base, &delta(&large, &[(0, 2)], b"!"));
    pack.ref_delta(ObjectId::of_blob(b"\0\0!"), &appending(b"\0\0!", b"?"));
    let (pack, derived) = (pack.finish(), ObjectId::of_blob(b"\0\0!?"));

    let mut remote = remote_with(&pack, &limit(Limit::MemoryBytes, 5 << 20)).await;
    assert_eq!(remote.blobs(&[small]).await.unwrap(), ["small"]);
    assert_exceeds(remote.blobs(&[derived]).await, Limit::MemoryBytes);
    // The reason stays the same for a second try.
    assert_exceeds(remote.blobs(&[derived]).await, Limit::MemoryBytes);
    let mut remote = remote_with(&pack, &limit(Limit::MemoryBytes, 7 << 20)).await;
    assert_eq!(remote.blobs(&[derived]).await.unwrap(), ["\0\0!?"]);
}

#[test]
fn a_tree_is_one_object() {
    let mut pack = PackBuilder::default();
    pack.entry(Header::Tree, &[0; 500]);
    let read = |size| read_whole_pack(pack.finish().into(), &limit(Limit::UnpackedBytes, size));
    assert!(read(500).is_ok());
    assert_exceeds(read(499), Limit::UnpackedBytes);
}

#[test]
fn trees_and_requested_blobs_count_as_memory() {
    for header in [Header::Tree, Header::Blob] {
        let mut pack = PackBuilder::default();
        pack.entry(header, &[1; 10_000]);
        pack.entry(header, &[2; 10_000]);
        let needed = pack.finish().len() + 2 * (10_000 + 256);
        let read = |size| read_whole_pack(pack.finish().into(), &limit(Limit::MemoryBytes, size));
        assert!(read(needed).is_ok());
        assert_exceeds(read(needed - 1), Limit::MemoryBytes);
    }
}

#[tokio::test]
async fn what_is_only_hashed_is_bounded_too() {
    for (size, is_allowed) in [(399_000, true), (400_001, false)] {
        let mut pack = PackBuilder::default();
        let blob = pack.blob(&vec![0; size]);
        let outcome = fetched(pack, blob, &limit(Limit::MemoryBytes, 100_000)).await;
        if is_allowed {
            outcome.unwrap();
        } else {
            assert_fails(outcome, ErrorKind::Limit, "unpacks to more than");
        }
    }
}

#[test]
fn a_delta_bomb_is_refused_before_it_is_applied() {
    let base = vec![0; 1 << 20];
    let mut pack = PackBuilder::default();
    let id = pack.blob(&base);
    pack.ref_delta(id, &delta(&base, &vec![(0, base.len()); 100_000], b""));
    assert_exceeds(read_whole_pack(pack.finish().into(), &Limits::default()), Limit::MemoryBytes);
}

/// Walks `levels` of folders that each hold the next under all of `names`.
async fn walk_nested(names: &[&str], levels: usize, limits: &Limits) -> Result<usize> {
    let mut pack = PackBuilder::default();
    let mut tree = pack.tree(&[("100644", "file", ObjectId::of_blob(b""))]);
    for _ in 0..levels {
        tree = pack.tree(&names.iter().map(|name| ("40000", name, tree)).collect::<Vec<_>>());
    }
    let (remote, commit) = fetched(pack, tree, limits).await?;
    remote.entries(commit, "").map(|entries| entries.len())
}

#[tokio::test]
async fn every_visit_to_a_tree_counts() {
    assert_eq!(walk_nested(&["a", "b"], 2, &limit(Limit::TreeEntries, 10)).await, Ok(4));
    let outcome = walk_nested(&["a", "b"], 2, &limit(Limit::TreeEntries, 9)).await;
    assert_exceeds(outcome, Limit::TreeEntries);
    assert_exceeds(walk_nested(&["a", "b"], 60, &Limits::default()).await, Limit::TreeEntries);
}

#[tokio::test]
async fn depth_and_path_bytes_are_bounded() {
    let limits = limit(Limit::TreeEntries, 1000);
    assert_eq!(walk_nested(&["a"], 256, &limits).await, Ok(1));
    assert_fails(walk_nested(&["a"], 257, &limits).await, ErrorKind::Limit, "levels deep");
    let long = "a".repeat(10_000);
    assert_eq!(walk_nested(&[&long], 13, &limits).await, Ok(1));
    assert_fails(walk_nested(&[&long], 14, &limits).await, ErrorKind::Limit, "too long");
}
