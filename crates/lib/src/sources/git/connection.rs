//! An open repository, whose commits become trees.

use std::collections::HashMap;
use std::sync::Arc;

use skillfetch_fetch::Grants;
use skillfetch_format::{
    Bytes, CommitId, Container, Error, ErrorKind, FileTree, Limit, Limits, NodeKind, Repository,
    Result, Revision, TreePath,
};
use skillfetch_git::{EntryKind, ObjectId, Pipe, Remote, Transport, TreeEntry};
use tokio::sync::Mutex;

use super::http::Http;
use crate::sources::tree::{Contents, OpenTree, refuse_garbled_name};
use crate::{Client, Event};

/// Its clones share what has been fetched.
#[derive(Clone)]
pub(in crate::sources) struct Connection {
    pub(super) repository: Repository,
    pub(super) remote: Arc<Mutex<Remote>>,
    pub(super) limits: Limits,
}

impl Connection {
    /// If a site's link led to the repository, it must be public, and is given no stored login.
    pub(super) async fn new(
        client: &Client,
        repository: &Repository,
        grants: &Grants,
        is_linked: bool,
    ) -> Result<Self> {
        let (url, limits) = (repository.url(), client.limits().clone());
        let transport: Box<dyn Transport> = match url.scheme() {
            "ssh" => {
                client.check_ssh(url).await?;
                let user = Some(url.username()).filter(|user| !user.is_empty());
                let (host, port) = (url.host_str().unwrap_or_default(), repository.ssh_port());
                let (path, surroundings) = (repository.ssh_path(), client.surroundings());
                if surroundings.may_prompt {
                    client.emit(Event::Prompting);
                }
                Box::new(Pipe::ssh(user, host, port, &path, &surroundings, &limits)?)
            }
            "file" => {
                client.check_local(url)?;
                let no_path = |()| Error::new(ErrorKind::Usage, format!("{url} is not a path"));
                let path = url.to_file_path().map_err(no_path)?;
                Box::new(Pipe::local(&path, &client.surroundings(), &limits)?)
            }
            _ => Box::new(Http::new(client, url, grants, is_linked)?),
        };
        let remote =
            Remote::open(transport, &limits).await.map_err(|error| name(repository, error))?;
        Ok(Self { repository: repository.clone(), remote: Arc::new(remote.into()), limits })
    }

    /// Fetches `commits` in one request. It is `false` if the server refuses one of them.
    pub(in crate::sources) async fn fetch_if_offered(&self, commits: &[CommitId]) -> Result<bool> {
        match self.fetch(commits).await {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(false),
            outcome => outcome.map(|()| true),
        }
    }

    async fn fetch(&self, commits: &[CommitId]) -> Result<()> {
        let ids: Vec<ObjectId> = commits.iter().copied().map(ObjectId::from).collect();
        let mut remote = self.remote.lock().await;
        remote.fetch_commits(&ids).await.map_err(|error| {
            let is_unfiltered = error.limit() == Some(Limit::DownloadBytes) && !remote.can_filter();
            let error = name(&self.repository, error);
            if !is_unfiltered {
                return error;
            }
            error.with_detail("this server cannot filter, so it sends every file of the commit")
        })
    }

    /// The tree of `revision`. If that is too large or malformed, only the folders `within` are read.
    pub(in crate::sources) async fn open(
        &self,
        revision: &Revision,
        within: &[TreePath],
    ) -> Result<OpenTree> {
        self.fetch(&[revision.commit]).await?;
        let remote = self.remote.lock().await;
        let below = |folder: &str| remote.entries(revision.commit.into(), folder);
        let entries = below("").or_else(|error| {
            let mut entries = Vec::new();
            for folder in within {
                entries.extend(below(folder.as_str())?);
                self.limits.check(Limit::TreeEntries, entries.len())?;
            }
            if within.is_empty() { Err(error) } else { Ok(entries) }
        });
        let (mut files, mut ids) = (FileTree::default(), HashMap::new());
        for TreeEntry { path, kind, id } in
            entries.map_err(|error| name(&self.repository, error))?
        {
            let kind = match kind {
                EntryKind::File => NodeKind::File,
                EntryKind::Executable => NodeKind::Executable,
                EntryKind::Link => NodeKind::Link,
                EntryKind::Submodule => NodeKind::Submodule,
            };
            files.insert(path.clone(), kind, None);
            refuse_garbled_name(&mut files, &path);
            ids.insert(path, id);
        }
        Ok(OpenTree {
            container: Container::Git(revision.clone()),
            files,
            contents: Contents::Blobs(self.clone(), ids),
            limits: self.limits.clone(),
        })
    }

    pub(in crate::sources) async fn blobs(&self, ids: &[ObjectId]) -> Result<Vec<Bytes>> {
        self.remote.lock().await.blobs(ids).await.map_err(|error| name(&self.repository, error))
    }
}

/// Puts the repository in front of `error`, unless a request's error has done so.
pub(super) fn name(repository: &Repository, error: Error) -> Error {
    if error.to_string().contains(repository.url().as_str()) {
        error
    } else {
        error.context(repository)
    }
}
