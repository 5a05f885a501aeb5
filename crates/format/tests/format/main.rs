//! The parsers and the verification, through the crate's public API.

#![allow(clippy::unwrap_used, reason = "a test's helper reports by panicking")]

mod archive;
mod findings;
mod index;
mod llms_txt;
mod properties;
mod reach;
mod skill_md;
mod source;
mod startup;
mod unreadable;

use skillfetch_format::{
    Artifact, Bundle, Diagnostic, Entry, Inspection, Limits, Listing, Publisher, Result, Url,
};

const HASH: &str = "00112233445566778899aabbccddeeff00112233445566778899aabbccddeeff";

fn url(path: &str) -> Url {
    Url::parse("https://shop.example/").unwrap().join(path).unwrap()
}

fn llms_txt(text: impl AsRef<[u8]>) -> Listing {
    Listing::from_llms_txt(text.as_ref(), &url("/docs/llms.txt"), &Limits::default()).unwrap()
}

fn verify_within(bytes: impl Into<Vec<u8>>, limits: &Limits) -> Result<Bundle> {
    let artifact = Artifact::new(bytes.into().into(), url("/skills/a"));
    artifact.verify(&Entry::at(&url("/skills/a")), &Publisher::new(url("/")), limits)
}

fn verify(bytes: impl Into<Vec<u8>>) -> Result<Bundle> {
    verify_within(bytes, &Limits::default())
}

fn inspect<Content: AsRef<[u8]>>(files: &[(&str, Content)]) -> Inspection {
    let file = |(path, content): &(&str, Content)| {
        (path.parse().unwrap(), content.as_ref().to_vec().into(), false)
    };
    Inspection::of_files(files.iter().map(file).collect(), None)
}

/// Each finding in `files`, as `KIND FILE:LINE EVIDENCE`.
fn findings_in<Content: AsRef<[u8]>>(files: &[(&str, Content)]) -> Vec<String> {
    let shown = inspect(files).findings.into_iter().map(|finding| {
        let line = finding.line.map(|line| format!(":{line}")).unwrap_or_default();
        format!("{} {}{line} {}", finding.kind, finding.file, finding.evidence)
    });
    shown.collect()
}

fn codes(diagnostics: &[Diagnostic]) -> Vec<&'static str> {
    diagnostics.iter().map(|remark| remark.code().as_str()).collect()
}

fn paths(entries: &[Entry]) -> Vec<&str> {
    entries.iter().map(|entry| entry.url().path()).collect()
}
