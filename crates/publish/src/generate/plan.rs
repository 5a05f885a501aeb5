//! Working out the changes that bring a site's folder up to date.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use bytes::Bytes;
use skillfetch_format::{Code, Digest, Error, ErrorKind, Limit, Result, decode_text};
use skillfetch_oms::Signer as PublicKey;

use super::index::Index;
use super::ownership::{Ownership, Setup, by_name};
use super::signing::{Identity, Signer};
use super::skill_files::Placed;
use super::{Change, Generator, Publication, Published, llms_txt};
use crate::{Problem, disk, exposure, layout, skill_folder, staging};

pub(super) fn make(generator: &Generator) -> Result<Publication> {
    let Generator { site, signing, certificates, rules, .. } = generator;
    let (publication, setup, listed) = Default::default();
    let mut plan = Plan { generator, publication, setup, listed };
    let credentials = signing.credentials(site, &plan.sources(), certificates.as_deref())?;
    plan.problems().extend(exposure::exposed_in(site));
    let old_index = plan.existing(layout::INDEX, Limit::ListingBytes)?;
    let label = plan.label(layout::INDEX);
    let index = Index::read(&label, old_index.as_deref(), &rules.limits, plan.problems());
    plan.take_over(index.as_ref(), old_index.is_none())?;

    // Deleting the index must not end the signing, which clients have pinned.
    let old_key = match (&index, &old_index) {
        (Some(index), Some(_)) => index.key(plan.problems()),
        (Some(_), None) => plan.key_in_file()?.1,
        (None, _) => None,
    };
    let old = old_key.map(|key| Identity { key, root: plan.setup.root });
    let was_partial = old.as_ref().is_some_and(Identity::is_ed25519)
        && index.as_ref().is_some_and(Index::is_partly_signed);
    let signer = Signer::new(generator, credentials.as_ref(), old, was_partial)?;
    let skills = plan.skills(&signer)?;
    if let Some(mut index) = index {
        plan.site(&skills, &mut index, &signer, old_index.as_deref())?;
    }
    plan.publication.new_key = credentials.and_then(|credentials| credentials.new_key);
    Ok(plan.publication.concluded())
}

pub(super) struct Plan<'a> {
    pub(super) generator: &'a Generator,
    publication: Publication,
    /// What the index will record.
    pub(super) setup: Setup,
    /// The hash that the index has for each name until now.
    pub(super) listed: HashMap<String, Digest>,
}

