//! Telling what `publish` wrote in a listing from what the user wrote.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use serde::{Deserialize, Serialize};
use skillfetch_format::{Code, Digest, SigningKey, Url, path_below};

use super::Published;
use super::sources::Skill;
use crate::document::{same_words, words};
use crate::{Base, Problem, layout};

/// A record has format 1 for as long as a program that knows no more would keep the site as it is.
pub(super) const RECORD_FORMAT: u64 = 2;

/// What the last run wrote. It is kept in the index, where clients ignore it.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub(crate) struct Record {
    format: u64,
    pub(crate) base: Base,
    #[serde(flatten)]
    pub(crate) setup: Setup,
    skills: BTreeMap<String, Written>,
}

impl Record {
    /// Whether a run wrote it. Another program's index has an empty one.
    pub(crate) fn is_written(&self) -> bool {
        self.format != 0
    }
}

/// What format 2 adds.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(default)]
pub(crate) struct Setup {
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(super) keep_versions: bool,
    /// Where they are is nobody else's business, so that is not recorded.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) sources_elsewhere: bool,
    /// Whether the archives hold the site's signatures.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(super) signed_whole: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) root: Option<SigningKey>,
    /// The hash of each `skills/NAME/SKILL.md` that is a copy of a source, and so ours to replace.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(super) copies: BTreeMap<String, Digest>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
struct Written {
    /// The description's [`fingerprint`].
    description: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    version: Option<String>,
}

fn fingerprint(description: &str) -> String {
    Digest::of(words(description)).short()
}

/// The skills that are being published, by name.
pub(super) type Current<'a> = HashMap<&'a str, (&'a Skill, &'a Published)>;

pub(super) fn by_name<'a>(published: &'a [(&'a Skill, Published)]) -> Current<'a> {
    published.iter().map(|(skill, published)| (skill.name.as_str(), (*skill, published))).collect()
}

/// What becomes of an entry that links no current skill.
pub(super) enum Leftover {
    Remove,
    Keep(Option<Box<Problem>>),
}

pub(super) struct Ownership<'a> {
    site: &'a Path,
    pub(super) base: Base,
    last: Record,
}

impl<'a> Ownership<'a> {
    pub(super) fn new(site: &'a Path, base: Option<Base>, last: Record) -> Self {
        Self { site, base: base.unwrap_or_else(|| last.base.clone()), last }
    }

    pub(super) fn has_published(&self) -> bool {
        self.last.is_written()
    }

    pub(super) fn record<'s>(
        &self,
        skills: impl Iterator<Item = &'s Skill>,
        setup: Setup,
    ) -> Record {
        let written = skills.map(|skill| {
            let description = fingerprint(&skill.description);
            (skill.name.to_string(), Written { description, version: skill.version.clone() })
        });
        let format = if setup == Setup::default() { 1 } else { RECORD_FORMAT };
        Record { format, base: self.base.clone(), setup, skills: written.collect() }
    }

    pub(super) fn withdrawn(&self, skills: &Current<'_>) -> Vec<String> {
        let is_gone = |name: &&String| !skills.contains_key(name.as_str());
        self.last.skills.keys().filter(is_gone).cloned().collect()
    }

    /// The site's files that `link` in the listing at `from` may mean, under this base or the last.
    fn paths_of(&self, from: &str, link: &str) -> Vec<String> {
        let path = |base: &Base| path_below(&base.url("./"), &base.url(from).join(link).ok()?);
        let paths = [&self.base, &self.last.base, &Base::default()].map(path);
        let is_ours = |path: &String| {
            matches!(path.split_once('/'), Some((layout::SKILLS | layout::VERSIONS, _)))
        };
        paths.into_iter().flatten().filter(is_ours).collect()
    }

    /// The name in a link to a skill's SKILL.md or archive, in any place where `publish` puts one.
    pub(super) fn name_in(&self, from: &str, link: &str) -> Option<String> {
        self.paths_of(from, link).iter().find_map(|path| layout::name_in(path).map(str::to_owned))
    }

    /// The link to `path`: as it is `written` while that is right, since the form may be the user's.
    pub(super) fn link(&self, from: &str, path: &str, written: Option<&str>) -> String {
        let target = |link: &str| -> Option<Url> { self.base.url(from).join(link).ok() };
        let is_right =
            |link: &&str| self.base == self.last.base && target(link) == Some(self.base.url(path));
        written.filter(is_right).map_or_else(|| self.base.link(from, path), str::to_owned)
    }

    fn wrote(&self, name: &str, description: &str) -> bool {
        self.last.skills.get(name).is_some_and(|last| last.description == fingerprint(description))
    }

    /// Whether nothing of the user's is lost if the `listed` description becomes the skill's.
    pub(super) fn may_describe(&self, skill: &Skill, listed: &str) -> Result<(), Box<Problem>> {
        if listed.trim().is_empty()
            || same_words(listed, &skill.description)
            || self.wrote(skill.name.as_str(), listed)
        {
            return Ok(());
        }
        let message = format!(
            "kept your description of `{}`, which is not the one in its SKILL.md",
            skill.name
        );
        Err(Problem::warning(Code::DescriptionMismatch, message).into())
    }

    /// The version for the entry of `skill`: its own, or else one that the user has `listed`.
    pub(super) fn version(
        &self,
        skill: &Skill,
        listed: Option<&serde_json::Value>,
    ) -> Option<serde_json::Value> {
        let written =
            self.last.skills.get(skill.name.as_str()).and_then(|last| last.version.as_deref());
        let users = listed.filter(|listed| written.is_none() || listed.as_str() != written);
        skill.version.clone().map(Into::into).or(users.cloned())
    }

    /// An entry has no `description` if the user has added anything else to it.
    pub(super) fn leftover(
        &self,
        from: &str,
        link: &str,
        title: &str,
        description: Option<&str>,
        skills: &Current<'_>,
    ) -> Leftover {
        let name = self.name_in(from, link);
        if name.as_ref().zip(description).is_some_and(|(name, text)| self.wrote(name, text)) {
            return Leftover::Remove;
        }
        let problem = if skills.contains_key(title) {
            let message = format!(
                "`{title}` is also the name of {}/{title}, but this links elsewhere",
                layout::SKILLS
            );
            let fix = "rename or delete the entry; if it does mean this site, say where that is with --base";
            Some(Problem::error(Code::DuplicateEntry, message).with_fix(fix))
        } else {
            let was_ours = name.is_some_and(|name| self.last.skills.contains_key(&name));
            let is_dead = self
                .paths_of(from, link)
                .first()
                .is_some_and(|path| !self.site.join(path).exists());
            (was_ours || is_dead).then(|| {
                Problem::warning(
                    Code::DeadLink,
                    "kept your entry, though its skill is not in the folder",
                )
                .with_fix("delete the entry, or bring the skill back")
            })
        };
        Leftover::Keep(problem.map(Box::new))
    }
}
