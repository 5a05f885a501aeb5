//! What is asked of a server, and what is made of its answers.

use skillfetch_format::ErrorKind;
use skillfetch_git::{ObjectId, Ref};

use crate::assert_fails;
use crate::pack_builder::PackBuilder;
use crate::server::{
    DELIMITER, FLUSH, Server, in_bands, lines, packet, v2_advertisement, v2_response,
};

const SERVICE: &str = "# service=git-upload-pack";

fn id(digit: &str) -> ObjectId {
    digit.repeat(40).parse().unwrap()
}

fn text(parts: &[&str]) -> String {
    String::from_utf8(lines(parts)).unwrap()
}

fn v0_advertisement(capabilities: &str) -> Vec<u8> {
    lines(&[&format!("{} HEAD\0{capabilities}", id("1")), FLUSH])
}

#[tokio::test]
async fn a_filter_is_used_only_if_blobs_can_be_had_later() {
    for (advertisement, can_filter) in [
        (v2_advertisement(), true),
        ([lines(&[SERVICE, FLUSH]), v2_advertisement()].concat(), true),
        ([lines(&[SERVICE]), v2_advertisement()].concat(), true),
        (lines(&["version 2", "fetch=shallow", "filter", FLUSH]), false),
        (v0_advertisement("filter allow-tip-sha1-in-want"), false),
        (v0_advertisement("filter allow-reachable-sha1-in-want"), true),
    ] {
        let server = Server::new([advertisement]);
        let mut remote = server.open().await.unwrap();
        assert_eq!(remote.can_filter(), can_filter);
        remote.fetch_commits(&[id("1")]).await.unwrap_err();
        assert_eq!(server.requests()[0].contains("filter"), can_filter);
    }
}

#[tokio::test]
async fn other_answers_than_an_advertisement_are_named() {
    let sha256 = format!("{} HEAD\0object-format=sha256", "1".repeat(64));
    for (answer, kind, words) in [
        (b"\n<!DOCTYPE html><p>Sign in".to_vec(), ErrorKind::HtmlPage, "web page"),
        (format!("{}\trefs/heads/main\n", id("0")).into(), ErrorKind::InvalidContent, "dumb"),
        (Vec::new(), ErrorKind::InvalidContent, "dumb"),
        (b"{\"error\": 1}".to_vec(), ErrorKind::InvalidContent, "not in git's protocol"),
        (
            lines(&["version 2", "object-format=sha256", FLUSH]),
            ErrorKind::InvalidContent,
            "SHA-256",
        ),
        (lines(&[&sha256, FLUSH]), ErrorKind::InvalidContent, "SHA-256"),
        (lines(&["version 2"]), ErrorKind::Truncated, "ended before"),
        (lines(&["ERR Repository not found"]), ErrorKind::NotFound, "Repository not found"),
        (lines(&["ERR access denied\x1b[2J"]), ErrorKind::Blocked, "denied\\u{1b}"),
    ] {
        assert_fails(Server::new([answer]).open().await, kind, words);
    }
}

#[tokio::test]
async fn refs_are_peeled_and_filtered_in_both_versions() {
    let (head, tag, commit) = (id("1"), id("2"), id("3"));
    let v0 = Server::new([lines(&[
        "version 1",
        &format!("{head} HEAD\0shallow"),
        &format!("{tag} refs/tags/v1"),
        &format!("{commit} refs/tags/v1^{{}}"),
        &format!("shallow {head}"),
        FLUSH,
    ])]);
    let listed =
        lines(&[&format!("{head} HEAD"), &format!("{tag} refs/tags/v1 peeled:{commit}"), FLUSH]);
    let v2 = Server::new([v2_advertisement(), listed]);
    for server in [&v0, &v2] {
        let refs = server.open().await.unwrap().refs(&["refs/tags/".to_owned()]).await.unwrap();
        assert_eq!(refs, [Ref { name: "refs/tags/v1".to_owned(), commit }]);
    }
    assert!(v0.requests().is_empty());
    let request = text(&["command=ls-refs", DELIMITER, "peel", "ref-prefix refs/tags/", FLUSH]);
    assert_eq!(v2.requests(), [request]);
}

#[tokio::test]
async fn a_prefix_cannot_break_its_line() {
    let mut remote = Server::new([v2_advertisement()]).open().await.unwrap();
    for prefix in ["a\nb".to_owned(), "a".repeat(70_000)] {
        assert_eq!(remote.refs(&[prefix]).await.unwrap_err().kind(), ErrorKind::Usage);
    }
}

#[tokio::test]
async fn nothing_is_asked_for_twice() {
    let mut pack = PackBuilder::default();
    let (a, b) = (pack.blob(b"a"), pack.blob(b"b"));
    let commit = pack.commit(a, &[], 1);
    let server = Server::new([v2_advertisement(), v2_response(&pack.finish())]);
    let mut remote = server.open().await.unwrap();
    remote.fetch_commits(&[commit, commit]).await.unwrap();
    remote.fetch_commits(&[commit]).await.unwrap();
    // Spawning proves that the remote and its future are `Send`.
    let blobs = tokio::spawn(async move { remote.blobs(&[b, a, b]).await });
    assert_eq!(blobs.await.unwrap().unwrap(), ["b", "a", "b"]);
    let start = text(&["command=fetch", DELIMITER, "ofs-delta", "no-progress"]);
    let rest = text(&[&format!("want {commit}"), "deepen 1", "filter blob:none", "done", FLUSH]);
    assert_eq!(server.requests(), [start + &rest]);
}

#[tokio::test]
async fn version_0_asks_only_for_what_is_advertised() {
    let mut pack = PackBuilder::default();
    let commit = pack.commit(id("1"), &[], 1);
    let (pack, want) = (pack.finish(), format!("want {commit}"));
    let shallow = lines(&[&format!("shallow {commit}"), FLUSH, "NAK"]);
    for (capabilities, response, request) in [
        ("thin-pack", [lines(&["NAK"]), pack.clone()], text(&[&want, FLUSH, "done"])),
        (
            "shallow side-band side-band-64k",
            [shallow, in_bands(&pack, 7)],
            text(&[&format!("{want} side-band-64k shallow"), "deepen 1", FLUSH, "done"]),
        ),
    ] {
        let server = Server::new([v0_advertisement(capabilities), response.concat()]);
        server.open().await.unwrap().fetch_commits(&[commit]).await.unwrap();
        assert_eq!(server.requests(), [request]);
    }
}

#[tokio::test]
async fn a_failed_fetch_gives_the_servers_words() {
    let begun = [lines(&["packfile"]), packet(b"\x01PACK")].concat();
    for (response, kind, words) in [
        (lines(&["ERR upload-pack: not our ref 11"]), ErrorKind::NotFound, "not our ref 11"),
        (lines(&["ERR want 11 not valid"]), ErrorKind::NotFound, "not valid"),
        ([begun.clone(), packet(b"\x03disk full")].concat(), ErrorKind::HttpStatus, "disk full"),
        (begun, ErrorKind::Truncated, "ended before"),
        (lines(&["hello", FLUSH]), ErrorKind::InvalidContent, "not in git's protocol"),
    ] {
        let mut remote = Server::new([v2_advertisement(), response]).open().await.unwrap();
        assert_fails(remote.fetch_commits(&[id("1")]).await, kind, words);
    }
}
