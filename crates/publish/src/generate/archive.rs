//! Archives that depend on nothing but their files' paths, bytes and execute bits.

use std::io::{self, BufReader, Read as _};

use bytes::Bytes;
use flate2::bufread::GzDecoder;
use flate2::{Compression, GzBuilder};
use skillfetch_format::{Code, Digest, Limit, Result};

use crate::Problem;
use crate::skill_folder::SkillFiles;
use crate::skill_rules::Rules;

/// Some tools mishandle a time of 0, and zip has none before 1980. This is 2000-01-01.
const MODIFIED: u64 = 946_684_800;

/// The gzip comment by which we know our own archives, with the version of their layout. It holds
/// the name, so that a copy which the user keeps under another one is the user's.
fn mark(name: &str) -> String {
    format!("skillfetch-publish/1 {name}")
}

pub(super) fn is_ours(bytes: &[u8], name: &str) -> bool {
    let decoder = GzDecoder::new(bytes);
    decoder.header().and_then(|header| header.comment()) == Some(mark(name).as_bytes())
}

/// Another version of the compressor may give other bytes, which is no reason to change a hash.
pub(super) fn has_same_content(existing: &[u8], packed: &[u8]) -> bool {
    let digest =
        |bytes, limit| Digest::of_reader(BufReader::new(GzDecoder::new(bytes).take(limit))).ok();
    let length = || io::copy(&mut GzDecoder::new(packed), &mut io::sink()).unwrap_or(0);
    existing == packed || digest(existing, length() + 1) == digest(packed, u64::MAX)
}

fn pack(name: &str, files: &SkillFiles) -> Result<Bytes> {
    let encoder = GzBuilder::new().comment(mark(name)).write(Vec::new(), Compression::default());
    let mut builder = tar::Builder::new(encoder);
    for (path, file) in files {
        let mut header = tar::Header::new_gnu();
        header.set_entry_type(tar::EntryType::Regular);
        header.set_mode(if file.is_executable { 0o755 } else { 0o644 });
        header.set_uid(0);
        header.set_gid(0);
        header.set_mtime(MODIFIED);
        header.set_size(file.bytes.len() as u64);
        builder.append_data(&mut header, path.as_str(), &file.bytes[..])?;
    }
    Ok(builder.into_inner()?.finish()?.into())
}

/// Packs on a thread of its own, to which glibc gives a heap of its own. Among small values that
/// live on, it cannot reuse the place of a compressor's aligned state, and each archive would cost
/// a quarter of a MiB for good.
fn pack_apart(name: &str, files: &SkillFiles) -> Result<Bytes> {
    std::thread::scope(|scope| {
        let packing = std::thread::Builder::new().spawn_scoped(scope, || pack(name, files))?;
        packing.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

/// The archive of a skill with several files. It is unpacked once, as a client would, to find
/// whatever a client would refuse.
pub(crate) fn pack_checked(
    label: &str,
    name: &str,
    files: &SkillFiles,
    rules: &Rules,
    problems: &mut Vec<Problem>,
) -> Option<Bytes> {
    if files.len() < 2 {
        return None;
    }
    let within_limit =
        |bytes: Bytes| rules.limits.check(Limit::DownloadBytes, bytes.len()).map(|()| bytes);
    let report =
        |error| problems.push(Problem::of_error(Code::UnsafeArchive, &error).in_file(label));
    let bytes = pack_apart(name, files).and_then(within_limit).map_err(report).ok()?;
    rules.unpack(label, &bytes, problems);
    Some(bytes)
}
