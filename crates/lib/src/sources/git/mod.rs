//! Git repositories: connecting, finding a ref's commit, and reading skills of commits.

mod closest;
mod connection;
mod head;
mod http;
mod linked;

use std::collections::BTreeMap;

use parking_lot::Mutex;
use skillfetch_fetch::{Download, MemoryBudget};
use skillfetch_format::{
    CommitId, Error, ErrorKind, GitRef, GitSource, Repository, Result, Revision, Source, Subtree,
};

pub(crate) use self::closest::Copy;
pub(super) use self::connection::Connection;
pub(super) use self::head::Head;
pub(super) use self::linked::{linked_folder, with_github_alias};
use super::consent::{Answers, Consent};
use super::tree::Pick;
use crate::{Client, Event};

/// One operation's way to repositories.
pub(super) struct Repositories<'a> {
    client: &'a Client,
    budget: MemoryBudget,
    /// Skills are asked for in the order of their repositories, so keeping one connection gives one
    /// fetch for each, and bounds the memory. It is marked if a site's link led to it.
    last: Mutex<Option<(bool, Connection)>>,
}

impl<'a> Repositories<'a> {
    pub(super) fn new(client: &'a Client, budget: MemoryBudget) -> Self {
        Self { client, budget, last: Mutex::default() }
    }

    /// Where the ref of `git` leads now.
    pub(super) async fn head(
        &self,
        git: &GitSource,
        answers: &mut Answers,
        consent: &mut impl Consent,
    ) -> Result<Head> {
        let source = Source::git(git.repository.clone(), GitRef::default());
        Head::of(self.connect_for(&source, &git.repository, answers, consent).await?, git).await
    }

    /// Connects to `repository`, which is `source` itself or which that site links.
    pub(super) async fn connect_for(
        &self,
        source: &Source,
        repository: &Repository,
        answers: &mut Answers,
        consent: &mut impl Consent,
    ) -> Result<Connection> {
        loop {
            self.client.emit(Event::Discovering { source });
            let outcome = if source.is_site() {
                self.connect_linked(source, repository, &answers.grants).await
            } else {
                self.connect(repository, &answers.grants, false).await
            };
            match outcome {
                Err(error) if answers.resolve(&error, &source.origin(), consent).await => {}
                outcome => {
                    // A prompt of ssh's or git's may have ended the display of progress.
                    self.client.emit(Event::Discovering { source });
                    return outcome;
                }
            }
        }
    }

    async fn connect(
        &self,
        repository: &Repository,
        grants: &skillfetch_fetch::Grants,
        is_linked: bool,
    ) -> Result<Connection> {
        let known = self.last.lock().take().filter(|(was_linked, connection)| {
            *was_linked == is_linked && connection.repository == *repository
        });
        let connection = match known {
            Some((_, connection)) => connection,
            None => Connection::new(self.client, repository, grants, is_linked).await?,
        };
        *self.last.lock() = Some((is_linked, connection.clone()));
        Ok(connection)
    }

    /// Each of `picks` from the commit that its entry names, in order.
    pub(super) async fn download(
        &self,
        connection: &Connection,
        picks: &[&Pick],
    ) -> Vec<Result<Download>> {
        let mut by_commit = BTreeMap::new();
        for (index, pick) in picks.iter().enumerate() {
            let Some(revision) = pick.0.revision() else { continue };
            by_commit
                .entry(revision.commit)
                .or_insert((revision, Vec::new()))
                .1
                .push((index, *pick));
        }
        let foreign = Error::new(ErrorKind::UnknownSkill, "it is not a skill of this repository");
        let mut outcomes: Vec<_> = picks.iter().map(|_| Err(foreign.clone())).collect();
        for (entry, _) in picks {
            self.client.emit(Event::DownloadStarted { entry });
        }
        for (revision, picks) in by_commit.into_values() {
            let (indexes, picks): (Vec<usize>, Vec<&Pick>) = picks.into_iter().unzip();
            let folders: Vec<_> =
                picks.iter().filter_map(|(entry, _)| Some(entry.subtree()?.path.clone())).collect();
            let downloads = match connection.open(revision, &folders).await {
                Ok(mut tree) => tree.download(&picks, &self.budget).await,
                Err(error) => picks.iter().map(|_| Err(error.clone())).collect(),
            };
            for (index, download) in indexes.into_iter().zip(downloads) {
                outcomes[index] = download;
            }
        }
        for (entry, _) in picks {
            self.client.emit(Event::DownloadEnded { entry });
        }
        outcomes
    }

    /// Like [`download`](Self::download). Where the server does not give out a commit, the ref's
    /// present one is read instead, so the caller must hold the files to their hashes.
    pub(super) async fn download_locked(
        &self,
        connection: &Connection,
        picks: &[&Pick],
    ) -> Vec<Result<Download>> {
        let commits: Vec<_> =
            picks.iter().filter_map(|(entry, _)| Some(entry.revision()?.commit)).collect();
        match connection.fetch_if_offered(&commits).await {
            Ok(true) => return self.download(connection, picks).await,
            Ok(false) => {}
            Err(error) => return picks.iter().map(|_| Err(error.clone())).collect(),
        }
        let mut stand_ins: BTreeMap<(CommitId, GitRef), CommitId> = BTreeMap::new();
        let mut reachable = Vec::new();
        for (entry, publisher) in picks {
            let mut entry = entry.clone();
            if let Some(Subtree { path, revision: Some(mut at), .. }) = entry.subtree().cloned() {
                let key = (at.commit, at.reference.clone());
                if !stand_ins.contains_key(&key) {
                    stand_ins.insert(key.clone(), stand_in(connection, &at).await);
                }
                at.commit = stand_ins[&key];
                entry = entry.at_subtree(Subtree::new(path, Some(at)));
            }
            reachable.push((entry, publisher.clone()));
        }
        self.download(connection, &reachable.iter().collect::<Vec<_>>()).await
    }
}

/// The commit of `revision` if the server gives it out, and else the one that its ref has now.
async fn stand_in(connection: &Connection, revision: &Revision) -> CommitId {
    let Revision { repository, reference, commit, .. } = revision.clone();
    if connection.fetch_if_offered(&[commit]).await.unwrap_or(true) {
        return commit;
    }
    let head = Head::of(connection.clone(), &GitSource { repository, reference, page: None }).await;
    head.map_or(commit, |head| head.revision.commit)
}
