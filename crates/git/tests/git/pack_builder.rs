//! Writes packs, objects and deltas, whether valid or not.

use std::io::Write as _;

use flate2::Compression;
use flate2::write::ZlibEncoder;
use gix_hash::Kind::Sha1;
use gix_object::Kind;
use gix_pack::data::entry::Header;
use skillfetch_git::ObjectId;

const HEADER_BYTES: usize = 12;

#[derive(Default)]
pub(crate) struct PackBuilder {
    body: Vec<u8>,
    count: u32,
}

impl PackBuilder {
    /// Adds an entry that declares `size`, and returns its position.
    pub(crate) fn declare(&mut self, header: Header, size: u64, content: &[u8]) -> usize {
        let position = self.body.len();
        header.write_to(size, &mut self.body).unwrap();
        let mut encoder = ZlibEncoder::new(&mut self.body, Compression::fast());
        encoder.write_all(content).unwrap();
        encoder.finish().unwrap();
        self.count += 1;
        position
    }

    pub(crate) fn entry(&mut self, header: Header, content: &[u8]) -> usize {
        self.declare(header, content.len() as u64, content)
    }

    pub(crate) fn offset_delta(&mut self, base_position: usize, delta: &[u8]) -> usize {
        let base_distance = (self.body.len() - base_position) as u64;
        self.entry(Header::OfsDelta { base_distance }, delta)
    }

    pub(crate) fn ref_delta(&mut self, base: ObjectId, delta: &[u8]) -> usize {
        self.entry(Header::RefDelta { base_id: to_gix(base) }, delta)
    }

    pub(crate) fn blob(&mut self, content: &[u8]) -> ObjectId {
        self.entry(Header::Blob, content);
        id_of(Kind::Blob, content)
    }

    pub(crate) fn tree<N: AsRef<[u8]>>(&mut self, entries: &[(&str, N, ObjectId)]) -> ObjectId {
        let content = tree(entries);
        self.entry(Header::Tree, &content);
        id_of(Kind::Tree, &content)
    }

    pub(crate) fn commit(&mut self, tree: ObjectId, parents: &[ObjectId], time: u32) -> ObjectId {
        let parents: Vec<_> = parents.iter().map(|id| format!("parent {id}\n")).collect();
        let (parents, who) = (parents.concat(), format!("A <a@example.com> {time} +0000"));
        let content = format!("tree {tree}\n{parents}author {who}\ncommitter {who}\n\nChange\n");
        self.entry(Header::Commit, content.as_bytes());
        id_of(Kind::Commit, content.as_bytes())
    }

    pub(crate) fn finish(&self) -> Vec<u8> {
        let header: [u8; HEADER_BYTES] =
            gix_pack::data::header::encode(gix_pack::data::Version::V2, self.count);
        with_checksum([&header[..], &self.body].concat())
    }
}

pub(crate) fn with_checksum(mut body: Vec<u8>) -> Vec<u8> {
    let mut hasher = gix_hash::hasher(Sha1);
    hasher.update(&body);
    body.extend(hasher.try_finalize().unwrap().as_slice());
    body
}

pub(crate) fn id_of(kind: Kind, content: &[u8]) -> ObjectId {
    gix_object::compute_hash(Sha1, kind, content).unwrap().to_string().parse().unwrap()
}

fn to_gix(id: ObjectId) -> gix_hash::ObjectId {
    id.to_string().parse().unwrap()
}

/// Each entry is a mode, a name and an id.
pub(crate) fn tree<N: AsRef<[u8]>>(entries: &[(&str, N, ObjectId)]) -> Vec<u8> {
    let entry = |(mode, name, id): &(&str, N, ObjectId)| {
        [mode.as_bytes(), b" ", name.as_ref(), b"\0", to_gix(*id).as_slice()].concat()
    };
    entries.iter().flat_map(entry).collect()
}

/// A delta that copies each of `ranges` from `base`, and then adds `suffix`.
pub(crate) fn delta(base: &[u8], ranges: &[(usize, usize)], suffix: &[u8]) -> Vec<u8> {
    let copied: usize = ranges.iter().map(|(start, end)| end - start).sum();
    let mut delta = Vec::new();
    for mut size in [base.len(), copied + suffix.len()] {
        while size >= 0x80 {
            delta.push(size.to_le_bytes()[0] | 0x80);
            size >>= 7;
        }
        delta.push(size.to_le_bytes()[0]);
    }
    for (start, end) in ranges.iter().filter(|(start, end)| start < end) {
        delta.push(0xff);
        delta.extend(&start.to_le_bytes()[..4]);
        delta.extend(&(end - start).to_le_bytes()[..3]);
    }
    for piece in suffix.chunks(0x7f) {
        delta.push(piece.len().to_le_bytes()[0]);
        delta.extend(piece);
    }
    delta
}

/// A delta that adds `suffix` to `base`.
pub(crate) fn appending(base: &[u8], suffix: &[u8]) -> Vec<u8> {
    delta(base, &[(0, base.len())], suffix)
}
