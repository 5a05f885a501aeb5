//! Comparing installed skills with what their sources offer now.

mod comparison;

use std::collections::BTreeMap;

use skillfetch_fetch::Download;
use skillfetch_format::{
    Code, CommitId, Diagnostic, Digest, Error, ErrorKind, NextStep, Result, SkillName, Source,
    named_enum,
};
use skillfetch_install::Record;

use self::comparison::Comparison;
use crate::sources::{Locked, Sources};
use crate::{Client, Consent, Failure, Options};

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
    latest_commit: Option<CommitId>,
    hashes: Option<[Digest; 2]>,
    pub(crate) diagnostics: Vec<Diagnostic>,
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

    /// The commit that its ref leads to now, if it is a repository's.
    pub fn latest_commit(&self) -> Option<CommitId> {
        self.latest_commit
    }

    /// The installed hash and the latest, if it is outdated and neither versions nor commits tell the
    /// two apart. They are those of the downloads or, where these are the same, over all the files.
    pub fn differing_hashes(&self) -> Option<[Digest; 2]> {
        let record = self.record();
        let commits = record.revision().map(|at| at.commit).zip(self.latest_commit);
        let versions = record.version().zip(self.latest_version());
        let is_told_apart = commits.is_some_and(|(old, new)| old != new)
            || versions.is_some_and(|(old, new)| old != new);
        self.hashes.filter(|_| self.status == UpdateStatus::Outdated && !is_told_apart)
    }

    /// News of its repository, such as a moved tag or new skills. Of the skills that follow one
    /// ref, only one has them.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// Why it counts as withdrawn, or why the comparison failed.
    pub fn error(&self) -> Option<&Error> {
        self.error.as_ref()
    }

    /// The same as a failure, unless the user has pinned a withdrawn skill to go on with it.
    pub fn failure(&self) -> Option<Failure> {
        let is_settled = self.status == UpdateStatus::Withdrawn && self.record().is_pinned();
        self.error.clone().filter(|_| !is_settled).map(|error| Failure::new(self.name(), error))
    }

    fn new(locked: Locked, status: UpdateStatus, latest_version: Option<String>) -> Self {
        Self {
            locked,
            status,
            latest_version,
            latest_commit: None,
            hashes: None,
            diagnostics: Vec::new(),
            error: None,
            download: None,
            is_less_proven: false,
        }
    }

    fn failed(locked: Locked, mut error: Error) -> Self {
        // An index that was not read may still list the skill.
        if let Some(unread) =
            error.diagnostics().iter().find(|remark| remark.code() == Code::UnknownSchema)
            && error.kind() == ErrorKind::NoSkills
        {
            let hint = error.hint().unwrap_or_default();
            error = Error::new(ErrorKind::InvalidContent, unread.to_string())
                .or_suggest(Some(NextStep::AnySchema), hint);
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
        let mut policy = self.policy(options);
        // Comparing installs nothing, so it may look at what `require` would refuse.
        policy.required.take_if(|_| goal == Goal::Compare);
        let comparison = Comparison { sources: Sources::revalidating(self), goal, options, policy };
        let mut by_source: BTreeMap<(Source, _), Vec<Locked>> = BTreeMap::new();
        let mut checks = Vec::new();
        for skill in locked {
            // Only an agent's next draft is newer.
            if skill.record.is_by_agent() {
                checks.push(UpdateCheck::new(skill, UpdateStatus::Current, None));
                continue;
            }
            let source = skill.record.publisher().to_source();
            by_source.entry((source, skill.own_grants())).or_default().push(skill);
        }
        for ((source, _), skills) in by_source {
            match comparison.sources.list_locked(&source, &skills, consent).await {
                Ok(offer) => checks.extend(comparison.with(&offer, skills, consent).await),
                Err(error) => checks.extend(
                    skills.into_iter().map(|skill| UpdateCheck::failed(skill, error.clone())),
                ),
            }
        }
        checks.sort_by(|first, second| first.name().cmp(second.name()));
        checks
    }
}
