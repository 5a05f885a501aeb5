//! The verified files of one skill, in memory.

use std::collections::{BTreeMap, HashMap};

use bytes::Bytes;
use url::Url;

use crate::findings::{self, Finding};
use crate::skill_md::references;
use crate::{
    Diagnostic, Digest, Entry, Error, ErrorKind, FilePath, Limit, Limits, Origin, Result,
    SigningKey, SkillMd, SkillName, decode_text, link, named_enum,
};

pub(crate) type Files = BTreeMap<FilePath, File>;

named_enum! {
    /// How far a skill's bytes are proven, from weakest to strongest.
    #[non_exhaustive]
    pub enum Proof {
        /// The listing declares no hash: only the connection vouches for the bytes.
        Undeclared = "undeclared",
        /// The bytes have the sha256 that the listing declares.
        Digest = "digest",
        /// The bytes are signed with the publisher's key.
        Signed = "signed",
    }
}

/// Where the user went for a skill. Its origin is half of the skill's identity.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Publisher(Url);

impl Publisher {
    /// The publisher behind the source at `url`.
    #[doc(hidden)]
    pub fn new(url: Url) -> Self {
        Self(url)
    }

    /// The source, from which the listing can be found again.
    pub fn source(&self) -> &Url {
        &self.0
    }

    /// The source's origin.
    pub fn origin(&self) -> Origin {
        Origin::of(&self.0)
    }
}

/// One file of a skill.
#[derive(Clone, PartialEq, Eq)]
pub struct File {
    bytes: Bytes,
    digest: Digest,
    is_executable: bool,
    url: Option<Url>,
}

impl File {
    pub(crate) fn new(bytes: Bytes, is_executable: bool) -> Self {
        Self { digest: Digest::of(&bytes), bytes, is_executable, url: None }
    }

    /// The content, exactly as it will be written.
    pub fn bytes(&self) -> &Bytes {
        &self.bytes
    }

    /// The content's hash.
    pub fn digest(&self) -> Digest {
        self.digest
    }

    /// Whether it is written with mode 0755 rather than 0644.
    pub fn is_executable(&self) -> bool {
        self.is_executable
    }

    /// The URL of a file that was downloaded on its own, and that no hash or signature covers.
    pub fn uncovered_url(&self) -> Option<&Url> {
        self.url.as_ref()
    }
}

impl std::fmt::Debug for File {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "File({} bytes, {})", self.bytes.len(), self.digest.short())
    }
}

/// A skill that was downloaded and verified. It is made by [`crate::Artifact::verify`].
#[derive(Clone, Debug)]
pub struct Bundle {
    pub(crate) name: SkillName,
    pub(crate) entry: Entry,
    pub(crate) publisher: Publisher,
    pub(crate) served_from: Url,
    pub(crate) sha256: Digest,
    pub(crate) proof: Proof,
    pub(crate) is_archive: bool,
    pub(crate) files: Files,
    pub(crate) skill_md: SkillMd,
    pub(crate) diagnostics: Vec<Diagnostic>,
}

impl Bundle {
    /// The folder's name: the frontmatter's if that is portable, else a slug of it, else the
    /// listing's.
    pub fn name(&self) -> &SkillName {
        &self.name
    }

    /// The entry that the skill was listed as.
    pub fn entry(&self) -> &Entry {
        &self.entry
    }

    /// Who offered it.
    pub fn publisher(&self) -> &Publisher {
        &self.publisher
    }

    /// The URL that answered, after redirects.
    pub fn served_from(&self) -> &Url {
        &self.served_from
    }

    /// The hash of the SKILL.md or the archive.
    pub fn sha256(&self) -> Digest {
        self.sha256
    }

    /// How far the SKILL.md or the archive is proven.
    pub fn proof(&self) -> Proof {
        self.proof
    }

