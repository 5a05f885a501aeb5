//! The objects that have been fetched from one repository.

use std::collections::HashMap;

use bytes::Bytes;
use gix_object::{CommitRefIter, Kind, TagRefIter};
use skillfetch_format::{Error, ErrorKind, Limits, Result};

use crate::budget::Budget;
use crate::object_id::SHA1;
use crate::pack::Pack;
use crate::{ObjectId, history, tree};

/// A larger pack takes long enough to index that other tasks should go on meanwhile.
const LARGEST_INLINE_PACK: usize = 1 << 20;
const MAX_NESTED_TAGS: usize = 16;

pub(crate) struct Store {
    packs: Vec<Pack>,
    budget: Budget,
}

impl Store {
    pub(crate) fn new(limits: &Limits) -> Self {
        Self { packs: Vec::new(), budget: Budget::new(limits) }
    }

    pub(crate) fn limits(&self) -> &Limits {
        self.budget.limits()
    }

    /// Adds the objects of a pack. If that fails, the store is as it was.
    pub(crate) async fn add(&mut self, bytes: Bytes) -> Result<()> {
        let is_large = bytes.len() > LARGEST_INLINE_PACK;
        let mut budget = self.budget.clone();
        let read = move || Pack::read(bytes, &mut budget).map(|pack| (pack, budget));
        let (pack, budget) = match tokio::runtime::Handle::try_current() {
            Ok(runtime) if is_large => {
                runtime.spawn_blocking(read).await.map_err(std::io::Error::from)??
            }
            _ => read()?,
        };
        self.packs.push(pack);
        self.budget = budget;
        Ok(())
    }

    fn kind(&self, id: ObjectId) -> Option<Kind> {
        self.packs.iter().find_map(|pack| pack.kind(id))
    }

    /// Those of `ids` that have not been fetched, each once.
    pub(crate) fn missing(&self, ids: &[ObjectId]) -> Vec<ObjectId> {
        let mut missing: Vec<_> =
            ids.iter().copied().filter(|id| self.kind(*id).is_none()).collect();
        missing.sort_unstable();
        missing.dedup();
        missing
    }

    /// Like [`Self::missing`], but looks among the deltas of large blobs before it gives one up.
    pub(crate) fn missing_blobs(&mut self, ids: &[ObjectId]) -> Result<Vec<ObjectId>> {
        if !self.missing(ids).is_empty() {
            self.packs.iter_mut().try_for_each(|pack| pack.resolve_postponed(&mut self.budget))?;
        }
        Ok(self.missing(ids))
    }

    /// The likely cause of a missing blob, if some deltas have a base that is over the limit.
    pub(crate) fn oversized_base(&self) -> Option<Error> {
        self.packs.iter().any(Pack::has_postponed_deltas).then(|| self.budget.object_too_large())
    }

    /// The content of a commit, a tree or a tag.
    pub(crate) fn content(&self, id: ObjectId, kind: Kind) -> Result<&[u8]> {
        self.require(id, kind)?;
        self.packs.iter().find_map(|pack| pack.content(id)).ok_or_else(|| omitted(id, kind))
    }

    /// The commit that `id` is, or that it is a tag of.
    pub(crate) fn peel(&self, mut id: ObjectId) -> Result<ObjectId> {
        for _ in 0..MAX_NESTED_TAGS {
            if self.kind(id) != Some(Kind::Tag) {
                break;
            }
            let tag = TagRefIter::from_bytes(self.content(id, Kind::Tag)?, SHA1);
            id = ObjectId(tag.target_id().map_err(|_| unreadable(id, Kind::Tag))?);
        }
        self.require(id, Kind::Commit).map(|()| id)
    }

    pub(crate) fn commit(&self, id: ObjectId) -> Result<CommitRefIter<'_>> {
        Ok(CommitRefIter::from_bytes(self.content(id, Kind::Commit)?, SHA1))
    }

    pub(crate) fn blobs(&mut self, ids: &[ObjectId]) -> Result<Vec<Bytes>> {
        let mut unpacked: HashMap<ObjectId, Bytes> = HashMap::new();
        let mut in_use = 0;
        let mut blob = |id: ObjectId| {
            if let Some(blob) = unpacked.get(&id) {
                return Ok(blob.clone());
            }
            self.require(id, Kind::Blob)?;
            let blob = (self.packs.iter_mut())
                .find_map(|pack| pack.unpack(id, in_use, &mut self.budget))
                .ok_or_else(|| omitted(id, Kind::Blob))??;
            in_use += blob.len() as u64;
            unpacked.insert(id, blob.clone());
            Ok(blob)
        };
        ids.iter().map(|id| blob(*id)).collect()
    }

    fn require(&self, id: ObjectId, kind: Kind) -> Result<()> {
        let found = self.kind(id).ok_or_else(|| omitted(id, kind))?;
        if found != kind {
            let message = format!("the object {id} is a {found}, not a {kind}");
            return Err(Error::new(ErrorKind::InvalidContent, message).with_hint(
                "check the ref or the id; if it is right, tell the repository's owner",
            ));
        }
        Ok(())
    }
}

fn omitted(id: ObjectId, kind: Kind) -> Error {
    Error::new(ErrorKind::InvalidContent, format!("the server did not send the {kind} {id}"))
        .with_hint("try again; if it stays so, tell the repository's owner")
}

pub(crate) fn unreadable(id: ObjectId, kind: Kind) -> Error {
    Error::new(ErrorKind::InvalidContent, format!("the {kind} {id} cannot be read"))
        .with_hint("only the repository's owner can correct this")
}

/// Indexes a pack, walks each of its commits, and returns its blobs with the ids in the index.
pub fn read_whole_pack(bytes: Bytes, limits: &Limits) -> Result<Vec<(ObjectId, Bytes)>> {
    let mut budget = Budget::new(limits);
    let mut pack = Pack::read(bytes, &mut budget)?;
    pack.resolve_postponed(&mut budget)?;
    let mut ids: Vec<_> = pack.ids().collect();
    ids.sort_unstable();
    let mut store = Store { packs: vec![pack], budget };
    for id in &ids {
        if matches!(store.kind(*id), Some(Kind::Commit | Kind::Tag)) {
            history::newest_first(&store, *id, 8)?;
            tree::entries(&store, *id, "")?;
        }
    }
    ids.retain(|id| store.kind(*id) == Some(Kind::Blob));
    let blobs = store.blobs(&ids)?;
    Ok(ids.into_iter().zip(blobs).collect())
}
