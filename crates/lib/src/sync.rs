//! Making the disk match the lock.

use std::collections::HashMap;

use futures_util::stream::{self, StreamExt as _};
use skillfetch_fetch::{
    CacheMode, Discovery, Download, DownloadOptions, Fetcher, Grants, LinkedFiles, Source,
};
use skillfetch_format::{Error, ErrorKind, Origin, Result, Url};
use skillfetch_install::{Record, ScopeKind};

use crate::consent::Answers;
use crate::download::DOWNLOADS_AT_ONCE;
use crate::draft::Draft;
use crate::locked::Locked;
use crate::{Client, Consent, Event, Failure, Options, Proposal};

/// What each source gave, so that it is asked once for all its skills.
type Discoveries = HashMap<Url, Option<Discovery>>;

impl Client {
    /// Plans to put exactly the locked bytes into the recorded folders. What this machine lacks is
    /// downloaded, and must have the locked hashes. The lock itself never changes.
    pub async fn plan_sync(
        &self,
        options: &Options,
        consent: &mut impl Consent,
    ) -> Result<Proposal> {
        let scope = self.scope(options.scope)?;
        let required = self.required_proof(options);
        let (mut ready, lacking, mut failures) = self
            .with_planner(scope.clone(), move |planner| {
                let (mut ready, mut lacking, mut failures) = (Vec::new(), Vec::new(), Vec::new());
                for skill in Locked::select(planner.state(), Vec::new())? {
                    let allowed = required.map_or(Ok(()), |required| {
                        required.check(
                            skill.record.proof(),
                            !skill.record.file_urls().is_empty() || skill.is_foreign_edit,
                        )
                    });
                    match allowed.and_then(|()| planner.has_locked_files(&skill.name)) {
                        Ok(true) => ready.push((skill.name, None)),
                        Ok(false) => lacking.push(skill),
                        Err(error) => failures.push(Failure::new(skill.name, error)),
                    }
                }
                Ok((ready, lacking, failures))
            })
            .await?;

        let mut shared = DownloadOptions::default();
        shared.linked_files = LinkedFiles::Never;
        let mut answers = Answers::new(self.0.grants.clone());
        let mut started = Vec::new();
        for skill in &lacking {
            started.push(self.download_locked(skill, answers.grants.clone(), &shared));
        }
        let outcomes: Vec<Result<Download>> =
            stream::iter(started).buffered(DOWNLOADS_AT_ONCE).collect().await;
        let mut discoveries = Discoveries::new();
        for (mut skill, mut outcome) in lacking.into_iter().zip(outcomes) {
            // A lock grants no origin: either the publisher still redirects there, or the user is asked.
            while let Err(error) = &outcome
                && let Some(origin) = error.origin()
            {
                if self.is_publishers(&skill.record, origin, &mut discoveries).await {
                    skill.origins.insert(origin.clone());
                } else if !answers.resolve(error, &skill.record.origin(), consent).await {
                    break;
                }
                outcome = self.download_locked(&skill, answers.grants.clone(), &shared).await;
            }
            match outcome {
                Ok(download) => ready.push((skill.name, Some(download))),
                Err(error) => failures
                    .push(Failure::new(&skill.name, point_to_update(error, &skill, options.scope))),
            }
        }

        ready.sort_by(|first, second| first.0.cmp(&second.0));
        let policy = self.add_options(options);
        self.with_planner(scope, move |mut planner| {
            planner.remark_on_leftovers();
            let mut draft = Draft::new(planner, failures);
            for (name, download) in ready {
                let (bundle, held) = download.map(Download::into_parts).unzip();
                let outcome = draft.planner.sync(&name, bundle.as_ref(), &policy);
                draft.note(&name, outcome, held);
            }
            Ok(draft.finish())
        })
        .await
    }

    async fn download_locked(
        &self,
        skill: &Locked,
        grants: Grants,
        shared: &DownloadOptions,
    ) -> Result<Download> {
        let record = &skill.record;
        if record.is_edited() {
            return Err(Error::new(
                ErrorKind::InvalidState,
                "the lock holds an edit of it that is neither in the project nor on this machine",
            )
            .with_hint(
                "have its author commit the skill's folder, or add the skill again with --force",
            ));
        }
        let mut options = shared.clone();
        options.grants = grants;
        options.grants.extend(skill.origins.clone());
        let (entry, publisher) = (record.to_entry(), record.publisher());
        let attempt = async |fetcher: &Fetcher| {
            let download = Box::pin(fetcher.download_locked(&publisher, &entry, &options)).await?;
            let files = download.bundle().files();
            match record.files().iter().find(|(path, digest)| {
                files.get(*path).is_none_or(|file| file.digest() != **digest)
            }) {
                Some((path, _)) => Err(Error::new(
                    ErrorKind::DigestMismatch,
                    format!("{path} does not have its locked sha256"),
                )),
                None => Ok(download),
            }
        };
        self.emit(Event::DownloadStarted { entry: &entry });
        let mut outcome = attempt(&self.0.fetcher).await;
        if outcome.as_ref().is_err_and(|error| error.kind() == ErrorKind::DigestMismatch) {
            outcome = attempt(&self.0.fetcher.with_cache_mode(CacheMode::Refresh)).await;
        }
        self.emit(Event::DownloadEnded { entry: &entry });
        outcome
    }

    /// Whether the source's listing redirects to `origin`, as from `example.com` to `www.example.com`.
    async fn is_publishers(
        &self,
        record: &Record,
        origin: &Origin,
        known: &mut Discoveries,
    ) -> bool {
        let url = record.publisher().source().clone();
        if Origin::of(record.discovery()) != *origin {
            return false;
        }
        if !known.contains_key(&url)
            && let Ok(source) = url.as_str().parse::<Source>()
        {
            known.insert(url.clone(), self.0.fetcher.discover(&source, &self.0.grants).await.ok());
        }
        known
            .get(&url)
            .and_then(Option::as_ref)
            .is_some_and(|discovery| discovery.is_publishers(origin))
    }
}

fn point_to_update(error: Error, skill: &Locked, scope: ScopeKind) -> Error {
    if !matches!(error.kind(), ErrorKind::DigestMismatch | ErrorKind::NotFound) {
        return error;
    }
    error.context("the site no longer serves the locked bytes").with_hint(format!(
        "`skillfetch update{} {}` shows what it serves now{}",
        scope.flag(),
        skill.name,
        if skill.record.is_pinned() { ", once you `unpin` it" } else { "" }
    ))
}
