//! The check of one site, live or in its folder.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use futures_util::stream::{FuturesOrdered, StreamExt as _};
use skillfetch_format::{Code, Entry, Result, Url, decode_text};
use skillfetch_oms::Signer;

use super::agreement;
use super::artifact::ArtifactCheck;
use super::host::{Host, Role};
use super::listed::{Listed, Mention};
use crate::skill_rules::{Examined, Rules};
use crate::{Problem, exposure, layout};

/// What a check found.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Findings {
    /// The problems, by file and line.
    pub problems: Vec<Problem>,
    /// How many skills were looked at.
    pub skills: usize,
}

const KEY_FILE: &str = "signing-key.pub";

/// Each skill is held in memory while it is checked.
const SKILLS_AT_ONCE: usize = 4;

pub(super) struct SiteCheck<'a> {
    pub(super) host: Host,
    pub(super) rules: &'a Rules,
    pub(super) listings: Vec<Listed>,
    pub(super) tried: HashSet<Url>,
    /// The places that answered 401 or 403.
    pub(super) blocked: HashSet<String>,
    pub(super) problems: Vec<Problem>,
    pub(super) skills: usize,
}

impl<'a> SiteCheck<'a> {
    pub(super) fn new(host: Host, rules: &'a Rules) -> Self {
        let (tried, blocked) = (HashSet::new(), HashSet::new());
        Self { host, rules, listings: Vec::new(), tried, blocked, problems: Vec::new(), skills: 0 }
    }

    pub(super) fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.listings.iter().flat_map(|listed| listed.listing.skills())
    }

    pub(super) fn has_skills(&self) -> bool {
        self.entries().next().is_some()
    }

    /// Checks a skill that is in no listing.
    pub(super) async fn check_direct(&mut self, url: &Url) -> Result<()> {
        let served = self.host.get(url, Role::Skill).await?;
        self.host.follow(&served);
        let mut check = ArtifactCheck::new(&self.host, self.rules, Vec::new());
        check.examine(&served).await;
        self.problems.append(&mut check.problems);
        self.skills += 1;
        Ok(())
    }

    /// Checks what the listings link, each URL once, and the listings against each other.
    pub(super) async fn check_skills(&mut self) {
        let mut mentions: BTreeMap<&Url, Vec<Mention<'_>>> = BTreeMap::new();
        for listed in &self.listings {
            for entry in listed.listing.skills() {
                mentions.entry(entry.url()).or_default().push(Mention { listed, entry });
            }
        }
        let names: BTreeSet<String> = self.entries().map(|entry| entry.name().to_owned()).collect();
        let (host, rules) = (&self.host, self.rules);
        self.skills += mentions.len();
        let (mut waiting, mut running) = (mentions.into_iter(), FuturesOrdered::new());
        let (mut problems, mut skills) = (Vec::new(), Vec::new());
        loop {
            while running.len() < SKILLS_AT_ONCE
                && let Some((url, mentions)) = waiting.next()
            {
                let names = &names;
                running.push_back(async move {
                    let mut check = ArtifactCheck::new(host, rules, mentions.clone());
                    let examined: Option<Examined> = check.run(url).await;
                    let name = examined.and_then(|examined| {
                        examined.missing_relatives(names, &mut check.problems);
                        examined.skill.name().map(str::to_owned)
                    });
                    (check.problems, name.map(|name| (name, mentions)))
                });
            }
            let Some((found, skill)) = running.next().await else { break };
            problems.extend(found);
            skills.extend(skill);
        }
        drop(running);
        agreement::check_names(skills.into_iter(), &mut problems);
        agreement::check(&self.listings, &mut problems);
        let hashed =
            self.entries().filter(|entry| entry.sha256().is_some()).map(Entry::url).collect();
        for listed in &self.listings {
            listed.check_digests(Some(&hashed), &mut problems);
            if listed.key.is_some() || listed.url.path().ends_with(layout::INDEX) {
                problems.extend(self.key_file(listed).await);
            }
        }
        self.problems.append(&mut problems);
    }

    /// Holds the public key's file to the key that `index` names, or to its naming none.
    async fn key_file(&self, index: &Listed) -> Option<Problem> {
        let url = index.url.join(KEY_FILE).ok()?;
        let served = self.host.get(&url, Role::Listing).await;
        let held: Option<Signer> =
            served.as_ref().ok().and_then(|served| decode_text(&served.body).parse().ok());
        let problem = match (served, &index.key) {
            (Ok(served), _) if exposure::is_private_key(&served.body) => exposure::exposed(""),
            _ if held == index.key => return None,
            (_, None) => {
                let message =
                    "the index is not signed, and a client that has pinned this key refuses it";
                Problem::warning(Code::KeyFile, message)
                    .with_fix("sign with `publish --key FILE`, or delete this file")
            }
            (Ok(served), Some(key)) if !served.is_html() => {
                Problem::error(Code::KeyFile, "it does not hold the index's key")
                    .with_detail(format!("the index has {key}"))
            }
            (Ok(_), _) => {
                Problem::warning(Code::KeyFile, "a web page comes in the place of the key")
            }
            (Err(error), _) => {
                Problem::warning(Code::KeyFile, format!("the key is not published: {error}"))
            }
        };
        Some(problem.in_file(&self.host.label(&url)))
    }

    pub(super) fn finish(mut self, label: &str) -> Findings {
        if self.skills == 0 {
            let mut tried: Vec<String> =
                self.tried.iter().map(|url| self.host.label(url)).collect();
            tried.sort();
            let problem = Problem::error(Code::NoSkills, "no skill is listed").in_file(label);
            self.problems.push(
                tried.iter().fold(problem, |problem, place| {
                    problem.with_detail(format!("looked at {place}"))
                }),
            );
        }
        Findings { problems: self.problems, skills: self.skills }
    }
}
