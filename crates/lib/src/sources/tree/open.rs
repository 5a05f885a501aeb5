//! A tree whose contents are fetched as readings of it need them.

use std::collections::{BTreeSet, HashMap};

use skillfetch_fetch::{Download, MemoryBudget};
use skillfetch_format::{
    Attempt, Bundle, Bytes, Container, Entry, Error, ErrorKind, FilePath, FileTree, Limits,
    Listing, Publisher, Reading, Result, Selection, TreePath,
};
use skillfetch_git::ObjectId;

use super::folder::FolderReader;
use crate::sources::git::Connection;

/// Where the contents of a tree's files are.
pub(in crate::sources) enum Contents {
    Blobs(Connection, HashMap<String, ObjectId>),
    Disk(FolderReader),
    /// An archive is unpacked whole.
    InTree,
}

pub(in crate::sources) struct OpenTree {
    pub(in crate::sources) container: Container,
    pub(in crate::sources) files: FileTree,
    pub(in crate::sources) contents: Contents,
    pub(in crate::sources) limits: Limits,
}

/// One skill to read, and who answers for it.
pub(in crate::sources) type Pick = (Entry, Publisher);

impl OpenTree {
    /// The skills in exactly `folders` if each still has one, and else all that `selection` finds.
    pub(in crate::sources) async fn list(
        &mut self,
        selection: &Selection,
        folders: &[TreePath],
    ) -> Result<Listing> {
        let container = self.container.clone();
        if !folders.is_empty()
            && let Some(listing) = self.read(|tree| tree.list_at(&container, folders)).await?
        {
            return Ok(listing);
        }
        self.read(|tree| tree.list(&container, selection)).await?
    }

    /// Each of `picks`, in order. Their files are asked for together.
    pub(in crate::sources) async fn download(
        &mut self,
        picks: &[&Pick],
        budget: &MemoryBudget,
    ) -> Vec<Result<Download>> {
        let bundles = match self.bundles(picks).await {
            Ok(bundles) => bundles,
            // One skill that is too large must not take the others with it.
            Err(error) if error.kind() == ErrorKind::Limit && picks.len() > 1 => {
                let mut bundles = Vec::new();
                for pick in picks {
                    bundles.push(self.bundles(&[pick]).await.and_then(|mut one| one.remove(0)));
                }
                bundles
            }
            Err(error) => picks.iter().map(|_| Err(error.clone())).collect(),
        };
        let download = |bundle: Result<Bundle>| {
            let bundle = bundle.map_err(|error| error.or_hint("its author has to correct this"))?;
            Download::of(bundle, budget, &self.limits)
        };
        bundles.into_iter().map(download).collect()
    }

    /// Each file of a commit's skill in `folder`: its path in the skill and in the tree, and its blob.
    pub(in crate::sources) async fn blobs_of(
        &mut self,
        folder: &TreePath,
    ) -> Result<Vec<(FilePath, String, ObjectId)>> {
        let sources = self.read(|tree| tree.sources(folder)).await??;
        let Contents::Blobs(_, ids) = &self.contents else { return Ok(Vec::new()) };
        Ok(sources.into_iter().map(|(path, source)| (path, source.clone(), ids[&source])).collect())
    }

    async fn bundles(&mut self, picks: &[&Pick]) -> Result<Vec<Result<Bundle>>> {
        self.read(|tree| picks.iter().map(|(entry, by)| tree.bundle(entry, by)).collect()).await
    }

    /// Repeats `reading` until it has had every content that it looks at.
    async fn read<T>(&mut self, reading: impl Fn(&mut Reading<'_>) -> T) -> Result<T> {
        loop {
            let paths = match self.files.attempt(&self.limits, &reading) {
                Attempt::Done(outcome) => return Ok(outcome),
                Attempt::Needs(paths) => paths,
            };
            let contents = self.contents.fetch(&paths).await?;
            for (path, content) in paths.iter().zip(contents) {
                self.files.fill(path, content);
            }
        }
    }
}

impl Contents {
    async fn fetch(&mut self, paths: &BTreeSet<String>) -> Result<Vec<Result<Bytes>>> {
        match self {
            Self::Blobs(connection, ids) => {
                let ids: Vec<ObjectId> = paths.iter().map(|path| ids[path]).collect();
                Ok(connection.blobs(&ids).await?.into_iter().map(Ok).collect())
            }
            Self::Disk(reader) => reader.read(paths.clone()).await,
            Self::InTree => Err(Error::new(ErrorKind::InvalidContent, "a file has no content")),
        }
    }
}

/// Names are read as UTF-8, so a file with another kind of name would be installed under a wrong one.
pub(in crate::sources) fn refuse_garbled_name(files: &mut FileTree, path: &str) {
    if path.contains(char::REPLACEMENT_CHARACTER) {
        let error = Error::new(ErrorKind::UnsafeArchive, format!("the name `{path}` is not UTF-8"));
        files.fill(path, Err(error.with_hint("its author has to rename it")));
    }
}
