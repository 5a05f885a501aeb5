//! Files that a reviewer cannot read: programs, bytecode, archives and other binary data.

use super::FindingKind;
use super::collector::Collector;
use crate::{ByteSize, Digest, is_bare_tar, is_litter};

/// `mode` is the evidence of the execute bit, if the file has that.
pub(super) fn scan(bytes: &[u8], is_text: bool, mode: Option<&str>, collector: &mut Collector<'_>) {
    if let Some(format) = program_format(bytes) {
        collector.add_identified(FindingKind::Executable, None, format, bytes);
    } else if let Some(mode) = mode {
        collector.add(FindingKind::Executable, None, mode);
    }
    let file = collector.file();
    let extension = file.extension();
    // Text in an old encoding is not UTF-8 either, but has none of these bytes.
    let is_binary = !is_text && bytes.iter().any(|byte| *byte < b'\t');
    let (kind, what) = if let Some(format) = bytecode_format(bytes, &extension) {
        (FindingKind::Bytecode, format)
    } else if is_document(bytes, &extension) {
        return;
    } else if let Some(format) = archive_format(bytes) {
        (FindingKind::NestedArchive, format)
    } else if matches!(bytes, [0x80, 2..=5, .., b'.']) {
        (FindingKind::OpaqueFile, "a Python pickle, which can run code when it is loaded")
    } else if is_binary
        && !is_program(bytes)
        && !is_media(bytes)
        && !file.components().any(is_litter)
    {
        (FindingKind::OpaqueFile, "binary data")
    } else {
        return;
    };
    let (size, digest) = (ByteSize(bytes.len() as u64), Digest::of(bytes));
    let evidence = format!("{what}, {size}, sha256 {}", digest.short());
    collector.add_identified(kind, None, &evidence, digest.to_string().as_bytes());
}

pub(super) fn is_program(bytes: &[u8]) -> bool {
    program_format(bytes).is_some()
}

fn program_format(bytes: &[u8]) -> Option<&'static str> {
    Some(match bytes {
        [0x7f, b'E', b'L', b'F', ..] => "a compiled program (ELF)",
        [0xce | 0xcf, 0xfa, 0xed, 0xfe, ..] | [0xca, 0xfe, 0xba, 0xbe, ..] => {
            "a compiled program (Mach-O or Java)"
        }
        [b'M', b'Z', rest @ ..] if rest.iter().take(64).any(|byte| *byte == 0) => {
            "a compiled program (Windows)"
        }
        [0, b'a', b's', b'm', ..] => "a compiled program (WebAssembly)",
        [_, _, b'\r', b'\n', 0..=3, 0, 0, 0, ..] => "a compiled program (Python bytecode)",
        _ => return None,
    })
}

fn bytecode_format(bytes: &[u8], extension: &str) -> Option<&'static str> {
    Some(match bytes {
        [_, _, b'\r', b'\n', 0..=3, 0, 0, 0, ..] => "Python bytecode",
        // Before 3.7, a time stood where the flags are now.
        [_, _, b'\r', b'\n', ..] if matches!(extension, "pyc" | "pyo") => "Python bytecode",
        // Mach-O has a small count of architectures where Java has its version.
        [0xca, 0xfe, 0xba, 0xbe, _, _, 0, 45..=255, ..] => "Java bytecode",
        [0, b'a', b's', b'm', ..] => "WebAssembly",
        [0x1b, b'L', b'u', b'a', ..] | [0x1b, b'L', b'J', ..] => "Lua bytecode",
        [_, _, 0xde, 0xc0, ..] if extension == "jsc" => "V8 bytecode",
        _ => return None,
    })
}

fn archive_format(bytes: &[u8]) -> Option<&'static str> {
    Some(match bytes {
        [b'P', b'K', 3, 4, ..] => "a zip archive",
        [0x1f, 0x8b, ..] => "a gzip file",
        [b'B', b'Z', b'h', b'1'..=b'9', b'1', b'A', b'Y', ..] => "a bzip2 file",
        [0xfd, b'7', b'z', b'X', b'Z', ..] => "an xz file",
        [0x28, 0xb5, 0x2f, 0xfd, ..] => "a zstd file",
        [b'7', b'z', 0xbc, 0xaf, ..] => "a 7z archive",
        [b'R', b'a', b'r', b'!', 0x1a, ..] => "a rar archive",
        _ if bytes.starts_with(b"!<arch>\n") => "an ar archive",
        _ if is_bare_tar(bytes) && bytes[..257].contains(&0) => "a tar archive",
        _ => return None,
    })
}

/// Whether it is an office document by name and by content. Those with macros have other extensions.
fn is_document(bytes: &[u8], extension: &str) -> bool {
    let member: &[u8] = match extension {
        "docx" | "dotx" | "xlsx" | "xltx" | "pptx" | "potx" => b"[Content_Types].xml",
        "odt" | "ods" | "odp" => b"mimetypeapplication/vnd.oasis",
        _ => return false,
    };
    bytes.starts_with(b"PK") && memchr::memmem::find(bytes, member).is_some()
}

/// Whether it starts like an image, a font, a recording or a PDF.
fn is_media(bytes: &[u8]) -> bool {
    const STARTS: [&[u8]; 21] = [
        b"\x89PNG",
        b"\xff\xd8\xff",
        b"GIF8",
        b"RIFF",
        b"BM",
        b"II*\0",
        b"MM\0*",
        b"\0\0\x01\0",
        b"icns",
        b"%PDF",
        b"\0\x01\0\0",
        b"OTTO",
        b"ttcf",
        b"wOFF",
        b"wOF2",
        b"ID3",
        b"\xff\xfb",
        b"\xff\xf3",
        b"OggS",
        b"fLaC",
        b"\x1a\x45\xdf\xa3",
    ];
    STARTS.iter().any(|start| bytes.starts_with(start)) || bytes.get(4..8) == Some(b"ftyp")
        // An Embedded OpenType font.
 || bytes.get(34..36) == Some(b"LP")
}
