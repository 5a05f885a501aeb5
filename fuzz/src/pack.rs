//! Git packs from a description that survives mutation.
//!
//! Entries stand between `;;`, each a letter and its content: `c` is a commit, `t` a tree, `g` a
//! tag and `b` a blob. `o` and `r` are deltas, by offset and by id, whose content starts with the
//! digit of their base. In any content, `$N` is the id of entry N in hex, and `^N` the same in
//! bytes. A delta has no id here.

use sha1::{Digest as _, Sha1};

/// An object's id.
pub type Id = [u8; 20];

/// The parts of `bytes` between each `separator`.
pub fn split<'a>(bytes: &'a [u8], separator: &[u8; 2]) -> Vec<&'a [u8]> {
    let (mut parts, mut rest) = (Vec::new(), bytes);
    while let Some(end) = rest.windows(2).position(|pair| pair == separator) {
        parts.push(&rest[..end]);
        rest = &rest[end + 2..];
    }
    parts.push(rest);
    parts
}

/// `text` with `$N` and `^N` replaced.
pub fn with_ids(mut text: &[u8], ids: &[Id]) -> Vec<u8> {
    let mut result = Vec::new();
    while let Some(&byte) = text.split_off_first() {
        match (byte, text.first().and_then(|digit| ids.get(index(*digit)))) {
            (b'$', Some(id)) => result.extend(hex::encode(id).bytes()),
            (b'^', Some(id)) => result.extend(id),
            _ => {
                result.push(byte);
                continue;
            }
        }
        text = &text[1..];
    }
    result
}

/// The pack of `description`, and the id of each of its entries.
pub fn build(description: &[u8]) -> (Vec<u8>, Vec<Id>) {
    let entries = split(description, b";;");
    let count = u32::try_from(entries.len()).unwrap();
    let mut pack = [*b"PACK", 2_u32.to_be_bytes(), count.to_be_bytes()].concat();
    let (mut ids, mut starts) = (Vec::<Id>::new(), Vec::new());
    for entry in entries {
        let (code, kind, base, content) = match entry {
            [b'c', content @ ..] => (1, "commit", Vec::new(), content),
            [b't', content @ ..] => (2, "tree", Vec::new(), content),
            [b'g', content @ ..] => (4, "tag", Vec::new(), content),
            [b'o', base, content @ ..] => {
                let start = starts.get(index(*base)).unwrap_or(&0);
                (6, "delta", distance(pack.len() - start), content)
            }
            [b'r', base, content @ ..] => {
                (7, "delta", ids.get(index(*base)).unwrap_or(&[0; 20]).to_vec(), content)
            }
            [_, content @ ..] | content => (3, "blob", Vec::new(), content),
        };
        let content = with_ids(content, &ids);
        let header = format!("{kind} {}\0", content.len());
        ids.push(Sha1::new().chain_update(header).chain_update(&content).finalize().into());
        starts.push(pack.len());
        pack.extend([entry_header(code, content.len()), base, zlib(&content)].concat());
    }
    (with_checksum(pack), ids)
}

/// `body`, and then its SHA-1.
pub fn with_checksum(mut body: Vec<u8>) -> Vec<u8> {
    body.extend(Sha1::digest(&body));
    body
}

fn index(digit: u8) -> usize {
    usize::from(digit.wrapping_sub(b'0'))
}

fn entry_header(code: u8, size: usize) -> Vec<u8> {
    let (mut header, mut rest) = (vec![code << 4 | size.to_le_bytes()[0] & 0x0f], size >> 4);
    while rest > 0 {
        *header.last_mut().unwrap() |= 0x80;
        header.push(rest.to_le_bytes()[0] & 0x7f);
        rest >>= 7;
    }
    header
}

/// Seven bits to a byte, the highest first, and each byte but the last counts one more.
fn distance(mut rest: usize) -> Vec<u8> {
    let mut bytes = vec![rest.to_le_bytes()[0] & 0x7f];
    while rest > 0x7f {
        rest = (rest >> 7) - 1;
        bytes.insert(0, rest.to_le_bytes()[0] | 0x80);
    }
    bytes
}

/// Stored blocks, since setting up a compressor takes longer than all the rest of a run.
fn zlib(content: &[u8]) -> Vec<u8> {
    let mut stream = vec![0x78, 0x01];
    for block in content.chunks(usize::from(u16::MAX)) {
        let length = u16::try_from(block.len()).unwrap();
        stream.extend([&[0][..], &length.to_le_bytes(), &(!length).to_le_bytes(), block].concat());
    }
    let (low, high) = content.iter().fold((1, 0), |(low, high): (u32, u32), byte| {
        let low = (low + u32::from(*byte)) % 65521;
        (low, (high + low) % 65521)
    });
    [&stream[..], b"\x01\0\0\xff\xff", &(high << 16 | low).to_be_bytes()].concat()
}
