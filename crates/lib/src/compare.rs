//! Comparing installed skills with what their sites offer now.

use std::collections::BTreeMap;

use skillfetch_fetch::{CacheMode, Download, DownloadOptions, Source};
use skillfetch_format::{
    Code, Diagnostic, Entry, Error, ErrorKind, File, Proof, Result, SigningKey, SkillName, Url,
    named_enum,
};
use skillfetch_install::Record;

use crate::consent::Answers;
use crate::download::Batch;
use crate::family::included_by;
use crate::locked::Locked;
use crate::successors::Successors;
use crate::wanted::Wanted;
use crate::{Client, Consent, Offer, Options};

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
    pub(crate) locked: Locked,
    status: UpdateStatus,
    latest_version: Option<String>,
    pub(crate) error: Option<Error>,
    pub(crate) download: Option<Download>,
    /// Whether the site declares less proof than the lock has.
    pub(crate) is_less_proven: bool,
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
        Self { locked, status, latest_version, error: None, download: None, is_less_proven: false }
    }

    fn failed(locked: Locked, mut error: Error) -> Self {
        // An index that was not read may still list the skill.
        if let Some(unread) =
            error.diagnostics().iter().find(|remark| remark.code() == Code::UnknownSchema)
            && error.kind() == ErrorKind::NoSkills
        {
            let hint = error.hint().unwrap_or_default();
            error = Error::new(ErrorKind::InvalidContent, unread.to_string()).with_hint(hint);
        }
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
pub(crate) enum Goal {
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

    pub(crate) async fn compare(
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
        // Files beside a hashed SKILL.md can change, come or go without its hash.
        let is_covered = entry.files().is_empty()
            && record.file_urls().is_empty()
            && record.linked_files() != Some(true);
        let (proof, key) = (entry.declared_proof(), entry.signing_key());
        let is_stale = is_stale(&skill, entry, proof, key, options);
        let declared = entry.sha256().filter(|_| entry.defect().is_none());
        let is_same =
            |digest| digest == record.sha256() && !is_another_key(key, record.signing_key());
        let status = match declared.map(is_same) {
            Some(true) if is_covered && (goal == Goal::Compare || !is_stale) => {
                UpdateStatus::Current
            }
            // An edit keeps its hash when the same files are packed anew, so only they can tell.
            Some(false) if goal == Goal::Compare && !record.is_edited() => UpdateStatus::Outdated,
            _ => {
                wanted.push(Wanted::new(entry, options.linked_files, Some(record)));
                waiting.push(skill);
                continue;
            }
        };
        let is_less_proven = proof < record.proof();
        let version = entry.version().map(str::to_owned);
        checks.push(UpdateCheck { is_less_proven, ..UpdateCheck::new(skill, status, version) });
    }
    for (skill, outcome) in waiting.into_iter().zip(batch.download_all(&wanted, consent).await) {
        checks.push(match outcome {
            Ok(download) => judge(skill, download, offer, options),
            Err(error) => UpdateCheck::failed(skill, error),
        });
    }
    checks
}

fn judge(skill: Locked, mut download: Download, offer: &Offer, options: &Options) -> UpdateCheck {
    let (record, bundle) = (&skill.record, download.bundle());
    let (proof, key) = (bundle.proof(), bundle.signing_key());
    // An edit of the user's is not undone for the sake of its record.
    let is_same = record.is_published_as(bundle)
        && (record.is_edited() || !is_another_key(key, record.signing_key()));
    let file_origins = bundle.files().values().filter_map(File::uncovered_url).map(Url::origin);
    let is_stale = !record.is_edited()
        && (is_stale(&skill, bundle.entry(), proof, key, options)
            || record.sha256() != bundle.sha256()
            || file_origins.ne(record.file_urls().values().map(Url::origin)));
    let is_less_proven = proof < record.proof();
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
        download: (!is_same || is_stale).then_some(download),
        is_less_proven,
        ..UpdateCheck::new(skill, status, version)
    }
}

/// The same files are still installed anew for a new URL, more proof, another choice on linked files,
/// or a key that a teammate has locked and this user has not pinned yet.
fn is_stale(
    Locked { record, pinned_key, is_approved, .. }: &Locked,
    entry: &Entry,
    proof: Proof,
    key: Option<SigningKey>,
    Options { linked_files, acceptance, .. }: &Options,
) -> bool {
    // One origin may sign with two keys, and its approved skills must not fail by turns.
    let is_key_open = |key: &SigningKey| !is_approved || acceptance.lets_key(*key);
    has_moved(record, entry)
        || proof > record.proof()
        || linked_files.is_some() && *linked_files != record.linked_files()
        || is_another_key(key.filter(is_key_open), *pinned_key)
}

fn is_another_key(key: Option<SigningKey>, known: Option<SigningKey>) -> bool {
    key.zip(known).is_some_and(|(key, known)| key != known)
}

/// Parameters that the lock lacks are no move, since it leaves out those that may be credentials.
fn has_moved(record: &Record, entry: &Entry) -> bool {
    let (locked, listed) = (record.url(), entry.url());
    locked.as_str().split('?').next() != listed.as_str().split('?').next()
        || !locked.query_pairs().all(|pair| listed.query_pairs().any(|other| other == pair))
}
