//! The planned changes to a site, and making them.

use std::path::PathBuf;

use serde::Serialize;
use skillfetch_format::{
    Code, Digest, Error, ErrorKind, Result, SigningKey, SkillName, named_enum,
};

use super::sources::Skill;
use super::spool::{Spool, Spooled};
use crate::key::NewKey;
use crate::{Base, Problem, disk, layout, problem, staging};

named_enum! {
    /// What a [`Change`] does to its file.
    #[non_exhaustive]
    pub enum Action {
        /// The file is new.
        Create = "create",
        /// The file is replaced.
        Update = "update",
        /// The file is deleted.
        Remove = "remove",
    }
}

/// A skill as the site will list it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Published {
    /// Its name.
    pub name: SkillName,
    /// Its SKILL.md or archive, from the site's folder.
    pub path: String,
    /// The link to that file from llms.txt.
    pub url: String,
    /// The hash of that file.
    pub sha256: Digest,
    /// The version in its frontmatter.
    pub version: Option<String>,
    /// How many files it has.
    pub files: usize,
}

impl Published {
    pub(super) fn new(skill: &Skill, path: String, sha256: Digest, base: &Base) -> Self {
        Self {
            name: skill.name.clone(),
            url: base.link(layout::LLMS_TXT, &path),
            path,
            sha256,
            version: skill.version.clone(),
            files: skill.file_count,
        }
    }
}

/// One file that is not as it should be.
#[derive(Clone, Debug)]
pub struct Change {
    pub(super) label: String,
    pub(super) destination: PathBuf,
    pub(super) before: Option<Digest>,
    pub(super) after: Option<Spooled>,
    /// How many of the folders above a removed file go with it, if they are then empty.
    pub(super) own_folders: usize,
}

impl Change {
    /// The file's path, starting with the site's folder as it was given.
    pub fn path(&self) -> &str {
        &self.label
    }

    /// What happens to it.
    pub fn action(&self) -> Action {
        match (&self.before, &self.after) {
            (None, _) => Action::Create,
            (_, None) => Action::Remove,
            _ => Action::Update,
        }
    }

    /// The change as an error, for a site that should have been up to date.
    pub fn as_problem(&self) -> Problem {
        let message = match self.action() {
            Action::Create => "it has not been generated",
            Action::Update => "it is out of date",
            Action::Remove => "it is no longer needed",
        };
        Problem::error(Code::StaleOutput, message)
            .with_fix("run `skillfetch publish` without --check")
            .in_file(&self.label)
    }

    fn check_unchanged(&self) -> Result<()> {
        let now = self.destination.exists().then(|| disk::digest(&self.destination)).transpose()?;
        if now == self.before {
            return Ok(());
        }
        let message = format!("{} was changed in the meantime; nothing was written", self.label);
        Err(Error::new(ErrorKind::Conflict, message).with_hint("run the command again"))
    }
}

/// What a site should hold, and how its folder differs from that.
#[derive(Debug, Default)]
pub struct Publication {
    pub(super) skills: Vec<Published>,
    pub(super) withdrawn: Vec<String>,
    pub(super) changes: Vec<Change>,
    pub(super) spool: Spool,
    pub(super) problems: Vec<Problem>,
    pub(super) signing_key: Option<SigningKey>,
    pub(super) new_key: Option<NewKey>,
}

impl Publication {
    pub(super) fn push(
        &mut self,
        label: String,
        destination: PathBuf,
        before: Option<&[u8]>,
        after: Option<&[u8]>,
    ) -> Result<()> {
        let after = after.map(|after| self.spool.push(after)).transpose()?;
        let before = before.map(Digest::of);
        self.changes.push(Change { label, destination, before, after, own_folders: 0 });
        Ok(())
    }

    /// Ends the planning.
    pub(super) fn concluded(mut self) -> Self {
        if self.problems.iter().any(Problem::is_error) {
            self.changes.clear();
            self.skills.clear();
        }
        problem::arrange(&mut self.problems);
        self
    }

    /// The skills, by name. There are none if a problem is an error.
    pub fn skills(&self) -> &[Published] {
        &self.skills
    }

    /// The skills that the last run published, and that are no longer in the folder.
    pub fn withdrawn(&self) -> &[String] {
        &self.withdrawn
    }

    /// The files to write or remove. There are none if a problem is an error.
    pub fn changes(&self) -> &[Change] {
        &self.changes
    }

    /// What is wrong, and what was left out.
    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }

    /// What clients pin, if the site is signed: its root certificate, or else its public key.
    pub fn signing_key(&self) -> Option<SigningKey> {
        self.signing_key
    }

    /// Makes the changes, unless a problem is an error. Every file is written out in full before
    /// the first is renamed into place, so a full disk changes nothing.
    pub fn write(&self) -> Result<()> {
        if self.problems.iter().any(Problem::is_error) {
            return Err(Error::new(
                ErrorKind::InvalidContent,
                "the site has errors, so nothing was written",
            ));
        }
        let mut staged = Vec::new();
        for Change { destination, after, .. } in &self.changes {
            let file = after
                .map(|after| staging::stage(destination, &self.spool.read(after)?, staging::PUBLIC))
                .transpose()?;
            if let (Some(file), Ok(old)) = (&file, destination.metadata()) {
                // Some filesystems have no modes, and refuse to be given one.
                drop(file.as_file().set_permissions(old.permissions()));
            }
            staged.push(file.map(tempfile::NamedTempFile::into_temp_path));
        }
        self.changes.iter().try_for_each(Change::check_unchanged)?;
        // The key goes first: a site must never be signed with one that was lost.
        if let Some(key) = &self.new_key {
            key.write()?;
        }
        for (Change { destination, own_folders, .. }, file) in self.changes.iter().zip(staged) {
            match file {
                Some(file) => file
                    .persist(destination)
                    .map_err(|cause| staging::failure(destination, cause.error))?,
                None => fs_err::remove_file(destination)?,
            }
            for folder in destination.ancestors().skip(1).take(*own_folders) {
                drop(fs_err::remove_dir(folder));
            }
        }
        Ok(())
    }
}
