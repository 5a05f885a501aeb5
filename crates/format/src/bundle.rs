//! The verified files of one skill, in memory.

use std::collections::BTreeMap;

use bytes::Bytes;
use url::Url;

use crate::file::{Files, check_files};
use crate::{
    Diagnostic, Digest, Entry, File, FilePath, Limits, Proof, Publisher, Result, SigningKey,
    SkillMd, SkillName, link,
};

/// A skill that was downloaded and verified.
#[derive(Clone, Debug)]
pub struct Bundle {
    pub(crate) name: SkillName,
    pub(crate) entry: Entry,
    pub(crate) publisher: Publisher,
    pub(crate) served_from: Url,
    pub(crate) sha256: Digest,
    pub(crate) proof: Proof,
    /// Whether it came with all its files, as from an archive.
    pub(crate) is_whole: bool,
    pub(crate) files: Files,
    /// The litter of an archive that was downloaded for a lock; see [`Self::keep_litter`].
    pub(crate) litter: Files,
    pub(crate) skill_md: SkillMd,
    pub(crate) diagnostics: Vec<Diagnostic>,
    /// Those of the diagnostics that no longer hold once the skill of that name is installed too.
    pub(crate) sibling_remarks: Vec<(String, Diagnostic)>,
}

impl Bundle {
    /// The skill that `files` are, with no proof. A fault of its main file is put down to `what`.
    pub(crate) fn of_files(
        files: Files,
        entry: &Entry,
        publisher: &Publisher,
        mut diagnostics: Vec<Diagnostic>,
        limits: &Limits,
        what: &str,
    ) -> Result<Self> {
        let main = files.get(&FilePath::skill_md()).map(File::bytes).cloned().unwrap_or_default();
        let skill_md = SkillMd::parse(&main, limits).map_err(|error| error.context(what))?;
        diagnostics
            .extend(skill_md.diagnostics().iter().map(|remark| remark.clone().in_file("SKILL.md")));
        let name = folder_name(&skill_md, entry)?;
        Ok(Self {
            name,
            entry: entry.clone(),
            publisher: publisher.clone(),
            served_from: entry.url.clone(),
            sha256: Digest::of(&main),
            proof: Proof::Undeclared,
            is_whole: true,
            files,
            litter: Files::new(),
            skill_md,
            diagnostics,
            sibling_remarks: Vec::new(),
        })
    }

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

    /// The hash of the archive, or else of the SKILL.md.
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

    /// Its `skill.oms.sig`, unless that is only a file that a lone SKILL.md happens to link. The planner checks it.
    #[doc(hidden)]
    pub fn whole_signature(&self) -> Option<&File> {
        let path = FilePath::whole_signature();
        self.files.get(&path).filter(|_| self.is_whole || self.entry.files().contains_key(&path))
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
        self.files.values().map(|file| file.bytes().len()).sum()
    }

    /// The parsed SKILL.md.
    pub fn skill_md(&self) -> &SkillMd {
        &self.skill_md
    }

    /// The liberties taken with the download and its SKILL.md.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// Adds a remark about how the skill was downloaded.
    #[doc(hidden)]
    pub fn remark(&mut self, diagnostic: Diagnostic) {
        self.diagnostics.push(diagnostic);
    }

    /// Takes back the litter that a lock lists. The first release installed files such as
    /// `Thumbs.db`, and its locks must still sync.
    #[doc(hidden)]
    pub fn keep_litter(&mut self, is_locked: impl Fn(&FilePath) -> bool) {
        let litter = std::mem::take(&mut self.litter);
        self.files.extend(litter.into_iter().filter(|(path, _)| is_locked(path)));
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
            all.entry(path).or_insert(File::linked(bytes, url));
        }
        check_files(&all, limits)?;
        self.files = all;
        Ok(())
    }
}

fn folder_name(skill: &SkillMd, entry: &Entry) -> Result<SkillName> {
    // An entry that nothing else names is called like its host, which a skill with a name never is.
    let listed = Some(entry.name())
        .filter(|name| skill.name().is_none() || Some(*name) != entry.url.host_str());
    let suggested = link::suggested_name(&entry.url);
    let names = [skill.name(), listed, suggested.as_deref()];
    if let Some(name) = names.into_iter().flatten().find_map(SkillName::for_folder) {
        return Ok(name);
    }
    // A name such as `🚀` has no letter. Its hash still tells it from others.
    format!("skill-{}", Digest::of(skill.name().unwrap_or(entry.name()).as_bytes()).short()).parse()
}
