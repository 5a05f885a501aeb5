//! Working out the changes that bring a site's folder up to date.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use bytes::Bytes;
use skillfetch_format::{Code, Digest, Error, ErrorKind, Limit, Result, SigningKey, decode_text};

use super::index::Index;
use super::ownership::{Ownership, by_name};
use super::signing::Signer;
use super::sources::{Skill, Sources};
use super::{Change, Generator, Publication, Published, Signing, archive, llms_txt};
use crate::{Problem, disk, exposure, layout, problem, skill_folder, staging};

pub(super) fn make(generator: &Generator) -> Result<Publication> {
    let Generator { site, signing, may_replace_key, rules, .. } = generator;
    let mut plan = Plan { generator, publication: Publication::default() };
    let private_key = signing.private_key(site)?;
    plan.problems().extend(exposure::exposed_in(site));
    let skills = plan.skills()?;
    let old_index = plan.existing(layout::INDEX, Limit::ListingBytes)?;
    let label = plan.label(layout::INDEX);
    if let Some(mut index) =
        Index::read(&label, old_index.as_deref(), &rules.limits, plan.problems())
    {
        // Deleting the index must not end the signing, which clients have pinned.
        let old_key = match old_index {
            Some(_) => index.key(plan.problems()),
            None => plan.key_in_file()?.1,
        };
        let signer =
            Signer::new(signing, private_key.as_ref(), old_key, *may_replace_key, &rules.limits)?;
        plan.site(&skills, &mut index, &signer, old_index.as_deref())?;
    }
    if let (Signing::NewKey(path), Some(key)) = (signing, private_key) {
        plan.publication.new_key = Some((path.clone(), key));
    }
    if plan.problems().iter().any(Problem::is_error) {
        plan.publication.changes.clear();
        plan.publication.skills.clear();
    }
    problem::arrange(plan.problems());
    Ok(plan.publication)
}

struct Plan<'a> {
    generator: &'a Generator,
    publication: Publication,
}

