//! Archives, to a bundle with its findings.
//!
//! Checksums would stop nearly every mutation of real bytes, so an input that is no archive
//! describes one: members as `KIND NAME CONTENT` between `;;`, then `%%` and bytes to overwrite.

#![no_main]

use std::io::{Cursor, Write as _};

use skillfetch_format::is_archive;
use skillfetch_fuzz::check_download;
use tar::EntryType;

const TAR_BLOCK: usize = 512;

struct Member<'a> {
    kind: &'a str,
    name: &'a str,
    content: &'a str,
}

fn members(description: &str) -> impl Iterator<Item = Member<'_>> {
    description.split(";;").filter_map(|member| {
        let mut parts = member.splitn(3, ' ');
        Some(Member { kind: parts.next()?, name: parts.next()?, content: parts.next()? })
    })
}

fn zip(description: &str) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let options =
        zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    for Member { kind, name, content } in members(description) {
        // The writer refuses some names, such as a repeated one.
        drop(match kind {
            "2" => writer.add_symlink(name, content, options),
            "5" => writer.add_directory(name, options),
            _ => (writer.start_file(name, options))
                .and_then(|()| Ok(writer.write_all(content.as_bytes())?)),
        });
    }
    writer.finish().map(Cursor::into_inner).unwrap_or_default()
}

fn tar(description: &str) -> Vec<u8> {
    let mut builder = tar::Builder::new(Vec::new());
    let fill = |field: &mut [u8], text: &str| {
        field.iter_mut().zip(text.bytes()).for_each(|(slot, byte)| *slot = byte);
    };
    for Member { kind, name, content } in members(description) {
        let kind = EntryType::new(kind.bytes().next().unwrap_or(b'0'));
        let is_link = kind.is_symlink() || kind.is_hard_link();
        let (target, content) = if is_link { (content, "") } else { ("", content) };
        let mut header = tar::Header::new_gnu();
        fill(&mut header.as_old_mut().name, name);
        fill(&mut header.as_old_mut().linkname, target);
        header.set_entry_type(kind);
        header.set_mode(0o644);
        header.set_size(content.len() as u64);
        builder.append(&header, content.as_bytes()).unwrap();
    }
    builder.into_inner().unwrap()
}

fn overwritten(mut archive: Vec<u8>, patches: &[u8]) -> Vec<u8> {
    for [high, low, byte] in patches.as_chunks().0 {
        if let Some(slot) = archive.get_mut(usize::from(u16::from_be_bytes([*high, *low]))) {
            *slot = *byte;
        }
    }
    archive
}

fn gzip_with_checksums(mut tar: Vec<u8>) -> Vec<u8> {
    for block in tar.as_chunks_mut::<TAR_BLOCK>().0 {
        if skillfetch_format::is_bare_tar(block) {
            let mut header = tar::Header::from_byte_slice(block).clone();
            header.set_cksum();
            *block = *header.as_bytes();
        }
    }
    // Stored blocks by hand: setting up a compressor takes longer than all the rest of a run.
    let mut gzip = b"\x1f\x8b\x08\0\0\0\0\0\0\0".to_vec();
    for block in tar.chunks(usize::from(u16::MAX)) {
        let length = block.len() as u16;
        gzip.extend([&[0][..], &length.to_le_bytes(), &(!length).to_le_bytes(), block].concat());
    }
    let mut crc = flate2::Crc::new();
    crc.update(&tar);
    [&gzip[..], b"\x01\0\0\xff\xff", &crc.sum().to_le_bytes(), &crc.amount().to_le_bytes()].concat()
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if is_archive(bytes) {
        return check_download(bytes.to_vec());
    }
    let end = bytes.windows(2).position(|pair| pair == b"%%").unwrap_or(bytes.len());
    let description = String::from_utf8_lossy(&bytes[..end]);
    let patches = bytes.get(end + 2..).unwrap_or_default();
    check_download(overwritten(zip(&description), patches));
    check_download(gzip_with_checksums(overwritten(tar(&description), patches)));
});
