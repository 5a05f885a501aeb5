//! Verifying a download: the one way to a [`Bundle`].

use std::collections::BTreeMap;

use bytes::Bytes;
use url::Url;

use crate::file::Files;
use crate::{
    Bundle, Code, Diagnostic, Digest, Entry, Error, ErrorKind, File, FilePath, Limit, Limits,
    Proof, Publisher, Result, SkillMd, SkillName, archive, link, looks_like_html, with_lf_endings,
};

/// The unverified bytes that a URL gave: a SKILL.md, a .zip or a .tar.gz.
#[derive(Clone, Debug)]
pub struct Artifact {
    bytes: Bytes,
    served_from: Url,
}

impl Artifact {
    /// The `bytes` that `served_from` answered with.
    pub fn new(bytes: Bytes, served_from: Url) -> Self {
        Self { bytes, served_from }
    }

    /// The files in `bytes`, with nothing verified: for examining a skill, not for installing it.
    pub fn unpack(
        bytes: &Bytes,
        limits: &Limits,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Result<BTreeMap<FilePath, File>> {
        if archive::is_archive(bytes) {
            return archive::unpack(bytes, limits, diagnostics);
        }
        archive::reject_other_formats(bytes)?;
        limits.check(Limit::SkillMdBytes, bytes.len())?;
        Ok(Files::from([(FilePath::skill_md(), File::new(bytes.clone(), false))]))
    }

    /// Checks the hash and the signature that `entry` declares, and only then unpacks and parses.
    pub fn verify(self, entry: &Entry, publisher: &Publisher, limits: &Limits) -> Result<Bundle> {
        if let Some(defect) = entry.defect() {
            return Err(defect.clone());
        }
        let is_archive = archive::is_archive(&self.bytes);
        let mut diagnostics = Vec::new();
        let bytes = check_digest(self.bytes, entry, is_archive, &mut diagnostics)?;
        let in_context = |error: Error| error.context(&entry.url).of_the_site();

        let files = Self::unpack(&bytes, limits, &mut diagnostics).map_err(in_context)?;
        let main = files.get(&FilePath::skill_md()).map(File::bytes).cloned().unwrap_or_default();
        let proof = check_signature(entry, &bytes, &main, files.len(), &mut diagnostics)?;
        let skill_md = SkillMd::parse(&main, limits).map_err(|error| {
            in_context(if is_archive {
                error.context("SKILL.md")
            } else {
                error.context("not a skill")
            })
        })?;
        diagnostics
            .extend(skill_md.diagnostics().iter().map(|remark| remark.clone().in_file("SKILL.md")));

        let name = [
            skill_md.name(),
            Some(entry.name()),
            link::suggested_name(&entry.url).as_deref(),
            entry.url.host_str(),
        ]
        .into_iter()
        .flatten()
        .find_map(SkillName::slug)
        .ok_or_else(|| {
            in_context(Error::new(ErrorKind::InvalidContent, "it has no usable name"))
        })?;
        Ok(Bundle {
            name,
            entry: entry.clone(),
            publisher: publisher.clone(),
            served_from: self.served_from,
            sha256: Digest::of(&bytes),
            proof,
            is_archive,
            files,
            skill_md,
            diagnostics,
        })
    }
}

/// The bytes that have the declared hash: those served or, for a lone SKILL.md, those with LF
/// line endings, because one generator hashes that form.
fn check_digest(
    bytes: Bytes,
    entry: &Entry,
    is_archive: bool,
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<Bytes> {
    let Some(declared) = entry.sha256 else {
        return Ok(bytes);
    };
    let actual = Digest::of(&bytes);
    if actual == declared {
        return Ok(bytes);
    }
    if !is_archive {
        let normalised = with_lf_endings(&bytes);
        if Digest::of(&normalised) == declared {
            let message =
                "the hash matches only with CRLF turned into LF, so that form is installed";
            diagnostics.push(Diagnostic::warning(Code::LineEndings, message));
            return Ok(normalised.into_owned().into());
        }
    }
    let mut error = Error::new(
        ErrorKind::DigestMismatch,
        format!("{} does not have the declared sha256", entry.url),
    )
    .with_detail(format!("declared {declared}"))
    .with_detail(format!("received {actual}"))
    .with_hint("the file or its listing was changed without the other; tell the site's owner");
    if looks_like_html(&bytes) {
        error = error.with_detail("what was received is an HTML page");
    }
    Err(error)
}

fn check_signature(
    entry: &Entry,
    artifact: &[u8],
    skill_md: &[u8],
    file_count: usize,
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<Proof> {
    let unsigned = if entry.sha256.is_some() { Proof::Digest } else { Proof::Undeclared };
    let Some((key, signature)) = &entry.signature else {
        return Ok(unsigned);
    };
    if key.has_signed(skill_md, signature) {
        if file_count == 1 {
            return Ok(Proof::Signed);
        }
        let message = "the signature covers SKILL.md and not the archive's other files";
        diagnostics.push(Diagnostic::warning(Code::PartialSignature, message));
        return Ok(unsigned);
    }
    // No specification says how to sign an archive; over its bytes is the other plain reading.
    if archive::is_archive(artifact) && key.verifies(artifact, signature) {
        let message = "the signature fits the archive, but signed archives are not defined; it counts as unsigned";
        diagnostics.push(Diagnostic::warning(Code::PartialSignature, message));
        return Ok(unsigned);
    }
    Err(Error::new(
        ErrorKind::BadSignature,
        format!("the signature of {} does not verify", entry.url),
    )
    .with_detail(format!("key {key}"))
    .with_hint("the file was changed after it was signed; tell the site's owner"))
}
