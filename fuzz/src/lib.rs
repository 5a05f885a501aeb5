//! What must hold for any input, shared by the targets.

pub mod pack;

use std::path::{Path, PathBuf};

use skillfetch_format::{
    Artifact, Bundle, Diagnostic, Digest, Entry, Error, FilePath, Inspection, Limit, Limits,
    Listing, Proof, Publisher, Result, SkillName, Url,
};
use skillfetch_install::Environment;

/// Where every input is said to come from.
pub fn base() -> Url {
    Url::parse("https://shop.example/docs/llms.txt").unwrap()
}

/// Low enough that a short input can cross them.
pub fn limits() -> Limits {
    (Limits::default().with(Limit::ListedSkills, 20).with(Limit::Files, 20))
        .with(Limit::PathDepth, 6)
        .with(Limit::UnpackedBytes, 64 * 1024)
        .with(Limit::MemoryBytes, 256 * 1024)
        .with(Limit::TreeEntries, 200)
}

/// Asserts that a terminal would show all of `text`, and act on none of it.
pub fn assert_printable(text: &str) {
    let may_be_flag = text.contains('\u{1F3F4}');
    let is_harmful = |c: char| match c {
        '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}' => true,
        '\u{E0000}'..='\u{E007F}' => !may_be_flag,
        _ => c.is_control() && c != '\t',
    };
    assert!(!text.contains(is_harmful), "{text:?}");
}

/// Asserts that `url` is one that may be requested and printed.
pub fn assert_requestable(url: &Url) {
    assert!(matches!(url.scheme(), "http" | "https") && url.has_host(), "{url}");
    assert_eq!((url.username(), url.password(), url.fragment()), ("", None, None));
    assert_printable(url.as_str());
}

/// Asserts that `path` stays inside its folder on every system.
pub fn assert_confined(path: &FilePath) {
    for part in path.as_str().split('/') {
        assert!(!part.is_empty() && !part.ends_with(['.', ' ']), "{path}");
        assert!(!part.contains(['\\', ':']) && !part.eq_ignore_ascii_case(".git"), "{path}");
    }
    assert_printable(path.as_str());
}

/// Asserts that `name` is one plain word.
pub fn assert_portable(name: &SkillName) {
    let text = name.as_str();
    assert!((1..=64).contains(&text.chars().count()) && !text.starts_with('-'), "{text}");
    assert!(
        text.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_' | 0x80..))
    );
    assert_printable(text);
}

/// Asserts that the remarks are printable, and that their positions count from one.
pub fn check_remarks(remarks: &[Diagnostic]) {
    for remark in remarks {
        assert_printable(&remark.to_string());
        assert!(remark.line() != Some(0) && remark.column() != Some(0), "{remark:?}");
    }
}

/// Asserts that `error` gives a cause, and that all of it is printable.
pub fn check_error(error: &Error) {
    assert!(!error.to_string().is_empty());
    assert_printable(&error.to_string());
    error.details().iter().map(String::as_str).chain(error.hint()).for_each(assert_printable);
    check_remarks(error.diagnostics());
}

/// Asserts what holds for a listing of any format.
pub fn check_listing(outcome: Result<Listing>) {
    let Ok(listing) = outcome.inspect_err(check_error) else { return };
    check_remarks(listing.diagnostics());
    listing.index_links().iter().for_each(assert_requestable);
    assert!(listing.skills().len() as u64 <= limits().get(Limit::ListedSkills));
    for entry in listing.skills().iter().chain(listing.other_links()) {
        entry.files().values().chain([entry.url()]).for_each(assert_requestable);
        entry.files().keys().for_each(assert_confined);
        entry.defect().into_iter().for_each(check_error);
    }
    for entry in listing.skills() {
        assert_eq!(listing.skills().iter().filter(|other| other.url() == entry.url()).count(), 1);
        // No listing can get other bytes past a hash or a signature that it mentions.
        if entry.declared_proof() > Proof::Undeclared || entry.defect().is_some() {
            let other = Artifact::new("---\ndescription: Other.\n---\n".into(), base());
            assert!(other.verify(entry, &Publisher::new(base()), &limits()).is_err());
        }
    }
    serde_json::to_string(&listing).unwrap();

    let mut twice = listing.clone();
    twice.merge(listing.clone(), &base());
    let proofs = |listing: &Listing| -> Vec<_> {
        listing.skills().iter().map(|entry| (entry.url().clone(), entry.declared_proof())).collect()
    };
    assert_eq!(proofs(&twice), proofs(&listing));
}

