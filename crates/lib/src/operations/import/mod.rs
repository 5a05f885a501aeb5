//! Taking over the skills that other installers have put on disk.

mod records;
mod survey;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use skillfetch_fetch::Download;
use skillfetch_format::{Entry, Error, ErrorKind, Publisher, Result, SkillName, Source, TreePath};
use skillfetch_install::{Policy, ScopeKind};

use self::records::Records;
use self::survey::{Candidate, Survey};
use crate::review::Draft;
use crate::sources::{Answers, Sources, Wanted, as_copied};
use crate::{Client, Confirmation, Consent, Failure, Offer, Options, Proposal};

impl Client {
    /// Plans to lock the skills `names`, or all, that npm `skills` or `gh skill` has installed. Each
    /// is compared with its source, and one that differs is kept as the user's edit. Those tools'
    /// own files stay as they are.
    ///
    /// Anyone may have written their records, so with no `confirmation` possible nothing is requested.
    pub async fn plan_import(
        &self,
        names: Vec<SkillName>,
        options: &Options,
        confirmation: Confirmation,
        consent: &mut impl Consent,
    ) -> Result<Proposal> {
        let (scope, policy) = (self.scope(options.scope)?, self.policy(options));
        let Survey { candidates, mut failures, remarks } =
            self.survey(names, options.scope).await?;
        if confirmation == Confirmation::Impossible && !candidates.is_empty() {
            return Err(candidates.iter().fold(Confirmation::missing(), |error, skill| {
                error.with_detail(format!("{} is from {}", skill.name, skill.trace.source))
            }));
        }
        let mut by_source: BTreeMap<Source, Vec<Candidate>> = BTreeMap::new();
        for skill in candidates {
            by_source.entry(skill.trace.source.clone()).or_default().push(skill);
        }
        let import = Import { client: self, sources: Sources::new(self), options, policy };
        let mut found = Vec::new();
        for (source, skills) in by_source {
            let outcomes = (Box::pin(import.download(&source, &skills, consent)).await)
                .unwrap_or_else(|error| skills.iter().map(|_| Err(error.clone())).collect());
            for (skill, outcome) in skills.into_iter().zip(outcomes) {
                match outcome {
                    Ok(download) => found.push((skill, download)),
                    Err(error) => failures.push(Failure::new(skill.name, explain_gone(error))),
                }
            }
        }
        found.sort_by(|first, second| first.0.name.cmp(&second.0.name));
        let mut shared = self.add_options(options);
        self.with_planner(scope, import.policy, move |mut planner| {
            for remark in remarks {
                planner.remark(remark);
            }
            let mut draft = Draft::new(planner, failures);
            for (skill, download) in found {
                let (bundle, held) = download.into_parts();
                shared.targets = skill.targets;
                shared.asked = Some(Publisher::of(skill.trace.source));
                let outcome = draft.planner.adopt(&skill.name, bundle, &shared);
                draft.note(skill.name, outcome, Some(held));
            }
            Ok(draft.finish())
        })
        .await
    }

    async fn survey(&self, names: Vec<SkillName>, kind: ScopeKind) -> Result<Survey> {
        let (client, scope) = (self.clone(), self.scope(kind)?);
        let unmanaged = self.unmanaged(Some(kind)).await?;
        self.with_state(kind, move |state| {
            let (environment, limits) = (client.environment(), client.limits());
            let records = Records { scope: &scope, environment, github: &client.github(), limits };
            Survey::of(state, unmanaged, &names, &records)
        })
        .await
    }
}

struct Import<'a> {
    client: &'a Client,
    sources: Sources<'a>,
    options: &'a Options,
    policy: Policy,
}

impl Import<'_> {
    /// What `source` has for each of `skills`, in order.
    async fn download(
        &self,
        source: &Source,
        skills: &[Candidate],
        consent: &mut impl Consent,
    ) -> Result<Vec<Result<Download>>> {
        // The user's own records came with no clone.
        if self.options.scope == ScopeKind::Project {
            let answers = Answers::new(self.client.0.grants.clone());
            self.client.admit_recorded(source, &BTreeSet::new(), &answers, consent).await?;
        }
        let folders: Option<Vec<TreePath>> =
            skills.iter().map(|skill| skill.trace.path.clone()).collect();
        let folders = folders.unwrap_or_default();
        let offer = self.client.discover_in(&self.sources, source, &folders, consent).await?;
        let (index, mut entries) = (OfferIndex::of(&offer), Vec::new());
        for skill in skills {
            entries.push(match index.entry_of(skill) {
                Ok(entry) => Ok(as_copied(&offer, entry, &skill.copy).await),
                Err(error) => Err(error),
            });
        }
        // No other installer fetches the files that a lone SKILL.md links, so they would look deleted.
        let wanted: Vec<Wanted<'_>> =
            entries.iter().flatten().map(|entry| Wanted::new(entry, Some(false), None)).collect();
        let mut answers = offer.answers.clone();
        let downloads =
            self.sources.get(&offer, &wanted, &self.policy, &mut answers, consent).await;
        let mut downloads = downloads.into_iter();
        let outcome = |entry: &Result<Entry>| match entry {
            Ok(_) => downloads.next(),
            Err(error) => Some(Err(error.clone())),
        };
        Ok(entries.iter().filter_map(outcome).collect())
    }
}

/// Finds each of many skills in an offer without going through all of it.
struct OfferIndex<'a> {
    offer: &'a Offer,
    by_path: HashMap<&'a str, &'a Entry>,
    /// A name that several skills have has none.
    by_name: HashMap<&'a str, Option<&'a Entry>>,
}

impl<'a> OfferIndex<'a> {
    fn of(offer: &'a Offer) -> Self {
        let all = offer.skills().iter().chain(offer.listing().unlisted());
        let by_path = all.rev().filter_map(|entry| Some((entry.subtree()?.path.as_str(), entry)));
        let mut by_name = HashMap::new();
        for entry in offer.skills() {
            by_name.entry(entry.name()).and_modify(|only| *only = None).or_insert(Some(entry));
        }
        Self { offer, by_path: by_path.collect(), by_name }
    }

    fn entry_of(&self, skill: &Candidate) -> Result<&'a Entry> {
        let in_place = skill.trace.path.as_ref().and_then(|path| self.by_path.get(path.as_str()));
        (in_place.copied().or_else(|| *self.by_name.get(skill.listed_as.as_str())?))
            .map_or_else(|| self.offer.find(&skill.listed_as), Ok)
    }
}

fn explain_gone(error: Error) -> Error {
    if !matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NoSkills | ErrorKind::UnknownSkill)
    {
        return error;
    }
    Error::new(ErrorKind::NotFound, format!("its source is gone: {error}")).with_hint(
        "its folder stays as it is; if the skill has moved, add it from there with --force",
    )
}
