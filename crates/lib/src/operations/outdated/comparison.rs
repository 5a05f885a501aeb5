//! Whether one source's skills are current: by their entries, or else by their files.

use skillfetch_fetch::Download;
use skillfetch_format::{Code, Diagnostic, Entry, File, Url};
use skillfetch_install::{Policy, ProofChange, Record};

use super::{Goal, UpdateCheck, UpdateStatus};
use crate::operations::includes::included_by;
use crate::sources::{EntryIndex, Locked, Sources, Wanted};
use crate::{Consent, Offer, Options};

pub(super) struct Comparison<'a> {
    pub(super) sources: Sources<'a>,
    pub(super) goal: Goal,
    pub(super) options: &'a Options,
    pub(super) policy: Policy,
}

impl Comparison<'_> {
    /// Compares `skills` with their entries in `offer`, and downloads those whose entry cannot tell.
    pub(super) async fn with(
        &self,
        offer: &Offer,
        skills: Vec<Locked>,
        consent: &mut impl Consent,
    ) -> Vec<UpdateCheck> {
        let mut checks = Vec::new();
        let (mut waiting, mut wanted) = (Vec::new(), Vec::new());
        let entries = EntryIndex::of(offer);
        for skill in skills {
            if offer.revision().is_some_and(|revision| skill.is_at(revision)) {
                let version = skill.record.version().map(str::to_owned);
                checks.push(UpdateCheck::new(skill, UpdateStatus::Current, version));
                continue;
            }
            let entry = match entries.find(&skill.record) {
                Ok(entry) => entry,
                Err(error) => {
                    checks.push(UpdateCheck::failed(skill, error));
                    continue;
                }
            };
            let record = &skill.record;
            // Files beside a hashed SKILL.md can change, come or go without its hash.
            let is_whole = (skill.has_confirmed_files || record.is_edited())
                && entry.files().is_empty()
                && record.file_urls().is_empty()
                && record.linked_files() != Some(true);
            let proof =
                skill.standing.compare(entry.declared_proof(), entry.signing_key(), &self.policy);
            let declared = entry.sha256().filter(|_| entry.defect().is_none());
            let is_same = |digest| digest == record.sha256() && proof != ProofChange::OtherKey;
            let only_compares = self.goal == Goal::Compare;
            let status = match declared.map(is_same) {
                Some(true)
                    if is_whole && (only_compares || !self.is_stale(record, entry, proof)) =>
                {
                    UpdateStatus::Current
                }
                // An edit keeps its hash when the same files are packed anew, so only they can tell.
                Some(false) if only_compares && !record.is_edited() => UpdateStatus::Outdated,
                _ => {
                    wanted.push(Wanted::new(entry, self.options.linked_files, Some(record)));
                    waiting.push(skill);
                    continue;
                }
            };
            let (is_less_proven, version) =
                (proof == ProofChange::Less, entry.version().map(str::to_owned));
            let hashes = declared.map(|latest| [record.sha256(), latest]);
            checks.push(UpdateCheck {
                hashes,
                is_less_proven,
                ..UpdateCheck::new(skill, status, version)
            });
        }
        let mut answers = offer.answers.clone();
        let outcomes = self.sources.get(offer, &wanted, &self.policy, &mut answers, consent).await;
        checks.extend(waiting.into_iter().zip(outcomes).map(|(skill, outcome)| match outcome {
            Ok(download) => self.with_download(skill, download, offer),
            Err(error) => UpdateCheck::failed(skill, error),
        }));
        for check in &mut checks {
            check.latest_commit = check.latest_commit.or(offer.revision().map(|at| at.commit));
        }
        if let Some(first) = checks.first_mut() {
            let is_news = |remark: &&Diagnostic| {
                matches!(remark.code(), Code::MovedTag | Code::AmbiguousRef | Code::NewSkill)
            };
            first.diagnostics.extend(offer.listing().diagnostics().iter().filter(is_news).cloned());
        }
        checks
    }

    fn with_download(&self, skill: Locked, mut download: Download, offer: &Offer) -> UpdateCheck {
        let (record, bundle) = (&skill.record, download.bundle());
        let proof = skill.standing.compare(bundle.proof(), bundle.signing_key(), &self.policy);
        // An edit of the user's is not undone for the sake of its record.
        let is_same = record.is_published_as(bundle)
            && (record.is_edited() || proof != ProofChange::OtherKey);
        let file_origins = bundle.files().values().filter_map(File::uncovered_url).map(Url::origin);
        let is_stale = !record.is_edited()
            && (self.is_stale(record, bundle.entry(), proof)
                || record.sha256() != bundle.sha256()
                || file_origins.ne(record.file_urls().values().map(Url::origin)));
        let (version, latest_commit) =
            (bundle.version(), bundle.entry().revision().map(|at| at.commit));
        let hashes = Some(record.hashes_beside(bundle));
        let remarks = match included_by(bundle, offer) {
            Ok(included) => included
                .iter()
                .map(|entry| {
                    format!("it includes `{}`, which an update does not add", entry.name())
                })
                .collect(),
            Err(error) => vec![error.to_string()],
        };
        for remark in remarks {
            download.remark(Diagnostic::warning(Code::RelatedSkill, remark));
        }
        let status = if is_same { UpdateStatus::Current } else { UpdateStatus::Outdated };
        UpdateCheck {
            download: (!is_same || is_stale).then_some(download),
            is_less_proven: proof == ProofChange::Less,
            latest_commit,
            hashes,
            ..UpdateCheck::new(skill, status, version)
        }
    }

    /// Whether the same files are installed anew: for their proof, a new URL, or another choice on
    /// linked files.
    fn is_stale(&self, record: &Record, entry: &Entry, proof: ProofChange) -> bool {
        let choice = self.options.linked_files;
        proof == ProofChange::NeedsVerdict
            || has_moved(record, entry)
            || choice.is_some() && choice != record.linked_files()
    }
}

/// Parameters that the lock lacks are no move, since it leaves out those that may be credentials.
fn has_moved(record: &Record, entry: &Entry) -> bool {
    let (locked, listed) = (record.url(), entry.url());
    locked.as_str().split('?').next() != listed.as_str().split('?').next()
        || !locked.query_pairs().all(|pair| listed.query_pairs().any(|other| other == pair))
}
