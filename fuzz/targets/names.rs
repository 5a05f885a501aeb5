//! Names, paths, digests, typed URLs, sources, and text on its way to a terminal.

#![no_main]

use skillfetch_format::{
    CommitId, Digest, Entry, FilePath, GITHUB, GitRef, Origin, Publisher, Repository, SigningKey,
    SkillName, Source, SourceKind, TreePath, Url, visible,
};
use skillfetch_fuzz::{
    assert_confined, assert_portable, assert_printable, assert_requestable, check_error,
};

/// Asserts that what `text` parses to is written in a form that parses to the same.
fn round_trip<T>(text: &str) -> Option<T>
where
    T: std::str::FromStr<Err = skillfetch_format::Error> + ToString + PartialEq + std::fmt::Debug,
{
    let value = text.parse::<T>().inspect_err(check_error).ok()?;
    assert_eq!(value.to_string().parse::<T>().as_ref(), Ok(&value));
    Some(value)
}

/// Asserts that no part of `repository` is a password, or could pass for an option of ssh or git.
fn check_repository(repository: &Repository) {
    let url = repository.url();
    assert_eq!(repository.origin().as_str().parse(), Ok(repository.origin()));
    assert!(matches!(url.scheme(), "http" | "https" | "ssh" | "file"), "{url}");
    assert_eq!((url.password(), url.query(), url.fragment()), (None, None, None));
    if url.scheme() == "ssh" {
        let parts = [url.username(), url.host_str().unwrap(), &repository.ssh_path()];
        assert!(!parts.iter().any(|part| part.starts_with('-')), "{parts:?}");
    }
}

fn check_source(outcome: skillfetch_format::Result<Source>) {
    let Ok(source) = outcome.inspect_err(check_error) else { return };
    assert!(source.selection().path.as_str().split('/').all(|part| part != ".."));
    // A client resolves the dots of a path before it does anything else.
    if source.local_path().is_some_and(|path| path.iter().any(|part| part == "..")) {
        return;
    }
    // Keys and approvals are stored under this name.
    let publisher = Publisher::of(source.clone());
    let stored = serde_json::to_value(&publisher).unwrap();
    assert_eq!(serde_json::from_value::<Publisher>(stored).ok(), Some(publisher));
    if let SourceKind::Git(git) = source.kind() {
        check_repository(&git.repository);
        // Hints show this form. An scp address has no escapes, so an odd one cannot be typed again.
        if git.repository.to_string().starts_with(&format!("{}://", git.repository.url().scheme()))
        {
            let read: Source = source.to_string().parse().unwrap();
            let SourceKind::Git(again) = read.kind() else { panic!("{source} is no repository") };
            assert_eq!((&again.repository, &again.reference), (&git.repository, &git.reference));
            assert_eq!(read.selection(), source.selection());
        }
    }
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let shown = visible(text);
    assert_printable(&shown);
    assert_eq!(visible(&shown), shown);

    round_trip::<SkillName>(text).iter().chain(&SkillName::slug(text)).for_each(assert_portable);
    round_trip::<FilePath>(text).iter().for_each(assert_confined);
    round_trip::<Digest>(text);
    round_trip::<SigningKey>(text);
    round_trip::<Origin>(text);
    round_trip::<CommitId>(text);
    round_trip::<GitRef>(text);
    round_trip::<TreePath>(text);
    round_trip::<Repository>(text).iter().for_each(check_repository);
    check_source(text.parse());
    Source::shorthand(text, GITHUB).into_iter().for_each(|(_, source)| check_source(source));
    if let Ok(url) = Origin::parse_typed_url(text) {
        assert_requestable(&url);
        // The lock records it, and `update` reads it as if it were typed.
        assert_eq!(
            Origin::parse_typed_url(url.as_str()).as_ref().map(Url::as_str),
            Ok(url.as_str())
        );
        Entry::from_direct_url(&url).iter().map(Entry::url).for_each(assert_requestable);
    }
});