    /// The key that signed the skill.
    pub fn signing_key(&self) -> Option<SigningKey> {
        self.entry.signing_key().filter(|_| self.proof == Proof::Signed)
    }

    /// The signature that the key made.
    #[doc(hidden)]
    pub fn signature(&self) -> Option<crate::Signature> {
        self.entry.signature.map(|(_, signature)| signature).filter(|_| self.proof == Proof::Signed)
    }

    /// The version in the listing, or else in the frontmatter.
    pub fn version(&self) -> Option<String> {
        self.entry.version.clone().or_else(|| self.skill_md.version())
    }

    /// Every file, SKILL.md included.
    pub fn files(&self) -> &BTreeMap<FilePath, File> {
        &self.files
    }

    /// The size of all files together.
    pub fn size(&self) -> usize {
        self.files.values().map(|file| file.bytes.len()).sum()
    }

    /// The parsed SKILL.md.
    pub fn skill_md(&self) -> &SkillMd {
        &self.skill_md
    }

    /// The liberties taken with the download and its SKILL.md.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// What a reviewer should look at. Findings are evidence, not a verdict.
    pub fn findings(&self) -> Vec<Finding> {
        findings::scan(&self.files, Some(&self.skill_md), Some(&self.entry))
    }

    /// Adds a remark about how the skill was downloaded.
    #[doc(hidden)]
    pub fn remark(&mut self, diagnostic: Diagnostic) {
        self.diagnostics.push(diagnostic);
    }

    /// The files in the skill's own folder that the Markdown file `from` links or mentions and
    /// that the bundle lacks. An archive is whole, so it lacks none.
    #[doc(hidden)]
    pub fn missing_references(&self, from: &FilePath) -> Vec<(FilePath, Url)> {
        let Some(file) = self.files.get(from).filter(|_| from.is_markdown() && !self.is_archive)
        else {
            return Vec::new();
        };
        let main = &self.served_from;
        let document = file.url.as_ref().unwrap_or(main);
        (references(&decode_text(&file.bytes), document, main).into_iter())
            .filter(|path| !self.files.contains_key(path))
            .filter_map(|path| link::beside(main, &path).map(|url| (path, url)))
            .collect()
    }

    /// Adds files that were downloaded on their own. No proof covers them.
    #[doc(hidden)]
    pub fn add_uncovered(
        &mut self,
        files: Vec<(FilePath, Url, Bytes)>,
        limits: &Limits,
    ) -> Result<()> {
        let mut all = self.files.clone();
        for (path, url, bytes) in files {
            // Never in the place of a file that is proven.
            all.entry(path).or_insert(File { url: Some(url), ..File::new(bytes, false) });
        }
        check_files(&all, limits)?;
        self.files = all;
        Ok(())
    }
}

/// Checks that `files` are within the limits, and can exist together on every filesystem.
pub(crate) fn check_files(files: &Files, limits: &Limits) -> Result<()> {
    limits.check(Limit::Files, files.len())?;
    limits.check(Limit::UnpackedBytes, files.values().map(|file| file.bytes.len()).sum())?;
    // Every file and every folder above one, with its spelling and whether it is a file.
    let mut taken: HashMap<String, (&str, bool)> = HashMap::new();
    for path in files.keys() {
        limits.check(Limit::PathDepth, path.components().count())?;
        let (text, folded) = (path.as_str(), path.folded());
        let ends = |text: &str| {
            text.match_indices('/').map(|(end, _)| end).chain([text.len()]).collect::<Vec<_>>()
        };
        for (end, folded_end) in ends(text).into_iter().zip(ends(&folded)) {
            let claim = (&text[..end], end == text.len());
            let first = *taken.entry(folded[..folded_end].to_owned()).or_insert(claim);
            if first != claim {
                let message = format!("`{}` and `{path}` collide on some filesystems", first.0);
                return Err(Error::new(ErrorKind::UnsafeArchive, message));
            }
        }
    }
    Ok(())
}
