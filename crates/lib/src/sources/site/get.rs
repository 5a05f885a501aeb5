//! Downloading the skills that a site lists.

use std::collections::BTreeMap;

use futures_util::stream::{self, StreamExt as _};
use skillfetch_fetch::{Discovery, Download, Grants, LinkedFiles};
use skillfetch_format::{Code, Diagnostic, Entry, FilePath, Origin, Result};
use skillfetch_install::Policy;

use super::stronger::{ProvenEntries, replaced};
use super::{DOWNLOADS_AT_ONCE, Sites};
use crate::Event;
use crate::sources::consent::{Answers, Consent};
use crate::sources::git::{Repositories, linked_folder, with_github_alias};
use crate::sources::wanted::Wanted;

impl Sites<'_> {
    pub(in crate::sources) async fn get(
        &self,
        discovery: &Discovery,
        repositories: &Repositories<'_>,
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
        let mut folders =
            self.linked_folders(discovery, repositories, wanted, policy, &answers.grants).await;
        // Git's failure leaves the linked file, unless that would take files from an installed skill.
        let is_settled = |index: &usize| {
            (folders.get(index))
                .is_some_and(|whole| whole.is_ok() || wanted[*index].installed_revision.is_some())
        };
        let rest: Vec<usize> = (0..wanted.len()).filter(|index| !is_settled(index)).collect();
        let mut started = Vec::new();
        for index in &rest {
            started.push(self.download(discovery, &wanted[*index], policy, &answers.grants));
        }
        let outcomes: Vec<Result<Download>> =
            stream::iter(started).buffered(DOWNLOADS_AT_ONCE).collect().await;
        for (index, mut outcome) in rest.into_iter().zip(outcomes) {
            // The origins that a redirect leads to are known only now.
            while let Err(error) = &outcome
                && answers.resolve(error, &publisher, consent).await
            {
                outcome = self.download(discovery, &wanted[index], policy, &answers.grants).await;
            }
            if let (Ok(download), Some(Err(cause))) = (&mut outcome, folders.get(&index)) {
                let message = format!(
                    "files may be missing, since its folder could not be read through git: {cause}"
                );
                download.remark(Diagnostic::warning(Code::DroppedFile, message));
            }
            folders.insert(index, outcome);
        }
        let mut outcomes: Vec<_> = folders.into_values().collect();
        let proven =
            ProvenEntries::of(discovery, wanted.iter().map(|skill| skill.entry).zip(&outcomes));
        for (skill, outcome) in wanted.iter().zip(&mut outcomes) {
            let Ok(weaker) = outcome else { continue };
            let Some(entry) = proven.stronger_than(weaker.bundle()) else {
                if let Some(doubt) = proven.doubt_about(weaker.bundle()) {
                    weaker.remark(doubt);
                }
                continue;
            };
            let stronger = Wanted {
                entry,
                linked_files: skill.linked_files,
                installed_files: skill.installed_files.clone(),
                installed_revision: None,
            };
            let mut other = self.download(discovery, &stronger, policy, &answers.grants).await;
            while let Err(error) = &other
                && answers.resolve(error, &publisher, consent).await
            {
                other = self.download(discovery, &stronger, policy, &answers.grants).await;
            }
            match &mut other {
                Ok(download) if download.bundle().name() != weaker.bundle().name() => continue,
                Ok(download) => download.remark(replaced(skill.entry, entry)),
                Err(_) => {}
            }
            *outcome = other;
        }
        outcomes
    }

    /// The whole folders of those of `wanted` that are links to GitHub, by their index.
    async fn linked_folders(
        &self,
        discovery: &Discovery,
        repositories: &Repositories<'_>,
        wanted: &[Wanted<'_>],
        policy: &Policy,
        grants: &Grants,
    ) -> BTreeMap<usize, Result<Download>> {
        let (mut links, mut widened) = (Vec::new(), grants.clone());
        for (index, skill) in wanted.iter().enumerate() {
            if let Some(folder) = linked_folder(skill.entry)
                && skill.linked_files != Some(false)
                && self.check(discovery, skill.entry, policy, grants).is_ok()
            {
                widened.allow(Origin::of(skill.entry.url()));
                links.push((index, skill, folder));
            }
        }
        Box::pin(repositories.get_linked(links, discovery.publisher(), &widened)).await
    }

    fn check(
        &self,
        discovery: &Discovery,
        entry: &Entry,
        policy: &Policy,
        grants: &Grants,
    ) -> Result<()> {
        // Anything but a lone SKILL.md may bring a signature of its own.
        let is_lone = entry.url().path().to_ascii_lowercase().ends_with(".md")
            && !entry.files().contains_key(&FilePath::whole_signature());
        if entry.defect().is_none() && is_lone {
            policy.screen(
                entry.declared_proof(),
                !entry.files().is_empty() && !entry.has_only_linked_files(),
            )?;
        }
        self.fetcher.check(discovery, entry, &grants_for(entry, grants))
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
        options.grants = grants_for(entry, grants);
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
        if download.bundle().whole_signature().is_none() {
            policy.screen(download.bundle().proof(), has_linked_files)?;
        }
        Ok(download)
    }
}

fn grants_for(entry: &Entry, grants: &Grants) -> Grants {
    if linked_folder(entry).is_some() { with_github_alias(grants) } else { grants.clone() }
}