/// Verifies `bytes` as a download, and asserts what holds for any skill that results.
pub fn check_download(bytes: Vec<u8>) {
    let digest = Digest::of(&bytes);
    let outcome = Artifact::new(bytes.into(), base()).verify(
        &Entry::at(&base()),
        &Publisher::new(base()),
        &limits(),
    );
    let Ok(bundle) = outcome.inspect_err(check_error) else { return };
    assert_eq!((bundle.sha256(), bundle.proof()), (digest, Proof::Undeclared));
    check_bundle(&bundle);
    for path in bundle.references(&FilePath::skill_md()).into_iter().flat_map(|one| one.paths) {
        let url = skillfetch_format::beside(&base(), &path).unwrap();
        assert_confined(&path);
        assert!(url.as_str().starts_with("https://shop.example/docs/"), "{url}");
    }
}

/// Asserts what holds for a skill from any source.
pub fn check_bundle(bundle: &Bundle) {
    assert_portable(bundle.name());
    assert!(bundle.files().contains_key(&FilePath::skill_md()));
    assert!(bundle.files().len() as u64 <= limits().get(Limit::Files));
    assert!(bundle.size() as u64 <= limits().get(Limit::UnpackedBytes));
    check_remarks(bundle.diagnostics());
    let folded: Vec<String> =
        bundle.files().keys().map(|path| path.as_str().to_lowercase() + "/").collect();
    for ((path, file), own) in bundle.files().iter().zip(&folded) {
        assert_confined(path);
        assert!(path.components().count() as u64 <= limits().get(Limit::PathDepth));
        assert_eq!(file.digest(), Digest::of(file.bytes()));
        assert_eq!(folded.iter().filter(|other| other.starts_with(own)).count(), 1, "{folded:?}");
    }
    let inspection = bundle.inspect();
    assert_eq!(inspection.findings, bundle.findings());
    assert!(inspection.findings.iter().all(|finding| bundle.files().contains_key(&finding.file)));
    check_inspection(&inspection);
    let read = |path: &FilePath| {
        bundle.files().get(path).map(|file| (file.bytes().clone(), file.is_executable()))
    };
    assert!(
        !bundle.inspect_since(bundle.files().keys(), read).has_new(),
        "a skill is no news to itself"
    );
}

/// Asserts that findings and reach are safe to print.
pub fn check_inspection(inspection: &Inspection) {
    for finding in &inspection.findings {
        assert_printable(&finding.evidence);
    }
    for item in inspection.reach.iter() {
        assert!(!item.name.is_empty() && item.line > 0, "{item:?}");
        assert_printable(&item.name);
    }
}

/// A project and a home of this process's own, below the temporary folder.
pub fn scratch_environment() -> Environment {
    let root: PathBuf =
        std::env::temp_dir().join(format!("skillfetch-fuzz-{}", std::process::id()));
    fs_err::create_dir_all(root.join("project/.git")).unwrap();
    let root = dunce::canonicalize(&root).unwrap();
    Environment::new(root.join("project"), root.join("home"))
}

/// Writes a file, with the folders above it.
pub fn write(path: &Path, bytes: &[u8]) {
    fs_err::create_dir_all(path.parent().unwrap()).unwrap();
    fs_err::write(path, bytes).unwrap();
}
