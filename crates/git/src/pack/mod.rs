//! One pack in memory, with an index of ids that were all computed here.
//!
//! Commits, trees and tags are kept unpacked. Blobs stay compressed until they are asked for, since
//! a server without filters sends every file of a commit.

mod delta;
mod inflate;
mod resolve;
mod scan;

use std::collections::HashMap;
use std::ops::Range;

use bytes::Bytes;
use gix_object::Kind;
use skillfetch_format::{Error, ErrorKind, Result};

use self::delta::Delta;
use self::inflate::Inflater;
use crate::ObjectId;
use crate::budget::Budget;

/// The least work that reading an entry counts for, so that long chains of tiny deltas are bounded.
const LEAST_WORK: u64 = 256;

/// The position of an entry among those of its pack.
type EntryIndex = usize;

struct Entry {
    compressed: Range<usize>,
    /// The size of what `compressed` inflates to: the object, or a delta's instructions.
    inflated_size: u64,
    /// Set once a delta is resolved. A base is resolved before its deltas, so there is no cycle.
    base: Option<EntryIndex>,
    /// The object, unless it is a blob.
    content: Option<Bytes>,
}

#[derive(Clone, Copy)]
struct Object {
    entry: EntryIndex,
    kind: Kind,
    size: u64,
}

/// How a delta names its base.
#[derive(PartialEq, Eq, Hash)]
enum BaseName {
    Entry(EntryIndex),
    Id(ObjectId),
}

pub(crate) struct Pack {
    bytes: Bytes,
    entries: Vec<Entry>,
    objects: HashMap<ObjectId, Object>,
    /// Deltas whose base has not been resolved.
    waiting: HashMap<BaseName, Vec<EntryIndex>>,
    /// Deltas, each with its base, that cannot be resolved without unpacking a large blob.
    postponed: Vec<(Object, EntryIndex)>,
    inflater: Inflater,
}

impl Pack {
    /// Verifies and indexes `bytes`.
    pub(crate) fn read(bytes: Bytes, budget: &mut Budget) -> Result<Self> {
        budget.keep(bytes.len() as u64)?;
        let mut pack = Self {
            bytes,
            entries: Vec::new(),
            objects: HashMap::new(),
            waiting: HashMap::new(),
            postponed: Vec::new(),
            inflater: Inflater::new(),
        };
        let whole_objects = pack.scan(budget)?;
        pack.resolve_deltas(whole_objects, budget)?;
        Ok(pack)
    }

    pub(crate) fn ids(&self) -> impl Iterator<Item = ObjectId> {
        self.objects.keys().copied()
    }

    pub(crate) fn kind(&self, id: ObjectId) -> Option<Kind> {
        self.objects.get(&id).map(|object| object.kind)
    }

    /// The content of a commit, a tree or a tag.
    pub(crate) fn content(&self, id: ObjectId) -> Option<&[u8]> {
        self.entries[self.objects.get(&id)?.entry].content.as_deref()
    }

    /// The content of any object, if it is in this pack. The caller has `in_use` bytes unpacked.
    pub(crate) fn unpack(
        &mut self,
        id: ObjectId,
        in_use: u64,
        budget: &mut Budget,
    ) -> Option<Result<Bytes>> {
        let object = *self.objects.get(&id)?;
        Some(self.unpack_object(object, in_use, budget))
    }

    fn unpack_object(&mut self, object: Object, in_use: u64, budget: &mut Budget) -> Result<Bytes> {
        if let Some(content) = &self.entries[object.entry].content {
            return Ok(content.clone());
        }
        budget.check_object(object.size, in_use)?;
        let mut deltas = Vec::new();
        let mut root = object.entry;
        while let Some(base) = self.entries[root].base {
            deltas.push(root);
            root = base;
        }
        let mut content = self.inflate(root, in_use, budget)?;
        for entry in deltas.into_iter().rev() {
            let in_use = in_use + content.len() as u64;
            let instructions = self.inflate(entry, in_use, budget)?;
            let delta = Delta::parse(&instructions, &content)?;
            budget.check_object(delta.size(), in_use + instructions.len() as u64)?;
            budget.spend(delta.size())?;
            content = delta.apply();
        }
        Ok(content.into())
    }

    fn inflate(&mut self, entry: EntryIndex, in_use: u64, budget: &mut Budget) -> Result<Vec<u8>> {
        let Entry { compressed, inflated_size: size, .. } = &self.entries[entry];
        budget.check_object(*size, in_use)?;
        budget.spend(LEAST_WORK.max(*size).max(compressed.len() as u64))?;
        // The scan has seen this many bytes come out, so the size is more than a claim.
        let mut inflated = Vec::with_capacity(usize::try_from(*size).unwrap_or(0));
        let input = &self.bytes[compressed.clone()];
        self.inflater.stream(input, *size, |piece| inflated.extend_from_slice(piece))?;
        Ok(inflated)
    }
}

fn corrupt(fault: &str) -> Error {
    Error::new(ErrorKind::InvalidContent, format!("the server sent a corrupt pack: {fault}"))
        .with_hint("try again; if it stays so, tell the repository's owner")
}

fn cut_off() -> Error {
    Error::new(ErrorKind::Truncated, "the pack ended before it was complete").with_hint("try again")
}
