//! Archives from a readable description, with names that no careful tool would write.

use std::io::{Cursor, Write as _};

use tar::{EntryType, Header};
use zip::write::SimpleFileOptions;

#[derive(Clone, Copy)]
pub enum Member<'a> {
    File(&'a str, &'a [u8]),
    Script(&'a str, &'a [u8]),
    Folder(&'a str),
    Symlink(&'a str, &'a str),
    /// Only in a tar.
    HardLink(&'a str, &'a str),
    /// Only in a tar.
    Device(&'a str),
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

pub fn tar_gz(members: &[Member<'_>]) -> Vec<u8> {
    gzip(&tar(members))
}

pub fn tar(members: &[Member<'_>]) -> Vec<u8> {
    let mut builder = tar::Builder::new(Vec::new());
    let mut append = |kind: EntryType, name: &[u8], mode: u32, content: &[u8], target: &str| {
        let mut header = Header::new_gnu();
        // Written raw, because `set_path` refuses the names that tests need most.
        let length = name.len().min(100);
        header.as_old_mut().name[..length].copy_from_slice(&name[..length]);
        header.as_old_mut().linkname[..target.len()].copy_from_slice(target.as_bytes());
        header.set_entry_type(kind);
        header.set_mode(mode);
        header.set_size(content.len() as u64);
        header.set_cksum();
        builder.append(&header, content).unwrap();
    };
    for member in members {
        let (kind, name, mode, content, target): (_, _, _, &[u8], _) = match *member {
            Member::File(name, content) => (EntryType::Regular, name, 0o600, content, ""),
            Member::Script(name, content) => (EntryType::Regular, name, 0o4777, content, ""),
            Member::Folder(name) => (EntryType::Directory, name, 0o755, b"", ""),
            Member::Symlink(name, target) => (EntryType::Symlink, name, 0o777, b"", target),
            Member::HardLink(name, target) => (EntryType::Link, name, 0o644, b"", target),
            Member::Device(name) => (EntryType::Char, name, 0o644, b"", ""),
        };
        if name.len() > 100 {
            append(EntryType::GNULongName, b"././@LongLink", 0o644, name.as_bytes(), "");
        }
        append(kind, name.as_bytes(), mode, content, target);
    }
    builder.into_inner().unwrap()
}

pub fn zip(members: &[Member<'_>]) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let options = SimpleFileOptions::default();
    for member in members {
        match *member {
            Member::File(name, content) | Member::Script(name, content) => {
                let mode = if matches!(member, Member::Script(..)) { 0o777 } else { 0o600 };
                writer.start_file(name, options.unix_permissions(mode)).unwrap();
                writer.write_all(content).unwrap();
            }
            Member::Folder(name) => writer.add_directory(name, options).unwrap(),
            Member::Symlink(name, target) => writer.add_symlink(name, target, options).unwrap(),
            Member::HardLink(..) | Member::Device(_) => panic!("a zip has no such member"),
        }
    }
    writer.finish().unwrap().into_inner()
}
