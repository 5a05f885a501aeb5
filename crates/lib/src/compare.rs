//! Comparing installed skills with what their sites offer now.

use std::collections::BTreeMap;

use skillfetch_fetch::{CacheMode, Download, DownloadOptions, Source};
use skillfetch_format::{Code, Diagnostic, Error, ErrorKind, Result, SkillName, Url, named_enum};
use skillfetch_install::{Record, ScopeKind, SkillState, State};

use crate::consent::Answers;
use crate::download::Batch;
use crate::draft::Draft;
use crate::family::included_by;
use crate::locked::Locked;
use crate::successors::Successors;
use crate::{Client, Consent, Failure, Offer, Options, Proposal};

named_enum! {
    /// How an installed skill compares with its site.
    #[non_exhaustive]
    pub enum UpdateStatus {
        /// The site offers the same files.
        Current = "current",
        /// The site offers other files.
        Outdated = "outdated",
        /// The site no longer offers the skill.
        Withdrawn = "withdrawn",
        /// The comparison could not be made.
        Failed = "failed",
    }
}

/// One installed skill, compared with its site.
#[derive(Debug)]
pub struct UpdateCheck {
    locked: Locked,
    status: UpdateStatus,
    latest_version: Option<String>,
    error: Option<Error>,
    download: Option<Download>,
}

impl UpdateCheck {
    /// The skill.
    pub fn name(&self) -> &SkillName {
        &self.locked.name
    }

    /// What the lock says.
    pub fn record(&self) -> &Record {
        &self.locked.record
    }

    /// How it compares.
    pub fn status(&self) -> UpdateStatus {
        self.status
    }

    /// The version that the site gives now.
    pub fn latest_version(&self) -> Option<&str> {
        self.latest_version.as_deref()
    }

    /// Why it counts as withdrawn, or why the comparison failed.
    pub fn error(&self) -> Option<&Error> {
        self.error.as_ref()
    }

    fn new(locked: Locked, status: UpdateStatus, latest_version: Option<String>) -> Self {
        Self { locked, status, latest_version, error: None, download: None }
    }

    fn failed(locked: Locked, error: Error) -> Self {
        if !matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NoSkills) {
            return Self { error: Some(error), ..Self::new(locked, UpdateStatus::Failed, None) };
        }
        // A site that has no skills left is, for this skill, no different from one that has others.
        let gone = Error::new(ErrorKind::NotFound, format!("withdrawn: {error}"));
        let error =
            error.details().iter().fold(gone, Error::with_detail).with_hint(
                "the installed copy is kept; `pin` it to go on with that, or `remove` it",
            );
        Self { error: Some(error), ..Self::new(locked, UpdateStatus::Withdrawn, None) }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Goal {
    /// A changed hash in the listing is answer enough.
    Compare,
    Download,
}

impl Client {
    /// Compares the skills `names`, or all, with their sites. Each listing is revalidated once, a
    /// skill whose hash covers it is not requested, and no skill or lock is changed.
    pub async fn check_updates(
        &self,
        names: Vec<SkillName>,
        options: &Options,
        consent: &mut impl Consent,
    ) -> Result<Vec<UpdateCheck>> {
        let locked = self.with_state(options.scope, |state| Locked::select(state, names)).await?;
        Ok(self.compare(locked, Goal::Compare, options, consent).await)
    }

    /// Downloads what has changed of the skills `names`, or of all, and plans to install it.
    /// Pinned skills are passed over.
    pub async fn plan_update(
        &self,
        names: Vec<SkillName>,
        options: &Options,
        consent: &mut impl Consent,
    ) -> Result<Proposal> {
        let are_named = !names.is_empty();
        let locked = self.with_state(options.scope, |state| Locked::select(state, names)).await?;
        let (pinned, locked): (Vec<_>, Vec<_>) =
            locked.into_iter().partition(|locked| locked.record.is_pinned());
        let checks = self.compare(locked, Goal::Download, options, consent).await;
        let shared = self.add_options(options);
        let scope = options.scope;
        self.with_planner(self.scope(scope)?, move |planner| {
            let mut draft = Draft::new(planner, Vec::new());
            let left_alone = (checks.iter().filter(|check| check.download.is_none()))
                .map(UpdateCheck::name)
                .chain(pinned.iter().map(|locked| &locked.name));
            if let Some(remark) = point_to_sync(left_alone, draft.planner.state(), scope) {
                draft.planner.remark(remark);
            }
            for Locked { name, .. } in pinned {
                let message = format!("`{name}` is pinned, and is passed over until `unpin`");
                if are_named {
                    draft
                        .failures
                        .push(Failure::new(name, Error::new(ErrorKind::Conflict, message)));
                } else {
                    draft.planner.remark(Diagnostic::warning(Code::LocalFiles, message));
                }
            }
            for UpdateCheck { locked: Locked { name, record, .. }, error, download, .. } in checks {
                match (error, download) {
                    (Some(error), _) => draft.failures.push(Failure::new(name, error)),
                    // It may have been removed or pinned while the download ran.
                    _ if draft.planner.state().record(&name).ok() != Some(&record) => {
                        let error =
                            Error::new(ErrorKind::Conflict, "another command changed it meanwhile")
                                .with_hint("run the command again");
                        draft.failures.push(Failure::new(name, error));
                    }
                    (None, None) => draft.planner.leave(name),
                    (None, Some(download)) => {
                        let mut options = shared.clone();
                        options.name = Some(name.clone());
                        let (bundle, held) = download.into_parts();
                        let outcome = draft.planner.add(bundle, &options);
                        draft.note(name, outcome, Some(held));
                    }
                }
            }
            Ok(draft.finish())
        })
        .await
    }

