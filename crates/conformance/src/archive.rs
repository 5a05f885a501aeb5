//! Archives from their description, with names that no careful tool would write.

use std::io::{self, Cursor, Read};

use flate2::Compression;
use flate2::write::GzEncoder;
use serde::Deserialize;
use tar::{EntryType, Header};
use zip::write::SimpleFileOptions;

use crate::error::{Error, Result};

/// The room for a name in a tar header.
const TAR_NAME_BYTES: usize = 100;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Archive {
    format: Format,
    members: Vec<Member>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
enum Format {
    #[serde(rename = "zip")]
    Zip,
    #[serde(rename = "tar.gz")]
    TarGz,
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Kind {
    #[default]
    File,
    Executable,
    Symlink,
    HardLink,
    Fifo,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Member {
    path: String,
    kind: Kind,
    /// The content, or a link's target.
    text: String,
    /// How many zero bytes follow the text.
    zeros: u64,
    /// Makes this many members, with a number after the path.
    copies: Option<u16>,
}

#[derive(Clone)]
struct Entry {
    path: String,
    kind: Kind,
    text: Vec<u8>,
    zeros: u64,
}

impl Entry {
    fn content(&self) -> impl Read {
        self.text.as_slice().chain(io::repeat(0).take(self.zeros))
    }

    fn mode(&self) -> u32 {
        if matches!(self.kind, Kind::Executable) { 0o755 } else { 0o644 }
    }
}

impl Archive {
    /// `expand` fills in the placeholders of each member's path and text.
    pub(crate) fn build(&self, mut expand: impl FnMut(&str) -> Result<Vec<u8>>) -> Result<Vec<u8>> {
        let mut entries = Vec::new();
        for Member { path, kind, text, zeros, copies } in &self.members {
            let path = String::from_utf8(expand(path)?)
                .map_err(|_| Error::invalid(format!("`{path}` does not give text")))?;
            let text = expand(text)?;
            let entry = Entry { path, kind: *kind, text, zeros: *zeros };
            match *copies {
                Some(copies) => entries.extend((0..copies).map(|number| Entry {
                    path: format!("{}{number}", entry.path),
                    ..entry.clone()
                })),
                None => entries.push(entry),
            }
        }
        match self.format {
            Format::Zip => zip(&entries),
            Format::TarGz => tar_gz(&entries),
        }
        .map_err(|cause| Error::invalid(format!("its archive cannot be built: {cause}")))
    }
}

fn zip(entries: &[Entry]) -> io::Result<Vec<u8>> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for entry in entries {
        let options = SimpleFileOptions::default().unix_permissions(entry.mode());
        match entry.kind {
            Kind::File | Kind::Executable => {
                writer.start_file(&entry.path, options)?;
                io::copy(&mut entry.content(), &mut writer)?;
            }
            Kind::Symlink => {
                writer.add_symlink(&entry.path, String::from_utf8_lossy(&entry.text), options)?;
            }
            Kind::HardLink | Kind::Fifo => {
                return Err(io::Error::other("a zip holds no hard link and no FIFO"));
            }
        }
    }
    Ok(writer.finish()?.into_inner())
}

fn tar_gz(entries: &[Entry]) -> io::Result<Vec<u8>> {
    let mut builder = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::fast()));
    for entry in entries {
        let path = entry.path.as_bytes();
        let (kind, target): (_, &[u8]) = match entry.kind {
            Kind::File | Kind::Executable => (EntryType::Regular, b""),
            Kind::Symlink => (EntryType::Symlink, &entry.text),
            Kind::HardLink => (EntryType::Link, &entry.text),
            Kind::Fifo => (EntryType::Fifo, b""),
        };
        for (kind, name) in [(EntryType::GNULongName, path), (EntryType::GNULongLink, target)] {
            if name.len() > TAR_NAME_BYTES {
                let size = name.len() as u64 + 1;
                let header = tar_header(kind, b"././@LongLink", b"", 0o644, size);
                builder.append(&header, name.chain(&b"\0"[..]))?;
            }
        }
        let size =
            if kind.is_file() { entry.zeros.saturating_add(entry.text.len() as u64) } else { 0 };
        let header = tar_header(kind, path, target, entry.mode(), size);
        builder.append(&header, entry.content().take(size))?;
    }
    builder.into_inner()?.finish()
}

/// Names are written raw, because `set_path` refuses those that the cases need most.
fn tar_header(kind: EntryType, path: &[u8], target: &[u8], mode: u32, size: u64) -> Header {
    let mut header = Header::new_gnu();
    let fields = header.as_old_mut();
    for (field, name) in [(&mut fields.name, path), (&mut fields.linkname, target)] {
        let length = name.len().min(TAR_NAME_BYTES);
        field[..length].copy_from_slice(&name[..length]);
    }
    header.set_entry_type(kind);
    header.set_mode(mode);
    header.set_uid(0);
    header.set_gid(0);
    header.set_size(size);
    header.set_cksum();
    header
}
