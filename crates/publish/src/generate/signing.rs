//! Which key a site has, and where its signatures come from.

use std::path::{Path, PathBuf};

use skillfetch_format::{Code, Error, ErrorKind, Limits, Result, Signature, SigningKey};

use super::sources::Skill;
use crate::key::PrivateKey;
use crate::{Problem, disk, exposure};

/// How a site's skills are signed.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Signing {
    /// As they are. On a signed site, a new or changed SKILL.md is then an error.
    #[default]
    Keep,
    /// With the Ed25519 key in this PKCS#8 PEM file, which must lie outside the site's folder.
    Key(PathBuf),
    /// With a new key, which is written to this file.
    NewKey(PathBuf),
    /// Not at all: the key and the signatures are removed.
    Unsigned,
}

impl Signing {
    pub(super) fn private_key(&self, site: &Path) -> Result<Option<PrivateKey>> {
        let (Self::Key(path) | Self::NewKey(path)) = self else { return Ok(None) };
        let file = disk::resolve(path)?;
        // A link inside the site is deployed as its target, wherever that is.
        if file.starts_with(disk::resolve(site)?) || exposure::is_linked_from(site, &file) {
            let message = format!(
                "the private key {} is inside the folder that gets deployed",
                path.display()
            );
            return Err(Error::new(ErrorKind::Usage, message)
                .with_hint("keep it outside the site's folder"));
        }
        match self {
            Self::NewKey(_) if path.symlink_metadata().is_ok() => {
                Err(Error::new(ErrorKind::Conflict, format!("{} already exists", path.display()))
                    .with_hint("leave out --new-key to sign with it"))
            }
            Self::NewKey(_) => PrivateKey::generate().map(Some),
            _ => PrivateKey::read(path).map(Some),
        }
    }
}

pub(super) struct Signer<'a> {
    private: Option<&'a PrivateKey>,
    /// The key that the site will have.
    pub(super) key: Option<SigningKey>,
    /// The key that its index has now.
    pub(super) old_key: Option<SigningKey>,
    limits: &'a Limits,
}

impl<'a> Signer<'a> {
    pub(super) fn new(
        signing: &Signing,
        private: Option<&'a PrivateKey>,
        old_key: Option<SigningKey>,
        may_replace_key: bool,
        limits: &'a Limits,
    ) -> Result<Self> {
        let key =
            private.map(PrivateKey::public).or(old_key).filter(|_| *signing != Signing::Unsigned);
        if let Some((old, _)) = old_key.zip(key).filter(|(old, new)| old != new && !may_replace_key)
        {
            return Err(Error::new(ErrorKind::Conflict, "the site is signed with another key")
                .with_detail(format!("the index has {old}"))
                .with_hint(
                    "use that key, or pass --replace-key; each user must then accept the new one",
                ));
        }
        Ok(Self { private, key, old_key, limits })
    }

    /// The signature of `skill`. Without the private key, an `existing` one serves while it holds.
    pub(super) fn sign(
        &self,
        skill: &Skill,
        existing: Option<Signature>,
        problems: &mut Vec<Problem>,
    ) -> Option<Signature> {
        let key = self.key?;
        if skill.is_archive {
            let message =
                "a signature covers only SKILL.md, so clients count this skill as unsigned";
            problems.push(Problem::warning(Code::PartialSignature, message).in_file(&skill.label));
        }
        let report = |error| problems.push(Problem::unreadable(&error).in_file(&skill.label));
        let main_file = skill.main_file(self.limits).map_err(report).ok()?;
        let signature = self.private.map(|private| private.sign(&main_file));
        let signature =
            signature.or(existing.filter(|signature| key.has_signed(&main_file, signature)));
        if signature.is_none() {
            let problem = Problem::error(
                Code::MissingSignature,
                "the site is signed, and this skill is new or has changed",
            )
            .with_fix("pass --key FILE, or --unsigned to stop signing");
            problems.push(problem.in_file(&skill.label));
        }
        signature
    }
}
