//! The members of a .zip.

use std::io::{Cursor, Read as _};

use zip::ZipArchive;
use zip::result::ZipError;

use super::{Member, Members, Name, damaged, unsafe_member};
use crate::tree::MAX_LINK_TARGET_BYTES;
use crate::{Error, ErrorKind, Limit, Result};

const FILE_TYPE_MASK: u32 = 0o170_000;
const REGULAR_FILE: u32 = 0o100_000;
const DIRECTORY: u32 = 0o040_000;
const SYMLINK: u32 = 0o120_000;
const DIRECTORY_RECORD: &[u8] = b"PK\x01\x02";
/// Room for the records of zips that are themselves files of the skill.
const NESTED_RECORDS: u64 = 65_536;

fn failure(error: ZipError) -> Error {
    match error {
        ZipError::Io(_) | ZipError::InvalidArchive(_) => damaged(error),
        _ => Error::new(ErrorKind::InvalidContent, format!("the zip cannot be read: {error}")),
    }
}

pub(super) fn read(bytes: &[u8], members: &mut Members<'_>) -> Result<()> {
    // The zip crate holds its whole directory, at several times the size, before it tells the count.
    let records = memchr::memmem::find_iter(bytes, DIRECTORY_RECORD).count() as u64;
    if records > members.most().saturating_add(NESTED_RECORDS) {
        return Err(members.limits.exceeded(Limit::Files));
    }
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(failure)?;
    if archive.len() as u64 > members.most() {
        return Err(members.limits.exceeded(Limit::Files));
    }
    // In both cases, another tool would unpack other files than those we show.
    if archive.has_duplicate_names() {
        return Err(Error::new(ErrorKind::UnsafeArchive, "the zip holds two files of one name"));
    }
    archive.validate_header_consistency().map_err(|cause| {
        Error::new(ErrorKind::UnsafeArchive, format!("the zip's headers disagree: {cause}"))
    })?;
    for index in 0..archive.len() {
        let mut entry = archive.by_index(index).map_err(failure)?;
        // Many tools write UTF-8 names without the flag that says so. For any other name, the
        // format prescribes code page 437.
        let mut name = Name::of(entry.name_raw());
        if name.is_garbled {
            name.text = entry.name().map_err(failure)?.into_owned();
        }
        let mode = entry.unix_mode().unwrap_or(0);
        let member = match mode & FILE_TYPE_MASK {
            _ if name.is_folder(entry.size()) => Member::Folder,
            DIRECTORY => Member::Folder,
            SYMLINK => {
                let target = members.content(entry.take(MAX_LINK_TARGET_BYTES as u64 + 1))?;
                Member::Symlink(Name::of(&target).text)
            }
            REGULAR_FILE | 0 => Member::File {
                bytes: members.content(&mut entry)?,
                is_executable: mode & 0o111 != 0,
            },
            _ => {
                return Err(unsafe_member(
                    &name.text,
                    "is a device, a pipe or another special file",
                ));
            }
        };
        members.add(name, member)?;
    }
    Ok(())
}
