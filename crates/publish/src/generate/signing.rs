//! Which key a site has, and where its signatures come from.

use std::path::{Path, PathBuf};

use bytes::Bytes;
use skillfetch_format::{Code, Error, ErrorKind, FilePath, Limits, Result, Signature, SigningKey};
use skillfetch_oms::{FILE_NAME, Signer as PublicKey, Signers};

use super::Generator;
use super::sources::Skill;
use crate::key::Credentials;
use crate::skill_folder::{SkillFile, SkillFiles};
use crate::{Problem, disk, exposure, whole_signature};

/// How a site's skills are signed.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Signing {
    /// As they are. On a signed site, a new or changed skill is then an error.
    #[default]
    Keep,
    /// With the Ed25519 or EC key in this PEM file, which must lie outside the site's folder.
    Key(PathBuf),
    /// With a new Ed25519 key, which is written to this file.
    NewKey(PathBuf),
    /// Not at all: the key and the signatures are removed.
    Unsigned,
}

impl Signing {
    pub(super) fn credentials(
        &self,
        site: &Path,
        sources: &Path,
        certificates: Option<&Path>,
    ) -> Result<Option<Credentials>> {
        let (Self::Key(path) | Self::NewKey(path)) = self else {
            return match certificates {
                Some(_) => Err(Error::new(ErrorKind::Usage, "certificates need their key")),
                None => Ok(None),
            };
        };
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
        if file.starts_with(disk::resolve(sources)?) {
            let message =
                format!("the private key {} is among the skills' sources", path.display());
            return Err(
                Error::new(ErrorKind::Usage, message).with_hint("keep it outside the repository")
            );
        }
        Credentials::load(path, matches!(self, Self::NewKey(_)), certificates).map(Some)
    }
}

/// Who signs a site.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Identity {
    pub(super) key: PublicKey,
    /// The top certificate, if the key has any.
    pub(super) root: Option<SigningKey>,
}

impl Identity {
    pub(super) fn of(credentials: &Credentials) -> Self {
        Self { key: credentials.secret.public(), root: credentials.root }
    }

    /// What a new user pins.
    pub(super) fn pin(&self) -> SigningKey {
        self.root.unwrap_or_else(|| self.key.id())
    }

    /// Whether the key can make the index's signatures over SKILL.md.
    pub(super) fn is_ed25519(&self) -> bool {
        self.key.id().ed25519_bytes().is_some()
    }

    /// Fails if users who have pinned this one would refuse `next`.
    fn check_successor(&self, next: &Self) -> Result<()> {
        let (message, remedy) = match self.root {
            None if self.key == next.key => return Ok(()),
            None => ("the site is signed with another key", "use that key"),
            Some(root) if next.root == Some(root) => return Ok(()),
            Some(_) if next.root.is_none() => {
                ("the site is signed with certificates", "add --cert")
            }
            Some(_) => {
                ("the site is signed under another root", "use a certificate under that root")
            }
        };
        Err(Error::new(ErrorKind::Conflict, message)
            .with_detail(format!("the index has {}", self.pin()))
            .with_hint(format!(
                "{remedy}, or pass --replace-key; each user must then accept the new signer"
            )))
    }

    /// The first of `candidates` that is this signer's, over exactly these `files` of the skill `name`.
    /// ECDSA signs differently each time, so only this keeps an unchanged skill's bytes.
    pub(super) fn reusable(
        &self,
        credentials: Option<&Credentials>,
        name: &str,
        files: &SkillFiles,
        candidates: impl IntoIterator<Item = Bytes>,
    ) -> Option<(Bytes, Option<Problem>)> {
        let digests = whole_signature::digests(files);
        let by_key = Signers { known: std::slice::from_ref(&self.key), declared: &[] };
        candidates.into_iter().find_map(|signature| {
            let verified = whole_signature::verified(&signature, name, &digests, by_key)?;
            let has_our_chain = match (credentials, self.root) {
                (Some(credentials), _) => credentials.are_named_in(&signature),
                (None, None) => verified.validity.is_none(),
                (None, Some(root)) => {
                    whole_signature::verified(&signature, name, &digests, Signers::default())
                        .is_some_and(|on_its_own| on_its_own.signer.id() == root)
                }
            };
            has_our_chain.then(|| (signature, whole_signature::date_warning(&verified)))
        })
    }
}