impl Plan<'_> {
    fn problems(&mut self) -> &mut Vec<Problem> {
        &mut self.publication.problems
    }

    fn label(&self, path: &str) -> String {
        disk::label(&self.generator.site.join(path))
    }

    fn report(&mut self, path: &str, problem: Problem) {
        let label = self.label(path);
        self.problems().push(problem.in_file(&label));
    }

    /// The file that the site's `path` stands for. A link is written through, but never out of the site.
    fn destination(&self, path: &str) -> Result<PathBuf> {
        let site = &self.generator.site;
        let destination = disk::resolve(&site.join(path))?;
        let is_odd = destination.symlink_metadata().is_ok_and(|file| !file.is_file());
        if is_odd || !destination.starts_with(disk::resolve(site)?) {
            let message =
                format!("{} is not a plain file inside the site's folder", self.label(path));
            return Err(Error::new(ErrorKind::Conflict, message)
                .with_hint("move it away, or put the file itself there"));
        }
        Ok(destination)
    }

    fn existing(&self, path: &str, limit: Limit) -> Result<Option<Bytes>> {
        let destination = self.destination(path)?;
        let read = || disk::read(&destination, limit, &self.generator.rules.limits);
        destination.exists().then(read).transpose().map_err(|error| error.context(self.label(path)))
    }

    fn change(&mut self, path: &str, before: Option<&[u8]>, after: Option<&[u8]>) -> Result<()> {
        if before != after {
            let (label, destination) = (self.label(path), self.destination(path)?);
            let before = before.map(Digest::of);
            let after = after.map(|after| self.publication.spool.push(after)).transpose()?;
            self.publication.changes.push(Change { label, destination, before, after });
        }
        Ok(())
    }

    /// Reads the skills and plans their archives. Each comes with the hash that it is listed with.
    fn skills(&mut self) -> Result<Vec<(Skill, Digest)>> {
        let Generator { site, rules, .. } = self.generator;
        let sources = Sources::find(site, rules, self.problems())?;
        let mut skills = Vec::new();
        for folder in &sources.folders {
            let Some((skill, packed)) = sources.read(folder, rules, self.problems()) else {
                continue;
            };
            let digest = match packed {
                Some(packed) => self.archive(skill.name.as_str(), &packed)?,
                None => skill.main_digest,
            };
            skills.push((skill, digest));
        }
        Ok(skills)
    }

    /// Plans the changes in an order in which no listing ever links a file that is not there. The
    /// index comes after llms.txt, because its record tells which of those entries are ours.
    fn site(
        &mut self,
        skills: &[(Skill, Digest)],
        index: &mut Index,
        signer: &Signer<'_>,
        old_index: Option<&[u8]>,
    ) -> Result<()> {
        let Generator { site, base, rules, .. } = self.generator;
        let ownership = Ownership::new(site, base.clone(), index.record().clone());
        if skills.is_empty()
            && !(ownership.has_published() && site.join(layout::SKILLS).is_dir())
            && !self.problems().iter().any(Problem::is_error)
        {
            let mut problem = Problem::error(Code::NoSkills, "no folder in it has a SKILL.md");
            if ownership.has_published() {
                problem = problem
                    .with_fix("bring the folder back, or make an empty one to unlist every skill");
            } else if skill_folder::has_skill_md(site) || site.ends_with(layout::SKILLS) {
                problem = problem
                    .with_fix("give the site's folder, the one that holds skills/NAME/SKILL.md");
            }
            self.report(layout::SKILLS, problem);
        }
        let published = skills.iter().map(|(skill, digest)| {
            let name = skill.name.as_str();
            let path = if skill.is_archive {
                layout::archive_path(name)
            } else {
                layout::skill_md_path(name)
            };
            (skill, Published::new(skill, path, *digest, &ownership.base))
        });
        let published: Vec<_> = published.collect();
        index.update(&published, &ownership, signer, self.problems());
        self.key_file(signer)?;

        let (label, before) =
            (self.label(layout::LLMS_TXT), self.existing(layout::LLMS_TXT, Limit::ListingBytes)?);
        let after = llms_txt::update(
            &label,
            before.as_deref(),
            &published,
            &ownership,
            &rules.limits,
            self.problems(),
        );
        if let Some(after) = after {
            self.change(layout::LLMS_TXT, before.as_deref(), Some(after.as_bytes()))?;
        }
        self.change(
            layout::INDEX,
            old_index,
            index.text().as_deref().map(str::as_bytes).or(old_index),
        )?;
        self.stale_archives(&published, site)?;
        self.temporary_files()?;
        self.publication.signing_key = signer.key;
        self.publication.withdrawn = ownership.withdrawn(&by_name(&published));
        self.publication.skills = published.into_iter().map(|(_, published)| published).collect();
        Ok(())
    }

    /// Plans the archive of the skill `name`, and gives the hash that it will have.
    fn archive(&mut self, name: &str, packed: &[u8]) -> Result<Digest> {
        let path = layout::archive_path(name);
        let before = self.existing(&path, Limit::DownloadBytes)?;
        let after = match before.as_deref() {
            Some(theirs) if !archive::is_ours(theirs, name) => {
                self.report(&path, Problem::in_the_way());
                theirs
            }
            Some(ours) if archive::has_same_content(ours, packed) => ours,
            _ => packed,
        };
        self.change(&path, before.as_deref(), Some(after))?;
        Ok(Digest::of(after))
    }

    /// The public key's file, and the key that it holds.
    fn key_in_file(&self) -> Result<(Option<Bytes>, Option<SigningKey>)> {
        let bytes = self.existing(layout::KEY_FILE, Limit::ListingBytes)?;
        let key = bytes.as_ref().and_then(|bytes| decode_text(bytes).parse().ok());
        Ok((bytes, key))
    }

    fn key_file(&mut self, signer: &Signer<'_>) -> Result<()> {
        let (before, held) = self.key_in_file()?;
        let before = before.as_deref();
        let is_ours = held.is_some() && held == signer.old_key;
        match signer.key {
            None => self.change(layout::KEY_FILE, before.filter(|_| is_ours), None)?,
            Some(key) if held == Some(key) => {}
            Some(key) if is_ours || before.is_none() => {
                self.change(layout::KEY_FILE, before, Some(format!("{key}\n").as_bytes()))?;
            }
            Some(_) => {
                let problem = Problem::error(
                    Code::KeyFile,
                    "it holds neither the index's key nor the new one",
                )
                .with_fix("move it away or delete it");
                self.report(layout::KEY_FILE, problem);
            }
        }
        Ok(())
    }

    fn temporary_files(&mut self) -> Result<()> {
        for destination in staging::leftovers(&self.generator.site) {
            let (label, before) = (disk::label(&destination), Some(disk::digest(&destination)?));
            self.publication.changes.push(Change { label, destination, before, after: None });
        }
        Ok(())
    }

    fn stale_archives(&mut self, published: &[(&Skill, Published)], site: &Path) -> Result<()> {
        let in_use: HashSet<&str> = published.iter().map(|(_, listed)| &*listed.path).collect();
        for file in skill_folder::children(&site.join(layout::SKILLS))? {
            let name = file.file_name().and_then(|name| name.to_str()?.strip_suffix(".tar.gz"));
            let Some(name) = name.filter(|_| file.is_file() && !file.is_symlink()) else {
                continue;
            };
            let path = layout::archive_path(name);
            if !in_use.contains(&*path) {
                let bytes =
                    disk::read(&file, Limit::DownloadBytes, &self.generator.rules.limits).ok();
                self.change(
                    &path,
                    bytes.as_deref().filter(|bytes| archive::is_ours(bytes, name)),
                    None,
                )?;
            }
        }
        Ok(())
    }
}
