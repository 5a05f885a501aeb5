//! Verifying a site's download: the one way to a [`Bundle`] that has a proof.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use bytes::Bytes;
use url::Url;

use crate::archive::Unpacked;
use crate::file::Files;
use crate::{
    Bundle, Code, Container, Diagnostic, Digest, Entry, Error, ErrorKind, File, FilePath, FileTree,
    Limit, Limits, Listing, Place, Proof, Publisher, Result, Selection, archive, looks_like_html,
    with_lf_endings,
};

/// The unverified bytes that a URL gave: a SKILL.md, a .zip or a .tar.gz. An archive may hold many
/// skills, so clones share the work of hashing and unpacking it.
#[derive(Clone, Debug)]
pub struct Artifact {
    bytes: Bytes,
    served_from: Url,
    digest: Arc<OnceLock<Digest>>,
    unpacked: Arc<OnceLock<Result<Unpacked>>>,
}

impl Artifact {
    /// The `bytes` that `served_from` answered with.
    pub fn new(bytes: Bytes, served_from: Url) -> Self {
        Self { bytes, served_from, digest: Arc::default(), unpacked: Arc::default() }
    }

    /// The bytes.
    pub fn bytes(&self) -> &Bytes {
        &self.bytes
    }

    /// The URL that answered.
    pub fn served_from(&self) -> &Url {
        &self.served_from
    }

    /// The files in `bytes`, with nothing verified: for examining a skill, not for installing it.
    pub fn unpack(
        bytes: &Bytes,
        limits: &Limits,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Result<BTreeMap<FilePath, File>> {
        if archive::is_archive(bytes) {
            return archive::unpack(bytes, limits)?.root_files(limits, diagnostics);
        }
        archive::reject_other_formats(bytes)?;
        limits.check(Limit::SkillMdBytes, bytes.len())?;
        Ok(Files::from([(FilePath::skill_md(), File::new(bytes.clone(), false))]))
    }

    /// The tree of the archive in `bytes`, with what `selection` is in it.
    pub fn into_tree(
        bytes: &[u8],
        selection: &Selection,
        limits: &Limits,
    ) -> Result<(FileTree, Selection)> {
        let unpacked = archive::unpack(bytes, limits)?;
        let selection = unpacked.without_wrapper(selection);
        Ok((unpacked.tree, selection))
    }

    /// The skills of the archive at `url`, unless it is just one skill or none, or cannot be read.
    pub fn list(
        &self,
        url: &Url,
        selection: &Selection,
        limits: &Limits,
    ) -> Option<Result<Listing>> {
        let unpacked = archive::is_archive(&self.bytes).then(|| self.unpacked(limits))?.ok()?;
        let is_plain = unpacked.is_one_skill() || unpacked.tree.skill_folders().next().is_none();
        (!is_plain || !selection.path.is_root() || selection.is_full_depth)
            .then(|| unpacked.list(&Container::Archive(url.clone()), selection, limits))
    }

    fn unpacked(&self, limits: &Limits) -> Result<&Unpacked> {
        self.unpacked
            .get_or_init(|| archive::unpack(&self.bytes, limits))
            .as_ref()
            .map_err(Error::clone)
    }

    /// Checks the hash and the signature that `entry` declares, and only then unpacks and parses.
    pub fn verify(self, entry: &Entry, publisher: &Publisher, limits: &Limits) -> Result<Bundle> {
        if let Some(defect) = entry.defect() {
            return Err(defect.clone());
        }
        let is_archive = archive::is_archive(&self.bytes);
        let mut diagnostics = Vec::new();
        let actual = *self.digest.get_or_init(|| Digest::of(&self.bytes));
        let bytes = check_digest(self.bytes.clone(), actual, entry, is_archive, &mut diagnostics)?;
        let in_context = |error: Error| error.context(&entry.url).of_the_site();

        let files = if is_archive {
            self.unpacked(limits).and_then(|all| all.files_for(entry, limits, &mut diagnostics))
        } else {
            Self::unpack(&bytes, limits, &mut diagnostics)
        };
        let files = files.map_err(in_context)?;
        let main = files.get(&FilePath::skill_md()).map(File::bytes).cloned().unwrap_or_default();
        let proof = check_signature(entry, &bytes, &main, files.len(), &mut diagnostics)?;
        let what = if is_archive { "SKILL.md" } else { "not a skill" };
        let bundle = Bundle::of_files(files, entry, publisher, diagnostics, limits, what)
            .map_err(in_context)?;
        // Only a lock gives a hash with no listing.
        let is_locked = entry.place == Place::Direct && entry.sha256.is_some();
        let unpacked = self.unpacked.get().and_then(|all| all.as_ref().ok());
        let one_skill = unpacked.filter(|all| is_locked && all.is_one_skill());
        let mut bundle = Bundle {
            litter: one_skill.map(Unpacked::litter).unwrap_or_default(),
            served_from: self.served_from,
            sha256: entry.sha256.unwrap_or(actual),
            proof,
            is_whole: is_archive,
            ..bundle
        };
        // What a lone SKILL.md lacks is known only once its linked files were asked for.
        if is_archive {
            bundle.name_missing(|_| false);
        }
        Ok(bundle)
    }
}

/// The bytes that have the declared hash: those served or, for a lone SKILL.md, those with LF
/// line endings, because one generator hashes that form.
fn check_digest(
    bytes: Bytes,
    actual: Digest,
    entry: &Entry,
    is_archive: bool,
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<Bytes> {
    let Some(declared) = entry.sha256 else {
        return Ok(bytes);
    };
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
