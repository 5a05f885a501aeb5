//! Downloading the skills that a site lists.

use futures_util::stream::{self, StreamExt as _};
use skillfetch_fetch::{Discovery, Download, Grants, LinkedFiles};
use skillfetch_format::{Entry, Result};
use skillfetch_install::Policy;

use super::{DOWNLOADS_AT_ONCE, Sites};
use crate::Event;
use crate::sources::consent::{Answers, Consent};
use crate::sources::wanted::Wanted;

impl Sites<'_> {
    pub(in crate::sources) async fn get(
        &self,
        discovery: &Discovery,
        wanted: &[Wanted<'_>],
        policy: &Policy,
        answers: &mut Answers,
        consent: &mut impl Consent,
    ) -> Vec<Result<Download>> {
        let publisher = discovery.publisher().origin();
        // The origins that the listing names are asked about first, so downloads run undisturbed.
        for Wanted { entry, .. } in wanted {
            while let Err(error) = self.check(discovery, entry, policy, &answers.grants)
                && answers.resolve(&error, &publisher, consent).await
            {}
        }
        let mut started = Vec::new();
        for skill in wanted {
            started.push(self.download(discovery, skill, policy, &answers.grants));
        }
        let mut outcomes: Vec<Result<Download>> =
            stream::iter(started).buffered(DOWNLOADS_AT_ONCE).collect().await;
        // Those that a redirect leads to are known only now.
        for (skill, outcome) in wanted.iter().zip(&mut outcomes) {
            while let Err(error) = &*outcome
                && answers.resolve(error, &publisher, consent).await
            {
                *outcome = self.download(discovery, skill, policy, &answers.grants).await;
            }
        }
        outcomes
    }

    fn check(
        &self,
        discovery: &Discovery,
        entry: &Entry,
        policy: &Policy,
        grants: &Grants,
    ) -> Result<()> {
        if entry.defect().is_none() {
            policy.screen(entry.declared_proof(), !entry.files().is_empty())?;
        }
        self.fetcher.check(discovery, entry, grants)
    }

    async fn download(
        &self,
        discovery: &Discovery,
        skill: &Wanted<'_>,
        policy: &Policy,
        grants: &Grants,
    ) -> Result<Download> {
        let entry = skill.entry;
        self.check(discovery, entry, policy, grants)?;
        let mut options = self.shared.clone();
        options.grants = grants.clone();
        options.linked_files = match skill.linked_files {
            None => LinkedFiles::UnlessProven,
            Some(true) => LinkedFiles::Always,
            Some(false) => LinkedFiles::Never,
        };
        options.installed_files.clone_from(&skill.installed_files);
        self.client.emit(Event::DownloadStarted { entry });
        let outcome = Box::pin(self.fetcher.download(discovery, entry, &options)).await;
        self.client.emit(Event::DownloadEnded { entry });
        let download = outcome?;
        let files = download.bundle().files();
        let has_linked_files = files.values().any(|file| file.uncovered_url().is_some());
        policy.screen(download.bundle().proof(), has_linked_files)?;
        Ok(download)
    }
}