impl Plan<'_> {
    /// Starts from what the last run recorded, and applies this run's choices.
    fn take_over(&mut self, index: Option<&Index>, is_index_lost: bool) -> Result<()> {
        let Generator { site, from, keeps_versions, .. } = self.generator;
        if let Some(index) = index {
            (self.setup, self.listed) = (index.record().setup.clone(), index.digests());
        }
        // The site's own `skills` has only copies then, and the other skills would be withdrawn.
        if self.setup.sources_elsewhere && from.is_none() {
            let message = "the site was last published with --from";
            return Err(Error::new(ErrorKind::Usage, message).with_hint(format!(
                "pass it again; if the sources have moved into the site, pass --from {}",
                self.label(layout::SKILLS)
            )));
        }
        self.setup.sources_elsewhere =
            disk::resolve(&self.sources())? != disk::resolve(&site.join(layout::SKILLS))?;
        if !self.setup.sources_elsewhere {
            self.setup.copies.clear();
        }
        // Deleting the index must not end the keeping of versions, which locks rely on.
        self.setup.keep_versions |= is_index_lost && site.join(layout::VERSIONS).is_dir();
        self.setup.keep_versions = keeps_versions.unwrap_or(self.setup.keep_versions);
        Ok(())
    }

    /// The folder that holds the skills' folders.
    pub(super) fn sources(&self) -> PathBuf {
        let Generator { site, from, .. } = self.generator;
        from.clone().unwrap_or_else(|| site.join(layout::SKILLS))
    }

    pub(super) fn problems(&mut self) -> &mut Vec<Problem> {
        &mut self.publication.problems
    }

    pub(super) fn label(&self, path: &str) -> String {
        disk::label(&self.generator.site.join(path))
    }

    pub(super) fn report(&mut self, path: &str, problem: Problem) {
        let label = self.label(path);
        self.problems().push(problem.in_file(&label));
    }

    /// The file that the site's `path` stands for. A link is written through, but never out of the site.
    pub(super) fn destination(&self, path: &str) -> Result<PathBuf> {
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

    pub(super) fn existing(&self, path: &str, limit: Limit) -> Result<Option<Bytes>> {
        let destination = self.destination(path)?;
        let read = || disk::read(&destination, limit, &self.generator.rules.limits);
        destination.exists().then(read).transpose().map_err(|error| error.context(self.label(path)))
    }

    pub(super) fn change(
        &mut self,
        path: &str,
        before: Option<&[u8]>,
        after: Option<&[u8]>,
    ) -> Result<()> {
        if before != after {
            let (label, destination) = (self.label(path), self.destination(path)?);
            self.publication.push(label, destination, before, after)?;
        }
        Ok(())
    }

    /// Plans the changes in an order in which no listing ever links a file that is not there. The
    /// index comes after llms.txt, because its record tells which of those entries are ours.
    fn site(
        &mut self,
        skills: &[Placed],
        index: &mut Index,
        signer: &Signer<'_>,
        old_index: Option<&[u8]>,
    ) -> Result<()> {
        let Generator { site, base, rules, .. } = self.generator;
        let ownership = Ownership::new(site, base.clone(), index.record().clone());
        // `--from` is typed anew each time, and a slip in it must not unlist every skill.
        let is_meant = self
            .sources()
            .read_dir()
            .is_ok_and(|mut entries| !self.setup.sources_elsewhere || entries.next().is_none());
        if skills.is_empty()
            && !(ownership.has_published() && is_meant)
            && !self.problems().iter().any(Problem::is_error)
        {
            let mut problem = Problem::error(Code::NoSkills, "no folder in it has a SKILL.md");
            if ownership.has_published() && !self.sources().is_dir() {
                problem = problem
                    .with_fix("bring the folder back, or make an empty one to unlist every skill");
            } else if self.setup.sources_elsewhere {
                problem = problem.with_fix("give --from the folder that holds NAME/SKILL.md");
            } else if skill_folder::has_skill_md(site) || site.ends_with(layout::SKILLS) {
                problem = problem
                    .with_fix("give the site's folder, the one that holds skills/NAME/SKILL.md");
            }
            let label = disk::label(&self.sources());
            self.problems().push(problem.in_file(&label));
        }
        let published = skills.iter().map(|Placed { skill, path, digest }| {
            (skill, Published::new(skill, path.clone(), *digest, &ownership.base))
        });
        let published: Vec<_> = published.collect();
        let in_use: HashSet<&str> = skills.iter().map(|placed| &*placed.path).collect();
        let removals = self.unused(&in_use)?;
        self.setup.root = signer.identity.as_ref().and_then(|identity| identity.root);
        self.setup.signed_whole = signer.identity.is_some()
            && !signer.is_partial
            && skills.iter().any(|placed| placed.skill.is_archive);
        index.update(&published, &ownership, signer, self.setup.clone(), self.problems());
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
        self.publication.changes.extend(removals);
        self.temporary_files()?;
        self.publication.signing_key = signer.identity.as_ref().map(Identity::pin);
        self.publication.withdrawn = ownership.withdrawn(&by_name(&published));
        self.publication.skills = published.into_iter().map(|(_, published)| published).collect();
        Ok(())
    }

    /// The public key's file, and the key that it holds.
    fn key_in_file(&self) -> Result<(Option<Bytes>, Option<PublicKey>)> {
        let bytes = self.existing(layout::KEY_FILE, Limit::ListingBytes)?;
        let key = bytes.as_ref().and_then(|bytes| decode_text(bytes).parse().ok());
        Ok((bytes, key))
    }

    fn key_file(&mut self, signer: &Signer<'_>) -> Result<()> {
        let (before, held) = self.key_in_file()?;
        let before = before.as_deref();
        let is_ours = held.is_some() && held == signer.old_key;
        match signer.key() {
            None => self.change(layout::KEY_FILE, before.filter(|_| is_ours), None)?,
            Some(key) if held.as_ref() == Some(key) => {}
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
            let change = Change { label, destination, before, after: None, own_folders: 0 };
            self.publication.changes.push(change);
        }
        Ok(())
    }
}
