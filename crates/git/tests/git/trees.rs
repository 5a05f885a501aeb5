//! Listing a commit's files, and walking its history.

use skillfetch_format::{ErrorKind, Limits};
use skillfetch_git::{EntryKind, ObjectId};

use crate::assert_fails;
use crate::pack_builder::PackBuilder;
use crate::server::{Server, fetched, v2_advertisement, v2_response};

#[tokio::test]
async fn entries_are_sorted_and_keep_their_whole_paths() {
    let id = ObjectId::of_blob(b"");
    let mut pack = PackBuilder::default();
    let inner = pack.tree(&[("100755", "run", id), ("120000", "link", id), ("160000", "m", id)]);
    let root = pack.tree(&[
        ("40000", &b"a"[..], inner),
        ("100644", b"\xff", id),
        ("100664", b"a.md", id),
        ("100644", b".git", id),
        ("100644", b"b\\c", id),
    ]);
    let (remote, commit) = fetched(pack, root, &Limits::default()).await.unwrap();
    let paths = |below| -> Vec<_> {
        remote.entries(commit, below).unwrap().into_iter().map(|entry| entry.path).collect()
    };
    assert_eq!(paths(""), [".git", "a.md", "a/link", "a/m", "a/run", "b\\c", "\u{fffd}"]);
    assert_eq!(paths("a/"), ["a/link", "a/m", "a/run"]);
    for below in ["b", "a.md", "a/m", "a/link", "a/.."] {
        assert!(paths(below).is_empty(), "{below}");
    }
    let kinds: Vec<_> = remote.entries(commit, "a").unwrap().iter().map(|e| e.kind).collect();
    assert_eq!(kinds, [EntryKind::Link, EntryKind::Submodule, EntryKind::Executable]);
}

#[tokio::test]
async fn names_that_git_never_writes_are_unsafe() {
    for (name, words) in
        [("..", "plain"), (".", "plain"), ("", "plain"), ("b/c", "`/`"), ("a", "twice")]
    {
        let id = ObjectId::of_blob(b"");
        let mut pack = PackBuilder::default();
        let folder = pack.tree(&[("100644", "file", id)]);
        let root =
            pack.tree(&[("120000", name, id), ("100644", "a.b", id), ("40000", "a", folder)]);
        let (remote, commit) = fetched(pack, root, &Limits::default()).await.unwrap();
        for below in ["", "a"] {
            assert_fails(remote.entries(commit, below), ErrorKind::UnsafeArchive, words);
        }
    }
}

#[tokio::test]
async fn history_is_newest_first_across_a_merge() {
    let mut pack = PackBuilder::default();
    let tree = pack.tree::<&str>(&[]);
    let root = pack.commit(tree, &[], 1);
    let (older, newer) = (pack.commit(tree, &[root], 2), pack.commit(tree, &[root], 3));
    let merge = pack.commit(tree, &[older, newer], 4);
    let server = Server::new([v2_advertisement(), v2_response(&pack.finish())]);
    let mut remote = server.open().await.unwrap();
    assert_eq!(remote.fetch_history(merge, 0).await.unwrap(), []);
    assert_eq!(remote.fetch_history(merge, u32::MAX).await.unwrap(), [merge, newer, older, root]);
    assert_eq!(remote.fetch_history(merge, 2).await.unwrap(), [merge, newer]);
    assert!(matches!(&server.requests()[..], [only] if only.contains("deepen 2147483647\n")));
}
