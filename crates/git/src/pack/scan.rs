//! The first pass over a pack: finds its entries, hashes those that are no deltas, and verifies the
//! checksum.

use gix_object::Kind;
use gix_pack::data::entry::Header;
use gix_pack::data::header;
use skillfetch_format::Result;

use super::{BaseName, Entry, Object, Pack, corrupt, cut_off};
use crate::ObjectId;
use crate::budget::Budget;
use crate::object_id::{ObjectHasher, SHA1};

const CHECKSUM_BYTES: usize = 20;
/// One byte of header and an empty zlib stream.
const SHORTEST_ENTRY_BYTES: usize = 9;
/// What the index costs for each entry, generously.
const INDEX_BYTES: u64 = 256;

impl Pack {
    /// Returns the objects that are no deltas.
    pub(super) fn scan(&mut self, budget: &mut Budget) -> Result<Vec<(ObjectId, Object)>> {
        let head = self.bytes.first_chunk().ok_or_else(cut_off)?;
        let (_, count) = header::decode(head).map_err(|_| corrupt("its header is unknown"))?;
        let mut whole_objects = Vec::new();
        let mut starts = Vec::new();
        let mut offset = header::SIZE;
        for _ in 0..count {
            budget.keep(INDEX_BYTES)?;
            whole_objects.extend(self.scan_entry(offset, &starts, budget)?);
            starts.push(offset as u64);
            offset = self.entries.last().map_or(offset, |entry| entry.compressed.end);
        }
        verify_checksum(self.bytes.split_at(offset))?;
        Ok(whole_objects)
    }

    /// Appends the entry at `offset`. `starts` has the offsets of those before it.
    fn scan_entry(
        &mut self,
        offset: usize,
        starts: &[u64],
        budget: &mut Budget,
    ) -> Result<Option<(ObjectId, Object)>> {
        let rest = &self.bytes[offset..];
        if rest.len() < SHORTEST_ENTRY_BYTES + CHECKSUM_BYTES {
            return Err(cut_off());
        }
        let parsed = gix_pack::data::Entry::from_bytes(rest, offset as u64, SHA1)
            .map_err(|_| corrupt("an object's header cannot be read"))?;
        let (size, start) = (parsed.decompressed_size, offset + parsed.header_size());
        let (index, kind) = (self.entries.len(), parsed.header.as_kind());

        let is_kept = kind.is_some_and(|kind| kind != Kind::Blob);
        if is_kept {
            budget.check_object(size, 0)?;
            budget.keep(size)?;
        }
        budget.spend(size)?;
        let mut hasher = kind.map(|kind| ObjectHasher::new(kind, size));
        let mut content = is_kept.then(Vec::new);
        let length = self.inflater.stream(&self.bytes[start..], size, |piece| {
            if let Some(hasher) = &mut hasher {
                hasher.update(piece);
            }
            if let Some(content) = &mut content {
                content.extend_from_slice(piece);
            }
        })?;
        self.entries.push(Entry {
            compressed: start..start + length,
            inflated_size: size,
            base: None,
            content: content.map(|content| content.into_boxed_slice().into()),
        });

        if let Some(base) = base_name(parsed.header, offset as u64, starts)? {
            self.waiting.entry(base).or_default().push(index);
        }
        let Some((kind, hasher)) = kind.zip(hasher) else { return Ok(None) };
        Ok(Some((hasher.finish()?, Object { entry: index, kind, size })))
    }
}

fn base_name(header: Header, offset: u64, starts: &[u64]) -> Result<Option<BaseName>> {
    match header {
        Header::RefDelta { base_id } => Ok(Some(BaseName::Id(ObjectId(base_id)))),
        Header::OfsDelta { base_distance } => (offset.checked_sub(base_distance))
            .and_then(|start| starts.binary_search(&start).ok())
            .map(|entry| Some(BaseName::Entry(entry)))
            .ok_or_else(|| corrupt("a delta points to where no object begins")),
        Header::Commit | Header::Tree | Header::Blob | Header::Tag => Ok(None),
    }
}

fn verify_checksum((body, checksum): (&[u8], &[u8])) -> Result<()> {
    if checksum.len() < CHECKSUM_BYTES {
        return Err(cut_off());
    }
    let mut hasher = gix_hash::hasher(SHA1);
    hasher.update(body);
    if !hasher.try_finalize().is_ok_and(|computed| computed.as_slice() == checksum) {
        return Err(corrupt("its checksum is wrong"));
    }
    Ok(())
}
