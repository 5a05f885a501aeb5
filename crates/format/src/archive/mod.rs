//! Unpacking .zip and .tar.gz archives in memory. One unsafe member refuses the whole archive.

mod layout;
mod tar_gz;
mod zip_file;

use std::borrow::Cow;
use std::io::Read;

use bytes::Bytes;
use percent_encoding::{CONTROLS, percent_encode};

pub(crate) use self::layout::Unpacked;
use crate::tree::MAX_LINK_TARGET_BYTES;
use crate::{Error, ErrorKind, Limit, Limits, Result};

/// Both formats ask for `/`, but PowerShell 5 and .NET Framework write `\`.
const SEPARATORS: [char; 2] = ['/', '\\'];
const GZIP_MAGIC: &[u8] = b"\x1f\x8b";
const ZIP_MAGIC: [&[u8]; 2] = [b"PK\x03\x04", b"PK\x05\x06"];

/// Whether `bytes` start like an archive. The format goes by content, not by the URL.
pub fn is_archive(bytes: &[u8]) -> bool {
    bytes.starts_with(GZIP_MAGIC) || ZIP_MAGIC.iter().any(|magic| bytes.starts_with(magic))
}

/// Whether `bytes` start like a tar file that is not compressed.
pub fn is_bare_tar(bytes: &[u8]) -> bool {
    bytes.get(257..262) == Some(b"ustar")
}

/// Fails for an archive in a format that no specification of skills has.
pub(crate) fn reject_other_formats(bytes: &[u8]) -> Result<()> {
    let format = match bytes {
        [b'B', b'Z', b'h', b'1'..=b'9', ..] => "bzip2",
        [0xfd, b'7', b'z', b'X', b'Z', ..] => "xz",
        [0x28, 0xb5, 0x2f, 0xfd, ..] => "zstd",
        [b'7', b'z', 0xbc, 0xaf, ..] => "7z",
        _ if is_bare_tar(bytes) && bytes[..257].contains(&0) => "plain tar",
        _ => return Ok(()),
    };
    Err(Error::new(
        ErrorKind::InvalidContent,
        format!("it is a {format} archive; a skill is a .zip or a .tar.gz"),
    ))
}

pub(crate) fn unpack(bytes: &[u8], limits: &Limits) -> Result<Unpacked> {
    let mut members = Members { limits, found: Vec::new(), bytes: 0 };
    if bytes.starts_with(GZIP_MAGIC) {
        tar_gz::read(bytes, &mut members)?;
    } else {
        zip_file::read(bytes, &mut members)?;
    }
    Unpacked::of(members.found, limits)
}

#[derive(Debug)]
enum Member {
    File {
        bytes: Bytes,
        is_executable: bool,
    },
    Folder,
    /// A link whose target is relative to the link's folder.
    Symlink(String),
    /// A link whose target is relative to the archive's root.
    HardLink(String),
}

/// A member's name, as text.
#[derive(Default)]
struct Name {
    text: String,
    /// Whether it is not UTF-8. An archive does not say which other encoding it has, so `text`
    /// may not be what the author saw.
    is_garbled: bool,
}

impl Name {
    /// `raw` if it is UTF-8. Else each part that is not has `%XX` for its bytes beyond ASCII.
    fn of(raw: &[u8]) -> Self {
        let parts = raw.split_inclusive(|byte| matches!(byte, b'/' | b'\\')).map(|part| {
            str::from_utf8(part)
                .map_or_else(|_| percent_encode(part, CONTROLS).into(), Cow::Borrowed)
        });
        Self { text: parts.collect(), is_garbled: str::from_utf8(raw).is_err() }
    }

    /// Whether a member of this name and `size` is a folder. In Shift JIS and GBK, the last byte
    /// of a file's name may be that of `\`.
    fn is_folder(&self, size: u64) -> bool {
        self.text.ends_with('/') || self.text.ends_with('\\') && size == 0
    }
}

/// The members of an archive under their raw names, counted as they are read.
struct Members<'a> {
    limits: &'a Limits,
    found: Vec<(Name, Member)>,
    bytes: u64,
}

impl Members<'_> {
    /// Folders and macOS's shadow files are members too, so the exact count of files comes later.
    fn most(&self) -> u64 {
        self.limits.get(Limit::Files).saturating_mul(4).saturating_add(64)
    }

    fn add(&mut self, name: Name, member: Member) -> Result<()> {
        if self.found.len() as u64 >= self.most() {
            return Err(self.limits.exceeded(Limit::Files));
        }
        if let Member::Symlink(target) | Member::HardLink(target) = &member
            && target.len() > MAX_LINK_TARGET_BYTES
        {
            return Err(unsafe_member(
                &name.text,
                "is a link whose target is longer than 1,024 bytes",
            ));
        }
        self.found.push((name, member));
        Ok(())
    }

    /// Reads a member's content, counting the bytes that arrive rather than those declared.
    fn content(&mut self, reader: impl Read) -> Result<Bytes> {
        let room = self.limits.get(Limit::UnpackedBytes) - self.bytes;
        let mut content = Vec::new();
        reader.take(room.saturating_add(1)).read_to_end(&mut content).map_err(damaged)?;
        if content.len() as u64 > room {
            return Err(self.limits.exceeded(Limit::UnpackedBytes));
        }
        self.bytes += content.len() as u64;
        content.shrink_to_fit();
        Ok(content.into())
    }
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    let cause = cause.to_string();
    Error::new(
        ErrorKind::InvalidContent,
        format!("the archive is damaged: {}", crate::text::excerpt(&cause, 160)),
    )
}

fn unsafe_member(name: &str, fault: &str) -> Error {
    Error::new(ErrorKind::UnsafeArchive, format!("`{}` {fault}", crate::text::excerpt(name, 120)))
}