pub(super) struct Signer<'a> {
    credentials: Option<&'a Credentials>,
    /// Who will have signed the site.
    pub(super) identity: Option<Identity>,
    /// The key that its index has now.
    pub(super) old_key: Option<PublicKey>,
    /// Whether archives go on with the index's signature alone, as they were first published.
    pub(super) is_partial: bool,
    limits: &'a Limits,
}

impl<'a> Signer<'a> {
    pub(super) fn new(
        Generator { signing, may_replace_key, is_check, rules, .. }: &'a Generator,
        credentials: Option<&'a Credentials>,
        old: Option<Identity>,
        was_partial: bool,
    ) -> Result<Self> {
        let identity = credentials.map(Identity::of).or(old.clone());
        let identity = identity.filter(|_| *signing != Signing::Unsigned);
        if let (Some(old), Some(next), false) = (&old, &identity, may_replace_key) {
            old.check_successor(next)?;
        }
        let is_partial = was_partial && identity == old && (credentials.is_none() || *is_check);
        let old_key = old.map(|old| old.key);
        Ok(Self { credentials, identity, old_key, is_partial, limits: &rules.limits })
    }

    pub(super) fn key(&self) -> Option<&PublicKey> {
        self.identity.as_ref().map(|identity| &identity.key)
    }

    /// Puts the site's signature among the `files` of the skill `name`, if it needs one. `earlier`
    /// gives the one that it was last published with.
    pub(super) fn sign_whole(
        &self,
        name: &str,
        label: &str,
        files: &mut SkillFiles,
        earlier: impl FnOnce() -> Option<Bytes>,
        problems: &mut Vec<Problem>,
    ) {
        let Some(identity) = self.identity.as_ref().filter(|_| !self.is_partial) else {
            let declared = Vec::from_iter(self.key().cloned());
            let is_signed = whole_signature::check(label, files, &[name], &declared, problems);
            if self.is_partial && files.len() > 1 && !is_signed {
                let message =
                    "its signature covers only SKILL.md, so clients count this skill as unsigned";
                let problem = Problem::note(Code::PartialSignature, message)
                    .with_fix("run `skillfetch publish --key FILE` to sign it whole");
                problems.push(problem.in_file(label));
            }
            return;
        };
        // The index's signature covers a lone SKILL.md whole, but names no root.
        if files.len() == 1 && identity.is_ed25519() && identity.root.is_none() {
            return;
        }
        let path = FilePath::whole_signature();
        let in_folder = files.remove(&path).map(|file| file.bytes);
        let candidates = earlier().into_iter().chain(in_folder.clone());
        let signature = match identity.reusable(self.credentials, name, files, candidates) {
            Some((signature, warning)) => {
                problems.extend(warning.map(|problem| problem.in_file(label)));
                Ok(signature)
            }
            None => self.credentials.ok_or_else(|| needs_key().into()).and_then(|credentials| {
                credentials.sign(name, &whole_signature::digests(files)).map(Bytes::from)
            }),
        };
        match signature {
            Ok(bytes) => {
                if in_folder.is_some_and(|own| own != bytes) {
                    let message = "the archive has the site's signature in its place";
                    let problem = Problem::note(Code::DroppedFile, message)
                        .with_fix("nothing; the folder keeps its own");
                    problems.push(problem.in_file(&format!("{label}/{FILE_NAME}")));
                }
                files.insert(path, SkillFile { bytes, is_executable: false });
            }
            Err(problem) => problems.push(problem.in_file(label)),
        }
    }

    /// The index's signature of `skill`. Without the private key, an `existing` one serves while it holds.
    pub(super) fn sign_skill_md(
        &self,
        skill: &Skill,
        existing: Option<Signature>,
        problems: &mut Vec<Problem>,
    ) -> Option<Signature> {
        let key = self.identity.as_ref().filter(|identity| identity.is_ed25519())?.key.id();
        let report = |error| problems.push(Problem::unreadable(&error).in_file(&skill.label));
        let main_file = skill.main_file(self.limits).map_err(report).ok()?;
        let signature = (self.credentials.and_then(|own| own.secret.sign_skill_md(&main_file)))
            .or(existing.filter(|signature| key.has_signed(&main_file, signature)));
        if signature.is_none() {
            problems.push(needs_key().in_file(&skill.label));
        }
        signature
    }
}

fn needs_key() -> Problem {
    Problem::error(
        Code::MissingSignature,
        "the site is signed, and this skill is new or has changed",
    )
    .with_fix("pass --key FILE, or --unsigned to stop signing")
}
