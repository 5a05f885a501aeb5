//! Finding a source's skills, and downloading the picked ones with those that they include.

use std::collections::HashMap;

use skillfetch_fetch::Download;
use skillfetch_format::{
    Bundle, Decision, Diagnostic, Entry, Error, ErrorKind, NextStep, Publisher, Result, SkillName,
    Source, TreePath,
};
use skillfetch_install::Record;

use super::includes::{IncludeGraph, Node};
use crate::sources::{Answers, Sources, Wanted, drop_duplicates};
use crate::{Client, Consent, Failure, Offer, Options, Question};

/// Verified skills in memory, and those that failed. Nothing of them is on disk.
#[derive(Debug)]
pub struct Downloads {
    pub(super) skills: Vec<(Node, Download)>,
    pub(super) failures: Vec<Failure>,
    /// The publisher of the source as it was typed.
    pub(super) asked: Publisher,
    pub(super) listing_remarks: Vec<Diagnostic>,
    /// Why a listing that may declare proof for them could not be read.
    pub(super) unread_listing: Option<Error>,
}

impl Downloads {
    /// The skills that verified.
    pub fn bundles(&self) -> impl Iterator<Item = &Bundle> {
        self.skills.iter().map(|(_, download)| download.bundle())
    }

    /// The skills that did not.
    pub fn failures(&self) -> &[Failure] {
        &self.failures
    }
}

impl Client {
    /// Finds what `source` offers. If it has no skills, the error says what was tried.
    pub async fn discover(&self, source: &Source, consent: &mut impl Consent) -> Result<Offer> {
        self.discover_in(&Sources::new(self), &self.locate(source)?, &[], consent).await
    }

    /// Of a tree, only the skills in `folders` are read, if each still has one.
    pub(super) async fn discover_in(
        &self,
        sources: &Sources<'_>,
        source: &Source,
        folders: &[TreePath],
        consent: &mut impl Consent,
    ) -> Result<Offer> {
        let answers = Answers::new(self.0.grants.clone());
        let offer = sources.list(source, folders, answers, consent).await?;
        if !source.is_site() && offer.listing().unlisted().is_empty() {
            offer.require_skills()?;
        }
        let found = offer.publisher().source();
        if offer.is_wider()
            && consent.ask(Question::WiderScope { asked: source, found }).await != Decision::Approve
        {
            return Err(Error::new(
                ErrorKind::WiderScope,
                format!("{source} offers no skills, but the wider scope {found} does"),
            )
            .suggest([NextStep::Add { source: found.clone() }], |[add]| {
                format!("to use those, run `{add}`")
            }));
        }
        Ok(offer)
    }

    /// Downloads and verifies `picked`, concurrently, with the skills that they include. One that
    /// fails does not stop the others. `consent` is asked before a request goes to another origin.
    pub async fn download(
        &self,
        offer: &Offer,
        picked: &[&Entry],
        options: &Options,
        consent: &mut impl Consent,
    ) -> Downloads {
        let (sources, policy) = (Sources::new(self), self.policy(options));
        let mut answers = offer.answers.clone();
        let copies = self.copies(offer, options).await;
        let mut graph = IncludeGraph::new(offer, picked);
        let mut round = graph.visit(picked.iter().copied());
        while !round.is_empty() {
            // A skill is installed under the name in its SKILL.md, which is nearly always the listed one.
            let mut guesses = Vec::new();
            for entry in &round {
                guesses.push(copies.wanted(
                    entry,
                    SkillName::slug(entry.name()).as_ref(),
                    graph.is_picked(entry),
                ));
            }
            let mut outcomes = sources.get(offer, &guesses, &policy, &mut answers, consent).await;
            for (guess, outcome) in guesses.iter().zip(&mut outcomes) {
                let Ok(download) = outcome else { continue };
                let wanted = copies.wanted(
                    guess.entry,
                    Some(download.bundle().name()),
                    graph.is_picked(guess.entry),
                );
                if wanted != *guess {
                    // The download may be of a proven copy that took the picked entry's place.
                    let url = download.bundle().entry().url();
                    let copy = (url != guess.entry.url())
                        .then(|| offer.skills().iter().find(|entry| entry.url() == url));
                    let wanted = Wanted { entry: copy.flatten().unwrap_or(guess.entry), ..wanted };
                    *outcome = sources
                        .get(offer, &[wanted], &policy, &mut answers, consent)
                        .await
                        .remove(0);
                }
            }
            drop_duplicates(&mut round, &mut outcomes);
            round = graph.record(round, outcomes);
        }
        let (skills, failures) = graph.finish();
        Downloads {
            skills,
            failures,
            asked: offer.asked.clone(),
            listing_remarks: offer.listing().diagnostics().to_vec(),
            unread_listing: offer.unread_listing(),
        }
    }

    async fn copies<'a>(&self, offer: &Offer, options: &'a Options) -> Copies<'a> {
        let origin = offer.publisher().origin();
        let kind = self.destination(options).map_or(options.scope, |(scope, _)| scope.kind());
        let records = self.with_state(kind, move |state| {
            let of_origin = state.records().filter(|(_, record)| record.origin() == origin);
            Ok(of_origin.map(|(name, record)| (name.clone(), record.clone())).collect())
        });
        // A lock that cannot be read fails the plan.
        Copies { records: records.await.unwrap_or_default(), options }
    }
}

/// The installed skills of one origin, which an add may replace.
struct Copies<'a> {
    records: HashMap<SkillName, Record>,
    options: &'a Options,
}

impl Copies<'_> {
    /// For the skill whose own name is `name`. The user's flags do not reach an installed skill
    /// that was not picked.
    fn wanted<'a>(
        &self,
        entry: &'a Entry,
        name: Option<&SkillName>,
        is_picked: bool,
    ) -> Wanted<'a> {
        let name = self.options.name.as_ref().filter(|_| is_picked).or(name);
        let copy = name.and_then(|name| self.records.get(name));
        Wanted::new(entry, self.options.linked_files.filter(|_| is_picked || copy.is_none()), copy)
    }
}
