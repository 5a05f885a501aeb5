//! One repository, and what has been fetched from it.

use std::fmt;

use bytes::Bytes;
use skillfetch_format::{ErrorKind, Limits, Result};

use crate::protocol::{self, Advertisement};
use crate::store::Store;
use crate::{ObjectId, Ref, Transport, TreeEntry, Version, history, tree};

/// A repository on a server. It keeps what it has fetched, and asks for nothing twice.
pub struct Remote {
    transport: Box<dyn Transport>,
    server: Advertisement,
    store: Store,
    /// The prefixes that were last asked for, with the answer.
    last_refs: Option<(Vec<String>, Vec<Ref>)>,
}

impl Remote {
    /// Connects, and learns what the server can do.
    pub async fn open(mut transport: Box<dyn Transport>, limits: &Limits) -> Result<Self> {
        let server = Advertisement::parse(&transport.connect().await?)?;
        Ok(Self { transport, server, store: Store::new(limits), last_refs: None })
    }

    /// Whether commits come without their blobs. If not, a commit brings all of its files.
    pub fn can_filter(&self) -> bool {
        self.server.can_filter()
    }

    /// The refs whose full names begin with one of `prefixes`, or all refs if none is given.
    pub async fn refs(&mut self, prefixes: &[String]) -> Result<Vec<Ref>> {
        match self.server.version {
            Version::V0 => Ok(protocol::matching(&self.server.refs, prefixes)),
            Version::V2 => {
                if self.last_refs.as_ref().is_none_or(|(asked, _)| asked != prefixes) {
                    let request = protocol::ls_refs_request(prefixes)?;
                    let response = self.transport.request(request, Version::V2).await?;
                    self.last_refs = Some((prefixes.to_vec(), protocol::parse_ls_refs(&response)?));
                }
                let refs = self.last_refs.as_ref().map_or(&[][..], |(_, refs)| refs);
                Ok(protocol::matching(refs, prefixes))
            }
        }
    }

    /// Fetches commits and their trees, without their history, in at most one request.
    ///
    /// If the server refuses one of them, the error is [`ErrorKind::NotFound`].
    pub async fn fetch_commits(&mut self, commits: &[ObjectId]) -> Result<()> {
        self.fetch(&self.store.missing(commits), Some(1)).await?;
        commits.iter().try_for_each(|commit| self.store.peel(*commit).map(drop))
    }

    /// Fetches `tip` and its ancestors with their trees, and returns at most `depth` of them,
    /// newest first.
    pub async fn fetch_history(&mut self, tip: ObjectId, depth: u32) -> Result<Vec<ObjectId>> {
        if depth == 0 {
            return Ok(Vec::new());
        }
        let walk = |store: &Store| history::newest_first(store, tip, depth as usize);
        if !walk(&self.store).is_ok_and(|history| history.is_complete) {
            self.fetch(&[tip], Some(depth)).await?;
        }
        Ok(walk(&self.store)?.commits)
    }

    /// Everything but folders in the folder `below` of a fetched commit, at any depth, sorted by
    /// path. `""` is the root. There is nothing in a folder that does not exist.
    pub fn entries(&self, commit: ObjectId, below: &str) -> Result<Vec<TreeEntry>> {
        tree::entries(&self.store, commit, below)
    }

    /// The id of the folder `path` of a fetched commit, if it has one.
    pub fn folder_id(&self, commit: ObjectId, path: &str) -> Result<Option<ObjectId>> {
        tree::folder_id(&self.store, commit, path)
    }

    /// The content of each blob, in order. Those that are missing are fetched in one request.
    pub async fn blobs(&mut self, ids: &[ObjectId]) -> Result<Vec<Bytes>> {
        let missing = self.store.missing_blobs(ids)?;
        match self.fetch(&missing, None).await {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                return Err(self.store.oversized_base().unwrap_or(error));
            }
            outcome => outcome?,
        }
        if !self.store.missing_blobs(&missing)?.is_empty()
            && let Some(error) = self.store.oversized_base()
        {
            return Err(error);
        }
        self.store.blobs(ids)
    }

    async fn fetch(&mut self, wants: &[ObjectId], depth: Option<u32>) -> Result<()> {
        if wants.is_empty() {
            return Ok(());
        }
        let request = protocol::fetch_request(&self.server, wants, depth);
        let response = self.transport.request(request, self.server.version).await?;
        self.store.add(protocol::extract_pack(response)?).await
    }
}

impl fmt::Debug for Remote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Remote").field("version", &self.server.version).finish_non_exhaustive()
    }
}
