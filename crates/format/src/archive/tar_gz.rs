//! The members of a .tar.gz.

use std::cell::Cell;
use std::io::{self, Read};

use flate2::bufread::MultiGzDecoder;
use tar::EntryType;

use super::{Member, Members, Name, damaged, unsafe_member};
use crate::{Error, ErrorKind, Limit, Result};

/// Room for one member's headers. The tar crate reads a long name into memory whatever its size.
const MAX_HEADER_BYTES: u64 = 64 * 1024;
/// Room for the zeros that pad the last record.
const MAX_TRAILER_BYTES: u64 = 16 * 1024 * 1024;

/// Sits between gzip and tar, and lets through only as much as the next step may need.
struct Metered<'a, R> {
    inner: R,
    allowance: &'a Cell<u64>,
}

impl<R: Read> Read for Metered<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.inner.read(buffer)?;
        let left = self.allowance.get().checked_sub(count as u64);
        self.allowance.set(left.ok_or(io::ErrorKind::FileTooLarge)?);
        Ok(count)
    }
}

fn failure(error: io::Error) -> Error {
    match error.kind() {
        io::ErrorKind::FileTooLarge => Error::new(
            ErrorKind::Limit,
            "the archive is over the limit of 64 KiB for a member's header or 16 MiB for padding",
        ),
        _ => damaged(error),
    }
}

/// The tar crate expands only GNU's old form, and would give this one's map of holes as content.
fn is_pax_sparse(entry: &mut tar::Entry<'_, impl Read>) -> bool {
    let mut records = entry.pax_extensions().into_iter().flatten().flatten().flatten();
    records.any(|record| record.key_bytes().starts_with(b"GNU.sparse."))
}

pub(super) fn read(bytes: &[u8], members: &mut Members<'_>) -> Result<()> {
    let allowance = Cell::new(MAX_HEADER_BYTES);
    let mut archive =
        tar::Archive::new(Metered { inner: MultiGzDecoder::new(bytes), allowance: &allowance });
    let mut name_bytes = 0;
    for entry in archive.entries().map_err(failure)? {
        let mut entry = entry.map_err(failure)?;
        let name = Name::of(&entry.path_bytes());
        let target = Name::of(&entry.link_name_bytes().unwrap_or_default()).text;
        name_bytes += name.text.len() + target.len();
        members.limits.check(Limit::UnpackedBytes, name_bytes)?;

        allowance.set(u64::MAX);
        let content = members.content(&mut entry)?;
        if content.len() as u64 != entry.size() {
            return Err(damaged(format_args!("`{}` is cut short", name.text)));
        }
        allowance.set(MAX_HEADER_BYTES);
        let kind = entry.header().entry_type();
        let member = match kind {
            EntryType::Directory => Member::Folder,
            EntryType::Regular if is_pax_sparse(&mut entry) => {
                let message =
                    format!("`{}` is a sparse file in pax form, which cannot be read", name.text);
                return Err(Error::new(ErrorKind::InvalidContent, message)
                    .with_hint("the site should pack the skill without sparse files"));
            }
            EntryType::Regular if name.is_folder(entry.size()) => Member::Folder,
            EntryType::Regular | EntryType::Continuous | EntryType::GNUSparse => Member::File {
                bytes: content,
                is_executable: entry.header().mode().is_ok_and(|mode| mode & 0o111 != 0),
            },
            EntryType::Symlink => Member::Symlink(target),
            EntryType::Link => Member::HardLink(target),
            // `git archive` writes the commit's id here. It still counts as a member.
            EntryType::XGlobalHeader => {
                members.add(Name::default(), Member::Folder)?;
                continue;
            }
            _ => {
                return Err(unsafe_member(
                    &name.text,
                    "is a device, a pipe or another special file",
                ));
            }
        };
        members.add(name, member)?;
    }
    // gzip's checksum comes last, and is only compared if the stream is read to its end.
    allowance.set(MAX_TRAILER_BYTES);
    io::copy(&mut archive.into_inner(), &mut io::sink()).map_err(failure)?;
    Ok(())
}