    async fn compare(
        &self,
        locked: Vec<Locked>,
        goal: Goal,
        options: &Options,
        consent: &mut impl Consent,
    ) -> Vec<UpdateCheck> {
        let fetcher = self.0.fetcher.with_cache_mode(CacheMode::Revalidate);
        let shared = DownloadOptions::default();
        let mut by_source: BTreeMap<Url, Vec<Locked>> = BTreeMap::new();
        for skill in locked {
            by_source.entry(skill.record.publisher().source().clone()).or_default().push(skill);
        }
        let mut checks = Vec::new();
        for (url, skills) in by_source {
            let mut answers = Answers::new(self.0.grants.clone());
            for skill in &skills {
                answers.grants.extend(skill.origins.clone());
            }
            let offer = match url.as_str().parse::<Source>() {
                Ok(source) => self.discover_by(&fetcher, &source, answers, consent).await,
                Err(error) => Err(error),
            };
            match offer {
                Ok(offer) => {
                    let required_proof =
                        self.required_proof(options).filter(|_| goal == Goal::Download);
                    let answers = offer.answers.clone();
                    let batch = Batch {
                        client: self,
                        fetcher: &fetcher,
                        offer: &offer,
                        answers,
                        shared: shared.clone(),
                        required_proof,
                    };
                    checks.extend(compare_with(batch, skills, goal, options, consent).await);
                }
                Err(error) => checks.extend(
                    skills.into_iter().map(|skill| UpdateCheck::failed(skill, error.clone())),
                ),
            }
        }
        checks.sort_by(|first, second| first.name().cmp(second.name()));
        checks
    }
}

/// An update compares the lock with the sites, so "up to date" says nothing of the disk.
fn point_to_sync<'a>(
    names: impl Iterator<Item = &'a SkillName>,
    state: &State,
    scope: ScopeKind,
) -> Option<Diagnostic> {
    let mut unsynced = names.filter(|name| {
        (state.inspect(name))
            .is_ok_and(|skill| matches!(skill.state(), SkillState::Missing | SkillState::Unsynced))
    });
    let which = match (unsynced.next()?, unsynced.count()) {
        (name, 0) => format!("`{name}` is"),
        (name, more) => format!("`{name}` and {more} more are"),
    };
    let message =
        format!("{which} not on disk as the lock says; run `skillfetch sync{}`", scope.flag());
    Some(Diagnostic::warning(Code::LocalFiles, message))
}

async fn compare_with(
    mut batch: Batch<'_>,
    skills: Vec<Locked>,
    goal: Goal,
    options: &Options,
    consent: &mut impl Consent,
) -> Vec<UpdateCheck> {
    let offer = batch.offer;
    let mut checks = Vec::new();
    let (mut waiting, mut wanted) = (Vec::new(), Vec::new());
    let successors = Successors::of(offer);
    for skill in skills {
        let entry = match successors.find(&skill.record) {
            Ok(entry) => entry,
            Err(error) => {
                checks.push(UpdateCheck::failed(skill, error));
                continue;
            }
        };
        let record = &skill.record;
        let linked_files = options.linked_files.or(record.linked_files());
        // Files beside a hashed SKILL.md can change, come or go without its hash.
        let is_covered = entry.files().is_empty()
            && record.file_urls().is_empty()
            && record.linked_files() != Some(true);
        let needs_new_record = entry.url() != record.url()
            || entry.declared_proof() > record.proof()
            || linked_files != record.linked_files();
        let declared = entry.sha256().filter(|_| entry.defect().is_none());
        let status = match declared.map(|digest| digest == record.sha256()) {
            Some(true) if is_covered && (goal == Goal::Compare || !needs_new_record) => {
                UpdateStatus::Current
            }
            // An edit keeps its hash when the same files are packed anew, so only they can tell.
            Some(false) if goal == Goal::Compare && !record.is_edited() => UpdateStatus::Outdated,
            _ => {
                wanted.push((entry, linked_files));
                waiting.push(skill);
                continue;
            }
        };
        checks.push(UpdateCheck::new(skill, status, entry.version().map(str::to_owned)));
    }
    for (skill, outcome) in waiting.into_iter().zip(batch.download_all(&wanted, consent).await) {
        checks.push(match outcome {
            Ok(download) => judge(skill, download, offer),
            Err(error) => UpdateCheck::failed(skill, error),
        });
    }
    checks
}

fn judge(skill: Locked, mut download: Download, offer: &Offer) -> UpdateCheck {
    let (record, bundle) = (&skill.record, download.bundle());
    let is_same = record.is_published_as(bundle);
    // The same files from a new URL, in a new archive or with more proof still need a new record,
    // or `sync` could fail. An edit of the user's is not undone for that.
    let is_record_stale = !record.is_edited()
        && ((record.url(), record.sha256()) != (bundle.entry().url(), bundle.sha256())
            || bundle.proof() > record.proof());
    let version = bundle.version();
    let remarks = match included_by(bundle, offer) {
        Ok(included) => included
            .iter()
            .map(|entry| format!("it includes `{}`, which an update does not add", entry.name()))
            .collect(),
        Err(error) => vec![error.to_string()],
    };
    for remark in remarks {
        download.remark(Diagnostic::warning(Code::RelatedSkill, remark));
    }
    let status = if is_same { UpdateStatus::Current } else { UpdateStatus::Outdated };
    UpdateCheck {
        download: (!is_same || is_record_stale).then_some(download),
        ..UpdateCheck::new(skill, status, version)
    }
}
