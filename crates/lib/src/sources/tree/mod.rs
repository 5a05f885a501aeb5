//! Repositories and folders as sources. Each is a tree of files, in which skills are found alike.

pub(super) mod folder;
mod locked;
mod offer;
mod open;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use skillfetch_fetch::{Download, MemoryBudget};
use skillfetch_format::{Publisher, Result, Source, SourceKind, TreePath};
use skillfetch_install::ScopeKind;

pub(super) use self::offer::{Holder, TreeOffer};
pub(super) use self::open::{Contents, OpenTree, Pick, refuse_garbled_name};
use super::consent::{Answers, Consent};
use super::git::Repositories;
use super::wanted::Wanted;
use crate::client::blocking;
use crate::{Client, Event};

pub(super) struct Trees<'a> {
    client: &'a Client,
    pub(super) repositories: Repositories<'a>,
    budget: MemoryBudget,
}

impl<'a> Trees<'a> {
    pub(super) fn new(client: &'a Client, budget: MemoryBudget) -> Self {
        Self { client, repositories: Repositories::new(client, budget.clone()), budget }
    }

    /// The skills in `folders` of `source` or, with none, all that it selects.
    pub(super) async fn list(
        &self,
        source: &Source,
        folders: &[TreePath],
        answers: &mut Answers,
        consent: &mut impl Consent,
    ) -> Result<TreeOffer> {
        let SourceKind::Git(git) = source.kind() else {
            return self.list_folder(source, folders).await;
        };
        let head = self.repositories.head(git, answers, consent).await?;
        let mut selection = source.selection().clone();
        selection.path = head.folder.join(&selection.path);
        let within = if folders.is_empty() { &[selection.path.clone()][..] } else { folders };
        let mut tree = head.connection.open(&head.revision, within).await?;
        let listing = tree.list(&selection, folders).await?;
        Ok(TreeOffer::of_repository(head, listing))
    }

    async fn list_folder(&self, source: &Source, folders: &[TreePath]) -> Result<TreeOffer> {
        let path = source.local_path().unwrap_or(Path::new(""));
        let (mut tree, selection) = self.open_folder(source, path).await?;
        let listing = tree.list(&selection, folders).await?;
        let publisher = Publisher::of(Source::local(path));
        Ok(TreeOffer { publisher, listing, holder: Holder::Folder(tree.into()) })
    }

    async fn open_folder(
        &self,
        source: &Source,
        path: &Path,
    ) -> Result<(OpenTree, skillfetch_format::Selection)> {
        self.client.check_local(source.url())?;
        self.client.emit(Event::Discovering { source });
        let mut installed = HashSet::<PathBuf>::new();
        for scope in [ScopeKind::Project, ScopeKind::User] {
            // A lock that cannot be read fails the plan, if it is that scope's.
            let folders = self.client.with_state(scope, |state| Ok(state.managed_folders())).await;
            installed.extend(folders.unwrap_or_default());
        }
        let (source, path, limits) =
            (source.clone(), path.to_owned(), self.client.limits().clone());
        blocking(move || folder::open(&source, &path, &installed, limits)).await
    }

    pub(super) async fn get(
        &self,
        offer: &TreeOffer,
        wanted: &[Wanted<'_>],
    ) -> Vec<Result<Download>> {
        let picks: Vec<Pick> =
            wanted.iter().map(|skill| (skill.entry.clone(), offer.publisher.clone())).collect();
        let picks: Vec<&Pick> = picks.iter().collect();
        match &offer.holder {
            Holder::Folder(tree) => tree.lock().await.download(&picks, &self.budget).await,
            Holder::Repository(head) => {
                let mut outcomes = self.repositories.download(&head.connection, &picks).await;
                for (skill, outcome) in wanted.iter().zip(&mut outcomes) {
                    if let Ok(download) = outcome {
                        head.remark_on(download, skill.installed_revision.as_ref());
                    }
                }
                outcomes
            }
        }
    }
}
